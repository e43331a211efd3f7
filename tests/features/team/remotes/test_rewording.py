import pytest
from fastapi.testclient import TestClient

from archivist.inbox import deciding, log, proposals
from archivist.live.repos import Workspace
from archivist.review.decisions import Decision
from archivist.review.intake import parse_batch
from archivist.store.changes import Status
from archivist.ui.web.roles import Role
from archivist.web.app import Options, create_app
from tests.features.team.remotes.support import REVIEWER
from tests.support import RULES, git, read
from tests.team_support import add_person, sign_in, token_for


def propose(root, proposer):
    items = parse_batch("1. [ADD] Tooling → Format with black")
    return proposals.propose(root, items, "codex", mirror=False, proposer=proposer)[0].proposal


@pytest.mark.parametrize("proposer", ["proposer", ""])
def test_a_reworded_accept_is_refused_where_a_second_reviewer_is_required(make_repo, tmp_path, proposer):
    root = make_repo({"AGENTS.md": RULES, "archivist.toml": "[review]\nrequire_second_reviewer = true\n"})
    proposal, home = propose(root, proposer), tmp_path / "server-home"
    add_person(home, "reviewer", "reviewer")
    client = TestClient(create_app(Workspace([root], home), Options(has_login=True)), base_url="http://127.0.0.1")
    decision = {"action": "accept", "text": "Format with ruff"}
    bearer = {"Authorization": f"Bearer {token_for(home, 'reviewer', Role.REVIEWER)}"}
    answer = client.post("/api/v1/decisions", json={"decisions": [{"id": proposal.id, **decision}]}, headers=bearer)
    assert "propose your wording instead" in answer.json()["error"]["remedy"]

    client, url = sign_in(client, "reviewer"), f"/proposals/{proposal.id}/decide"
    assert read(root) == RULES
    assert client.post(url, data={**decision, "edited": "true", "text": "Format with black"}).status_code == 200
    assert read(root) == RULES + "- Format with black\n"


def test_only_the_commit_of_a_reworded_accept_says_so(team):
    decision = Decision(propose(team.add().root, "proposer").token, Status.ACCEPTED, "Format with ruff")
    change = deciding.decide({team.root: [decision]}, REVIEWER)[0].change
    team.sync()
    log.undo(team.root, change.id, REVIEWER)
    team.accept("[ADD] Tooling → Test with pytest")
    team.sync()
    messages = [git(team.bare, "log", "-1", "--format=%B", f"main~{back}") for back in (2, 1, 0)]
    assert ["The reviewer changed the wording" in message for message in messages] == [True, False, False]
