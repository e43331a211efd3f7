import json

import pytest

from archivist.features.unify import demo
from tests.features.unify.support import COPILOT, snapshot
from tests.support import commit


@pytest.fixture
def root(make_repo, monkeypatch):
    root = make_repo({"README.md": "Tools\n"})
    demo.furnish(root, lambda _: commit(root))
    monkeypatch.chdir(root)
    return root


def test_apply_all_is_one_change_less_the_conflicts(root, cli):
    before = snapshot(root)
    found = json.loads(cli("unify", "--json").stdout)
    assert snapshot(root) == before
    assert [one["kind"] for one in found["proposals"]] == ["PLAN", "CONFLICT", "CONFLICT"]
    assert [one["agent"] for one in found["agents"]] == ["codex", "claude", "copilot"]
    assert found["table"][0]["agents"] == ["codex", "claude", "copilot"]
    assert "Still pending: 2,3" in cli("apply", "all").output
    assert "21 days" in (root / "CLAUDE.md").read_text()
    assert "21 days" not in (root / "AGENTS.md").read_text()
    assert "Nothing to do, but 2 questions wait" in cli("unify").output
    cli("undo")
    assert snapshot(root) == before


def test_settling_the_questions_leaves_no_empty_heading(root, cli):
    assert "Waiting: It can be settled once its plan" in cli("unify").output
    assert "once its plan is accepted" in cli("resolve", 3, "--keep", status=1).output
    cli("apply", "all")
    cli("resolve", 2, "--replace")
    cli("resolve", 3, "--keep")
    assert "- A loan lasts 21 days.\n- Never lend" in (root / "AGENTS.md").read_text()
    assert not any(
        "## " + title in (root / path).read_text() for path, title in (("CLAUDE.md", "Loans"), (COPILOT, ""))
    )
    assert "Nothing to do." in cli("unify").output


def test_keeping_both_is_not_asked_again(root, cli):
    cli("unify")
    cli("apply", "all")
    cli("reject", "2,3")
    assert json.loads(cli("unify", "--json").stdout)["questions"] == []


def test_a_changed_file_gives_a_fresh_plan(root, cli):
    cli("unify", "--source", "CLAUDE.md")
    with (root / COPILOT).open("a") as file:
        file.write("- Oil the hinges.\n")
    before = snapshot(root)
    assert "A fresh plan" in cli("apply", "all", status=1).output
    assert snapshot(root) == before
    cli("apply", "all")
    assert "Oil the hinges" in (root / "CLAUDE.md").read_text()


def test_a_dry_run_leaves_no_trace(root, cli):
    (root / "CLAUDE.local.md").write_text("- My bench is by the door.\n")
    output = cli("unify", "--dry-run").output
    assert all(
        part in output for part in ("AGENTS.md: Gains", "Codex 2", "CLAUDE.md:5: “A loan", "local.md: It is private")
    )
    assert "bench" not in output
    assert not (root / ".archivist").exists()


@pytest.mark.parametrize(("choice", "kept"), [("--keep", "Always"), ("--replace", "Never")])
def test_a_question_can_be_settled_before_a_new_source_is_committed(make_repo, monkeypatch, cli, choice, kept):
    root = make_repo({"CLAUDE.md": "- Always use semicolons.\n", "GEMINI.md": "- Never use semicolons.\n"})
    monkeypatch.chdir(root)
    assert "AGENTS.md has it" not in cli("unify").output
    cli("apply", "all")
    cli("resolve", 2, choice)
    assert (root / "AGENTS.md").read_text() == f"# AGENTS.md\n\n- {kept} use semicolons.\n"
    assert (root / "GEMINI.md").read_text().strip() == "@./AGENTS.md"
