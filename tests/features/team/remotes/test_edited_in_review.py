"""A review branch that is edited, squashed without its trailers and deleted, all between two fetches."""

import pytest

from archivist.features.team.remotes import records
from archivist.features.team.remotes.records import Mode, Pull, Stage
from archivist.inbox import deciding, proposals
from archivist.review.decisions import Decision
from archivist.review.intake import parse_batch
from archivist.store.changes import Status
from tests.features.team.remotes.support import REVIEWER
from tests.support import RULES, git

BRANCH = "archivist/main-1"
BLACK, PIN, SHIP = "Format with black", "Pin every version", "Ship on Mondays"


def lines(*texts):
    return "".join(f"- {text}\n" for text in texts)


def accept(team, *texts):
    batch = parse_batch("\n".join(f"{n}. [ADD] Tooling → {text}" for n, text in enumerate(texts, 1)))
    reviews = proposals.propose(team.root, batch, "codex", mirror=False, proposer="proposer")
    decisions = [Decision(review.proposal.token, Status.ACCEPTED) for review in reviews]
    return deciding.decide({team.root: decisions}, REVIEWER)[0].change


def squash(team, change, old, new, *, on_a_forge=True, deletes=True):
    team.sync()
    team.colleague_edits(old, new, BRANCH)
    team.colleague_takes()
    git(team.laptop, "merge", "--squash", f"origin/{BRANCH}")
    git(team.laptop, "commit", "-m", "Squashed")
    git(team.laptop, "push", "--quiet", "origin", "HEAD", *[f":{BRANCH}"] * deletes)
    if on_a_forge:
        remote, stamps = team.keeper.remote, (records.stamp_of(change.id, change.at),)
        pull = Pull(remote.address.url, "main", BRANCH, 1, "pull request #1", "https://x.invalid", "merged", stamps)
        records.save_pulls(remote.folder, [pull])
    team.sync()


@pytest.mark.parametrize(("texts", "on_a_forge"), [((PIN,), True), ((BLACK, PIN), True), ((BLACK, PIN), False)])
def test_a_reworded_entry_has_landed(team, texts, on_a_forge):
    change = accept(team.add(Mode.REVIEW), *texts)
    squash(team, change, PIN, f"{PIN}, and say in the commit why it is that one", on_a_forge=on_a_forge)
    assert team.stage(change) is Stage.LANDED


@pytest.mark.parametrize(("on_a_forge", "deletes"), [(True, True), (True, False), (False, True)])
def test_an_entry_that_was_taken_out_is_named_and_only_it_is_published_again(team, on_a_forge, deletes):
    change = accept(team.add(Mode.REVIEW), BLACK, PIN, SHIP)
    squash(team, change, lines(PIN, SHIP), lines(f"{PIN} exactly"), on_a_forge=on_a_forge, deletes=deletes)
    note = team.keeper.fate_of(change).note
    assert all(words in note for words in ("1 of its 3 entries", SHIP, "The rest is there."))
    team.keeper.settle(change.id, again=True)
    team.sync()
    assert team.text(team.keeper.progress.review_branch) == RULES + lines(BLACK, f"{PIN} exactly", SHIP)


def test_a_similar_entry_does_not_make_a_deleted_branch_merged(team):
    change = accept(team.add(Mode.REVIEW), BLACK)
    team.sync()
    team.colleague_edits(RULES, RULES + lines("Format with ruff"))
    git(team.bare, "branch", "-D", BRANCH)
    team.sync()
    assert team.stage(change) is Stage.CLOSED
    team.keeper.settle(change.id, again=True)
    team.sync()
    assert BLACK in team.text(team.keeper.progress.review_branch)


def test_an_entry_that_the_remote_gained_meanwhile_is_not_written_twice(team):
    accept(team.add(), BLACK, PIN)
    team.colleague_edits(RULES, RULES + lines(BLACK))
    team.sync()
    assert team.text() == RULES + lines(BLACK, PIN)
