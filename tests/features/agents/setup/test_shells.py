"""The hooks' command lines, started as each client starts them. PowerShell's cases need `pwsh` on PATH."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.features.agents.setup.trees import ALL, load
from tests.support import write

CONFIGS = {
    "claude": (".claude/settings.json", "PreToolUse"),
    "codex": (".codex/hooks.json", "PreToolUse"),
    "gemini": (".gemini/settings.json", "BeforeTool"),
    "cursor": (".cursor/hooks.json", "preToolUse"),
}
GO_AHEAD = {"claude": {"permission": "allow"}, "cursor": {"permission": "allow"}, "codex": {}, "gemini": {}}
HERE_DOCUMENT = "{command} <<'EOF'\n{event}\nEOF"
STARTS = [
    *((agent, "sh", "{command}") for agent in ("claude", "codex", "cursor")),
    *((agent, "bash", "{command}") for agent in CONFIGS),
    *((agent, "pwsh", "{command}") for agent in ("claude", "codex")),
    ("gemini", "pwsh", "{command}; if ($LASTEXITCODE -ne 0) {{ exit $LASTEXITCODE }}"),
    ("cursor", "sh", HERE_DOCUMENT),
    ("claude", "sh", HERE_DOCUMENT),
    ("cursor", "pwsh", "'{event}' | & {{ $input | {command} }}"),
    ("cursor", "pwsh", "@'\n{event}\n'@ | & {command}"),
]
ECHOES = "#!/bin/sh\ncat\n"
CRASHES = "#!/bin/sh\necho Traceback >&2\nexit 2\n"


def command_of(root, agent):
    name, event = CONFIGS[agent]
    (entry,) = load(root, name)["hooks"][event]
    return entry.get("hooks", [entry])[0]["command"]


def install(folder, name, script):
    write(folder, {name: script})
    (folder / name).chmod(0o755)


@pytest.fixture
def run(tmp_path):
    """On a machine whose PATH has only git, two standard tools and what a test adds to `bin`."""
    (tmp_path / "bin").mkdir()
    for name in ("git", "cat", "dirname"):  # conda's `pwsh` is a script that needs the last.
        (tmp_path / "bin" / name).symlink_to(shutil.which(name))

    def run(shell, line, event):
        program = shutil.which(shell) or pytest.skip(f"{shell} is not installed")
        options = ["-NoProfile", "-NonInteractive", "-Command"] if shell == "pwsh" else ["-c"]
        environment = {**os.environ, "PATH": str(tmp_path / "bin"), "POWERSHELL_TELEMETRY_OPTOUT": "1"}
        done = subprocess.run([program, *options, line], input=event, capture_output=True, text=True, env=environment)
        return done.returncode, json.loads(done.stdout or "null"), done.stderr

    return run


@pytest.mark.parametrize(("agent", "shell", "form"), STARTS)
def test_a_hook_gets_its_event_and_never_blocks(setup, repo, run, tmp_path, agent, shell, form):
    setup(f"--agent {agent} --guard")
    event = json.dumps({"prompt": "a $b `c` | d"})
    line, given = form.format(command=command_of(repo, agent), event=event), "" if "{event}" in form else event
    assert run(shell, line, given) == (0, GO_AHEAD[agent], "")
    install(tmp_path, "bin/archivist", CRASHES)
    assert run(shell, line, given) == (0, GO_AHEAD[agent], "")
    install(tmp_path, "bin/archivist", ECHOES)
    assert run(shell, line, given) == (0, json.loads(event), "")


@pytest.mark.parametrize("shell", ["sh", "pwsh"])
@pytest.mark.parametrize("folder", ["Program Files (x86)", "O'Brien & 李", "a$b"])
def test_the_users_python_may_be_anywhere(setup, home, run, tmp_path, monkeypatch, shell, folder):
    install(tmp_path, "bin/archivist" if "$" in folder else f"{folder}/python", ECHOES)
    monkeypatch.setattr(sys, "executable", str(tmp_path / folder / "python"))
    setup("--agent claude --guard --user")
    assert run(shell, command_of(home, "claude"), "[1]") == (0, [1], "")
    assert setup("--user --remove")["warnings"] == []


@pytest.mark.parametrize("condition", ["gitdir:~/work/", "gitdir/i:~/work/", "onbranch:main"])
def test_a_conditional_include_in_gits_settings_is_no_obstacle(setup, repo, run, tmp_path, monkeypatch, condition):
    setup("--agent claude --guard")
    install(tmp_path, "bin/archivist", ECHOES)
    write(tmp_path, {"gitconfig": f'[includeIf "{condition}"]\n\tpath = work.gitconfig\n'})
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    assert run("sh", command_of(repo, "claude"), "[1]") == (0, [1], "")


def test_neither_a_broken_checkout_nor_a_lack_of_git_blocks(setup, repo, run, tmp_path):
    setup(f"{ALL} --guard")
    shutil.rmtree(repo / ".git")
    write(repo, {".git": "gitdir: /gone\n"})
    assert run("sh", command_of(repo, "claude"), "x" * 500_000) == (0, GO_AHEAD["claude"], "")
    (tmp_path / "bin/git").unlink()
    assert run("bash", command_of(repo, "gemini"), "{}")[0] == 0
