"""Which server to send to, and with which token. Both come from the person, never from a repo."""

import json
import os
import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import urlsplit

from archivist.base.errors import ArchivistError, BadInputError, RefusedError, UnreadableError, WriteError, remedy_for
from archivist.base.folders import data_home
from archivist.base.hosts import is_loopback
from archivist.base.private_files import make_private_folder
from archivist.features.team.urls import remotes_of
from archivist.store import disk

SERVER_VARIABLE, TOKEN_VARIABLE, HTTP_VARIABLE = "ARCHIVIST_SERVER", "ARCHIVIST_TOKEN", "ARCHIVIST_ALLOW_HTTP"
_FILE = "server.json"
_VERSION = 2


@dataclass(frozen=True)
class Destination:
    url: str
    token: str = field(default="", repr=False)
    allow_http: bool = False
    repos: tuple[str, ...] = ()  # Those that the person connected, each by its remote.

    @property
    def is_loopback(self) -> bool:
        return is_loopback(urlsplit(self.url).hostname or "")

    def check_token_can_travel(self) -> None:
        if not re.fullmatch(r"[!-~]*", self.token):
            raise BadInputError("The token holds a space, or a character that no token has.", "Copy it again.")
        if self.token and self.url.startswith("http:") and not (self.is_loopback or self.allow_http):
            raise RefusedError(
                f"The token was not sent, since {self.url} is plain http and others could read it on the way.",
                f"Use https, or insist with `archivist submit --allow-http` or {HTTP_VARIABLE}=1.",
            )


def is_configured() -> bool:
    """Cheap, since `propose` asks on every run."""
    return is_in_environment() or _saved_file() is not None


def is_in_environment() -> bool:
    return bool(_variable(SERVER_VARIABLE))


def find_destination(server: str | None = None, allow_http: bool = False) -> Destination:
    """The flag, else the environment, else the saved file. A saved token goes only to the server it was saved for."""
    named = _variable(SERVER_VARIABLE) if server is None else server
    token = _variable(TOKEN_VARIABLE)
    allow_http = allow_http or _variable(HTTP_VARIABLE).lower() in ("1", "true", "yes")
    url = _checked_url(named) if named or server is not None else None
    saved = None if url and token else load()
    if saved and url in (None, saved.url):
        return replace(saved, token=token or saved.token, allow_http=allow_http or saved.allow_http)
    if url is None:
        raise BadInputError(
            "No server is configured.", f"Set {SERVER_VARIABLE}, or run `archivist submit --server URL --save`."
        )
    return Destination(url, token, allow_http)


def destination_to_save(server: str | None, allow_http: bool) -> Destination:
    """What is named now. The saved file may be the very thing that needs replacing."""
    named = _variable(SERVER_VARIABLE) if server is None else server
    if not named:
        raise BadInputError("There is no server to save.", "Name it with --server URL.")
    chosen = Destination(_checked_url(named), _variable(TOKEN_VARIABLE), allow_http)
    with suppress(ArchivistError):
        if (saved := load()) and saved.url == chosen.url:  # A repo was connected to that server, and to no other.
            return replace(chosen, repos=saved.repos)
    return chosen


def save(destination: Destination) -> Path:
    path = data_home() / _FILE
    stored = {
        "server": destination.url,
        "token": destination.token,
        "allow_http": destination.allow_http,
        "repos": destination.repos,
    }
    try:
        make_private_folder(path.parent)
        if path.exists():
            _refuse_newer(path)
        disk.replace_file(path, json.dumps({"version": _VERSION, **stored}, indent=2).encode(), mode=0o600)
    except OSError as error:
        raise WriteError(f"{path} cannot be written: {error.strerror}.", remedy_for(error)) from None
    return path


def forget() -> Path | None:
    """The file that was removed, if there was one."""
    path = _saved_file()
    try:
        if path:
            path.unlink()
    except OSError as error:
        raise WriteError(f"{path} cannot be removed: {error.strerror}.", remedy_for(error)) from None
    return path


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def _saved_file() -> Path | None:
    try:
        path = data_home() / _FILE
    except RuntimeError:  # A sandbox may have no home folder.
        return None
    return path if os.path.exists(path) else None


def load() -> Destination | None:
    if (path := _saved_file()) is None:
        return None
    again = "Run `archivist submit --server URL --save` again."
    try:
        _refuse_newer(path)
        if os.name != "nt" and path.stat().st_mode & 0o077:
            raise RefusedError(f"{path} holds a token, and other users have access to it.", "Run chmod 600 on it.")
        stored = json.loads(path.read_bytes())
        repos = tuple(map(str.strip, [] if stored.get("version", 1) == 1 else stored["repos"]))  # Version 1 named none.
        return Destination(_checked_url(stored["server"]), stored["token"].strip(), stored["allow_http"] is True, repos)
    except OSError as error:
        raise UnreadableError(f"{path} cannot be read: {error.strerror}.", again) from None
    except (ValueError, KeyError, TypeError, AttributeError):
        raise BadInputError(f"{path} is damaged.", again) from None


def _refuse_newer(path: Path) -> None:
    try:
        is_newer = json.loads(path.read_bytes())["version"] > _VERSION
    except (ValueError, KeyError, TypeError):
        return
    if is_newer:
        raise RefusedError(f"{path} was written by a newer Archivist, and was left untouched.", "Upgrade Archivist.")


def _checked_url(text: str) -> str:
    """No message repeats the text, which may be a token in the wrong variable."""
    remedy = "Give one such as https://archivist.example.com."
    try:
        parts = urlsplit(text.strip())
        is_address = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_address = False
    if not is_address or re.search(r"[\x00-\x20\x7f\\]", text.strip()):
        raise BadInputError("The server's address is not an http or https URL.", remedy)
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise BadInputError(
            "The server's address may hold no user name, password or query.", f"The token goes in {TOKEN_VARIABLE}."
        )
    return f"{parts.scheme}://{parts.netloc.lower()}{parts.path.rstrip('/')}"


# Which repos `propose` sends from.
# A repo is known by its main remote, as it is on the server. So a connection covers its worktrees and outlives a new
# folder name, and a side project that only keeps the team's repo as `upstream` is not connected.


def main_remote(root: Path) -> str | None:
    return next(iter(remotes_of(root)), None)


def is_connected(root: Path) -> bool:
    """A server that the environment names, as in CI, was chosen for whatever runs there."""
    return is_in_environment() or main_remote(root) in find_destination().repos


def with_repo(destination: Destination, remote: str) -> Destination:
    return replace(destination, repos=tuple(sorted({*destination.repos, remote})))


def without_repo(destination: Destination, remote: str) -> Destination:
    return replace(destination, repos=tuple(other for other in destination.repos if other != remote))
