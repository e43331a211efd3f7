import json
import shutil

import pytest

from archivist.features.agents.setup.clients import CLIENT_NAMES
from tests.support import RULES


@pytest.fixture
def repo(make_repo, monkeypatch):
    """The current folder, on a machine where no agent is on PATH."""
    root = make_repo({"AGENTS.md": RULES})
    monkeypatch.chdir(root)

    def which(name, real=shutil.which, **options):
        """Looks for `fake-codex` and so on, since git must stay on PATH and a real client may be beside it."""
        return real(f"fake-{name}" if name.startswith((*CLIENT_NAMES, "agy")) else name, **options)

    monkeypatch.setattr(shutil, "which", which)
    return root


@pytest.fixture
def cli(cli, repo):
    """Always in the repo."""
    return cli


@pytest.fixture
def setup(cli):
    """Runs set-up without asking, and returns its report."""
    return lambda words="", status=0: json.loads(cli("setup", "--yes", "--json", *words.split(), status=status).stdout)
