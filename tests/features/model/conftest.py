import json
import shutil

import pytest

from tests.features.model.standins import chat_server
from tests.inbox.pairs import PAIRED


@pytest.fixture(autouse=True)
def programs(tmp_path, monkeypatch):
    """All of PATH, with only git in it, so that no test can reach a real `claude` or `codex`."""
    folder = tmp_path / "bin"
    folder.mkdir()
    (folder / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(folder))
    for name in ("ANTHROPIC_BASE_URL", "OPENAI_BASE_URL"):
        monkeypatch.delenv(name, raising=False)
    return folder


@pytest.fixture
def repo(make_repo, monkeypatch):
    root = make_repo({"AGENTS.md": f"# Project\n{PAIRED}"})
    monkeypatch.chdir(root)
    return root


@pytest.fixture
def use(cli):
    """Chooses a model, and agrees."""

    def choose(*arguments):
        cli("model", "use", *arguments)
        cli("model", "agree", "--yes")

    return choose


@pytest.fixture
def server(use):
    with chat_server() as server:
        use("server", "--name", "tiny", "--url", server.url)
        yield server


@pytest.fixture
def ask(cli):
    """The model's part of an audit's JSON, with that of its first repo."""

    def run(*arguments, status=0):
        found = json.loads(cli("audit", "--ask-model", "--json", *arguments, status=status).stdout)["model"]
        return found | next(iter(found["repos"]), {})

    return run
