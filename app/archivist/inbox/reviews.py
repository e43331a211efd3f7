"""A proposal with all that a person needs in order to decide it."""

import posixpath
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import product
from typing import TYPE_CHECKING

from archivist.audit.agent_loading import safety_of
from archivist.audit.finding import Finding, Severity
from archivist.audit.paths.report import RULE_ID as STALE_PATH
from archivist.audit.scoping import scoped_for
from archivist.audit.subject import Subject
from archivist.audit.vetting import Vetting, cautions_for, conflicts_among, vet
from archivist.base.errors import ArchivistError, WaitingError
from archivist.compare.duplicates import judge_duplicate
from archivist.compare.related import RelatedIndex
from archivist.compare.statement import Statement
from archivist.inbox.requests import preview_request
from archivist.review import queue
from archivist.review.aim import revision_of
from archivist.review.bundles import bundle_planner
from archivist.review.decisions import edits_for, is_fix, must_lose_nothing, parts_of
from archivist.review.draft import Draft, Kind
from archivist.review.plan import Edit, Reader, plan_splices
from archivist.review.plan_losses import Cost, Rearranged
from archivist.review.preview import Preview, preview
from archivist.review.queue import PastDecision, Proposal
from archivist.review.safety import require_no_loss
from archivist.review.steps import Step, steps_of
from archivist.review.succession import Succession
from archivist.review.unloaded import Notice, notices
from archivist.store.changes import Status
from archivist.store.ledger import Ledger

if TYPE_CHECKING:
    from archivist.inbox.unreviewed.edit import DirectEdit


@dataclass(frozen=True)
class Review:
    proposal: Proposal
    preview: Preview = field(default_factory=Preview)  # Empty once decided.
    revision: str = ""
    rejected_before: PastDecision | None = None
    rejected_as: str = ""  # The wording that was rejected, where it differs.
    vetting: Vetting = field(default_factory=Vetting)
    costs: tuple[Cost, ...] = ()  # For a move of sections or a plan, whose diffs' tokens say little.
    suggested_path: str = ""  # For a rule about one folder, a file that loads only there.

    @property
    def has_warning(self) -> bool:
        return bool(self.rejected_before) or any(
            one.severity.reaches(Severity.WARNING) for one in self.vetting.findings
        )

    @property
    def steps(self) -> list[Step]:
        return steps_of(self.proposal.draft)


def costs_of(subject: Subject, read: Reader, draft: Draft) -> tuple[Cost, ...]:
    if not draft.is_rearrangement:
        return ()
    edits = [Edit(part) for part in parts_of(draft)]
    checkout, _ = subject.derived(safety_of).states
    return Rearranged(checkout, Succession(read, edits, plan_splices(read, edits))).costs()


@dataclass
class Reviewer:
    """Reviews proposals of one repo, reading each file and building each index once for all of them."""

    ledger: Ledger
    get_subject: Callable[[], Subject]
    get_edits: "Callable[[], Sequence[DirectEdit]]" = tuple  # Those that await review.
    _clashes: dict[str, dict[str, Finding]] = field(default_factory=dict)  # By batch.
    _additions: dict[str, list[Proposal]] = field(default_factory=dict)  # By batch, the pending ones.
    # By batch, each agent and text that would not meet once all its additions were made.
    _unloaded: dict[str, set[tuple[str, str]] | None] = field(default_factory=dict)

    def review(self, proposal: Proposal, text: str | None = None) -> Review:
        """`text` previews the person's own wording."""
        if proposal.status is not Status.PENDING:
            return Review(proposal)
        if proposal.draft.is_bundle:
            return self._review_bundle(proposal)
        try:
            queue.check_not_waiting(self.ledger, proposal)
        except WaitingError as error:
            return Review(proposal, Preview(error=error), revision_of(self.read, proposal.draft))
        edits = edits_for(proposal, text)
        shown = preview(self.read, edits)
        if shown.diffs and must_lose_nothing(proposal, text):
            try:
                require_no_loss(self.read, edits, self._subject.derived(safety_of))
            except ArchivistError as error:
                shown = Preview(error=error)
        earlier = self._rejected_like(proposal.draft)
        review = Review(
            proposal,
            shown,
            revision_of(self.read, proposal.draft),
            rejected_before=earlier.past_decision if earlier else None,
            rejected_as=earlier.draft.new if earlier and earlier.draft.new != proposal.draft.new else "",
            vetting=self._vet(proposal, edits[0].draft) if shown.diffs else Vetting(),
            costs=costs_of(self._subject, self.read, proposal.draft) if shown.diffs else (),
        )
        return self._with_cautions(review, edits[0].draft) if shown.diffs and not is_fix(proposal) else review

    def _with_cautions(self, review: Review, draft: Draft) -> Review:
        cautions = cautions_for(self._subject, self.read, draft)
        scoped = None if cautions else scoped_for(self._subject, self.read, draft)
        findings = (*review.vetting.findings, *cautions, *([scoped.finding(draft)] if scoped else ()))
        vetting = replace(review.vetting, findings=tuple(sorted(findings, key=lambda found: found.severity.rank)))
        return replace(review, vetting=vetting, suggested_path=scoped.path if scoped else "")

    def _review_bundle(self, proposal: Proposal) -> Review:
        draft = proposal.draft
        earlier = next((twin.past_decision for twin in queue.twins(self.ledger, draft, Status.REJECTED)), None)
        preview_of = preview_request if draft.kind is Kind.REQUEST else bundle_planner().preview_bundle
        return Review(proposal, preview_of(self.ledger, draft), revision_of(self.read, draft), earlier)

    def _vet(self, proposal: Proposal, draft: Draft) -> Vetting:
        vetting = vet(self._subject, self.read, draft, partial(self._is_excused, proposal))
        findings = tuple(found for found in vetting.findings if not self._batch_creates(found, proposal, draft))
        if draft.is_rearrangement:
            from archivist.inbox.carried_edits import carried_edits  # Late, since few proposals need the edits.

            findings += carried_edits(self.read, draft, self.get_edits())
        vetting = replace(vetting, findings=findings)
        if vetting.conflict or draft != proposal.draft:
            return vetting
        if proposal.batch not in self._clashes:
            self._clashes[proposal.batch] = self._clashes_within(proposal.batch)
        clash = self._clashes[proposal.batch].get(proposal.token)
        return replace(vetting, findings=(clash, *vetting.findings)) if clash else vetting

    def _is_excused(self, proposal: Proposal, notice: Notice) -> bool:
        """A fix is not to blame for where its entry stands, and another item of a batch may bring the text along."""
        if not notice.text:
            return False
        if is_fix(proposal):
            return True
        additions = self._additions_in(proposal.batch)
        if len(additions) < 2 or proposal not in additions:
            return False
        if proposal.batch not in self._unloaded:
            self._unloaded[proposal.batch] = None
            with suppress(ArchivistError):  # They cannot all be accepted.
                edits = [edit for item in additions for edit in edits_for(item)]
                found = notices(self._subject.derived(safety_of), self.read, edits)
                self._unloaded[proposal.batch] = {(agent, one.text) for one in found for agent in one.agents}
        unloaded = self._unloaded[proposal.batch]
        is_as_proposed = notice.text == proposal.draft.new
        return is_as_proposed and unloaded is not None and unloaded.isdisjoint(product(notice.agents, [notice.text]))

    def _additions_in(self, batch: str) -> list[Proposal]:
        if batch not in self._additions:
            pending = (item for item in queue.in_batch(self.ledger, batch) if item.status is Status.PENDING)
            self._additions[batch] = [item for item in pending if item.draft.kind is Kind.ADD]
        return self._additions[batch]

    def _batch_creates(self, finding: Finding, proposal: Proposal, draft: Draft) -> bool:
        """Whether the finding misses a file that another pending item of the batch adds to, and so creates."""
        if finding.rule != STALE_PATH or not finding.about:
            return False
        places = {posixpath.normpath(posixpath.join(posixpath.dirname(finding.path), finding.about))}
        # An import or a link starts from its own file, but prose may also start from the root.
        if not any(lead + finding.about in draft.new for lead in ("@", "@./", "](", "](./")):
            places.add(finding.about)
        return any(
            item.draft.path in places for item in self._additions_in(proposal.batch) if item.token != proposal.token
        )

    def _clashes_within(self, batch: str) -> dict[str, Finding]:
        """By token, the proposals that contradict another of their batch."""
        items = {item.token: item for item in queue.in_batch(self.ledger, batch) if item.status is Status.PENDING}
        items = {token: item for token, item in items.items() if item.draft.kind in (Kind.ADD, Kind.MOD)}
        if len(items) < 2:
            return {}
        drafts, tokens = [item.draft for item in items.values()], list(items)
        found = conflicts_among(self._subject, self.read, drafts, set(range(len(drafts))))
        return {
            tokens[index]: clash for index, clash in found.items() if any(other.is_proposed for other in clash.related)
        }

    @cached_property
    def read(self) -> Reader:
        return Reader(self.ledger.root)

    @cached_property
    def _subject(self) -> Subject:
        return self.get_subject()

    @cached_property
    def _rejected(self) -> list[Proposal]:
        rejected = queue.with_status(self.ledger, Status.REJECTED)
        return [proposal for proposal in rejected if proposal.draft.new and not proposal.draft.is_bundle]

    @cached_property
    def _rejected_index(self) -> RelatedIndex:
        return RelatedIndex([proposal.draft.new for proposal in self._rejected])

    def _rejected_like(self, draft: Draft) -> Proposal | None:
        """The rejected proposal that asked for the same, in these words or in others."""
        if twins := queue.twins(self.ledger, draft, Status.REJECTED):
            return twins[0]
        if not draft.new or not self._rejected:
            return None
        nearest = (self._rejected[index] for index, _ in self._rejected_index.nearest(draft.new, 3))
        return next((old for old in nearest if judge_duplicate(Statement(draft.new), Statement(old.draft.new))), None)
