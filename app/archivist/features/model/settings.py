"""Which model the person chose, and what they agreed to send it. It is kept in their state folder, not in any repo."""

import re
from contextlib import AbstractContextManager, suppress
from enum import StrEnum
from pathlib import Path
from typing import Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, model_validator

from archivist.base.errors import BadInputError, UnreadableError
from archivist.base.hosts import is_loopback
from archivist.store.disk import OWNER_ONLY, replace_file
from archivist.store.state_lock import locked_for_saving

FOLDER = "model"
OLLAMA = "http://localhost:11434/v1"
CALLS, MOST_CALLS = 10, 200
SECONDS, MOST_SECONDS = 120, 3600

_NAME = re.compile(r"[\w/][\w.:/@+\[\]-]{0,199}", re.ASCII)  # It becomes an argument, which must not read as an option.
_VARIABLE = re.compile(r"[A-Z_][A-Z0-9_]{0,63}")


class Route(StrEnum):
    CLAUDE = "claude"
    CODEX = "codex"
    SERVER = "server"


class Choice(BaseModel, frozen=True):
    route: Route
    name: str = ""  # A command has a default of its own.
    url: str = ""
    key_variable: str = ""
    with_private: bool = False
    calls: int = Field(default=CALLS, ge=1, le=MOST_CALLS)  # In one run.
    seconds: int = Field(default=SECONDS, ge=1, le=MOST_SECONDS)  # For one call.

    @property
    def label(self) -> str:
        return self.name if self.route is Route.SERVER else f"{self.route} {self.name}".strip()

    @property
    def is_on_this_machine(self) -> bool:
        return is_loopback(urlsplit(self.url).hostname or "")

    @model_validator(mode="after")
    def _check(self) -> Self:
        """No message repeats what was given, which may be a key in the wrong place."""
        if self.name and not _NAME.fullmatch(self.name):
            raise BadInputError("That is not a model's name.", "Give one such as qwen3:8b.")
        if self.route is not Route.SERVER:
            if self.url or self.key_variable:
                raise BadInputError(f"{self.route} uses its own login, so it takes no address and no key.")
            return self
        if not self.name:
            raise BadInputError("A server needs the name of its model.", "Give one such as qwen3:8b.")
        _check_url(self.url)
        if self.key_variable and not _VARIABLE.fullmatch(self.key_variable):
            raise BadInputError("Give the name of the variable that holds the key, in capitals, and not the key.")
        if self.key_variable and urlsplit(self.url).scheme == "http" and not self.is_on_this_machine:
            raise BadInputError("The key would cross the network unencrypted.", "Use an https:// address.")
        return self


def choice_of(route: Route, url: str = "", **fields: Any) -> Choice:
    """As a person typed it."""
    address = (url or (OLLAMA if route is Route.SERVER else "")).rstrip("/").removesuffix("/chat/completions")
    return Choice(route=route, url=address, **fields)


def _check_url(url: str) -> None:
    with suppress(ValueError):
        parts = urlsplit(url)
        is_plain = re.fullmatch(r"[!-~]{1,500}", url) and not re.search(r"[@?#\\]", url)
        if is_plain and parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return
    raise BadInputError("That is not a server's address.", f"Give one such as {OLLAMA}, with no password or query.")


class Settings(BaseModel):
    version: Literal[1] = 1
    choice: Choice | None = None
    agreed: dict[str, str] = {}  # By topic, a digest of the terms. See `consent`.


def settings_path(home: Path) -> Path:
    return home / FOLDER / "settings.json"


def load(home: Path) -> Settings:
    try:
        return Settings.model_validate_json(settings_path(home).read_bytes())
    except FileNotFoundError:
        return Settings()
    except (OSError, ValueError, BadInputError):
        raise UnreadableError(
            f"{settings_path(home)} is damaged, or is from a newer Archivist.",
            "Choose your model again, with `archivist model use`.",
        ) from None


def choose(home: Path, choice: Choice | None) -> None:
    """None switches it off, and withdraws what was agreed."""
    with locked(home):
        agreed = {}
        with suppress(UnreadableError):
            agreed = load(home).agreed if choice else {}
        save(settings_path(home), Settings(choice=choice, agreed=agreed))


def locked(home: Path) -> AbstractContextManager[None]:
    return locked_for_saving(home / FOLDER / "lock", "Your model's settings and verdicts")


def save(path: Path, value: BaseModel) -> None:
    replace_file(path, value.model_dump_json(indent=2).encode(), mode=OWNER_ONLY)
