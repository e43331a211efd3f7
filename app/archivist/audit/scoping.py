"""A better file for a proposed rule that concerns one folder."""

import posixpath
import re
from dataclasses import dataclass, replace

from archivist.audit.agent_loading import reaches, safety_of
from archivist.audit.finding import Finding, Severity
from archivist.audit.paths.extract import prose_references
from archivist.audit.paths.reference import is_code
from archivist.audit.subject import Subject
from archivist.base.errors import ArchivistError
from archivist.compare.habits import folder_limiting
from archivist.memory.agent_docs import is_published, sites_among
from archivist.memory.delivery.leads import direct_leads
from archivist.memory.delivery.state import State, is_within
from archivist.memory.kinds import FileKind
from archivist.memory.sharing import private_among
from archivist.review.draft import Draft, Kind, together
from archivist.review.plan import Edit, Reader, plan_edits
from archivist.review.safety import name_of

_NESTED_FILES = {"codex": "AGENTS.md", "claude": "CLAUDE.md", "gemini": "GEMINI.md"}
_WHOLE_FOLDER = re.compile(r"([^*]+)/\*\*(?:/\*\*?)?")
_MOST_OF_THE_CODE = 0.7  # A folder that holds more is met in nearly every chat.
_LEAST_CODE = 10  # Files. With fewer, a share says nothing.


@dataclass(frozen=True)
class Scoped:
    folder: str
    path: str
    readers: frozenset[str]  # The agents that would load it there.
    missing: frozenset[str]  # Those that would no longer.

    def finding(self, proposed: Draft) -> Finding:
        notes = [f"{name_of(agent)} would not load that file." for agent in sorted(self.missing)]
        if "codex" in self.readers:
            notes.append("Codex loads it only when it starts in that folder.")
        return Finding(
            "scope",
            Severity.HINT,
            proposed.path,
            proposed.line or 1,
            f"This is only about `{self.folder}/`. In `{self.path}`, it would load just for work there.",
            " ".join(notes),
            advice=f"Propose it for {self.path}.",
        )


def scoped_for(subject: Subject, read: Reader, draft: Draft) -> Scoped | None:
    """For an addition to a file that every chat loads. Of the files that reach most agents, one that exists is best."""
    if draft.kind is not Kind.ADD or draft.other or draft.also or not (folder := _folder_of(subject, draft.new)):
        return None
    file = subject.memory.file(draft.path)
    is_for_all = file and file.kind is not FileKind.SOURCE and subject.derived(reaches).is_always_loaded(file.path)
    if not (file and is_for_all) or file.kind is FileKind.MEMORY or private_among(read.root, [file.path]):
        return None
    state, _ = subject.derived(safety_of).states
    agents = frozenset(agent for agent in state.agents if file.path in direct_leads(state, agent, ""))
    paths = [*_existing(subject, folder), *_new(subject, folder, file.path)]
    private, options = private_among(read.root, paths), []
    for path in (path for path in paths if path not in private):
        moved = with_imports(subject, read, replace(draft, path=path, line=None, pin=None))
        if readers := agents & _readers(state, read, moved, folder):
            options.append(Scoped(folder, path, readers, agents - readers))
    return max(options, key=lambda one: len(one.readers), default=None)


def with_imports(subject: Subject, read: Reader, draft: Draft) -> Draft:
    """An addition to a nested AGENTS.md, with an import beside it for each agent that looks for another name."""
    folder, name = posixpath.split(draft.path)
    if not folder or name != _NESTED_FILES["codex"]:
        return draft
    state, _ = subject.derived(safety_of).states
    lacking = state.agents - _readers(state, read, draft, folder)
    wanted = (own for agent, own in _NESTED_FILES.items() if agent in lacking and own != name)
    names = filter(subject.memory.file, wanted)  # Those that the repo has at its root.
    return together([draft, *(Draft(Kind.ADD, f"{folder}/{own}", new=f"@{name}") for own in names)])


def _folder_of(subject: Subject, text: str) -> str:
    folder, tree = folder_limiting(text), subject.tree
    if not folder or folder.startswith(".") or folder not in tree.folders:
        return ""
    named = (reference.path for reference in prose_references([(0, text)]))
    if any(tree.exists(path) and not is_within(path, folder) for path in named if "/" in path or path in tree.folders):
        return ""
    code = [*filter(is_code, tree.files)]
    is_most = len(code) >= _LEAST_CODE and sum(is_within(path, folder) for path in code) > _MOST_OF_THE_CODE * len(code)
    return "" if is_most else folder


def _existing(subject: Subject, folder: str) -> list[str]:
    """The files that apply to all of the folder, but not to all of the repo. The narrowest comes first."""
    found = {}
    for file in subject.memory.files:
        if file.kind in (FileKind.INSTRUCTIONS, FileKind.RULES) and not file.origin:
            routes = subject.derived(reaches).routes[file.path]
            patterns = (pattern for route in routes if not route.optional for pattern in route.patterns)
            tops = (whole[1] for whole in map(_WHOLE_FOLDER.fullmatch, patterns) if whole)
            if top := max((top for top in tops if is_within(folder, top)), key=len, default=""):
                found[file.path] = (-len(top), len(file.document.entries) < 2)  # A lone import is no home for rules.
    return sorted(found, key=found.__getitem__)


def _new(subject: Subject, folder: str, source: str) -> list[str]:
    """Among equals, the name that the repo uses."""
    if is_published(folder, sites_among(subject.tree.files)):
        return []
    names = sorted(_NESTED_FILES.values(), key=lambda name: name != source)
    return [path for name in names if not subject.tree.exists(path := f"{folder}/{name}")]


def _readers(state: State, read: Reader, draft: Draft, folder: str) -> frozenset[str]:
    """The agents that would load the draft's file at work in the folder. None, if it cannot be written."""
    try:
        after = state.after({file.path: file.after for file in plan_edits(read, [*map(Edit, draft.with_also)])})
    except ArchivistError:
        return frozenset()
    # Only Codex does not look below the folder that it starts in.
    starts = {agent: folder if agent == "codex" else "" for agent in state.agents}
    return frozenset(agent for agent, start in starts.items() if draft.path in direct_leads(after, agent, start))
