"""`--since` and `--staged` report what a change broke: nothing older, and nothing less."""

import subprocess
import sys

import pytest

from archivist.audit.runs import AuditOptions, audit_repo
from archivist.audit.since import introduced
from tests.support import commit, git, read, snapshot, write

pytestmark = pytest.mark.slow

SKILL = ".claude/skills/ship/SKILL.md"
OLD = "- Helpers are in `src/old.py`.\n"
CART = "- Carts live in `src/cart.py`.\n"
FILES = {
    "AGENTS.md": f"# Rules\n\n{OLD}{CART}- Check with `npm run lint`.\n",
    SKILL: "---\nname: ship\ndescription: Ships a release.\n---\n\nRun `src/ship.py` first.\n",
    "package.json": '{"scripts": {"lint": "eslint ."}}\n',
    **{f"src/{name}.py": f"{name} = 1\n" for name in ("old", "cart", "ship", "other")},
}


@pytest.fixture
def repo(make_repo):
    """On a branch, with one fault that is older."""
    root = make_repo(FILES)
    git(root, "rm", "--quiet", "src/old.py")
    commit(root)
    git(root, "switch", "--quiet", "--create", "feature")
    return root


def broken(root, **options):
    report = audit_repo(root, AuditOptions(**(options or {"since": "main"})))
    assert not report.error
    assert report.root == root
    findings = (result.finding for result in report.open if result.finding.severity != "hint")
    return sorted((finding.path, finding.about) for finding in findings)


def test_a_branch_answers_for_skills_and_commands(repo):
    git(repo, "mv", "src/ship.py", "src/send.py")
    write(repo, {"package.json": '{"scripts": {"check": "eslint ."}}\n'})
    commit(repo)
    assert [path for path, _ in broken(repo)] == [SKILL, "AGENTS.md"]


def test_a_fault_that_its_cause_dates_needs_no_second_audit(repo, monkeypatch):
    monkeypatch.delattr(introduced, "subject_at")
    write(repo, {"AGENTS.md": read(repo) + "- Be kind.\n"})
    assert broken(repo, since="main", selected=("stale-path",)) == []


def test_an_old_fault_stays_old_when_it_is_moved_and_reworded(repo):
    write(repo, {"AGENTS.md": read(repo).replace(OLD, ""), "CLAUDE.md": "@AGENTS.md\n\n- See `src/old.py` for help.\n"})
    assert broken(repo, selected=()) == [("CLAUDE.md", "src/old.py")]
    assert broken(repo) == []


def test_a_new_entry_about_what_went_long_ago_is_new(repo):
    write(repo, {"AGENTS.md": read(repo) + "- Dates are parsed in `src/old.py`.\n"})
    [result] = audit_repo(repo, AuditOptions(since="main")).open
    assert result.text.startswith("Dates")


def test_an_entry_that_was_wrong_already_is_not_broken_by_a_second_cause(repo):
    write(repo, {"src/old.py": "back = 1\n"})
    commit(repo)
    git(repo, "rm", "--quiet", "src/old.py")
    commit(repo)
    assert broken(repo) == []
    assert broken(repo, since="HEAD^") == [("AGENTS.md", "src/old.py")]


def test_losing_the_last_namesake_breaks_an_entry_whose_cause_is_old(make_repo):
    root = make_repo({"AGENTS.md": "- Carts live in `cart.py`.\n", "cart.py": "a = 1\n", "shop/cart.py": "b = 2\n"})
    git(root, "rm", "--quiet", "cart.py")
    commit(root)
    git(root, "rm", "--quiet", "shop/cart.py")
    assert broken(root, since="HEAD") == [("AGENTS.md", "cart.py")]


def test_what_a_merge_from_the_base_brings_is_not_the_branchs(repo):
    git(repo, "rm", "--quiet", "src/ship.py")
    commit(repo)
    git(repo, "switch", "--quiet", "main")
    git(repo, "rm", "--quiet", "src/cart.py")
    commit(repo)
    git(repo, "switch", "--quiet", "feature")
    git(repo, "merge", "--quiet", "--no-commit", "main")
    assert broken(repo, staged=True) == broken(repo, staged=True, since="HEAD") == []
    assert broken(repo) == [(SKILL, "src/ship.py")]
    commit(repo)
    assert broken(repo) == [(SKILL, "src/ship.py")]


def test_a_shallow_clone_needs_only_the_branch_point(repo, tmp_path):
    git(repo, "mv", "src/cart.py", "src/basket.py")
    commit(repo)
    git(tmp_path, "clone", "--quiet", "--depth=2", repo.as_uri(), "shallow")
    assert broken(tmp_path / "shallow", since="HEAD^") == [("AGENTS.md", "src/cart.py")]
    assert "fetch it first" in audit_repo(tmp_path / "shallow", AuditOptions(since="HEAD~2")).error


def test_an_old_fault_in_an_ignored_file_is_not_the_branchs(repo):
    write(repo, {".gitignore": "CLAUDE.local.md\n", "CLAUDE.local.md": "@AGENTS.md\n\n- Read [this](src/none.md).\n"})
    assert ("CLAUDE.local.md", "src/none.md") in broken(repo, selected=())
    assert broken(repo) == []


def test_an_old_conflict_stays_old_when_one_side_is_reworded_but_a_new_one_shows(make_repo):
    root = make_repo({"AGENTS.md": "- Mock the queue in tests.\n- Never mock the queue in tests.\n"})
    for text in (
        "- Always mock the queue in tests.\n- Never mock the queue in tests.\n",
        "- Mock the queue in tests.\n- Do not mock the queue in tests.\n",
        "- Never mock the queue in tests.\n- Mock the queue in tests.\n",
    ):
        write(root, {"AGENTS.md": text})
        assert broken(root, selected=())
        assert not broken(root, since="HEAD")
    write(root, {"AGENTS.md": "- Squash the commits.\n- Never squash the commits.\n"})
    assert len(broken(root, since="HEAD")) == 1


def test_only_what_is_staged_counts(repo):
    git(repo, "rm", "--quiet", "--cached", "src/cart.py")  # It is still on disk.
    (repo / "src/ship.py").unlink()
    write(repo, {"AGENTS.md": read(repo).replace(CART, ""), "CLAUDE.md": "- Read [this](src/none.md).\n"})
    before = snapshot(repo), (repo / ".git/index").read_bytes()
    assert broken(repo, staged=True) == [("AGENTS.md", "src/cart.py")]
    assert (snapshot(repo), (repo / ".git/index").read_bytes()) == before
    git(repo, "add", "AGENTS.md")
    assert broken(repo, staged=True) == []


def test_the_first_commit_answers_for_everything(tmp_path):
    git(tmp_path, "init", "--quiet", "new")
    write(tmp_path / "new", {"AGENTS.md": "- Read [this](src/none.md).\n"})
    git(tmp_path / "new", "add", ".")
    assert broken(tmp_path / "new", staged=True) == [("AGENTS.md", "src/none.md")]


def test_as_a_git_hook_it_sees_what_commit_all_will_stage(repo):
    write(repo, {".git/hooks/pre-commit": f'#!/bin/sh\nexec "{sys.executable}" -m archivist audit --staged\n'})
    (repo / ".git/hooks/pre-commit").chmod(0o755)
    (repo / "src/cart.py").unlink()
    git(repo, "commit", "--quiet", "--allow-empty", "--message", "Nothing")
    done = subprocess.run(["git", "commit", "--all", "--message", "All"], cwd=repo, capture_output=True, text=True)
    assert done.returncode == 1
    assert "src/cart.py" in done.stderr
    assert "src/old.py" not in done.stderr


CLAIMS = "- Prices come from `compute_total()`.\n- `MAX_RETRIES` is 3.\n- `src/long.py` has 200 lines.\n"


def code(function="compute_total", retries=3, lines=200):
    return {
        "src/shop.py": f"MAX_RETRIES = {retries}\n\ndef {function}():\n    pass\n",
        "src/long.py": "x = 1\n" * lines,
    }


def test_names_values_and_counts_are_new_once_staged_or_committed(make_repo):
    root = make_repo({"AGENTS.md": CLAIMS, **code()})
    write(root, code("sum_total", 5, 400))
    expected = [("AGENTS.md", about) for about in ("MAX_RETRIES 3", "compute_total", "src/long.py")]
    assert broken(root, since="HEAD") == expected
    assert broken(root, staged=True) == []
    git(root, "add", "--all")
    write(root, code())
    assert broken(root, staged=True) == expected
    git(root, "commit", "--quiet", "--message", "Change")
    assert broken(root, since="HEAD^") == []  # The work tree has taken it back.
    git(root, "restore", ".")
    assert broken(root, since="HEAD^") == expected
    write(root, code("add_up", 7, 800))
    commit(root)
    assert broken(root, selected=()) == expected
    assert broken(root, since="HEAD^") == []


def test_entries_about_one_lost_name_stay_old_when_they_are_shared_out_anew(make_repo):
    first, second = "- Prices come from `compute_total()`.\n", "- Call `compute_total()` after a discount.\n"
    root = make_repo({"AGENTS.md": first + second, "CLAUDE.md": "@AGENTS.md\n", **code()})
    write(root, code("sum_total"))
    commit(root)
    write(root, {"AGENTS.md": first, "CLAUDE.md": f"@AGENTS.md\n\n{second}"})
    assert len(broken(root, selected=())) == 2
    assert broken(root, since="HEAD", selected=("stale-name",)) == []


def test_a_name_that_the_branch_brought_and_took_away_is_its_fault(make_repo):
    root = make_repo({"AGENTS.md": "- Be kind.\n", **code("old_total")})
    write(root, {"AGENTS.md": CLAIMS, **code()})
    commit(root)
    write(root, code("sum_total"))
    commit(root)
    assert broken(root, since="HEAD~2") == [("AGENTS.md", "compute_total")]


def test_another_mention_of_a_name_that_was_lost_already_is_shown_where_the_branch_wrote_it(make_repo):
    root = make_repo({"AGENTS.md": "- Prices come from `quote_basket`.\n", "shop.py": "def quote_basket(): ...\n"})
    write(root, {"shop.py": "def quote_cart(): ...\n"})
    commit(root)
    write(root, {"AGENTS.md": read(root) + "- Test `quote_basket` first.\n"})
    (result,) = audit_repo(root, AuditOptions(since="main")).open
    assert (result.finding.line, result.text) == (2, "Test `quote_basket` first.")
    assert [other.line for other in result.finding.related] == [1]
