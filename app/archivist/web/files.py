"""A memory file's page, and editing its entries in place."""

from bisect import bisect_right
from collections import defaultdict
from dataclasses import replace
from itertools import islice
from typing import Annotated

from fastapi import APIRouter, Depends, Form, Query, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from pydantic import TypeAdapter, ValidationError

from archivist.audit.ages import line_ages
from archivist.audit.tree import Tree
from archivist.audit.vetting import Vetting, unloaded_by
from archivist.base.errors import ArchivistError, BadInputError, NotFoundError
from archivist.base.memo import Memo
from archivist.features.learn.jobs import Learning
from archivist.features.learn.runs.evidence import Evidence
from archivist.features.learn.runs.marks import marks_on
from archivist.inbox import deciding
from archivist.inbox.proposals import aimed_at_line
from archivist.live.state import RepoState
from archivist.memory.document import Document, Entry
from archivist.memory.generators import Generators, how_to_regenerate, protected
from archivist.memory.parse import read_document
from archivist.review.aim import Targets, aim, at_source
from archivist.review.draft import Draft, Kind
from archivist.review.field_edits import can_edit_front_matter, front_matter_draft
from archivist.review.plan import Edit, Reader
from archivist.review.preview import Preview, preview
from archivist.ui.web.access import Need, needs
from archivist.ui.web.failures import status_of
from archivist.ui.web.markup import blocks_of
from archivist.ui.web.templating import FILE_PAGE_SIZE, record_url, url
from archivist.ui.web.visit import PROPOSED, Visit, Visiting

router = APIRouter()

_PAIR_RULES = ("conflict", "duplicate")  # Their other entries are at fault as much as the first.
_DRAFT = TypeAdapter(Draft)
_AGES = Memo[dict[int, str]](20)


@router.get("/repos/{key}/files/{path:path}")
@needs(Need.VIEW)
def file_page(visit: Visiting, key: str, path: str, start: Annotated[int, Query(ge=1)] = 1, line: int = 0) -> Response:
    """With `line`, the page that holds that line."""
    repo = visit.workspace.scanned(key)
    file = repo.file(path)
    if file is None and repo.tree_of(path):
        # The browser keeps the line's fragment.
        return RedirectResponse(url(record_url(key, path), find=visit.request.query_params.get("find")))
    if file is None:
        problem = next((problem.message for problem in repo.problems if problem.path == path), None)
        raise NotFoundError(problem or f"{path} is not one of the memory files of {repo.name}.")
    document = read_document(repo.root, file.path)
    document = protected(document, Generators(repo.root).origin_of(document))
    if line:
        later_pages = islice(blocks_of(document), FILE_PAGE_SIZE, None, FILE_PAGE_SIZE)
        start = max((block.line for block in later_pages if block.line <= line), default=1)
    blocks = list(islice((block for block in blocks_of(document) if block.line >= start), FILE_PAGE_SIZE + 1))
    following = blocks.pop().line if len(blocks) > FILE_PAGE_SIZE else None
    starts = [block.line for block in blocks]
    marks = defaultdict(list)
    for result in visit.workspace.audited(key).open:
        finding = result.finding
        for where, at in {
            (finding.path, finding.line),
            *((other.path, other.line) for other in finding.related if finding.rule in _PAIR_RULES),
        }:
            if where == file.path and starts and start <= at < (following or len(document.lines) + 2):
                marks[starts[max(bisect_right(starts, at) - 1, 0)]].append(
                    (result, (where, at) != (finding.path, finding.line))
                )
    evidence = defaultdict(list)
    for one in _evidence(visit, key, document):
        evidence[one.line].append(one)
    ages = _ages(visit.repo(key), document)

    def last_changed(entry: Entry) -> str:
        """Empty where any of its lines is not committed."""
        dates = [ages.get(line, "") for line in range(entry.line, entry.end_line + 1)]
        return max(dates) if all(dates) else ""

    return visit.render(
        "file.html",
        repo=repo,
        file=file,
        document=document,
        blocks=blocks,
        start=start,
        following=following,
        marks=marks,
        evidence=evidence,
        has_fields=can_edit_front_matter(document),
        last_changed=last_changed,
    )


def _evidence(visit: Visit, key: str, document: Document) -> list[Evidence]:
    """From the chats that `learn` last read. A team server has none."""
    learning: Learning | None = visit.request.app.state.learning
    summaries, _ = learning.runs(visit.repo(key).root) if learning else ([], "")
    return marks_on(visit.workspace.subject(key), document, summaries) if summaries else []


def _ages(repo: RepoState, document: Document) -> dict[int, str]:
    """Git is asked again once the text differs, or git's own state, which is in the audit's fingerprint."""
    inputs = (hash(document.data), repo.fingerprint)
    return _AGES.get((repo.key, document.path), inputs, lambda: line_ages(Tree(repo.root), document.path))


@router.get("/repos/{key}/editor")
@needs(Need.PROPOSE)
def editor(
    visit: Visiting, key: str, kind: Kind, path: str = "", line: int | None = None, mark: str = ""
) -> HTMLResponse:
    """A form for one entry. It carries the entry as shown, so that a save can only ever change that entry."""
    read = Reader(visit.repo(key).root)
    draft = Draft(kind, path or Targets(read).default, keep_wrapping=True)
    if line is not None:
        draft = aimed_at_line(read, draft, line, mark)
        draft = at_source(Targets(read), read(draft.path), [draft]) or draft
    first_look = preview(read, [Edit(draft, by_person=True)]) if kind is Kind.DEL else None
    return visit.render("parts/editor.html", key=key, draft=draft, document=read(draft.path), preview=first_look)


@router.get("/repos/{key}/front-matter")
@needs(Need.PROPOSE)
def front_matter_editor(visit: Visiting, key: str, path: str) -> HTMLResponse:
    repo = visit.workspace.scanned(key)
    if repo.file(path) is None:
        raise NotFoundError(f"{path} is not one of the memory files of {repo.name}.")
    document = Reader(repo.root)(path)
    return visit.render(
        "parts/editor.html", key=key, draft=front_matter_draft(document), document=document, preview=None
    )


def _posted_draft(
    visit: Visiting,
    key: str,
    draft: Annotated[str, Form()],
    text: Annotated[str, Form()] = "",
    section: Annotated[str, Form()] = "",
) -> Draft:
    try:
        posted = replace(_DRAFT.validate_json(draft), new=text)
    except ValidationError:
        raise BadInputError("The form is damaged.", "Reload the page.") from None
    if any(each.is_rearrangement for each in posted.with_also):
        raise BadInputError("This form changes one entry.", "Choose Move to move a section.")
    if posted.kind is Kind.ADD and posted.pin is None:
        return aim(Targets(Reader(visit.repo(key).root)), [replace(posted, section=section.strip())])
    return posted


Posted = Annotated[Draft, Depends(_posted_draft)]


def _preview(visit: Visit, result: Preview, status: int = 200) -> HTMLResponse:
    return visit.render("parts/preview.html", status, preview=result)


@router.post("/repos/{key}/preview")
@needs(Need.PROPOSE)
def preview_edit(visit: Visiting, key: str, draft: Posted) -> HTMLResponse:
    read = Reader(visit.repo(key).root)
    vetted = Vetting(unloaded_by(visit.workspace.subject(key), read, draft))
    shown = preview(read, [Edit(draft, by_person=True)])
    return visit.render("parts/vetted_preview.html", key=key, preview=shown, vetted=vetted)


@router.post("/repos/{key}/edit")
@needs(Need.PROPOSE)
def save_edit(visit: Visiting, key: str, draft: Posted) -> HTMLResponse:
    root = visit.repo(key).root
    try:
        if not visit.decides_alone(key):
            visit.propose(key, [draft])
            return visit.toast(PROPOSED)
        outcome = deciding.edit(root, [draft], visit.actor(root))
    except ArchivistError as error:
        return _preview(visit, Preview(error=error), status_of(error))
    visit.wrote(outcome)
    if not outcome.change:
        return visit.toast("The file already says so.")
    # The page of an output looks the same after its source has changed.
    note = f"\nSaved in {draft.path}. {step}" if (step := how_to_regenerate(draft.path)) else ""
    return visit.toast(f"{outcome.change.summary}.{note}", outcome)
