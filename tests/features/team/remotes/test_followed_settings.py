"""A clone's rules for review are those of the branch that it follows."""

import pytest

from archivist.features.team.remotes.records import Mode
from archivist.inbox import deciding, log, proposals
from archivist.review.decisions import Decision
from archivist.review.policy import Member, needs_second_reviewer
from archivist.review.requests import ProposedInsteadError
from archivist.store.changes import Channel, Status
from tests.support import RULES, git, read, write

REQUIRED = "[review]\nrequire_second_reviewer = true\n"


def push_settings(team, text, branch="main"):
    team.colleague_takes(branch)
    write(team.laptop, {"archivist.toml": text})
    team.colleague_pushes()


def test_the_review_branch_has_no_say(team):
    push_settings(team, REQUIRED)
    team.add(Mode.REVIEW).accept("[ADD] Tooling → Format with black")
    team.sync()
    push_settings(team, "", "archivist/main-1")
    team.sync()
    assert read(team.root, "archivist.toml") == ""
    assert needs_second_reviewer(team.root)


def test_it_holds_from_the_fetch_on_though_the_files_are_not_yet_set(team):
    assert not needs_second_reviewer(team.add().root)
    push_settings(team, REQUIRED)
    git(team.root, "fetch", "--quiet", str(team.bare), "+main:refs/remotes/origin/main")
    assert needs_second_reviewer(team.root)


@pytest.mark.parametrize("text", ["[review\n", "#" * 2_000_000], ids=["broken", "huge"])
def test_settings_that_cannot_be_read_need_a_second_reviewer(team, text):
    push_settings(team, text)
    assert needs_second_reviewer(team.add().root)


def test_so_does_a_branch_that_was_never_fetched(team):
    git(team.add().root, "update-ref", "-d", "refs/remotes/origin/main")
    assert needs_second_reviewer(team.root)


def test_an_undo_reaches_the_remote_only_with_a_second_reviewer(team):
    push_settings(team, REQUIRED)
    change = team.add().accept("[ADD] Tooling → Format with black")
    with pytest.raises(ProposedInsteadError):
        log.undo(team.root, change.id, Member("one", Channel.BROWSER))
    team.sync()
    assert "black" in team.text()
    request = Decision(proposals.show_pending(team.root)[0].proposal.token, Status.ACCEPTED)
    deciding.decide({team.root: [request]}, Member("two", Channel.BROWSER))
    team.sync()
    assert team.text() == RULES
    message = git(team.bare, "log", "-1", "--format=%B", "main")
    assert [line for line in message.splitlines() if line.startswith("Proposed-by")] == ["Proposed-by: one"]
