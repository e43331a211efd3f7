import pytest

from archivist.audit.finding import Severity
from archivist.audit.rules.drifted_copy import RULE
from archivist.audit.subject import Subject
from archivist.audit.tree import Tree
from archivist.memory.discovery import discover

RULES = "- Pin image tags.\n- Sign releases.\n- Prices are whole cents.\n- Keep migrations reversible.\n"
CHANGED = RULES.replace("whole cents", "decimals")


@pytest.fixture
def check(make_repo):
    def run(files, links=None):
        root = make_repo(files, links=links, with_git=False)
        return list(RULE.check(Subject(discover(root), Tree(root))))

    return run


@pytest.mark.parametrize("copy", ["CLAUDE.md", ".github/copilot-instructions.md", ".cursor/rules/all.mdc"])
def test_a_drifted_copy_is_one_finding_with_both_texts(check, copy):
    [found] = check({"AGENTS.md": RULES, copy: CHANGED})
    assert (found.severity, found.path, found.line, found.compared) == (Severity.WARNING, copy, 3, (RULES, CHANGED))
    assert found.evidence.startswith(f"3 entries are in both, with 1 only in AGENTS.md and 1 only in {copy}.")
    assert "only AGENTS.md:3 has “Prices are whole cents.”" in found.evidence


def test_the_odd_one_of_three_is_reported_once(check):
    [found] = check({"AGENTS.md": RULES, "CLAUDE.md": RULES, "GEMINI.md": CHANGED})
    assert (found.path, found.related[0].path) == ("GEMINI.md", "AGENTS.md")


def test_a_symlink_adds_no_finding(check):
    assert len(check({"AGENTS.md": RULES, "GEMINI.md": CHANGED}, links={"CLAUDE.md": "AGENTS.md"})) == 1


def test_a_copy_of_a_small_part_is_a_hint(check):
    more = "".join(f"- Ferry {number} leaves at dawn.\n" for number in range(9))
    [found] = check({"AGENTS.md": RULES + more, "CLAUDE.md": RULES})
    assert found.severity is Severity.HINT


@pytest.mark.parametrize(
    "files",
    [
        {"AGENTS.md": f"# Agents\n{RULES}- Codex asks first.\n", "CLAUDE.md": f"- Claude Code asks first\n{RULES}"},
        {"AGENTS.md": RULES, "CLAUDE.md": f"@AGENTS.md\n\n{CHANGED}"},
        {"AGENTS.md": RULES, "CLAUDE.md": "- Pin image tags.\n- Be brief.\n- Plan first.\n"},
        {"api/AGENTS.md": RULES, "shop/CLAUDE.md": CHANGED},
        {"AGENTS.md": RULES, "CLAUDE.md": f"# Ferry\n{RULES}## Only for Claude Code\n- Plan first.\n"},
        {"AGENTS.md": f"{RULES}- In Codex, ask before you use the network.\n", "CLAUDE.md": RULES},
        {"AGENTS.md": f"{RULES}<!-- tool:start -->\n- Plan first.\n<!-- tool:end -->\n", "CLAUDE.md": RULES},
        {"AGENTS.md": f"{RULES}- Plan first.\n", "CLAUDE.md": f"{RULES}\n@plan.md\n", "plan.md": "- Plan first.\n"},
        {"CLAUDE.md": RULES, ".claude/rules/all.md": CHANGED},
    ],
)
def test_faithful_copies_and_separate_files_are_left_alone(check, files):
    assert check(files) == []


@pytest.mark.parametrize(
    ("own", "severity"), [("", Severity.HINT), ("- Ferry tickets are never refunded.\n", Severity.WARNING)]
)
def test_an_extract_that_points_to_the_whole_drifts_only_by_rewording(check, own, severity):
    more = "- Ferry tickets are always refunded.\n- Tag each release.\n- Keep logs for a week.\n"
    [found] = check({"AGENTS.md": RULES + more, "CLAUDE.md": f"{RULES}{own}\nThe rest is in AGENTS.md.\n"})
    assert found.severity is severity
