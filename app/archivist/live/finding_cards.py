"""Findings as a page shows them: a card for each, within one card for each change that broke memory."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from textwrap import dedent

from archivist.audit.causes import Group, Proof, blamed, by_cause, place_of, proof_of
from archivist.audit.finding import Cause, Excerpt, Location
from archivist.base.memo import Memo
from archivist.compare.diff import Hunk, diff_texts
from archivist.live.cards import Sources, sources_of
from archivist.live.findings import Found
from archivist.live.state import RepoState
from archivist.memory.lesson_file import today
from archivist.review.draft import Draft, digest
from archivist.review.plan import Edit, Reader
from archivist.review.preview import Preview, preview

_MOST_COMPARED_LINES = 60


@dataclass(frozen=True)
class FindingCard:
    found: Found
    previews: tuple[Preview, ...]  # One for each fix.
    compared: tuple[Hunk, ...]
    quoted: tuple[Location, ...]
    evidence: str
    proof: Excerpt | None
    advice: str

    @cached_property
    def version(self) -> str:
        """Tells a live page whether the card that it shows is still this one."""
        return digest(repr((self.found.result, self.previews, self.evidence, self.proof, self.advice)))


@dataclass(frozen=True)
class CauseCard:
    repo: RepoState
    cause: Cause
    whole: Group  # Also what a filter or the page's end has left out.
    proofs: tuple[Proof, ...]
    cards: tuple[FindingCard, ...]

    @property
    def id(self) -> str:
        return f"{self.repo.key}-{self.cause.commit or 'uncommitted'}"

    @property
    def fixes(self) -> list[str]:
        """What accepting the card takes, each as its own tick would name it."""
        return [
            f"{card.found.id}:{card.found.revision}" for card in self.cards if card.found.result.finding.default_fix
        ]

    @property
    def version(self) -> str:
        return digest(repr((self.fixes, self.proofs, self.whole.lines, len(self.whole.results), len(self.cards))))


_KEPT = Memo[tuple[FindingCard, Sources]](600)


def cards_of(page: Iterable[Found]) -> list[CauseCard | FindingCard]:
    members: dict[tuple[str, Cause | str], list[Found]] = defaultdict(list)
    for found in page:
        members[found.repo.key, blamed(found.result) or found.id].append(found)
    return [
        _cause_card(cause, some) if isinstance(cause, Cause) else card_of(some[0])
        for (_, cause), some in members.items()
    ]


def _cause_card(cause: Cause, members: list[Found]) -> CauseCard:
    """It says each thing once, though one fix may mend several of its lines, and one hunk prove several."""
    members = sorted(members, key=lambda found: (place_of(found.result), found.result.rank))
    repo, findings = members[0].repo, [found.result.finding for found in members]
    drawn = {_name(finding.default_fix.drafts[0]) for finding in findings if finding.default_fix}
    cards, advised = [], set[str]()
    for found, finding in zip(members, findings, strict=True):
        others = {_name(draft) for draft in finding.default_fix.drafts[1:]} if finding.default_fix else set()
        cards.append(card_of(found, InCause(frozenset(others & drawn), finding.advice in advised)))
        drawn |= others
        advised.add(finding.advice)
    proofs = tuple(dict.fromkeys(filter(None, map(proof_of, findings))))
    results = repo.audit.results if repo.audit else ()
    whole = by_cause(result for result in results if blamed(result) == cause) or by_cause(one.result for one in members)
    return CauseCard(repo, cause, whole[0], proofs, tuple(cards))


def _name(draft: Draft) -> tuple[str, int | None, str]:
    return draft.path, draft.line, draft.new


@dataclass(frozen=True)
class InCause:
    """What the rest of a cause's card shows of one finding, besides its proof."""

    drafts: frozenset[tuple[str, int | None, str]]
    is_advised: bool


def card_of(found: Found, around: InCause | None = None) -> FindingCard:
    """Kept for as long as the finding, and the files that its fixes would change, are the same."""
    inputs = (found.repo, found.result, around, today())
    if (kept := _KEPT.find(found.id, inputs)) and kept[1].are_unchanged:
        return kept[0]
    read = Reader(found.repo.root)
    card = _card(found, read, around)
    if all(preview.state != "refused" for preview in card.previews):
        _KEPT.keep(found.id, inputs, (card, sources_of(read)))
    return card


def _card(found: Found, read: Reader, around: InCause | None) -> FindingCard:
    finding = found.result.finding
    shown = [fix.drafts for fix in finding.fixes]
    if around and (fix := finding.default_fix):
        shown[0] = (fix.drafts[0], *(draft for draft in fix.drafts[1:] if _name(draft) not in around.drafts))
    previews = tuple(preview(read, [Edit(draft) for draft in drafts]) for drafts in shown)
    compared = _cut_short(diff_texts(*finding.compared, context=1)) if finding.compared else ()
    needs_quotes = finding.related or (found.result.text and not finding.default_fix and not compared)
    quoted = (Location(finding.path, finding.line, found.result.text), *finding.related) if needs_quotes else ()
    card = FindingCard(found, previews, compared, quoted, finding.further_evidence, finding.proof, finding.advice)
    return _less_what_is_shown(card, around) if around else card


def _less_what_is_shown(card: FindingCard, around: InCause) -> FindingCard:
    finding = card.found.result.finding
    mended = {(draft.path, draft.old) for draft in finding.default_fix.drafts} if finding.default_fix else set()
    return replace(
        card,
        quoted=tuple(place for place in card.quoted if (place.path, place.text) not in mended),
        evidence="",
        proof=None,
        advice="" if around.is_advised else card.advice,
    )


def _cut_short(whole: Sequence[Hunk]) -> tuple[Hunk, ...]:
    hunks, room = [], _MOST_COMPARED_LINES
    for hunk in whole:
        if room > 0:
            hunks.append(hunk[:room])
        room -= len(hunk)
    return tuple(hunks)


def proof_hunks(proof: Excerpt) -> tuple[Hunk, ...]:
    """Less the indentation that all its lines share."""
    lines = [f"{line}\n" for line in dedent("\n".join((*proof.before, *proof.after))).split("\n")]
    middle = len(proof.before)
    return diff_texts("".join(lines[:middle]), "".join(lines[middle : middle + len(proof.after)]))
