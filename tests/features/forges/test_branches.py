"""Branches that a real Gitea protects or renames."""

import pytest

from archivist.features.team.remotes.records import Mode, Stage
from tests.features.forges.test_review_mode import PYTEST, team

__all__ = ["team"]
pytestmark = pytest.mark.slow


def test_a_protected_branch_leads_to_a_pull_request(team):
    team.ask("POST", "/branch_protections", {"rule_name": "main", "enable_push": False})
    team.remotes.configure(team.key, Mode.DIRECT, "", "")
    change = team.opened()
    assert (team.keeper.remote.mode, team.stage(change), team.states()) == (Mode.REVIEW, Stage.IN_REVIEW, {1: "open"})


def test_the_pull_request_outlives_a_renamed_branch_and_repo(team):
    first = team.opened()
    team.ask("PATCH", "/branches/main", {"name": "trunk"})
    team.repo = team.ask("PATCH", "", {"name": f"{team.repo.partition('/')[2]}-moved"})["full_name"]
    team.remotes.repoint(team.key, f"{team.gitea.url}/{team.repo}.git", "trunk")
    second = team.opened(PYTEST)
    assert (team.states(), "pytest" in team.body()) == ({1: "open"}, True)
    team.gitea.merge(team.repo, 1, "squash")
    team.sync()
    assert {team.stage(first), team.stage(second)} == {Stage.LANDED}
