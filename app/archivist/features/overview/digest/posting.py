"""Posting the digest each week, and a note when proposals wait.

A message is recorded as dealt with before it is sent, and that is taken back only if it was certainly refused. So
nothing is posted twice, whenever the server stops.
"""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta

from archivist.base.errors import ArchivistError, BadInputError
from archivist.features.overview.digest import webhook, wording
from archivist.features.overview.digest.gathering import shared_proposals
from archivist.features.overview.digest.markup import Message, as_payload
from archivist.features.overview.digest.serving import served_digest
from archivist.features.overview.digest.settings import Attempt, Kind, Settings, editing, load
from archivist.features.overview.digest.webhook import Delivery, Fate
from archivist.features.overview.exports.rows import PATIENCE_SECONDS
from archivist.features.overview.rows import Row
from archivist.live.repos import ScopedWorkspace, Workspace, logger
from archivist.review.queue import Proposal

WEEK = timedelta(weeks=1)
_MOST_IN_A_CHAT = 6  # Of one section's lines, which keeps the whole within Mattermost's 16,383 characters.
_TICK_SECONDS = 15.0
_WEEKLY_PATIENCE_SECONDS = 1800.0
_RETRY = timedelta(minutes=15)
_BETWEEN_NOTES = timedelta(hours=1)


class Poster:
    def __init__(self, workspace: Workspace, public_url: str | None = None) -> None:
        self._workspace = workspace
        self._url = (public_url or "").rstrip("/")

    @contextmanager
    def running(self) -> Iterator[None]:
        stopped = threading.Event()

        def work() -> None:
            while not stopped.wait(_TICK_SECONDS):
                try:
                    with suppress(ArchivistError):  # The settings page shows a damaged file.
                        self.post_what_is_due(datetime.now(UTC))
                except Exception:
                    logger.exception("Could not make the digest")
                    stopped.wait(_RETRY.total_seconds())

        threading.Thread(target=work, name="post_digest", daemon=True).start()
        try:
            yield
        finally:
            stopped.set()

    def post_what_is_due(self, now: datetime) -> None:
        settings = load(self._workspace.home)
        chosen = self._chosen(settings)
        is_starting = any(state.audit is None for state in chosen.repos)
        if not settings.address or not chosen.repos or is_starting:
            return
        slot = settings.last_slot(now)
        if slot > settings.covered_until("digest") and _has_rested(settings, "digest", now):
            message = self._digest(chosen, slot - WEEK, _WEEKLY_PATIENCE_SECONDS)
            self._send("digest", message, settings, slot, now)
        elif settings.with_notes and _has_rested(settings, "note", now):
            self._note(chosen, settings, now)

    def post_now(self) -> Delivery:
        """At an admin's word. The weekly one still goes."""
        settings, now = load(self._workspace.home), datetime.now(UTC)
        chosen = self._chosen(settings)
        if not settings.address or not chosen.repos:
            raise BadInputError("There is nothing to post yet.", "Save a webhook's address and some repos first.")
        return self._send("test", self._digest(chosen, now - WEEK, PATIENCE_SECONDS), settings, now, now)

    def _chosen(self, settings: Settings) -> Workspace:
        return ScopedWorkspace(self._workspace, frozenset(settings.repos), lambda key: None)

    def _digest(self, chosen: Workspace, since: datetime, patience: float) -> Message:
        return served_digest(chosen, [*map(Row, chosen.repos)], since, patience, _MOST_IN_A_CHAT)

    def _note(self, chosen: Workspace, settings: Settings, now: datetime) -> None:
        covered = settings.covered_until("note")
        if not any(_made_between(state.pending, covered, now) for state in chosen.repos):
            return
        waiting = {state.name: shared_proposals(state) for state in chosen.repos if state.pending}
        if times := [at for proposals in waiting.values() for at in _made_between(proposals, covered, now)]:
            message = wording.note({name: len(proposals) for name, proposals in waiting.items()})
            self._send("note", message, settings, max(times), now)

    def _send(self, kind: Kind, message: Message, basis: Settings, until: datetime, now: datetime) -> Delivery:
        """`basis` is what the message was made from. Another server, or an admin, may have changed it since."""
        home, before = self._workspace.home, basis.covered_until(kind)
        with editing(home) as settings:
            if (settings.address, settings.repos, settings.covered_until(kind)) != (basis.address, basis.repos, before):
                return Delivery(Fate.REFUSED, "The settings changed meanwhile.")
            settings.covered[kind], settings.attempts[kind] = until, Attempt(at=now)
        link = self._url and self._url + ("/" if kind == "note" else "/team")
        delivery = webhook.post(basis.address, as_payload(message, link))
        with editing(home) as settings:
            settings.attempts[kind] = Attempt(at=now, fate=delivery.fate, cause=delivery.cause)
            if delivery.fate is Fate.REFUSED and settings.covered_until(kind) == until:
                settings.covered[kind] = before
        self._workspace.notify("digest")  # No repo has this key, so only those who see every repo hear of it.
        return delivery


def _has_rested(settings: Settings, kind: Kind, now: datetime) -> bool:
    last = settings.attempts.get(kind)
    if last is None:
        return True
    return now - last.at >= (_BETWEEN_NOTES if kind == "note" and last.fate is not Fate.REFUSED else _RETRY)


def _made_between(proposals: Sequence[Proposal], after: datetime, now: datetime) -> list[datetime]:
    """A ledger can come with a clone, so a time that makes no sense is left out."""
    times = []
    for proposal in proposals:
        with suppress(ValueError, TypeError):
            if after < (at := datetime.fromisoformat(proposal.created_at)) <= now:
                times.append(at)
    return times
