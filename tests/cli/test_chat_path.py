"""Two chats in one repo, with no server running."""

import json
import subprocess

import pytest

from tests.support import ARCHIVIST, RULES, read

pytestmark = pytest.mark.slow


def test_from_set_up_to_a_decision_in_chat(repo, on_path):
    def run(*arguments, given=""):
        return subprocess.run([*ARCHIVIST, *arguments], input=given, capture_output=True, text=True, check=True).stdout

    run("setup", "--agent", "claude", "--hooks", "--yes")
    ours = json.loads(
        run("propose", "--json", given="1. [ADD] Tooling -> Format with black\n2. [DEL] Tooling: Build with make")
    )
    run("propose", given="1. [ADD] Workflow -> Sign commits")

    hook = json.loads(read(repo, ".claude/settings.json"))["hooks"]["SessionStart"][0]["hooks"][0]["command"]
    event = {"hook_event_name": "SessionStart", "source": "startup", "session_id": "s", "cwd": str(repo)}
    greeting = subprocess.run(hook, shell=True, input=json.dumps(event), capture_output=True, text=True).stdout
    assert "3 " in json.loads(greeting)["hookSpecificOutput"]["additionalContext"]

    run("apply", "1: Format with ruff", "--batch", ours[0]["batch"], "--reject-rest")
    assert read(repo) == RULES + "- Format with ruff\n"
    assert json.loads(run("log", "--json"))[0]["channel"] == "chat"
    assert [item["new"] for item in json.loads(run("show", "--all", "--json"))] == ["Sign commits"]
