"""One repo on a forge. Whatever is to be made is first looked for, so that no retry makes it twice."""

import re
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar
from urllib.parse import unquote, urlsplit

from archivist.base.json_types import Json
from archivist.features.forges.api import Api, DeniedError, ForgeError, MissingError, RateLimitError, UnavailableError
from archivist.features.forges.dialects import Comment, Dialect, Gitea, GitHub, GitLab, PullRequest, State

# Bitbucket and Azure DevOps, whose refusal of a strange path could pass for the refusal of a token.
_OTHER_FORGES = re.compile(r"^bitbucket\.org/|^[^/]+(?:/bitbucket)?/scm/[^/]+/[^/]+$|/_git/")

Read = TypeVar("Read")


@dataclass(frozen=True)
class Forge:
    api: Api
    dialect: Dialect
    name: str  # Such as team/app.

    def is_there(self) -> bool:
        data = self._ask("GET", "")
        return isinstance(data, dict) and self.dialect.name_field in data

    def pull(self, number: int) -> PullRequest:
        return self._read(self.dialect.read_pull, self._ask("GET", f"{self.dialect.pulls}/{number}"))

    def state_of(self, number: int) -> State:
        try:
            return self.pull(number).state
        except MissingError:
            if self.is_there():
                return State.CLOSED  # Gitea and GitLab let an owner delete one.
            raise

    def find_pull(self, head: str, base: str) -> PullRequest | None:
        listed = self._list(self.dialect.pulls, self.dialect.search(self.name, head, base))
        pulls = (self._read(self.dialect.read_pull, data) for data in listed)
        return next((pull for pull in pulls if (pull.head, pull.base) == (head, base)), None)

    def open_pull(self, head: str, base: str, title: str, body: str) -> PullRequest:
        """Or return the one that is open already."""
        if pull := self.find_pull(head, base):
            return pull
        fields = {**self.dialect.branches(head, base), "title": title, self.dialect.body_field: body}
        try:
            return self._read(self.dialect.read_pull, self._ask("POST", self.dialect.pulls, fields))
        except (DeniedError, RateLimitError):
            raise
        except ForgeError:  # The answer was lost, or someone else was quicker.
            if pull := self.find_pull(head, base):
                return pull
            raise

    def describe_pull(self, number: int, body: str) -> None:
        self._ask(self.dialect.edit, f"{self.dialect.pulls}/{number}", {self.dialect.body_field: body})

    def retarget_pull(self, number: int, base: str) -> None:
        self._ask(self.dialect.edit, f"{self.dialect.pulls}/{number}", {self.dialect.base_field: base})

    def close_pull(self, number: int) -> None:
        self._ask(self.dialect.edit, f"{self.dialect.pulls}/{number}", dict([self.dialect.closing]))

    def keep_comment(self, number: int, marker: str, text: str, *, may_post: bool = True) -> bool:
        """Make our one comment, which starts with `marker`, say `text`. False if there is none, and none was posted."""
        body, me = f"{marker}\n{text}".strip(), self._own_id()
        ours = self._comments(number, marker, me)
        if not ours and may_post:
            ours = self._post(number, body, lambda: self._comments(number, marker, me))
        if ours and ours[0].body.strip() != body:
            self._ask(self.dialect.edit, self.dialect.comment(number, ours[0].id), {"body": body})
        # Two jobs posted at the same moment. Both keep the older, and either may delete the other first.
        for double in ours[1:]:
            if double.author == ours[0].author:
                with suppress(ForgeError):
                    self._ask("DELETE", self.dialect.comment(number, double.id))
        return bool(ours)

    def _post(self, number: int, body: str, look: Callable[[], list[Comment]]) -> list[Comment]:
        def post() -> list[Comment]:
            data = self._ask("POST", self.dialect.comments(number), {"body": body})
            return look() or [self._read(self.dialect.read_comment, data)]

        for pause in self.api.pauses:
            with suppress(UnavailableError):
                return post()
            time.sleep(pause)
            if arrived := look():
                return arrived
        return post()

    def _comments(self, number: int, marker: str, me: int | None) -> list[Comment]:
        """Ours, oldest first. Anyone can type the marker, so the author counts too."""
        listed = (self._read(self.dialect.read_comment, data) for data in self._list(self.dialect.comments(number), {}))
        marked = {comment.id: comment for comment in listed if comment.body.startswith(marker)}
        return [
            one for _, one in sorted(marked.items()) if (not one.is_by_a_person if me is None else one.author == me)
        ]

    def _own_id(self) -> int | None:
        """None for a token that may not ask, such as a workflow's own."""
        try:
            return self._read(lambda data: int(data["id"]), self.api.ask("GET", "/user"))
        except DeniedError:
            return None

    def _ask(self, method: str, path: str, body: Json | None = None) -> Any:
        return self.api.ask(method, self.dialect.repo(self.name) + path, body)

    def _list(self, path: str, query: Mapping[str, str]) -> Iterator[Any]:
        return self.api.pages(self.dialect.repo(self.name) + path, dict([*query.items(), self.dialect.page_size]))

    def _read(self, read: Callable[[Any], Read], data: Any) -> Read:
        try:
            return read(data)
        except (KeyError, TypeError, ValueError, AttributeError):
            raise self.api.unexpected() from None


def candidates(url: str, token: str) -> list[Forge]:
    """The forges that could serve this http(s) git URL. All are on its own host, bar the API of GitHub's cloud."""
    parts = urlsplit(url)
    site, host = f"{parts.scheme}://{parts.netloc}", parts.netloc.lower().removeprefix("www.")
    steps = parts.path.strip("/").removesuffix(".git").split("/")

    def forge(dialect: Dialect, folders: int) -> Forge:
        """`folders` of the path lead to the forge itself."""
        api = Api("/".join([site, *steps[:folders]]) + dialect.root, token)
        return Forge(api, dialect, unquote("/".join(steps[folders:])))

    if len(steps) < 2 or _OTHER_FORGES.search(f"{host}{parts.path}"):
        return []
    if host == "github.com" or host.endswith(".ghe.com"):
        return [Forge(Api(f"https://api.{host}", token), GitHub(), "/".join(steps))]
    if host == "gitlab.com":
        return [forge(GitLab(), 0)]
    gitlabs = [forge(GitLab(), folders) for folders in range(min(len(steps) - 1, 2))]
    return [forge(Gitea(), len(steps) - 2), *gitlabs, forge(GitHub(), len(steps) - 2)]


def find_forge(url: str, token: str) -> Forge | None:
    """None for a host that only serves git."""
    possible = candidates(url, token)
    if len(possible) == 1:
        return possible[0]
    doubts: list[ForgeError] = []
    for forge in possible:
        try:
            if forge.is_there():
                return forge
        except (DeniedError, UnavailableError, RateLimitError) as error:
            doubts.append(error)
        except ForgeError:
            continue
    if doubts:
        raise doubts[0]
    return None
