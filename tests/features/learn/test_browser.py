import os
import re
import threading

import pytest
from playwright.sync_api import expect
from starlette.testclient import TestClient

from archivist.base.errors import WriteError
from archivist.base.folders import data_home
from archivist.features.learn import jobs
from archivist.features.learn.runs.summary import uses_in
from archivist.features.learn.sources import own_sources
from archivist.live.repos import Workspace
from archivist.review.queue import repo_key
from archivist.store.changes import now
from archivist.web.app import Options, create_app
from tests.browser.steps import card, press, visit
from tests.chats.support import Ran
from tests.features.learn.support import EMAILS, MANY, MILES, soon
from tests.server import client_for, eventually
from tests.support import RULES, commit, read, write


def test_the_empty_inbox_fills_itself(page, serve, chat, repo):
    write(repo, {"AGENTS.md": f"{RULES}- {MILES}\n"})
    commit(repo)
    chat(MILES, agent="gemini", start=soon())
    chat("Never use <b>bold</b> tags in emails.", *MANY)
    chat("Never use <b>bold</b> tags in emails.", *MANY, agent="codex")
    chat("Never use <b>bold</b> tags in emails.")
    visit(page, serve(repo).url)
    press(page, "Learn from past chats")
    expect(page.locator("#cards .card")).to_have_count(5)
    expect(page.locator("#cards .card").first.locator("q")).to_have_text(["Never use <b>bold</b> tags in emails."] * 3)
    expect(page.locator(".said-again")).to_contain_text("Gemini CLI does not load AGENTS.md")
    expect(page.locator("#learning")).to_contain_text("3 more lessons wait")
    press(page, "Propose more")
    expect(page.locator("#cards .card")).to_have_count(8)
    press(card(page, "swallow exceptions"), "Accept")
    eventually(lambda: "- Never swallow exceptions." in read(repo))
    press(page.locator("#learning"), "Clear")
    expect(page.locator("#learning .panel")).to_have_count(0)


def test_with_several_repos_only_the_chosen_one_is_read(page, serve, chat, repo, make_repo):
    chat(EMAILS)
    chat(MILES, MILES, cwd=make_repo({"AGENTS.md": RULES}, "ferry"))
    server = serve(repo.parent)
    visit(page, server.url)
    page.get_by_label("The repo whose chats to read").select_option(label="ferry")
    press(page, "Learn from past chats")
    expect(page.locator("#learning")).to_contain_text("ferry: Read 1 chat. Proposed 1 lesson.")
    assert [proposal["new"] for proposal in server.pending()] == [MILES]


def test_the_demo_reads_only_its_invented_chats(serve, home):
    moved = {name: str(home / "real") for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME")}
    with client_for(serve("--demo", env=os.environ | moved).url, secret=None) as client:
        keys = {name: key for key, name in re.findall(r'<option value="(\w+)">(.*?)<', client.get("/learn").text)}
        for name in ("storefront", "recipe-notes", "bike-hire"):
            client.post("/learn", data={"repo": keys[name]})
        page = eventually(lambda: (text := client.get("/learn").text).count(">Clear<") == 3 and text)
        assert "Gemini CLI does not load AGENTS.md" in page
        assert page.count("Proposed ") == 2
        assert "Looked in" in page
        assert str(home) not in page
    assert not (data_home() / "learn").exists()


@pytest.fixture
def local(repo):
    workspace = Workspace([repo], data_home())
    return TestClient(create_app(workspace, Options(chats=own_sources())), base_url="http://127.0.0.1")


@pytest.mark.parametrize(
    ("error", "message"), [(WriteError("The disk is full."), "The disk is full."), (KeyError(), "hit a bug")]
)
def test_pages_answer_during_a_read_and_then_say_why_it_failed(error, message, local, repo, monkeypatch):
    go_on, calls = threading.Event(), []

    def slow(root, sources, request, progress):
        calls.append(root)
        progress(2, 5)
        go_on.wait(60)
        raise error

    monkeypatch.setattr(jobs, "learn", slow)
    for _ in range(2):
        assert local.post("/learn", data={"repo": repo_key(repo)}).status_code == 204
    eventually(lambda: 'value="40"' in local.get("/").text)
    go_on.set()
    eventually(lambda: message in local.get("/learn").text)
    assert calls == [repo]


def test_a_page_can_have_the_commands_of_the_last_run(local, chat, learn, repo):
    chat("Test it.", Ran("make test"))
    assert local.app.state.learning.runs(repo) == ([], "")
    learn()
    (summary,), at = local.app.state.learning.runs(repo)
    assert [use.shape.head for use in uses_in(summary)] == ["make test"]
    assert at <= now()


def test_a_read_ends_with_the_server(local, chat, repo):
    chat(EMAILS)
    local.app.state.workspace.close()
    local.post("/learn", data={"repo": repo_key(repo)})
    eventually(lambda: all(thread.name != "learn" for thread in threading.enumerate()))
    assert not (repo / ".archivist").exists()


def test_a_read_only_server_has_no_button(serve, repo):
    server = serve(repo, "--read-only")
    assert "Learn from past chats" not in server.client.get("/").text + server.client.get("/learn").text
    assert server.client.post("/learn", data={"repo": repo_key(repo)}).status_code == 403
