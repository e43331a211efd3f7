"""What was said in a chat. `show` needs this, so it imports little."""

from dataclasses import dataclass
from datetime import UTC, datetime

from archivist.memory.loading.result import AGENT_NAMES
from archivist.store.changes import timestamp


@dataclass(frozen=True)
class Quote:
    """Private: it is never put into a draft that is stored."""

    text: str
    at: str  # As the ledger's timestamps, which sort as text. Empty if the log does not say.
    agent: str
    chat: str
    folder: str = ""  # Where the agent was, from the top of the repo.

    @property
    def agent_name(self) -> str:
        return AGENT_NAMES[self.agent]

    @property
    def day(self) -> str:
        """On this machine's clock."""
        return datetime.fromisoformat(self.at).astimezone().date().isoformat() if self.at else "undated"

    @property
    def line(self) -> str:
        return f"“{self.text}” ({self.day}, {self.agent_name})"


def time_of(seconds: float) -> str:
    """A log's time as a quote's."""
    return timestamp(datetime.fromtimestamp(seconds, UTC)) if seconds else ""
