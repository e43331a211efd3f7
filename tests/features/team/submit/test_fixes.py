import pytest

from tests.features.team.submit.support import REMOTE
from tests.support import commit, git, read, write

RULES = "# Shop\n\n- Totals are in `src/cart.py`.\n- Never mock `src/cart.py`.\n"


def test_a_fix_is_sent_and_accepted_whole(team, laptop, cli):
    for root in (team.root, laptop):
        write(root, {"AGENTS.md": RULES, "src/cart.py": "cart = 1\n"})
        commit(root)
        git(root, "mv", "src", "lib")
        commit(root)
    cli("audit", "--propose", status=1)
    cli("submit")
    (item,) = team.pending()
    decisions = {"decisions": [{"id": item["id"], "action": "accept"}]}
    assert team.ask(team.token("reviewer", "reviewer"), "decisions", decisions).status_code == 200
    assert read(team.root) == RULES.replace("src/", "lib/")


@pytest.mark.parametrize(
    "parts", [None, [], ["text"], [{"kind": "FIX"}], [{"kind": "CONFLICT", "old": "a", "new": "b"}]]
)
def test_a_malformed_fix_is_refused(team, parts):
    body = {"repo": REMOTE, "proposals": [{"kind": "FIX", "parts": parts}]}
    assert team.ask(team.token("proposer", "proposer"), "batches", body).status_code == 422
    assert team.pending() == []
