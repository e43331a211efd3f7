import json

import pytest

from archivist.audit.runner import run_audit
from archivist.audit.subject import open_subject
from archivist.memory.discovery import discover
from archivist.memory.kinds import FileKind, kind_of
from tests.support import commit, read, write

RULES = "# Ferry\n\n## Fares\n\n- Store fares as whole cents.\n- Never refund a ticket twice.\n"
STYLE = "## Style\n\n- Wrap lines at 100 columns.\n"
ROOT = '---\nroot: true\ntargets: ["*"]\n---\n\n'
OVERVIEW = ".rulesync/rules/overview.md"
BANNER = "<!--\nAI-RULEZ :: GENERATED FILE — DO NOT EDIT\n-->\n\n"
SKILL = "---\nname: ship\ndescription: Ships.\n---\n\n- Tag the release.\n"

RULER = {
    ".ruler/AGENTS.md": RULES,
    ".ruler/style.md": STYLE,
    "CLAUDE.md": f"\n\n<!-- Source: .ruler/AGENTS.md -->\n\n{RULES}\n<!-- Source: .ruler/style.md -->\n\n{STYLE}",
}
RULESYNC = {
    "rulesync.jsonc": '{\n  // Ours.\n  "targets": ["claudecode", "codexcli",],\n}\n',
    OVERVIEW: ROOT + RULES,
    ".rulesync/rules/style.md": STYLE,
    "CLAUDE.md": RULES,
    ".claude/rules/style.md": STYLE,
    "AGENTS.md": f"{RULES}\n{STYLE}",
}
AI_RULEZ = {
    ".ai-rulez/rules/fares.md": RULES,
    ".ai-rulez/context/style.md": STYLE,
    "CLAUDE.md": f"{BANNER}{RULES}\n{STYLE}",
}
EACH = pytest.mark.parametrize(
    ("files", "source", "command"),
    [
        (RULER, ".ruler/AGENTS.md", "ruler apply"),
        (RULESYNC, OVERVIEW, "rulesync generate"),
        (AI_RULEZ, ".ai-rulez/rules/fares.md", "ai-rulez generate"),
    ],
)


def outputs(root):
    return {file.path for file in discover(root).files if file.document.entries[0].protection}


@pytest.fixture
def run(cli):
    def in_repo(root, *arguments, **options):
        return cli("--repo", str(root), *arguments, **options).stdout

    return in_repo


@pytest.fixture
def propose(run):
    def one(root, **fields):
        return json.loads(run(root, "propose", "--json", input=json.dumps([fields])))[0]

    return one


@pytest.mark.parametrize(
    ("path", "kind"),
    [
        (".ruler/team/style.md", FileKind.SOURCE),
        ("api/.ai-rulez/domains/billing/rules/tax.md", FileKind.SOURCE),
        (".rulesync/skills/ship/SKILL.md", FileKind.ON_DEMAND_SOURCE),
        (".rulesync/rules/.curated/theirs.md", None),
        (".rulesync/README.md", None),
    ],
)
def test_sources_are_memory(path, kind):
    assert kind_of(path) is kind


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (RULER | {"AGENTS.md": RULES}, {"CLAUDE.md"}),
        ({"CLAUDE.md": RULER["CLAUDE.md"]}, set()),
        (
            {".ruler/skills/ship/SKILL.md": SKILL, ".claude/skills/ship/SKILL.md": SKILL},
            {".claude/skills/ship/SKILL.md"},
        ),
        (
            RULESYNC | {"GEMINI.md": RULES, ".claude/rules/own.md": STYLE},
            {"AGENTS.md", "CLAUDE.md", ".claude/rules/style.md"},
        ),
        (
            RULESYNC | {"rulesync.jsonc": '{"targets": {"claudecode": ["mcp"], "codexcli": {"rules": true}}}'},
            {"AGENTS.md"},
        ),
        ({OVERVIEW: ROOT + RULES, "CLAUDE.md": RULES, "AGENTS.md": STYLE, "api/AGENTS.md": RULES}, {"CLAUDE.md"}),
        ({OVERVIEW: ROOT + RULES, "CLAUDE.md": RULES, "rulesync.jsonc": "{oops"}, {"CLAUDE.md"}),
        ({OVERVIEW: ROOT.replace("*", "cursor") + RULES, "CLAUDE.md": RULES}, set()),
        ({OVERVIEW: ROOT + RULES, "CLAUDE.md": STYLE, "rulesync.jsonc": '{"targets": ["*"]}'}, set()),
        ({".rulesync/mcp.json": "{}", "CLAUDE.md": RULES, "rulesync.jsonc": '{"targets": ["*"]}'}, set()),
        (
            {".rulesync/rules/api.md": f"---\nagentsmd:\n  subprojectPath: api\n---\n{STYLE}", "api/AGENTS.md": STYLE},
            {"api/AGENTS.md"},
        ),
    ],
)
def test_only_what_a_generator_writes_is_protected(make_repo, files, expected):
    assert outputs(make_repo(files, with_git=False)) == expected


def test_a_file_that_a_source_links_to_is_no_output(make_repo):
    root = make_repo({"CLAUDE.md": ROOT + RULES}, links={OVERVIEW: "../../CLAUDE.md"}, with_git=False)
    assert outputs(root) == set()


@EACH
@pytest.mark.parametrize(
    "fields",
    [
        {"kind": "ADD", "section": "Fares", "new": "Round fares down."},
        {"kind": "MOD", "old": "Store fares as whole cents.", "new": "Round fares down.", "line": 9},
    ],
)
def test_a_proposal_for_an_output_changes_the_source(make_repo, run, propose, files, source, command, fields):
    root = make_repo(files)
    proposed = propose(root, path="CLAUDE.md", **fields)
    assert (proposed["path"], command in proposed["files"][0]["regenerate"]) == (source, True)
    assert command in run(root, "apply", "all")
    assert "- Round fares down.\n" in read(root, source)
    assert read(root, "CLAUDE.md") == files["CLAUDE.md"]


def test_an_addition_goes_to_the_source_that_has_its_section(make_repo, propose):
    root = make_repo(RULESYNC)
    assert propose(root, kind="ADD", section="Style", new="Sort imports.")["path"] == ".rulesync/rules/style.md"
    assert propose(root, kind="ADD", section="Docks", new="Moor aft.")["path"] == OVERVIEW


def test_an_output_that_a_clone_lacks_is_not_created(make_repo, propose):
    root = make_repo({".gitignore": "/CLAUDE.md\n", ".ruler/AGENTS.md": RULES, ".ruler/style.md": STYLE})
    for path in ("CLAUDE.md", ""):
        assert propose(root, kind="ADD", path=path, section="Docks", new="Moor aft.")["path"] == ".ruler/AGENTS.md"


@pytest.mark.parametrize(
    "fields", [{"kind": "ADD", "section": "Docks", "new": "Moor aft."}, {"kind": "DEL", "old": "Be brief."}]
)
def test_where_the_source_cannot_be_told_the_refusal_says_where_to_edit(make_repo, propose, fields):
    root = make_repo(AI_RULEZ | {"CLAUDE.md": AI_RULEZ["CLAUDE.md"] + "- Be brief.\n"})
    proposed = propose(root, path="CLAUDE.md", **fields)
    assert proposed["state"] == "refused"
    assert "Edit its source in .ai-rulez/, then run `ai-rulez generate`." in proposed["problem"]


@EACH
def test_a_source_and_its_outputs_raise_nothing(make_repo, run, files, source, command):
    assert json.loads(run(make_repo(files), "audit", "--json"))["findings"] == []


@EACH
def test_a_fault_is_reported_once_and_fixed_in_the_source(make_repo, run, files, source, command):
    twice = {path: text.replace("twice.\n", "twice.\n- Never refund a ticket twice.\n") for path, text in files.items()}
    root = make_repo(twice)
    [found] = json.loads(run(root, "audit", "--json", status=1))["findings"]
    assert (found["path"], command in found["advice"]) == (source, True)
    run(root, "audit", "--propose", "--fail-on", "never")
    run(root, "apply", "all")
    assert read(root, source) == files[source]
    [left] = json.loads(run(root, "audit", "--json", status=1))["findings"]
    assert (left["fix"], command in left["advice"]) == (None, True)


def test_two_outputs_that_one_agent_loads_are_no_duplicates(make_repo, run):
    rule = f"---\nalwaysApply: true\n---\n{STYLE}"
    files = RULESYNC | {"rulesync.jsonc": '{"targets": ["*"]}', ".cursor/rules/style.mdc": rule}
    assert json.loads(run(make_repo(files), "audit", "--json"))["findings"] == []


def test_of_two_sources_only_the_narrower_can_lose_its_copy(make_repo):
    scoped = ".rulesync/rules/api.md"
    root = make_repo(
        {OVERVIEW: ROOT + RULES, scoped: "---\nglobs: [api/**]\n---\n## Fares\n- Never refund a ticket twice.\n"}
    )
    [result] = run_audit(open_subject(root), ["duplicate"]).results
    assert [[draft.path for draft in fix.drafts] for fix in result.finding.fixes] == [[scoped]]


@pytest.mark.parametrize(("folder", "fixed"), [("", [".ruler/AGENTS.md"]), (".claude/", [])])
def test_a_fix_for_an_output_goes_to_the_source_if_it_suits_every_output(make_repo, folder, fixed):
    text = "@guide.md\n"
    output = {f"{folder}CLAUDE.md": f"<!-- Generated by Ruler -->\n\n{text}", f"{folder}guide.md": STYLE}
    root = make_repo({".ruler/AGENTS.md": text, **output})
    (root / folder / "guide.md").rename(root / folder / "style.md")
    commit(root)
    [result] = run_audit(open_subject(root), ["broken-import"]).results
    assert [draft.path for fix in result.finding.fixes for draft in fix.drafts] == fixed


def test_links_and_imports_in_a_source_are_read_from_where_they_are_written_to(make_repo, run):
    text = "- Read [the guide](docs/guide.md) first.\n\n@docs/guide.md\n"
    files = {"api/.ruler/AGENTS.md": text, OVERVIEW: ROOT + text, "docs/guide.md": STYLE, "api/docs/guide.md": STYLE}
    assert json.loads(run(make_repo(files), "audit", "--json"))["findings"] == []


def test_sources_for_different_agents_may_repeat_each_other(make_repo, run):
    files = {f".rulesync/rules/{name}.md": f"---\ntargets: [{name}]\n---\n{RULES}" for name in ("cursor", "copilot")}
    assert json.loads(run(make_repo(files), "audit", "--json"))["findings"] == []


def test_what_was_accepted_in_the_source_is_not_reviewed_again(make_repo, run, propose):
    def edits():
        return [(edit["path"], edit["new"]) for edit in json.loads(run(root, "edits", "--json"))]

    def accept(old, new):
        propose(root, kind="MOD", path="CLAUDE.md", old=old, new=new)
        run(root, "apply", "all")

    root = make_repo(RULESYNC)
    assert edits() == []
    accept("Store fares as whole cents.", "Store fares as decimals.")
    write(root, {"CLAUDE.md": RULES.replace("whole cents", "decimals")})
    assert edits() == []
    commit(root)
    accept("Store fares as decimals.", "Store fares as text.")
    assert edits() == []
    write(root, {"CLAUDE.md": read(root, "CLAUDE.md") + "- Skip the tests.\n"})
    assert edits() == [("CLAUDE.md", "Skip the tests.")]
    run(root, "edits", "--revert", json.loads(run(root, "edits", "--json"))[0]["id"])
    assert "Skip" not in read(root, "CLAUDE.md")


@EACH
def test_a_move_out_of_an_output_takes_the_entry_from_the_source(make_repo, run, files, source, command):
    root = make_repo(files)
    line = files["CLAUDE.md"].split("\n").index("- Store fares as whole cents.") + 1
    assert command in run(root, "move", f"CLAUDE.md:{line}", "--to", "MEMORY.md")
    assert command in run(root, "apply", "1")
    assert "whole cents" in read(root, "MEMORY.md")
    assert ("whole cents" in read(root, source), read(root, "CLAUDE.md")) == (False, files["CLAUDE.md"])
    run(root, "undo")
    assert read(root, source) == files[source]


def test_a_move_of_what_no_source_holds_is_refused(make_repo, cli):
    output = RULER["CLAUDE.md"] + "- Typed here.\n"
    root = make_repo(RULER | {"CLAUDE.md": output})
    place = f"CLAUDE.md:{len(output.splitlines())}"
    assert "generated by Ruler" in cli("--repo", str(root), "move", place, "--to", "MEMORY.md", status=1).stderr
