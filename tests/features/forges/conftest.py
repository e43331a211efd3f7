import os
import time
from types import SimpleNamespace

import pytest

from archivist.features.forges import api, forge
from tests.features.forges import gitea as real
from tests.features.forges.standins import GitHubStandIn, GitLabStandIn, serving


@pytest.fixture(autouse=True)
def _outside_ci(monkeypatch):
    """The job that runs these tests may have a real pull request, and a real token."""
    for name in list(os.environ):
        if name.startswith(("GITHUB_", "GITLAB_", "GITEA_", "CI_")):
            monkeypatch.delenv(name)


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """The seconds that would have been slept."""
    asked = []
    for module in (api, forge):
        monkeypatch.setattr(module, "time", SimpleNamespace(sleep=asked.append, time=time.time))
    return asked


@pytest.fixture(scope="session")
def gitea(tmp_path_factory):
    if not real.PROGRAM:
        pytest.skip(real.ABSENT)
    with real.running(tmp_path_factory.mktemp("gitea")) as server:
        yield server


@pytest.fixture(params=[GitHubStandIn, GitLabStandIn], ids=["github", "gitlab"])
def standin(request):
    with serving(request.param()) as served:
        yield served


@pytest.fixture
def github():
    with serving(GitHubStandIn()) as served:
        yield served
