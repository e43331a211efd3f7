"""The Slim page."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Form, Query
from fastapi.responses import HTMLResponse
from pydantic import BaseModel

from archivist.base.errors import ArchivistError, BadInputError, OutdatedError
from archivist.features.slim import planning
from archivist.features.slim.blocks import Hold
from archivist.features.slim.derivable import derivable_in
from archivist.features.slim.moves import Choice
from archivist.features.slim.outline import Section
from archivist.features.slim.places import Places, form_of
from archivist.features.slim.planning import Slimming
from archivist.features.slim.suggestions import usual_hold
from archivist.features.slim.target import always_loaded, open_target
from archivist.inbox import deciding, proposals
from archivist.memory.loading.result import AGENT_NAMES
from archivist.review.decisions import Decision
from archivist.review.draft import Draft, Item, digest
from archivist.review.preview import diff_file
from archivist.store.changes import FileChange, Status
from archivist.ui.web.access import Need, needs
from archivist.ui.web.visit import PROPOSED, Visit, Visiting

router = APIRouter()


class Ticks(BaseModel):
    """`line`, `to` and `hold` have one item for each section that can move."""

    path: str
    mark: str  # Of the file as it was shown.
    budget: int | None = None
    line: list[int] = []
    to: list[str] = []
    hold: list[Hold] = []
    move: list[int] = []  # The lines of those that are ticked.
    shown: str = ""  # The fingerprint of the plan on the screen.


Posted = Annotated[Ticks, Form()]


@dataclass(frozen=True)
class Row:
    section: Section
    offered: Sequence[str]  # Empty if it cannot move.
    choice: Choice | None

    @property
    def hold(self) -> Hold:
        return self.choice.hold if self.choice else self.holds[0]

    @property
    def holds(self) -> list[Hold]:
        """Each moves more of the section than the one before."""
        holds = {max(block.hold, usual_hold(self.section)) for block in self.section.blocks}
        return sorted(holds - {Hold.FIXED})


@router.get("/repos/{key}/slim")
@needs(Need.VIEW)
def slim_page(
    visit: Visiting, key: str, path: str = "", budget: Annotated[str, Query(pattern="^[0-9]{0,9}$")] = ""
) -> HTMLResponse:
    repo = visit.repo(key)
    try:
        target = open_target(repo.root, path)
        places = Places(target)
        slimming = planning.suggest(target, places, int(budget) if budget else None)
    except ArchivistError as error:
        return visit.render("slim/nothing.html", repo=repo, error=error)
    chosen = {choice.section.line: choice for choice in slimming.choices}
    rows = [
        Row(section, places.offered(section) if section.tokens_up_to(Hold.BAN) else (), chosen.get(section.line))
        for section in target.outline.sections
    ]
    files = dict.fromkeys((*always_loaded(target.state), target.path))
    shown = {"rows": rows, "files": files, "mark": digest(target.document.text), "derivable": derivable_in(target)}
    return visit.render("slim/slim.html", repo=repo, form_of=form_of, **shown, **_outcome(slimming))


def _outcome(slimming: Slimming) -> dict[str, object]:
    read = slimming.target.read
    return {
        "slimming": slimming,
        "names": AGENT_NAMES,
        "diffs": [diff_file(FileChange(path, read(path).data, data)) for path, data in slimming.files.items()],
        "chosen": {choice.section.line: choice for choice in slimming.choices},
    }


def _as_ticked(visit: Visit, key: str, form: Ticks) -> Slimming:
    target = open_target(visit.repo(key).root, form.path)
    sections = {section.line: section for section in target.outline.sections}
    if digest(target.document.text) != form.mark or not sections.keys() >= set(form.line):
        raise _outdated()
    if not len(form.line) == len(form.to) == len(form.hold):
        raise BadInputError("Each section needs one destination.", "Load the page again.")
    places = Places(target)
    choices = [
        Choice(sections[line], places.settled(to), min(hold, Hold.BAN))
        for line, to, hold in zip(form.line, form.to, form.hold, strict=True)
        if line in form.move
    ]
    return planning.plan(target, places, choices, form.budget)


def _outdated() -> OutdatedError:
    return OutdatedError("A file changed since this plan was shown, so nothing was written.", "Look at the fresh plan.")


@router.post("/repos/{key}/slim/preview")
@needs(Need.PROPOSE)
def preview(visit: Visiting, key: str, form: Posted) -> HTMLResponse:
    repo = visit.repo(key)
    try:
        return visit.render("slim/parts/update.html", repo=repo, **_outcome(_as_ticked(visit, key, form)))
    except ArchivistError as error:
        return visit.render("slim/parts/update.html", repo=repo, error=error)


@router.post("/repos/{key}/slim")
@needs(Need.PROPOSE)
def accept(visit: Visiting, key: str, form: Posted) -> HTMLResponse:
    slimming = _as_ticked(visit, key, form)
    if slimming.draft is None or slimming.draft.fingerprint != form.shown:
        notice = "The plan changed since it was shown, so nothing was written. This is the fresh one."
        return visit.render("slim/parts/update.html", repo=visit.repo(key), notice=notice, **_outcome(slimming))
    return _carry_out(visit, key, slimming.draft, f"{slimming.target.path} now costs about {slimming.tokens:,} tokens.")


@router.post("/repos/{key}/slim/delete")
@needs(Need.PROPOSE)
def delete(visit: Visiting, key: str, path: Annotated[str, Form()], shown: Annotated[str, Form()]) -> HTMLResponse:
    for found in derivable_in(open_target(visit.repo(key).root, path)):
        if found.draft.fingerprint == shown:
            return _carry_out(visit, key, found.draft, f"Deleted from {found.span.path}.")
    raise _outdated()


def _carry_out(visit: Visit, key: str, draft: Draft, done: str) -> HTMLResponse:
    if not visit.decides_alone(key):
        visit.propose(key, [draft])
        return visit.toast(PROPOSED)
    root = visit.repo(key).root
    actor = visit.actor(root)
    (review,) = proposals.propose(root, [Item(1, (draft,))], actor.name, mirror=False, proposer=visit.principal.name)
    (outcome,) = deciding.decide({root: [Decision(review.proposal.token, Status.ACCEPTED)]}, actor)
    visit.wrote(outcome)
    return visit.toast(done, outcome)
