"""Each client's way of going on, taking context, continuing a turn and refusing a tool call.

Copilot gets each reply in two forms: its CLI reads the top level, and VS Code reads `hookSpecificOutput`.
"""

import os

from archivist.features.agents.hooks.events import BEFORE_TOOL, PROMPT, Event, Fields

# Cursor blocks on a reply that lacks its verdict. There, "allow" only means that this hook does not object, and the
# person is still asked. No other client gets a verdict, since Claude Code and Copilot would then skip their prompts.
_CURSOR_GOES_ON: dict[str | None, Fields] = {
    BEFORE_TOOL: {"permission": "allow"},
    PROMPT: {"continue": True},
    None: {"permission": "allow", "continue": True},  # An unknown event could want either.
}


def no_objection(event: Event) -> Fields:
    """The agent goes on as if there were no hook."""
    return _CURSOR_GOES_ON.get(event.moment, {}) if event.agent == "cursor" else {}


def no_objection_to_unread(data: bytes, agent: str | None) -> Fields:
    """For input that is no event. Cursor runs Claude Code's hooks too, but not those of Codex, which would object."""
    seems_cursor = "CURSOR_VERSION" in os.environ or b'"cursor_version"' in data
    if agent == "cursor" or (seems_cursor and agent not in ("codex", "gemini")):
        return _CURSOR_GOES_ON[None]
    return {}


def context(event: Event, text: str) -> Fields:
    if event.agent == "cursor":
        return {"additional_context": text}
    return _nested(event, {"additionalContext": text})


def follow_up(event: Event, text: str) -> Fields:
    if event.agent == "cursor":
        return {"followup_message": text}
    if event.agent == "claude":
        return context(event, text)  # A block would do too, but is shown to the person as an error.
    decision: Fields = {"decision": "deny" if event.agent == "gemini" else "block", "reason": text}
    return _nested(event, decision) if event.agent == "copilot" else decision


def refusal(event: Event, text: str) -> Fields:
    if event.agent == "cursor":
        return {"permission": "deny", "agent_message": text, "user_message": text.partition("\n")[0]}
    if event.agent == "gemini":
        return {"decision": "deny", "reason": text}
    return _nested(event, {"permissionDecision": "deny", "permissionDecisionReason": text})


def _nested(event: Event, fields: Fields) -> Fields:
    nested = {"hookSpecificOutput": {"hookEventName": event.name, **fields}}
    return {**(fields if event.agent == "copilot" else {}), **nested}
