"""What version 0.2 was the first to store. Mend the product, never these files."""

import json
import shutil
from types import SimpleNamespace

import pytest
from fastapi.testclient import TestClient

from archivist.features.model import kept
from archivist.features.overview.digest import settings as digest
from archivist.features.team.remotes import records
from archivist.live.repos import Workspace
from archivist.web.app import Options, create_app
from tests.rough.frozen import FIXTURES, assert_refused_if_newer, thaw_desk
from tests.support import git, read
from tests.team_support import add_person, sign_in

FACTS = json.loads((FIXTURES / "0.2/facts.json").read_bytes())


@pytest.fixture
def desk(tmp_path, monkeypatch, cli):
    depot, home, facts = thaw_desk("0.2", tmp_path.resolve())
    monkeypatch.setenv("ARCHIVIST_HOME", str(home))
    monkeypatch.chdir(depot)
    return SimpleNamespace(depot=depot, home=home, facts=facts, ask=lambda *w: json.loads(cli(*w, "--json").stdout))


@pytest.fixture
def server_home(tmp_path):
    return shutil.copytree(FIXTURES / "0.2/forge/home", tmp_path / "server")


def team_site(folders, home):
    return TestClient(create_app(Workspace(folders, home), Options(has_login=True)), base_url="http://127.0.0.1")


def test_history_and_the_queue_read_as_they_did(desk):
    def told(rows, names):
        return [[row[name] for name in names.split()] for row in rows]

    names = "id at by channel summary undoes undone_by"
    assert told(desk.ask("log"), names) == told(desk.facts["log"], names)
    names = "batch number kind path old new title steps also reason evidence origin created_at state"
    assert told(desk.ask("show", "--all"), names) == told(desk.facts["pending"], names)


@pytest.mark.parametrize(
    ("words", "path", "text"),
    [
        ("tariffs", "AGENTS.md", "in `src/tariffs.py`\n- Round only in `src/tariffs.py`\n"),
        ("docs/backups.md", "docs/backups.md", "```sh\npg_restore latest.dump\n```\n"),
        ("Slim", "docs/agents/route-reference.md", "on shelf 39 of the depot |\n"),
        ("customs form", "AGENTS.md", "- Never ship a parcel without a customs form"),
        ("Unify", "AGENTS.md", "- Weigh parcels in grams\n"),
    ],
)
def test_each_pending_proposal_can_be_accepted_and_undone(desk, cli, words, path, text):
    (item,) = (item for item in desk.facts["pending"] if words in f"{item['title']} {item['new']}")
    cli("apply", item["number"], "--batch", item["batch"])
    assert text in read(desk.depot, path)
    cli("undo")
    assert git(desk.depot, "status", "--porcelain") == ""


def test_a_lesson_keeps_its_quotes(desk, cli):
    shown = cli("show", "--all").stdout
    assert all(f"2026-03-02, {agent}" in shown for agent in ("Claude Code", "Codex"))


def test_the_model_the_consent_and_the_verdicts_are_kept(desk, cli):
    chosen = desk.ask("model")
    assert chosen == desk.facts["model"]
    found = {verdict.relation for verdict in kept.load(desk.home, desk.depot).values()}
    assert found == {"conflict", "duplicate", "compatible"}


def test_a_second_reviewer_can_accept_the_undo_that_was_asked_for(desk):
    add_person(desk.home, "second", admin=True)
    client = sign_in(team_site([desk.depot], desk.home), "second")
    (request,) = (item for item in client.get("/api/v1/proposals").json()["items"] if item["kind"] == "REQUEST")
    client.post("/api/v1/decisions", json={"decisions": [{"id": request["id"], "action": "accept"}]}).raise_for_status()
    assert "## Releasing\n\n1. Raise the version\n" in read(desk.depot)
    assert not (desk.depot / "docs/releasing.md").exists()


def test_a_server_knows_its_pull_requests(server_home):
    site = team_site([], server_home)
    (keeper,) = (site.app.state.remotes.get(state.key) for state in site.app.state.workspace.repos)
    assert [(pull.number, pull.state) for pull in keeper.pulls.known] == [(1, "merged"), (2, "open")]
    assert [fate.stage for fate in keeper.progress.fates.values()] == ["landed", "in-review"]
    assert keeper.pulls.of_branch(keeper.remote, keeper.progress.review_branch).number == 2


def test_a_server_knows_when_and_where_to_post_the_digest(server_home):
    stored = digest.load(server_home)
    assert (stored.repos, stored.weekday, stored.hour, stored.with_notes) == ([FACTS["forge"]["key"]], 4, 16, False)
    assert stored.address.endswith("/hooks/made-up")
    assert 0 <= FACTS["time"] + 1 - stored.covered_until("digest").timestamp() < 60


@pytest.mark.parametrize(("name", "load"), [("pulls.json", records.load_pulls), ("digest.json", digest.load)])
def test_a_newer_file_is_refused_untouched(server_home, name, load):
    (path,) = server_home.rglob(name)
    assert_refused_if_newer(path, load)
