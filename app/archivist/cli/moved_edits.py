"""How `edits` shows text that moved."""

from archivist.compare.display import counted
from archivist.compare.secrets import mask
from archivist.inbox.serialise import diff_json
from archivist.inbox.unreviewed.cards import MoveCard
from archivist.inbox.unreviewed.moves import text_of
from archivist.review.preview import diff_file
from archivist.store.changes import FileChange
from archivist.ui.terminal.diffs import INDENT
from archivist.ui.terminal.output import say, styled, write


def print_move(card: MoveCard) -> None:
    move = card.item
    source = " > ".join(filter(None, (move.path + " (deleted)" * move.deletes_file, move.title)))
    target = " > ".join(filter(None, (move.to, move.new_section)))
    size = "reworded on the way" if move.is_reworded else counted(len(move.entries), "entry", "entries")
    write(f"{styled(f'{move.id} {move.kind}', 'cyan', bold=True)}  {styled(f'{source} → {target} ({size})')}")
    for reach in card.reach:
        say(
            f"{INDENT}{reach.label}: {', '.join(reach.names)}. {reach.reason}".rstrip(),
            "red" if reach.is_lost else None,
        )
    if card.note:
        say(f"{INDENT}{card.note}", "yellow")
    for path, differences in move.differences_by_file.items():
        say(f"{INDENT}In {path}:", dim=True)
        for one in differences:
            for sign, colour, text in (("-", "red", one.old_text), ("+", "green", one.new_text)):
                for line in mask(text).splitlines():
                    say(f"{INDENT}{sign} {line}", colour)


def move_json(card: MoveCard) -> dict[str, object]:
    """With the fields of any other edit, which speak of the source."""
    move = card.item
    ends = (
        FileChange(move.path, f"{text_of(move.left)}\n".encode(), b""),
        FileChange(move.to, b"", f"{move.text}\n".encode()),
    )
    return {
        "what": "move",
        "path": move.path,
        "section": mask(move.title),
        "line": None,
        "old": mask(text_of(move.left)),
        "new": mask(move.text),
        "diff": "".join(diff_json(diff_file(end))["diff"] for end in ends),
        "entries": len(move.entries),
        "to": {"path": move.to, "section": mask(move.new_section), "line": move.arrived[0].line},
        "reach": [
            {"agent": agent, "way": reach.way, "reason": mask(reach.reason)}
            for reach in card.reach
            for agent in reach.agents
        ],
        "differences": [
            {"path": one.path, "old": mask(one.old_text), "new": mask(one.new_text)} for one in move.differences
        ],
    }
