"""Taking batches in, and keeping `proposed.patch.md` and the ledger in step."""

import os
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from archivist.base.errors import ArchivistError, UnreadableError
from archivist.compare.display import shown
from archivist.memory.withholding import is_withholding, lifted
from archivist.review import queue
from archivist.review.aim import Targets, aim
from archivist.review.decisions import and_more, edit_for, parts_of
from archivist.review.draft import Draft, Item, Kind, digest
from archivist.review.grammar import format_item
from archivist.review.intake import passed_over
from archivist.review.moves import MOVE_TAG, address, mirror_line
from archivist.review.patches import MIRROR_HEADER, PATCH_FILE, Patch, known_batch, read_patches
from archivist.review.plan import Edit, Reader, plan_splices
from archivist.review.queue import Proposal
from archivist.review.splice import Splice
from archivist.review.steps import headline
from archivist.store.changes import Status
from archivist.store.folder import own_path, write_own
from archivist.store.ledger import Ledger

_UNREADABLE_CHARACTERS = 500  # As much of such a line as the grammar keeps.
_FIX_TAG, _PLAN_TAG = "[FIX]", "[PLAN]"


@lifted()
def take_in_patches(ledger: Ledger) -> list[str | None]:
    """Store what agents have written to the patch files. It is stored alike whoever comes first, owner or server.

    Returns each file's batch, oldest first, with None for a file that has no items.
    """
    return [_known_batch(ledger, patch) or _take_in(ledger, patch) for patch in read_patches(ledger.root)]


def _take_in(ledger: Ledger, patch: Patch) -> str | None:
    if not (items := patch.items()):
        return None
    settled = _settle(ledger, items)
    superseded = _superseded(ledger, patch, settled)
    queue.add_batch(ledger, patch.batch, patch.name, digest(patch.text), settled, superseded=superseded)
    return patch.batch


def _superseded(ledger: Ledger, patch: Patch, settled: Sequence[tuple[int, Draft | Proposal]]) -> list[Proposal]:
    """What this file held before, and now holds in another form."""
    listed = {item.token for _, item in settled if isinstance(item, Proposal)}
    gone = defaultdict(list)
    for proposal in queue.pending_from_patches(ledger):
        is_same_file = (proposal.origin == PATCH_FILE) == (patch.name == PATCH_FILE)
        is_typed = (
            not _line_beyond_grammar(proposal.draft) and not proposal.draft.other and not proposal.draft.is_bundle
        )
        if is_same_file and is_typed and not proposal.superseded_by and proposal.token not in listed:
            gone[proposal.batch].append(proposal)
    if not gone:
        return []
    from archivist.review.superseding import replaced  # Late, since it loads the text comparers, and is seldom needed.

    now = {number: _draft_of(item) for number, item in settled}
    before = {batch: {item.number: item.draft for item in queue.in_batch(ledger, batch)} for batch in gone}
    return [proposal for batch in gone for proposal in replaced(gone[batch], before[batch], now, patch.text)]


def _draft_of(item: Draft | Proposal) -> Draft:
    return item.draft if isinstance(item, Proposal) else item


def has_new_patch(ledger: Ledger) -> bool:
    return any(not _known_batch(ledger, patch) and patch.items() for patch in read_patches(ledger.root))


def check_patches(ledger: Ledger) -> None:
    """Raise the reason why a patch file has not been taken in, which may also lie in the settings."""
    for patch in read_patches(ledger.root):
        if not _known_batch(ledger, patch):
            _settle(ledger, patch.items())


def passed_over_in_patches(ledger: Ledger) -> list[str]:
    """While something of their list is pending. A team's server shows none, since one may be about a personal file."""
    lines: list[str] = []
    with suppress(ArchivistError):  # `check_patches` reports it.
        for patch in [] if is_withholding() else read_patches(ledger.root):
            batch = _known_batch(ledger, patch)
            if batch and any(item.status is Status.PENDING for item in queue.in_batch(ledger, batch)):
                lines += passed_over(patch.text)
    return lines


def current_batch(ledger: Ledger) -> str | None:
    """The stored batch that the newest patch file holds."""
    patches = read_patches(ledger.root)
    return _known_batch(ledger, patches[-1]) if patches else None


@lifted()
def _known_batch(ledger: Ledger, patch: Patch) -> str | None:
    return known_batch(ledger, patch, partial(_has_lapsed, Reader(ledger.root)))


def submit(
    ledger: Ledger,
    items: Sequence[Item],
    origin: str,
    mirror: bool = True,
    proposer: str = "",
    batch: str | None = None,
) -> list[Proposal]:
    """Store a new batch. With `mirror` it becomes the one in `proposed.patch.md`. A named one is stored once."""
    if batch and queue.has_batch(ledger, batch):
        return queue.in_batch(ledger, batch)
    batch = batch or f"b{os.urandom(4).hex()}"
    settled = _settle(ledger, items, proposer)
    lines = [_mirrored(number, _draft_of(item)) for number, item in settled]
    text = shown("\n".join([MIRROR_HEADER.format(batch=batch), *(lines or ["No changes."])]) + "\n")
    if mirror:
        _keep_unread_patch(ledger)
        write_own(ledger.root, PATCH_FILE, text.encode())
    queue.add_batch(ledger, batch, origin, digest(text) if mirror else "", settled, proposer)
    return queue.in_batch(ledger, batch)


def _mirrored(number: int, draft: Draft) -> str:
    line = _line_beyond_grammar(draft)
    return f"{number}. {line}" if line else format_item(number, draft)


def _line_beyond_grammar(draft: Draft) -> str:
    """Empty unless the draft is a move, a plan or a fix of several entries, of which an item could hold only a part."""
    if draft.is_rearrangement:
        return " ".join(f"{_PLAN_TAG} {draft.fingerprint} {headline(draft)}".split())
    if draft.also:
        return " ".join(f"{_FIX_TAG} {draft.fingerprint} {address(draft)}, {and_more(draft)}".split())
    return mirror_line(draft) if draft.is_move else ""


def _keep_unread_patch(ledger: Ledger) -> None:
    """Whatever is in the patch file now must outlive it: in the ledger, or failing that as a file."""
    try:
        take_in_patches(ledger)
    except ArchivistError:
        path = own_path(ledger.root, PATCH_FILE)
        try:
            if path.exists():
                path.rename(path.with_name(f"unread-{os.urandom(4).hex()}.patch.md"))
        except OSError as error:
            raise UnreadableError(f"{path} can be neither read nor moved aside: {error.strerror}.") from None


def _settle(ledger: Ledger, items: Sequence[Item], proposer: str = "") -> list[tuple[int, Draft | Proposal]]:
    targets = Targets(Reader(ledger.root))
    drafts = [(item.number, aim(targets, item.readings)) for item in items]
    return [
        (number, _looked_up(ledger, draft) or _existing(ledger, targets.read, draft, proposer) or draft)
        for number, draft in drafts
    ]


def _looked_up(ledger: Ledger, draft: Draft) -> Draft | Proposal | None:
    """A patch file that was added to is read afresh. Its lines that are beyond the grammar are looked up."""
    tag = next((tag for tag in (MOVE_TAG, _FIX_TAG, _PLAN_TAG) if tag in draft.old), None)
    if draft.kind is not Kind.UNREADABLE or tag is None:
        return None
    line = draft.old[draft.old.index(tag) :].strip()
    latest = reversed(queue.with_status(ledger, None))
    width = len(line) if len(draft.old) >= _UNREADABLE_CHARACTERS else None
    stored = next((one for one in latest if _line_beyond_grammar(one.draft)[:width].strip() == line), None)
    if stored or tag != MOVE_TAG:
        return stored
    return replace(draft, reason="A move is proposed with `archivist move`, and cannot be edited here.")


def _existing(ledger: Ledger, read: Reader, draft: Draft, proposer: str) -> Proposal | None:
    """The proposal that this draft merely repeats: one still pending, or one accepted and still in force."""
    for twin in queue.twins(ledger, draft, Status.PENDING):
        # A twin that is out of date must not stand in for a draft that fits.
        if twin.draft == draft or _effect(read, draft) in (None, _effect(read, twin.draft)):
            return twin
    if draft.is_rearrangement:
        return _renewed(ledger, draft, proposer)
    for twin in queue.twins(ledger, draft, Status.ACCEPTED)[:1]:
        if not _has_lapsed(read, twin) and (draft.kind is Kind.ADD or draft.pin is None):
            return twin
    return None


def _renewed(ledger: Ledger, draft: Draft, proposer: str) -> Proposal | None:
    """A new plan takes the place of the one that waits for the same file, since only one of them could be accepted."""
    for proposal in queue.with_status(ledger, Status.PENDING) if draft.plan and draft.plan.maker else ():
        old = proposal.draft
        if set(queue.proposers(ledger, proposal.token)) - {proposer}:
            continue  # It would bear the name of someone who never saw it.
        if old.plan and draft.plan and (old.plan.maker, old.path) == (draft.plan.maker, draft.path):
            queue.replace_draft(ledger, proposal.token, draft)
            return replace(proposal, draft=draft)
    return None


def _has_lapsed(read: Reader, accepted: Proposal) -> bool:
    """Whether it could be carried out again, as after a revert or a change of branch."""
    draft = edit_for(accepted, accepted.past_decision.text if accepted.past_decision else None).draft
    if draft.kind is Kind.ADD:
        draft = replace(draft, pin=None)  # Its section may have gone with it.
    return bool(_effect(read, draft))


def _effect(read: Reader, draft: Draft) -> list[Splice] | None:
    """What the draft would do now, or None if it cannot be done."""
    edits = [Edit(each) for each in (parts_of(draft) if draft.is_move or draft.also else [draft])]
    try:
        return [splice for splices in plan_splices(read, edits).values() for splice in splices]
    except ArchivistError:
        return None
