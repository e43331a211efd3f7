"""A quote is seen only by the person at this machine. Each test tries one way out."""

import json

import pytest
from starlette.testclient import TestClient

from archivist.base.folders import data_home
from archivist.features.agents.mcp.server import build_server
from archivist.features.learn.sources import own_sources
from archivist.live.repos import Workspace
from archivist.review.queue import repo_key
from archivist.web.app import Options, create_app
from tests.features.agents.mcp_client import call, talk
from tests.features.learn.support import EMAILS, MILES, rules
from tests.features.team.submit.conftest import laptop, team  # noqa: F401
from tests.support import snapshot
from tests.team_support import add_person, sign_in

PRIVATE = "told you twice"
SAID = f"I {PRIVATE}: {EMAILS}"
TOKEN = "ghp_" + "a1B2c3D4e5" * 4


@pytest.fixture
def learned(chat, learn):
    chat(SAID)
    (proposal,) = learn()["proposals"]
    assert PRIVATE in proposal["evidence"]
    assert PRIVATE not in proposal["new"]
    return proposal


def holders(folder, text):
    return [path for path, (data, _) in snapshot(folder).items() if text.encode() in data]


def test_only_the_store_holds_a_quote(learned, cli, repo):
    assert holders(repo, PRIVATE) == []
    assert PRIVATE not in cli("apply", "1", "--json").output + cli("log", "--json").output
    assert holders(repo, PRIVATE) == []
    assert [path.parent.name for path in holders(data_home(), PRIVATE)] == ["learn"]


def test_no_other_command_reads_logs(chat, cli):
    chat(SAID)
    for verb in ("show", "audit", "entries"):
        cli(verb)
    assert not (data_home() / "learn").exists()


@pytest.mark.slow
def test_learn_sends_nothing_and_submit_sends_no_quote(chat, cli, learn, team, laptop):  # noqa: F811
    chat(SAID, cwd=laptop)
    assert rules(learn("--repo", laptop)) == [EMAILS]
    assert team.heard == []
    cli("submit", "--repo", laptop)
    assert "email address" in "".join(team.heard)
    assert PRIVATE not in "".join(team.heard)
    assert rules(learn("--repo", laptop)) == []


@pytest.mark.slow
def test_mcp_gives_no_quote(learned, repo):
    async def conversation(client):
        answer = json.dumps(await call(client, "list_proposals"))
        assert "email address" in answer
        assert PRIVATE not in answer

    talk(build_server(repo), conversation)


@pytest.mark.slow
@pytest.mark.parametrize("has_login", [True, False])
def test_a_server_shows_quotes_only_on_the_local_persons_cards(has_login, learned, cli, repo):
    workspace, key = Workspace([repo], data_home()), repo_key(repo)
    app = create_app(workspace, Options(has_login=has_login, chats=own_sources()))
    client = TestClient(app, base_url="http://127.0.0.1")
    if has_login:
        add_person(data_home(), "admin", admin=True)
        sign_in(client, "admin")
    workspace.refresh(key, walk=True)
    for address in ("/", f"/proposals/{learned['id']}"):
        page = client.get(address).text
        assert "email address" in page
        assert (PRIVATE in page) is not has_login
    exits = [client.get(f"/api/v1/proposals{rest}") for rest in ("", f"/{learned['id']}")]
    cli("apply", "1")
    workspace.refresh(key, walk=True)
    exits += map(client.get, ("/history", "/team/digest", "/team/export/log", "/team/export/audit"))
    assert all(answer.status_code == 200 and PRIVATE not in answer.text for answer in exits)
    assert ("/learn" in client.get("/").text) is not has_login
    if has_login:
        assert client.get("/learn").status_code == client.post("/learn", data={"repo": key}).status_code == 404


@pytest.mark.parametrize(
    "prompt", [f"Always log in with {TOKEN}. {MILES}", f"{MILES}\nAlways use the password: Tr0ub4dor!x9 for staging."]
)
def test_a_teaching_that_holds_a_secret_is_neither_proposed_nor_stored(prompt, chat, learn, repo):
    chat(prompt)
    assert rules(learn()) == [MILES]
    assert [holders(folder, text) for folder in (repo, data_home()) for text in (TOKEN, "Tr0ub4dor")] == [[]] * 4
