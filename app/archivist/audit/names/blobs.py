"""Reading the code of any commit from git, a few megabytes at a time."""

from collections.abc import Collection, Iterator
from pathlib import Path

from archivist.audit.names.code import LARGEST_BYTES
from archivist.base import git

_BATCH_BYTES = 16 * 2**20


def replaced_blobs(root: Path, steps: list[str]) -> list[dict[str, str]]:
    """For each step, the files that it changed or deleted, with their old blobs. None at all if git cannot say.

    A step is a commit, or a commit and the one to compare it with.
    """
    listing = ("diff-tree", "--stdin", "--always", "-r", "-z", "--no-renames", "--diff-filter=DMT")
    output, is_complete = git.attempt(root, *listing, stdin=git.join_lines(steps)) if steps else (b"", True)
    found: list[dict[str, str]] = []
    fields = iter(git.split_paths(output) if is_complete else ())
    for field in fields:
        if not field.startswith(":"):
            found.append({})
        elif (path := next(fields)) and field.startswith(":100"):  # Not a link or a submodule.
            found[-1][path] = field.split(" ")[2]
    return found


def read_by_id(root: Path, blobs: Collection[str]) -> Iterator[tuple[str, bytes]]:
    """One that is too large to be code is given as empty. One that this clone lacks is left out."""
    if not blobs:
        return
    listing, _ = git.attempt(root, "cat-file", "--batch-check", "--buffer", stdin="\n".join(blobs).encode())
    batch, room = list[tuple[str, int]](), _BATCH_BYTES
    for row in listing.decode().splitlines():
        blob, *_, size = row.split()
        if not size.isdigit():
            continue
        if int(size) > LARGEST_BYTES:
            yield blob, b""
            continue
        batch.append((blob, int(size)))
        if (room := room - int(size)) < 0:
            yield from _read(root, batch)
            batch, room = [], _BATCH_BYTES
    if batch:
        yield from _read(root, batch)


def _read(root: Path, batch: list[tuple[str, int]]) -> Iterator[tuple[str, bytes]]:
    request = "\n".join(blob for blob, _ in batch).encode()
    output, position = git.run(root, "cat-file", "--batch", "--buffer", stdin=request), 0
    for blob, size in batch:
        start = output.index(b"\n", position) + 1
        yield blob, output[start : start + size]
        position = start + size + 1
