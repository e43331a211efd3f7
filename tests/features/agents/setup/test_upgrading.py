"""What release 0.1 wrote, which named one machine's Python."""

import json
import sys

import pytest

from tests.features.agents.setup.trees import tree
from tests.support import write

AGENTS = "--agent codex --agent claude --agent gemini --agent cursor"
TURN = {"SessionStart": None, "Stop": None}
EVENTS = {
    "claude": {**TURN, "PreToolUse": "Write|Edit|MultiEdit|Bash"},
    "codex": {**TURN, "UserPromptSubmit": None, "PostToolUse": None, "PreToolUse": "apply_patch|Bash"},
    "gemini": {
        **dict.fromkeys(("SessionStart", "BeforeAgent", "AfterTool", "PreCompress", "AfterAgent")),
        "BeforeTool": "write_file|replace|run_shell_command",
    },
    "cursor": {
        **dict.fromkeys(("sessionStart", "beforeSubmitPrompt", "postToolUse", "preCompact", "stop")),
        "preToolUse": "Write|Delete|Shell",
    },
}


def released(python):
    def hooks(agent):
        command = f'"{python}"' if " " in python else python
        call = {"command": f"{command} -P -m archivist hook --agent {agent} --guard"}
        call["timeout"] = 10_000 if agent == "gemini" else 10
        entry = call if agent == "cursor" else {"hooks": [{"type": "command", **call}]}
        return {event: [entry | ({"matcher": tools} if tools else {})] for event, tools in EVENTS[agent].items()}

    arguments = ["-P", "-m", "archivist", "mcp"]
    servers = {"mcpServers": {"archivist": {"command": python, "args": arguments}}}
    files = {
        ".mcp.json": servers,
        ".cursor/mcp.json": servers,
        ".claude/settings.json": {"hooks": hooks("claude")},
        ".codex/hooks.json": {"hooks": hooks("codex")},
        ".cursor/hooks.json": {"version": 1, "hooks": hooks("cursor")},
        ".gemini/settings.json": {**servers, "hooks": hooks("gemini")},
    }
    table = f'[mcp_servers.archivist]\ncommand = "{python}"\nargs = {json.dumps(arguments)}\n'
    return {name: json.dumps(value, indent=2) for name, value in files.items()} | {".codex/config.toml": table}


def contents(root):
    files = {name: data for name, (data, _) in tree(root).items() if data}
    return {name: json.loads(data) if name.endswith(".json") else data for name, data in files.items()}


@pytest.mark.parametrize("python", [sys.executable, "C:/Program Files/Python/python.exe"], ids=["here", "elsewhere"])
@pytest.mark.parametrize("user", ["", "--user"])
def test_it_is_brought_up_to_date_or_removed(setup, repo, home, python, user):
    root, files = home if user else repo, released(python)
    if user:
        files[".claude.json"] = files.pop(".mcp.json")
    before = contents(root)
    setup(f"{AGENTS} --guard {user}")
    fresh = contents(root)
    setup(f"--remove {user}")
    write(root, files)
    assert setup(f"--remove {user}")["warnings"] == []
    assert contents(root) == before
    write(root, files)
    assert setup(user)["warnings"] == []
    assert contents(root) == fresh


def test_the_doctor_points_it_out(cli, repo):
    def said():
        checks = json.loads(cli("doctor", "--json").stdout)["checks"]
        return [check["remedy"] for check in checks if f"files name {sys.executable}" in check["detail"]]

    write(repo, released(sys.executable))
    assert len(said()) == 4
    write(repo, {".mcp.json": released(sys.executable)[".mcp.json"].replace('"args"', '"cwd": ".", "args"')})
    cli("setup", "--yes")
    (remedy,) = said()
    assert "edited by hand" in remedy
