"""What a chat log holds, whichever agent wrote it. These are named tuples because `dataclasses` is slow to import.

`at` is in seconds since 1970, or 0 where the log does not say. `key` is equal for two copies of one event, as in a
resumed or forked chat. Text is untrusted and unmasked.
"""

from typing import NamedTuple

CLAUDE, CODEX, GEMINI = "claude", "codex", "gemini"
INTERRUPTION, REFUSAL = "interruption", "refusal"


class Prompt(NamedTuple):
    """The person's own words."""

    text: str
    at: float = 0
    cwd: str = ""
    key: str = ""
    chat: str = ""
    follows: str = ""  # INTERRUPTION or REFUSAL, if the person had just stopped the agent.
    mid_turn: bool = False  # Typed while the agent worked, or as the reason for a refusal.


class Notice(NamedTuple):
    """A turn began without the person's own words, as with a slash command, a notification or a program's prompt."""

    command: str = ""  # The slash command with its arguments, if it was one.


class Call(NamedTuple):
    """The agent asked for a tool."""

    tool: str
    arguments: object


class Run(NamedTuple):
    """A shell command that ran to its end."""

    command: str
    status: int  # 0 for success.
    output: str = ""  # Only its start and end.
    at: float = 0
    cwd: str = ""
    key: str = ""


Event = Prompt | Notice | Call | Run
