"""Bringing a new value to every mention of the old one in a file."""

from collections import defaultdict

from archivist.audit.passages import Passage
from archivist.audit.subject import Subject
from archivist.audit.values.changed import Stale, all_claims
from archivist.audit.values.claims import Claim
from archivist.audit.values.lines import Replacement, drafts_of
from archivist.audit.values.ties import Tie, Ties, agrees, restated
from archivist.audit.values.versions import takes_a_person
from archivist.review.draft import Draft


def new_value(claim: Claim, stale: Stale) -> str | None:
    return restated(stale.tie, claim, stale.change.old.value, stale.now.value)


def mentions_renewed(subject: Subject, group: list[Stale]) -> dict[Passage, Draft]:
    """`group` is what one change broke in one file."""
    first = group[0]
    ties, in_file = Ties([first.now]), subject.derived(_claims_by_file)[first.claim.line.path]
    mentions = {claim: first for claim in in_file if claim.is_sample and _follows_along(claim, first, ties)}
    mentions |= {stale.claim: stale for stale in group if stale.is_asserted}
    renewed = {
        claim: new
        for claim, stale in mentions.items()
        if (new := new_value(claim, stale)) and not _is_reasoned(claim, stale)
    }
    # In "900 (15 minutes)" or "100, so 10 pages hold 1,000", a number with no name of its own hangs on its neighbour.
    left = (claim for claim in in_file if claim.is_quantity and claim not in renewed)
    loose = (claim for claim in left if set(claim.names) <= set(first.claim.names))
    bound = set() if first.tie.is_version or first.tie is Tie.PORT else {claim.line for claim in loose}
    return drafts_of(
        Replacement(claim.line, claim.start, claim.end, new)
        for claim, new in renewed.items()
        if claim.line not in bound
    )


def _follows_along(sample: Claim, stale: Stale, ties: Ties) -> bool:
    """A sample may choose its own value, unless that is a port that has gone, or it quotes the defining line."""
    tie, _ = ties.of(sample) or (None, [])
    is_quote = sample.line.text.strip() == stale.change.old.text.strip()
    return tie is not None and (is_quote or tie is Tie.PORT) and agrees(tie, sample, stale.change.old.value)


def _is_reasoned(claim: Claim, stale: Stale) -> bool:
    passage, offset = claim.line.passage, claim.line.offset
    if passage is None or not stale.is_of_a_dependency:
        return False
    return takes_a_person(passage, offset + claim.start, offset + claim.end)


def _claims_by_file(subject: Subject) -> dict[str, list[Claim]]:
    by_file = defaultdict(list)
    for claim in subject.derived(all_claims):
        by_file[claim.line.path].append(claim)
    return by_file
