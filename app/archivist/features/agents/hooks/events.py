"""The events that set-up registers for each client, and what a client sends with one."""

import os
import re

from archivist.base.json_types import text_at

START, PROMPT, BEFORE_TOOL, AFTER_TOOL, COMPACTION, STOP = "start", "prompt", "before", "after", "compaction", "stop"

_CLAUDE_AND_CODEX = {
    "SessionStart": START,
    "UserPromptSubmit": PROMPT,
    "PreToolUse": BEFORE_TOOL,
    "PostToolUse": AFTER_TOOL,
    "Stop": STOP,
}
MOMENTS = {
    "claude": _CLAUDE_AND_CODEX,
    "codex": _CLAUDE_AND_CODEX,
    "gemini": {
        "SessionStart": START,
        "BeforeAgent": PROMPT,
        "BeforeTool": BEFORE_TOOL,
        "AfterTool": AFTER_TOOL,
        "PreCompress": COMPACTION,
        "AfterAgent": STOP,
    },
    "cursor": {
        "sessionStart": START,
        "beforeSubmitPrompt": PROMPT,
        "preToolUse": BEFORE_TOOL,
        "postToolUse": AFTER_TOOL,
        "preCompact": COMPACTION,
        "stop": STOP,
    },
}
AGENTS = tuple(MOMENTS)
_GUESTS = ("cursor", "copilot")  # They also run the hooks in Claude Code's settings, with their own input.

_GUARDED_TOOLS = {
    "claude": "Write|Edit|MultiEdit|Bash|PowerShell",
    "codex": "apply_patch|Bash",
    "gemini": "write_file|replace|run_shell_command",
    "cursor": "Write|Delete|Shell",
}


Fields = dict[str, object]


def hook_entries(agent: str, guard: bool) -> list[tuple[str, str | None]]:
    """Each event to register, with its matcher. An agent without hooks of its own has none."""
    # Claude Code's transcript tells what a turn did, which saves starting a process for each tool call.
    # Its prompts are there too, but not those of Copilot and Cursor, which run the same hooks.
    left_out = {AFTER_TOOL} if agent == "claude" else set()
    return [
        (event, _GUARDED_TOOLS[agent] if moment == BEFORE_TOOL else None)
        for event, moment in MOMENTS.get(agent, {}).items()
        if moment not in left_out and (guard or moment != BEFORE_TOOL)
    ]


def values(value: object) -> list[object]:
    return value if isinstance(value, list) else []


class Event:
    """What a client sends to a hook, in one shape for all of them."""

    def __init__(self, fields: Fields, agent: str | None) -> None:
        self.fields = fields
        self.name = text_at(fields, "hook_event_name", "hookEventName")  # Copilot has used both spellings.
        self.agent = _sender(self.name, fields, agent)
        borrowed = _CLAUDE_AND_CODEX if self.agent in _GUESTS else {}
        self.moment = (borrowed | MOMENTS.get(self.agent, {})).get(self.name)
        # Claude Code's settings have no hook after a tool call, whoever runs them.
        self.reports_calls = self.agent not in ("claude", "copilot") and agent != "claude"
        self.transcript = text_at(fields, "transcript_path")
        self.prompt = text_at(fields, "prompt")
        self.tool = text_at(fields, "tool_name")
        self.tool_input = fields.get("tool_input")
        # Cursor runs a user's hooks from its own folder, so only the input says where the chat is.
        roots = [_native(root) for root in values(fields.get("workspace_roots")) if isinstance(root, str)]
        self.cwd = _native(text_at(fields, "cwd")) or (roots[0] if roots else os.getcwd())
        # Claude Code's `cwd` follows the agent's `cd`, into a submodule or out of the project.
        self.folders = [*filter(None, (self.cwd, *roots, os.environ.get("CLAUDE_PROJECT_DIR")))]
        self.chat = text_at(fields, "conversation_id", "session_id", "sessionId") or self.transcript or self.cwd


def _sender(name: str, fields: Fields, agent: str | None) -> str:
    """`agent` is the one in whose settings the hook stands."""
    if name in MOMENTS["cursor"] or ("cursor_version" in fields and agent != "codex"):
        return "cursor"
    if agent and agent != "claude":
        return agent
    log_name = os.path.basename(text_at(fields, "transcript_path"))
    if not agent and (name not in _CLAUDE_AND_CODEX or log_name.startswith("session-")):
        return "gemini"
    if not agent and ("turn_id" in fields or log_name.startswith("rollout-")):
        return "codex"
    return "copilot" if "timestamp" in fields else "claude"


def _native(path: str) -> str:
    """Cursor spells a Windows folder as `/c:/code`."""
    return path[1:] if os.name == "nt" and re.match("/[A-Za-z]:", path) else path
