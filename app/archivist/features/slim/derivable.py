"""Text that only repeats what the code shows. Deleting it is offered apart, and is never part of a slim plan."""

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from archivist.audit.commands.lookup import Lookup, place_of
from archivist.audit.commands.scripts import mentions_in
from archivist.audit.passages import Passage, passages_of
from archivist.audit.paths.diagrams import diagram_nodes, is_diagram, split_row
from archivist.features.slim.blocks import Hold, hold_of
from archivist.features.slim.target import Target
from archivist.features.slim.wording import text_says
from archivist.memory.document import EntryKind, estimate_tokens
from archivist.review.draft import Draft
from archivist.review.sections import as_plan, draft_removal
from archivist.review.spans import Span, blocks_between, blocks_of

_LEAST_NAMES = 4
_LONGEST_REMARK = 12  # Tokens. A longer one may well say what the code cannot.


@dataclass(frozen=True)
class Derivable:
    span: Span
    evidence: str
    draft: Draft


def derivable_in(target: Target) -> list[Derivable]:
    passages = {passage.entry.line: passage for passage in passages_of(target.document)}
    found = []
    for span in _listings(target):
        own = [passages[entry.line] for entry in span.entries]
        if not span.obstacle and (evidence := _as_tree(target, own) or _as_scripts(target, own)):
            span = _with_lead_in(span)
            title = f"Delete from {target.path} what the code shows"
            draft = as_plan(target.read, [draft_removal(target.read, span, reason=evidence)], title, reason=evidence)
            found.append(Derivable(span, evidence, draft))
    return found


def _listings(target: Target) -> Iterator[Span]:
    """Each code block, and each whole list."""
    for _, run in groupby(blocks_of(target.document), key=lambda span: span.entries[0].group if span.entries else 0):
        spans = [*run]
        if spans[0].entries and spans[0].entries[0].kind in (EntryKind.CODE, EntryKind.ITEM):
            yield blocks_between(target.document, spans[0].line, spans[-1].end_line)


def _with_lead_in(span: Span) -> Span:
    """A short line such as "The layout:" would be left introducing nothing."""
    document = span.document
    above = document.entries[: document.entries_through(span.line - 1)][-1:]
    for entry in (one for one in above if one.kind is EntryKind.PARAGRAPH and one.heading is span.heading):
        if entry.text.endswith((":", "：")) and _is_slight(entry.text) and hold_of(entry, "en") is Hold.NONE:
            return blocks_between(document, entry.line, span.end_line)
    return span


def _is_slight(remark: str) -> bool:
    return estimate_tokens(remark.strip()) <= _LONGEST_REMARK and not any(
        text_says(mark, remark.strip(" #-–—:(（")) for mark in ("ban", "order")
    )


def _as_tree(target: Target, passages: Sequence[Passage]) -> str:
    lines = [(number, line) for number, line in passages[0].lines if split_row(line)[1]]
    if passages[0].entry.kind is not EntryKind.CODE or not is_diagram([line for _, line in lines]):
        return ""
    paths = [node.path for node in diagram_nodes(lines)]
    if len(paths) < max(_LEAST_NAMES, len(lines) - 1) or not all(_is_slight(split_row(line)[2]) for _, line in lines):
        return ""
    # The first row may stand for the repo itself.
    inner = [path.removeprefix(f"{paths[0]}/") for path in paths[1:]]
    tree = target.subject.tree
    has_title = all(path.startswith(f"{paths[0]}/") for path in paths[1:])
    for reading in (paths, inner) if has_title else (paths,):
        if all(tree.exists(posixpath.join(target.home, path)) for path in reading):
            has_remarks = any(split_row(line)[2].strip() for _, line in lines)
            return f"All {len(reading)} paths of this tree exist, and an agent can list them.{_lost_too(has_remarks)}"
    return ""


def _as_scripts(target: Target, passages: Sequence[Passage]) -> str:
    manifests, count, has_remarks = dict[str, None](), 0, False
    for passage in passages:
        is_code = passage.entry.kind is EntryKind.CODE
        rest = passage.entry.text
        mentions = [*mentions_in(passage)]
        if not mentions or (len(mentions) > 1 and not is_code):
            return ""
        for command, calls in reversed(mentions):
            place = place_of(target.subject, passage, command)
            # An argument or an option is something that the manifest does not say.
            if not (place and len(calls) == 1 and command.words[-1] == calls[0].name and len(command.words) <= 3):
                return ""
            known = target.subject.derived(Lookup).applicable(calls[0], place)
            if not (manifest := next((one.path for one in known if calls[0].name.text in one.bodies), "")):
                return ""
            manifests[manifest], count = None, count + 1
            rest = rest[: command.words[0].start] + rest[command.words[-1].end :]
        if not all(map(_is_slight, rest.split("\n"))):
            return ""
        has_remarks = has_remarks or any(letter.isalpha() for letter in rest)
    if count < _LEAST_NAMES:
        return ""
    return f"All {count} commands are in {' and '.join(manifests)}, which an agent can read.{_lost_too(has_remarks)}"


def _lost_too(has_remarks: bool) -> str:
    return " The short remarks on them go too." if has_remarks else ""
