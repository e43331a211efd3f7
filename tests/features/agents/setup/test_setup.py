"""`archivist setup`, as a person uses it."""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib

import pytest

from archivist.features.agents.setup import skills
from archivist.features.agents.setup.status import connected_agents
from tests.features.agents.setup.trees import ALL, load, tree
from tests.support import read, snapshot, write

SKILL = ".agents/skills/archivist/SKILL.md"
LIVED_IN = {
    ".codex/config.toml": '# mine\r\nmodel = "x"\r\n\r\n[mcp_servers.docs]\r\ncommand = "docs"',
    ".codex/hooks.json": "",
    ".mcp.json": '\ufeff{"mcpServers": { }}',
    ".claude/settings.json": '{\n    "hooks": {\n        "Stop": [{"hooks": [{"command": "lint"}]}],\n'
    '        "SessionStart": []\n    }\n}\n',
    ".gemini/settings.json": '{\n\t// dark\n\t"theme": "x", /* yes */\n}\n',
    ".cursor/hooks.json": "{}\n",
    ".vscode/mcp.json": '{\n  "servers": {\n    // none yet\n  }\n}\n'.encode("utf-16"),
}


@pytest.mark.parametrize("files", [{}, LIVED_IN], ids=["bare", "lived-in"])
@pytest.mark.parametrize("user", ["", "--user"])
def test_repeating_changes_nothing_and_removing_restores_every_byte(setup, repo, home, files, user):
    root = home if user else repo
    write(root, files)
    (root / ".cursor").mkdir(exist_ok=True)
    for name in files:
        (root / name).chmod(0o640)
    before = tree(repo), tree(home)
    assert setup(f"{ALL} {user} --hooks")["problems"] == []
    assert setup(f"{ALL} {user} --guard --allow-decisions")["change"] == 2
    assert len(connected_agents(repo, home)) == 6
    installed = snapshot(root)
    again = setup(f"{user} --allow-decisions")
    assert (again["files"], again["warnings"], snapshot(root)) == ([], [], installed)
    assert setup(f"{user} --remove")["warnings"] == []
    assert (tree(repo), tree(home)) == before
    assert not (home / ".archivist").exists()
    assert (repo / ".archivist").exists() == (not user)
    assert setup(f"{user} --remove")["change"] is None


def test_each_client_gets_its_own_format(setup, repo, home):
    setup(f"{ALL} --guard")
    entry = {"command": "archivist", "args": ["mcp"]}
    codex = tomllib.loads(read(repo, ".codex/config.toml"))["mcp_servers"]["archivist"]
    assert {"ARCHIVIST_HOME", "ARCHIVIST_SERVER", "ARCHIVIST_TOKEN", "https_proxy"} <= set(codex.pop("env_vars"))
    assert codex == entry
    for name in (".mcp.json", ".cursor/mcp.json", ".agents/mcp_config.json"):
        assert load(repo, name) == {"mcpServers": {"archivist": entry}}
    assert load(repo, ".vscode/mcp.json") == {"servers": {"archivist": {"type": "stdio", **entry}}}
    gemini = load(repo, ".gemini/settings.json")
    assert gemini["mcpServers"]["archivist"]["env"]["ARCHIVIST_TOKEN"] == "$ARCHIVIST_TOKEN"
    assert gemini["hooks"]["BeforeTool"][0]["hooks"][0]["timeout"] == 10_000
    assert "PowerShell" in load(repo, ".claude/settings.json")["hooks"]["PreToolUse"][0]["matcher"].split("|")
    cursor = load(repo, ".cursor/hooks.json")
    assert cursor["version"] == 1
    assert "archivist hook --agent cursor --guard" in cursor["hooks"]["stop"][0]["command"]
    setup(f"{ALL} --user")
    assert load(home, ".cursor/mcp.json")["mcpServers"]["archivist"]["args"][-2:] == ["--repo", "${workspaceFolder}"]
    assert load(home, ".gemini/config/mcp_config.json")["mcpServers"]["archivist"]["command"] == sys.executable
    assert (home / ".gemini/config/skills/archivist/SKILL.md").exists()


def test_a_repos_files_are_the_same_on_every_machine(setup, repo, monkeypatch):
    monkeypatch.setenv("ARCHIVIST_TOKEN", "one-persons-token")
    setup(f"{ALL} --guard --playbook")
    written = b"".join(data for data, _ in tree(repo).values() if data)
    assert not [text for text in (sys.prefix, str(repo.parent), "one-persons-token") if text.encode() in written]
    monkeypatch.setattr(sys, "executable", "/elsewhere/python")
    assert setup()["files"] == []


def test_it_says_how_an_agent_without_hooks_of_its_own_gets_them(setup):
    notes = setup("--agent copilot --agent antigravity --hooks")["notes"]
    assert "--agent claude --hooks" in notes[0]
    assert notes[1] == "Archivist has no hooks for Antigravity CLI."


def test_it_says_when_an_agent_may_not_find_the_command(setup, cli, tmp_path, monkeypatch):
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    report = setup("--agent claude --hooks")
    assert "`archivist` is not on PATH" in report["notes"][0]
    assert "through git" in report["warnings"][0]
    assert "Once `archivist` is on PATH" in cli("setup", "--agent", "codex", "--yes").stdout
    assert setup("--agent claude --user")["notes"] == []
    write(tmp_path, {"bin/archivist": ""})
    (tmp_path / "bin/archivist").chmod(0o755)
    assert setup()["notes"] == []
    monkeypatch.setenv("VIRTUAL_ENV", str(tmp_path))
    assert "only while the virtual environment" in setup()["notes"][0]


def test_the_users_own_commands_need_only_git_on_path_and_are_not_shadowed(setup, repo, home, monkeypatch):
    write(repo, {"archivist/__init__.py": "raise SystemExit('shadowed')"})
    setup("--agent claude --hooks --user")
    monkeypatch.setenv("PATH", os.path.dirname(shutil.which("git")))
    texts = "".join(path.read_text() for path in (home / ".claude/skills").rglob("*.md"))
    assert not re.search(r"(`|\| |^)archivist [a-z]", texts, re.MULTILINE)
    propose = re.search(r"[^`|\n]*-m archivist propose", texts)[0]
    hook = load(home, ".claude/settings.json")["hooks"]["SessionStart"][0]["hooks"][0]["command"]
    start = json.dumps({"hook_event_name": "SessionStart", "source": "startup", "cwd": str(repo), "session_id": "s"})
    for command, text, expected in ((propose, "1. [ADD] Tooling → Pin versions", "Pin versions"), (hook, start, "1 ")):
        done = subprocess.run(command, shell=True, input=text, capture_output=True, text=True)
        assert (done.returncode, expected in done.stdout) == (0, True), done


def test_agents_are_found_by_folder_and_on_path_without_being_run(setup, repo, home, tmp_path, monkeypatch):
    assert "--agent" in setup(status=1)["error"]["remedy"]
    (home / ".gemini").mkdir()
    (repo / ".cursor").mkdir()
    write(tmp_path, {"bin/fake-codex": f"#!/bin/sh\n: > {tmp_path}/ran\n"})
    (tmp_path / "bin/fake-codex").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=":")
    assert setup()["agents"] == ["codex", "gemini", "cursor"]
    assert not (tmp_path / "ran").exists()


def test_nothing_is_written_without_a_yes(cli, repo, monkeypatch, on_path):
    before = snapshot(repo)
    refused = cli("setup", "--agent", "claude", status=1)
    assert '"mcpServers"' in refused.stdout
    assert "--yes" in refused.stderr
    assert "name: archivist" in cli("setup", "--agent", "claude", "--dry-run", "--yes").stdout
    monkeypatch.setattr("archivist.ui.terminal.actor.stdin_is_terminal", lambda: True)
    cli("setup", "--agent", "claude", input="n\n", status=1)
    assert snapshot(repo) == before
    assert "Connected Claude Code" in cli("setup", "--agent", "claude", input="y\n").stdout


def test_a_moved_python_and_a_new_release_renew_only_what_nobody_edited(setup, repo, home, tmp_path, monkeypatch):
    source = shutil.copytree(skills.SOURCE, tmp_path / "skills")
    write(source, {"archivist/retired.md": "Old\n", "archivist/tuned.md": "Ours\n"})
    monkeypatch.setattr(skills, "SOURCE", source)
    with monkeypatch.context() as earlier:
        earlier.setattr(sys, "executable", "/old place/bin/python3.11")
        setup(f"{ALL} --guard --user")
    assert connected_agents(repo, home) == []
    write(home, {".agents/skills/archivist/tuned.md": "Mine\n"})
    (source / "archivist/retired.md").unlink()
    write(source, {"archivist/tuned.md": "Newer\n", "archivist-more/SKILL.md": "Run `archivist show`.\n"})
    (warning,) = setup("--user")["warnings"]
    assert warning.endswith(".agents/skills/archivist/tuned.md was edited by hand, so it was not updated.")
    assert not [name for name, (data, _) in tree(home).items() if "retired" in name or b"old place" in (data or b"")]
    assert len(load(home, ".cursor/hooks.json")["hooks"]["stop"]) == 1
    assert sys.executable in read(home, ".claude/skills/archivist-more/SKILL.md")
    setup("--remove --user")
    assert [name for name, (data, _) in tree(home).items() if data and name != ".gitconfig"] == [
        ".agents/skills/archivist/tuned.md"
    ]


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        (".mcp.json", '"args"', '"env": {"A": "1"}, "args"'),
        (".mcp.json", '"args"', '/* mine */ "args"'),
        (".codex/config.toml", "args", "# mine\nargs"),
        (".codex/config.toml", "args", "enabled = false\nargs"),
        (".claude/settings.json", '"timeout": 10', '"timeout": 99'),
    ],
)
def test_an_edited_entry_is_reported_and_kept(setup, repo, name, old, new):
    setup("--agent claude --agent codex --hooks")
    write(repo, {name: (edited := read(repo, name).replace(old, new))})
    for words in ("--guard --allow-decisions", "--remove"):
        warnings = setup(words)["warnings"]
        assert warnings
        assert all(name in warning and "by hand" in warning for warning in warnings)
        assert new in read(repo, name)
    assert read(repo, name) == edited


def test_a_variable_that_a_person_added_is_no_cause_for_a_warning(setup, repo):
    setup("--agent codex --agent gemini")
    for name, mine in ((".codex/config.toml", '"MINE", '), (".gemini/settings.json", '"MINE": "1", ')):
        write(repo, {name: read(repo, name).replace('"ARCHIVIST_HOME"', f'{mine}"ARCHIVIST_HOME"')})
    report = setup()
    assert (report["files"], report["warnings"]) == ([], [])


def test_someone_elses_skill_of_the_same_name_is_left_alone(setup, repo):
    write(repo, {SKILL: "Mine\n"})
    before = tree(repo)
    assert "by hand" in setup("--agent codex")["warnings"][0]
    setup("--remove")
    assert tree(repo) == before


def test_what_was_added_later_survives_removal(setup, repo):
    setup("--agent codex --agent cursor")
    servers = load(repo, ".cursor/mcp.json")["mcpServers"]
    write(
        repo, {".cursor/mcp.json": json.dumps({"mcpServers": {**servers, "z": {}}}), ".agents/skills/x/SKILL.md": "x"}
    )
    write(repo, {".codex/config.toml": read(repo, ".codex/config.toml") + "\n# later\n[tui]\n"})
    setup("--remove")
    assert read(repo, ".cursor/mcp.json") == '{"mcpServers": { "z": {}}}'
    assert read(repo, ".codex/config.toml") == "\n# later\n[tui]\n"
    assert [path.name for path in (repo / ".agents/skills").iterdir()] == ["x"]


def test_a_shared_skill_goes_with_the_last_agent(setup, repo):
    before = tree(repo)
    setup("--agent gemini")
    with_one = tree(repo)
    setup("--agent codex")
    assert setup("--remove --agent codex")["notes"] == ["The skills in .agents/skills stay, for Gemini CLI."]
    assert tree(repo) == with_one
    setup("--remove --agent gemini")
    assert tree(repo) == before


def test_removal_needs_no_ledger(setup, repo):
    before = tree(repo)
    setup(f"{ALL} --guard")
    shutil.rmtree(repo / ".archivist")
    setup("--remove")
    assert tree(repo) == before


def test_the_tool_that_decides_is_on_only_while_asked_for(setup, repo):
    setup("--agent claude --allow-decisions")
    assert "--allow-decisions" in read(repo, ".mcp.json")
    assert "--allow-decisions" in setup()["notes"][0]
    assert "--allow-decisions" not in read(repo, ".mcp.json")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (".mcp.json", '{\n"a": }', "line 2"),
        (".mcp.json", "[]", "JSON object"),
        (".mcp.json", '{"mcpServers": null}', "mcpServers"),
        (".mcp.json", b'{"a": "\xe9"}', "UTF-8"),
        (".mcp.json", "[" * 100_000, "too deeply"),
        (".claude/settings.json", '{"hooks": {"Stop": {}}}', "hooks.Stop"),
        (".codex/config.toml", "a = ", "TOML"),
        (".codex/config.toml", "mcp_servers = {}", "inline"),
        (".codex", "", "is a file"),
    ],
    ids=range(9),
)
def test_a_bad_config_is_reported_and_stops_nothing_else(setup, repo, home, name, content, cause):
    write(repo, {name: content})
    before = tree(repo)[name]
    problem = setup(f"{ALL} --hooks", status=1)["problems"][0]
    assert name in problem
    assert cause in problem
    assert tree(repo)[name] == before
    assert "Cursor" in connected_agents(repo, home)


def test_the_users_dotfile_links_and_moved_folders_are_followed(setup, cli, make_repo, home, tmp_path, monkeypatch):
    dotfiles = make_repo({"claude": '{"a": 1}\n'}, "dotfiles")
    (home / ".claude.json").symlink_to(dotfiles / "claude")
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "codex"))
    before = tree(home), tree(dotfiles)
    report = setup("--user --agent claude --agent codex")
    assert "archivist" in load(dotfiles, "claude")["mcpServers"]
    assert (home / ".claude.json").is_symlink()
    assert (tmp_path / "codex/config.toml").exists()
    cli("--repo", report["repo"], "undo")
    assert (tree(home), tree(dotfiles)) == before
    assert not (tmp_path / "codex").exists()


def test_the_home_folder_is_not_a_repo(cli, home):
    assert "--user" in cli("--repo", home, "setup", "--yes", "--agent", "claude", status=1).stderr
    assert not (home / ".archivist").exists()
