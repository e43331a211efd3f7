"""Four times the entries may take about four times the work, which is counted in function calls."""

import cProfile

import pytest

from archivist.audit.runner import run_audit
from archivist.audit.subject import open_subject
from archivist.memory.discovery import discover
from archivist.memory.reach import reach_of

pytestmark = pytest.mark.slow


def calls_to_audit(root):
    with cProfile.Profile() as profile:
        report = run_audit(open_subject(root), ["duplicate"])
    assert {bool(result.finding.fixes) for result in report.results} == {True}
    return sum(entry.callcount for entry in profile.getstats())


@pytest.mark.parametrize(
    "text",
    [
        lambda count: "- Never log the payload.\n" * count,
        lambda count: "".join(f"- Never log `field{number}`.\n" for number in range(count // 3)) * 3,
    ],
    ids=["one rule", "each rule three times"],
)
def test_merging_repeats_takes_work_in_proportion(make_repo, text):
    roots = [make_repo({"AGENTS.md": text(count)}, f"of{count}", with_git=False) for count in (6, 180, 720)]
    _, few, many = map(calls_to_audit, roots)
    assert many < 6 * few


def test_around_holds_every_file_that_is_loaded_together_and_no_sibling(make_repo):
    files = dict.fromkeys(["CLAUDE.md", "a/CLAUDE.md", "a/[id]/CLAUDE.md", "ab/CLAUDE.md", "b/CLAUDE.md"], "- Rule\n")
    for number, glob in enumerate(["a/**", "a*/**", "{a,b}/*.py", "*.py", "./b/x/*"]):
        files[f".claude/rules/{number}.md"] = f'---\npaths: "{glob}"\n---\n- Rule\n'
    reaches = reach_of(discover(make_repo(files, with_git=False)))
    for path in files:
        assert {other for other in files if reaches.together(path, other)} <= set(reaches.around(path))
    assert "b/CLAUDE.md" not in reaches.around("a/CLAUDE.md")
