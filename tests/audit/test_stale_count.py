import pytest

from archivist.audit.finding import WORK_TREE
from archivist.audit.runs import AuditOptions, audit_repo
from tests.support import commit, git, write

OPTIONS = AuditOptions(selected=("stale-count",))


def findings(root):
    report = audit_repo(root, OPTIONS)
    assert not report.error
    return [result.finding for result in report.results]


def project(lines, files):
    return {"src/events.ts": "x\n" * lines, **{f"src/commands/c{number}.ts": "" for number in range(files)}}


@pytest.fixture
def grown(make_repo):
    """Audits memory after a file has grown from 400 lines to 1,234, and a folder from 4 files to 9."""

    def run(memory):
        root = make_repo({"AGENTS.md": f"{memory}\n", **project(400, 4)})
        for lines, files, subject in ((420, 5, "A little"), (900, 8, "A lot"), (1234, 9, "More")):
            write(root, project(lines, files))
            commit(root, subject)
        return findings(root)

    return run


@pytest.mark.parametrize(
    ("memory", "fixes"),
    [
        ("- `events.ts` (399 lines): events", ["`events.ts` (1,234 lines): events", "`events.ts`: events"]),
        ("- `src/events.ts` (big, ~400 lines)", ["`src/events.ts` (big, ~1,200 lines)", "`src/events.ts` (big)"]),
        ("- `src/events.ts` has 400 lines.", ["`src/events.ts` has 1,234 lines."]),
        ("- `src/events.ts` (cut to 400 lines)", ["`src/events.ts`"]),
        ("- `src/commands/` (4 files)", ["`src/commands/` (9 files)", "`src/commands/`"]),
        ("- `commands/`: 4 CLI commands", ["`commands/`: 9 CLI commands", "`commands/`: CLI commands"]),
        ("- `src/commands/` (4), and more", ["`src/commands/` (9), and more", "`src/commands/`, and more"]),
        ("| File | Lines |\n|---|---|\n| `src/events.ts` | 400 |", ["| `src/events.ts` | 1,234 |"]),
        ("- There are 4 files in `src/commands/`.", ["There are 9 files in `src/commands/`."]),
        (
            "```\nferry/\n└── src/\n    └── events.ts  # Events (400 lines)\n```",
            [f"ferry/\n└── src/\n    └── events.ts  # Events{end}" for end in (" (1,234 lines)", "")],
        ),
    ],
)
def test_a_count_can_be_renewed_or_dropped(grown, memory, fixes):
    (finding,) = grown(memory)
    assert finding.cause.subject == "A lot"
    assert [fix.drafts[0].new for fix in finding.fixes] == fixes


@pytest.mark.parametrize(
    "memory",
    [
        "- Keep `src/events.ts` under 400 lines.",
        "- `src/events.ts`: 400 lines max",
        "- `src/events.ts` (400+ lines)",
        "- `src/events.ts` (100 lines)",
        "- `src/events.ts` went from 900 to 400 lines.",
        "- `src/commands/` has 4 authors.",
        "- A module has 400 lines.",
    ],
)
def test_limits_minimums_and_counts_that_were_never_right_are_left_alone(grown, memory):
    assert not grown(memory)


def test_a_count_goes_off_in_the_work_tree_only_once_it_is_clearly_off(make_repo):
    root = make_repo({"AGENTS.md": "- `src/events.ts` (400 lines)\n- `src/commands/` (4 files)\n", **project(400, 4)})
    write(root, project(450, 5))
    assert not findings(root)
    write(root, project(500, 6))
    assert [finding.cause for finding in findings(root)] == [WORK_TREE, WORK_TREE]


def test_a_shallow_clone_says_what_it_could_not_check(make_repo, tmp_path):
    root = make_repo({"AGENTS.md": "- `src/events.ts` (400 lines)\n", **project(400, 0)})
    write(root, project(900, 0))
    commit(root)
    git(tmp_path, "clone", "-q", "--depth=1", root.as_uri(), "shallow")
    report = audit_repo(tmp_path.resolve() / "shallow", OPTIONS)
    assert not report.results
    assert any("count may pass" in note for note in report.unchecked)
