"""Which git URLs and branch names an admin may give. No error repeats a URL, since it may hold a password."""

import os
import re
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from archivist.base.errors import BadInputError, RefusedError
from archivist.compare.display import shown

_HOST = r"(?:[A-Za-z0-9_][A-Za-z0-9._-]*|\[[0-9A-Fa-f:.]+\])"
_USER = r"[A-Za-z0-9_][A-Za-z0-9._+-]*"
_SCP = re.compile(rf"(?:{_USER}@)?({_HOST}):(?![-:]|//)([^\s@]+)")
_BAD_IN_BRANCH = re.compile(r"[\s~^:?*\[\\]|\.\.|@\{|//|^[-/+]|[/.]$|(?:^|/)\.|\.lock(?:/|$)|^(?:@|HEAD)$")
_LONGEST = 2000
_EXAMPLES = "Give one such as https://example.com/team/project.git or git@example.com:team/project.git."


@dataclass(frozen=True)
class Credentials:
    username: str = field(repr=False)
    password: str = field(repr=False)


@dataclass(frozen=True)
class Address:
    url: str  # Without credentials.
    protocol: str
    host: str = ""  # With its port, for HTTP.
    path: str = ""

    @property
    def is_http(self) -> bool:
        return self.protocol in ("http", "https")

    @property
    def site(self) -> str:
        """Whom its credentials are for."""
        return f"{self.protocol}://{self.host}"

    @property
    def name(self) -> str:
        """The repo's name, fit to be a folder's."""
        return re.sub(r"[^\w.-]+", "-", self._parts[-1]).strip(".-")[:60] or "repo"

    @property
    def _parts(self) -> list[str]:
        return [unquote(part) for part in re.split(r"[/\\]", re.sub(r"[/\\]?\.git$", "", self.path.rstrip("/\\")))]

    def names(self, branch: str) -> list[str]:
        """What people may call this branch of it, the shortest first: `app`, `team/app`, `team/app (main)`."""
        parts = [shown(part) for part in self._parts[:-1] if part]
        with_owner, whole = "/".join([*parts[-1:], self.name]), "/".join([self.host, *parts, self.name])
        return [self.name, with_owner, f"{with_owner} ({branch})", f"{whole} ({branch})"]


def parse_address(text: str, *, allow_local: bool) -> tuple[Address, Credentials | None]:
    """The address, and any credentials that were pasted inside it."""
    text = text.strip()
    if not text or len(text) > _LONGEST or not text.isprintable() or text.startswith("-"):
        raise BadInputError("That is not a git URL.", _EXAMPLES)
    if re.match(r"[\w+.-]*::", text):
        raise RefusedError("A URL that names a remote helper, such as ext::, could run a command.", _EXAMPLES)
    if text.lower().startswith("file:") or os.path.isabs(text):
        if not allow_local:
            raise RefusedError(
                "That URL names a path on the server.", "The operator can allow it with --allow-local-remotes."
            )
        path = unquote(text[7:]) if text.lower().startswith("file://") else text
        if os.path.isabs(path):
            return Address(path, "file", path=path), None
    elif "://" in text:
        return _with_scheme(text)
    elif found := _SCP.fullmatch(text):
        return Address(text, "ssh", found[1], found[2]), None
    raise BadInputError("That is not a git URL.", _EXAMPLES)


def _with_scheme(text: str) -> tuple[Address, Credentials | None]:
    try:
        parts = urlsplit(text)
    except ValueError:
        raise BadInputError("That is not a git URL.", _EXAMPLES) from None
    if parts.scheme not in ("https", "http", "ssh"):
        raise RefusedError("Only https, http and ssh URLs can be added.", _EXAMPLES)
    login, _, host = parts.netloc.rpartition("@")
    if not re.fullmatch(rf"{_HOST}(?::\d{{1,5}})?", host) or not parts.path.strip("/") or re.search(r"[\s?#]", text):
        raise BadInputError(
            "That URL needs a host and a path, and no space, ? or #.", "Give a password in its own field."
        )
    if parts.scheme == "ssh":
        if login and not re.fullmatch(_USER, login):
            raise BadInputError("An ssh URL takes a plain user name, and no password.", "Give the server an ssh key.")
        return Address(f"ssh://{parts.netloc}{parts.path}", "ssh", re.sub(r":\d+$", "", host), parts.path), None
    username, _, password = login.partition(":")
    address = Address(f"{parts.scheme}://{host}{parts.path}", parts.scheme, host, parts.path)
    return address, checked_credentials(address, unquote(username), unquote(password))


def checked_credentials(address: Address, username: str, password: str) -> Credentials | None:
    username = username.strip()
    if not username and not password:
        return None
    if not address.is_http:
        raise BadInputError("A user name and password apply only to an https or http URL.", "Leave them empty.")
    if not (username + password).isprintable() or len(username + password) > 2 * _LONGEST:
        raise BadInputError("The user name or password is too long, or holds a control character.")
    return Credentials(username or "git", password)


def checked_branch(name: str) -> str:
    if not name or len(name) > 200 or not name.isprintable() or _BAD_IN_BRANCH.search(name):
        raise BadInputError("That cannot be the name of a branch.", "Leave it empty for the repo's default branch.")
    return name
