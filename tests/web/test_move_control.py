import html
import re
from types import SimpleNamespace

import pytest
from fastapi.testclient import TestClient

from archivist.base.errors import NotAllowedError
from archivist.inbox import deciding, proposals, replanning
from archivist.inbox.moving import plan_move
from archivist.live.repos import Workspace
from archivist.review.decisions import Decision
from archivist.review.draft import Item
from archivist.review.queue import repo_key
from archivist.store.changes import Status
from archivist.web.app import Options, create_app
from tests.inbox.test_section_moves import plan_of, queue_plan
from tests.review.test_sections import GUIDE
from tests.support import PERSON, RULES, read, write

API = "api/AGENTS.md"
FORM = {"path": "AGENTS.md", "line": 11, "mark": proposals.mark_of("Lint with ruff"), "to": API}


@pytest.fixture
def root(make_repo):
    return make_repo({"AGENTS.md": RULES, API: "## Tooling\n\n- Serve with uvicorn\n"}, with_git=False)


@pytest.fixture
def client(root, tmp_path):
    return TestClient(create_app(Workspace([root], tmp_path / "data"), Options()), base_url="http://localhost")


def test_from_the_file_page_through_a_lost_section_to_the_change(root, client):
    base = f"/repos/{repo_key(root)}"
    link = re.search(r'hx-get="([^"]*/move\?[^"]*line=11[^"]*)"', client.get(f"{base}/files/AGENTS.md").text)[1]
    assert f'<option value="{API}">' in client.get(html.unescape(link)).text
    preview = client.post(f"{base}/move/preview", data=FORM).text
    assert sorted(re.findall(r'diff-name">([^<]+)', preview)) == ["AGENTS.md", API]
    assert client.post(f"{base}/move", data={**FORM, "line": 10}).status_code == 409
    assert not (root / ".archivist").exists()

    assert client.post(f"{base}/move", data=FORM).status_code == 200
    page = f"/proposals/{proposals.show_pending(root)[0].proposal.id}"
    assert ">Move</span>" in client.get(page).text
    write(root, {"AGENTS.md": RULES.replace("ruff", "flake8")})
    card = client.get(page).text
    assert "choose Move in" in card
    assert "Create the section" not in card
    write(root, {"AGENTS.md": RULES, API: "## Serving\n\n- Serve with uvicorn\n"})
    assert "Create the section" in client.get(page).text
    assert ">Move</span>" in client.post(f"{page}/aim", data={"at": "new"}).text
    assert ">Move</span>" in client.post(f"{page}/aim", data={"at": f"1:{proposals.mark_of('Serving')}"}).text
    assert ">Moved</span>" in client.post(f"{page}/decide", data={"action": "accept"}).text
    assert "ruff" not in read(root)
    assert read(root, API) == "## Serving\n\n- Serve with uvicorn\n- Lint with ruff\n"


def test_its_proposer_may_withdraw_it_where_a_second_reviewer_is_required(root):
    write(root, {"archivist.toml": "[review]\nrequire_second_reviewer = true\n"})
    items = [Item(1, (plan_move(root, "AGENTS.md", 11, API),))]
    token = proposals.propose(root, items, "cli", proposer=PERSON.name)[0].proposal.token
    with pytest.raises(NotAllowedError):
        deciding.decide({root: [Decision(token, Status.ACCEPTED)]}, PERSON)
    deciding.decide({root: [Decision(token, Status.REJECTED)]}, PERSON)
    assert (proposals.show_pending(root), read(root)) == ([], RULES)


def test_an_outdated_plan_is_made_again_from_its_card(root, client, monkeypatch):
    maker = SimpleNamespace(replan=lambda root, _: None)
    monkeypatch.setattr(replanning, "service", lambda _: maker)
    write(root, {"AGENTS.md": GUIDE})
    proposal = queue_plan(root).proposal
    write(root, {"AGENTS.md": GUIDE + "2. Push it\n"})
    page = f"/proposals/{proposal.id}"
    assert "Plan again" in client.get(page).text
    assert "nothing left to plan" in client.post(f"{page}/replan").text
    maker.replan = lambda root, _: plan_of(root)
    card = client.post(f"{page}/replan").text
    assert ("Push it" in card, "Outdated" in card) == (True, False)

    posted = {"draft": plan_of(root).to_json()}
    assert "changes one entry" in client.post(f"/repos/{repo_key(root)}/edit", data=posted).text
    client.post(f"{page}/decide", data={"action": "reject"})
    assert "already rejected" in client.post(f"{page}/replan").text


def test_a_heading_that_changed_since_the_page_was_drawn_is_not_moved(root, client):
    form = {**FORM, "line": 3, "mark": proposals.mark_of("Another heading")}
    write(root, {"AGENTS.md": "# Rules\n\n## Style\n\n- Use tabs\n"})
    assert client.post(f"/repos/{repo_key(root)}/move", data=form).status_code == 409
