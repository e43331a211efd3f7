"""What became of the rules that one agent could reach, between two states of a repo."""

from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass

from archivist.memory.delivery.leads import Lead, Way, leads
from archivist.memory.delivery.losses import differing
from archivist.memory.delivery.pieces import Piece, pieces_of
from archivist.memory.delivery.state import State

FEW = 0.25  # As a share of the entries that a file lost or gained.


@dataclass(frozen=True, slots=True)
class Change:
    """One entry, where it was and where it is. For an added or removed one, the two are the same."""

    was: Piece
    piece: Piece
    lead: Lead  # How it gets to the agent, or else how it did.


@dataclass(frozen=True)
class Changes:
    added: list[Change]
    moved: list[Change]  # To another file, or to another way of loading, and still within reach.
    removed: list[Change]
    unloaded: list[Change]  # Still in the repo, but out of reach.


def changes_for(before: State, after: State, agent: str, folder: str, edited: Collection[str]) -> Changes:
    """`edited` are the files that differ. Text that left the agent's reach is looked for in those, and in memory."""
    then, now = leads(before, agent, folder), leads(after, agent, folder)
    came: dict[str, deque[Piece]] = defaultdict(deque)
    for piece in _only_in(now, then):
        came[piece.key].append(piece)
    moved, gone = [*_loaded_otherwise(then, now)], []
    for old in _only_in(then, now):
        if came[old.key]:
            new = came[old.key].popleft()
            moved.append(Change(old, new, now[new.path]))
        else:
            gone.append(old)
    added = [Change(new, new, now[new.path]) for pieces in came.values() for new in pieces]
    added = _less_old_documents(added, before, then)

    copies = _first_of({old.key for old in gone}, (piece for lead in now.values() for piece in lead.pieces))
    moved += [Change(old, copy, now[copy.path]) for old in gone if (copy := copies.get(old.key))]
    gone = [old for old in gone if old.key not in copies]

    stranded = _where_now(after, gone, [*sorted(edited), *after.memory.by_name])
    stranded = _less_coincidences(stranded, before, Counter(one.path for one in (*gone, *(one.was for one in moved))))
    removed = [Change(old, old, then[old.path]) for old in gone if old not in stranded]
    unloaded = [Change(old, new, then[old.path]) for old, new in stranded.items()]
    return Changes(*(sorted(some, key=_place) for some in (added, moved, removed, unloaded)))


def _less_old_documents(added: list[Change], before: State, then: Mapping[str, Lead]) -> list[Change]:
    """A new pointer is one added rule. All that the documents behind it already said is not."""
    pointed = {one.piece.path for one in added if one.lead.way is Way.POINTER} - then.keys()
    old = {(piece.path, piece.key) for piece in pieces_in(before, sorted(pointed))}
    return [one for one in added if (one.piece.path, one.piece.key) not in old]


def _less_coincidences(stranded: dict[Piece, Piece], before: State, lost: Counter[str]) -> dict[Piece, Piece]:
    """Of all that a file lost, a few lines may happen to have stood in another too. Those were simply deleted."""
    elsewhere = {old: new for old, new in stranded.items() if old.path != new.path}
    there = {(piece.path, piece.key) for piece in pieces_in(before, (new.path for new in elsewhere.values()))}
    copies = {old: (old.path, new.path) for old, new in elsewhere.items() if (new.path, new.key) in there}
    shared = Counter(copies.values())
    by_chance = {old for old, files in copies.items() if shared[files] < FEW * lost[old.path]}
    return {old: new for old, new in stranded.items() if old not in by_chance}


def _place(change: Change) -> tuple[str, int]:
    return change.piece.path, change.piece.line


def _only_in(these: Mapping[str, Lead], those: Mapping[str, Lead]) -> Iterator[Piece]:
    """File by file, the entries that arrive in `these` and not in `those`."""
    for lead in differing(these, those):
        other = those.get(lead.source.real)
        theirs = Counter(piece.key for piece in (other.pieces if other else ()) if piece.is_entry)
        for piece in (piece for piece in lead.pieces if piece.is_entry):
            theirs[piece.key] -= 1
            if theirs[piece.key] < 0:
                yield piece


def _loaded_otherwise(then: Mapping[str, Lead], now: Mapping[str, Lead]) -> Iterator[Change]:
    """What stayed in a file that is no longer always loaded, or is now, as when an import becomes a link."""
    for path, lead in now.items():
        if path in then and (then[path].way is Way.ALWAYS) != (lead.way is Way.ALWAYS):
            olds = {piece.key: piece for piece in then[path].pieces}
            yield from (Change(olds[new.key], new, lead) for new in lead.pieces if new.is_entry and new.key in olds)


def _where_now(state: State, gone: list[Piece], paths: list[str]) -> dict[Piece, Piece]:
    """In its own file if it is still there, and otherwise in the first of `paths` that has it."""
    own = {(new.path, new.key): new for new in reversed([*pieces_in(state, (old.path for old in gone))])}
    others = _first_of({old.key for old in gone if (old.path, old.key) not in own}, pieces_in(state, paths))
    return {old: new for old in gone if (new := own.get((old.path, old.key)) or others.get(old.key))}


def pieces_in(state: State, paths: Iterable[str]) -> Iterator[Piece]:
    for path in dict.fromkeys(paths):
        if (source := state.site.source(state.root / path)) and source.document:
            yield from pieces_of(source.document)


def _first_of(keys: Collection[str], pieces: Iterable[Piece]) -> dict[str, Piece]:
    """The first entry with each key. It reads no more of `pieces` than it must."""
    found: dict[str, Piece] = {}
    for piece in pieces if keys else ():
        if piece.is_entry and piece.key in keys:
            found.setdefault(piece.key, piece)
            if len(found) == len(keys):
                break
    return found
