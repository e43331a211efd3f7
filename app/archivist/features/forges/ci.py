"""The pull request that a CI job runs for. Only the job's variables name it, and nothing in the repo can."""

import json
import os
from pathlib import Path

from archivist.base.errors import BadInputError, WriteError
from archivist.features.forges.api import Api, DeniedError, ForgeError
from archivist.features.forges.dialects import Gitea, GitHub, GitLab
from archivist.features.forges.forge import Forge

TOKEN_VARIABLE = "ARCHIVIST_FORGE_TOKEN"
_PAUSES = (2.0, 10.0)


def is_actions() -> bool:
    """Gitea's and Forgejo's runners set GitHub's variables."""
    return bool(os.environ.get("GITHUB_API_URL"))


def require_job() -> None:
    if not (is_actions() or os.environ.get("CI_API_V4_URL")):
        raise BadInputError(
            "--comment works only in a job of GitHub Actions, GitLab CI, or Gitea or Forgejo Actions.",
            "Leave it out here.",
        )


def pull_request_of_job() -> tuple[Forge, int]:
    variable = os.environ.get
    dialect: GitHub | GitLab
    if is_actions():
        url, name, number = variable("GITHUB_API_URL", "").rstrip("/"), variable("GITHUB_REPOSITORY"), _event_number()
        dialect, usual = Gitea() if url.endswith(Gitea.root) else GitHub(), "GITHUB_TOKEN"
    else:
        url, name = variable("CI_API_V4_URL", "").rstrip("/"), variable("CI_MERGE_REQUEST_PROJECT_ID")
        dialect, usual, number = GitLab(), "GITLAB_TOKEN", variable("CI_MERGE_REQUEST_IID", "")
    if not (name and number.isdecimal()):
        raise ForgeError("This job does not run for a pull request.")
    if not (token := (variable(TOKEN_VARIABLE) or variable(usual, "")).strip()):
        raise DeniedError("The job has no token.", f"Set {TOKEN_VARIABLE}.")
    return Forge(Api(url, token, _PAUSES), dialect, name), int(number)


def _event_number() -> str:
    try:
        return str(json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())["pull_request"]["number"])
    except (OSError, ValueError, KeyError, TypeError):
        return ""


def write_summary(text: str) -> None:
    """On the job's own page, which takes no rights. GitLab has none."""
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        try:
            with open(path, "a", encoding="utf-8", errors="replace") as summary:
                summary.write(f"{text}\n")
        except OSError as error:
            raise WriteError(f"The job's summary cannot be written: {error.strerror}.") from None
