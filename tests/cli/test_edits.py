import json

from click.testing import CliRunner

from archivist.cli.main import main
from tests.support import RULES, read, write


def edits(*arguments):
    return CliRunner().invoke(main, ["edits", *arguments])


def test_edits_are_listed_vetted_and_settled_without_a_server(repo):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    write(repo, {"AGENTS.md": RULES.replace("ruff", "mypy") + f"- Log in with {token}\n"})
    listed, as_json = edits().output, edits("--json").output
    changed, added = json.loads(as_json)
    assert (changed["kind"], changed["old"], changed["new"]) == ("MOD", "Lint with ruff", "Lint with mypy")
    assert [finding["rule"] for finding in added["findings"]] == ["secret"]
    assert f"{added['id']} ADD  AGENTS.md > Tooling" in listed
    assert token not in listed + as_json
    assert edits("--revert", f"{added['id']},nonsense").exit_code == 1
    assert not (repo / ".archivist").exists()
    assert "Kept 1 and reverted 1" in edits("--keep", changed["id"], "--revert", added["id"]).output
    assert (read(repo), edits().output.splitlines()[0]) == (RULES.replace("ruff", "mypy"), "No unreviewed edits.")


def test_a_move_is_listed_once_and_reverted_at_both_ends(repo):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    pointer = f"Read docs/tools.md, with {token}\n"
    kept, _, tooling = RULES.partition("## Tooling\n")
    write(
        repo, {"AGENTS.md": kept + pointer, "docs/tools.md": "# Tooling\n" + tooling.replace("- Lint with ruff\n", "")}
    )
    listed, as_json = edits().output, edits("--json").output
    deleted, moved = json.loads(as_json)
    assert (deleted["kind"], deleted["old"]) == ("DEL", "Lint with ruff")
    assert (moved["kind"], moved["section"], moved["to"]["path"]) == ("MOVE", "Tooling", "docs/tools.md")
    assert moved.keys() > deleted.keys()
    assert [(one["agent"], one["way"]) for one in moved["reach"]] == [("codex", "pointer")]
    assert [finding["rule"] for finding in moved["findings"]] == ["secret"]
    assert listed.index("Deleted, not moved") < listed.index(f"{moved['id']} MOVE  AGENTS.md > Tooling → docs/tools.md")
    assert "Pointed to: Codex." in listed
    assert token not in listed + as_json
    assert "Reverted 2" in edits("--revert", f"{moved['id']},{deleted['id']}").output
    assert (read(repo), (repo / "docs/tools.md").exists()) == (RULES, False)
