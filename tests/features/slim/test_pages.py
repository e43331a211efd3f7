"""What the Slim page refuses, and what it does for those who may only propose."""

import re

import pytest
from fastapi.testclient import TestClient

from archivist.inbox import proposals
from archivist.live.repos import Workspace
from archivist.review.queue import repo_key
from archivist.web.app import Options, create_app
from tests.features.slim.samples import BOARD, files_in
from tests.support import read, write
from tests.team_support import add_person, sign_in


@pytest.fixture
def root(make_repo):
    return make_repo(BOARD | {".gitignore": "scratch/\n"})


@pytest.fixture
def client(root, tmp_path):
    return TestClient(create_app(Workspace([root], tmp_path / "data"), Options()), base_url="http://localhost")


def address(root):
    return f"/repos/{repo_key(root)}/slim"


def field(name, html):
    return re.search(rf'name="{name}" value="([^"]*)"', html)[1]


def ticked(client, root, to="docs/agents/api.md"):
    """The form with only the API ticked, as its preview leaves it."""
    line = BOARD["AGENTS.md"].splitlines().index("## Feed API") + 1
    mark = field("mark", client.get(address(root)).text)
    form = {"path": "AGENTS.md", "mark": mark, "line": line, "move": line, "to": to, "hold": 0}
    preview = client.post(f"{address(root)}/preview", data=form).text
    return form | {"shown": field("shown", preview) if "shown" in preview else ""}, preview


def test_it_says_when_a_destination_would_not_be_memory(client, root):
    assert "neither audited nor reviewed" in ticked(client, root, "docs/api.md")[1]
    assert "neither audited nor reviewed" not in ticked(client, root)[1]


@pytest.mark.parametrize(
    ("to", "said"),
    [
        (" ", "has no destination"),
        ("scratch/api.md", "private or ignored"),
        ("../api.md", "outside"),
        ("checks/http.py", "checks/http.py"),
        (".claude/rules/api.md", "would have no scope"),
        (".claude/skills/Feed_API/SKILL.md", "A skill cannot be named Feed_API"),
    ],
)
def test_a_destination_that_will_not_do(client, root, to, said):
    before = files_in(root)
    form, preview = ticked(client, root, to)
    assert said in preview
    assert client.post(address(root), data=form).status_code >= 400
    assert files_in(root) == before


@pytest.mark.parametrize("changed", ["AGENTS.md", "docs/agents/api.md"])
def test_nothing_is_written_once_a_file_has_changed(client, root, changed):
    form, _ = ticked(client, root)
    write(root, {changed: BOARD["AGENTS.md"] + "\nOne more line.\n"})
    before = files_in(root)
    assert "nothing was written" in client.post(address(root), data=form).text
    assert "nothing was written" in client.post(f"{address(root)}/delete", data=form).text
    assert files_in(root) == before


def test_a_file_that_cannot_be_slimmed_says_why(client, root):
    assert "nowhere.md does not exist" in client.get(address(root), params={"path": "nowhere.md"}).text


def test_a_viewer_only_looks_and_a_proposer_only_proposes(root, serve, home):
    client = serve("--auth", root).client
    for name in ("viewer", "proposer"):
        add_person(home / "archivist", name, name)
    assert 'name="shown" value' not in sign_in(client, "viewer").get(address(root)).text.partition("derivable")[0]
    form, preview = ticked(sign_in(client, "proposer"), root)
    assert ">Propose</button>" in preview
    assert "waits in the inbox" in client.post(address(root), data=form).text
    assert [review.proposal.draft.plan.title for review in proposals.show_pending(root)] == ["Slim AGENTS.md"]
    assert read(root) == BOARD["AGENTS.md"]
