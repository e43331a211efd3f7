"""The plan that gives a repo's agents one source of rules."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from archivist.audit.subject import open_for_comparing
from archivist.base.errors import ArchivistError, BadInputError, RefusedError
from archivist.compare.display import counted, some_of
from archivist.features.unify.checks import Fault, faults_of
from archivist.features.unify.folders import DEFAULT_SOURCE, OVERRIDE, Folder, Note, folders_of
from archivist.features.unify.layout import Layout, Part, Share, lay_out
from archivist.features.unify.questions import Question, question_of
from archivist.features.unify.rewriting import Rewrite
from archivist.features.unify.table import Table, table_of
from archivist.memory.delivery.leads import direct_leads
from archivist.memory.delivery.state import State, checkout_of
from archivist.memory.discovery import Memory
from archivist.memory.kinds import FileKind, kind_of
from archivist.memory.loading.gemini import find_imports
from archivist.memory.loading.importing import names_a_file
from archivist.memory.loading.run import folder_served
from archivist.memory.loading.site import Site
from archivist.memory.parse import parse_document
from archivist.memory.paths import existing_spelling
from archivist.memory.scopes import rule_home
from archivist.memory.sharing import personal_among, untracked_among
from archivist.review.draft import Destination, Draft
from archivist.review.plan import Reader
from archivist.review.sections import as_plan, draft_lines, draft_removal, planned_files
from archivist.review.spans import lines_between
from archivist.store.changes import FileChange

MAKER = "unify"


@dataclass(frozen=True)
class Step:
    """What the plan does to one file."""

    path: str
    text: str


@dataclass(frozen=True)
class Unification:
    source: str
    before: Table
    after: Table
    plan: Draft | None
    steps: tuple[Step, ...]
    changes: tuple[FileChange, ...]  # One for each step.
    questions: tuple[Question, ...]
    notes: tuple[Note, ...]


def plan_unification(root: Path, source: str = DEFAULT_SOURCE) -> Unification:
    """Nothing is written. A file whose part would cost an agent a rule, or repeat one, takes a smaller part."""
    read, subject = Reader(root), open_for_comparing(root)
    source = _checked_source(read, source)
    before = _as_the_team_has_it(subject.memory)
    folders, notes = folders_of(subject, before, read, source)
    parts = {donor.path: Part.GIVES for folder in folders for donor in folder.donors}
    reasons: dict[str, str] = {}
    while True:
        layout = lay_out(before, folders, parts)
        drafts, files, fault = _tried(read, layout, before)
        if fault is None:
            break
        if not fault.path:
            raise RefusedError(f"These files cannot be unified. {fault.why}", "Edit them by hand.")
        parts[fault.path] = Part(parts[fault.path] - 1)
        reasons[fault.path] = f"{'Its own rules stay.' if parts[fault.path] else 'It is left alone.'} {fault.why}"
    after = before.after(files)
    planned = {path: parse_document(path, data) for path, data in files.items()}
    questions = (question_of(share, one, planned) for share in layout.shares for one in share.fates.rivalries)
    steps = tuple(_steps(layout, folders))
    agents = before.agents | after.agents
    return Unification(
        source,
        table_of(before, agents),
        table_of(after, agents),
        _as_plan(read, drafts, steps, folders, source) if files else None,
        steps,
        tuple(FileChange(step.path, read(step.path).data, files[step.path]) for step in steps),
        tuple(questions),
        tuple(_notes([*notes, *layout.notes, *_misread(before, after, source), *_imported(after, folders)], reasons)),
    )


def replan(root: Path, options: Mapping[str, Any]) -> Draft | None:
    return plan_unification(root, str(options.get("source", DEFAULT_SOURCE))).plan


def _imported(after: State, folders: Sequence[Folder]) -> Iterator[Note]:
    """An imported file is often a document with other readers, so its text is not moved."""
    own = {one.path for folder in folders for one in folder.donors}
    known = own | {folder.source.path for folder in folders}
    for agent in sorted(after.agents):
        for path, lead in direct_leads(after, agent, "").items():
            if lead.via and lead.via[0] in own and path not in known:
                known.add(path)
                yield Note(path, f"It is shared only through the import in {lead.via[0]}. Point to it from the source.")


def _misread(before: State, after: State, source: str) -> list[Note]:
    """Gemini CLI takes any `@word` for an import, also in the text that it gains."""
    had, has = (
        {found.target for text in _loaded_by_gemini(state) for found in find_imports(text) if not names_a_file(found)}
        for state in (before, after)
    )
    words = some_of(sorted(f"@{word[:60]}" for word in has - had)) if has - had else ""
    return [Note(source, f"Gemini CLI takes {words} for an import. Backticks prevent that.")] if words else []


def _loaded_by_gemini(state: State) -> list[str]:
    return [item.source.text for item in state.context("gemini").items if item.is_loaded]


def _notes(notes: Sequence[Note], reasons: Mapping[str, str]) -> Iterator[Note]:
    yield from (Note(path, text) for path, text in reasons.items())
    yield from (note for note in notes if note.path not in reasons)


def _checked_source(read: Reader, source: str) -> str:
    name = existing_spelling(read.root, Path(source.strip().replace("\\", "/")).as_posix())
    if not name.lower().endswith(".md") or kind_of(name) not in (None, FileKind.INSTRUCTIONS) or name.startswith("/"):
        raise BadInputError(
            f"{source or 'An empty name'} cannot be the source.",
            "Name a plain Markdown file from the root of the repo, such as CLAUDE.md or docs/agents.md.",
        )
    read(name)  # Refuses one that leaves the repo.
    return name


def _as_the_team_has_it(memory: Memory) -> State:
    """Without anyone's private files, so that the plan is the same for everyone."""
    state = checkout_of(memory, Site(memory.root))
    private, withheld = personal_among(memory.root, memory.by_name), state.site.lacks
    overrides = {path for path in private if path.endswith(OVERRIDE)}
    private -= overrides - untracked_among(memory.root, overrides)
    site = replace(state.site, lacks=lambda path: path in private or bool(withheld and withheld(path)))
    return State(site, state.reaches, memory)


def _tried(read: Reader, layout: Layout, before: State) -> tuple[list[Draft], dict[str, bytes | None], Fault | None]:
    drafts: list[Draft] = []
    files: dict[str, bytes | None] = {}
    for path, rewrite in layout.rewrites.items():
        shares = [share for share in layout.shares if path in (share.donor.path, share.folder.source.path)]
        try:
            own = list(_drafts(read, rewrite, shares))
            files |= planned_files(read, *own)
        except ArchivistError as error:
            givers = [share for share in shares if share.donor.path == path or share.fates.moved]
            return [], {}, Fault(givers[-1].donor.path if givers else "", error.message)
        drafts += own
    return drafts, files, next(faults_of(layout, before, before.after(files)), None)


def _drafts(read: Reader, rewrite: Rewrite, shares: Sequence[Share]) -> Iterator[Draft]:
    document = rewrite.document
    heir = next((share.folder.source.path for share in shares if share.donor.path == document.path), "")
    for line, end_line in rewrite.removed_runs:
        yield draft_removal(read, lines_between(document, line, end_line), heir)
    for line, lines in rewrite.added.items():
        yield draft_lines(read, Destination(document.path, after=line), lines)


def _as_plan(read: Reader, drafts: list[Draft], steps: Sequence[Step], folders: Sequence[Folder], source: str) -> Draft:
    """Each file's first draft says what happens to it."""
    order = {step.path: index for index, step in enumerate(steps)}
    reasons = {step.path: step.text for step in steps}
    drafts = sorted(drafts, key=lambda draft: order[draft.path])
    drafts = [replace(draft, reason=reasons.pop(draft.path, "")) for draft in drafts]
    basis = [*(folder.source.path for folder in folders), *(one.path for folder in folders for one in folder.donors)]
    title = f"Unify the agents' instructions in {source}"
    return as_plan(read, drafts, title, maker=MAKER, options={"source": source}, basis=basis)


def _steps(layout: Layout, folders: Sequence[Folder]) -> Iterator[Step]:
    told = {share.donor.path: _told_of_donor(share) for share in layout.shares}
    sources = {folder.source.path: folder for folder in folders}
    for path in sorted(layout.rewrites, key=lambda path: (folder_served(path), path not in sources, path)):
        if folder := sources.get(path):
            yield Step(path, _told_of_source(layout, folder))
        else:
            yield Step(path, told.get(path) or f"New, with only the import {layout.rewrites[path].added[0][0]}")


def _told_of_source(layout: Layout, folder: Folder) -> str:
    gained = sum(len(share.fates.moved) for share in layout.shares if share.folder is folder)
    said = [f"{'New, with' if folder.source.data is None else 'Gains'} {counted(gained, 'rule')}."] * bool(gained)
    if any(node.document is folder.source for node in layout.dropped):
        said.append("Drops its pointer to a file whose rules it now has.")
    elif folder.path and layout.rewrites[folder.source.path].removed:
        said.append("Drops what it repeats of the folders above.")
    return " ".join(said) or "Gains headings or markup."


def _told_of_donor(share: Share) -> str:
    fates, source = share.fates, share.folder.source_name
    counts = (
        (len(fates.moved), f"rule moves to {source}", f"rules move to {source}"),
        (len(fates.equal), f"rule is in {source} already", f"rules are in {source} already"),
        (len(fates.own), "rule stays as its own", "rules stay as its own"),
    )
    said = [f"{counted(*count)}." for count in counts if count[0]]
    if share.lead:
        said.append(
            f"Gains the import {share.lead}" if share.lead.startswith("@") else "Gains a line that points there."
        )
    if rule_home(share.donor.path) and not fates.staying:
        said.append("You can then delete it.")
    return " ".join(said) or "Drops its empty headings."
