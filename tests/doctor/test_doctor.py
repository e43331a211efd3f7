import json
import os
import shutil
import sqlite3
import sys
from contextlib import closing
from importlib import metadata
from types import SimpleNamespace

import pytest

from archivist.doctor import diagnosis, installation
from archivist.doctor import state as watches
from tests.support import LEDGER, commit, snapshot, track_ledger, write

pytestmark = pytest.mark.slow


@pytest.fixture
def doctor(cli, repo, home, monkeypatch, on_path):
    """Runs it, proves that it changed nothing, and returns what is not ok, by name."""
    monkeypatch.setattr(watches, "PROC", home / "proc")

    def run(status=0):
        before = snapshot(repo), snapshot(home)
        report = json.loads(cli("doctor", "--json", status=status).stdout)
        assert (snapshot(repo), snapshot(home)) == before
        assert report["ok"] == (status == 0)
        found = (check for check in report["checks"] if check["status"] != "ok")
        return {check["name"]: f"{check['status']}: {check['detail']} {check['remedy']}" for check in found}

    return run


@pytest.fixture(autouse=True)
def few_libraries(request, monkeypatch):
    """Looking for every file of every library is slow, so one test does that."""
    if request.node.name != "test_a_sound_installation":
        monkeypatch.setattr(metadata, "requires", lambda _: ["click>=8"])


def run_sql(path, script):
    path.parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(path)) as db:
        db.executescript(script)


def test_a_sound_installation(cli, doctor, proposed):
    cli("apply", "1")
    cli("setup", "--agent", "claude", "--agent", "codex", "--guard", "--allow-decisions", "--yes")
    cli("setup", "--user", "--agent", "cursor", "--hooks", "--yes")
    assert doctor() == {}


def test_a_new_installation_is_sound_and_stays_empty(cli, doctor, repo, home):
    assert doctor() == {}
    assert not (home / "archivist").exists()
    assert cli("doctor").stdout.endswith("All is well.\n")


def test_outside_a_repo(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "not a repo" in cli("doctor").stdout


def test_missing_and_old_libraries(doctor, monkeypatch):
    monkeypatch.setattr(metadata, "requires", lambda _: ["no-such>=1", "click>=999", "absent; extra == 'semantic'"])
    said = doctor(1)["libraries"]
    assert "no-such is missing; click is" in said
    assert "absent" not in said


def test_an_area_that_cannot_be_loaded_stops_no_other(doctor, repo, monkeypatch):
    monkeypatch.setitem(sys.modules, "archivist.doctor.state", None)
    write(repo, {"archivist.toml": "["})
    assert set(doctor(1)) == {"state", "archivist.toml"}


def test_missing_assets(doctor, make_repo, monkeypatch):
    clone = make_repo({"static/a.css": "", "static/b.css": "", "templates/c.html": ""}, "clone")
    monkeypatch.setattr(installation, "asset_folder", lambda name: clone / name)
    (clone / "static/b.css").unlink()
    assert "Missing: static/b.css." in doctor(1)["own files"]
    shutil.rmtree(clone / "templates")
    assert "Missing: templates/." in doctor(1)["own files"]


def test_programs_on_path(doctor, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    found = doctor(1)
    assert found["git"].startswith("fault: It is not on PATH")
    assert found["PATH"].startswith("warning: It has no `archivist`")
    for name in ("git", "archivist"):
        write(tmp_path, {name: "#!/bin/sh\necho git version 2.20.1\n"})
        (tmp_path / name).chmod(0o755)
    found = doctor(1)
    assert "Install git 2.31 or later" in found["git"]
    assert f"starts {tmp_path / 'archivist'}, which is another installation" in found["PATH"]


def test_a_home_that_cannot_be_used(doctor, home, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(diagnosis.shutil, "disk_usage", lambda _: SimpleNamespace(total=9, used=9, free=0))
        assert "is full" in doctor(1)["ARCHIVIST_HOME"]
    with monkeypatch.context() as patch:
        patch.setattr(os, "access", lambda path, *_, **__: path != home)
        assert "cannot be written" in doctor(1)["ARCHIVIST_HOME"]
    write(home, {"archivist": ""})
    found = doctor(1)
    assert "is not a folder" in found["ARCHIVIST_HOME"]
    assert found["cache"].startswith("warning")


def test_damaged_and_newer_state(doctor, home):
    state = home / "archivist"
    write(state, {"seen.sqlite3": "x" * 999})
    assert doctor()["seen.sqlite3"].startswith("warning")
    write(state, {"repos.json": "{", "server.json": '{"version": 99}', "clones/a/remote.json": "[]"})
    run_sql(state / "accounts.sqlite3", "PRAGMA user_version = 99")
    found = doctor(1)
    assert all("damaged" in found[name] for name in ("repos.json", "clones/a"))
    assert all("Upgrade" in found[name] for name in ("accounts.sqlite3", "team server"))


def test_watches_that_are_used_up(doctor, home):
    limits = {"sys/fs/inotify/max_user_instances": "128", "sys/fs/inotify/max_user_watches": "8192"}
    write(home / "proc", {**limits, "7/fdinfo/3": "inotify wd:1\n" * 8000, "7/fd/0": ""})
    assert doctor() == {}
    (home / "proc/7/fd/3").symlink_to("anon_inode:inotify")
    assert "sysctl fs.inotify.max_user_watches=524288" in doctor()["inotify"]


@pytest.mark.parametrize(
    ("script", "said"),
    [
        ("PRAGMA user_version = 99", "Upgrade"),
        ("DROP TABLE verdicts", "damaged"),
        ("UPDATE changes SET state = 'prepared'; INSERT INTO unsettled VALUES (1)", "Change 1 is not settled"),
    ],
)
def test_a_bad_ledger(cli, doctor, proposed, script, said):
    cli("apply", "1")
    run_sql(proposed / LEDGER, script)
    assert said in doctor(1)["ledger"]


def test_a_journal_is_not_rolled_back(cli, doctor, proposed):
    cli("show")
    write(proposed, {f"{LEDGER}-journal": bytes.fromhex("d9d505f920a163d7") + bytes(600)})
    assert "cut short" in doctor()["ledger"]


def test_a_committed_ledger(cli, doctor, proposed):
    cli("show")
    track_ledger(proposed)
    commit(proposed)
    assert "git rm -r --cached" in doctor()["ledger"]


def test_settings_and_memory_files(doctor, repo):
    write(repo, {"archivist.toml": "[audit]\nignore = ['stale']\n"})
    (repo / "AGENTS.md").chmod(0o444)
    found = doctor()
    assert "not a rule" in found["archivist.toml"]
    assert found["AGENTS.md"].startswith("warning: AGENTS.md is read-only")
    write(repo, {"CLAUDE.md": b"- caf\xe9\n", ".archivist/proposed.patch.md": '[{"kind": 1}]'})
    assert {name for name, said in doctor(1).items() if said.startswith("fault")} == {"CLAUDE.md", "proposed.patch.md"}


@pytest.mark.parametrize("name", [".claude.json", ".claude/settings.json"])
def test_a_set_up_whose_python_is_gone_is_mended_as_it_says(cli, doctor, home, name):
    cli("setup", "--agent", "claude", "--user", "--hooks", "--allow-decisions", "--yes")
    write(home, {name: (home / name).read_text().replace(sys.executable, "/gone/bin/python")})
    said = doctor(1)["Claude Code (all repos)"]
    assert "/gone/bin/python, which is gone" in said
    cli(*said.split("`")[1].split()[1:], "--yes")
    assert doctor() == {}
    assert "--allow-decisions" in (home / ".claude.json").read_text()


def test_a_repos_set_up_needs_the_command_on_path(cli, doctor, monkeypatch):
    cli("setup", "--agent", "claude", "--yes")
    monkeypatch.setenv("VIRTUAL_ENV", sys.prefix)
    assert "only while the virtual environment" in doctor()["Claude Code (this repo)"]


def test_an_outdated_set_up_is_a_warning_and_other_agents_are_left_out(cli, doctor, repo):
    cli("setup", "--agent", "claude", "--yes")
    write(repo, {".cursor/mcp.json": "{"})
    (repo / ".claude/skills/archivist/SKILL.md").unlink()
    found = doctor()
    assert list(found) == ["Claude Code (this repo)"]
    assert "SKILL.md" in found["Claude Code (this repo)"]
