"""Invented chat logs. `write(home, agent, cwd, steps)` takes the same steps for every agent.

A step is a string, which the person says, a `Ran`, `INTERRUPT`, or a dict that is written as it is.
"""

import json
import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

AGENTS = ("claude", "codex", "codex-legacy", "gemini")
START = datetime(2026, 3, 2, 9, tzinfo=UTC)
INTERRUPT = object()


@dataclass(frozen=True)
class Ran:
    command: str
    status: int = 0
    output: str = ""


def write(home, agent, cwd, steps, chat="one", start=START):
    """Writes the log where the agent keeps it under this home folder, and returns its path. A step takes a minute."""
    path = log_path(Path(home), agent, str(cwd), chat)
    path.parent.mkdir(parents=True, exist_ok=True)
    if agent == "gemini":
        (path.parent.parent / ".project_root").write_text(str(cwd), encoding="utf-8")
    path.write_text(as_lines(records(agent, cwd, steps, chat, start)), encoding="utf-8")
    return path


def log_path(home, agent, cwd, chat):
    project = re.sub(r"[^A-Za-z0-9]", "-", cwd)
    if agent == "claude":
        return home / ".claude/projects" / project / f"{chat}.jsonl"
    if agent == "gemini":
        return home / ".gemini/tmp" / project / "chats" / f"session-{chat}.jsonl"
    return home / ".codex/sessions/2026/03/02" / f"rollout-{chat}.jsonl"


def as_lines(found):
    return "".join(json.dumps(record, separators=(",", ":")) + "\n" for record in found)


def records(agent, cwd, steps, chat="one", start=START):
    """With further steps, the earlier records stay the same, so writing again is like appending."""
    cwd, found = str(cwd), []
    if agent == "gemini":
        found.append({"sessionId": chat, "projectHash": "0" * 64, "startTime": stamp(start), "kind": "main"})
    elif agent != "claude":
        found.append(codex("session_meta", stamp(start), id=chat, cwd=cwd, source="cli"))
    build = {"claude": _claude, "codex": _paginated, "codex-legacy": _legacy, "gemini": _gemini}[agent]
    for index, step in enumerate(steps):
        at = stamp(start + timedelta(minutes=index))
        found += [step] if isinstance(step, dict) else build(step, f"{chat}-{index}", at, cwd)
    return found


def stamp(moment):
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def claude(kind, content, **fields):
    return {"isSidechain": False, "type": kind, "message": {"role": kind, "content": content}, **fields}


def codex(kind, at="2026-03-02T09:00:00.000Z", **payload):
    return {"timestamp": at, "type": kind, "payload": payload}


def _claude(step, name, at, cwd):
    fields = {"uuid": name, "timestamp": at, "cwd": cwd}
    if step is INTERRUPT:
        return [claude("user", [{"type": "text", "text": "[Request interrupted by user]"}], **fields)]
    if isinstance(step, str):
        return [claude("user", step, **fields), claude("assistant", [{"type": "text", "text": "Done."}], **fields)]
    call = {"type": "tool_use", "id": name, "name": "Bash", "input": {"command": step.command}}
    output = f"Exit code {step.status}\n{step.output}" if step.status else step.output
    result = {"tool_use_id": name, "type": "tool_result", "content": output, "is_error": bool(step.status)}
    return [claude("assistant", [call], **fields), claude("user", [result], **fields)]


def _legacy(step, name, at, cwd):
    if step is INTERRUPT:
        return [codex("event_msg", at, type="turn_aborted", reason="interrupted")]
    if isinstance(step, str):
        return [
            codex("response_item", at, type="message", role="user", content=[{"type": "input_text", "text": step}]),
            codex("event_msg", at, type="user_message", message=step),
            codex("response_item", at, type="message", role="assistant", content=[]),
        ]
    arguments = json.dumps({"cmd": step.command, "workdir": cwd})
    output = f"Wall time: 0.1 seconds\nProcess exited with code {step.status}\nOutput:\n{step.output}"
    return [
        codex("response_item", at, type="function_call", name="exec_command", arguments=arguments, call_id=name),
        codex("response_item", at, type="function_call_output", call_id=name, output=output),
    ]


def _paginated(step, name, at, cwd):
    found = _legacy(step, name, at, cwd)
    if isinstance(step, str):
        item = {"type": "UserMessage", "id": name, "content": [{"type": "text", "text": step}]}
        found[1] = codex("event_msg", at, type="item_completed", item=item)
    elif step is not INTERRUPT:
        item = {"type": "CommandExecution", "id": name, "command": ["/bin/zsh", "-lc", step.command], "cwd": cwd}
        item |= {"status": "failed" if step.status else "completed", "exit_code": step.status}
        found.insert(1, codex("event_msg", at, type="item_completed", item=item | {"aggregated_output": step.output}))
    return found


def _gemini(step, name, at, cwd):
    message = {"id": name, "timestamp": at}
    if step is INTERRUPT:
        return [message | {"type": "info", "content": "Request cancelled."}]
    if isinstance(step, str):
        return [message | {"type": "user", "content": [{"text": step}]}]
    output = f"Output: {step.output}" + (f"\nExit Code: {step.status}" if step.status else "")
    call = {"id": name, "name": "run_shell_command", "args": {"command": step.command}, "status": "success"}
    call["result"] = [{"functionResponse": {"id": name, "name": call["name"], "response": {"output": output}}}]
    message |= {"type": "gemini", "content": ""}
    return [message, message | {"toolCalls": [call]}]
