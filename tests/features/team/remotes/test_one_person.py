"""A change that one person made alone never reaches a branch that requires two."""

import re

import pytest

from archivist.features.team.remotes.records import Mode, Stage
from archivist.inbox import deciding, log, proposals
from archivist.review.decisions import Decision
from archivist.review.draft import Draft, Kind
from archivist.review.intake import parse_batch
from archivist.review.policy import Member
from archivist.store.changes import Channel, Status
from tests.features.team.remotes.test_followed_settings import REQUIRED, push_settings
from tests.server import eventually
from tests.support import RULES, git, read
from tests.team_support import add_person, sign_in

ONE, BLACK = Member("one", Channel.BROWSER), "[ADD] Tooling → Format with black"


def accept(team, proposer="one", text=None):
    items = parse_batch("1. [ADD] Tooling → Trust me")
    (review,) = proposals.propose(team.root, items, "codex", mirror=False, proposer=proposer)
    return deciding.decide({team.root: [Decision(review.proposal.token, Status.ACCEPTED, text)]}, ONE)[0].change


def edit(team):
    return deciding.edit(team.root, [Draft(Kind.ADD, "AGENTS.md", "Tooling", new="Trust me")], ONE).change


@pytest.mark.parametrize("make", [accept, edit, lambda team: accept(team, "two", "Trust me alone")])
def test_the_rule_may_arrive_with_the_fetch_before_the_push(team, make):
    alone, seconded = make(team.add()), team.accept(BLACK)
    push_settings(team, REQUIRED)
    team.sync()
    assert (team.stage(alone), team.stage(seconded)) == (Stage.CONFLICT, Stage.LANDED)
    assert "main requires a second reviewer" in team.keeper.fate_of(alone).note
    team.keeper.settle(alone.id, again=True)
    team.sync()
    assert team.text() == read(team.root) == RULES + "- Format with black\n"
    assert log.undo(team.root, alone.id, ONE).change


@pytest.mark.parametrize("mode", list(Mode))
def test_re_pointing_there_and_back_is_no_way_round(team, mode):
    git(team.bare, "branch", "old")
    push_settings(team, REQUIRED)
    seconded = team.add(mode).accept(BLACK)
    team.sync()
    team.remotes.repoint(team.key, "", "old")
    team.sync()
    alone = accept(team)
    team.sync()
    team.remotes.repoint(team.key, "", "main")
    team.sync()
    team.keeper.settle(None, again=True)
    team.sync()
    assert team.stage(alone) is Stage.CONFLICT
    assert team.text(team.keeper.fate_of(seconded).branch) == read(team.root) == RULES + "- Format with black\n"


def test_it_can_be_proposed_once_and_each_reason_has_its_own_banner(team, serve):
    closed = team.add(Mode.REVIEW).accept(BLACK)
    team.sync()
    git(team.bare, "branch", "-D", "archivist/main-1")
    alone = accept(team)
    push_settings(team, REQUIRED)
    team.sync()
    add_person(team.home, "one", "reviewer")
    client = sign_in(serve("--auth", "--allow-local-remotes").client, "one")
    inbox = client.get("/").text
    assert re.search(rf"change {closed.id}</a>\.\s+archivist/main-1 was deleted", inbox)
    assert re.search(rf"change {alone.id}</a>\.\s+one made it alone", inbox)
    assert re.findall(r'name="change" value="(\d+)"', inbox) == [str(closed.id)]
    client.post(f"/repos/{team.key}/remote/stranded", data={"change": [closed.id], "action": "leave"})
    page = f"/repos/{team.key}/changes/{alone.id}"
    form = dict(re.findall(r'name="(change|shown)" value="(\w+)"', client.get(page).text))
    assert "Proposed" in client.post(f"/repos/{team.key}/remote/choice", data={**form, "side": "ours"}).text
    assert [review.proposal.draft.new for review in proposals.show_pending(team.root)] == ["Trust me"]
    assert not any(words in client.get(page).text for words in ("Propose the decided text", "Publish again"))
    assert "not on main" not in client.get("/").text


def test_only_the_change_that_was_refused_says_that_the_branch_is_protected(team, serve):
    team.hook("read a b ref; [ $ref != refs/heads/main ] || { echo 'GH006: Protected branch' >&2; exit 1; }")
    team.add()
    for line in (BLACK, "[ADD] Tooling → Test with pytest"):
        team.accept(line)
        team.sync()
    add_person(team.home, "one", "reviewer")
    client = sign_in(serve("--auth", "--allow-local-remotes").client, "one")
    assert eventually(lambda: client.get("/history").text.count("refused a direct push")) == 1
    assert re.search(r"pull request\.\s+archivist/main-1 holds", client.get(f"/repos/{team.key}").text)
