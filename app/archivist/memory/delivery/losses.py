"""The two checks of a plan that moves rules: that no agent loses one, and that none loads one twice."""

from collections.abc import Iterable, Iterator, Mapping

from archivist.memory.delivery.given import ALWAYS
from archivist.memory.delivery.leads import Lead, direct_leads, leads
from archivist.memory.delivery.pieces import Piece
from archivist.memory.delivery.state import State
from archivist.memory.loading.result import AGENT_NAMES


def lost(before: State, after: State, agents: Iterable[str] | None = None) -> dict[str, list[Piece]]:
    """What each agent could reach before and cannot after, where it stood. Agents that lose nothing are left out."""
    found = {}
    for agent in sorted(before.agents if agents is None else agents):
        pairs = ((leads(before, agent, at), leads(after, agent, at)) for at in starts(before, after, agent))
        if pieces := [*dict.fromkeys(piece for then, now in pairs for piece in _beyond(then, now))]:
            found[agent] = pieces
    return found


def starts(before: State, after: State, agent: str) -> list[str]:
    """The folders to start an agent in, so that it meets every file. Only Codex does not look below its own."""
    return sorted(before.folders | after.folders) if agent == "codex" else [""]


def differing(these: Mapping[str, Lead], those: Mapping[str, Lead]) -> list[Lead]:
    """Those of `these` whose text does not arrive just so in `those`."""
    return [
        lead
        for path, lead in these.items()
        if not (other := those.get(path)) or (lead.source.data, lead.cut_line) != (other.source.data, other.cut_line)
    ]


def _beyond(then: Mapping[str, Lead], now: Mapping[str, Lead]) -> list[Piece]:
    pieces = [piece for lead in differing(then, now) for piece in lead.pieces]
    missing = {piece.key for piece in pieces}
    for lead in (*differing(now, then), *now.values()):  # The likeliest first.
        if missing:
            missing.difference_update(piece.key for piece in lead.pieces)
    return [piece for piece in pieces if piece.key in missing]


def loaded_twice(state: State, agent: str, folder: str = "") -> list[tuple[Piece, Piece]]:
    """Entries that arrive at the start of a chat, and again with a later file. A file may repeat its own."""
    first: dict[str, Piece] = {}
    twice = []
    for pieces in _loaded(state, agent, folder):
        twice += [(first[piece.key], piece) for piece in pieces if piece.key in first]
        for piece in pieces:
            first.setdefault(piece.key, piece)
    return twice


def _loaded(state: State, agent: str, folder: str) -> Iterator[list[Piece]]:
    """The entries of each of the repo's files, as often as the file is loaded."""
    if agent in AGENT_NAMES:
        paths = [item.source.real for item in state.context(agent, folder).items if item.is_loaded]
    else:
        paths = [path for path, portion in state.given(agent, folder).portions.items() if portion.when == ALWAYS]
    direct = direct_leads(state, agent, folder)
    return ([piece for piece in direct[path].pieces if piece.is_entry] for path in paths if path in direct)
