"""The decision log as an export. The JSON fields are public: add, but never rename."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from archivist.base.errors import ArchivistError
from archivist.base.json_types import Json
from archivist.features.overview.exports.privacy import diagnosis, masked
from archivist.inbox.change_items import Record
from archivist.inbox.log import record_of
from archivist.inbox.private_changes import paths_behind, shared_part
from archivist.inbox.serialise import record_json
from archivist.live.history_listing import one_per_repo
from archivist.live.state import RepoState
from archivist.memory.sharing import private_among
from archivist.review import queue
from archivist.review.local import resolve_folder
from archivist.review.session import open_ledger
from archivist.store import history
from archivist.store.changes import Change, now
from archivist.store.ledger import Ledger, has_ledger

_ALL_CHANGES = 2**62

PublishingOf = Callable[[str, Ledger, Change], Json | None]  # The text is a repo's key.


@dataclass
class _RepoLog:
    changes: list[Json] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    private_files: set[str] = field(default_factory=set)
    private_changes: int = 0  # Left out whole or in part.


def log_export(states: Iterable[RepoState], *, by_name: bool = False, publishing: PublishingOf | None = None) -> Json:
    """Every change, newest first, in the form of `archivist log --json`. One bad ledger does not stop the others."""
    repos, changes = [], []
    for state in one_per_repo(states):
        label, log = state.name if by_name else str(state.root), _log_of(state, publishing)
        for change in log.changes:
            if (standing := change["publishing"]) and standing["note"]:
                standing["note"] = diagnosis(standing["note"], state, by_name)
            changes.append({**change, "repo": label})
        error = " ".join(dict.fromkeys(diagnosis(error, state, by_name) for error in log.errors)) or None
        left_out = {"files": len(log.private_files), "changes": log.private_changes}
        repos.append(
            {"repo": label, "name": state.name, "changes": len(log.changes), "error": error, "left_out": left_out}
        )
    changes.sort(key=lambda change: change["at"], reverse=True)
    return masked({"exported_at": now(), "repos": repos, "changes": changes})


def _log_of(state: RepoState, publishing: PublishingOf | None) -> _RepoLog:
    log = _RepoLog()
    try:
        if has_ledger(resolve_folder(state.root)):
            with open_ledger(state.root, read_only=True) as ledger:
                _read_into(log, ledger, partial(publishing, state.key, ledger) if publishing else lambda _: None)
    except ArchivistError as error:
        log.errors.append(str(error))
    return log


def _read_into(log: _RepoLog, ledger: Ledger, standing_of: Callable[[Change], Json | None]) -> None:
    """In two passes, so that git is asked once and only one change's bytes are held at a time."""
    changes, behind = history.recent_changes(ledger, _ALL_CHANGES), set[str]()
    for change in changes:
        with suppress(ArchivistError):  # The second pass reports it.
            behind |= paths_behind(ledger, change)
    log.private_files = private_among(ledger.root, behind)
    for change in changes:
        try:
            record = record_of(ledger, change)
            shared = shared_part(ledger, record, log.private_files)
            log.private_changes += shared is None or shared.change is not change
            if shared:
                log.changes.append({**_change_json(ledger, shared), "publishing": standing_of(change)})
        except ArchivistError as error:
            log.errors.append(f"Change {change.id} is left out. {error}")


def _change_json(ledger: Ledger, record: Record) -> Json:
    form = record_json(record)
    for item, (proposal, _) in zip(form["proposals"], record.decisions, strict=True):
        draft = proposal.draft
        item.update(kind=draft.kind, path=draft.path, old=draft.old or None, new=draft.new or proposal.headline or None)
        item.update(origin=proposal.origin, proposers=queue.proposers(ledger, proposal.token))
    return form
