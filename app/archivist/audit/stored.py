"""A repo's report, with the fingerprint that says whether it is current. The command and the server both come here."""

import json
import logging
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from archivist.audit.finding import Cause, Crowd, Excerpt, Finding, Fix, Inactive, Location, Report, Result, Severity
from archivist.base import cache, world
from archivist.base.fingerprint import Fingerprint
from archivist.compare.secrets import find_secrets
from archivist.memory.withholding import is_withholding
from archivist.review.draft import Draft, Kind, Pin, Transfer

if TYPE_CHECKING:
    from archivist.audit.subject import Subject

logger = logging.getLogger("archivist")

_SHELF = "audits"
_RECORDS = {
    kind.__name__: kind
    for kind in (Result, Inactive, Finding, Location, Cause, Excerpt, Fix, Crowd, Draft, Pin, Transfer)
}
_CHOICES = {kind.__name__: kind for kind in (Severity, Kind)}


@dataclass(frozen=True)
class Audited:
    report: Report
    fingerprint: Fingerprint
    subject: "Subject | None" = None  # None for a stored report.


def current_audit(
    root: Path,
    home: Path | None,
    run: Callable[["Subject"], Report],
    selected: Sequence[str] = (),
    semantic: bool = False,
) -> Audited:
    """The stored report while that is current, or else what `run` finds with the `selected` rules."""
    uses_cache = not semantic and _can_be_stored(root)  # A model's files are not recorded.
    if uses_cache and (stored := stored_audit(root, home, selected)):
        return stored
    # Late, since a stored report needs neither the rules nor the Markdown parser.
    from archivist.audit.git_state import note_git_state
    from archivist.audit.subject import open_subject

    fingerprint = Fingerprint()
    with world.recording(fingerprint):
        note_git_state(root)
        subject = open_subject(root, home, semantic)
        report = run(subject)
    if uses_cache and (obstacle := _store(_key(root, home, selected), report, fingerprint, subject)):
        logger.debug("The audit of %s was not stored: %s", root, obstacle)
    return Audited(report, fingerprint, subject)


def stored_audit(root: Path, home: Path | None, selected: Sequence[str] = ()) -> Audited | None:
    """What an audit would find now, if that is known. It starts no process."""
    stored = cache.load(_SHELF, _key(root, home, selected))
    with suppress(ValueError, TypeError, KeyError, RecursionError):
        if stored and (fingerprint := Fingerprint(stored["answers"], stored["folders"])).is_current():
            return Audited(Report(root, *thawed(stored["report"])), fingerprint)
    return None


def _store(key: list[str], report: Report, fingerprint: Fingerprint, subject: "Subject") -> str:
    """Why it could not be stored, if so."""
    if obstacle := report.error or fingerprint.doubt:
        return obstacle
    if fingerprint.checkouts - {str(report.root)}:
        return "git was asked about another checkout"
    if not fingerprint.is_current():
        return "the repo changed meanwhile"
    plain = frozen(tuple(getattr(report, field.name) for field in fields(Report)[1:]))
    if Report(report.root, *thawed(json.loads(json.dumps(plain)))) != report:
        return "it would not read back the same"
    if _holds_secret(set(_texts(plain)), {name for _, name in fingerprint.questions}, subject):
        return "it quotes a secret"  # Masking it would change its fixes.
    cache.save(_SHELF, key, {"report": plain, "answers": fingerprint.answers, "folders": fingerprint.folders})
    return ""


def _key(root: Path, home: Path | None, selected: Sequence[str]) -> list[str]:
    reader = "for a team" if is_withholding() else str(home or "")
    return [str(root), reader, str(os.geteuid()), sys.getfilesystemencoding(), *selected]


def _can_be_stored(root: Path) -> bool:
    """Windows gives no change time for a file. A cache inside the repo would be the repo's to write."""
    with suppress(OSError, RuntimeError):
        return os.name == "posix" and not Path(os.path.realpath(cache.cache_home())).is_relative_to(root)
    return False


def frozen(value: Any) -> Any:
    name = type(value).__name__
    if name in _RECORDS:
        return {name: [frozen(getattr(value, field.name)) for field in fields(value)]}
    if name in _CHOICES:
        return {name: value.value}
    if type(value) is tuple:
        return [*map(frozen, value)]
    return value if type(value) in (str, int, bool) else None


def thawed(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(map(thawed, value))
    if isinstance(value, dict):
        [(name, parts)] = value.items()
        return _CHOICES[name](parts) if name in _CHOICES else _RECORDS[name](*thawed(parts))
    return value


def _holds_secret(texts: set[str], paths: set[str], subject: "Subject") -> bool:
    """Also where only its surroundings in the file show that a word is one, as with a line of a private key."""
    if any(map(find_secrets, texts.union(*(path.split(os.sep) for path in paths)))):
        return True
    return any(map("\n".join(texts | paths).__contains__, secret_words(subject)))


def secret_words(subject: "Subject") -> set[str]:
    from archivist.audit.file_secrets import secrets_in

    files = ((file.document.text, secrets_in(file.document)) for file in subject.memory.files)
    return {word for text, secrets in files for found in secrets for word in text[found.start : found.end].split()}


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | tuple | dict):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _texts(part)
