import pytest

from tests.features.team.submit.support import REMOTE
from tests.support import RULES, git

PRIVATE = "[ADD] Workflow -> The client deal closes in March"


@pytest.fixture
def connected(team, laptop, cli, monkeypatch):
    """The laptop, with a saved server in place of the environment's."""
    cli("submit", "--save")
    team.heard.clear()
    monkeypatch.delenv("ARCHIVIST_SERVER")
    monkeypatch.delenv("ARCHIVIST_TOKEN")
    return laptop


@pytest.fixture
def own(make_repo):
    root = make_repo({"AGENTS.md": RULES}, "own")
    git(root, "remote", "add", "origin", "git@example.com:me/side.git")
    git(root, "remote", "add", "upstream", REMOTE)
    return root


def test_nothing_leaves_a_repo_that_was_not_connected(team, connected, own, cli):
    assert "server" not in cli("--repo", own, "propose", input=PRIVATE).output
    cli("--repo", own, "move", "AGENTS.md:11", "--to", "api/AGENTS.md")
    assert team.heard == []
    cli("--repo", own, "submit", "--connect")
    cli("--repo", own, "propose", input="[ADD] Tooling -> Format with black")
    cli("propose", input="[ADD] Tooling -> Type with mypy")
    assert {item["new"] for item in team.pending()} == {"Format with black", "Type with mypy"}


def test_a_connection_covers_worktrees_and_outlives_a_rename(team, connected, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    renamed = connected.rename(connected.with_name("renamed"))
    git(renamed, "worktree", "add", "--quiet", tmp_path / "tree")
    cli("--repo", renamed, "propose", input="[ADD] Tooling -> Format with black")
    cli("--repo", tmp_path / "tree", "propose", input="[ADD] Tooling -> Type with mypy")
    assert len(team.pending()) == 2


def test_a_new_token_keeps_the_connections(team, connected, own, cli):
    cli("--repo", own, "submit", "--server", team.url, "--save", input=team.token("proposer", "proposer"))
    cli("propose", input="[ADD] Tooling -> Format with black")
    assert len(team.pending()) == 1


@pytest.mark.parametrize("ending", ["disconnect", "forget", "other server"])
def test_once_a_connection_has_ended_a_repo_that_used_to_send_says_so(team, connected, cli, tmp_path, ending):
    cli("propose", input="[ADD] Tooling -> Format with black")
    cli("submit", *([f"--{ending}"] if " " not in ending else ["--server", f"{team.url}/other", "--save"]), input="")
    if ending != "disconnect":
        cli("--repo", tmp_path, "submit", "--server", team.url, "--save", input=team.token("proposer", "proposer"))
    team.heard.clear()
    assert "submit --connect" in cli("propose", input=PRIVATE).stderr
    assert team.heard == []
