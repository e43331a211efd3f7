"""Deciding the ticked cards, the report of that, and undoing all of it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Form, Query
from fastapi.responses import HTMLResponse

from archivist.base.errors import ArchivistError, BadInputError, machine_fault
from archivist.compare.display import counted
from archivist.inbox import log
from archivist.inbox.unreviewed.edit_decisions import Action
from archivist.inbox.unreviewed.settling import PAST
from archivist.live.bulk.crossings import crossings
from archivist.live.bulk.deciding import decide_proposals, fix_findings, settle_edits
from archivist.live.bulk.matching import matching_cards, matching_fixes
from archivist.live.bulk.tally import Tally
from archivist.live.findings import FindingFilter, Show
from archivist.live.listing import Filter
from archivist.review.requests import ProposedInsteadError
from archivist.store.changes import Status
from archivist.ui.web.access import Need, needs
from archivist.ui.web.owners import Owned
from archivist.ui.web.visit import Visit, Visiting

router = APIRouter()

_MOST_REPOS_NAMED = 2

Field = Annotated[str, Form()]
Names = Annotated[list[str], Form()]  # A form has at most 1,000 fields, so each may hold many, parted by spaces.
Words = Annotated[str, Query(alias="q")]


@dataclass
class _Report:
    """It grows as each repo is decided. One repo's failure stops no other."""

    visit: Visit
    held: dict[str, str]  # By id, why a card must wait.
    done: Counter[tuple[str, str]] = field(default_factory=Counter)  # By verb and noun.
    skipped: list[dict[str, object]] = field(default_factory=list)
    changes: list[str] = field(default_factory=list)

    def decide(
        self, key: str, chosen: Mapping[str, str], use_case: Callable[..., None], verb: str, noun: str, prefix: str
    ) -> None:
        """`prefix` makes a card's id on the page."""
        state, tally = self.visit.repo(key), Tally[Any](self.held)
        try:
            use_case(self.visit.workspace, key, chosen, tally, self.visit.actor(state.root))
        except ProposedInsteadError:
            self.visit.workspace.refresh(key)
            verb, tally.done = "Proposed, for a second reviewer, your decision on", len(tally.ready)
        except (ArchivistError, OSError) as error:
            tally.give_up(chosen, _expected(error))
        self.done[verb, noun] += tally.done
        self.skipped += [
            {"card": prefix + label.id, "repo": state.name, "label": label, "why": why.removesuffix(".")}
            for label, why in tally.skipped.items()
        ]
        if tally.outcome and tally.outcome.change:
            self.visit.wrote(tally.outcome)
            self.changes.append(f"{key}:{tally.outcome.change.id}")

    def render(self) -> HTMLResponse:
        sentences = [f"{verb} {counted(number, noun)}." for (verb, noun), number in self.done.items()]
        sentences += [f"Skipped {len(self.skipped):,}."] if self.skipped else []
        return _report(self.visit, " ".join(sentences), self.changes[::-1], skipped=self.skipped, failures=())


def _report(visit: Visit, message: str, changes: list[str], **lines: object) -> HTMLResponse:
    response = visit.render("parts/report.html", message=message, changes=changes, **lines)
    response.headers.update({"HX-Retarget": "#toasts", "HX-Reswap": "innerHTML"})
    return response


def _expected(error: Exception) -> ArchivistError:
    return error if isinstance(error, ArchivistError) else machine_fault(error) or ArchivistError(str(error))


def _being_edited(ids: str) -> dict[str, str]:
    """A card whose editor is open shows another text."""
    return dict.fromkeys(ids.split(), "you are editing it")


def _by_repo(visit: Visit, choices: Iterable[str]) -> dict[str, dict[str, str]]:
    """Each choice is `ID:REVISION`, or an id alone."""
    chosen: dict[str, dict[str, str]] = defaultdict(dict)
    for name, _, revision in (choice.partition(":") for choice in choices):
        # Refused outright, and not skipped, where they lack the role.
        chosen[visit.repo(name.partition("-")[0]).key][name] = revision
    return chosen


@router.get("/matching/cards")
@needs(Need.VIEW)
def cards_that_match(visit: Visiting, repo: str = "", kind: str = "", words: Words = "") -> list[str]:
    """The page holds on to the answer, so that what arrives later is no part of the selection."""
    return matching_cards([one for one in visit.repos if visit.may_review(one.key)], Filter(repo, kind, words.strip()))


@router.get("/matching/fixes")
@needs(Need.VIEW)
def fixes_that_match(
    visit: Visiting, owner: Owned, repo: str = "", rule: str = "", show: Show = "", words: Words = ""
) -> list[str]:
    wanted = FindingFilter(repo, rule, show, words.strip(), owner)
    return matching_fixes([one for one in visit.repos if visit.may_propose(one.key)], wanted)


@router.post("/decide")
@needs(Need.REVIEW)
def decide_selected(
    visit: Visiting,
    action: Annotated[Literal["accept", "reject"], Form()],
    selected: Names,
    reason: Field = "",
    editing: Field = "",
) -> HTMLResponse:
    """An edit's name starts with `e-`."""
    choices, accepts = " ".join(selected).split(), action == "accept"
    edits = _by_repo(visit, (choice.removeprefix("e-") for choice in choices if choice.startswith("e-")))
    proposals = _by_repo(visit, (choice for choice in choices if not choice.startswith("e-")))
    past_decision, status = (Action.KEEP, Status.ACCEPTED) if accepts else (Action.REVERT, Status.REJECTED)
    report = _Report(visit, _being_edited(editing) if accepts else {})
    for key in edits.keys() & proposals.keys() if accepts else ():
        with suppress(ArchivistError, OSError):  # Deciding meets it too, and reports it.
            actor = visit.actor(visit.repo(key).root)
            report.held = crossings(visit.workspace, key, edits[key], proposals[key], actor) | report.held
    # Edits come first, since a proposal may build on what one of them made.
    for key, chosen in edits.items():
        report.decide(key, chosen, partial(settle_edits, action=past_decision), PAST[past_decision], "edit", "e-")
    for key, chosen in proposals.items():
        use_case = partial(decide_proposals, status=status, reason=reason)
        report.decide(key, chosen, use_case, status.capitalize(), "proposal", "p-")
    return report.render()


@router.post("/findings")
@needs(Need.PROPOSE)
def fix_selected(visit: Visiting, selected: Names, editing: Field = "") -> HTMLResponse:
    return _fix(visit, selected, _being_edited(editing), safe_only=True)


@router.post("/causes/fix")
@needs(Need.PROPOSE)
def fix_cause(visit: Visiting, fixes: Names) -> HTMLResponse:
    """A cause's card shows each of these fixes, so it is a decision of its own on them."""
    return _fix(visit, fixes, {}, safe_only=False)


def _fix(visit: Visit, names: list[str], held: dict[str, str], safe_only: bool) -> HTMLResponse:
    report = _Report(visit, held)
    for key, chosen in _by_repo(visit, " ".join(names).split()).items():
        queue = partial(visit.propose, as_fix=True)
        verb, propose = ("Fixed", None) if visit.decides_alone(key) else ("Proposed fixes for", queue)
        report.decide(key, chosen, partial(fix_findings, propose=propose, safe_only=safe_only), verb, "finding", "f-")
    return report.render()


@router.post("/undo-all")
@needs(Need.REVIEW)
def undo_all(visit: Visiting, change: Field) -> HTMLResponse:
    """`change` lists `KEY:NUMBER`, the latest first. What cannot be undone is named, and offered again."""
    changes = [(visit.repo(key), number) for key, _, number in (name.partition(":") for name in change.split())]
    if not all(number.isdecimal() and len(number) <= 15 for _, number in changes):
        raise BadInputError("The form is damaged.", "Undo the changes in History.")
    undone, proposed, left, failures = [], [], [], []
    for state, number in changes:
        try:
            outcome = log.undo(state.root, int(number), visit.actor(state.root))
        except ProposedInsteadError:
            visit.workspace.refresh(state.key)
            proposed.append(state)
        except (ArchivistError, OSError) as error:
            left.append(f"{state.key}:{number}")
            failures.append({"repo": state, "change": number, "why": str(_expected(error))})
        else:
            visit.wrote(outcome)
            undone += [state] if outcome.change else []
    earlier = len(changes) - len(undone) - len(proposed) - len(left)
    share = "" if len(undone) == len(changes) else f"{len(undone):,} of "
    names = sorted({state.key: state.name for state in undone}.values(), key=str.casefold)
    where = counted(len(names), "repo") if len(names) > _MOST_REPOS_NAMED else " and ".join(names)
    lines = [f"Undid {share}{counted(len(changes), 'change')}" + ("." if share else f" in {where}.")]
    lines += [f"{earlier:,} had been undone already."] if earlier else []
    lines += [f"Proposed undoing {len(proposed):,}, which a second reviewer must accept."] if proposed else []
    if left:
        return _report(visit, "\n".join(lines), left, skipped=(), failures=failures)
    return visit.toast("\n".join(lines))
