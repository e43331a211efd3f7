from tests.features.team.submit.support import REMOTE
from tests.support import RULES, read


def test_a_move_is_sent_and_accepted_whole(team, laptop, cli):
    cli("move", "AGENTS.md:11", "--to", "api/AGENTS.md")
    (item,) = team.pending()
    assert (item["path"], item["other"]["text"]) == ("api/AGENTS.md", "Lint with ruff")
    decisions = {"decisions": [{"id": item["id"], "action": "accept"}]}
    assert team.ask(team.token("reviewer", "reviewer"), "decisions", decisions).status_code == 200
    assert read(team.root) == RULES.replace("- Lint with ruff\n", "")
    assert read(team.root, "api/AGENTS.md").endswith("## Tooling\n\n- Lint with ruff\n")
    assert read(laptop) == RULES


def test_a_move_of_a_missing_entry_can_be_listed(team):
    move = {"kind": "MOVE", "path": "AGENTS.md", "new": "Zed", "other": {"path": "sub/AGENTS.md", "text": "Zed"}}
    answer = team.ask(team.token("proposer", "proposer"), "batches", {"repo": REMOTE, "proposals": [move]})
    assert answer.status_code == 201
    assert [item["other"]["line"] for item in team.pending()] == [None]
