"""The conversations with a remote. Credentials travel in git's environment, and are kept out of its errors."""

import base64
import os
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from archivist.base import git
from archivist.base.errors import GitError
from archivist.compare.display import shown
from archivist.features.team.remotes.address import Address, Credentials

REVIEW_PREFIX = "archivist/"
REFUSED = "[remote rejected]"  # How git says that a hook or a rule turned a push down.
_FETCHED = "refs/remotes/origin/"
_PEEKED = "refs/archivist/peeked"
_NO_BRANCH = re.compile(r"^fatal: couldn't find remote ref refs/heads/(\S+)", re.I | re.M)
_HELPER = (
    '!f() { test "$1" != get || '
    'printf \'username=%s\\npassword=%s\\n\' "$ARCHIVIST_GIT_USERNAME" "$ARCHIVIST_GIT_PASSWORD"; }; f'
)
_OPERATORS_OWN = ("GIT_SSH", "GIT_SSH_COMMAND", "GIT_SSL_CAINFO", "GIT_SSL_CAPATH")
_OVERTAKEN = re.compile(r"\((?:fetch first|non-fast-forward)\)|cannot lock ref .* but expected")
# As GitHub, GitLab, Gitea, Bitbucket and Azure say it. GH013 is any of GitHub's rules, the one on secrets too.
_PROTECTED = re.compile(
    r"protected branch|GH013(?!.*secret)|only be modified through pull requests|TF402455", re.I | re.S
)
_NO_ENTRY = re.compile(r"Authentication failed|could not read (?:Username|Password)|error: 40[13]")
_NOISE = ("hint:", "To ", "Done", "error: failed to push")
_LONGEST_ERROR = 600


class OvertakenError(GitError):
    """Someone pushed between our fetch and our push."""


class NoBranchError(GitError):
    """The remote answers, but lacks the branch."""


class ProtectedError(GitError):
    """The branch takes changes only through pull requests."""


@dataclass(frozen=True)
class Transport:
    root: Path
    address: Address
    credentials: Credentials | None

    def default_branch(self) -> str:
        listed = self._run("read", "ls-remote", "--symref", "--", self.address.url, "HEAD", "refs/heads/*")
        branches = re.findall(r"^[0-9a-f]+\trefs/heads/(.+)$", listed, re.MULTILINE)
        if not branches:
            raise GitError("That repo has no commits yet.", "Push a first commit to it, and add it again.")
        named = re.findall(r"^ref: refs/heads/(.+)\tHEAD$", listed, re.MULTILINE)
        return str(next(name for name in (*named, "main", "master", branches[0]) if name in branches))

    def fetch(self, branch: str) -> dict[str, str]:
        """Fetch this branch and the review branches, and return `known_tips`."""
        self._fetch(*(f"+refs/heads/{name}:{_FETCHED}{name}" for name in (branch, f"{REVIEW_PREFIX}*")))
        return self.known_tips()

    def peek(self, branch: str) -> str:
        """Fetch a branch that is not followed yet, and return its tip."""
        self._fetch(f"+refs/heads/{branch}:{_PEEKED}")
        return git.run(self.root, "rev-parse", _PEEKED).decode().strip()

    def follow(self, branch: str, tip: str, instead_of: str) -> None:
        """Make the clone read as if it had always been of this address and branch."""
        git.run(self.root, "config", "remote.origin.url", self.address.url)
        for prefix in (_FETCHED, "refs/heads/"):
            git.run(self.root, "update-ref", "-d", f"{prefix}{instead_of}")
            git.run(self.root, "update-ref", f"{prefix}{branch}", tip)
        git.run(self.root, "symbolic-ref", "HEAD", f"refs/heads/{branch}")

    def _fetch(self, *specs: str) -> None:
        options = ("--quiet", "--prune", "--no-tags", "--no-recurse-submodules")
        self._run("fetched", "fetch", *options, "--", self.address.url, *specs)

    def known_tips(self) -> dict[str, str]:
        """Where each branch was when we last fetched or pushed it."""
        listed = git.run(self.root, "for-each-ref", "--format=%(refname) %(objectname)", _FETCHED)
        lines = os.fsdecode(listed).split("\n")[:-1]
        return {name: tip for name, _, tip in (line.removeprefix(_FETCHED).partition(" ") for line in lines)}

    def push(self, commit: str, branch: str) -> str:
        """Never forced. Returns what the remote said."""
        options = ("--porcelain", "--no-follow-tags", "--no-signed", "--recurse-submodules=no")
        said = self._run("pushed to", "push", *options, "--", self.address.url, f"{commit}:refs/heads/{branch}")
        git.run(self.root, "update-ref", f"{_FETCHED}{branch}", commit)
        return said

    def _run(self, verb: str, *arguments: str) -> str:
        protocols = "http:https" if self.address.protocol == "http" else self.address.protocol
        environment = {name: os.environ[name] for name in _OPERATORS_OWN if name in os.environ}
        environment |= {"GIT_ALLOW_PROTOCOL": protocols, "GIT_ASKPASS": "", "SSH_ASKPASS_REQUIRE": "never"}
        if "GIT_SSH" not in environment:
            environment.setdefault(
                "GIT_SSH_COMMAND", "ssh -oBatchMode=yes -oConnectTimeout=30 -oServerAliveInterval=20"
            )
        settings = ["http.lowSpeedLimit=1", "http.lowSpeedTime=60"]
        if self.credentials:
            # No other helper may store them, and ours answers only for this host, wherever a redirect leads.
            settings += ["credential.helper=", f"credential.{self.address.site}.helper={_HELPER}"]
            environment["ARCHIVIST_GIT_USERNAME"] = self.credentials.username
            environment["ARCHIVIST_GIT_PASSWORD"] = self.credentials.password
        done = git.converse(self.root, *arguments, settings=settings, environment=environment)
        # Git passes on the NUL that ends some of a remote's messages.
        said = (done.stderr + b"\n" + done.stdout).replace(b"\0", b"").decode(errors="replace")
        if not done.returncode:
            return said if arguments[0] == "ls-remote" else self._without_credentials(said)
        if missing := _NO_BRANCH.search(said):
            remedy = "If it was renamed, an admin can follow the new name."
            raise NoBranchError(f"The remote has no branch named {shown(missing[1])}.", remedy)
        lines = (" ".join(line.split()) for line in self._without_credentials(said).split("\n"))
        kept = (re.sub(r"^(?:fatal: |! \S+ )", "", line) for line in lines if line and not line.startswith(_NOISE))
        detail = shown("; ".join(kept)).rstrip(".")
        if len(detail) > _LONGEST_ERROR:  # Git's own verdict comes last.
            detail = f"{detail[: _LONGEST_ERROR // 2]} … {detail[-_LONGEST_ERROR // 2 :]}"
        refusal = ProtectedError if REFUSED in said and _PROTECTED.search(said) else GitError
        failure = OvertakenError if _OVERTAKEN.search(said) else refusal
        remedy = "Check the user name and password, and what they may do." if _NO_ENTRY.search(said) else ""
        raise failure(f"The remote could not be {verb}: {detail or 'git gave no reason'}.", remedy)

    def _without_credentials(self, text: str) -> str:
        if not self.credentials:
            return text
        username, password = self.credentials.username, self.credentials.password
        # A token often stands in the user name's place.
        secrets = [password, username if len(username) >= 16 or not password else ""]
        basic = base64.b64encode(f"{username}:{password}".encode()).decode()
        for secret in filter(None, (basic, *secrets, *(quote(secret, safe="") for secret in secrets))):
            text = text.replace(secret, "***")
        return text
