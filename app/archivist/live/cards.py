"""Proposals as the inbox shows them. A card is kept for as long as all that it was made from is unchanged."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from archivist.audit.paths.report import RULE_ID as STALE_PATH
from archivist.base.encoding import read_bytes
from archivist.base.errors import ArchivistError, NotFoundError
from archivist.base.file_versions import Stamps, stamps
from archivist.base.memo import Memo
from archivist.inbox.reviews import Review, Reviewer
from archivist.live.repos import Workspace
from archivist.live.state import RepoState
from archivist.memory.lesson_file import today
from archivist.review import queue
from archivist.review.draft import digest
from archivist.review.plan import Reader
from archivist.review.queue import Proposal
from archivist.store import history


@dataclass(frozen=True)
class Card:
    review: Review
    decided_together: int  # How many proposals undoing its decision would bring back.
    proposers: tuple[str, ...] = ()  # The accounts that asked for it.

    @cached_property
    def version(self) -> str:
        """Tells a live page whether the card that it shows is still this one."""
        return digest(repr((self.review, self.proposers)))


@dataclass(frozen=True)
class Sources:
    """The files that previews were made from. Two saves can share a stamp, so the bytes are compared too."""

    root: Path
    taken: Stamps
    hashes: Mapping[str, int]

    @property
    def are_unchanged(self) -> bool:
        with suppress(ArchivistError):
            return stamps(self.root, self.taken) == self.taken and all(
                hash(read_bytes(self.root / path, path)) == known for path, known in self.hashes.items()
            )
        return False


def sources_of(read: Reader) -> Sources:
    hashes = {path: hash(document.data) for path, document in read.documents.items()}
    return Sources(read.root, stamps(read.root, hashes), hashes)


_KEPT = Memo[tuple[Card, Sources]](1000)


def split_id(proposal_id: str) -> tuple[str, str]:
    """A proposal's repo key and token."""
    key, _, token = proposal_id.partition("-")
    if not (token.isascii() and token.isalnum()):
        raise NotFoundError("There is no such proposal.")
    return key, token


def find_proposal(workspace: Workspace, proposal_id: str) -> Proposal:
    key, token = split_id(proposal_id)
    with workspace.ledger(key) as ledger:
        return queue.get_proposal(ledger, token)


def review_one(workspace: Workspace, proposal_id: str, text: str | None = None) -> Card:
    """`text` previews the person's own wording."""
    key, token = split_id(proposal_id)
    if text is not None:
        with workspace.ledger(key) as ledger:
            return _card(Reviewer(ledger, partial(workspace.subject, key)), token, text)
    if card := _cards_of(workspace, key, [token]).get(token):
        return card
    raise NotFoundError("There is no such proposal.")


def review_many(workspace: Workspace, proposal_ids: Sequence[str]) -> list[Card]:
    """In the order asked. Those that are gone, or whose ledger cannot be opened, are left out."""
    ids, tokens = dict.fromkeys(proposal_ids), defaultdict(list)
    cards: dict[str, Card] = {}
    for key, token in map(split_id, ids):
        tokens[key].append(token)
    for key in tokens:
        with suppress(ArchivistError):
            cards |= {f"{key}-{token}": card for token, card in _cards_of(workspace, key, tokens[key]).items()}
    return [cards[proposal_id] for proposal_id in ids if proposal_id in cards]


def _cards_of(workspace: Workspace, key: str, tokens: Sequence[str]) -> dict[str, Card]:
    state = workspace.scanned(key)
    inputs = _inputs(state)
    kept = {token: found for token in tokens if (found := _KEPT.find((key, token), inputs))}
    distinct = {id(sources): sources for _, sources in kept.values()}
    holding = {name for name, sources in distinct.items() if sources.are_unchanged}
    cards = {token: card for token, (card, sources) in kept.items() if id(sources) in holding}
    if missing := [token for token in tokens if token not in cards]:
        with workspace.ledger(key) as ledger:
            reviewer = Reviewer(ledger, partial(workspace.subject, key), lambda: state.edits)
            for token in missing:
                with suppress(NotFoundError):
                    cards[token] = _card(reviewer, token)
            sources = sources_of(reviewer.read)
        for token in missing:
            if token in cards and _may_keep(cards[token].review):
                _KEPT.keep((key, token), inputs, (cards[token], sources))
    return cards


def _inputs(state: RepoState) -> tuple[object, ...]:
    """The memory, the ledger, and what vetting reads. Only a current audit says what that is."""
    inputs = object() if state.needs_audit else state.fingerprint
    ledger = state.queue_stamps, state.last_change_at
    return state.files, state.file_stamps, state.trees, ledger, [edit.id for edit in state.edits], inputs, today()


def _may_keep(review: Review) -> bool:
    """Not where it rests on files that are not among its sources: a bundle's, a refused one, a missing one."""
    if review.proposal.draft.is_bundle or review.preview.state == "refused":
        return False
    return all(finding.rule != STALE_PATH for finding in review.vetting.findings)


def _card(reviewer: Reviewer, token: str, text: str | None = None) -> Card:
    ledger = reviewer.ledger
    proposal = queue.get_proposal(ledger, token)
    together = len(history.decisions_of(ledger, proposal.past_decision.change)) if proposal.past_decision else 0
    return Card(reviewer.review(proposal, text), together, tuple(queue.proposers(ledger, token)))
