"""The file to slim, and what is known of it before any choice is made."""

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from archivist.audit.repeats.copies import counterparts
from archivist.audit.subject import Subject, open_for_comparing
from archivist.base.errors import BadInputError, NotFoundError, RefusedError
from archivist.features.slim.blocks import Ties
from archivist.features.slim.outline import Outline, outline_of
from archivist.features.slim.scopes import Scopes
from archivist.features.slim.wording import language_of, prose_in
from archivist.memory.delivery.leads import POINTER_DEPTH, Way, direct_leads, leads
from archivist.memory.delivery.losses import starts
from archivist.memory.delivery.state import State, checkout_of
from archivist.memory.document import Document, estimate_tokens
from archivist.memory.imports import find_imports
from archivist.memory.loading.result import AGENT_NAMES
from archivist.memory.loading.run import folder_served
from archivist.memory.loading.site import Site
from archivist.memory.paths import existing_spelling, real_path
from archivist.memory.pointers import pointers_in
from archivist.memory.sharing import private_among
from archivist.review.merge_markers import conflicts_in, in_conflict
from archivist.review.plan import Reader


@dataclass(frozen=True)
class Target:
    read: Reader
    subject: Subject
    state: State  # Without anyone's own settings, since the plan is for the whole team.
    document: Document
    home: str  # The folder in which it is always loaded.
    readers: tuple[str, ...]  # Those of the repo's agents that load it.

    @property
    def path(self) -> str:
        return self.document.path

    @property
    def tokens(self) -> int:
        return estimate_tokens(self.document.text)

    @cached_property
    def prose(self) -> str:
        return prose_in(self.document)

    @cached_property
    def language(self) -> str:
        return language_of(self.prose)

    @cached_property
    def pointed_to(self) -> dict[int, list[str]]:
        """The documents that each line leads to."""
        found: dict[int, list[str]] = {}
        for pointer in pointers_in(self.document, self.path):
            if places := [place for place in pointer.places if place != self.path and self.subject.tree.exists(place)]:
                found.setdefault(pointer.line, []).append(places[0])
        return found

    @cached_property
    def outline(self) -> Outline:
        folder, tree = posixpath.dirname(self.path), self.subject.tree
        imports = {
            one.line
            for one in find_imports(self.document)
            if one.path.startswith(("~", "/")) or tree.exists(posixpath.normpath(posixpath.join(folder, one.path)))
        }
        ties = Ties({*imports, *self._longest_chains()}, self.pointed_to)
        return outline_of(self.document, Scopes(tree, self.home), ties, self.language)

    def _longest_chains(self) -> Iterator[int]:
        """The lines that start a chain of pointers so long that one more step would put its end out of reach."""
        state = self.state
        for found in (
            leads(state, one, at) for one in {*AGENT_NAMES, *state.agents} for at in starts(state, state, one)
        ):
            for lead in (lead for lead in found.values() if lead.hops == POINTER_DEPTH):
                while lead.hops and lead.via:
                    path, line = lead.via
                    yield from [line] if path == self.path else []
                    lead = found[path]

    @cached_property
    def copies(self) -> list[Document]:
        """Files that say mostly the same, for other agents."""
        pairs = ((pair.original.path, pair.copy.path) for pair in counterparts(self.subject) if pair.is_copy)
        others = {other for pair in pairs if self.path in pair for other in pair} - {self.path}
        return [self.read(path) for path in sorted(others - private_among(self.read.root, others))]


def always_loaded(state: State, folder: str = "") -> dict[str, int]:
    """The team's files that some agent starts every chat with, and their tokens. The largest comes first."""
    found = (lead for agent in {*AGENT_NAMES, *state.agents} for lead in direct_leads(state, agent, folder).values())
    sizes = {lead.source.real: estimate_tokens(lead.source.text) for lead in found if lead.way is Way.ALWAYS}
    shared = sizes.keys() - private_among(state.root, sizes)
    return {path: sizes[path] for path in sorted(shared, key=lambda path: (-sizes[path], path))}


def open_target(root: Path, path: str = "") -> Target:
    """With no path, the largest file that is always loaded."""
    subject, read = open_for_comparing(root), Reader(root)
    state = checkout_of(subject.memory, Site(root))
    if not (path := path or next(iter(always_loaded(state)), "")):
        raise NotFoundError("No agent loads a file of this repo in every chat, so there is nothing to slim.")
    path = existing_spelling(root, real_path(root, path))
    if private_among(root, [path]):
        raise RefusedError(f"{path} is private, so it is left alone.", "Its text would move to files that are shared.")
    document = read(path)
    if document.data is None:
        raise NotFoundError(f"{path} does not exist.", "Give its path from the root of the repo.")
    for first, _ in conflicts_in(document):
        raise in_conflict(document, first)
    home = "" if path in always_loaded(state) else folder_served(path)
    if path not in always_loaded(state, home):
        raise BadInputError(
            f"No agent loads {path} in every chat, so slimming it would save nothing.",
            "`archivist context` lists what is always loaded.",
        )
    readers = tuple(agent for agent in sorted(state.agents) if path in direct_leads(state, agent, home))
    return Target(read, subject, state, document, home, readers)
