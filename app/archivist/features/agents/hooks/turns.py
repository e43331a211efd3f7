"""What one turn of a chat held, as facts that carry none of its text."""

import re
from typing import NamedTuple

from archivist.features.agents.hooks import tools
from archivist.features.agents.hooks.chat_log import short_id
from archivist.features.agents.hooks.texts import REMINDER_MARK
from archivist.memory.code_text import without_code

TAUGHT = "taught"  # The person corrected the agent, laid down a rule, or asked it to remember something.
SYNC = "sync"  # The agent proposed, or was told to.
WRITE = "write"

# "Remember" as an order, and not as in "do you remember" or "the remember-me box".
_REQUEST = (
    r"(?m)(?:^|[.!?:;,] |\b(?:please|and|also|always|just|(?:can|could|will|want) you(?: to)?) )[ *-]{0,4}"
    r"(?:remember|memori[sz]e)\b(?![-_(?]| me\b| when\b)"
    r"|\b(?:from now on|for future reference|make a note|note for (?:later|next time|the future)"
    r"|(?:don't|don’t|do not|never) forget (?:that|this)"
    r"|(?:save|add|write|put) (?:this|that|it) (?:to|in|into) "
    r"(?:your |the |project )*(?:memory|agents\.md|claude\.md))\b"
)
_REQUEST_WORDS = ("remember", "memor", "from now on", "future", "note", "forget", ".md")
_CHINESE_REQUESTS = ("记住", "記住", "记下", "記下", "从现在起", "從現在起")
_TRAILING_FENCE = re.compile(r"(?m)(?<=[^`\n])`{3,}+\w*+\r?$")  # In chat, one often shares a line with other text.
_READ_AT_EACH_END = 2000  # The middle of a long prompt is pasted material.


class Turn(NamedTuple):
    key: str  # Equal for two sightings of one turn.
    facts: list[str]  # Oldest first.
    has_start: bool  # Whether the prompt that began it was seen.
    has_calls: bool  # Whether all its tool calls were.
    key_in_log: str = ""  # If the agent's log was read as well as its events.

    @property
    def has_unproposed_rule(self) -> bool:
        return [fact for fact in self.facts if fact in (TAUGHT, SYNC)][-1:] == [TAUGHT]

    @property
    def may_have_written(self) -> bool:
        return WRITE in self.facts or not self.has_calls


def is_reminder(prompt: str) -> bool:
    return REMINDER_MARK in prompt[:300]


def prompt_facts(prompt: str) -> list[str]:
    prompt = prompt.strip()
    if not prompt or is_reminder(prompt):
        return []
    if prompt[:20].lower().startswith(("archivist sync", "/archivist", "$archivist")):
        return [SYNC]
    # Late, since a tool call needs neither.
    from archivist.chats.claude import own_words
    from archivist.chats.teachings import is_correction

    words = own_words(prompt)  # Clients send notifications as prompts too.
    return [TAUGHT] if _asks_to_remember(words) or is_correction(words) else []


def _asks_to_remember(prompt: str) -> bool:
    text = prompt.lower()
    if len(text) > 2 * _READ_AT_EACH_END:
        text = f"{text[:_READ_AT_EACH_END]}\n{text[-_READ_AT_EACH_END:]}"
    prose = without_code(_TRAILING_FENCE.sub(r"\n\g<0>", text), bool)
    in_english = any(word in prose for word in _REQUEST_WORDS) and re.search(_REQUEST, prose)
    return bool(in_english) or any(word in prose for word in _CHINESE_REQUESTS)


def call_facts(tool: str, arguments: object) -> list[str]:
    proposed = [SYNC] if tools.proposes(tool, arguments) else []
    return proposed if tools.only_reads(tool, arguments) else [*proposed, WRITE]


def logged_turn(path: str, is_start_judged: bool) -> Turn | None:
    """The last one in the agent's own log. Judging words is the slow part, so its first are not judged twice."""
    from archivist.chats.events import Call, Notice, Prompt
    from archivist.chats.tail import last_turn

    if (turn := last_turn(path)) is None:
        return None
    facts = []
    for event in turn.events[1:] if is_start_judged and turn.has_start else turn.events:
        if isinstance(event, Prompt):
            facts += prompt_facts(event.text)
        elif isinstance(event, Notice):
            facts += prompt_facts(event.command)
        elif isinstance(event, Call):
            facts += call_facts(event.tool, event.arguments)
    return Turn(short_id(turn.key), facts, turn.has_start, has_calls=turn.has_start)
