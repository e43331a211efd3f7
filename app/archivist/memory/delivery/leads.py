"""All that an agent can reach from the folder that it starts in, and how each file gets to it."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from archivist.memory.delivery.pieces import Piece, pieces_of
from archivist.memory.delivery.state import State, is_within
from archivist.memory.kinds import is_writable_kind
from archivist.memory.loading.result import AGENT_NAMES, Item, Status
from archivist.memory.loading.source import Source
from archivist.memory.pointers import pointers_in
from archivist.memory.scopes import Trigger, rule_home, scope_of

POINTER_DEPTH = 5  # No agent can be relied on to follow more in a row.
_POINTED_FILES = 1000


class Way(StrEnum):
    ALWAYS = "always"
    NESTED = "nested"
    SCOPED = "scoped"
    SKILL = "skill"  # Or a subagent or command that the agent is told of.
    POINTER = "pointer"


@dataclass(frozen=True)
class Lead:
    source: Source
    way: Way
    reason: str  # The condition, or the pointer, as a sentence.
    cut_line: int | None = None  # The first that does not arrive whole.
    via: tuple[str, int] | None = None  # The file and line that import it or point to it.
    hops: int = 0  # How many pointers lead to it.

    @property
    def pieces(self) -> tuple[Piece, ...]:
        found = pieces_of(document) if (document := self.source.document) else ()
        return tuple(piece for piece in found if self.arrives(piece.end_line))

    def arrives(self, line: int) -> bool:
        return self.cut_line is None or line < self.cut_line


def leads(state: State, agent: str, folder: str = "") -> dict[str, Lead]:
    """By real path, the surest way to each of the repo's files. A pointer does not undo a cut."""
    found = direct_leads(state, agent, folder)
    waiting, most = deque(found.values()), len(found) + _POINTED_FILES
    while waiting:
        lead = waiting.popleft()
        for line, target in _targets_of(state, lead.source) if lead.hops < POINTER_DEPTH else ():
            if target.real not in found and len(found) < most and lead.arrives(line):
                reason, via = f"{lead.source.real}:{line} points to it.", (lead.source.real, line)
                found[target.real] = Lead(target, Way.POINTER, reason, via=via, hops=lead.hops + 1)
                waiting.append(found[target.real])
    return found


def direct_leads(state: State, agent: str, folder: str) -> dict[str, Lead]:
    """Those that need no pointer."""
    found: dict[str, Lead] = {}
    direct = _by_loader(state, agent, folder) if agent in AGENT_NAMES else _by_routes(state, agent, folder)
    for lead in sorted(direct, key=lambda lead: list(Way).index(lead.way)):
        if _holds_text(state, lead.source):
            found.setdefault(lead.source.real, lead)
    return found


def _holds_text(state: State, source: Source) -> bool:
    return source.data is not None and state.site.holds(state.root / source.real) and is_writable_kind(source.real)


def _by_loader(state: State, agent: str, folder: str) -> Iterator[Lead]:
    context = state.context(agent, folder)
    for item in context.items:
        if way := _way_of(item):
            via = (item.importer.real, item.import_line) if item.importer else None
            yield Lead(item.source, way, item.reason, _first_lost_line(item), via)
    for description in context.descriptions:
        if not description.unlisted and (source := state.site.source(state.root / description.path)):
            yield Lead(source, Way.SKILL, f"When the agent chooses the {description.kind} {description.name}.")


def _way_of(item: Item) -> Way | None:
    if item.status is not Status.ON_DEMAND:
        return Way.ALWAYS if item.is_loaded else None
    if not (home := rule_home(item.source.path)):
        return Way.NESTED
    document = item.source.document
    return Way.SCOPED if document and scope_of(document, home[0]).trigger is not Trigger.MANUAL else None


def _first_lost_line(item: Item) -> int | None:
    """A cut that takes only a line's ending leaves the line whole."""
    if item.cut_at is None or item.cut_line is None:
        return None
    return item.cut_line + item.source.text.startswith(("\r", "\n"), len(item.source.text_before(item.cut_at)))


def _by_routes(state: State, agent: str, folder: str) -> Iterator[Lead]:
    """For an agent without a loader."""
    for name, routes in state.reaches.routes.items():
        for route in (route for route in routes if route.agent == agent):
            is_here = is_within(folder, route.folder.rstrip("/"))
            way = Way.SCOPED if route.globs or route.optional else Way.ALWAYS if is_here else Way.NESTED
            if source := state.site.source(state.root / name):
                yield Lead(source, way, "By its name and front matter.")


def _targets_of(state: State, source: Source) -> list[tuple[int, Source]]:
    """The first line that points to each file. Every agent asks the same, in every folder that it could start in."""
    if source.path not in state.pointed_to:
        first: dict[str, tuple[int, Source]] = {}
        for pointer in pointers_in(source.document, source.path) if source.document else ():
            target = next(filter(None, (state.site.source(state.root / place) for place in pointer.places)), None)
            if target and target.real not in first and _holds_text(state, target):
                first[target.real] = (pointer.line, target)
        state.pointed_to[source.path] = [*first.values()]
    return state.pointed_to[source.path]
