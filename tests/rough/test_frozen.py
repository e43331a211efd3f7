"""What each version stored, which every later version must open. Mend the product, never these files."""

import hashlib
import json
import re
import shutil
from dataclasses import replace
from pathlib import PurePosixPath
from types import SimpleNamespace

import pytest
from fastapi.testclient import TestClient

from archivist.base.config import Settings, load_settings
from archivist.features.team.accounts import database
from archivist.features.team.remotes import records
from archivist.features.team.submit.destination import find_destination
from archivist.features.team.submit.outbox import read_outbox
from archivist.live.registry import load_registry
from archivist.live.repos import Workspace
from archivist.review.queue import repo_key
from archivist.store import seals
from archivist.store.ledger import read_ledger
from archivist.web.app import Options, create_app
from tests.git_http import serving_git
from tests.rough.checks import failure
from tests.rough.frozen import FIXTURES, assert_refused_if_newer, run_sql, thaw
from tests.support import git, read, write
from tests.team_support import PASSWORD, sign_in

DIGESTS = {
    "0.1": "1abd815a69628ddb67af95890e2196f6ca8d7618d9f6460dc15cd7a463fa22f5",
    "0.2": "f2002ab1df516a21c7a2f44482ecbb6dc88d1b581ae3bef56a77ead5fe54212e",
}


@pytest.fixture(params=DIGESTS)
def old(request, tmp_path, monkeypatch):
    """A copy, on the day that it was made, with its remote served on loopback."""
    with serving_git(tmp_path, ("deploy", "made-up")) as remote:
        copy = thaw(request.param, tmp_path.resolve(), remote.url("site.git"))
        monkeypatch.setenv("ARCHIVIST_HOME", str(copy.home))
        monkeypatch.setattr(database, "time", SimpleNamespace(time=lambda: copy.facts["time"]))
        monkeypatch.chdir(copy.shop)
        yield copy


@pytest.fixture
def ask(cli):
    return lambda *words: json.loads(cli(*words, "--json").stdout)


@pytest.fixture
def site(old):
    app = create_app(Workspace([], old.home), Options(has_login=True))
    return TestClient(app, base_url="http://127.0.0.1")


def allow_the_terminal(old):
    write(
        old.shop, {"archivist.toml": re.sub(r"(require_\w+) = true", r"\1 = false", read(old.shop, "archivist.toml"))}
    )


def sealed_changes(old, ledger):
    original = replace(ledger, root=PurePosixPath(old.facts["scratch"], "code/shop"))
    return {each["id"]: paths for each in old.facts["log"] if (paths := seals.sealed_paths(original, each["id"]))}


def fields(rows, names):
    return [{name: row[name] for name in names.split()} for row in rows]


def test_no_fixture_has_changed():
    def digest(folder):
        files = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}
        listing = [(name, hashlib.sha256(files[name].read_bytes()).hexdigest()) for name in sorted(files)]
        return hashlib.sha256(json.dumps(listing).encode()).hexdigest()

    assert {folder.name: digest(folder) for folder in FIXTURES.iterdir()} == DIGESTS


def test_history_and_the_queue_read_as_they_did(old, ask):
    log, pending = ask("log", "-n", 99), ask("show", "--all")
    told = "id at by channel summary reason undoes undone_by"
    assert fields(log, told) == fields(old.facts["log"], told)
    for now, then in zip(log, old.facts["log"], strict=True):
        assert fields(now["files"], "path created deleted") == fields(then["files"], "path created deleted")
        assert fields(now["proposals"], "status text reason") == fields(then["proposals"], "status text reason")
    told = "batch number kind path section old new other reason evidence origin created_at state"
    assert fields(pending, told) == fields(old.facts["pending"], told)
    assert {change["channel"] for change in log} == {"terminal", "chat", "browser", "api"}
    assert {item["kind"] for item in pending} == {"ADD", "MOD", "DEL", "CONFLICT", "RECORDS", "UNREADABLE"}
    sides = [(pair["a"]["text"], pair["b"]["text"]) for pair in ask("pairs")["pairs"]]
    assert not any("image cache" in a and "image cache" in b for a, b in sides)  # It was judged compatible.


def test_every_pending_proposal_can_be_decided(old, cli, ask):
    allow_the_terminal(old)
    for item in ask("show", "--all"):
        verb = {"CONFLICT": ["resolve", "--replace"], "UNREADABLE": ["reject"]}.get(item["kind"], ["apply"])
        cli(*verb, item["number"], "--batch", item["batch"])
    text = read(old.shop)
    assert "- Name branches after tickets\n  - Lower case only\n- Tag each release\n\n## Tooling" in text
    assert all(words in text for words in ("Rebase onto main", "Esperanto", "Give the motive in each commit message"))
    assert not any(words in text for words in ("Fridays", "English", "Explain why"))
    assert ("Monday" in text) != ("the moment it is ready" in text)
    assert "trolley.md" in read(old.shop, "docs/INDEX.md")
    assert ask("show", "--all") == []


def test_every_change_can_be_undone(old, cli, ask):
    assert "browser" in failure(cli, "undo")
    write(old.shop, {"AGENTS.md": read(old.shop).replace("- Sweep the floor\n", "")})
    allow_the_terminal(old)
    with read_ledger(old.shop) as ledger:  # A seal names the repo's path, which the copy does not share.
        for change_id in sealed_changes(old, ledger):
            seals.seal(ledger, change_id)
    for change in old.facts["log"]:
        if not (change["undoes"] or change["undone_by"]):
            assert ask("undo")["undoes"] == change["id"]
    assert "nothing to undo" in cli("undo", status=1).stderr
    start = git(old.shop, "rev-list", "--max-parents=0", "HEAD").strip()
    assert git(old.shop, "diff", "--name-only", start).split() == ["AGENTS.md", "src/prices.py"]
    unreviewed = "- Water the plants\n- Feed the cat\n- Shut the door\n"
    assert read(old.shop) == git(old.shop, "show", f"{start}:AGENTS.md") + unreviewed


def test_the_settings_mean_what_they_did_and_dismissals_still_match(old, cli, ask):
    settings = load_settings(old.shop)
    assert replace(settings, dismissed=()) == Settings(
        include=("conventions/*.md",),
        exclude=("examples/",),
        default_file="AGENTS.md",
        require_browser=True,
        require_second_reviewer=True,
        review_notes=True,
        ignored_rules=("oversized-file",),
        choices=(("queue", ("pigeonpost", "snailmail")),),
    )
    audit = ["audit", "--fail-on", "never", "--select", "stale-path,conflict,duplicate"]
    dismissed = {dismissal.key: dismissal.reason for dismissal in settings.dismissed}
    assert set(dismissed.values()) == {"Known stale-path", "Known conflict", "Known duplicate"}
    assert not dismissed.keys() & {finding["key"] for finding in ask(*audit)["findings"]}
    write(old.shop, {"archivist.toml": read(old.shop, "archivist.toml").partition("[[dismissed]]")[0]})
    found = {finding["key"]: f"Known {finding['rule']}" for finding in ask(*audit)["findings"]}
    assert dismissed.items() <= found.items()


def test_a_committed_edit_that_nobody_reviewed_is_remembered(old, ask):
    assert [edit["new"] for edit in ask("edits")] == ["Sweep the floor"]


def test_keys_and_seals_are_derived_as_they_were(old):
    assert repo_key(PurePosixPath(old.facts["scratch"], "code/shop")) == old.facts["key"]
    with read_ledger(old.shop) as ledger:
        sealed = sealed_changes(old, ledger).values()
    assert sum(".cursor/mcp.json" in paths for paths in sealed) == 2  # The set-up, and its undo.


def test_tokens_keep_their_roles_and_scopes(old, site):
    def repos_seen_by(name):
        items = site.get("/api/v1/proposals", headers=old.bearer(name)).json()["items"]
        return {PurePosixPath(item["repo"]).name: item["id"] for item in items}

    def reject(name):
        body = {"decisions": [{"id": repos_seen_by("reviewer")["shop"], "action": "reject"}]}
        return site.post("/api/v1/decisions", json=body, headers=old.bearer(name)).status_code

    allow_the_terminal(old)
    assert set(repos_seen_by("proposer")) == {"shop", "site"}
    assert set(repos_seen_by("reviewer")) == set(repos_seen_by("admin, as a viewer")) == {"shop"}
    assert [reject(name) for name in ("leaver", "admin, as a viewer", "proposer", "reviewer")] == [401, 403, 403, 200]


def test_passwords_sessions_and_invitations_still_work(old, site):
    site.cookies.set("archivist_session", old.facts["session"])
    assert "newcomer" in site.get("/people").text
    assert "retired" not in site.get("/repos").text
    site.cookies.clear()
    assert sign_in(site, "reviewer").get("/people").status_code == 403
    assert site.post(old.facts["invitation"], data={"password": PASSWORD}, follow_redirects=False).status_code == 303


def test_a_remote_is_cloned_again_and_published_to(old, site):
    (folder,) = (old.home / "clones").iterdir()
    key = records.load_remote(folder).key
    keeper = site.app.state.remotes.get(key)
    keeper.sync()
    site.cookies.set("archivist_session", old.facts["session"])
    items = site.get("/api/v1/proposals").json()["items"]
    (waiting,) = (item["id"] for item in items if item["new"] == "Minify the styles")
    site.post("/api/v1/decisions", json={"decisions": [{"id": waiting, "action": "accept"}]}).raise_for_status()
    keeper.sync()
    assert git(old.scratch / "site.git", "show", "main:AGENTS.md").endswith("- Serve with caddy\n- Minify the styles\n")
    assert git(old.scratch / "site.git", "rev-list", "--count", "main") == "3\n"


def with_laptop_files(old):
    for path in (old.source / "laptop").iterdir():
        places = {"outbox.json": old.shop / ".archivist", "ledger.sqlite3": old.ledger_of(old.shop)}
        shutil.copy(path, places.get(path.name, old.home))
    (old.home / "server.json").chmod(0o600)


def test_a_laptop_remembers_its_server_and_what_it_sent(old):
    with_laptop_files(old)
    destination, (parcel,) = find_destination(), read_outbox(old.shop).values()
    assert destination.token == f"arcv_{old.facts['tokens']['proposer']}"
    assert (parcel.state, parcel.server) == ("sent", destination.url)


@pytest.mark.parametrize(
    ("name", "commands"),
    [
        ("ledger", ["show", "log", "apply 1", "undo", "remember Something", "init"]),
        ("home/seen.sqlite3", ["edits"]),
        ("home/accounts.sqlite3", ["serve --auth --port 0 --no-open"]),
    ],
)
def test_a_newer_database_is_refused_untouched(old, cli, monkeypatch, name, commands):
    monkeypatch.setattr("signal.signal", lambda *_: None)  # `serve` would take over this process's.
    path = old.ledger_of(old.shop) if name == "ledger" else old.scratch / name
    allow_the_terminal(old)
    run_sql(path, "PRAGMA user_version = 999")
    before = path.read_bytes()
    for command in commands:
        assert "Upgrade" in cli(*command.split(), status=1).stderr
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("name", "load"),
    [
        ("repos.json", load_registry),
        ("remote.json", records.load_remote),
        ("credentials.json", records.load_credentials),
        ("publishing.json", records.load_progress),
        ("server.json", lambda _: find_destination()),
    ],
)
def test_a_newer_settings_file_is_refused_untouched(old, name, load):
    with_laptop_files(old)
    (path,) = old.scratch.rglob(name)
    assert_refused_if_newer(path, load)


@pytest.mark.parametrize("old", ["0.1"], indirect=True)
def test_so_is_a_newer_outbox(old):
    with_laptop_files(old)
    assert_refused_if_newer(old.shop / ".archivist/outbox.json", lambda folder: read_outbox(folder.parent))
