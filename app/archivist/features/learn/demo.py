"""Invented chats about the demo's repos, in each agent's own format."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from archivist.base.json_types import Json
from archivist.memory.loading.private_folders import claude_name
from archivist.store.changes import timestamp


@dataclass(frozen=True)
class _Chat:
    repo: str
    agent: str
    days_ago: int
    prompts: tuple[str, ...]
    commands: tuple[tuple[str, str], ...] = ()  # In a chat with Claude Code. Each with its error, if it failed.


_COMMANDS = (
    ("docker-compose up -d", "zsh: command not found: docker-compose"),
    ("docker compose up -d", ""),
    ("pnpm install", ""),
    ("npm run lint", "sh: eslint: command not found"),
)


_CHATS = (
    _Chat(
        "storefront",
        "claude",
        19,
        ("Add a field for gift notes to the basket.", "Never log a customer's email address."),
        _COMMANDS,
    ),
    _Chat(
        "storefront",
        "codex",
        11,
        ("Why does the basket test fail?", "From now on, write a failing test before you fix a bug."),
    ),
    _Chat(
        "storefront",
        "claude",
        6,
        ("Trace the lost orders.", "I told you before: never log a customer's email address."),
        _COMMANDS,
    ),
    _Chat("storefront", "gemini", 4, ("Tidy the settings of the staging shop.", "Never commit `.env` files.")),
    _Chat("storefront", "codex", 2, ("Add the invoice page.", "Never log a customer's email address.")),
    _Chat("ferry-timetable", "codex", 8, ("Add the winter timetable.", "Always give distances in nautical miles.")),
    _Chat("recipe-notes", "claude", 5, ("幫我加一道湯的食譜。", "以後一律用公克標示份量。")),
    _Chat("recipe-notes", "codex", 3, ("幫我加一道甜點的食譜。", "以後一律用公克標示份量。")),
    _Chat("status-page", "claude", 3, ("Show the last outage.", "Never load a script from another site.")),
)


def write_chats(home: Path, repos_folder: Path) -> None:
    for number, chat in enumerate(_CHATS, 1):
        root, name = (repos_folder / chat.repo).resolve(), f"demo-{number}"
        start = datetime.now(UTC) - timedelta(days=chat.days_ago)
        if chat.agent == "claude":
            path, records = home / ".claude/projects" / claude_name(root) / f"{name}.jsonl", _claude
        elif chat.agent == "codex":
            path, records = home / f".codex/sessions/{start:%Y/%m/%d}/rollout-{name}.jsonl", _codex
        else:
            path, records = home / ".gemini/tmp" / chat.repo / "chats" / f"session-{name}.jsonl", _gemini
        path.parent.mkdir(parents=True, exist_ok=True)
        if chat.agent == "gemini":
            (path.parent.parent / ".project_root").write_bytes(bytes(root))
        path.write_bytes("".join(f"{json.dumps(one)}\n" for one in records(chat, name, str(root), start)).encode())


def _timed(chat: _Chat, start: datetime) -> Iterator[tuple[str, str]]:
    return ((timestamp(start + timedelta(minutes=number)), prompt) for number, prompt in enumerate(chat.prompts))


def _claude(chat: _Chat, name: str, cwd: str, start: datetime) -> Iterator[Json]:
    for at, prompt in _timed(chat, start):
        message = {"role": "user", "content": prompt}
        yield {"type": "user", "message": message, "uuid": f"{name} {at}", "timestamp": at, "cwd": cwd}
    for number, (command, error) in enumerate(chat.commands):
        call, fields = f"{name} {number}", {"timestamp": timestamp(start + timedelta(hours=1)), "cwd": cwd}
        use = {"type": "tool_use", "id": call, "name": "Bash", "input": {"command": command}}
        result = {"type": "tool_result", "tool_use_id": call, "content": error and f"Exit code 127\n{error}"}
        yield {"type": "assistant", "message": {"content": [use]}, **fields}
        yield {"type": "user", "message": {"content": [{**result, "is_error": bool(error)}]}, **fields}


def _codex(chat: _Chat, name: str, cwd: str, start: datetime) -> Iterator[Json]:
    yield {"timestamp": timestamp(start), "type": "session_meta", "payload": {"id": name, "cwd": cwd, "source": "cli"}}
    for at, prompt in _timed(chat, start):
        yield {"timestamp": at, "type": "event_msg", "payload": {"type": "user_message", "message": prompt}}


def _gemini(chat: _Chat, name: str, cwd: str, start: datetime) -> Iterator[Json]:
    yield {"sessionId": name, "startTime": timestamp(start), "kind": "main"}
    for at, prompt in _timed(chat, start):
        yield {"id": at, "timestamp": at, "type": "user", "content": [{"text": prompt}]}
