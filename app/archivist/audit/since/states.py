"""A repo as a commit had it, or as it is staged, in a scratch folder that the rules can read."""

import os
import posixpath
import re
import tempfile
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import accumulate
from pathlib import Path

from archivist.audit.subject import Subject
from archivist.audit.tree import Tree
from archivist.base import git, world
from archivist.base.config import SETTINGS_FILE
from archivist.base.errors import GitError
from archivist.memory import opencode
from archivist.memory.definitions.installed import may_be_trace
from archivist.memory.delivery.state import State, checkout_of
from archivist.memory.discovery import TREE_MARK, discover
from archivist.memory.imports import Import
from archivist.memory.kinds import is_writable_kind, kind_of, source_at
from archivist.memory.links import relative_path
from archivist.memory.loading.site import Site
from archivist.memory.loading.source import Source
from archivist.memory.withholding import ignored_among

_LINK_MODE, _SUBMODULE_MODE = "120000", "160000"
_IMPORTED = re.compile(rb"@(\S+)")
_SETTINGS = (SETTINGS_FILE, TREE_MARK, ".docsignore", "rulesync.jsonc", *opencode.SETTINGS_FILES)


@contextmanager
def staged_checkout(root: Path) -> Iterator[Path]:
    """A second work tree of the same repository, which holds just what is staged. It is only for reading."""
    folder = git.run(root, "rev-parse", "--absolute-git-dir").rstrip(b"\n")
    # `git commit -a` and `git commit FILE` give their hooks an index of their own.
    index = os.path.realpath(os.environ.get("GIT_INDEX_FILE") or os.devnull)
    is_ours = os.path.dirname(index) == os.path.realpath(os.fsdecode(folder))
    with _scratch(root) as scratch:
        (scratch / ".git").write_bytes(b"gitdir: %b\n" % folder)
        git.run(scratch, "checkout-index", "--all", environment={"GIT_INDEX_FILE": index} if is_ours else {})
        yield scratch


@contextmanager
def subject_at(commit: str, now: Subject, moved: Collection[str]) -> Iterator[Subject]:
    """Rules read code through the `Tree`, so only memory is given its text. `moved` are former names of memory."""
    root = now.tree.root
    files = _modes_at(root, commit)
    memory = {path for path in files if path in now.memory.by_name or path in moved}
    links = {path for path, mode in files.items() if mode == _LINK_MODE}
    texts = _read(root, commit, memory | links)
    if lacking := sorted(memory - texts.keys()):
        raise _lacking(lacking[0], commit)
    texts |= _read(root, commit, _read_with_memory(now, files) - texts.keys())
    # No commit has an ignored file, so it is taken to have been as it is.
    unversioned = ignored_among(root, [file.path for file in now.memory.files if file.path not in files])
    texts |= {file.path: file.document.data or b"" for file in now.memory.files if file.path in unversioned}
    with _scratch(root) as scratch:
        _lay_out(scratch, {path: texts.get(path, b"") for path in (*files, *unversioned)}, links)
        yield Subject(discover(scratch), Tree(root, commit), now.home, now.semantic)


@contextmanager
def subject_of(root: Path, commit: str) -> Iterator[Subject]:
    """As a fresh clone of the commit would be, whatever has happened since."""
    files = _modes_at(root, commit)
    links = {path for path, mode in files.items() if mode == _LINK_MODE}
    wanted = {path for path in files if is_writable_kind(path) or path.endswith(_SETTINGS) or may_be_trace(path)}
    texts = _read_with_imports(root, commit, files, wanted | links)
    with _scratch(root) as scratch:
        _lay_out(scratch, {path: texts.get(path, b"") for path in files}, links)
        yield Subject(discover(scratch), Tree(root, commit))


def _read_with_imports(root: Path, commit: str, files: Collection[str], wanted: set[str]) -> dict[str, bytes]:
    texts = _read(root, commit, wanted)
    for path in sorted(wanted - texts.keys()):  # A partial clone lacks some.
        if kind_of(path) or any(os.fsencode(posixpath.basename(path)) in text for text in texts.values()):
            raise _lacking(path, commit)
    imported = (Import(os.fsdecode(word), 0).path for text in texts.values() for word in _IMPORTED.findall(text))
    names = set(map(posixpath.basename, imported))
    return texts | _read(root, commit, {path for path in files if posixpath.basename(path) in names} - texts.keys())


def maybe_edited(commit: str, root: Path) -> set[str]:
    """The paths that may differ from the commit's, going by their times. Ignored files are not among them."""
    tracked = git.run(root, "diff-index", "--no-renames", "--name-only", "-z", commit, "--")
    return {*git.split_paths(tracked + git.run(root, "ls-files", "-z", "--others", "--exclude-standard"))}


@contextmanager
def state_at(commit: str, now: State, edited: Collection[str], read: Iterable[Source]) -> Iterator[State]:
    """What agents found at the commit. Of the files that they `read` now, ignored ones are taken to have been there."""
    root, files = now.root, _modes_at(now.root, commit)
    links = {path for path, mode in files.items() if mode == _LINK_MODE}
    documents = (path for path in files if is_writable_kind(path) or path.endswith(_SETTINGS))
    wanted = {path for path in documents if path in edited or world.lexists(root / path)}  # A checkout may be sparse.
    texts = _read_with_imports(root, commit, files, wanted | links)

    def is_unversioned(path: str) -> bool:
        steps = accumulate(path.split("/"), posixpath.join)
        return not os.path.isabs(path) and not any(step in files or step in edited for step in steps)

    for source in (source for source in read if source.data is not None):
        if source.real in texts and source.real not in links:
            texts[source.real] = _with_endings_of(source.data or b"", texts[source.real])
        elif is_unversioned(source.real):
            texts[source.real] = source.data or b""
        if source.path != source.real and is_unversioned(source.path):
            texts[source.path] = os.fsencode(relative_path(source.path, source.real))
            links.add(source.path)
    old = Tree(root, commit)

    def read_settings(path: str) -> str | None:
        return old.read_text(path) if path in edited else now.site.settings_text(root / path)

    with _scratch(root) as scratch:
        _lay_out(scratch, texts, links)
        site = Site(scratch, now.site.home, origin=now.site.origin or root, read_text=read_settings)
        yield checkout_of(discover(scratch, with_on_demand=False), site)


def _with_endings_of(checked_out: bytes, blob: bytes) -> bytes:
    """Git may keep LF and check out CRLF, which counts against a budget."""
    return blob.replace(b"\n", b"\r\n") if b"\r\n" in checked_out and b"\r" not in blob else blob


def _modes_at(root: Path, commit: str) -> dict[str, str]:
    rows = (row.partition("\t") for row in git.split_paths(git.run(root, "ls-tree", "-r", "-z", commit)))
    modes = {path: details.partition(" ")[0] for details, _, path in rows if _is_inside(path)}
    return {path: mode for path, mode in modes.items() if mode != _SUBMODULE_MODE}


def _lacking(path: str, commit: str) -> GitError:
    return GitError(f"This clone lacks {path} as it was in {commit[:7]}.", "Fetch it without a filter.")


@contextmanager
def _scratch(root: Path) -> Iterator[Path]:
    """With the repo's own name, which the title of a tree diagram may give."""
    with tempfile.TemporaryDirectory(prefix="archivist-") as folder:
        scratch = Path(folder).resolve() / (root.name or "repo")
        scratch.mkdir()
        yield scratch


def _is_inside(path: str) -> bool:
    """A forged commit can name any path."""
    steps = path.lower().split("/")
    return {"", ".", "..", ".git"}.isdisjoint(steps) and not (os.name == "nt" and {"\\", ":"} & set(path))


def _read_with_memory(now: Subject, paths: Collection[str]) -> set[str]:
    """Former memory, settings, installers' traces, generators' sources, records, and what memory names."""
    trees = tuple(path.removesuffix(TREE_MARK) for path in paths if posixpath.basename(path) == TREE_MARK)
    documents = set(filter(is_writable_kind, paths))
    said = "\n".join(file.document.text for file in now.memory.files if not file.is_on_demand)
    named = {name for name in set(map(posixpath.basename, documents)) if name in said}
    return {
        *(path for path in paths if kind_of(path) or path.endswith(_SETTINGS) or may_be_trace(path)),
        *(path for path in documents if path.startswith(trees) or source_at(path) or posixpath.basename(path) in named),
    }


def _read(root: Path, commit: str, paths: Collection[str]) -> dict[str, bytes]:
    """A link's text is the name of its target."""
    blobs = git.read_blobs(root, [commit], paths, follows_links=False)
    texts = {path: data for (_, path), data in blobs.items()}
    for path in (path for path in paths if not path.isprintable()):  # A batch cannot name it.
        with suppress(GitError):
            texts[path] = git.run(root, "cat-file", "blob", f"{commit}:{path}")
    return texts


def _lay_out(scratch: Path, files: Mapping[str, bytes], links: Collection[str]) -> None:
    """Folders come first and links last, so that nothing is written through a link."""
    for folder in set(map(posixpath.dirname, files)):
        with suppress(OSError):
            os.makedirs(os.path.join(scratch, folder), exist_ok=True)
    for path in sorted(files, key=lambda path: path in links):
        with suppress(OSError, ValueError):
            if path in links:
                os.symlink(os.fsdecode(files[path]), os.path.join(scratch, path))
            else:
                with open(os.path.join(scratch, path), "xb", buffering=0) as file:
                    file.write(files[path])
