"""What one turn of a chat held, as facts that carry none of its text."""

from typing import NamedTuple

from archivist.features.agents.hooks import tools
from archivist.features.agents.hooks.chat_log import short_id
from archivist.features.agents.hooks.texts import REMINDER_MARK

TAUGHT = "taught"  # The person corrected the agent, laid down a rule, or asked it to remember something.
SYNC = "sync"  # The agent proposed, or was told to.
WRITE = "write"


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
    from archivist.features.agents.hooks.remember import asks_to_remember

    words = own_words(prompt)  # Clients send notifications as prompts too.
    return [TAUGHT] if asks_to_remember(words) or is_correction(words) else []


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
