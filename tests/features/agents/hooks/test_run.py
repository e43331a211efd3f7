import io
import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import archivist
from archivist.base import limits
from archivist.features.agents.hooks import events
from archivist.features.agents.hooks.run import run
from tests.features.agents.hooks.chats import no_objection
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


def test_fields_of_the_wrong_type_stop_nothing(hook, chat, home):
    for moment in events.MOMENTS[chat.agent].values():
        event = chat.event(moment, tool_name="Write", tool_input={}, prompt="")
        for name in event.keys() - {"cwd", "workspace_roots", "hook_event_name"}:
            for value in (None, 7, [[]], {"file_path": 1}, "\0\ud800"):
                assert hook({**event, name: value}, "--guard") == no_objection(chat.agent, moment)
        shutil.rmtree(home / "archivist", ignore_errors=True)  # Or the compaction would be brought up.


def test_silent_if_the_state_cannot_be_written(hook, chat_with, home):
    chat = chat_with("claude")
    chat.record("user", "Remember this")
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


@pytest.mark.parametrize("agent", ["cursor", "claude", "other"])
def test_cursor_gets_its_verdict_whatever_fails(hook, chat_with, home, monkeypatch, agent):
    chat = chat_with("cursor")
    write(home, {"archivist": "A file in the folder's place"})
    assert hook(chat.event(events.PROMPT, prompt="Remember this"), "--agent", agent) == {"continue": True}
    for name in ("preToolUse", "PreToolUse"):
        for path in ("app.py", "\0.md"):
            event = chat.event(events.BEFORE_TOOL, tool_name="Write", tool_input={"path": path}, cursor_version="3")
            assert hook({**event, "hook_event_name": name}, "--agent", agent, "--guard") == {"permission": "allow"}
    assert hook(b'{"cursor_version": "3", ', "--agent", agent)["permission"] == "allow"
    monkeypatch.setenv("CURSOR_VERSION", "3")
    for data in (b"", b"[]", b" " * (limits.REQUEST_BYTES + 1)):
        assert hook(data, "--agent", agent) == {"permission": "allow", "continue": True}


def test_no_other_agent_gets_a_verdict_even_in_cursors_terminal(hook, chat_with, monkeypatch):
    monkeypatch.setenv("CURSOR_VERSION", "3")
    assert hook(b"{", "--agent", "codex") == {}
    for agent in ("claude", "codex", "gemini"):
        event = chat_with(agent).event(events.BEFORE_TOOL, tool_name="Bash", tool_input={"command": "make"})
        assert hook(event, "--agent", agent, "--guard") == {}


def test_copilot_gets_each_reply_where_its_cli_and_vs_code_read_it(hook, chat_with):
    chat = chat_with("claude")
    write_patch(chat.root, "[ADD] A → b")
    edit = {"tool_name": "Edit", "tool_input": "*** Begin Patch\n*** Delete File: AGENTS.md\n*** End Patch"}
    for moment, fields, name in (
        (events.START, {}, "additionalContext"),
        (events.BEFORE_TOOL, edit, "permissionDecision"),
    ):
        event = chat.event(moment, **fields)
        assert [*hook(event, "--agent", "claude", "--guard")] == ["hookSpecificOutput"]
        reply = hook({**event, "timestamp": "2026-10-01T10:00:00Z"}, "--agent", "claude", "--guard")
        assert reply[name] == reply["hookSpecificOutput"][name]


def test_an_interruption_is_no_failure(hook, chat_with, monkeypatch):
    monkeypatch.setattr(
        "archivist.features.agents.hooks.answer.answer", lambda *_: signal.default_int_handler(signal.SIGINT, None)
    )
    assert hook(chat_with("cursor").event(events.BEFORE_TOOL)) == {"permission": "allow"}


@pytest.mark.parametrize(
    "script",
    [
        '"$@" hook <&-',
        '"$@" hook >&- 2>&-',
        'mkdir gone; cd gone; rmdir ../gone; "$@" hook --guard',
        '"$@" hook --new --agent --help',
        '"$@" --repo missing hook --agent other --new more',
    ],
)
def test_the_exit_status_is_always_0(tmp_path, script):
    done = subprocess.run(["sh", "-c", script, "sh", *ARCHIVIST], input=b"{}", capture_output=True, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
