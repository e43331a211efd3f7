"""What an agent loads in one folder of a repo."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from archivist.base.encoding import split_lines, strip_ending
from archivist.base.errors import BadInputError, NotFoundError
from archivist.compare.secrets import mask
from archivist.memory.discovery import discover
from archivist.memory.kinds import is_writable_kind
from archivist.memory.loading.descriptions import load_with_descriptions
from archivist.memory.loading.result import Context, Description, Item
from archivist.memory.loading.run import folder_served
from archivist.memory.loading.site import Site

_LINES_AROUND = 2
_LINE_CHARACTERS = 120


@dataclass(frozen=True, slots=True)
class CutLine:
    """A line near a cut, as the part that arrives and the part that does not."""

    number: int
    kept: str
    lost: str
    holds_cut: bool


def context_of(
    root: Path, agent: str, folder: str | Path, home: Path | None, known: Iterable[str] | None = None
) -> Context:
    """`folder` is absolute or repo-relative. `known` names the repo's memory files, for a caller that has them."""
    known = discover(root, with_on_demand=False).names if known is None else known
    return load_with_descriptions(agent, Site(root, home, tuple(known)), working_folder(root, folder))


def working_folder(root: Path, folder: str | Path) -> Path:
    try:
        real = Path(os.path.realpath(root / folder))
    except ValueError:
        raise BadInputError("The folder's name holds a character that no name can.") from None
    # At a loop of links, `realpath` leaves the rest of the path unresolved.
    if not real.is_relative_to(root) or any(map(os.path.islink, (real, *real.parents))):
        raise BadInputError(f"{folder} is outside the repo.", "Name a folder inside it.")
    if not os.path.isdir(real) or ".git" in real.relative_to(root).parts:
        raise NotFoundError(f"{folder} is not a folder of the repo.")
    return real


def folders_with_memory(known: Iterable[str]) -> list[str]:
    """The folders in which an agent could load something different. The root is the empty name."""
    return sorted({"", *map(folder_served, known)})


def lines_around_cut(item: Item) -> list[CutLine]:
    """Empty for a file that is not Markdown, since a repo's settings can name any file as instructions."""
    line, source = item.cut_line, item.source
    if item.cut_at is None or line is None or not is_writable_kind(source.real):
        return []
    plain, masked = split_lines(source.text), split_lines(mask(source.text))
    column = len(source.text_before(item.cut_at)) - sum(map(len, plain[: line - 1]))
    shown = []
    for number in range(max(line - _LINES_AROUND, 1), min(line + _LINES_AROUND, len(masked)) + 1):
        text = strip_ending(masked[number - 1])
        # Masking comes first, because half of a secret would not be recognised.
        at = len(text) if number < line else 0 if number > line else min(column, len(text))
        kept, lost = text[:at], text[at:]
        kept = kept if len(kept) <= _LINE_CHARACTERS else "…" + kept[-_LINE_CHARACTERS:]
        lost = lost if len(lost) <= _LINE_CHARACTERS else lost[:_LINE_CHARACTERS] + "…"
        shown.append(CutLine(number, kept, lost, number == line))
    return shown


def context_json(root: Path, context: Context) -> dict[str, object]:
    budget = context.budget
    return {
        "repo": str(root),
        "agent": context.agent,
        "cwd": context.folder or ".",
        "files": [_item_json(item) for item in context.items],
        "loaded_bytes": context.loaded_bytes,
        "tokens": context.tokens,
        "descriptions": [_description_json(description) for description in context.descriptions],
        "description_tokens": context.description_tokens,
        "budget": budget and {"bytes": budget.limit, "wanted_bytes": budget.wanted},
        "notes": [mask(note) for note in context.notes],
    }


def _description_json(description: Description) -> dict[str, object]:
    return {
        "path": mask(description.path),
        "kind": description.kind,
        "name": mask(description.name),
        "listed": not description.unlisted,
        "tokens": description.tokens,
        "reason": mask(description.unlisted),
    }


def _item_json(item: Item) -> dict[str, object]:
    lost = [{"line": entry.line, "text": mask(entry.text)} for entry in item.lost_entries]
    return {
        "path": mask(item.source.path),
        "loaded": item.is_loaded,
        "bytes": item.source.size,
        "loaded_bytes": item.loaded_bytes,
        "reason": mask(item.reason),
        "status": item.status,
        "real_path": mask(item.source.real),
        "imported_by": item.importer and mask(item.importer.path),
        "cut_line": item.cut_line,
        "lost_entries": lost,
    }
