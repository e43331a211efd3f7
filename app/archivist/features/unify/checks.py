"""What would be wrong with a layout, and which file's part in it is the cause."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from archivist.compare.display import quote
from archivist.compare.gist import plain_text
from archivist.features.unify.layout import Layout, Share
from archivist.memory.delivery.leads import leads
from archivist.memory.delivery.losses import loaded_twice, lost
from archivist.memory.delivery.pieces import Piece
from archivist.memory.delivery.state import State, is_within
from archivist.memory.loading.run import folder_served
from archivist.memory.scopes import rule_home
from archivist.review.safety import name_of


@dataclass(frozen=True)
class Fault:
    path: str  # The file that must take a smaller part.
    why: str


def faults_of(layout: Layout, before: State, after: State) -> Iterator[Fault]:
    yield from _overflows(layout, before, after)
    yield from _circles(layout)
    yield from _losses(layout, before, after)
    yield from _repeats(layout, before, after)


def _overflows(layout: Layout, before: State, after: State) -> Iterator[Fault]:
    for folder in sorted(after.folders):
        then, now = (state.given("codex", folder).budget for state in (before, after))
        if then and now and now.wanted > max(now.limit, then.wanted):
            givers = [share for share in layout.shares if share.fates.moved and is_within(folder, share.folder.path)]
            if share := max(givers, key=_dispensability, default=None):
                where = f" in {folder}/" if folder else ""
                yield Fault(
                    share.donor.path,
                    f"Codex reads only {now.limit:,} bytes, and would need {now.wanted:,}{where}. "
                    f"Make room with `archivist slim {share.donor.path}`, and unify again.",
                )


def _dispensability(share: Share) -> tuple[int, bool, int]:
    """The root's main files are the last to keep their rules to themselves."""
    size = sum(len(node.text.encode()) for node in share.fates.moved)
    return len(share.folder.path), rule_home(share.donor.path) is not None, size


def _circles(layout: Layout) -> Iterator[Fault]:
    for share in layout.shares:
        source = share.folder.source
        dropped = {node.line for node in layout.dropped if node.document is source}
        names = [f"@{prefix}{name.rpartition('/')[2]}" for name in share.donor.names for prefix in ("", "./")]
        imports = (entry for entry in source.entries if entry.line not in dropped and entry.text in names)
        if share.lead.startswith("@") and any(imports):
            yield Fault(share.donor.path, f"{source.path} imports it, and it has text that must stay.")


def _losses(layout: Layout, before: State, after: State) -> Iterator[Fault]:
    """A heading may give way to another, and a rule to one that differs in emphasis, case or its final stop."""

    @cache
    def wordings(agent: str, folder: str) -> set[str]:
        return {plain_text(piece.key) for lead in leads(after, agent, folder).values() for piece in lead.pieces}

    dropped = {(node.document.path, node.line) for node in layout.dropped}
    for agent, pieces in lost(before, after).items():
        for piece in pieces:
            is_meant = (piece.path, piece.line) in dropped or _is_heading(before, piece)
            if not is_meant and plain_text(piece.key) not in wordings(agent, folder_served(piece.path)):
                yield Fault(_cause(layout, agent, piece), f"{name_of(agent)} would lose {quote(piece.text, 60)}.")


def _is_heading(state: State, piece: Piece) -> bool:
    source = None if piece.is_entry else state.site.source(state.root / piece.path)
    headings = source.document.headings if source and source.document else ()
    return any(heading.line <= piece.line <= heading.end_line for heading in headings)


def _repeats(layout: Layout, before: State, after: State) -> Iterator[Fault]:
    """Text that stays in an agent's file is there for what stands around it, as a lead-in or a step is."""
    staying = {
        (share.donor.path, node.passage.entry.text)
        for share in layout.shares
        for node in share.fates.staying
        if node.passage and not node.is_protected
    }
    for folder in sorted({folder_served(path) for path in layout.rewrites}):
        for agent in sorted(before.agents):
            known = {second.key for _, second in loaded_twice(before, agent, folder)}
            for pair in loaded_twice(after, agent, folder):
                is_here = all(folder_served(piece.path) == folder for piece in pair) or not folder
                is_context = any((piece.path, piece.text) in staying for piece in pair)
                if is_here and not is_context and pair[1].key not in known and not _is_import(pair[1]):
                    places = " and ".join(dict.fromkeys(piece.path for piece in pair))
                    why = f"{name_of(agent)} would load {quote(pair[1].text, 60)} twice, from {places}."
                    yield Fault(_cause(layout, agent, *pair), why)


def _is_import(piece: Piece) -> bool:
    return piece.text.startswith("@") and len(piece.text.split()) == 1


def _cause(layout: Layout, agent: str, *pieces: Piece) -> str:
    """The file that holds the text, or else moved it, or else is the agent's way to the source."""
    paths, texts = {piece.path for piece in pieces}, {piece.text for piece in pieces}
    folders = {folder_served(path) for path in paths}

    def guilt(share: Share) -> tuple[bool, ...]:
        has_moved = any(node.text in texts for node in share.fates.moved)
        return share.donor.path in paths, has_moved, agent in share.donor.agents, share.folder.path in folders

    suspects = [share for share in layout.shares if share.donor.path in layout.rewrites]
    return max(suspects, key=guilt).donor.path if suspects else ""
