"""`archivist slim`, from the plan to its undo."""

import json

import pytest

from archivist.memory.document import estimate_tokens
from tests.features.slim.samples import BAN, BOARD, files_in, guide, moves, slim, table
from tests.support import RULES, read, snapshot, write

ORDERS = "".join(f"- Use helper number {n} for the work that it was written for.\n" for n in range(12))
BANS = "".join(f"- Never call helper number {n} from a template, or it runs twice.\n" for n in range(12))
LADDER = guide(("Don'ts", BANS), ("Helpers", ORDERS), ("Glossary", table("term", 30)))


def test_each_kind_of_section_goes_to_its_place_and_one_undo_restores_all(enter, cli):
    root = enter(BOARD)
    before = files_in(root)
    plan = slim(cli)
    assert moves(plan) == {
        "Feed API": "docs/agents/api.md",
        "The widget (`widget/`)": "widget/AGENTS.md",
        "Adding a service": ".agents/skills/adding-service/SKILL.md",
    }
    assert files_in(root) == before

    cli("apply", "all")
    text = read(root)
    assert f"## Feed API\n\n{BAN}\nBefore you call or change the API, read `docs/agents/api.md`.\n" in text
    assert "Before you work in `widget/`, read `widget/AGENTS.md`.\n" in text
    assert "When a task involves adding a service, read `.agents/skills/adding-service/SKILL.md`.\n" in text
    assert read(root, "widget/CLAUDE.md") == "@AGENTS.md\n"
    for agent in plan["agents"]:
        context = json.loads(cli("context", "--agent", agent["agent"], "--json").stdout)
        assert context["tokens"] == agent["tokens_after"] < agent["tokens_before"]
    assert json.loads(cli("audit", "--format", "json").stdout)["findings"] == []

    cli("undo")
    assert files_in(root) == before


def test_it_prints_the_plan_and_what_it_saves(enter, cli):
    enter(BOARD)
    output = cli("slim").output
    assert "docs/agents/api.md" in output
    assert f"AGENTS.md costs about {estimate_tokens(BOARD['AGENTS.md'])} tokens, and would cost" in output
    assert "archivist slim --delete-derivable" in output


def test_a_second_run_leaves_one_plan_and_then_has_nothing_to_add(enter, cli):
    root = enter(BOARD)
    slim(cli, "--budget", 400)
    slim(cli)
    assert len(json.loads(cli("show", "--all", "--json").stdout)) == 1
    cli("apply", "all")
    before = snapshot(root)
    assert "no section that is worth moving" in cli("slim").output
    assert snapshot(root) == before


def test_a_later_run_adds_to_the_same_document_with_no_second_pointer(enter, cli):
    root = enter({"AGENTS.md": guide(("API", table("route") + "\n" + BAN))})
    slim(cli)
    cli("apply", "all")
    write(root, {"AGENTS.md": read(root) + "\n" + table("webhook")})
    assert moves(slim(cli)) == {"API": "docs/agents/api.md"}
    cli("apply", "all")
    assert read(root).count("docs/agents/api.md") == 1
    assert all(name in read(root, "docs/agents/api.md") for name in ("route0", "webhook0"))


@pytest.mark.parametrize(
    ("budget", "going"),
    [(900, []), (500, ["Glossary"]), (300, ["Helpers", "Glossary"]), (150, ["Don'ts", "Helpers", "Glossary"])],
)
def test_a_budget_takes_reference_then_orders_then_bans(enter, cli, budget, going):
    enter({"AGENTS.md": LADDER})
    plan = slim(cli, "--budget", budget)
    assert list(moves(plan)) == going
    assert plan["within_budget"]
    assert plan["tokens_after"] <= budget
    assert any("orders move too" in note for note in plan["notes"]) == ("Helpers" in going)


def test_a_budget_that_cannot_be_met_is_said_so_and_costs_no_order(enter, cli):
    enter({"AGENTS.md": LADDER})
    assert "A budget of 5 tokens cannot be met" in cli("slim", "--budget", 5).output
    plan = slim(cli, "--budget", 5)
    assert (list(moves(plan)), plan["within_budget"]) == (["Glossary"], False)


def test_a_file_within_its_budget_queues_nothing(enter, cli):
    root = enter(BOARD)
    assert "within the budget" in cli("slim", "--budget", 9000).output
    assert not (root / ".archivist").exists()


def test_a_file_that_changed_gives_a_fresh_plan_and_nothing_is_written(enter, cli):
    root = enter(BOARD)
    slim(cli)
    write(root, {"AGENTS.md": read(root) + "7. Tell the support team.\n"})
    before = files_in(root)
    cli("apply", "all", status=1)
    assert files_in(root) == before
    cli("apply", "all")
    assert "7. Tell the support team." in read(root, ".agents/skills/adding-service/SKILL.md")


def test_generated_text_and_imports_stay(enter, cli):
    generated = f"<!-- BEGIN routes -->\n{table('route')}<!-- END routes -->\n"
    text = guide(("Routes", generated), ("Glossary", f"@style.md\n\n{table('term')}"))
    root = enter({"CLAUDE.md": text, "style.md": "- Use tabs.\n"})
    assert "Left alone: That part of CLAUDE.md is generated (“<!-- BEGIN routes -->”)" in cli("slim").output
    cli("apply", "all")
    assert generated in read(root, "CLAUDE.md")
    assert "@style.md\n" in read(root, "CLAUDE.md")
    assert "term0" not in read(root, "CLAUDE.md")


def test_the_start_of_a_long_chain_of_pointers_stays(enter, cli):
    chain = {f"notes/{n}.md": f"Note {n} goes on in notes/{n + 1}.md\n" for n in range(1, 6)}
    root = enter({"AGENTS.md": guide(("Glossary", f"{table('term')}\n```text\nnotes/1.md\n```\n")), **chain})
    slim(cli)
    cli("apply", "all")
    assert "notes/1.md" in read(root)
    assert "term0" not in read(root)


def test_a_copy_for_another_agent_is_slimmed_alike(enter, cli):
    text = BOARD["AGENTS.md"]
    root = enter(BOARD | {"CLAUDE.md": text.replace("# Uptime board", "# CLAUDE.md")})
    slim(cli, "AGENTS.md")
    cli("apply", "all")
    assert read(root, "CLAUDE.md") == read(root).replace("# Uptime board", "# CLAUDE.md")
    assert read(root, "docs/agents/api.md").count("/feed/current.json") == 1


def test_a_copy_that_differs_is_named(enter, cli):
    enter(BOARD | {"CLAUDE.md": BOARD["AGENTS.md"].replace("90 days", "30 days")})
    assert "CLAUDE.md is largely a copy" in cli("slim", "AGENTS.md").output


def test_a_file_that_only_imports_names_the_one_that_costs(enter, cli):
    enter(BOARD)
    assert "AGENTS.md costs more than this file does" in cli("slim", "CLAUDE.md").output


def test_a_symlink_stands_for_its_file_and_a_nested_file_can_be_slimmed(enter, cli):
    text = guide(("API", table("route")))
    enter({"AGENTS.md": text, "tax/AGENTS.md": text.replace("route", "rate")}, links={"CLAUDE.md": "AGENTS.md"})
    assert slim(cli, "CLAUDE.md")["path"] == "AGENTS.md"
    assert moves(slim(cli, "tax/AGENTS.md")) == {"API": "tax/docs/agents/api.md"}


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["CLAUDE.local.md"], "CLAUDE.local.md is private"),
        (["GEMINI.md"], "GEMINI.md is in a merge conflict"),
        (["README.md"], "No agent loads README.md in every chat"),
        (["nowhere.md"], "nowhere.md does not exist"),
    ],
)
def test_files_that_are_left_alone_are_named(enter, cli, arguments, said):
    conflict = "<<<<<<< ours\n- A\n=======\n- B\n>>>>>>> theirs\n"
    root = enter({"AGENTS.md": RULES, "CLAUDE.local.md": LADDER, "GEMINI.md": conflict, "README.md": LADDER})
    before = snapshot(root)
    assert said in cli("slim", *arguments, status=1).output
    assert snapshot(root) == before


def test_a_repo_without_memory_has_nothing_to_slim(enter, cli):
    enter({"README.md": LADDER})
    assert "nothing to slim" in cli("slim", status=1).output


def test_a_secret_stays_where_the_audit_reports_it(enter, cli):
    secret = "ghp_" + "aB3dE5fG7hJ9kL1mN3pQ5rS7tU9vW1xY3zA5"
    root = enter({"AGENTS.md": guide(("API", f"{table('route')}| `key` | {secret} |\n\n{table('hook', 30)}"))})
    assert "holds a secret" in cli("slim").output
    cli("apply", "all")
    assert secret in read(root)
    assert secret not in read(root, "docs/agents/api.md")


def test_a_long_plan_is_told_by_destination_and_then_by_file(enter, cli):
    enter({"AGENTS.md": guide(*((f"API {n}", table(f"route{n}x")) for n in range(10)))})
    assert cli("slim").output.count("- Move ") == 1
    output = cli("apply", "all").output
    assert "docs/agents/api.md (new file): about +" in output
    assert "route0x" not in output


def test_new_files_get_the_line_endings_of_their_text(enter, cli):
    root = enter(BOARD | {"AGENTS.md": BOARD["AGENTS.md"].replace("\n", "\r\n")})
    paths = moves(slim(cli)).values()
    cli("apply", "all")
    assert [read(root, path).count("\n") - read(root, path).count("\r\n") for path in paths] == [0, 0, 0]
