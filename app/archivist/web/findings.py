"""The Findings page: fixing and dismissing what the audit found."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, Form, Header, Query
from fastapi.responses import HTMLResponse

from archivist.audit.catalog import RULE_IDS, get_rule
from archivist.audit.owners import OwnerFilter
from archivist.base.errors import NotFoundError, OutdatedError
from archivist.inbox import auditing, deciding
from archivist.live.finding_cards import CauseCard, FindingCard, card_of, cards_of
from archivist.live.findings import (
    FindingFilter,
    Found,
    Show,
    count_findings,
    count_owners,
    count_safe_fixes,
    list_findings,
    page_of_findings,
)
from archivist.review.draft import together
from archivist.review.plan import Edit, Reader
from archivist.review.preview import preview
from archivist.review.session import Outcome
from archivist.ui.web.access import Need, needs
from archivist.ui.web.owners import Owned
from archivist.ui.web.visit import PROPOSED, Visit, Visiting

router = APIRouter()

PAGE_SIZE = 30
_FEW_REPOS = 5
Field = Annotated[str, Form()]


def wait_for_audits(visit: Visit, key: str = "") -> None:
    """Among many repos, one that is only being audited again holds nobody up: the open page catches up."""
    if key or len(visit.repos) <= _FEW_REPOS:
        visit.wait_while(lambda state: state.needs_audit, key)
    elif visit.unaudited_count:
        visit.wait_while(lambda state: state.audit is None)


def finding_cards(visit: Visit, page: Sequence[Found], shown: str) -> list[CauseCard | FindingCard]:
    """Cards for this page, and for those that a live page is showing, if they still stand."""
    standing = {}
    for name in (name for name in shown.split() if name.startswith("f-")):
        with suppress(NotFoundError):
            found = _find(visit, name.removeprefix("f-"), fresh=False)
            standing[found.id] = found
    return cards_of({**standing, **{found.id: found for found in page}}.values())


def _find(visit: Visit, finding_id: str, fresh: bool = True) -> Found:
    key, _, result_key = finding_id.partition("-")
    state = visit.repo(key)
    report = state.audit if state.audit and not fresh else visit.workspace.audited(key)
    return Found(visit.repo(key), auditing.find_result(report, result_key))


@router.get("/findings")
@needs(Need.VIEW)
def findings_page(
    visit: Visiting,
    owner: Owned,
    repo: str = "",
    rule: str = "",
    show: Show = "",
    words: Annotated[str, Query(alias="q")] = "",
    page: Annotated[int, Query(ge=1)] = 1,
    x_shown: Annotated[str, Header()] = "",
) -> HTMLResponse:
    wanted = FindingFilter(repo, rule, show, words.strip(), owner)
    wait_for_audits(visit, repo)
    rules = count_findings(visit.repos, replace(wanted, rule=""))
    total = rules[rule] if rule else rules.total()
    shown, has_more = page_of_findings(list_findings(visit.repos, wanted), page, PAGE_SIZE)
    return visit.render(
        "findings.html",
        findings=finding_cards(visit, shown, x_shown),
        wanted=wanted,
        total=total,
        hints=count_findings(visit.repos, replace(wanted, show="hints")).total(),
        rules=rules,
        owners=count_owners(visit.repos, replace(wanted, owner=OwnerFilter())),
        safe_fixes=count_safe_fixes(visit.repos, wanted),
        page=page,
        has_more=has_more,
    )


@router.get("/findings/{finding_id}")
@needs(Need.VIEW)
def finding_page(visit: Visiting, finding_id: str) -> HTMLResponse:
    found = _find(visit, finding_id)
    return visit.render("finding.html", rule=found.result.finding.rule, findings=cards_of([found]))


@router.get("/rules/{rule_id}")
@needs(Need.VIEW)
def rule_page(visit: Visiting, rule_id: str) -> HTMLResponse:
    if rule_id not in RULE_IDS:
        raise NotFoundError("There is no such rule.")
    return visit.render("rule.html", rule=get_rule(rule_id))


def _after(visit: Visit, found: Found, outcome: Outcome) -> HTMLResponse:
    visit.wrote(outcome)
    visit.workspace.audited(found.repo.key)
    with suppress(NotFoundError):  # Dismissed or restored, or reworded to no avail.
        return visit.render("parts/finding_alone.html", card=card_of(_find(visit, found.id)))
    return visit.render("parts/finding_alone.html", found=found, outcome=outcome)


def _as_shown(found: Found, revision: str) -> Found:
    if found.revision != revision:
        raise OutdatedError("The fix has changed since you saw it. Nothing was written.", "Look at it again.")
    return found


@router.post("/findings/{finding_id}/fix")
@needs(Need.PROPOSE)
def fix(
    visit: Visiting,
    finding_id: str,
    revision: Field,
    choice: Annotated[int, Form()] = 0,
    text: Field = "",
    edited: Annotated[bool, Form()] = False,
) -> HTMLResponse:
    found = _as_shown(_find(visit, finding_id), revision)
    root, finding = found.repo.root, found.result.finding
    drafts = auditing.drafts_for(found.result, choice, text if edited else None)
    reason = f"{finding.rule}: {finding.message}"
    if not visit.decides_alone(found.repo.key):
        visit.propose(found.repo.key, [together(drafts)], reason, as_fix=not edited)
        return visit.toast(PROPOSED)
    return _after(visit, found, deciding.edit(root, drafts, visit.actor(root), reason=reason, as_fix=not edited))


@router.post("/findings/{finding_id}/preview")
@needs(Need.PROPOSE)
def preview_fix(visit: Visiting, finding_id: str, text: Field = "") -> HTMLResponse:
    found = _find(visit, finding_id)
    edits = [Edit(draft) for draft in auditing.drafts_for(found.result, text=text)]
    return visit.render("parts/preview.html", preview=preview(Reader(found.repo.root), edits))


@router.post("/findings/{finding_id}/dismiss")
@needs(Need.REVIEW)
def dismiss(visit: Visiting, finding_id: str, reason: Field = "") -> HTMLResponse:
    found = _find(visit, finding_id)
    return _after(visit, found, auditing.dismiss(found.repo.root, found.result, reason, visit.actor(found.repo.root)))


@router.post("/findings/{finding_id}/restore")
@needs(Need.REVIEW)
def restore(visit: Visiting, finding_id: str) -> HTMLResponse:
    found = _find(visit, finding_id)
    return _after(visit, found, auditing.restore(found.repo.root, found.result, visit.actor(found.repo.root)))
