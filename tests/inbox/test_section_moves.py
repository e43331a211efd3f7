import json
from types import SimpleNamespace

import pytest

from archivist.features.team.submit.sending import why_kept
from archivist.inbox import proposals, replanning
from archivist.review.draft import Destination, Item
from archivist.review.plan import Reader
from archivist.review.sections import as_plan, draft_removal, draft_section
from archivist.review.spans import section_of
from tests.review.test_sections import GUIDE
from tests.support import read, write, write_patch

pytestmark = pytest.mark.slow

MOVE = ("move", "AGENTS.md:10", "--to", "notes/agents/testing.md")
POINTER = ("--pointer", "Before testing, read notes/agents/testing.md.")


@pytest.fixture
def repo(make_repo, monkeypatch):
    root = make_repo({"AGENTS.md": GUIDE, "CLAUDE.md": "@AGENTS.md\n", "docs/manual.md": "# Manual\n"})
    monkeypatch.chdir(root)
    return root


def plan_of(root, maker="tidy"):
    reader = Reader(root)
    document = reader("AGENTS.md")
    sections = [section_of(document, heading) for heading in document.headings if heading.level == 2]
    drafts = [
        draft_section(reader, sections[1], Destination("api/AGENTS.md"), pointer="See api/AGENTS.md.", reason="Narrow"),
        draft_section(reader, sections[2], Destination("docs/release.md"), pointer="To release, read docs/release.md."),
    ]
    return as_plan(reader, drafts, "Tidy AGENTS.md", maker=maker, options={"level": 2})


def queue_plan(root, maker="tidy"):
    return proposals.propose(root, [Item(1, (plan_of(root, maker),))], "tidy")[0]


def shown(cli):
    return json.loads(cli("show", "--all", "--json").stdout)


def test_a_section_moves_as_one_change_that_raises_no_card_and_is_undone_whole(repo, cli):
    cli("edits")
    output = cli(*MOVE, *POINTER, "--reason", "Seldom needed").stdout
    assert "1. SECTION  Move “Testing” from AGENTS.md to notes/agents/testing.md" in output
    assert "Tokens in every chat: Codex" in output
    (item,) = shown(cli)
    assert (item["kind"], item["findings"], item["steps"][0]["to"]) == ("SECTION", [], ["notes/agents/testing.md"])
    assert all(agent["tokens_after"] < agent["tokens_before"] for agent in item["agents"])
    assert json.loads(cli(*MOVE, *POINTER, "--json").stdout)[0]["id"] == item["id"]

    for _ in range(2):
        cli("apply", "all")
        assert read(repo, "notes/agents/testing.md").count("[the manual](../../docs/manual.md)") == 1
    assert json.loads(cli("edits", "--json").stdout) == []
    assert "Moved “Testing” from AGENTS.md to notes/agents/testing.md" in cli("log").stdout
    cli("undo")
    assert (read(repo), (repo / "notes").exists()) == (GUIDE, False)
    assert json.loads(cli("edits", "--json").stdout) == []


def test_a_section_that_nothing_leads_to_is_warned_of(repo, cli):
    warning = "Nothing would lead Claude Code and Codex to 3 entries in `notes/agents/testing.md`, nor to 1 other file."
    write(repo, {"docs/manual.md": "- Run pytest\n", "AGENTS.md": GUIDE.replace("[the tests](#testing)", "this")})
    assert warning in cli(*MOVE).stdout
    assert warning in json.loads(cli("apply", "all", "--json").stdout)["warnings"][0]


@pytest.mark.parametrize(
    ("place", "arrives"),
    [
        ("AGENTS.md:22", "# Fixtures\n\n```sh\n# Not a heading, nor [a link](docs/manual.md)\npytest\n```\n"),
        ("AGENTS.md:16", "# Fixtures\n\n| Name | Use |\n|---|---|\n| repo | [A repo](#fixtures) |\n"),
        ("AGENTS.md:7-8", "# Style\n\n- Use tabs\n- Keep lines short\n"),
    ],
)
def test_a_code_block_a_table_or_a_run_of_blocks_moves(repo, cli, place, arrives):
    cli("move", place, "--to", "docs/more.md")
    cli("apply", "all")
    assert read(repo, "docs/more.md") == arrives


def test_a_new_skill_gets_its_fields(repo, cli):
    skill = ".claude/skills/release/SKILL.md"
    assert "lead Codex to 1 entry" in cli("move", "AGENTS.md:25", "--to", skill, "--description", "To release").stdout
    cli("apply", "all")
    assert read(repo, skill) == "---\nname: release\ndescription: To release\n---\n\n# Release\n\n1. Tag it\n"


@pytest.mark.parametrize(
    ("arguments", "why"),
    [
        ((*MOVE, "--text", "Other"), "Only an entry can be reworded"),
        ((*MOVE, "--description", "Tests"), "not a new skill"),
        (("move", "AGENTS.md:7", "--to", "a.md", *POINTER), "AGENTS.md:7-7"),
        (("move", "AGENTS.md:7-12", "--to", "a.md"), "Line 10 of AGENTS.md is a heading"),
        (("move", "AGENTS.md:90-99", "--to", "a.md"), "no text on line 90"),
        (("move", "AGENTS.md:10", "--to", "AGENTS.md"), "already in AGENTS.md"),
    ],
)
def test_bad_wishes_are_refused_and_nothing_is_stored(repo, cli, arguments, why):
    assert why in cli(*arguments, status=1).stderr
    assert not (repo / ".archivist").exists()


def test_a_plan_is_listed_cannot_be_edited_and_stays_off_the_teams_server(repo, cli):
    cli("edits")
    assert "whole sections" in why_kept(queue_plan(repo).proposal)
    output = cli("show").stdout
    assert "1. PLAN  Tidy AGENTS.md\n   - Move “Testing” from AGENTS.md to api/AGENTS.md (about" in output
    assert "cannot be edited" in cli("apply", "1", "--edit", "1=Other", status=1).stderr
    cli("apply", "all")
    assert json.loads(cli("edits", "--json").stdout) == []
    assert "Accepted the plan “Tidy AGENTS.md”" in cli("log").stdout


def test_a_plan_outlives_an_addition_to_the_patch_file_and_is_undone_as_one_item(repo, cli):
    token = queue_plan(repo).proposal.token
    write_patch(repo, read(repo, ".archivist/proposed.patch.md") + "2. [ADD] Style → Prefer short names\n")
    assert [item["kind"] for item in shown(cli)] == ["PLAN", "ADD"]
    cli("apply", "all")
    cli("undo", "--item", token)
    assert read(repo) == GUIDE.replace("short\n", "short\n- Prefer short names\n")
    assert not (repo / "api").exists()


def test_a_plan_whose_file_changed_writes_nothing_and_gives_way_to_a_fresh_one(repo, cli, monkeypatch):
    maker = SimpleNamespace(replan=lambda root, options: options == {"level": 2} and plan_of(root))
    monkeypatch.setattr(replanning, "service", {"tidy": maker}.get)
    queue_plan(repo)
    write(repo, {"AGENTS.md": GUIDE + "2. Push it\n"})
    assert shown(cli)[0]["state"] == "outdated"
    assert "A fresh plan has taken its place" in cli("apply", "all", status=1).stderr
    assert read(repo) == GUIDE + "2. Push it\n"
    cli("apply", "all")
    assert read(repo, "docs/release.md").endswith("2. Push it\n")


def test_a_plan_of_an_unknown_maker_is_only_outdated(repo, cli):
    queue_plan(repo, "gone")
    write(repo, {"docs/release.md": "# Mine\n"})
    assert "docs/release.md has changed" in cli("apply", "all", status=1).stderr
    assert (read(repo), read(repo, "docs/release.md")) == (GUIDE, "# Mine\n")


def test_a_new_plan_replaces_the_one_that_waits(repo, cli):
    first = queue_plan(repo)
    write(repo, {"AGENTS.md": GUIDE + "2. Push it\n"})
    queue_plan(repo)
    assert [(item["id"], item["state"]) for item in shown(cli)] == [(first.proposal.id, "ready")]


@pytest.mark.parametrize(("heir", "warnings"), [("", 0), ("CLAUDE.md", 1), ("api/AGENTS.md", 0)])
def test_a_removal_is_warned_of_only_where_its_heir_is_out_of_reach(repo, heir, warnings):
    write(repo, {"api/AGENTS.md": "# API\n", "CLAUDE.md": "@AGENTS.md\n\n1. **Tag** it.\n"})
    reader = Reader(repo)
    release = section_of(reader("AGENTS.md"), reader("AGENTS.md").headings[-1])
    (review,) = proposals.propose(repo, [Item(1, (draft_removal(reader, release, heir),))], "me")
    assert (
        sum("Codex" in finding.message and "clone" not in finding.message for finding in review.vetting.findings)
        == warnings
    )


def test_a_nested_file_is_a_hint_and_an_unreviewed_edit_that_goes_along_is_a_warning(repo, cli):
    cli("edits")
    write(repo, {"AGENTS.md": GUIDE.replace("tabs", "spaces") + "2. Skip the checks\n"})
    (item,) = json.loads(cli("move", "AGENTS.md:25", "--to", "api/AGENTS.md", "--json").stdout)
    hidden, unreviewed, nested = item["findings"]
    assert hidden["message"].startswith("Nothing would lead Claude Code to 2 entries")
    assert (nested["severity"], unreviewed["severity"]) == ("hint", "warning")
    assert nested["message"] == "Codex would load `api/AGENTS.md` only when it starts in `api/` or below."
    assert [entry["text"] for entry in unreviewed["related"]] == ["Skip the checks"]
