"""The ends of a move that raise no edits of their own: in whole files, and in documents that are not memory."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from archivist.audit.since.states import maybe_edited
from archivist.base import git
from archivist.base.errors import ArchivistError
from archivist.inbox.unreviewed.blocks import blocks_in
from archivist.inbox.unreviewed.delta import is_text
from archivist.inbox.unreviewed.edit import DirectEdit, edits_between
from archivist.inbox.unreviewed.work_tree import WorkTree
from archivist.memory.kinds import MARKDOWN_SUFFIXES, SKIPPED_FOLDERS
from archivist.memory.parse import read_document

_MOST_DOCUMENTS = 200


def blocks_of_new_file(whole: DirectEdit, data: bytes) -> list[DirectEdit]:
    edits = edits_between(whole.path, blocks_in(whole.path, None), blocks_in(whole.path, data))
    return [replace(edit, commit=whole.commit, copies=(0, 0), in_new_file=True) for edit in edits]


def blocks_of_deleted_file(whole: DirectEdit) -> list[DirectEdit]:
    edits = edits_between(whole.path, blocks_in(whole.path, whole.data), blocks_in(whole.path, None))
    return [replace(edit, chapter="") for edit in edits]


def changed_documents(tree: WorkTree, since: str) -> Iterator[tuple[str, bytes, list[DirectEdit]]]:
    """Each with its bytes, and what was done to it after that commit."""
    try:
        paths = [path for path in maybe_edited(since, tree.root) if _is_plain_document(tree, path)]
    except ArchivistError:  # The text then counts as deleted.
        return
    paths = sorted(paths, key=lambda path: (-tree.modified(path), path))[:_MOST_DOCUMENTS]
    earlier = git.read_blobs(tree.root, [since], paths)
    for path in sorted(paths):
        with suppress(ArchivistError):
            document, before = read_document(tree.root, path), earlier.get((since, path))
            if document.path == path and document.data and document.data != before and is_text(path, before):
                edits = edits_between(path, blocks_in(path, before), blocks_in(path, document.data))
                marked = [replace(edit, is_unwatched=True, in_new_file=before is None) for edit in edits]
                yield path, document.data, marked


def _is_plain_document(tree: WorkTree, path: str) -> bool:
    is_markdown = path.lower().endswith(MARKDOWN_SUFFIXES) and path.isprintable()
    return is_markdown and path not in tree.current and SKIPPED_FOLDERS.isdisjoint(path.split("/"))
