"""Choosing a model and agreeing, neither of which a repo can do."""

import json
import shutil
import subprocess
import sys

import pytest

from archivist.ui.terminal import actor
from tests.features.model.standins import Command, chat_server
from tests.support import write


def state(cli):
    return json.loads(cli("model", "--json").stdout)


def test_choosing_showing_and_switching_off(cli, home):
    assert "No model is chosen" in cli("model").stdout
    assert "localhost:11434/v1, on this machine" in cli("model", "use", "server", "--name", "qwen3:8b").stdout
    assert (state(cli)["choice"]["name"], state(cli)["agreed"]) == ("qwen3:8b", [])
    assert "pairs" in json.loads(cli("model", "agree", "--yes", "--json").stdout)["agreed"]
    assert (home / "archivist/model/settings.json").stat().st_mode & 0o077 == 0
    cli("model", "off")
    assert state(cli)["choice"] is None
    cli("model", "use", "server", "--name", "qwen3:8b")
    assert state(cli)["agreed"] == []


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("server", "needs the name"),
        ("claude --name=--dangerous", "not a model's name"),
        ("codex --url http://localhost/v1", "takes no address"),
        ("server --name x --url file:///hunter2", "not a server's address"),
        ("server --name x --url https://me:hunter2@llm.example", "not a server's address"),
        ("server --name x --url http://localhost:99999", "not a server's address"),
        ("server --name x --key-variable sk-hunter2", "and not the key"),
        ("server --name x --url http://llm.example/v1 --key-variable KEY", "unencrypted"),
    ],
)
def test_a_bad_choice_is_refused_and_not_repeated(cli, arguments, said):
    message = cli("model", "use", *arguments.split(), status=1).stderr
    assert (said in message, "hunter2" in message, state(cli)["choice"]) == (True, False, None)


def test_damaged_settings_are_named_and_can_be_replaced(cli, repo, ask, home):
    write(home, {"archivist/model/settings.json": '{"version": 2}'})
    assert "settings.json is damaged" in ask()["error"]
    cli("model", "use", "codex")
    assert "not installed" in state(cli)["problem"]


def test_a_state_folder_that_cannot_be_written_is_named(cli, home):
    write(home, {"archivist/model": "A file"})
    assert "cannot be saved" in cli("model", "off", status=1).stderr


def test_nothing_is_sent_before_a_person_agrees(cli, repo, monkeypatch):
    with chat_server() as server:
        cli("model", "use", "server", "--name", "tiny", "--url", f"{server.url}/chat/completions")
        refused = cli("audit", "--ask-model", input="y\n").stderr
        assert [words in refused for words in ("What is sent", server.url, "no person is at the")] == [True] * 3
        monkeypatch.setattr(actor, "stdin_is_terminal", lambda: True)
        assert "Nothing was sent" in cli("audit", "--ask-model", input="\n").stderr
        monkeypatch.setenv("CLAUDECODE", "1")
        cli("model", "agree", "--yes", status=1)
        monkeypatch.delenv("CLAUDECODE")
        assert server.requests == []
        assert "2 hints" in cli("audit", "--ask-model", input="y\n").stdout
        assert "What is sent" not in cli("audit", "--ask-model").stderr


def test_a_new_destination_needs_a_new_word(cli, repo, server, ask, use, programs, monkeypatch):
    for name, url, is_agreed in (("tiny", "/", True), ("tiny-cloud", "", False), ("tiny", "/other", False)):
        cli("model", "use", "server", "--name", name, "--url", server.url + url, "--calls", "3")
        assert bool(state(cli)["agreed"]) is is_agreed
    claude = Command(programs, "claude")
    use("claude")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", "https://me:hunter2@gateway.example")
    assert ("not agreed" in ask()["error"], claude.calls) == (True, [])
    assert "sends it to gateway.example" in state(cli)["destination"]


def test_a_repo_cannot_bring_the_settings(cli, repo, server, ask, home, monkeypatch):
    shutil.copytree(home / "archivist", repo / "state")
    monkeypatch.setenv("ARCHIVIST_HOME", "state")
    assert ("no repo may choose" in ask()["error"], server.requests) == (True, [])


def test_a_home_folder_in_git_is_still_ones_own(cli, home, programs, use, monkeypatch):
    (home / ".git").mkdir()
    Command(home / "bin", "claude")
    monkeypatch.setenv("PATH", f"{home / 'bin'}:{programs}")
    use("claude")
    assert str(home / "bin/claude") in state(cli)["destination"]


def test_without_the_flag_nothing_of_it_is_loaded(repo, server):
    command = [sys.executable, "-X", "importtime", "-m", "archivist", "audit"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "archivist.audit" in imported
    assert [name for name in ("features.model.", "httpx", "pydantic") if name in imported] == []
