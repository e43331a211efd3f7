"""Planning a recorded change again, on a file that has moved on. Only the change's own entries may differ."""

import tomllib
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from difflib import SequenceMatcher, get_close_matches
from pathlib import Path
from typing import Any

from archivist.audit.dismissals import changes_only_dismissals, without_dismissal
from archivist.base.config import SETTINGS_FILE
from archivist.base.encoding import decode
from archivist.base.errors import ArchivistError, OutdatedError
from archivist.memory.kinds import is_writable_kind
from archivist.memory.parse import parse_document
from archivist.review.draft import Draft, Kind
from archivist.review.plan import Edit, Reader, plan_edits
from archivist.store.changes import FileChange
from archivist.store.stamped import revert

_LEAST_LIKENESS = 0.5  # From here on, a new entry counts as a rewording of one that went.


def replay(
    file: FileChange, current: bytes | None, drafts: Sequence[Draft] = (), *, is_partial: bool = False
) -> bytes | None:
    """The bytes that `current` has with this change. `drafts`, if given, are all that the change did to the file.

    With `is_partial`, an entry that `current` has in other words is not written again.
    """
    if current in (file.before, file.after):
        return file.after
    if current is None:
        raise OutdatedError(f"{file.path} was deleted or moved on the remote.")
    with suppress(ArchivistError, tomllib.TOMLDecodeError):
        if file.path == SETTINGS_FILE:
            return _with_dismissals(file, current)
        if is_writable_kind(file.path):
            return _with_entries(file, current, drafts, is_partial)
    raise OutdatedError(f"The same part of {file.path} was changed on the remote.")


def has_rewording(text: str, others: Sequence[str]) -> bool:
    """Whether one of `others` is much like it, or is it with more said."""
    return bool(get_close_matches(text, others, 1)) or any(other.startswith(text.rstrip(".")) for other in others)


def _with_entries(file: FileChange, current: bytes, drafts: Sequence[Draft], is_partial: bool) -> bytes | None:
    if file.after is not None and _already_shows(file, current):
        return current
    due = _still_due(file, current, drafts, is_partial)
    try:
        if len(due) == len(drafts):
            # To make a change is to take back its opposite.
            return _without_doubles(file, current, revert(FileChange(file.path, file.after, file.before), current))
    except OutdatedError:
        if not drafts:
            raise
    # Some of it is there, the lines around it are gone, or the entry has moved. A draft finds its entry by its text.
    read = Reader(Path(), {file.path: parse_document(file.path, current)})
    planned = plan_edits(read, [Edit(draft, by_person=True) for draft in due])
    return planned[0].after if planned else current


def _entries(path: str, *versions: bytes | None) -> list[Counter[tuple[str, str]]]:
    return [Counter((entry.section, entry.text) for entry in parse_document(path, data).entries) for data in versions]


def _still_due(file: FileChange, current: bytes, drafts: Sequence[Draft], is_partial: bool) -> list[Draft]:
    before, after, now = _entries(file.path, file.before, file.after, current)
    came, arrived = after - before, now - before
    strangers = [text for _, text in arrived - came] if is_partial else []
    there = {text for _, text in came} - {text for _, text in came - arrived if not has_rewording(text, strangers)}
    gone = {text for _, text in (before - after) & (before - now)}

    def is_done(draft: Draft) -> bool:
        if draft.kind is Kind.DEL:  # Otherwise it may be missing because the remote reworded it.
            return is_partial and draft.old in gone
        return draft.new in there and (draft.kind is Kind.ADD or draft.old in gone)

    return [draft for draft in drafts if not is_done(draft)]


def _without_doubles(file: FileChange, current: bytes, result: bytes | None) -> bytes | None:
    before, after, now, then = _entries(file.path, file.before, file.after, current, result)
    if any(then[entry] > max(now[entry], after[entry]) for entry in after - before):
        raise OutdatedError(f"{file.path} has a part of this change already.")
    return result


def _already_shows(file: FileChange, current: bytes) -> bool:
    before, after, now = _entries(file.path, file.before, file.after, current)
    gone, came = before - after, after - before
    if not (gone or came) or any(now[entry] != after[entry] for entry in gone + came):
        return False
    # An entry that was reworded or moved there is missing too, but has not been deleted.
    arrivals = [text for _, text in now - before - came]
    return not any(SequenceMatcher(None, old, new).ratio() >= _LEAST_LIKENESS for _, old in gone for new in arrivals)


def _with_dismissals(file: FileChange, current: bytes) -> bytes:
    import tomlkit

    before, after, now = map(_dismissals, (file.before, file.after, current))
    result = current
    for key in (before.keys() - after.keys()) & now.keys():
        result = without_dismissal(result, key)
    text, encoding = decode(result, SETTINGS_FILE)
    ending = "\r\n" if "\r\n" in text else "\n"
    for key in (key for key in after if key not in before and key not in now):
        gap = "" if not text else "\n" if text.endswith("\n") else "\n\n"
        text += f"{gap}[[dismissed]]\n{tomlkit.dumps(after[key])}".replace("\n", ending)
    result = encoding.encode(text)
    is_whole = all(before[key] == after[key] for key in before.keys() & after.keys())
    if not (is_whole and changes_only_dismissals(file.before, file.after)):
        raise OutdatedError(f"More than the dismissals in {SETTINGS_FILE} changed.")
    _dismissals(result)  # It must still parse.
    return result


def _dismissals(data: bytes | None) -> dict[str, dict[str, Any]]:
    tables = tomllib.loads(decode(data or b"", SETTINGS_FILE)[0]).get("dismissed", [])
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise OutdatedError(f"The dismissals in {SETTINGS_FILE} are not tables.")
    return {str(table.get("key")): table for table in tables}
