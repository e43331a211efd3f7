"""Playing each client's part: its events, its transcript, and how it reads a reply."""

import json
from itertools import count

from archivist.features.agents.hooks import events
from archivist.features.agents.hooks.answer import answer

SHELLS = {"claude": "Bash", "codex": "Bash", "gemini": "run_shell_command", "cursor": "Shell", "copilot": "Bash"}
EDITORS = {"claude": "Edit", "gemini": "replace", "cursor": "Write"}
DELEGATES = {"claude": "Agent", "codex": "spawn_agent", "gemini": "invoke_agent", "cursor": "Task"}
CLAUDES = events.MOMENTS["claude"]


def no_objection(agent, moment):
    verdicts = {events.BEFORE_TOOL: {"permission": "allow"}, events.PROMPT: {"continue": True}}
    return verdicts.get(moment, {}) if agent == "cursor" else {}


def shell_call(agent, command):
    return SHELLS[agent], {"command": command}


def edit_call(agent, path):
    if agent == "codex":
        return "apply_patch", {"command": f"*** Begin Patch\n*** Update File: {path}\n@@\n-a\n+b\n*** End Patch"}
    return EDITORS[agent], {"file_path": str(path)}


class Chat:
    """Sends only the events that set-up registers."""

    def __init__(self, agent, root, transcript, name="chat", settings_of=None):
        self.agent, self.root, self.transcript, self.name = agent, root, transcript, name
        self.owner = settings_of or agent
        self.ids = count()

    def event(self, moment, **fields):
        (name,) = (name for name, marks in events.MOMENTS.get(self.agent, CLAUDES).items() if marks == moment)
        common = {"hook_event_name": name, "transcript_path": str(self.transcript)}
        if self.agent == "cursor":
            return {**common, "conversation_id": self.name, "workspace_roots": [str(self.root)], **fields}
        own = {"turn_id": "turn"} if self.agent == "codex" and moment != events.START else {}
        own |= {"timestamp": "2026-10-01T10:00:00Z"} if self.agent in ("copilot", "gemini") else {}
        return {**common, **own, "session_id": self.name, "cwd": str(self.root), **fields}

    def send(self, moment, **fields):
        event = self.event(moment, **fields)
        registered = {events.MOMENTS[self.owner][name] for name, _ in events.hook_entries(self.owner, guard=True)}
        reply = answer(event, self.owner, guard=True) if moment in registered else {}
        return {} if reply == no_objection(self.agent, moment) else reply

    def record(self, role, content, **fields):
        line = {"type": role, "message": {"role": role, "content": content}, "uuid": f"u{next(self.ids)}", **fields}
        if self.agent == "claude":
            with self.transcript.open("a", encoding="utf-8") as file:
                file.write(json.dumps(line) + "\n")

    def prompt(self, text="Fix the build"):
        self.record("user", text)
        assert self.send(events.PROMPT, prompt=text) == {}

    def call(self, tool, arguments, result="ok"):
        self.record("assistant", [{"type": "tool_use", "name": tool, "input": arguments}])
        self.record("user", [{"type": "tool_result", "content": result}])
        assert self.send(events.AFTER_TOOL, tool_name=tool, tool_input=arguments) == {}

    def work(self, calls=10, result="ok"):
        for _ in range(calls):
            self.call(*shell_call(self.agent, "ls"), result)

    def start(self, source="startup"):
        reply = self.send(events.START, source=source)
        if not reply or self.agent == "cursor":
            return reply.get("additional_context", "")
        assert reply["hookSpecificOutput"]["hookEventName"] == "SessionStart"
        return reply["hookSpecificOutput"]["additionalContext"]

    def stop(self, **fields):
        """The reminder, or nothing. No loop flag is sent unless the test gives one."""
        reply = self.send(events.STOP, **fields)
        if not reply or self.agent == "cursor":
            return reply.get("followup_message", "")
        if self.agent == "claude":
            assert reply["hookSpecificOutput"]["hookEventName"] == "Stop"
            return reply["hookSpecificOutput"]["additionalContext"]
        assert reply["decision"] == ("deny" if self.agent == "gemini" else "block")
        return reply["reason"]

    def refusal(self, tool, arguments):
        reply = self.send(events.BEFORE_TOOL, tool_name=tool, tool_input=arguments)
        if not reply:
            return ""
        decision, reason = {"cursor": ("permission", "agent_message"), "gemini": ("decision", "reason")}.get(
            self.agent, ("permissionDecision", "permissionDecisionReason")
        )
        reply = reply.get("hookSpecificOutput", reply)
        assert reply[decision] == "deny"
        return reply[reason]
