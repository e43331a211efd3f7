"""`archivist hook`: one event from standard input, one reply on standard output, and always exit status 0."""

import json
import os
import sys

from archivist.base import limits
from archivist.features.agents.hooks import replies
from archivist.features.agents.hooks.events import AGENTS, Event, Fields

_DRAINED_MIB = 256


def run(arguments: list[str]) -> None:
    agent, data, event = _agent(arguments), b"", None
    try:
        data = _read_input()
        event = Event(_parse(data), agent if agent in AGENTS else None)
        if agent not in (None, *AGENTS):
            raise ValueError(f"--agent must be one of {', '.join(AGENTS)}")
        from archivist.features.agents.hooks.answer import answer  # Here, a broken installation too gets a reply.

        reply = answer(event.fields, agent, "--guard" in arguments)
    except BaseException as error:  # Copilot CLI denies the tool call on any exit status but 0.
        reply = replies.no_objection(event) if event else replies.no_objection_to_unread(data, agent)
        _write(2, f"archivist hook did nothing: {type(error).__name__}: {ascii(str(error))[1:-1][:200]}")
    _write(1, json.dumps(reply))


def _read_input() -> bytes:
    if sys.stdin.isatty():
        raise ValueError("it expects a client's event as JSON on standard input")
    data = sys.stdin.buffer.read(limits.REQUEST_BYTES + 1)
    if len(data) > limits.REQUEST_BYTES:
        for _ in range(_DRAINED_MIB):  # Leaving it unread would break the client's pipe, but it may never end.
            if not sys.stdin.buffer.read(limits.MIB):
                break
    return data


def _parse(data: bytes) -> Fields:
    if len(data) > limits.REQUEST_BYTES:
        raise ValueError(f"the event is over the limit of {limits.REQUEST_BYTES // limits.MIB} MiB")
    fields = json.loads(data)
    if not isinstance(fields, dict):
        raise ValueError("the event is not a JSON object")
    return fields


def _agent(arguments: list[str]) -> str | None:
    """Other options are passed over: a usage error exits with 2, which clients take as an order to block."""
    words = [word for argument in arguments for word in argument.split("=", 1)]
    return words[words.index("--agent") + 1] if "--agent" in words[:-1] else None


def _write(descriptor: int, line: str) -> None:
    # Unbuffered, since a closed pipe would otherwise fail again as Python exits, and change the exit status.
    try:
        os.write(descriptor, f"{line}\n".encode())
    except OSError:
        return
