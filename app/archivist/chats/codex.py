"""Codex's rollouts, in the legacy form and the paginated one."""

import os
import re
import shlex
from collections.abc import Iterator

from archivist.base import limits
from archivist.base.json_types import Json, table, text_at
from archivist.chats.events import INTERRUPTION, REFUSAL, Call, Event, Notice
from archivist.chats.records import Parser, digest, ends, parse, seconds, texts

_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
_SHELLS = ("shell", "shell_command", "exec_command", "container.exec")
_BOOKKEEPING = ("session_meta", "turn_context", "event_msg", "response_item", "compacted", "world_state")
_REQUEST = "## My request for Codex:"  # Editors put their context before it.
_ASIDES = ("<hook_prompt", "<environment_context", "<user_instructions", "# AGENTS.md instructions", "<turn_aborted")
_NOTICES = ("<subagent_notification", "<user_shell_command", "<user_action", "<skill", "<heartbeat", "Automation:")
_WANTED = rb'"(?:session_meta|turn_context|user_message|UserMessage|CommandExecution|turn_aborted|task_\w+|\w+_call)"'
_STATUS = r"(?m)^(?:Process exited with code|Exit code:) (-?\d{1,10})$"


class CodexParser(Parser):
    def feed(self, line: bytes) -> Iterator[Event]:
        if self._is_idle(line):
            return
        record = parse(line)
        kind, payload, at = record.get("type"), table(record.get("payload")), seconds(record.get("timestamp"))
        if kind == "session_meta":
            self._begin(payload)
        elif kind == "turn_context":
            self.move_to(payload)
        elif kind == "event_msg":
            yield from self._event(payload, at)
        elif kind == "response_item":
            yield from self._response(payload, at)
        elif kind not in _BOOKKEEPING:
            self.state["unexplained"] = True

    def _is_idle(self, line: bytes) -> bool:
        """Whether it can go unparsed, as most of a log can. A record says what it is before what it holds."""
        head = line[:600]
        if not self.state["heard"] or b'"payload"' not in head or re.search(_WANTED, head):
            return False
        if b'_call_output"' in head:
            return b"rejected by user" not in line and not self.ends_a_command(line)
        return head.count(b'"type"') > (2 if b'"item_completed"' in head else 1)

    def _begin(self, meta: Json) -> None:
        if "origin" not in self.state:
            self.state["is_driven"] = is_driven(meta)
            self.move_to(meta)
        # A fork copies its parent's records with new times, this one included, so the last names the first chat.
        self.state["origin"] = digest(text_at(meta, "forked_from_id", "id") or self.chat)

    def _event(self, payload: Json, at: float) -> Iterator[Event]:
        kind, item = payload.get("type"), table(payload.get("item"))
        if kind == "user_message" and isinstance(payload.get("message"), str):
            yield from self._said(payload["message"], at)
        elif kind == "item_completed" and item.get("type") == "UserMessage":
            yield from self._said("\n".join(texts(item.get("content"))), at)
        elif kind == "item_completed" and item.get("type") == "CommandExecution":
            yield from self._execution(item, at)
        elif kind in ("task_started", "task_complete", "turn_aborted"):
            self.state["turn"] = "started" if kind == "task_started" else ""
            if payload.get("reason") == "interrupted":
                self.state["follows"] = self.state["follows"] or INTERRUPTION

    def _said(self, text: str, at: float) -> Iterator[Event]:
        self.state["heard"] = True
        text = text.rpartition(_REQUEST)[2].strip()
        if text.startswith(_ASIDES):
            return
        mid_turn = self.state.get("turn") == "prompted"
        self.state["turn"] = self.state.get("turn") and "prompted"
        if text and not text.startswith(_NOTICES) and not self.state.get("is_driven"):
            self.state["prompts"] = self.state.get("prompts", 0) + 1
            identity = (self.state.get("origin", self.chat), self.state["prompts"])
            yield self.prompt(text, at, identity, mid_turn=mid_turn)
        elif not mid_turn:
            yield Notice()

    def _execution(self, item: Json, at: float) -> Iterator[Event]:
        call, status = text_at(item, "id") or str(at), item.get("exit_code")
        self.state |= {"has_executions": True, "waiting": {}}  # These tell all that the calls would.
        if item.get("status") == "declined":
            self.state["follows"] = REFUSAL
        elif type(status) is int and item.get("source") != "user_shell":
            self.start(call, _script(item.get("command")), at, self._folder(text_at(item, "cwd")))
            yield from self.end(call, status, text_at(item, "aggregated_output", "stderr", "stdout"))

    def _response(self, payload: Json, at: float) -> Iterator[Event]:
        kind, call = payload.get("type"), text_at(payload, "call_id")
        if kind in _CALLS or payload.get("role") == "assistant":
            self.state["unexplained"] = True
        if kind in _CALLS:
            tool = text_at(payload, "name") or "shell"
            arguments = payload.get("input") or payload.get("action") or parse(text_at(payload, "arguments"))
            if self.with_calls:
                yield Call(tool, arguments)
            if tool in _SHELLS and "has_executions" not in self.state:
                fields = table(arguments)
                folder = self._folder(text_at(fields, "workdir", "working_directory"))
                self.start(call, _script(fields.get("command") or fields.get("cmd")), at, folder)
        elif kind in ("function_call_output", "custom_tool_call_output"):
            status, output = _outcome("\n".join(texts(payload.get("output"))))
            if status is None and "rejected by user" in output[:200]:
                self.state["follows"] = REFUSAL
            yield from self.end(call, status, output)

    def _folder(self, named: str) -> str:
        if named.startswith("file://"):
            from urllib.parse import unquote

            named = re.sub(r"^/(?=[A-Za-z]:)", "", unquote(named.removeprefix("file://")))
        cwd: str = self.state["cwd"]
        return ends(os.path.join(cwd, named), limits.PATH_CHARACTERS) if named else cwd


def is_driven(meta: Json) -> bool:
    """Whether a program or another agent wrote this chat's prompts."""
    source = meta.get("source")
    return source in ("exec", "mcp") or "subagent" in table(source) or meta.get("originator") == "codex_exec"


def _script(command: object) -> str:
    """What the agent typed, without the shell that was started for it."""
    if not isinstance(command, list):
        return command if isinstance(command, str) else ""
    words = [word for word in command if isinstance(word, str)]
    is_wrapped = len(words) > 2 and words[-2].lower() in ("-c", "-lc", "-command", "/c")
    if is_wrapped and re.search(r"(?i)(?:sh|powershell|cmd)(?:\.exe)?$", words[0][-20:]):
        return words[-1]
    return shlex.join(words)


def _outcome(text: str) -> tuple[int | None, str]:
    if text.startswith("{"):
        fields = parse(text)
        status = table(fields.get("metadata")).get("exit_code")
        return status if type(status) is int else None, text_at(fields, "output")
    header, _, output = text.partition("\nOutput:")
    found = re.search(_STATUS, header[:500])
    return (int(found[1]), output.removeprefix("\n")) if found else (None, text)
