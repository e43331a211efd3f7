"""Changing a file's front matter. It is no entry, so a MOD names it as its section, and holds all its lines."""

import re
from collections import Counter

from archivist.base.encoding import split_lines, strip_ending
from archivist.base.errors import OutdatedError, RefusedError
from archivist.compare.diff import replacements
from archivist.compare.secrets import mask
from archivist.memory.definitions.fields import fields_of
from archivist.memory.document import Document
from archivist.memory.kinds import FileKind, kind_of
from archivist.memory.parse import parse_document
from archivist.memory.scopes import rule_home
from archivist.review.draft import FRONT_MATTER, Draft, Kind
from archivist.review.splice import Splice, apply_splices
from archivist.review.wording import checked_lines

_EMPTY = "---\n---"  # Stands for the front matter of a file that has none.
_KEY = re.compile(r"[\w-]+(?=[ \t]*:)")
_UNQUOTED_GLOBS = re.compile(r"^globs:.*", re.MULTILINE)
_DEFINITIONS = (FileKind.SKILL, FileKind.SUBAGENT, FileKind.COMMAND)


def can_edit_front_matter(document: Document) -> bool:
    """Where there is some, or an agent looks for it. One that is unclosed or misplaced has no certain extent."""
    if document.data is None or document.region_at(1):
        return False
    is_wanted = bool(rule_home(document.path)) or kind_of(document.path) in _DEFINITIONS
    return bool(document.front_matter_lines) or (is_wanted and fields_of(document.path, document.text).is_absent)


def front_matter_draft(document: Document, new: str = "") -> Draft:
    return Draft(Kind.MOD, document.path, FRONT_MATTER, _text_of(document), new, line=1)


def _text_of(document: Document) -> str:
    """With its fences. In a TOML file, it is all that stands above the prompt's text."""
    return mask("\n".join(map(strip_ending, document.lines[: document.front_matter_lines]))) or _EMPTY


def front_matter_splice(document: Document, draft: Draft) -> Splice | None:
    """None if the file already says so."""
    text, current = checked_lines(draft.new), _text_of(document)
    if text == current:
        return None
    if document.data is None or current != draft.old:
        raise OutdatedError(f"The front matter of {document.path} has changed since.", "Look at it again.")
    if not can_edit_front_matter(document):
        raise RefusedError(f"{document.path} has no front matter that can be changed here.", "Use an editor.")
    new = [strip_ending(line) for line in split_lines(text)]
    _check_readable(document, new)
    lines = list(document.lines[: document.front_matter_lines])
    for change in reversed(replacements([*map(strip_ending, lines)], new)):
        lines[change.start : change.end] = new[change.new_start : change.new_end]
    splice = Splice(0, document.front_matter_lines, tuple(lines), blank_below=not document.front_matter_lines)
    apply_splices(document, [splice])  # A preview parses only the lines nearby, which cannot show every fault.
    return splice


def _check_readable(document: Document, new: list[str]) -> None:
    path = document.path
    text = "".join((*(f"{line}\n" for line in new), *document.lines[document.front_matter_lines :]))
    if not new or parse_document(path, text.encode()).front_matter_lines != len(new):
        shape = "end where the prompt begins" if path.lower().endswith(".toml") else "be fields between two `---` lines"
        raise RefusedError(f"The front matter must {shape}.", "Change the text below it entry by entry.")
    if (rule_home(path) or ("",))[0] in ("cursor", "windsurf", "antigravity"):
        text = _UNQUOTED_GLOBS.sub("globs:", text)  # They read that line themselves.
    fields = fields_of(path, text)
    # Most agents forgive a value without its quotes, so one that the file has already is no bar.
    is_old = fields.is_mended and new[fields.line - 1] in map(strip_ending, document.lines)
    if fields.error and not is_old:
        remedy = "Put the value in quotes." if fields.is_mended else "Mend that line."
        raise RefusedError(f"That would leave {path} as a file that {fields.error}, at line {fields.line}.", remedy)
    keys = Counter(found[0] for line in new if (found := _KEY.match(line)))
    for key in (key for key, count in keys.items() if count > 1 and not path.lower().endswith(".toml")):
        raise RefusedError(f"The front matter sets `{key}` twice.", "Keep one of them.")
