"""Asking from the dashboard."""

import re

from archivist.review.queue import repo_key
from tests.features.model.standins import HANGS, Command
from tests.features.model.support import is_running
from tests.inbox.pairs import AT_ONCE, MONDAY
from tests.server import eventually
from tests.support import read, write
from tests.team_support import add_person, sign_in


def press_ask(client):
    shown = re.search(r'name="shown" value="(\w+)"', client.get("/model").text)[1]
    return client.post("/model/ask", data={"shown": shown})


def test_only_the_terms_that_were_shown_are_agreed_to(cli, serve, repo, server):
    client = serve(repo).client
    shown = re.search(r'name="shown" value="(\w+)"', client.get("/model").text)[1]
    cli("model", "use", "server", "--name", "other", "--url", server.url)
    assert [client.post("/model/ask", data=form).status_code for form in ({}, {"shown": shown})] == [409, 409]
    assert server.requests == []


def test_the_browser_names_no_other_machine_and_no_key(cli, serve, repo):
    client, form = serve(repo).client, {"route": "server", "name": "tiny", "key_variable": "HOME"}
    assert client.post("/model/choose", data=form | {"url": "https://llm.example/v1"}).status_code == 403
    assert client.post("/model/choose", data=form).status_code == 200
    assert "HOME" not in cli("model", "--json").stdout
    client.post("/model/choose", data={"route": "codex", "url": "http://localhost/v1"})
    assert "is not installed" in client.get("/model").text


def test_a_run_can_be_stopped_and_is_not_doubled(serve, repo, server):
    client = serve(repo).client
    server.may_answer.clear()
    shown = re.search(r'name="shown" value="(\w+)"', client.get("/model").text)[1]
    press_ask(client)
    eventually(lambda: server.requests)
    assert "being asked already" in client.post("/model/ask", data={"shown": shown}).text
    client.post("/model/stop")
    eventually(lambda: "It was stopped" in client.get("/model").text)
    assert len(server.requests) == 1


def test_a_command_does_not_outlive_the_server(serve, repo, programs, use):
    command = Command(programs, "codex", HANGS)
    use("codex")
    dashboard = serve(repo)
    press_ask(dashboard.client)
    ids = eventually(lambda: command.ids)
    dashboard.stop()
    eventually(lambda: not any(map(is_running, ids)))


def test_what_cannot_be_done_is_said(serve, repo, make_repo, server, use, ask, home):
    write(repo, {"AGENTS.md": f"## A\n\n- {MONDAY}\n  - Ask first\n\n## B\n\n- {AT_ONCE}\n"})
    make_repo({"AGENTS.md": read(repo)}, "second")
    use("server", "--name", "tiny", "--url", server.url, "--calls", "1")
    client = serve(repo.parent).client
    press_ask(client)
    eventually(lambda: "Ask again for 1 more repo" in client.get("/model").text)
    form = {"repo": repo_key(repo), "pair": ask()["hints"][0]["pair"]}
    assert "has entries nested in it" in client.post("/model/propose", data=form).text
    write(home, {f"archivist/model/verdicts-{repo_key(repo)}.json": "["})
    assert "is damaged" in client.get("/model").text


def test_a_bulk_accept_passes_over_a_models_proposal(serve, repo, server, ask):
    ask("--propose")
    before, client = read(repo), serve(repo).client
    selected = eventually(lambda: re.findall(r'name="selected" value="([^"]+)"', client.get("/").text))
    assert "it is a model" in client.post("/decide", data={"action": "accept", "selected": selected}).text
    assert read(repo) == before


def test_a_team_server_a_read_only_one_and_the_demo_ask_no_model(serve, repo, server, home):
    add_person(home / "archivist", "admin", admin=True)
    admin = sign_in(serve(repo, "--auth").client, "admin")
    assert [admin.get("/model").status_code, admin.post("/model/ask").status_code] == [404, 404]
    looking = serve(repo, "--read-only").client
    assert looking.post("/model/ask").status_code == 403
    assert ["Ask my model" in client.get("/findings").text for client in (admin, looking)] == [False, False]
    demo = serve("--demo").client
    assert demo.post("/model/choose", data={"route": "claude"}).status_code == 403
    press_ask(demo)
    eventually(lambda: "Your model (demo-script) thinks" in demo.get("/model").text)
    assert server.requests == []
