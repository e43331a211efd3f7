"""A server in review mode, against a real Gitea."""

import logging
import time
from dataclasses import replace
from types import SimpleNamespace

import pytest

from archivist.features.forges.api import Api, RateLimitError, UnavailableError
from archivist.features.team.remotes import pulls, records
from archivist.features.team.remotes.address import Credentials
from archivist.features.team.remotes.description import listing
from archivist.features.team.remotes.outbox import read_outgoing
from archivist.features.team.remotes.records import Mode, Stage
from archivist.inbox import deciding, proposals
from archivist.review.decisions import Decision
from archivist.review.draft import Draft, Item, Kind
from archivist.store.changes import Status
from archivist.store.ledger import read_ledger
from tests.features.forges.gitea import PASSWORD
from tests.features.team.remotes.support import REVIEWER, Team
from tests.server import eventually
from tests.support import RULES, git, read
from tests.team_support import add_person, sign_in

pytestmark = pytest.mark.slow
BLACK, PYTEST = "[ADD] Tooling → Format with black", "[ADD] Tooling → Test with pytest"


class Hosted(Team):
    def ask(self, method, path, body=None):
        return self.gitea.ask(method, f"/repos/{self.repo}{path}", body)

    def states(self):
        return {pull["number"]: pull["state"] for pull in self.ask("GET", "/pulls?state=all")}

    def body(self, number=1):
        return self.ask("GET", f"/pulls/{number}")["body"]

    def opened(self, line=BLACK):
        change = self.accept(line)
        self.sync()
        assert self.keeper.pulls.error == ""
        return change


@pytest.fixture
def team(gitea, home, make_repo):
    team = Hosted(home / "archivist", None, make_repo({"AGENTS.md": RULES})).start()
    team.gitea, team.repo = gitea, gitea.add_repo(team.laptop)
    team.bot, team.token = gitea.add_person(team.repo, scopes=["write:repository"])
    return team.add(Mode.REVIEW, f"{gitea.url}/{team.repo}.git", username=team.bot, password=team.token)


@pytest.fixture
def outage(monkeypatch):
    """While it holds an error, the API fails with that. Git still works."""
    errors, send = [], Api._send

    def failing(*arguments):
        if errors:
            raise errors[0]
        return send(*arguments)

    monkeypatch.setattr(Api, "_send", failing)
    return errors


def test_one_pull_request_lists_each_change_and_keeps_what_people_wrote(team):
    team.sync()
    assert team.states() == {}
    team.opened()
    team.ask("PATCH", "/pulls/1", {"body": f"Look at this first.\r\n\r\n{team.body()}\r\n\r\nThanks."})
    drafts = [
        Draft(Kind.ADD, "AGENTS.md", section="Tooling", new="Ask @team first", reason="It closes #1 [skip ci]"),
        Draft(Kind.ADD, "AGENTS.md", section="Tooling", new="Pin versions", reason="Builds broke"),
    ]
    items = [Item(number, (draft,)) for number, draft in enumerate(drafts, 1)]
    reviews = proposals.propose(team.root, items, "codex", mirror=False, proposer="author")
    deciding.decide({team.root: [Decision(one.proposal.token, Status.ACCEPTED) for one in reviews]}, REVIEWER)
    team.start().sync()
    body = team.body()
    assert team.states() == {1: "open"}
    assert (body[:20], body[-8:]) == ("Look at this first.\n", "\nThanks.")
    for said in ("holds 2 changes", "Format with black", "Reason: Builds broke", "by author, accepted by reviewer"):
        assert body.count(said) == 1
    assert not any(order in body for order in ("@", "#1", "[skip ci]"))
    with read_ledger(team.root) as ledger:
        (last,) = read_outgoing(ledger, [2])
    crowded = listing([replace(last, drafts=last.drafts * 20)] * 100)
    assert len(crowded) < 60_000
    assert "The commits describe" in crowded


@pytest.mark.parametrize(("style", "deletes"), [("merge", True), ("squash", False), ("rebase", False)])
def test_a_merge_lands_the_changes_and_the_next_one_gets_a_new_pull_request(team, style, deletes):
    first = team.opened()
    team.gitea.merge(team.repo, 1, style, delete_branch_after_merge=deletes)
    second = team.opened(PYTEST)
    assert (team.stage(first), team.stage(second)) == (Stage.LANDED, Stage.IN_REVIEW)
    assert [(one.number, one.state) for one in map(team.keeper.pulls.of_change, (first, second))] == [
        (1, "merged"),
        (2, "open"),
    ]
    assert "black" not in team.body(2)


@pytest.mark.parametrize("deletes", [False, True])
def test_a_closed_pull_request_stays_closed_and_its_changes_can_be_published_again(team, deletes):
    change = team.opened()
    for number in (1, 2):
        team.ask("PATCH", f"/pulls/{number}", {"state": "closed"})
        if deletes:
            git(team.laptop, "push", "--quiet", "origin", f":{team.keeper.progress.review_branch}")
        team.sync(), team.sync()
        assert team.keeper.fate_of(change).note == f"Pull request #{number} was closed without being merged."
        assert "open" not in team.states().values()
        assert read(team.root) == RULES
        team.keeper.settle(change.id, again=True)
        team.sync()
        assert "black" in team.body(number + 1)


@pytest.mark.parametrize("is_merged", [True, False])
def test_a_change_pushed_after_an_unseen_end_goes_to_the_next_pull_request(team, outage, is_merged):
    first = team.opened()
    if is_merged:
        team.gitea.merge(team.repo, 1, "squash")
    else:
        team.ask("PATCH", "/pulls/1", {"state": "closed"})
    outage.append(UnavailableError("It is down."))
    late = team.accept(PYTEST)
    team.sync()
    assert (team.stage(late), team.keeper.pulls.error) == (Stage.IN_REVIEW, "It is down.")
    outage.clear()
    team.sync()
    assert (team.stage(first), team.stage(late)) == (Stage.LANDED if is_merged else Stage.CLOSED, Stage.IN_REVIEW)
    assert (team.states(), team.keeper.pulls.error) == ({1: "closed", 2: "open"}, "")
    assert "pytest" in team.body(2)


def test_a_rate_limit_is_obeyed_and_a_pull_request_opened_by_hand_is_taken_over(team, outage, monkeypatch):
    outage.append(RateLimitError("The forge", 3600))
    team.accept(BLACK)
    team.sync()
    outage.clear()
    team.sync()
    assert "rate limit" in team.keeper.pulls.error
    assert team.states() == {}
    branch = team.keeper.progress.review_branch
    for head in (branch, "a", "b"):  # The newest come first, two to a page.
        if head != branch:
            team.ask("POST", "/branches", {"new_branch_name": head, "old_ref_name": branch})
        eventually(lambda head=head: team.gitea.owner.get(f"/repos/{team.repo}/branches/{head}").is_success)
        team.ask("POST", "/pulls", {"head": head, "base": "main", "title": "Mine", "body": "By hand."})
    monkeypatch.setattr(pulls, "time", SimpleNamespace(monotonic=lambda: time.monotonic() + 3600))
    team.sync()
    assert team.keeper.pulls.error == ""
    assert team.body().startswith("By hand.\n\n<!-- archivist:changes -->\nThis holds 1 change")


def test_a_protected_branch_leads_to_a_pull_request(team):
    team.ask("POST", "/branch_protections", {"rule_name": "main"})
    team.remotes.configure(team.key, Mode.DIRECT, "", "")
    change = team.opened()
    assert (team.stage(change), team.keeper.progress.is_protected) == (Stage.IN_REVIEW, True)
    assert "**Change 1**, in `AGENTS.md`: Added “Format with black”" in team.body()


@pytest.mark.parametrize("is_behind", [False, True])
def test_re_pointing_leaves_one_pull_request_open_and_current(team, is_behind):
    team.ask("POST", "/branches", {"new_branch_name": "old", "old_ref_name": "main"})
    if is_behind:
        team.ask("POST", "/contents/NOTES", {"content": "aGk=", "branch": "main"})
    team.sync()
    team.opened()
    for branch in ("old", "main"):
        team.remotes.repoint(team.key, "", branch)
        team.opened(PYTEST) if branch == "old" else team.sync()
        (pull,) = team.ask("GET", "/pulls?state=open")
        assert (pull["base"]["ref"], "holds 2 changes" in pull["body"]) == (branch, True)
        assert (pull["number"] == 1) != is_behind


def test_the_token_for_a_new_address_never_goes_to_the_old_one(team, monkeypatch):
    team.opened()
    old, asked = team.keeper.remote, []
    monkeypatch.setattr(Api, "_send", lambda *arguments: asked.append(arguments))
    records.save_remote(replace(old, address=replace(old.address, url="https://new.invalid/a/b", host="new.invalid")))
    records.save_credentials(old.folder, Credentials("git", "the-token-of-the-new-host"))
    team.keeper.pulls.follow(old)
    assert asked == []


def test_the_pages_link_to_the_pull_request_and_explain_a_token_that_cannot_open_one(team, serve, caplog):
    caplog.set_level(logging.DEBUG)
    team.remotes.configure(team.key, None, team.bot, PASSWORD)
    team.accept(BLACK)
    team.sync()
    assert "no token has" in caplog.text
    add_person(team.home, "admin", admin=True)
    client = sign_in(serve("--auth").client, "admin")
    eventually(lambda: "The pull request could not be opened" in client.get("/").text)
    assert client.post(f"/repos/{team.key}/remote", data={"password": team.token}).status_code == 200
    link = f'<a href="{team.gitea.url}/{team.repo}/pulls/1" rel="noreferrer">pull request #1</a>'
    eventually(lambda: link in client.get("/history").text)
    assert "could not be opened" not in client.get("/").text
    team.gitea.merge(team.repo, 1, "squash")
    client.post(f"/repos/{team.key}/remote/retry")
    eventually(lambda: 'data-publishing="landed"' in client.get("/history").text)
    assert link in client.get("/history").text
    assert not any(secret in caplog.text for secret in (team.token, PASSWORD))
