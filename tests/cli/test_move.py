import json

import pytest

from archivist.base.errors import BadInputError
from archivist.demo.move import furnish
from archivist.demo.samples import SAMPLES
from archivist.features.team.submit import receiving, wire
from archivist.inbox import proposals
from archivist.inbox.moving import plan_move
from archivist.memory import lesson_file
from archivist.review.draft import Draft
from tests.support import RULES, read, write, write_patch

pytestmark = pytest.mark.slow

API = "api/AGENTS.md"
NESTED = RULES.replace("- Lint with ruff\n", "- Lint with ruff\n  - Fix imports first\n    - Sort them\n")
LESS = RULES.replace("- Lint with ruff\n", "")
MOVE = ("move", "AGENTS.md:11", "--to", API)


@pytest.fixture
def repo(make_repo, monkeypatch):
    root = make_repo(
        {"AGENTS.md": NESTED, API: "# API\r\n\r\n## Tooling\r\n\r\n1. Serve with uvicorn\r\n"}, with_git=False
    )
    monkeypatch.chdir(root)
    return root


def shown(cli):
    return json.loads(cli("show", "--json").stdout)


def test_a_move_is_one_change_that_carries_children_repeats_harmlessly_and_undoes(repo, cli):
    before = read(repo, API)
    output = cli(*MOVE, "--reason", "Only the API is Python").stdout
    assert "1. MOVE  AGENTS.md > Tooling → api/AGENTS.md > Tooling" in output
    (first,) = shown(cli)
    assert {file["path"] for file in first["files"]} == {"AGENTS.md", API}
    assert ([finding["severity"] for finding in first["findings"]], first["related"]) == (["hint"], [])
    assert json.loads(cli(*MOVE, "--json").stdout)[0]["id"] == first["id"]
    assert read(repo) == NESTED

    for _ in range(2):
        cli("apply", "all")
        assert read(repo) == LESS
        assert read(repo, API) == before + "2. Lint with ruff\r\n   - Fix imports first\r\n     - Sort them\r\n"
    assert "Moved “Lint with ruff” from AGENTS.md to api/AGENTS.md" in cli("log").stdout
    cli("undo")
    assert (read(repo), read(repo, API)) == (NESTED, before)


def test_from_an_empty_folder_a_thought_becomes_a_rule(tmp_path, monkeypatch, cli):
    monkeypatch.chdir(tmp_path)
    assert "THOUGHTS.md does not exist" in cli("move", "THOUGHTS.md:5", "--to", "AGENTS.md", status=1).output
    write(tmp_path, {"THOUGHTS.md": "# Thoughts\n\n## 2026-01-05\n\n- pnpm seems faster\n- The cache is cold\n"})
    cli("move", "THOUGHTS.md:5", "--to", "AGENTS.md", "--section", "Tooling", "--text", "Use pnpm")
    cli("apply", "1", "--edit", "1=Install with pnpm")
    assert read(tmp_path) == "# AGENTS.md\n\n## Tooling\n\n- Install with pnpm\n"
    assert read(tmp_path, "THOUGHTS.md") == "# Thoughts\n\n## 2026-01-05\n\n- The cache is cold\n"


def test_between_sections_with_a_code_sample(repo, cli):
    write(repo, {"AGENTS.md": "## A\n\n* One\n\n## B\n\n10. Build\n\n    ```make\n    all:\n    \tcc\n    ```\n"})
    cli("move", "AGENTS.md:7", "--to", "AGENTS.md", "--section", "A")
    cli("apply", "1")
    assert read(repo).startswith("## A\n\n* One\n* Build\n\n  ```make\n  all:\n  \tcc\n  ```\n\n## B\n")
    assert read(repo).count("Build") == 1


def test_children_follow_into_a_section_that_a_lessons_file_puts_in_order(repo, cli):
    write(repo, {"MEMORY.md": "# Project Memory\n\n_Last updated: 2020-01-01_\n\n## Gotchas\n\n- The cache lies\n"})
    cli("move", "AGENTS.md:11", "--to", "MEMORY.md", "--section", "Conventions")
    cli("apply", "1")
    assert "## Conventions\n\n- Lint with ruff\n  - Fix imports first\n    - Sort them\n" in read(repo, "MEMORY.md")


def test_the_destination_is_vetted(repo, cli):
    cli("move", "AGENTS.md:5", "--to", "AGENTS.md", "--section", "Tooling", "--text", "Run the tests before pushing")
    assert [finding["rule"] for finding in shown(cli)[0]["findings"]] == ["duplicate"]
    cli("move", "AGENTS.md:6", "--to", "AGENTS.md", "--section", "Tooling")
    assert shown(cli)[0]["findings"] == []


@pytest.mark.parametrize("edited", [NESTED.replace("ruff", "flake8"), NESTED.replace("Sort", "Group"), LESS])
def test_a_changed_source_outdates_it(repo, cli, edited):
    before = read(repo, API)
    cli(*MOVE)
    write(repo, {"AGENTS.md": edited})
    assert shown(cli)[0]["state"] == "outdated"
    cli("apply", "1", status=1)
    assert (read(repo), read(repo, API)) == (edited, before)


def test_a_twin_at_the_destination_never_swallows_the_children(repo, cli):
    cli(*MOVE)
    write(repo, {API: "## Tooling\n\n- Lint with ruff.\n- Install with npm\n"})
    assert "would be lost" in cli("apply", "1", status=1).output
    cli("move", "AGENTS.md:10", "--to", API)
    cli("apply", "1")
    assert read(repo) == NESTED.replace("- Install with npm\n", "")
    assert read(repo, API).count("npm") == 1


@pytest.mark.parametrize(
    ("text", "arguments", "cause"),
    [
        (RULES, "AGENTS.md:2 --to B.md", "no entry on line 2"),
        (RULES, "AGENTS.md:5 --to AGENTS.md", "already in AGENTS.md > Workflow"),
        (RULES, "AGENTS.md:5 --to run.sh", "neither Markdown"),
        (RULES, "AGENTS.md:5 --to ../B.md", "outside"),
        (RULES, "AGENTS.md:5 --to B.md --text=", "empty"),
        ("- Build:\n  ```\n  make\n  ```\n", "AGENTS.md:3 --to B.md", "code block"),
        ("> - One\n>   - Two\n", "AGENTS.md:1 --to B.md", "“Two” under “One”"),
        ("| a | b |\n|---|---|\n| 1 | 2 |\n", "AGENTS.md:3 --to B.md", "has no table"),
        (RULES, "THOUGHTS.md:5 --to AGENTS.md", "person's own note"),
        (RULES, "AGENTS.md:5 --to THOUGHTS.md --section 2026-01-05—Ann—Ideas", "person's own note"),
    ],
)
def test_a_refusal_names_its_cause_and_leaves_no_trace(repo, cli, text, arguments, cause):
    write(repo, {"AGENTS.md": text, "THOUGHTS.md": '# Thoughts\n\n## 2026-01-05 — Ann — "Ideas"\n\n- Mine\n'})
    assert cause in cli("move", *arguments.split(), status=1).output
    assert not (repo / ".archivist").exists()


@pytest.mark.parametrize("text", ["Lint with ruff", "Lint " + "very " * 150 + "well"], ids=["short", "long"])
def test_it_stays_a_move_when_the_patch_file_is_added_to(repo, cli, text):
    cli(*MOVE, "--text", text)
    (move,), patch = shown(cli), read(repo, ".archivist/proposed.patch.md")
    write_patch(repo, patch + "2. [ADD] Workflow → Sign commits\n")
    assert [item["id"] == move["id"] for item in shown(cli)] == [True, False]
    write_patch(repo, patch.replace("Lint", "Check"))
    assert [item["kind"] for item in shown(cli)] == ["UNREADABLE"]


@pytest.mark.parametrize("line", ["[DEL] Tooling: Sort them", "[ADD] Tooling → Lint with ruff\n   file: api/AGENTS.md"])
def test_it_is_not_accepted_with_another_that_touches_its_lines(repo, cli, line):
    cli(*MOVE)
    write_patch(repo, read(repo, ".archivist/proposed.patch.md") + f"2. {line}\n")
    assert "one at a time" in cli("apply", "1,2", status=1).output
    assert read(repo) == NESTED


@pytest.mark.parametrize(("here", "there", "state"), [(NESTED, NESTED, "ready"), (RULES, NESTED, "outdated")])
def test_it_travels_whole_to_a_server(repo, make_repo, here, there, state):
    write(repo, {"AGENTS.md": here})
    draft = plan_move(repo, "AGENTS.md", 11, API)
    assert Draft.from_json(draft.to_json()) == draft
    sent = json.loads(json.dumps(wire.item_json(1, draft)))
    server = make_repo({"AGENTS.md": there}, "server", with_git=False)
    batch, _ = receiving.receive(server, wire.read_items([sent]), "cli", "ann", None)
    (review,) = proposals.show_batch(server, batch)
    assert (review.proposal.draft.is_move, review.proposal.draft.carried) == (True, draft.carried)
    assert review.preview.state == state
    for damage in ({"other": None}, {"carried": ["a\n# b"]}, {"carried": "a"}):
        with pytest.raises(BadInputError):
            wire.read_items([{**sent, **damage}])


def test_the_demo_has_a_move_that_is_ready(repo):
    write(repo, SAMPLES[0].commits[0].files)
    furnish(repo)
    (review,) = proposals.show_pending(repo)
    assert (review.proposal.draft.is_move, review.preview.state) == (True, "ready")
    assert review.vetting.findings[0].message == "Claude Code would no longer load this."


@pytest.mark.parametrize("existing", [{}, {"MEMORY.md": "# Project Memory\n\n## Decisions\n\n- 2019-01-01: Use git\n"}])
def test_a_move_into_the_decisions_of_memory_is_dated_once(repo, cli, monkeypatch, existing):
    monkeypatch.setattr(lesson_file, "today", lambda: "2020-03-01")
    write(repo, existing)
    assert plan_move(repo, "AGENTS.md", 11, "MEMORY.md", "Decisions", "2020-01-02: Ruff").new == "2020-01-02: Ruff"
    assert plan_move(repo, "AGENTS.md", 11, "MEMORY.md", "Gotchas").new == "Lint with ruff"
    assert plan_move(repo, "AGENTS.md", 11, API, "Decisions").new == "Lint with ruff"
    cli("move", "AGENTS.md:11", "--to", "MEMORY.md", "--section", "Decisions")
    cli("apply", "1")
    assert "- 2020-03-01: Lint with ruff\n  - Fix imports first\n" in read(repo, "MEMORY.md")
