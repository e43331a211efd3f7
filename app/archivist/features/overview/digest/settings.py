"""What an admin chose, and what has been posted. Both are in the server's state folder, where no repo has a say."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Literal

from pydantic import AwareDatetime, BaseModel, Field, ValidationError

from archivist.base.errors import UnreadableError
from archivist.features.overview.digest.webhook import Fate
from archivist.store.disk import replace_file
from archivist.store.state_lock import locked_for_saving

FILE = "digest.json"
_NEVER = datetime(2000, 1, 1, tzinfo=UTC)

Kind = Literal["digest", "note", "test"]


class Attempt(BaseModel):
    at: AwareDatetime
    fate: Fate = Fate.UNSURE
    cause: str = "Its answer has not come."


class Settings(BaseModel):
    version: Literal[1] = 1
    address: str = Field(default="", repr=False)  # Empty while it is off.
    repos: list[str] = []  # Their keys.
    weekday: int = Field(default=0, ge=0, le=6)  # From Monday.
    hour: int = Field(default=9, ge=0, le=23)  # In UTC.
    with_notes: bool = True
    # Up to when each kind has been dealt with.
    covered: dict[Kind, AwareDatetime] = {}
    attempts: dict[Kind, Attempt] = {}  # The latest of each kind.

    def covered_until(self, kind: Kind) -> datetime:
        return self.covered.get(kind, _NEVER)

    def last_slot(self, now: datetime) -> datetime:
        """The latest time at which a digest was to go."""
        today = now.astimezone(UTC).replace(hour=self.hour, minute=0, second=0, microsecond=0)
        slot = today - timedelta(days=(today.weekday() - self.weekday) % 7)
        return slot if slot <= now else slot - timedelta(weeks=1)


def load(home: Path) -> Settings:
    try:
        return Settings.model_validate_json((home / FILE).read_bytes())
    except FileNotFoundError:
        return Settings()
    except (OSError, ValidationError) as error:  # The error would quote the address.
        if isinstance(error, ValidationError) and any(each["loc"] == ("version",) for each in error.errors()):
            raise UnreadableError(f"{FILE} is from a newer Archivist, so nothing is posted.", "Upgrade.") from None
        raise UnreadableError(
            f"{FILE} in the state folder cannot be read, so nothing is posted.",
            "Restore it, or delete it and set the digest up again.",
        ) from None


@contextmanager
def editing(home: Path) -> Iterator[Settings]:
    with locked_for_saving(home / "digest.lock", "The digest's settings"):
        settings = load(home)
        yield settings
        replace_file(home / FILE, settings.model_dump_json(indent=2).encode(), mode=0o600)
