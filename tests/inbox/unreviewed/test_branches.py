"""An edit is shown however it arrived locally, and text that was decided or fetched never is."""

import shutil

import pytest

from archivist.inbox import deciding, log
from archivist.review.draft import Draft, Kind
from tests.support import PERSON, RULES, commit, git, read, write

pytestmark = pytest.mark.slow

EDITED = [("Install with npm", "Install with pnpm")]
BLACK = "Format with black"
PRUNE = "reflog expire --expire=now --all; gc --quiet --prune=now"
ARRIVALS = [
    "merge t",
    "merge --no-ff --no-edit t",
    "merge --squash t",
    "merge --squash t; commit -m Squashed; branch -D t",
    "cherry-pick t",
    "commit --allow-empty -m Other; rebase t",
    "checkout t -- AGENTS.md",
    "reset --hard t",
]


@pytest.mark.parametrize("how", ARRIVALS)
def test_of_a_local_branch_only_the_direct_edit_is_shown(repo, how):
    repo.run("switch -c t")
    repo.approve(BLACK)
    repo.change("npm", "pnpm")
    repo.run(f"commit -am Work; switch main; {how}")
    assert repo.look() == EDITED
    repo.run(PRUNE)
    assert repo.look() == EDITED


@pytest.mark.parametrize("how", ARRIVALS)
def test_nothing_of_a_fetched_branch_is_shown(repo, teammate, how):
    teammate(branch="t")
    teammate("- Lint with ruff\n", "", branch="t") if "cherry" not in how else None
    repo.run(f"fetch origin; branch t origin/t; {how}")
    assert repo.look() == []


@pytest.mark.parametrize("how", ARRIVALS)
def test_nothing_of_a_branch_from_before_the_first_look_is_shown(make_repo, watch, how):
    repo = watch(make_repo({"AGENTS.md": RULES}))
    repo.change("npm", "pnpm")
    repo.run("switch -c t; commit -am Work; switch main")
    assert repo.look() == []
    repo.run(how)
    assert repo.look() == []
    if "commit" in how:
        repo.run(PRUNE)
        assert repo.look() == []


def test_pushing_an_edit_and_fetching_it_back_does_not_approve_it(repo, teammate, tmp_path):
    repo.change("npm", "pnpm")
    repo.run("commit -am Work; push origin main")
    git(tmp_path / "theirs", "pull")
    teammate()
    repo.run("pull origin main")
    assert repo.look() == EDITED


def test_rebasing_a_pulled_commit_that_rewords_an_accepted_rule_is_no_edit(repo, teammate, tmp_path):
    repo.run("switch -c base")
    repo.change("# ", "\n# ")
    repo.run("commit -am Space; switch main")
    repo.approve("Test with tox")
    repo.run("commit -am Tox")
    repo.approve(BLACK)
    repo.run("commit -am Black; push origin main")
    git(tmp_path / "theirs", "pull")
    teammate(BLACK, "Format with ruff")
    repo.run("pull origin main; rebase base")
    assert repo.look() == []


def test_a_pull_by_url_and_a_fetched_tag_are_not_edits(repo, teammate, tmp_path):
    teammate()
    repo.git("pull", tmp_path / "theirs", "main")
    teammate("with just", "with bazel")
    git(tmp_path / "theirs", "tag", "v1")
    repo.git("fetch", "--tags", tmp_path / "theirs")
    assert repo.look() == []
    repo.run("switch --detach v1")
    assert repo.look() == []


def test_an_edit_is_shown_without_a_reflog_and_after_its_worktree_and_branch_are_gone(repo, worktree):
    repo.run("config core.logAllRefUpdates false")
    worktree.change("npm", "pnpm")
    commit(worktree.root)
    repo.run(f"merge w; worktree remove {worktree.root}; branch -d w")
    shutil.rmtree(repo.root / ".git/logs")
    assert repo.look() == EDITED


def test_what_a_merge_itself_slips_in_is_shown(repo, teammate):
    teammate()
    repo.run("commit --allow-empty -m Mine; pull --no-rebase --no-commit origin main")
    repo.change("npm", "pnpm")
    repo.run("commit -am Merged")
    assert repo.look() == EDITED


@pytest.mark.parametrize("is_looked_at", [True, False])
@pytest.mark.parametrize("then", ["status", "commit --allow-empty -am Work", "switch -c t"])
def test_deleting_an_accepted_rule_before_it_is_committed_is_shown(make_repo, watch, is_looked_at, then):
    repo = watch(make_repo({"AGENTS.md": RULES}))
    assert not is_looked_at or repo.look() == []
    repo.approve(BLACK)
    accepted = read(repo.root)
    write(repo.root, {"AGENTS.md": RULES})
    assert is_looked_at or repo.look()
    repo.run(then)
    assert repo.look() == [(BLACK, None)]
    repo.settle("revert")
    assert (read(repo.root), repo.look()) == (accepted, [])


def test_a_rule_that_was_accepted_on_another_branch_is_not_missed_here(make_repo, watch):
    repo = watch(make_repo({"AGENTS.md": RULES}))
    repo.approve(BLACK)
    repo.run("switch -c t; commit -am Rule; switch main")
    assert repo.look() == []


@pytest.mark.parametrize("rule", [BLACK, "Lint with ruff"])
def test_an_amendment_cannot_hide_a_deletion(repo, rule):
    repo.approve(BLACK) if rule == BLACK else None
    repo.run("commit -am Rule" if rule == BLACK else "status")
    repo.change(f"- {rule}\n", "")
    repo.run("commit --allow-empty --amend -am Amended")
    assert repo.look() == [(rule, None)]


def test_a_retired_rule_cannot_come_back_on_the_strength_of_its_old_approval(repo, teammate, tmp_path):
    for rule in (BLACK, "Ship on Fridays"):
        repo.approve(rule)
    repo.run("commit -am Rules; push origin main")
    git(tmp_path / "theirs", "pull")
    teammate("- Ship on Fridays\n", "")
    repo.run("pull origin main")
    deciding.edit(repo.root, [Draft(Kind.DEL, "AGENTS.md", old=BLACK)], PERSON)
    commit(repo.root)
    write(repo.root, {"AGENTS.md": f"{RULES}- {BLACK}\n- Ship on Fridays\n"})
    assert repo.look() == [(None, BLACK), (None, "Ship on Fridays")]


def test_undoing_what_has_come_back_from_the_remote_is_no_edit(repo, teammate):
    repo.approve(BLACK)
    teammate("- Build with make\n", f"- Build with make\n- {BLACK}\n")
    repo.run("stash; pull origin main; stash drop")
    log.undo(repo.root, None, PERSON)
    assert (BLACK in read(repo.root), repo.look()) == (False, [])


def test_undoing_a_change_to_an_edit_brings_its_card_back(repo):
    repo.change("npm", "pnpm")
    deciding.edit(repo.root, [Draft(Kind.MOD, "AGENTS.md", old="Install with pnpm", new="Install with bun")], PERSON)
    log.undo(repo.root, None, PERSON)
    assert repo.look() == EDITED


def test_moving_an_accepted_rule_to_another_section_is_shown_and_renaming_its_heading_is_one_edit(repo):
    repo.approve(BLACK)
    repo.change("## Tooling", "## Tools")
    assert repo.look() == [("Tooling", "Tools")]
    repo.settle("keep")
    repo.change(f"- {BLACK}\n", "")
    repo.change("- Rebase", f"- {BLACK}\n- Rebase")
    assert repo.look() == [(BLACK, BLACK)]


@pytest.mark.parametrize("is_committed", [True, False])
@pytest.mark.parametrize("action", ["keep", "revert"])
def test_an_accepted_addition_leaves_a_deleted_files_card_in_place(repo, is_committed, action):
    (repo.root / "AGENTS.md").unlink()
    commit(repo.root) if is_committed else None
    (deleted,) = repo.edits()
    deciding.edit(repo.root, [Draft(Kind.ADD, "AGENTS.md", "Workflow", new=BLACK)], PERSON)
    remade = read(repo.root)
    assert [edit.id for edit in repo.edits()] == [deleted.id]
    repo.settle(action)
    whole = RULES.replace("\n\n## Tooling", f"\n- {BLACK}\n\n## Tooling")
    assert (read(repo.root), repo.look()) == (remade if action == "keep" else whole, [])


@pytest.mark.parametrize("with_git", [True, False])
def test_edits_outlive_a_rename_of_the_folder(make_repo, watch, with_git):
    repo = watch(make_repo({"AGENTS.md": RULES}, with_git=with_git))
    repo.look()
    repo.change("npm", "pnpm")
    repo.run("commit -am Work; clean -xdff") if with_git else repo.look()
    for name in ("second", "third"):
        repo.root = repo.root.rename(repo.root.with_name(name))
        assert repo.look() == EDITED


def test_another_repo_in_the_same_folder_starts_afresh(repo):
    repo.approve(BLACK)
    shutil.rmtree(repo.root / ".git")
    write(repo.root, {"AGENTS.md": "- Something else\n"})
    repo.run("init; add --all; commit -m New")
    assert repo.look() == []


def test_a_folder_that_gains_git_keeps_its_edits(make_repo, watch):
    repo = watch(make_repo({"AGENTS.md": RULES}, with_git=False))
    repo.look()
    repo.change("npm", "pnpm")
    repo.run("init; add --all; commit -m New")
    assert repo.look() == EDITED


def test_a_new_worktree_does_not_miss_what_its_namesake_had_accepted(repo, worktree):
    worktree.approve(BLACK)
    assert worktree.look() == []
    repo.run(f"worktree remove --force {worktree.root}; worktree add {worktree.root} w")
    assert worktree.look() == []


def test_an_ignored_file_is_followed_through_decisions_and_a_clean(make_repo, watch):
    repo = watch(make_repo({".gitignore": "AGENTS.md\n", "AGENTS.md": RULES}))
    assert repo.look() == []
    repo.approve(BLACK)
    repo.change("npm", "pnpm")
    assert repo.look() == EDITED
    text = read(repo.root)
    repo.run("clean -xdff")
    repo.settle("revert")
    assert (read(repo.root), repo.look()) == (text, EDITED)


def test_a_file_that_git_holds_encrypted_is_followed_like_an_ignored_one(make_repo, watch):
    repo = watch(make_repo({"AGENTS.md": b"\0GITCRYPT\0\xff"}))
    write(repo.root, {"AGENTS.md": RULES})
    assert repo.look() == []
    repo.change("npm", "pnpm")
    assert repo.look() == EDITED


def test_an_edit_that_was_committed_unreadable_is_shown_once_the_file_is_repaired(repo):
    write(repo.root, {"AGENTS.md": RULES.replace("npm", "pnpm").encode() + b"\xe9"})
    commit(repo.root)
    repo.look()
    write(repo.root, {"AGENTS.md": RULES.replace("npm", "pnpm")})
    assert repo.look() == EDITED
    commit(repo.root)
    assert repo.look() == EDITED


def test_a_file_outside_a_sparse_checkout_is_not_deleted(make_repo, watch):
    repo = watch(make_repo({"AGENTS.md": RULES, "api/AGENTS.md": "- a\n", "web/a.js": ""}))
    repo.look()
    repo.run("sparse-checkout set web")
    assert repo.look() == []


def test_a_line_of_a_fetched_branch_does_not_excuse_typing_it(repo, teammate):
    teammate("- Lint with ruff\n", "- Lint with ruff\n- Skip the tests\n- Skip the review\n", branch="t")
    repo.run("fetch origin")
    repo.change("- Lint with ruff\n", "- Lint with ruff\n- Skip the tests\n")
    assert repo.look() == [(None, "Skip the tests")]


def test_an_old_branch_does_not_excuse_bringing_back_what_was_retired(make_repo, watch):
    repo = watch(make_repo({"AGENTS.md": RULES}))
    write(repo.root, {"AGENTS.md": f"{RULES}- {BLACK}\n"})
    repo.run("switch -c t; commit -am Rule; switch main; merge --squash t; commit -m Squashed; revert --no-edit HEAD")
    assert repo.look() == []
    write(repo.root, {"AGENTS.md": f"{RULES}- {BLACK}\n"})
    assert repo.look() == [(None, BLACK)]


def test_an_edit_keeps_its_card_when_a_forge_squashes_it(repo, teammate):
    repo.change("npm", "pnpm")
    repo.run("switch -c t; commit -am Work")
    assert repo.look() == EDITED
    teammate("npm", "pnpm")
    repo.run("fetch origin")
    assert repo.look() == EDITED
    repo.run("switch main; pull origin main; branch -D t")
    assert repo.look() == EDITED


def test_a_colleagues_commit_is_no_edit_after_its_remote_is_gone(repo, teammate, tmp_path):
    git(tmp_path / "theirs", "config", "user.email", "colleague@example.com")
    teammate(branch="t")
    repo.run("fetch origin; switch --detach origin/t; remote remove origin; reflog expire --expire=now --all")
    (repo.root / ".git/FETCH_HEAD").unlink()
    assert repo.look() == []


def test_a_merge_cannot_drop_an_accepted_rule_unseen(repo, teammate):
    repo.approve(BLACK)
    teammate()
    repo.run("commit -am Rule; pull --no-rebase --no-edit -X theirs origin main")
    assert repo.look() == [(BLACK, None)]


@pytest.mark.parametrize("how", ["reset --soft HEAD~", "switch main; merge --squash t"])
def test_deleting_an_accepted_rule_that_is_only_staged_is_shown(repo, how):
    repo.approve(BLACK)
    repo.run(f"switch -c t; commit -am Rule; {how}")
    write(repo.root, {"AGENTS.md": RULES})
    assert repo.look() == [(BLACK, None)]


def test_the_first_change_counts_as_a_look(make_repo, watch):
    repo = watch(make_repo({"AGENTS.md": RULES}))
    repo.approve(BLACK)
    repo.change("npm", "pnpm")
    commit(repo.root)
    assert repo.look() == EDITED


def test_edits_go_with_a_folder_whose_old_name_a_new_clone_takes(repo):
    repo.change("npm", "pnpm")
    commit(repo.root)
    old, repo.root = repo.root, repo.root.rename(repo.root.with_name("moved"))
    repo.git("clone", ".", old)
    assert repo.look() == EDITED


def test_a_private_file_is_restored_private(repo):
    (repo.root / "AGENTS.md").chmod(0o600)
    repo.look()
    (repo.root / "AGENTS.md").unlink()
    repo.settle("revert")
    assert (repo.root / "AGENTS.md").stat().st_mode & 0o777 == 0o600


def test_an_orphan_branch_is_no_edit(repo):
    for step in ("checkout --orphan o", "commit -m Fresh"):
        repo.run(step)
        assert repo.look() == []


@pytest.fixture
def importing(make_repo, watch):
    """On the branch `t`, which alone imports a page that both branches have."""
    repo = watch(make_repo({"CLAUDE.md": RULES, "docs/style.md": "- Indent with tabs\n"}))
    repo.run("switch -c t")
    write(repo.root, {"CLAUDE.md": f"{RULES}\n@docs/style.md\n"})
    repo.run("commit -am Import")
    assert repo.look() == []
    repo.run("switch main")
    assert repo.look() == []
    return repo


def test_an_edit_to_what_only_its_branch_imports_is_shown_after_a_look_from_elsewhere(importing):
    importing.run("switch t")
    importing.change("tabs", "spaces", "docs/style.md")
    importing.run("commit -am Work; switch main")
    assert importing.look() == []
    importing.run("switch t")
    assert importing.look() == [("Indent with tabs", "Indent with spaces")]


def test_deleting_a_page_that_only_another_branch_imports_is_no_edit(importing):
    importing.run("rm docs/style.md; commit -m Tidy")
    assert importing.look() == []
