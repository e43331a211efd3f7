"""What a look remembers for the next, and its stored form."""

import base64
import json
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field, is_dataclass, replace
from typing import Any

from archivist.inbox.unreviewed.approvals import Approval, Readings
from archivist.inbox.unreviewed.edit import DirectEdit, from_records, to_records
from archivist.inbox.unreviewed.installs import Install, WayBack
from archivist.inbox.unreviewed.steps import Step
from archivist.inbox.unreviewed.timeline import RepoRecord


@dataclass(frozen=True)
class LastSeen:
    version: str
    head: str | None
    at: str  # Since when it has been so.
    mode: int | None = None


@dataclass(frozen=True)
class Baseline:
    """A file that git cannot tell about, or one of the `arrivals`, is taken as it was seen, as if it had been kept."""

    approval: Approval
    unreadable: str = ""  # A digest of HEAD's version, where git holds the file in a form that cannot be read.


@dataclass(frozen=True)
class Inherited:
    """Committed edits that were outstanding in format 1, which did not know the commit that made them."""

    branch: str
    step: Step  # Its commit is one that holds them.


@dataclass(frozen=True)
class WorktreeRecord:
    """Of one worktree."""

    born: str  # A worktree that is removed can have its name taken by another.
    first_head: str
    last: Mapping[str, LastSeen] = field(default_factory=dict)  # By path.
    baselines: Mapping[str, Baseline] = field(default_factory=dict)
    inherited: tuple[Inherited, ...] = ()
    copies: Mapping[str, bytes] = field(default_factory=dict)  # The versions that those three name.
    readings: Readings = field(default_factory=dict)
    edits: tuple[DirectEdit, ...] = ()
    noticed: Mapping[str, str] = field(default_factory=dict)  # By an edit's id, since it can leave and come back.
    at: str = field(default="", compare=False)
    stamps: Mapping[str, str] | None = None  # Of installed files, by path. None until a look has watched skills.
    installs: tuple[Install, ...] = ()  # Until a person clears them.

    @property
    def listed_installs(self) -> tuple[Install, ...]:
        return tuple(install for install in self.installs if not install.is_reverted)


@dataclass(frozen=True)
class Seen:
    repo: RepoRecord
    worktree: WorktreeRecord | None  # None for a worktree that is new.


def packed(record: RepoRecord | WorktreeRecord) -> bytes:
    fields = vars(record)
    if isinstance(record, WorktreeRecord):
        fields = {**fields, "edits": list(to_records(record.edits))}
    return zlib.compress(json.dumps(fields, default=_plain).encode(), 1)


def _plain(value: Any) -> Any:
    return vars(value) if is_dataclass(value) else base64.b64encode(value).decode()


def unpacked_repo(data: bytes) -> RepoRecord:
    repo = RepoRecord(**json.loads(zlib.decompress(data)))
    steps = {commit: {path: _step(one) for path, one in files.items()} for commit, files in repo.steps.items()}
    return replace(repo, base=tuple(repo.base), tips=tuple(repo.tips), steps=steps, imported=tuple(repo.imported))


def unpacked_worktree(data: bytes) -> WorktreeRecord:
    fields = json.loads(zlib.decompress(data))
    return WorktreeRecord(
        fields["born"],
        fields["first_head"],
        {path: LastSeen(**one) for path, one in fields["last"].items()},
        {path: Baseline(_approval(one["approval"]), one["unreadable"]) for path, one in fields["baselines"].items()},
        tuple(Inherited(one["branch"], _step(one["step"])) for one in fields["inherited"]),
        {name: base64.b64decode(text) for name, text in fields["copies"].items()},
        {name: {path: _approval(one) for path, one in files.items()} for name, files in fields["readings"].items()},
        tuple(filter(None, from_records(fields["edits"]))),
        fields["noticed"],
        fields["at"],
        fields.get("stamps"),
        tuple(map(_install, fields.get("installs", ()))),
    )


def _install(fields: Any) -> Install:
    if back := fields.get("way_back"):
        back = WayBack(**{**back, "data": None if back["data"] is None else base64.b64decode(back["data"])})
    return Install(**{**fields, "texts": tuple(fields["texts"]), "way_back": back})


def _step(fields: Any) -> Step:
    return Step(**{**fields, "copied": tuple(fields["copied"])})


def _approval(fields: Any) -> Approval:
    return Approval(**{**fields, "uncommitted": tuple(fields["uncommitted"])})
