"""Taking values out of records that may hold anything, and what the formats' parsers share."""

import json
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from hashlib import blake2b

from archivist.base import limits
from archivist.base.json_types import Json, table, text_at
from archivist.chats.events import Event, Prompt, Run

PROMPT_AT_EACH_END = 10_000
_OUTPUT_AT_EACH_END = 600
_COMMAND_CHARACTERS = 2000
_MOST_WAITING = 50
_UNIQUE_ID = 20  # A shorter one, such as "call_1", may come again in another chat.
_LAST_SECOND = 253_370_764_800  # The start of the year 9999, beyond which no date can be shown.
_SURROGATE = "[\ud800-\udfff]"


def parse(line: bytes | str) -> Json:
    """Empty for anything but a JSON object."""
    try:
        return table(json.loads(line if isinstance(line, str) else line.decode("utf-8-sig", "replace")))
    except (ValueError, RecursionError):
        return {}


def tables(value: object) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def texts(content: object) -> list[str]:
    """The text in a message's content, which is a string or a list of blocks."""
    blocks = content if isinstance(content, list) else [content]
    return [text for block in blocks if (text := block if isinstance(block, str) else text_at(table(block), "text"))]


def seconds(value: object) -> float:
    """From ISO 8601, or from milliseconds since 1970."""
    try:
        if isinstance(value, str):
            moment = datetime.fromisoformat(value)
            found = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
        else:
            found = value / 1000 if isinstance(value, int | float) else 0
    except (ValueError, OverflowError):
        return 0
    return found if 0 < found < _LAST_SECOND else 0


def digest(*parts: object) -> str:
    return blake2b("\0".join(map(str, parts)).encode(errors="replace"), digest_size=8).hexdigest()


def ends(text: str, each: int) -> str:
    """The start and the end of a text, with nothing that UTF-8 cannot hold."""
    if len(text) > 2 * each:
        text = f"{text[:each]}\n…\n{text[-each:]}"
    return text if text.isascii() else re.sub(_SURROGATE, "\ufffd", text)


class Parser:
    """Turns the lines of one log into events. Its `state` is JSON, so a later run can go on from there."""

    def __init__(self, chat: str, cwd: str = "", state: Json | None = None, *, with_calls: bool = False) -> None:
        self.chat = chat
        self.with_calls = with_calls
        self.state: Json = {"cwd": cwd, "follows": "", "heard": False, "unexplained": False}
        # Commands that have no result yet, and prompts that the agent has yet to be given or to answer.
        self.state |= {"waiting": {}, "queue": [], "taken": []}
        self.state |= json.loads(json.dumps(state or {}))

    def feed(self, line: bytes) -> Iterator[Event]:
        raise NotImplementedError

    def finish(self) -> Iterator[Event]:
        """The events that were held back because a later line might have revised them."""
        return iter(())

    @property
    def is_understood(self) -> bool:
        """False if there were replies or unknown records, and yet nothing in the form that a prompt takes."""
        return bool(self.state["heard"] or not self.state["unexplained"])

    def masked_state(self) -> Json:
        from archivist.compare.secrets import mask  # Late, since a hook stores no state.

        waiting = {call: [mask(command), *rest] for call, (command, *rest) in self.state["waiting"].items()}
        queues = {name: [[mask(text), at] for text, at in self.state[name]] for name in ("queue", "taken")}
        return self.state | {"waiting": waiting} | queues

    def prompt(self, text: str, at: float, identity: object, *, mid_turn: bool = False) -> Prompt:
        return self.placed(self.words(text, at, identity)._replace(mid_turn=mid_turn))

    def words(self, text: str, at: float, identity: object) -> Prompt:
        text = ends(text.strip(), PROMPT_AT_EACH_END)
        return Prompt(text, at, self.state["cwd"], digest(identity, text), self.chat)

    def placed(self, prompt: Prompt) -> Prompt:
        """As the next thing that the person said, perhaps after stopping the agent."""
        follows, self.state["follows"] = self.state["follows"], ""
        return prompt._replace(follows=follows)

    def start(self, call: str, command: str, at: float, cwd: str) -> None:
        """Notes a shell command, whose result comes in a later record."""
        waiting = self.state["waiting"]
        if call and command and len(command) <= _COMMAND_CHARACTERS:
            waiting[ends(call, 100)] = [ends(command, _COMMAND_CHARACTERS), at, cwd]
        if len(waiting) > _MOST_WAITING:
            del waiting[next(iter(waiting))]

    def ends_a_command(self, line: bytes) -> bool:
        return any(call.encode() in line for call in self.state["waiting"])

    def end(self, call: str, status: int | None, output: str) -> Iterator[Run]:
        """A command with no status was refused, interrupted or left running."""
        if (started := self.state["waiting"].pop(ends(call, 100), None)) and status is not None:
            command, at, cwd = started
            yield Run(
                command,
                status,
                ends(output, _OUTPUT_AT_EACH_END),
                at,
                cwd,
                digest(call, at if len(call) < _UNIQUE_ID else ""),
            )

    def move_to(self, record: Json) -> None:
        if cwd := text_at(record, "cwd"):
            self.state["cwd"] = ends(cwd, limits.PATH_CHARACTERS)
