"""Deciding when to ask the agent to mend memory or consider a sync: at most once in a turn, and never twice running."""

import os
import time
from pathlib import Path

from archivist.features.agents.hooks import breakage, texts
from archivist.features.agents.hooks.chat_log import ChatLog, Marks, short_id, unique_id
from archivist.features.agents.hooks.events import Event, text_at
from archivist.features.agents.hooks.places import repo_around
from archivist.features.agents.hooks.turns import (
    SYNC,
    Turn,
    call_facts,
    context_tokens,
    is_reminder,
    last_turn,
    prompt_facts,
)
from archivist.memory.scratchpad import existing_thoughts

_PROMPT, _TOOL, _COMPACTED, _STOP, _ASKED, _TOKENS = "prompt", "tool", "compacted", "stop", "asked", "tokens"
_LARGE_CONTEXT = 100_000


def note_prompt(event: Event) -> None:
    if not is_reminder(event.prompt) and not event.fields.get("agent_id"):  # A subagent's task starts no turn.
        ChatLog(event.chat).add(_PROMPT, unique_id(), *prompt_facts(event.prompt))


def note_call(event: Event) -> None:
    call = text_at(event.fields, "tool_use_id")
    ChatLog(event.chat).add(_TOOL, short_id(call) if call else unique_id(), *call_facts(event.tool, event.tool_input))


def note_compaction(event: Event) -> None:
    # Gemini sends "auto" before it has checked whether there is anything to compress, so on nearly every request.
    if event.agent != "gemini" or event.fields.get("trigger") != "auto":
        ChatLog(event.chat).add(_COMPACTED, unique_id())


def after_compaction(event: Event) -> str:
    log = ChatLog(event.chat)
    marks = log.marks()
    turn = _current_turn(event, marks)
    # In the middle of a turn, this is that turn's one reminder. Between turns it is an occasion of its own.
    key = f"{turn.key}-compacted" if [_STOP, turn.key] in marks else turn.key
    return (
        _reminder(repo_around(event.cwd), compacted=True) if SYNC not in turn.facts and log.claim(_ASKED, key) else ""
    )


def after_turn(event: Event, root: Path) -> str:
    if event.fields.get("status", "completed") != "completed":
        return ""  # The person stopped it, or it failed.
    log = ChatLog(event.chat)
    marks = log.marks()
    turn = _current_turn(event, marks)
    recent = {mark[0] for mark in _since(marks, _STOP)}
    # With its start out of sight, a turn could be the answer to the last reminder, or could have proposed early on.
    in_doubt = not turn.has_start and (_ASKED in recent or [_STOP, turn.key] in marks or _patch_is_fresh(root, log))
    log.add(_STOP, turn.key)
    compacted = (event.agent == "gemini" and _context_shrank(event, log, marks)) or _COMPACTED in recent
    if in_doubt or _is_follow_up(event) or event.fields.get("permission_mode") == "plan":
        return ""
    broken = "" if [_STOP, turn.key] in marks else breakage.to_tell(root, event.chat, turn.key, turn.may_have_written)
    is_due = (compacted or turn.is_valuable) and SYNC not in turn.facts
    is_first = (broken or is_due) and log.claim(_ASKED, turn.key)
    return "\n\n".join(filter(None, (broken, _reminder(root, compacted) if is_due and is_first else "")))


def _reminder(root: Path | None, compacted: bool) -> str:
    return texts.reminder(compacted, existing_thoughts(str(root)) if root else [])


def _is_follow_up(event: Event) -> bool:
    return bool(event.fields.get("stop_hook_active") or event.fields.get("loop_count")) or is_reminder(event.prompt)


def _since(marks: Marks, kind: str) -> Marks:
    """The last mark of this kind and all after it, or all marks if there is none."""
    return marks[next((index for index in reversed(range(len(marks))) if marks[index][0] == kind), 0) :]


def _facts(marks: Marks) -> list[str]:
    # By key, since a hook that is installed twice notes each call twice.
    once_each = {mark[1]: mark[2:] for mark in marks if mark[0] in (_PROMPT, _TOOL)}
    return [fact for facts in once_each.values() for fact in facts]


def _current_turn(event: Event, marks: Marks) -> Turn:
    """From the events that were counted. Failing those, from the transcript; failing that, from what is left."""
    counted = _since(marks, _PROMPT)
    has_prompt = bool(counted) and counted[0][0] == _PROMPT
    counted = counted if has_prompt else _since(marks, _STOP)
    facts = _facts(counted) + prompt_facts(event.prompt)
    read = None
    if event.agent in ("claude", "codex") and not any(mark[0] == _TOOL for mark in counted):
        read = last_turn(event.transcript)
    if has_prompt:
        return Turn(counted[0][1], facts + (read.facts if read else []), has_start=True)
    if read:
        return Turn(short_id(read.key), read.facts, read.has_start)
    if name := text_at(event.fields, "turn_id") or event.prompt:
        return Turn(short_id(name), facts, has_start=False)
    return Turn(f"turn-{sum(mark[0] == _STOP for mark in marks)}", facts, has_start=False)


def _patch_is_fresh(root: Path, log: ChatLog) -> bool:
    """Whether the patch file was written since this chat's last mark or, without one, in the last hour."""
    patch = os.path.join(root, texts.PATCH_PATH)
    since = os.path.getmtime(log.path) if os.path.exists(log.path) else time.time() - 3600
    return os.path.isfile(patch) and os.path.getmtime(patch) > since


def _context_shrank(event: Event, log: ChatLog, marks: Marks) -> bool:
    """Gemini's automatic compression shows only as a large context that has lost half of its tokens."""
    if not (now := context_tokens(event.transcript)):
        return False
    log.add(_TOKENS, str(now))
    before = next((int(mark[1]) for mark in reversed(marks) if mark[0] == _TOKENS and mark[1].isdecimal()), 0)
    return before >= _LARGE_CONTEXT and now < before / 2
