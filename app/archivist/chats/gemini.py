"""Gemini CLI's sessions. A later line can revise or drop an earlier one, so events are held until the end."""

import os
import re
from collections import OrderedDict
from collections.abc import Iterator
from itertools import count

from archivist.base import limits
from archivist.base.json_types import Json, table, text_at
from archivist.chats.events import INTERRUPTION, REFUSAL, Call, Event, Notice, Prompt
from archivist.chats.records import PROMPT_AT_EACH_END, Parser, ends, parse, seconds, tables, texts

_MOST_HELD = 5000  # Nobody rewinds so far.
_ASIDES = ("<session_context", "<hook_context", "<state_snapshot", "System: ", "This is the Gemini CLI.", "?")
_ATTACHED = r"\n?--- Content from referenced (?:files|context) ---|<hook_context>"


class GeminiParser(Parser):
    def __init__(self, chat: str, cwd: str = "", state: Json | None = None, *, with_calls: bool = False) -> None:
        super().__init__(chat, cwd, state, with_calls=with_calls)
        # By id. A string among the events says how the person stopped the agent.
        self._messages = OrderedDict[str, list[Event | str]]()
        self._unnamed = map("#{}".format, count())

    def feed(self, line: bytes) -> Iterator[Event]:
        """Takes one line, or the whole document of an older log."""
        record = parse(line)
        if "$rewindTo" in record:
            target = text_at(record, "$rewindTo")
            while self._messages and self._messages.popitem()[0] != target:
                pass
        elif "$set" in record or "sessionId" in record:
            self._set(table(record.get("$set", record)))
        elif "$patch" not in record:  # It shortens tools' output, or drops what was compacted.
            self._add(record)
        return self._release(len(self._messages) - _MOST_HELD)

    def finish(self) -> Iterator[Event]:
        return self._release(len(self._messages))

    def _release(self, many: int) -> Iterator[Event]:
        for _ in range(many):
            for event in self._messages.popitem(last=False)[1]:
                if isinstance(event, str):
                    self.state["follows"] = self.state["follows"] or event
                elif not self.state.get("is_subagent"):
                    yield self.placed(event) if isinstance(event, Prompt) else event

    def _set(self, fields: Json) -> None:
        if fields.get("kind") == "subagent":
            self.state["is_subagent"] = True
        if isinstance(fields.get("messages"), list):
            messages = tables(fields["messages"])
            # Compaction shortens the history, but unlike a rewind it takes back nothing that was said.
            if not any("<state_snapshot>" in text for one in messages[:3] for text in texts(one.get("content"))):
                self._messages.clear()
            for message in messages:
                self._add(message)

    def _add(self, message: Json) -> None:
        kind, name = message.get("type"), text_at(message, "id") or next(self._unnamed)
        at = seconds(message.get("timestamp"))
        if kind == "user" and isinstance(message.get("content"), str | list | dict):
            self.state["heard"] = True
            self._messages[name] = list(self._said(message, name, at))
        elif kind in ("info", "warning", "error"):
            is_stop = any(text.startswith("Request cancelled") for text in texts(message.get("content")))
            self._messages[name] = [INTERRUPTION] if is_stop else []
        else:
            self.state["unexplained"] = True
            self._messages[name] = [one for call in tables(message.get("toolCalls")) for one in self._call(call, at)]

    def _said(self, message: Json, name: str, at: float) -> Iterator[Event]:
        if any("functionResponse" in part for part in tables(message["content"])):
            return
        whole = "\n".join(texts(message.get("displayContent")) or texts(message["content"]))
        text = re.split(_ATTACHED, whole, maxsplit=1)[0].strip()
        if text.startswith("/"):
            yield Notice(ends(text, PROMPT_AT_EACH_END))
        elif text and not text.startswith(_ASIDES):
            yield self.words(text, at, (name, at or self.chat))

    def _call(self, call: Json, at: float) -> Iterator[Event | str]:
        tool, arguments = text_at(call, "name"), table(call.get("args"))
        responses = [table(table(part.get("functionResponse")).get("response")) for part in tables(call.get("result"))]
        output = "\n".join(text_at(response, "output", "error") for response in responses)
        if self.with_calls:
            yield Call(tool, arguments)
        if call.get("status") == "cancelled":
            yield REFUSAL if "User denied" in output or "did not allow" in output else INTERRUPTION
        elif tool == "run_shell_command" and not arguments.get("is_background"):
            name, named = text_at(call, "id") or str(at), text_at(arguments, "dir_path", "directory")
            folder = ends(os.path.join(self.state["cwd"], named), limits.PATH_CHARACTERS) if named else ""
            self.start(name, text_at(arguments, "command"), at, folder or self.state["cwd"])
            codes = re.findall(r"(?m)^Exit Code: (\d{1,10})$", output[-500:])
            status = int(codes[-1]) if codes else 0 if call.get("status") == "success" else None
            yield from self.end(name, status, output)
