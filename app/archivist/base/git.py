"""The only module that runs git, with a repo's hooks, filters, diff drivers, pager and remotes switched off."""

import os
import re
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from pathlib import Path

from archivist.base import world
from archivist.base.errors import GitError

_SAFE_SETTINGS = (
    "core.fsmonitor=",  # Before 2.36, git would run a program named `false`.
    f"core.hooksPath={os.devnull}",
    "core.quotePath=false",
    "color.ui=never",
    f"diff.orderFile={os.devnull}",
    "log.diffMerges=separate",
    "log.follow=false",
    "log.showSignature=false",
    f"mailmap.file={os.devnull}",
    "submodule.recurse=false",
    "protocol.allow=never",
    "gc.auto=0",
    "maintenance.auto=false",
)
_SAFE_ENVIRONMENT = {
    "GIT_FLUSH": "0",  # Or git writes to a pipe once for each commit or path.
    "GIT_ALLOW_PROTOCOL": "none",  # Beats a repo's own protocol.<name>.allow.
    "GIT_NO_LAZY_FETCH": "1",
    # Without grafts and replacements, a commit's id fixes its history, which the cache relies on.
    "GIT_GRAFT_FILE": os.path.join(os.devnull, "none"),
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
}
# Other GIT_* variables, as set inside a git hook, would point every call at the hook's repo.
INHERITED = ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_EXEC_PATH")
_TIMEOUT_SECONDS = 120
_NETWORK_TIMEOUT_SECONDS = 900
# What no setting can switch off. Submodules have configs of their own, so git must not look inside them.
_NO_DRIVERS = ("--no-textconv", "--no-ext-diff", "--ignore-submodules=dirty", "--submodule=short")
_SAFE_OPTIONS = {
    **dict.fromkeys(("diff", "diff-files", "diff-index", "diff-tree", "log", "show"), _NO_DRIVERS),
    "blame": ("--no-textconv", "--no-ignore-revs-file"),
    "status": ("--ignore-submodules=dirty",),
}
# These never convert a file's contents, which spares them the look-up of the repo's filters.
_UNFILTERED = frozenset(
    {
        *("cat-file", "check-ignore", "config", "diff-tree", "init", "log"),
        *("ls-files", "ls-tree", "merge-base", "rev-list", "rev-parse", "symbolic-ref"),
        *("fast-import", "fetch", "for-each-ref", "ls-remote", "push", "update-ref"),
    }
)
_CONVERTING_OPTIONS = frozenset({"-m", "--modified", "--filters"})  # With these, ls-files and cat-file do.
_FOUND = re.compile(rb"[0-9a-f]+ (\w+) (\d+)|(symlink|dangling|loop|notdir) (\d+)")
LIST_IGNORED = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
# Failures that follow from the state of the repo. Another, such as a lack of memory, may not happen twice.
_LASTING = re.compile(
    rb"no such path|does not exist in|exists on disk, but not in|Not a valid object name|invalid object name"
    rb"|bad file|is in submodule|beyond a symbolic link|outside repository|from promisor remote"
    rb"|Invalid symmetric difference|\Afatal: unable to read [0-9a-f]+\n\Z"
)

Finished = subprocess.CompletedProcess[bytes]


def is_installed() -> bool:
    return program() is not None


def program() -> str | None:
    # A relative entry on PATH would find a `git` that came with the repo, and Windows always tries one first.
    name = "git.exe" if os.name == "nt" else "git"
    paths = (os.path.join(folder, name) for folder in os.get_exec_path() if os.path.isabs(folder))
    return next((path for path in paths if os.access(path, os.X_OK) and os.path.isfile(path)), None)


def is_checkout(folder: Path) -> bool:
    return world.lexists(folder / ".git")


def run(root: Path, *arguments: str, stdin: bytes = b"", environment: Mapping[str, str] | None = None) -> bytes:
    """Run one git command in `root` and return its output."""
    done = _start(root, arguments, stdin, environment or {})
    if done.returncode:
        detail = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise GitError(f"git {arguments[0]} failed in {root}: {detail or f'exit status {done.returncode}'}")
    return done.stdout


def attempt(root: Path, *arguments: str, stdin: bytes = b"") -> tuple[bytes, bool]:
    """What a command printed, and whether it succeeded. In a partial clone, git can die with half of an answer."""
    try:
        done = _start(root, arguments, stdin, {})
    except GitError:
        return b"", False
    return done.stdout, not done.returncode


def converse(root: Path, *arguments: str, settings: Sequence[str], environment: Mapping[str, str]) -> Finished:
    """Run a command that talks to a remote, over the protocols that `environment` allows. The caller judges it."""
    return _start(root, arguments, b"", environment, settings, _NETWORK_TIMEOUT_SECONDS)


def _start(
    root: Path,
    arguments: Sequence[str],
    stdin: bytes,
    environment: Mapping[str, str],
    extra_settings: Sequence[str] = (),
    timeout: int | None = None,
) -> Finished:
    world.note_git(root)
    try:
        done = _launch(root, arguments, stdin, environment, extra_settings, timeout)
    except GitError as error:
        world.doubt(str(error))
        raise
    if done.returncode not in (0, 1) and not (done.returncode > 0 and _LASTING.search(done.stderr)):
        world.doubt(f"git failed: {done.stderr.decode(errors='replace')}")
    return done


def _launch(
    root: Path,
    arguments: Sequence[str],
    stdin: bytes,
    environment: Mapping[str, str],
    extra_settings: Sequence[str],
    timeout: int | None,
) -> Finished:
    executable = program()
    if executable is None:
        raise GitError("git is not installed, or is not on PATH.", "Install git and try again.")
    command, *rest = arguments
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("GIT_") or name in INHERITED}
    settings = [part for setting in (*_SAFE_SETTINGS, *extra_settings) for part in ("-c", setting)]
    timeout = timeout or _TIMEOUT_SECONDS
    converts = command not in _UNFILTERED or not _CONVERTING_OPTIONS.isdisjoint(rest)
    guards = {**_SAFE_ENVIRONMENT, **_place(root, command), **(_without_filters(root) if converts else {})}
    try:
        return subprocess.run(
            [executable, "--no-pager", *settings, "-C", str(root), command, *_SAFE_OPTIONS.get(command, ()), *rest],
            input=stdin,
            capture_output=True,
            env={**inherited, **guards, **environment},
            timeout=timeout,
            # Ctrl-C must not reach it: a server's other threads would take its silence for an answer.
            start_new_session=not extra_settings,
        )
    except subprocess.TimeoutExpired:
        raise GitError(f"git {command} took more than {timeout} seconds in {root}.") from None
    except OSError as error:
        raise GitError(f"git could not be started: {error.strerror}.") from None
    except ValueError:
        raise GitError(f"git {command} was given a name that no file can have.") from None


def _place(root: Path, command: str) -> dict[str, str]:
    """Said outright, since core.worktree could point elsewhere, and a broken `.git` sends git to the folders above.

    Git also takes a named repo whoever owns it, as it must in a mounted folder, and `-c safe.directory` needs 2.38.
    What git fears from another's repo, its config, is disarmed here anyway.
    """
    real = os.path.realpath(root)
    place = {"GIT_CEILING_DIRECTORIES": os.path.dirname(real)}
    is_there = command not in ("init", "clone") and is_checkout(root)
    return {**place, "GIT_DIR": ".git", "GIT_WORK_TREE": real} if is_there else place


def _without_filters(root: Path) -> dict[str, str]:
    """Variables that blank each configured filter. Unlike `-c`, they can carry a name that holds `=`."""
    listed, _ = attempt(root, "config", "-z", "--name-only", "--get-regexp", r"^filter\.")
    filters = sorted({key.rpartition(".")[0] for key in split_paths(listed)})
    keys = [f"{name}.{part}" for name in filters for part in ("clean", "smudge", "process", "required")]
    variables = {"GIT_CONFIG_COUNT": str(len(keys))}
    for number, key in enumerate(keys):
        variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": ""}
    return variables


def join_lines(lines: Iterable[str]) -> bytes:
    """For a command's `--stdin`."""
    return "".join(f"{line}\n" for line in lines).encode(errors="surrogateescape")


def split_paths(output: bytes) -> list[str]:
    return [part for part in os.fsdecode(output).split("\0") if part]


def ignored_paths(root: Path) -> list[str]:
    """Untracked paths that git ignores; a folder ends in `/`. Empty where git cannot say."""
    if not is_checkout(root):
        return []
    try:
        return split_paths(run(root, *LIST_IGNORED))
    except GitError:
        return []


def is_ancestor(root: Path, commit: str, head: str) -> bool:
    """`commit` is an id, which may have come from a stored record."""
    return commit.isalnum() and attempt(root, "merge-base", "--is-ancestor", "--end-of-options", commit, head)[1]


def user_name(root: Path) -> str:
    """The name that git would put on a commit here, or an empty string."""
    try:
        return run(root, "config", "--get", "user.name").decode(errors="replace").strip()
    except GitError:
        return ""


def read_blobs(
    root: Path, commits: Iterable[str], paths: Iterable[str], follows_links: bool = True
) -> dict[tuple[str, str], bytes]:
    """By commit and path, for those that exist."""
    return read_versions(root, product(commits, paths), follows_links)


def read_versions(
    root: Path, versions: Iterable[tuple[str, str]], follows_links: bool = True
) -> dict[tuple[str, str], bytes]:
    """The same, for only these pairs of commit and path."""
    wanted = [(commit, path) for commit, path in dict.fromkeys(versions) if commit and path.isprintable()]
    if not wanted:
        return {}
    request = b"".join(os.fsencode(f"{commit}:{path}\n") for commit, path in wanted)
    output, _ = attempt(root, "cat-file", "--batch", *(["--follow-symlinks"] if follows_links else []), stdin=request)
    blobs, position = {}, 0
    for name in wanted:
        if (end := output.find(b"\n", position)) < 0:
            break
        found, position = _FOUND.fullmatch(output[position:end]), end + 1
        if found:
            size = int(found[2] or found[4])
            if found[1] == b"blob":
                blobs[name] = output[position : position + size]
            position += size + 1
    return blobs
