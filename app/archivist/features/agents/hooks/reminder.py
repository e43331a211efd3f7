"""Deciding when to ask the agent to mend memory or propose a rule: at most once in a turn, and never twice running."""

import os
import time
from itertools import dropwhile
from pathlib import Path

from archivist.base.json_types import text_at
from archivist.features.agents.hooks import breakage, texts
from archivist.features.agents.hooks.chat_log import ChatLog, Marks, short_id, unique_id
from archivist.features.agents.hooks.events import Event
from archivist.features.agents.hooks.turns import SYNC, TAUGHT, Turn, call_facts, is_reminder, logged_turn, prompt_facts
from archivist.memory.scratchpad import existing_thoughts

_PROMPT, _TOOL, _COMPACTED, _STOP, _ASKED, _TOKENS = "prompt", "tool", "compacted", "stop", "asked", "tokens"
_READ = "read"  # A turn in the agent's log.
_LARGE_CONTEXT = 100_000


def note_prompt(event: Event) -> None:
    if not is_reminder(event.prompt) and not event.fields.get("agent_id"):  # A subagent's task starts no turn.
        ChatLog(event.chat).add(_PROMPT, unique_id(), *prompt_facts(event.prompt))


def note_call(event: Event) -> None:
    ChatLog(event.chat).add(_TOOL, unique_id(), *call_facts(event.tool, event.tool_input))


def note_compaction(event: Event) -> None:
    # Gemini sends "auto" before it has checked whether there is anything to compress, so on nearly every request.
    if event.agent != "gemini" or event.fields.get("trigger") != "auto":
        ChatLog(event.chat).add(_COMPACTED, unique_id())


def after_compaction(event: Event, root: Path) -> str:
    log = ChatLog(event.chat)
    marks = log.marks()
    turn = _current_turn(event, marks)
    # In the middle of a turn, this is that turn's one reminder. Between turns it is an occasion of its own.
    key = f"{turn.key}-compacted" if [_STOP, turn.key] in marks else turn.key
    return _reminder(root, compacted=True) if SYNC not in turn.facts and log.claim(_ASKED, key) else ""


def after_turn(event: Event, root: Path) -> str:
    if event.fields.get("status", "completed") != "completed" or event.fields.get("permission_mode") == "plan":
        return ""  # The person stopped it, it failed, or it may not write. What they said waits for the next turn.
    log = ChatLog(event.chat)
    marks = log.marks()
    turn = _current_turn(event, marks)
    recent, has_ended = {mark[0] for mark in _since(marks, _STOP)}, [_STOP, turn.key] in marks
    has_proposed = not turn.has_calls and _patch_is_fresh(root, log)
    log.add(_STOP, turn.key)
    if turn.key_in_log:
        log.add(_READ, turn.key_in_log)
    compacted = (event.agent == "gemini" and _context_shrank(event, log, marks)) or _COMPACTED in recent
    # With its start out of sight, a turn could be the answer to the last reminder.
    if _is_follow_up(event) or (not turn.has_start and (_ASKED in recent or has_ended)):
        return ""
    broken = "" if has_ended else breakage.to_tell(root, event.chat, turn.key, turn.may_have_written)
    is_taught = turn.has_unproposed_rule and not has_ended
    is_due = (is_taught or (compacted and SYNC not in turn.facts)) and not has_proposed
    is_first = (broken or is_due) and log.claim(_ASKED, turn.key)
    return "\n\n".join(filter(None, (broken, _reminder(root, compacted) if is_due and is_first else "")))


def _reminder(root: Path, compacted: bool) -> str:
    return texts.reminder(compacted, existing_thoughts(str(root)))


def _is_follow_up(event: Event) -> bool:
    return bool(event.fields.get("stop_hook_active") or event.fields.get("loop_count")) or is_reminder(event.prompt)


def _since(marks: Marks, kind: str) -> Marks:
    """The last mark of this kind and all after it, or all marks if there is none."""
    return marks[next((index for index in reversed(range(len(marks))) if marks[index][0] == kind), 0) :]


def _of_this_turn(marks: Marks) -> Marks:
    """From its first prompt on: the person may have typed again while it ran, or after stopping it."""
    latest = _since(marks, _PROMPT)
    if not latest or latest[0][0] != _PROMPT:
        return _since(marks, _STOP)
    earlier = _since(marks[: -len(latest)], _STOP)
    return [*dropwhile(lambda mark: mark[0] != _PROMPT, earlier), *latest]


def _current_turn(event: Event, marks: Marks) -> Turn:
    """From the events that were noted, and from the agent's log where those lack the prompt or the tool calls."""
    noted = [mark for mark in _of_this_turn(marks) if mark[0] in (_PROMPT, _TOOL)]
    prompts = [mark[1] for mark in noted if mark[0] == _PROMPT]
    facts = ([] if prompts else prompt_facts(event.prompt)) + [fact for mark in noted for fact in mark[2:]]
    is_whole = bool(prompts) and (event.reports_calls or len(noted) > len(prompts))
    has_log = event.agent in ("claude", "codex")
    logged = logged_turn(event.transcript, is_start_judged=bool(prompts)) if has_log and not is_whole else None
    if prompts and logged:
        # The log can lag, or see no new turn, as after a scheduled prompt. What it taught has then been dealt with.
        facts += [fact for fact in logged.facts if fact != TAUGHT or [_READ, logged.key] not in marks]
        return Turn(prompts[-1], facts, has_start=True, has_calls=logged.has_calls, key_in_log=logged.key)
    if prompts:
        return Turn(prompts[-1], facts, has_start=True, has_calls=is_whole)
    if logged:
        return logged
    name = text_at(event.fields, "turn_id") or event.prompt
    key = short_id(name) if name else f"turn-{sum(mark[0] == _STOP for mark in marks)}"
    return Turn(key, facts, has_start=False, has_calls=False)


def _patch_is_fresh(root: Path, log: ChatLog) -> bool:
    """Whether the patch file was written since this chat's last mark or, without one, in the last hour."""
    patch = os.path.join(root, texts.PATCH_PATH)
    since = os.path.getmtime(log.path) if os.path.exists(log.path) else time.time() - 3600
    return os.path.isfile(patch) and os.path.getmtime(patch) > since


def _context_shrank(event: Event, log: ChatLog, marks: Marks) -> bool:
    """Gemini's automatic compression shows only as a large context that has lost half of its tokens."""
    from archivist.chats.context_size import context_tokens

    if not (now := context_tokens(event.transcript)):
        return False
    log.add(_TOKENS, str(now))
    before = next((int(mark[1]) for mark in reversed(marks) if mark[0] == _TOKENS and mark[1].isdecimal()), 0)
    return before >= _LARGE_CONTEXT and now < before / 2
