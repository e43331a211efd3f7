"""What History says of a change is what the remote holds."""

import shutil

import pytest

from archivist.features.team.remotes.records import Mode, Stage
from archivist.inbox import log
from tests.features.team.remotes.support import REVIEWER
from tests.features.team.remotes.test_item_undo import REST, accept_both
from tests.support import RULES, git, read

BRANCH = "archivist/main-1"
PNPM = "[MOD] Tooling: Install with npm → Install with pnpm"
BLACK, LINE = "[ADD] Tooling → Format with black", "- Format with black\n"


def published(team, line):
    change = team.accept(line)
    team.sync()
    return change


def merge(team, how):
    team.colleague_takes()
    git(team.laptop, "merge", "--no-commit", how, f"origin/{BRANCH}")
    if how != "--ff-only":
        git(team.laptop, "commit", "--allow-empty", "--no-edit")
    git(team.laptop, "push", "--quiet", "origin", "HEAD", f":{BRANCH}")


def test_after_a_switch_to_direct_an_undo_goes_to_the_branch_that_has_the_text(team):
    change = published(team.add(Mode.REVIEW), BLACK)
    team.remotes.configure(team.key, Mode.DIRECT, "", "")
    undoing, other = log.undo(team.root, change.id, REVIEWER).change, published(team, PNPM)
    assert (team.stage(undoing), team.stage(other)) == (Stage.IN_REVIEW, Stage.LANDED)
    assert "black" not in team.text(BRANCH)
    assert team.text() == read(team.root) == RULES.replace("npm", "pnpm")
    log.undo(team.root, undoing.id, REVIEWER)
    team.sync()
    assert ("black" in team.text(BRANCH), "black" in team.text()) == (True, False)


@pytest.mark.parametrize(
    ("line", "left"),
    [("[DEL] Tooling: Format with black", ""), ("[MOD] Tooling: Format with black → Use yapf", "- Use yapf\n")],
)
def test_so_does_any_change_to_an_entry_that_is_still_in_review(team, line, left):
    published(team.add(Mode.REVIEW), BLACK)
    team.remotes.configure(team.key, Mode.DIRECT, "", "")
    assert team.stage(published(team, line)) is Stage.IN_REVIEW
    assert (team.text(), team.text(BRANCH), read(team.root)) == (RULES, RULES + left, RULES + left)


def test_an_undo_that_a_clashing_review_branch_cannot_carry_is_not_called_unneeded(team):
    published(team.add(Mode.REVIEW), PNPM)
    team.remotes.configure(team.key, Mode.DIRECT, "", "")
    change = published(team, BLACK)
    team.colleague_edits("with npm", "with yarn")
    team.remotes.configure(team.key, Mode.REVIEW, "", "")
    team.sync()
    undoing = log.undo(team.root, change.id, REVIEWER).change
    team.sync()
    assert team.stage(undoing) is Stage.CONFLICT


@pytest.mark.parametrize("meanwhile", ["nothing", "a fetch", "a new clone"])
def test_a_commit_removed_by_a_force_push_is_said_and_can_be_sent_again(team, meanwhile):
    kept, lost = published(team.add(), PNPM), published(team, BLACK)
    if meanwhile == "a fetch":
        team.sync()
    elif meanwhile == "a new clone":
        shutil.rmtree(team.root)
    git(team.bare, "update-ref", "refs/heads/main", "main~1")
    team.sync()
    assert (team.stage(kept), team.stage(lost)) == (Stage.LANDED, Stage.CLOSED)
    assert "black" not in team.text() + read(team.root)
    team.keeper.settle(lost.id, again=True)
    team.sync()
    assert (team.stage(lost), "black" in team.text()) == (Stage.LANDED, True)


def test_rewritten_history_that_keeps_the_text_raises_no_alarm(team):
    removed_later, change = published(team.add(), BLACK), published(team, PNPM)
    team.colleague_edits(LINE, "")
    team.sync()
    git(team.laptop, "reset", "--soft", "HEAD~3")
    git(team.laptop, "commit", "-m", "All in one")
    git(team.laptop, "push", "--force", "origin", "HEAD")
    team.sync()
    assert team.keeper.stranded == []
    assert [team.keeper.fate_of(each).commit for each in (removed_later, change)] == ["", ""]


@pytest.mark.parametrize("was_seen", [False, True])
@pytest.mark.parametrize("how", ["--no-ff", "--squash", "--ff-only"])
def test_an_entry_removed_in_review_has_not_landed(team, how, was_seen):
    kept, removed = published(team.add(Mode.REVIEW), PNPM), published(team, BLACK)
    team.colleague_edits(LINE, "", BRANCH)
    if was_seen:
        team.sync()
        assert team.stage(removed) is Stage.CLOSED
    merge(team, how)
    team.sync()
    assert (team.stage(kept), team.stage(removed)) == (Stage.LANDED, Stage.CLOSED)
    team.keeper.settle(removed.id, again=True)
    team.sync()
    assert "black" in team.text(team.keeper.progress.review_branch)


def test_an_entry_removed_from_an_open_branch_can_come_back_either_way(team):
    change = published(team.add(Mode.REVIEW), BLACK)
    team.colleague_edits(LINE, "", BRANCH)
    team.sync()
    team.keeper.settle(change.id, again=True)
    team.sync()
    assert (team.stage(change), team.text(BRANCH)) == (Stage.IN_REVIEW, RULES + LINE)
    team.colleague_edits(LINE, "", BRANCH)
    team.sync()
    team.colleague_edits(RULES, RULES + LINE, BRANCH)
    team.sync()
    assert team.stage(change) is Stage.IN_REVIEW


def test_entries_that_were_reworded_in_review_or_by_a_later_decision_have_landed(team):
    changes = [published(team.add(Mode.REVIEW), BLACK), published(team, PNPM)]
    changes.append(published(team, "[MOD] Tooling: Install with pnpm → Bun is what we use"))
    team.colleague_edits("with black", "with black 24", BRANCH)
    team.sync()
    merge(team, "--squash")
    team.sync()
    assert {team.stage(change) for change in changes} == {Stage.LANDED}


def test_a_change_that_landed_in_part_says_so_and_its_rest_can_be_undone(team):
    change, _ = accept_both(team.add(Mode.REVIEW))
    team.sync()
    team.colleague_edits("with pnpm", "with npm", BRANCH)
    merge(team, "--no-ff")
    team.sync()
    assert "1 of its 2 entries" in team.keeper.fate_of(change).note
    assert team.text() == REST
    log.undo(team.root, change.id, REVIEWER, item=log.recent(team.root, 1)[0].items[1].id)
    team.sync()
    assert team.text(team.keeper.progress.review_branch) == read(team.root) == RULES


@pytest.mark.parametrize(
    "said",
    [
        "error: GH006: Protected branch update failed for refs/heads/main.",
        "error: GH013: Repository rule violations found for refs/heads/main.",
        "GitLab: You are not allowed to push code to protected branches on this project.",
        "Gitea: Not allowed to push to protected branch main",
    ],
)
def test_a_protected_branch_leads_to_review_mode(team, said):
    team.hook(f"read old new ref; [ $ref != refs/heads/main ] || {{ echo '{said}' >&2; exit 1; }}")
    change = published(team.add(), BLACK)
    assert (team.stage(change), team.text(), team.text(BRANCH)) == (Stage.IN_REVIEW, RULES, RULES + LINE)
    assert (team.start().keeper.remote.mode, team.keeper.progress.is_protected) == (Mode.REVIEW, True)


def test_a_push_refused_for_a_secret_changes_no_setting(team):
    team.hook("echo 'GH013: Repository rule violations found. Push cannot contain secrets' >&2; exit 1")
    team.add().accept(BLACK)
    team.keeper.sync()
    assert (team.keeper.remote.mode, "secrets" in team.keeper.error) == (Mode.DIRECT, True)
