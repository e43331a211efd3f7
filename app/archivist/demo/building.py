"""Throwaway repos for `serve --demo`, with real git history and something to try for every feature."""

from datetime import UTC, datetime, timedelta
from functools import partial
from importlib import import_module
from pathlib import Path

from archivist.base import git
from archivist.base.features import features
from archivist.demo import move
from archivist.demo.samples import SAMPLES, Commit, Sample
from archivist.inbox import deciding, proposals
from archivist.review.intake import parse_batch
from archivist.store.changes import Actor, Channel

_NAME = "Archivist demo"


def build_demo(folder: Path) -> Path:
    for sample in SAMPLES:
        _build(folder / sample.name, sample)
    move.furnish(folder / SAMPLES[0].name)
    for package, feature in features().items():
        if feature.demo:
            root = folder / feature.demo
            import_module(f"{package}.demo").furnish(root, partial(_commit_now, root))
    return folder


def _build(root: Path, sample: Sample) -> None:
    root.mkdir(parents=True)
    git.run(root, "init", "--quiet", "--initial-branch=main")
    for commit in sample.commits:
        _commit(root, commit)
    actor = Actor(_NAME, Channel.TERMINAL)
    if sample.accepted:
        proposals.propose(root, parse_batch(sample.accepted), "an agent")
        deciding.apply(root, "all", Actor(_NAME, Channel.CHAT))
    for text, reason in sample.rejected:
        proposals.propose(root, parse_batch(text), "an agent")
        deciding.reject(root, "all", actor, reason=reason)
    if sample.pending:
        proposals.propose(root, parse_batch(sample.pending), "an agent")
    for commit in sample.later_commits:
        _commit(root, commit)
    _edit(root, sample.direct_edits)
    _write(root, sample.direct_files | sample.installed)


def _write(root: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text.encode())


def _edit(root: Path, edits: dict[str, tuple[str, str]]) -> None:
    for name, (old, new) in edits.items():
        (root / name).write_bytes((root / name).read_bytes().replace(old.encode(), new.encode()))


def _commit_now(root: Path, message: str, within: str = ".") -> None:
    """As if it had been pulled, so that a feature's sample files are not shown as unreviewed edits."""
    _commit(root, Commit(message, days_ago=0), within, action="pull")


def _commit(root: Path, commit: Commit, within: str = ".", action: str = "commit") -> None:
    for old, new in commit.renames.items():
        (root / new).parent.mkdir(parents=True, exist_ok=True)
        (root / old).rename(root / new)
    _write(root, commit.files)
    _edit(root, commit.edits)
    when = (datetime.now(UTC) - timedelta(days=commit.days_ago)).isoformat(timespec="seconds")
    identity = {"NAME": _NAME, "EMAIL": "demo@example.com", "DATE": when}
    environment = {f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in identity.items()}
    environment["GIT_REFLOG_ACTION"] = action
    git.run(root, "add", "--all", "--force", "--", within, ":!.archivist")
    git.run(root, "commit", "--quiet", "--no-gpg-sign", "--message", commit.message, environment=environment)
