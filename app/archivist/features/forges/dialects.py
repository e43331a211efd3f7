"""What each forge calls things. All that is done with them is in `forge.py`."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any
from urllib.parse import quote

from archivist.base.json_types import Json


class State(StrEnum):
    OPEN = "open"
    MERGED = "merged"
    CLOSED = "closed"


@dataclass(frozen=True)
class PullRequest:
    number: int
    name: str  # Such as "pull request #7".
    url: str
    state: State
    body: str
    head: str  # Empty for a branch of a fork.
    base: str


@dataclass(frozen=True)
class Comment:
    id: int
    body: str
    author: int
    is_by_a_person: bool  # False where the forge does not say.


class GitHub:
    root = "/api/v3"
    pulls = "/pulls"
    body_field = "body"
    base_field = "base"
    closing = ("state", "closed")
    name_field = "full_name"
    edit = "PATCH"
    page_size = ("per_page", "100")

    def repo(self, name: str) -> str:
        return f"/repos/{quote(name)}"

    def comments(self, number: int) -> str:
        return f"/issues/{number}/comments"

    def comment(self, number: int, comment_id: int) -> str:
        return f"/issues/comments/{comment_id}"

    def branches(self, head: str, base: str) -> Json:
        return {"head": head, "base": base}

    def search(self, name: str, head: str, base: str) -> dict[str, str]:
        return {"state": "open", "head": f"{name.partition('/')[0]}:{head}", "base": base}

    def read_pull(self, data: Any) -> PullRequest:
        number, head, base = int(data["number"]), data["head"], data["base"]
        state = State.MERGED if data.get("merged_at") else State(data["state"])
        branch = head["ref"] if (head["repo"] or {}).get("id") == base["repo"]["id"] else ""
        name = f"pull request #{number}"
        return PullRequest(number, name, _link(data["html_url"]), state, _text(data["body"]), branch, base["ref"])

    def read_comment(self, data: Any) -> Comment:
        user = data["user"] or {}  # A deleted account leaves none.
        return Comment(int(data["id"]), _text(data["body"]), user.get("id", 0), user.get("type") == "User")


class Gitea(GitHub):
    """And Forgejo."""

    root = "/api/v1"
    page_size = ("limit", "50")

    def search(self, name: str, head: str, base: str) -> dict[str, str]:
        """It cannot filter by head, and `/pulls/BASE/HEAD` may answer with one that was closed."""
        return {"state": "open"}


class GitLab:
    root = "/api/v4"
    pulls = "/merge_requests"
    body_field = "description"
    base_field = "target_branch"
    closing = ("state_event", "close")
    name_field = "path_with_namespace"
    edit = "PUT"
    page_size = ("per_page", "100")

    def repo(self, name: str) -> str:
        return f"/projects/{quote(name, safe='')}"

    def comments(self, number: int) -> str:
        return f"/merge_requests/{number}/notes"

    def comment(self, number: int, comment_id: int) -> str:
        return f"{self.comments(number)}/{comment_id}"

    def branches(self, head: str, base: str) -> Json:
        return {"source_branch": head, "target_branch": base}

    def search(self, name: str, head: str, base: str) -> dict[str, str]:
        return {"state": "opened", **self.branches(head, base)}

    def read_pull(self, data: Any) -> PullRequest:
        number = int(data["iid"])
        # It is "locked" for the moment of merging.
        state = State.OPEN if data["state"] in ("opened", "locked") else State(data["state"])
        branch = data["source_branch"] if data["source_project_id"] == data["target_project_id"] else ""
        link, body = _link(data["web_url"]), _text(data["description"])
        return PullRequest(number, f"merge request !{number}", link, state, body, branch, data["target_branch"])

    def read_comment(self, data: Any) -> Comment:
        return Comment(int(data["id"]), _text(data["body"]), data["author"]["id"], False)


Dialect = GitHub | GitLab


def _text(body: Any) -> str:
    """Editing in a browser brings in CRLF."""
    return str(body or "").replace("\r\n", "\n")


def _link(url: Any) -> str:
    if not url.startswith(("https://", "http://")):
        raise ValueError("Not a web address")
    return str(url)
