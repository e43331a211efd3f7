"""From a person's decisions to one change set."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from archivist.base.errors import AlreadyDecidedError, BadInputError, OutdatedError, RefusedError
from archivist.compare.display import counted, quote
from archivist.compare.secrets import mask
from archivist.review.aim import revision_of
from archivist.review.draft import Draft, Kind, check_length
from archivist.review.locate import find_entry
from archivist.review.moves import check_apart, describe_move, halves
from archivist.review.plan import Edit, Reader, plan_edits, plan_splices
from archivist.review.queue import Proposal
from archivist.review.steps import headline
from archivist.review.succession import Succession
from archivist.store.changes import ChangeSet, Status, StoredDecision

AUDIT = "audit"  # The origin of a queued fix.
VIA_AUDIT = f" via {AUDIT}"  # After the name of the person who queued one.
BY_MODEL = "A model's "  # It opens the reason, which goes wherever the proposal does.


@dataclass(frozen=True)
class Decision:
    """Accepting a conflict replaces the existing entry, and rejecting it keeps that entry.

    Where both sides are entries already, the one that is not chosen is deleted.
    """

    token: str
    status: Status
    text: str | None = None  # The person's own wording.
    reason: str = ""
    revision: str = ""  # The draft that the person saw, if the front end knows.
    keep_both: bool = False  # With a rejection: the two entries do not conflict after all.


def edit_for(proposal: Proposal, text: str | None = None) -> Edit:
    """What accepting does to the proposal's own entry."""
    return edits_for(proposal, text)[0]


def edits_for(proposal: Proposal, text: str | None = None, label: str = "") -> list[Edit]:
    """All that accepting does, the proposal's own entry first."""
    return [Edit(each, label) for each in parts_of(proposal.draft if text is None else reworded(proposal.draft, text))]


def reworded(draft: Draft, text: str) -> Draft:
    if draft.is_rearrangement:
        raise BadInputError("A move of sections is accepted or rejected whole.", "It cannot be edited.")
    if draft.kind is Kind.DEL:
        return replace(draft, new=text, kind=Kind.MOD, other=None)  # The entry is kept, in the person's words.
    return replace(draft, new=text)


def parts_of(draft: Draft) -> list[Draft]:
    """A move or a merge touches two entries, and a fix any number."""
    return [part for each in draft.with_also for part in _own_parts(each)]


def _own_parts(draft: Draft) -> list[Draft]:
    other = draft.other
    if other is None:
        return [draft]
    if draft.is_move:
        return halves(draft)
    if draft.kind is Kind.DEL:
        return [draft, _staying(other)]
    if draft.kind is Kind.CONFLICT and (draft.path, draft.new) == (other.path, other.old):
        return [_going(draft), _staying(other)]  # The winner keeps its own heading and place.
    # Across files, the proposal's own is the one that reaches every agent, so the text goes there.
    return [draft, _going(other)]


def _going(draft: Draft) -> Draft:
    return replace(draft, kind=Kind.DEL, new="")


def _staying(draft: Draft) -> Draft:
    """Changes nothing, but fails if the entry is no longer there."""
    return replace(draft, kind=Kind.MOD, new=draft.old)


def _edits_of(read: Reader, proposal: Proposal, decision: Decision, label: str) -> list[Edit]:
    draft = proposal.draft
    if draft.is_bundle and decision.text is None:
        return []  # It has files instead, which `workspace.deciding` adds.
    if decision.status is Status.ACCEPTED:
        return edits_for(proposal, decision.text, label)
    if draft.kind is not Kind.CONFLICT or draft.other is None or decision.keep_both:
        return []
    edits = [Edit(_going(draft.other), label), Edit(_staying(draft), label)]
    try:
        plan_splices(read, edits)
    except OutdatedError:  # Either entry has changed. The proposal must still be closable, and deletes nothing.
        return []
    return edits


def _check_survivors(read: Reader, edits: Sequence[Edit]) -> None:
    """An entry that is deleted in favour of another must not lose that other to the same change."""
    going = Succession(read, edits, {}).taken
    for kept in (edit for edit in edits if edit.draft.old and edit.draft.new == edit.draft.old):
        document = read(kept.draft.path)
        with suppress(OutdatedError):  # Planning reports it, with the others.
            if (document.path, find_entry(document, kept.draft).line) in going:
                raise RefusedError(
                    f"{kept.label or 'It'} keeps {quote(kept.draft.old)}, which this would also delete.",
                    "Decide them one at a time.",
                )


def is_fix(proposal: Proposal) -> bool:
    return proposal.origin == AUDIT or proposal.origin.endswith(VIA_AUDIT)


def is_a_models(proposal: Proposal) -> bool:
    return proposal.draft.reason.startswith(BY_MODEL)


def must_lose_nothing(proposal: Proposal, text: str | None) -> bool:
    """A fix or a merge promises that. What a person moves, adds or words anew is theirs to weigh."""
    is_merge = proposal.draft.other is not None and not proposal.draft.is_move
    return is_merge or (is_fix(proposal) and text is None)


def plan_decisions(read: Reader, decided: Sequence[tuple[Proposal, Decision]]) -> ChangeSet | None:
    """The change that carries out these decisions, or None if all of them have been made already."""
    fresh: dict[str, tuple[Proposal, Decision]] = {}
    for proposal, decision in decided:
        check_length(decision.reason, "The reason")
        if decision.status is Status.REJECTED or decision.text == proposal.draft.new != "":
            decision = replace(decision, text=None)
        if not _is_repeat(proposal, decision) and fresh.setdefault(proposal.token, (proposal, decision))[1] != decision:
            raise BadInputError(f"Item {proposal.number} is given two different decisions.")
    if not fresh:
        return None
    pairs = list(fresh.values())
    for proposal, decision in pairs:
        if decision.status is Status.ACCEPTED and decision.revision not in ("", revision_of(read, proposal.draft)):
            raise OutdatedError("The proposal has changed since you saw it. Nothing was written.", "Look at it again.")
    edits = [
        edit
        for proposal, decision in pairs
        for edit in _edits_of(read, proposal, decision, f"Item {proposal.number}" if len(decided) > 1 else "")
    ]
    if any(draft.other for proposal, _ in pairs for draft in proposal.draft.with_also):
        _check_survivors(read, edits)
        check_apart(read, edits)
    decisions = tuple(
        StoredDecision(made.token, made.status, made.text and storable(made.text), storable(made.reason.strip()))
        for _, made in pairs
    )
    reasons = {stored.reason for stored in decisions} if len(pairs) > 1 else {decisions[0].reason or _why(*pairs[0])}
    files = plan_edits(read, edits)
    strict = [(proposal, made) for proposal, made in pairs if must_lose_nothing(proposal, made.text)]
    if fixes := [edit for pair in strict for edit in _edits_of(read, *pair, "")]:
        from archivist.review.safety import require_no_loss  # Late, since it needs every agent's loader.

        require_no_loss(read, fixes)
    return ChangeSet(_summary(pairs, bool(files)), files, decisions, reasons.pop() if len(reasons) == 1 else "")


def storable(text: str) -> str:
    """A person's words as the ledger may hold them."""
    return mask(text).encode(errors="replace").decode()


def _why(proposal: Proposal, decision: Decision) -> str:
    return proposal.draft.reason if decision.status is Status.ACCEPTED else ""


def _is_repeat(proposal: Proposal, decision: Decision) -> bool:
    past_decision = proposal.past_decision
    if past_decision is None:
        return False
    if (proposal.status, past_decision.text) == (decision.status, decision.text and storable(decision.text)):
        return True
    how = (
        f" as {quote(past_decision.text)}"
        if past_decision.text
        else f" ({quote(past_decision.reason)})"
        if past_decision.reason
        else ""
    )
    who = f"{past_decision.actor.name}, via {past_decision.actor.channel}"
    raise AlreadyDecidedError(
        f"Item {proposal.number} was already {proposal.status}{how} by {who}.",
        f"To decide again, first undo change {past_decision.change}.",
    )


def _summary(pairs: Sequence[tuple[Proposal, Decision]], writes: bool) -> str:
    if len(pairs) > 1:
        counts = Counter(decision.status for _, decision in pairs)
        return (
            " and ".join(f"{status} {count}" for status, count in sorted(counts.items())) + " proposals"
        ).capitalize()
    proposal, decision = pairs[0]
    draft = proposal.draft
    if draft.is_bundle and decision.status is Status.ACCEPTED:
        return draft.new
    if draft.is_rearrangement:
        return headline(draft, decision.status)
    if draft.is_move and decision.status is Status.ACCEPTED:
        return f"Moved {describe_move(replace(draft, new=decision.text or draft.new))}"
    if draft.is_move:
        return f"Rejected moving {describe_move(draft)}"
    if decision.status is Status.ACCEPTED and draft.also:
        return f"{describe_edit(edit_for(proposal, decision.text).draft)}, {and_more(draft)}"
    if decision.status is Status.ACCEPTED:
        drafts = (edit.draft for edit in edits_for(proposal, decision.text))
        return "; ".join(describe_edit(each) for each in drafts if each.new != each.old or not draft.other)
    if draft.kind is Kind.CONFLICT and draft.other and not writes:
        return f"Closed the conflict between {quote(draft.old, 50)} and {quote(draft.new, 50)}, and deleted neither"
    if draft.kind is Kind.CONFLICT:
        return f"Kept {quote(draft.old, 50)} over {quote(draft.new, 50)}"
    return f"Rejected {'deleting ' if draft.kind is Kind.DEL else ''}{quote(draft.new or draft.old)}"


def and_more(draft: Draft) -> str:
    return f"and {counted(len(draft.also), 'more entry', 'more entries')}"


def describe_edit(draft: Draft) -> str:
    if draft.is_front_matter:
        return f"Changed the front matter of {draft.path}"
    if draft.kind is Kind.ADD:
        return f"Added {quote(draft.new)}"
    if draft.kind is Kind.DEL:
        return f"Deleted {quote(draft.old)}"
    old, new = mask(draft.old).split(), mask(draft.new).split()
    # Both quotes start shortly before the first difference, or an edit late in a long entry would not show.
    same = next(
        (index for index, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1]), min(len(old), len(new))
    )
    start = same - 2 if len(" ".join(old[:same])) > 30 and same > 2 else 0
    return "Changed " + " to ".join(quote("…" * bool(start) + " ".join(words[start:]), 50) for words in (old, new))
