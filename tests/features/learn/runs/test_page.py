"""The evidence on a file's page."""

import re
from datetime import UTC, datetime, timedelta

import pytest
from starlette.testclient import TestClient

from archivist.base.folders import data_home
from archivist.features.learn.sources import own_sources
from archivist.live.repos import Workspace
from archivist.review.queue import repo_key
from archivist.web.app import Options, create_app
from tests.chats.support import Ran
from tests.dated import commit_on
from tests.support import write
from tests.team_support import add_person, sign_in

BAN = "# Rules\n\n- Never run `git add -A`.\n"
BROKEN = Ran("git add -A")


def days_ago(days):
    return datetime.now(UTC) - timedelta(days=days)


@pytest.fixture
def marks(repo):
    def on(path, has_login=False):
        workspace, key = Workspace([repo], data_home()), repo_key(repo)
        app = create_app(workspace, Options(has_login=has_login, chats=own_sources()))
        client = TestClient(app, base_url="http://127.0.0.1")
        if has_login:
            add_person(data_home(), "admin", admin=True)
            sign_in(client, "admin")
        workspace.refresh(key, walk=True)
        page = client.get(f"/repos/{key}/files/{path}").raise_for_status().text
        return [re.sub("<.*?>", "", mark) for mark in re.findall(r'<p class="mark evidence">(.*?)\. ', page)]

    return on


def test_evidence_is_from_the_last_learn_and_only_for_the_local_person(repo, chat, learn, marks):
    write(repo, {"AGENTS.md": BAN})
    commit_on(repo, 10, "Kim <kim@example.com>")
    chat(BROKEN, start=days_ago(11))
    chat(BROKEN, BROKEN, start=days_ago(5), agent="codex")
    assert marks("AGENTS.md") == []
    learn()
    chat(BROKEN, start=days_ago(1))
    assert marks("AGENTS.md") == ["Not followed Agents ran git add -A twice in 1 chat"]
    assert marks("AGENTS.md", has_login=True) == []


def test_a_rule_that_an_agent_may_not_have_seen_was_not_broken(repo, chat, learn, marks):
    files = {"web/AGENTS.md": BAN, ".claude/rules/ui.md": f"---\npaths: ['*.tsx']\n---\n{BAN}"}
    write(repo, files)
    commit_on(repo, 10, "Kim <kim@example.com>")
    write(repo, {"AGENTS.md": BAN})
    chat(BROKEN, start=days_ago(5))
    learn()
    assert [marks(path) for path in ("AGENTS.md", *files)] == [[], [], []]
