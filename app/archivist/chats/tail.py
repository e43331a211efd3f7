"""The last turn of a chat, from the end of its log."""

import os
from typing import NamedTuple

from archivist.base import limits
from archivist.chats.events import CLAUDE, CODEX, GEMINI, Event, Notice, Prompt
from archivist.chats.files import lines, open_log
from archivist.chats.formats import PARSERS
from archivist.chats.records import parse

_WINDOWS = (limits.MIB // 16, limits.MIB // 2, 2 * limits.MIB)  # Most turns lie within the first.


class Turn(NamedTuple):
    key: str  # Equal for two sightings of one turn, as long as its start is in sight.
    events: list[Event]
    has_start: bool  # Whether the first event is the Prompt or Notice that began it.


def last_turn(path: str) -> Turn | None:
    """In any agent's log. None if it cannot be read, or shows nothing."""
    turn = None
    try:
        path = os.path.realpath(path)
        size = os.path.getsize(path)
        for window in _WINDOWS:
            turn = _last_turn_from(path, max(size - window, 0))
            if window >= size or (turn and turn.has_start):
                break
    except (OSError, ValueError):
        return None
    return turn


def _last_turn_from(path: str, start: int) -> Turn | None:
    found: list[tuple[str, Event]] = []
    with open_log(path) as file:
        first = file.readline(limits.MIB)
        agent = _agent_of(first)
        parser = PARSERS[agent]("", with_calls=True)
        if agent == CODEX:
            list(parser.feed(first))  # It says who drives the chat.
        offset = file.seek(start)
        for line, size in lines(file):
            found += [(f"at-{offset}", event) for event in parser.feed(line)]
            offset += size
    found += [(event.key if isinstance(event, Prompt) else f"at-{offset}", event) for event in parser.finish()]
    starts = [index for index, (_, event) in enumerate(found) if _begins_turn(event)]
    if starts:
        return Turn(found[starts[-1]][0], [event for _, event in found[starts[-1] :]], has_start=True)
    return Turn(f"before-{found[-1][0]}", [event for _, event in found], has_start=False) if found else None


def _agent_of(first_line: bytes) -> str:
    record = parse(first_line)
    is_geminis = "projectHash" in record or "startTime" in record or {"id", "content"} <= record.keys()
    return CODEX if "payload" in record else GEMINI if is_geminis else CLAUDE


def _begins_turn(event: Event) -> bool:
    return isinstance(event, Notice) or (isinstance(event, Prompt) and not event.mid_turn)
