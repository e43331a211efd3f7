import io
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import archivist
from archivist.base import limits
from archivist.features.agents.hooks import events
from archivist.features.agents.hooks.run import run
from tests.support import ARCHIVIST, write, write_patch


@pytest.fixture
def hook(monkeypatch, capfd):
    def send(event, *arguments):
        data = event if isinstance(event, bytes) else json.dumps(event).encode()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        run(list(arguments))
        return json.loads(capfd.readouterr().out)

    return send


def test_loads_only_the_standard_library():
    script = """
import json, pkgutil, sys
before = set(sys.modules)
sys.argv[1:] = ["hook"]
from archivist.cli.entry import main
main()
import archivist.features.agents.hooks as hooks
for module in pkgutil.iter_modules(hooks.__path__):
    if module.name not in ("commands", "auditor", "faults"):  # For the help, and for another process.
        __import__(f"{hooks.__name__}.{module.name}")
print(*{name.partition(".")[0] for name in set(sys.modules) - before})
"""
    done = subprocess.run([sys.executable, "-c", script], input="{}", capture_output=True, text=True, check=True)
    reply, loaded = done.stdout.splitlines()
    assert reply == "{}"
    assert set(loaded.split()) - sys.stdlib_module_names == {"archivist"}


def test_answers_with_no_library_installed_and_runs_nothing_from_the_repo(chat_with, monkeypatch):
    chat = chat_with("gemini")
    write_patch(chat.root, "[ADD] A → b")
    write(chat.root, {"json.py": "raise SystemExit(2)"})
    monkeypatch.setenv("PYTHONPATH", str(Path(archivist.__file__).parents[1]))
    command = [sys.executable, "-S", *ARCHIVIST[1:], "hook"]
    event = "\ufeff" + json.dumps(chat.event(events.START))
    done = subprocess.run(command, input=event.encode(), capture_output=True, check=True, cwd=chat.root)
    assert "1 proposal pending" in json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"]


def test_bad_input_and_bad_options_give_an_empty_reply(hook, chat_with):
    for data in (b"", b"{", b"[]", b"null", b"\xff\x00\x80", b"[" * 100_000, b" " * (limits.REQUEST_BYTES + 1)):
        assert hook(data) == {}
    for options in (["--agent", "other"], ["--agent"], ["--unknown"]):
        assert hook(chat_with("claude").event(events.STOP), *options) == {}


def test_fields_of_the_wrong_type_give_an_empty_reply(hook, chat, home):
    for moment in events.MOMENTS[chat.agent].values():
        event = chat.event(moment, tool_name="Write", tool_input={}, prompt="")
        for name in event.keys() - {"cwd", "workspace_roots"}:
            for value in (None, 7, [[]], {"file_path": 1}, "\0\ud800"):
                assert hook({**event, name: value}, "--guard") == {}
        shutil.rmtree(home / "archivist", ignore_errors=True)  # So many events would add up to a valuable turn.


def test_silent_if_the_state_cannot_be_written(hook, chat_with, home):
    chat = chat_with("claude")
    chat.prompt("Remember this")
    write(home, {"archivist": "A file in the folder's place"})
    assert hook(chat.event(events.STOP)) == hook(chat.event(events.START, source="compact")) == {}
    (home / "archivist").unlink()
    assert hook(chat.event(events.STOP), "--agent=claude")


def test_silent_if_the_ledger_is_damaged(hook, chat):
    write(chat.root, {".archivist/ledger.sqlite3": "Not a database"})
    assert hook(chat.event(events.START)) == {}


def test_cursor_gets_its_own_reply_from_claudes_hook(hook, chat_with):
    event = chat_with("cursor").event(events.BEFORE_TOOL, tool_name="Delete", tool_input={"path": "AGENTS.md"})
    assert hook(event, "--agent", "claude", "--guard")["permission"] == "deny"
