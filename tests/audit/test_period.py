"""An audit since a date: what is new, what was fixed, and what is still open."""

import json
import zlib
from datetime import UTC, datetime, timedelta

import pytest

from archivist.audit.runs import AuditOptions, audit_repo
from archivist.audit.since import past
from archivist.audit.since.dates import Start, moment_of, start_at
from archivist.audit.since.period import period_since
from archivist.audit.tree import Tree
from archivist.base.cache import cache_home
from tests.dated import ANN, BOB, RULES, commit_on, repo_with_a_past
from tests.support import git, read, snapshot, write

pytestmark = pytest.mark.slow

WEEK = "1 week ago"


@pytest.fixture
def repo(tmp_path):
    return repo_with_a_past(tmp_path / "code" / "shop")


def named(results):
    return sorted(one.finding.about for one in results if one.finding.severity != "hint")


def week_of(root, home=None):
    """The command and the pages must agree."""
    period = period_since(datetime.now(UTC) - timedelta(days=7), audit_repo(root, AuditOptions(home=home)), home)
    report = audit_repo(root, AuditOptions(since=WEEK, home=home, lists_fixed=True))
    assert not period.error + report.error
    assert (named(report.open), named(report.fixed)) == (named(period.new), named(period.fixed))
    return named(period.new), named(period.fixed), named(period.still_open)


def test_a_week_has_new_fixed_and_standing_findings(repo):
    before = snapshot(repo)
    assert week_of(repo) == (["src/new.py"], ["src/mended.py"], ["src/old.py"])
    assert snapshot(repo) == before


@pytest.mark.parametrize("when", [WEEK, "HEAD~2"])
def test_json_has_the_fixed_and_each_owner_and_cause(cli, repo, when):
    found = json.loads(cli("audit", repo, "--since", when, "--format", "json", status=1).stdout)
    [new], [fixed] = found["findings"], found["fixed"]
    commit, day = git(repo, "log", "-1", "--format=%H %as", "HEAD~1").split()
    assert (new["owner"], new["cause"], new["since"]) == (BOB, {"commit": commit, "date": day}, day)
    assert (fixed["owner"], fixed["rule"], fixed["fix"]) == (ANN, "stale-path", None)
    assert bool(found["repos"][0]["since"]) == (when == WEEK)


def test_a_folder_may_hold_repos_that_are_younger_than_the_date(cli, repo):
    young, empty = repo.parent / "young", repo.parent / "empty"
    for root in (young, empty):
        write(root, {"AGENTS.md": "- Be brief.\n\n<<<<<<< HEAD\n- a\n=======\n- b\n>>>>>>> x\n"})
        git(root, "init", "--quiet")
    commit_on(young, 1, ANN)
    said = cli("audit", repo.parent, "--since", WEEK, status=1).stdout
    assert "3 new, 1 fixed." in said
    assert "Fixed AGENTS.md:4: stale-path" in said
    assert week_of(young)[1:] == ([], [])


def test_a_shallow_clone_says_what_it_cannot_know(repo, tmp_path):
    git(tmp_path, "clone", "--quiet", "--depth=1", repo.as_uri(), "cut")
    cut = tmp_path / "cut"
    report = audit_repo(cut, AuditOptions(since=WEEK, lists_fixed=True))
    assert (report.error, report.results, report.fixed) == ("", (), ())
    assert any("where this shallow clone begins" in note for note in report.unchecked)
    git(cut, "fetch", "--quiet", "--depth=4")  # All of it, though git still calls it shallow.
    assert start_at(Tree(cut), datetime(2001, 1, 1, tzinfo=UTC)) == Start()
    assert week_of(cut) == week_of(repo)


@pytest.mark.parametrize(
    "when",
    [
        *("mian", "origin/mian", "v1.2.3", "release-2", "3f9c2a1", "1234567", "may", "7d", "HEAD~99", ""),
        *("2 weaks ago", "2026-13-45", "2026-02-31", "feature/last-week", "weeks", "today"),
    ],
)
def test_a_mistyped_ref_is_never_taken_for_a_date(cli, repo, when):
    assert "nor a date" in cli("audit", repo, "--since", when, status=2).stderr


@pytest.mark.parametrize(
    "when",
    [
        *("2026-03-01", "2026-03-01 14:30", "2026-03-01T14:30:00+02:00", "2026-03-01T14:30:00Z", "2.weeks.ago"),
        *("last week", "yesterday", "1 month 2 days ago", "last friday", "March 1 2026", "1 Mar 2026", "now"),
        *("@1772375400", "3 days", "Sun, 1 Mar 2026 14:30:00 +0100", "Sun Mar 1 14:30:00 2026 +0100"),
        *("yesterday noon", "03/01/2026"),
    ],
)
def test_a_date_is_read_as_git_reads_it(tmp_path, when):
    git(tmp_path, "init", "--quiet")
    moment = moment_of(tmp_path, when)
    assert moment.timestamp() == pytest.approx(int(git(tmp_path, "rev-parse", f"--since={when}")[10:]), abs=60)


def test_a_branch_wins_over_a_date_of_its_name(repo):
    git(repo, "branch", "yesterday", "HEAD~2")
    report = audit_repo(repo, AuditOptions(since="yesterday"))
    assert (named(report.open), report.since) == (["src/new.py"], "")


def test_old_work_that_was_merged_this_week_is_new(repo):
    git(repo, "switch", "--quiet", "--create", "side", "HEAD~2")
    git(repo, "rm", "--quiet", "src/kept.py")
    commit_on(repo, 10, ANN)
    git(repo, "switch", "--quiet", "main")
    git(repo, "merge", "--quiet", "--no-edit", "side")
    assert week_of(repo)[0] == ["src/kept.py", "src/new.py"]


def test_an_old_stale_name_is_still_open(repo):
    write(repo, {"AGENTS.md": "- Change a cart only through `CartStore`.\n", "src/kept.py": "class CartStore: ...\n"})
    commit_on(repo, 15, ANN)
    write(repo, {"src/kept.py": "class BasketStore: ...\n"})
    commit_on(repo, 10, ANN)
    assert week_of(repo) == ([], [], ["CartStore"])


def test_what_was_moved_reworded_or_dismissed_is_not_fixed(cli, repo):
    git(repo, "mv", "AGENTS.md", "CLAUDE.md")
    write(repo, {"CLAUDE.md": read(repo, "CLAUDE.md").replace("Helpers are in", "Look for helpers in")})
    commit_on(repo, 0, ANN)
    assert week_of(repo) == (["src/new.py"], ["src/mended.py"], ["src/old.py"])
    [old] = [one for one in audit_repo(repo, AuditOptions()).open if one.finding.about == "src/old.py"]
    cli("--repo", repo, "dismiss", old.key, "--reason", "It is generated")
    assert week_of(repo) == (["src/new.py"], ["src/mended.py"], [])


@pytest.mark.parametrize("settings", ['[audit]\nignore = ["stale-path"]\n', '[memory]\nexclude = ["AGENTS.md"]\n'])
def test_what_the_settings_now_leave_out_is_not_fixed(repo, settings):
    write(repo, {"archivist.toml": settings})
    assert week_of(repo) == ([], [], [])


def test_what_a_summary_stands_for_is_not_fixed(repo):
    skills = [f".claude/skills/s{number}/SKILL.md" for number in range(30)]
    write(repo, dict.fromkeys(skills, "---\nname: [\n---\n\nShip.\n"))
    commit_on(repo, 9, ANN)
    assert week_of(repo)[:2] == ([], [])
    git(repo, "rm", "--quiet", *skills[2:])
    period = period_since(datetime.now(UTC) - timedelta(days=7), audit_repo(repo, AuditOptions()))
    assert sum(one.finding.rule == "front-matter" for one in period.fixed) == 28


def test_a_fault_in_an_ignored_file_is_not_new_each_week(repo):
    write(repo, {".git/info/exclude": "CLAUDE.local.md\n", "CLAUDE.local.md": "<<<<<<< a\n- a\n=======\n>>>>>>> b\n"})
    new, _, still_open = week_of(repo)
    assert new == ["src/new.py"]
    assert len(still_open) > 1


def test_what_local_settings_cause_or_hide_is_neither_new_nor_fixed(repo, home):
    write(repo, {"AGENTS.md": "# Rules\n\n" + "".join(f"- Rule {n}: {f'w{n} ' * 200}\n" for n in range(60))})
    commit_on(repo, 9, ANN)
    new, fixed, over_budget = week_of(repo, home)
    assert (new, fixed, len(over_budget)) == ([], [], 1)
    write(home, {".codex/config.toml": "project_doc_max_bytes = 900000\n"})
    assert week_of(repo, home) == ([], [], [])
    write(repo, {"AGENTS.md": "- Be brief.\n- Be kind.\n"})
    commit_on(repo, 8, ANN)
    write(home, {".codex/config.toml": "project_doc_max_bytes = 12\n"})
    assert week_of(repo, home) == ([], [], over_budget)


def test_what_a_sparse_checkout_leaves_out_is_not_fixed(repo):
    write(repo, {"web/AGENTS.md": "- Rebase before merging\n" * 2})
    commit_on(repo, 9, ANN)
    git(repo, "sparse-checkout", "set", "src")
    assert week_of(repo)[:2] == ([], [])


def test_a_past_audit_is_kept_by_commit_without_its_secrets(repo, monkeypatch):
    secret = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    write(repo, {"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": RULES + f"- Deploy `src/old.py` with {secret}\n" * 2})
    commit_on(repo, 0, ANN)
    head = Tree(repo).head
    assert past.stored_audit_at(repo, head) is None
    first = past.audit_at(repo, head)
    assert first.warnings == len(named(audit_repo(repo, AuditOptions(use_cache=False)).open))
    assert first.tokens["claude"] > first.tokens["codex"] > 0
    write(repo, {"AGENTS.md": "- Be brief.\n"})
    monkeypatch.delattr(past, "subject_of")
    assert past.audit_at(repo, head) == first
    [kept] = cache_home().glob("*/past-audits/*")
    assert secret.encode() not in zlib.decompress(kept.read_bytes())


def test_a_past_that_cannot_be_read_is_not_known(repo):
    blob = git(repo, "rev-parse", "HEAD~2:AGENTS.md").strip()
    (repo / ".git/objects" / blob[:2] / blob[2:]).unlink()
    period = period_since(datetime.now(UTC) - timedelta(days=7), audit_repo(repo, AuditOptions()))
    assert ("lacks AGENTS.md" in period.error, period.counts) == (True, (0, 0, 0))
    report = audit_repo(repo, AuditOptions(since=WEEK, lists_fixed=True, selected=("merge-marker",)))
    assert report.unchecked[0].startswith("What was fixed.")
