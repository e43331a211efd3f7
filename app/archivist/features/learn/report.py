"""What a run says besides its proposals, in the words that the terminal and the browser share, and as JSON."""

from dataclasses import asdict

from archivist.base.json_types import Json
from archivist.compare.display import counted
from archivist.compare.secrets import mask
from archivist.features.learn.actions import Learned
from archivist.features.learn.evidence import quote_json
from archivist.features.learn.repeats import Repeat


def summary_of(learned: Learned) -> str:
    reading = learned.reading
    if not reading.chats:
        period = " from that time" if reading.passed_over else ""
        return f"Found no chats{period} about this repo. Looked in {', '.join(map(str, reading.places))}."
    chats = counted(reading.chats, "chat")
    if reading.new == reading.chats:
        read = f"Read {chats}."
    else:
        read = f"Read what is new in {reading.new:,} of {chats}." if reading.new else f"No change in {chats}."
    left_out = [
        f"{count:,} that {what}"
        for count, what in ((learned.in_memory, "memory already says"), (learned.proposed_before, "came up before"))
        if count
    ]
    outcome = f"Proposed {counted(len(learned.proposed), 'lesson')}" if learned.proposed else "Nothing new to propose"
    return f"{read} {outcome}{', leaving out ' * bool(left_out)}{' and '.join(left_out)}."


def held_back_of(learned: Learned) -> str:
    rules = counted(learned.said_once, "rule was", "rules were")
    return f"{rules} said only once." if learned.said_once else ""


def warnings_of(learned: Learned) -> list[str]:
    lost = f"{learned.store_problem} So the quotes are not kept, and the next run reads the same logs again."
    return [*learned.reading.problems, *([lost] if learned.store_problem else [])]


def report_json(learned: Learned) -> Json:
    reading = learned.reading
    return {
        "more": learned.more,
        "said_once": learned.said_once,
        "said_again": [*map(_repeat_json, learned.repeats)],
        "in_memory": learned.in_memory,
        "proposed_before": learned.proposed_before,
        "chats": reading.chats,
        "chats_read": reading.new,
        "looked_in": [*map(str, reading.places)],
        "warnings": [*map(mask, warnings_of(learned))],
    }


def _repeat_json(repeat: Repeat) -> Json:
    return {
        "path": repeat.path,
        "line": repeat.line,
        "text": mask(repeat.text),
        "quotes": [*map(quote_json, repeat.quotes)],
        "agents": [asdict(loading) for loading in repeat.loadings],
    }
