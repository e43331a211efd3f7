"""Cautions about a proposed entry that is not worth its tokens, or that holds only on one machine."""

import re
from collections.abc import Iterator

from archivist.audit.finding import Finding, Severity
from archivist.audit.passages import Passage
from archivist.compare.habits import is_diary_line, is_platitude
from archivist.compare.personal_data import find_home_folders
from archivist.compare.statement import Statement
from archivist.memory.discovery import Memory
from archivist.memory.document import EntryKind
from archivist.memory.kinds import WORKING_NOTES, FileKind, kind_of
from archivist.memory.sharing import private_among
from archivist.review.locate import CHECKBOX

CAUTIONS = PERSONAL_PATH, PLATITUDE, DIARY = "personal-path", "platitude", "diary"
_AS_A_SAMPLE = re.compile(
    r"(?i)hard-?cod|absolute path|\be\.g\.|such as|for example|\blike\b|硬编码|写死|绝对路径|例如|比如"
)


def cautions_about(memory: Memory, passage: Passage, old: str = "") -> Iterator[Finding]:
    """`old` is the text that it replaces, whose faults are not the proposal's."""
    kind, text = kind_of(passage.path), passage.entry.text
    if kind in WORKING_NOTES:
        return

    def caution(rule: str, message: str, advice: str) -> Finding:
        return Finding(rule, Severity.WARNING, passage.path, passage.entry.line, message, advice=advice)

    if (home := _home_in(text)) and home not in old and not private_among(memory.root, [passage.path]):
        yield caution(
            PERSONAL_PATH,
            f"`{home}` is one person's home folder, which teammates do not have.",
            "Give the path from the repo's root or from `~`, or keep this in a personal file.",
        )
    # A skill speaks to one task, a lessons file tells what happened, and a nested or ticked item leans on its list.
    is_rule = passage.entry.kind in (EntryKind.ITEM, EntryKind.PARAGRAPH) and not passage.statement.parents
    is_rule = is_rule and not CHECKBOX.match(text)
    if not is_rule or memory.is_on_demand(passage.path):
        return
    if is_platitude(text) and not is_platitude(old):
        yield caution(
            PLATITUDE,
            "This would fit any project, so it tells an agent nothing new.",
            "Name the command, the limit or the pattern that this repo expects.",
        )
    elif kind is not FileKind.MEMORY and is_diary_line(passage.statement) and not is_diary_line(Statement(old)):
        yield caution(
            DIARY,
            "This reports work, which git already records, and gives no rule for next time.",
            "Say what to do from now on, or put it in HANDOFF.md.",
        )


def _home_in(text: str) -> str:
    homes = () if _AS_A_SAMPLE.search(text) else find_home_folders(text, with_sample_names=True)
    # With nothing below it, `/home/feed` is as likely a route.
    paths = (home for home in homes if not text.startswith("/home/", home.start) or text.startswith("/", home.end))
    return next((text[home.start : home.end] for home in paths), "")
