"""Characters that an agent reads and a reviewer cannot see."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import islice

from archivist.audit.agent_loading import excerpt, folded
from archivist.audit.finding import Finding, Fix, Severity
from archivist.audit.inactive import INSTALLED
from archivist.audit.passages import Passage, passages_of
from archivist.audit.subject import Rule, Subject
from archivist.base.encoding import strip_ending
from archivist.compare.invisible import describe, find_invisible
from archivist.memory.document import Document

_LINES_PER_FILE = 200
_TAG_BASE = 0xE0000
# Tags spell out hidden text, a run of selectors encodes it, and overrides reorder what is shown.
_DECEPTIVE = re.compile(r"[\U000e0000-\U000e007f\u202d\u202e]|[\ufe00-\ufe0f\U000e0100-\U000e01ef]{4}")
_TYPOGRAPHIC = re.compile(r"[\x0c\xad\u061c\u200e\u200f\u2800\ufe00-\ufe0f\U000e0100-\U000e01ef]+")
_FLAG = re.compile(r"\U0001f3f4[\U000e0061-\U000e007a]{5}\U000e007f")  # Such as Scotland's.
# How a sample of Markdown shows a code fence without closing its own.
_ESCAPED_FENCE = re.compile(r"(?m)^[ \t>]*+[\u200b-\u200d\u2060]?(?:`[\u200b-\u200d\u2060]?){2}`")
_EMPTY_LINK = re.compile(r"\[\u200b\]\(")  # A heading's anchor, as copied from a web page.
_GARBLED = re.compile(r"(?<=[\xa0-\xff\u0152-\u02dc\u2013-\u2026\u20ac])[\x80-\x9f]{1,3}")  # UTF-8, read as Latin-1.
_RIGHT_TO_LEFT = re.compile(r"[\u0590-\u08ff]")
_DIRECTION_MARKS = "\u061c\u200e\u200f\u202a\u202b\u202c\u2066\u2067\u2068\u2069"


def check(subject: Subject) -> Iterator[Finding]:
    for file in subject.memory.files:
        findings = list(islice(_in_document(file.document), _LINES_PER_FILE))
        if len(findings) == _LINES_PER_FILE:
            subject.could_not_check(
                f"{file.path} was searched for invisible characters up to line {findings[-1].line}."
            )
        for severity in Severity:
            yield from folded([found for found in findings if found.severity is severity], "{} more lines have some.")


def _hidden_in(text: str) -> list[int]:
    places = list(find_invisible(text))
    if not places:
        return []
    in_flags = {index for flag in _FLAG.finditer(text) for index in range(*flag.span())}
    needed = _DIRECTION_MARKS if _RIGHT_TO_LEFT.search(text) else ""
    in_fences = {index for fence in _ESCAPED_FENCE.finditer(text) for index in range(*fence.span())}
    meant = in_flags | in_fences
    return [index for index in places if index not in meant and text[index] not in needed]


def _in_document(document: Document) -> Iterator[Finding]:
    passages: dict[int, Passage] = {}
    fixed: dict[Passage, Fix] = {}
    for number, line in enumerate(map(strip_ending, document.lines), 1):
        if not (places := _hidden_in(line)):
            continue
        passages = passages or {at: passage for passage in passages_of(document) for at, _ in passage.lines}
        if (passage := passages.get(number)) and passage not in fixed:
            fixed[passage] = _removal(passage)
        hidden = "".join(line[index] for index in places)
        kinds = ", ".join(describe(character) for character in list(dict.fromkeys(hidden))[:3])
        count = "an invisible character" if len(hidden) == 1 else f"{len(hidden):,} invisible characters"
        spelled = "".join(chr(code) for character in hidden if 0x20 <= (code := ord(character) - _TAG_BASE) < 0x7F)
        severity = Severity.HINT if len(_EMPTY_LINK.findall(line)) == len(hidden) else _severity(hidden)
        is_garbled = sum(map(len, _GARBLED.findall(line))) == len(hidden)
        is_named = severity is not Severity.ERROR and passage is not None and _is_named_in(passage, hidden)
        is_kept = is_garbled or is_named  # Taking it out would mend nothing.
        yield Finding(
            RULE.id,
            Severity.HINT if is_kept else severity,
            document.path,
            number,
            f"This line has {count}, which an agent reads and a reviewer cannot see.",
            f"They spell {excerpt(spelled, 200)}." if spelled else f"{kinds}, from column {places[0] + 1}.",
            about=kinds,
            fixes=(fixed[passage],) if passage and not is_kept else (),
            advice="" if passage else "Remove it in an editor that shows invisible characters.",
        )


def _severity(hidden: str) -> Severity:
    if _DECEPTIVE.search(hidden):
        return Severity.ERROR
    return Severity.HINT if _TYPOGRAPHIC.fullmatch(hidden) else Severity.WARNING


def _is_named_in(passage: Passage, hidden: str) -> bool:
    """Whether the text tells its reader of each character, by its code or the start of its name."""
    statement = passage.statement
    text = " ".join((passage.entry.text, statement.lead_in, *statement.headings[-1:])).upper().replace("-", " ")
    names = {one: " ".join(unicodedata.name(one, "").replace("-", " ").split()[:2]) for one in set(hidden)}
    return all(f"U+{ord(one):04X}" in text or (name and name in text) for one, name in names.items())


def _removal(passage: Passage) -> Fix:
    text = passage.entry.text
    hidden = set(_hidden_in(text))
    clean = "".join(character for index, character in enumerate(text) if index not in hidden)
    draft = passage.reworded(clean) if clean.strip() else passage.deleted()
    return Fix("Remove the invisible characters", (draft,), safe=bool(clean.strip()))


RULE = Rule(
    "invisible-character",
    "Characters that an agent reads and a reviewer cannot see",
    """\
Unicode tags can spell a whole instruction that no editor or diff shows, and direction overrides make text read
differently from how it is stored. Those are errors, and the finding shows what the tags spell. A zero-width space,
which breaks a command or a path, is a warning. A soft hyphen or the like is a hint, and so are a byte of wrongly
decoded text and an example of a character that its entry, lead-in or heading names.

It leaves alone a byte-order mark, the joiners inside emoji and flags, and the marks that Arabic, Hebrew and Indic
scripts need. It also leaves alone the zero-width character with which a sample escapes a code fence.

The fix removes the characters, and nothing else.
""",
    check,
    counts_in=(INSTALLED,),
)
