"""What a change to records may write, and when a person must see it first."""

import posixpath
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from archivist.base.config import SETTINGS_FILE, glob_matcher, load_settings
from archivist.base.encoding import decode, split_lines
from archivist.base.errors import ArchivistError, RefusedError
from archivist.compare.display import some_of
from archivist.compare.invisible import describe, find_invisible
from archivist.compare.secrets import find_secrets
from archivist.memory.discovery import Memory, discover, import_candidates
from archivist.memory.document import Protection
from archivist.memory.kinds import WORKING_NOTES, FileKind, kind_of
from archivist.memory.parse import parse_document
from archivist.memory.paths import real_path
from archivist.store.changes import Actor, Channel, FileChange

_NAMED = (FileKind.INSTRUCTIONS, FileKind.RULES, FileKind.MEMORY)


# Whether a file is durable memory, or would be once it is written.


def durable_among(root: Path, paths: Collection[str]) -> list[str]:
    """`paths` are real paths. `memory.exclude` takes nothing out but what `memory.include` brought in."""
    memory = discover(root, use_exclusions=False)
    included, excluded = glob_matcher(memory.settings.include), glob_matcher(memory.settings.exclude)
    reached = set(_reached(memory))

    def is_durable(path: str) -> bool:
        linked = (link + path.removeprefix(real) for link, real in memory.linked_folders if path.startswith(real))
        if any(kind_of(name) in _NAMED for name in (path, *linked)):
            return True
        return kind_of(path) not in WORKING_NOTES and (path in reached or (included(path) and not excluded(path)))

    return list(filter(is_durable, paths))


def _reached(memory: Memory) -> Iterator[str]:
    """Agents' documents, and what memory links to or imports, even if nothing is there yet."""
    names = [problem.path for problem in memory.problems if kind_of(problem.path) in _NAMED]
    for file in memory.files:
        if file.pointed_from:
            names.append(file.path)
        elif file.imported_by or any(kind_of(name) in _NAMED for name in (file.path, *file.aliases)):
            names.append(file.path)
            if file.imported_by or file.kind is not FileKind.MEMORY:
                names += [name for tried in import_candidates(file) for name in tried]
    for name in names:
        with suppress(ArchivistError):
            yield real_path(memory.root, posixpath.normpath(name))


# What a change to records may write, and when a person must see it first.


def why_reviewed(repo: Path, files: Sequence[FileChange], actor: Actor) -> str:
    """Why the change must be a proposal, or an empty string. The rule is that of `notes.needs_review`."""
    settings = load_settings(repo)
    if actor.channel is Channel.BROWSER or (actor.channel is Channel.TERMINAL and not settings.require_browser):
        return ""
    if memory := memory_among(repo, files):
        return f"It changes memory that agents load: {some_of(memory, 1)}."
    return f"{SETTINGS_FILE} sets review.working_notes." if settings.review_notes else ""


def memory_among(repo: Path, files: Sequence[FileChange]) -> list[str]:
    personal = [file.path for file in files if _changes_personal_notes(file)]
    return [*durable_among(repo, [file.path for file in files]), *personal]


def _changes_personal_notes(file: FileChange) -> bool:
    def notes(data: bytes | None) -> list[str]:
        entries = parse_document(file.path, data).entries
        return [entry.text for entry in entries if entry.protection is Protection.PERSON]

    return kind_of(file.path) is FileKind.THOUGHTS and notes(file.before) != notes(file.after)


def check_texts(files: Sequence[FileChange], memory: Collection[str] = ()) -> None:
    """No new secret anywhere, and nothing new and invisible in `memory`. A moved record may keep what it had."""
    moved = [_text(file.before) for file in files if file.after is None]
    moved_lines = {line for text in moved for line in split_lines(text)}
    for file in files:
        before, after = _text(file.before), _text(file.after)
        may_be_moved = file.before is None and file.path not in memory and kind_of(file.path) is None
        known = moved_lines if may_be_moved else set(split_lines(before))
        # Most changes add a line or two, and scanning whole files would cost far more than planning did.
        if "PRIVATE KEY" in after or any(find_secrets(line) for line in split_lines(after) if line not in known):
            _check_secrets(file.path, after, moved if may_be_moved else [before])
        if file.path in memory or kind_of(file.path):
            for character in _invisible(after) - _invisible(before):
                raise RefusedError(
                    f"{file.path} would gain an invisible character, {describe(character)}.", "Remove it."
                )


def _check_secrets(path: str, text: str, earlier: Sequence[str]) -> None:
    for secret in find_secrets(text):
        if not any(text[secret.start : secret.end] in each for each in earlier):
            raise RefusedError(
                f"{path} would gain {secret.kind}, which Archivist never writes. Nothing was changed.",
                "Say where it is kept instead.",
            )


def _invisible(text: str) -> Counter[str]:
    return Counter(text[index] for index in find_invisible(text))


def _text(data: bytes | None) -> str:
    with suppress(ArchivistError):
        return decode(data or b"", "")[0]
    return (data or b"").decode(errors="replace")
