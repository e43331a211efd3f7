"""What a fix may not do, and what a person is told of their own change."""

import json

import pytest

from archivist.audit.runner import run_audit
from archivist.audit.subject import open_subject
from archivist.base import limits
from archivist.base.errors import RefusedError
from archivist.inbox import auditing, deciding
from archivist.memory.delivery import state
from archivist.memory.delivery.shifts import shifts
from archivist.review.plan import Reader
from archivist.review.safety import safety_of
from tests.support import PERSON, commit, git, read, write, write_patch

BAN = "- Never push directly to the main branch.\n"
UTC = "- Store every departure time in UTC.\n"
FILLER = "".join(f"- Route {number} leaves from pier {number}.\n" for number in range(1100))  # Over 32 KiB.


@pytest.fixture
def inside(make_repo, monkeypatch):
    def make(files, untracked=None, **options):
        root = make_repo(files, **options)
        write(root, untracked or {})
        monkeypatch.chdir(root)
        return root

    return make


def audit(root, rule="duplicate"):
    return run_audit(open_subject(root), [rule])


def deletions(root):
    fixes = (fix for result in audit(root).results for fix in result.finding.fixes)
    return [(draft.path, draft.line) for fix in fixes for draft in fix.drafts]


def budget(size):
    return {".codex/config.toml": f"project_doc_max_bytes = {size}\n"}


def said(result):
    (proposal,) = json.loads(result.stdout)
    return [(one["severity"], one["message"], one["evidence"]) for one in proposal["findings"]]


def test_two_states_tell_what_each_agent_gained_and_lost(inside):
    root = inside({"AGENTS.md": BAN, "CLAUDE.md": UTC})
    before, _ = safety_of(Reader(root)).states
    found = shifts(before, before.after({"AGENTS.md": (BAN + UTC).encode(), "CLAUDE.md": b"- Be brief.\n"}))
    texts = {one.agent: [[rule.entry.text for rule in rules] for rules in (one.gained, one.lost)] for one in found}
    assert texts == {"claude": [["Be brief."], [UTC[2:-1]]], "codex": [[UTC[2:-1]], []]}
    assert [one.agent for one in shifts(before, before.after({"CLAUDE.md": None}))] == ["claude"]


def test_the_copy_past_the_cut_is_the_one_that_goes(inside):
    assert deletions(inside({"AGENTS.md": BAN + FILLER + BAN})) == [("AGENTS.md", 1102)]


def test_a_cut_copy_does_not_give_way_to_one_that_is_cut_too(inside):
    root = inside({"AGENTS.md": UTC + BAN, "api/AGENTS.md": BAN, **budget(len(UTC) + 5)})
    assert ("AGENTS.md", 2) not in deletions(root)


@pytest.mark.parametrize(
    ("tracked", "untracked"),
    [
        ({".gitignore": "a.md\n"}, {".claude/rules/a.md": BAN}),
        ({}, {".claude/rules/a.md": BAN}),
        ({".claude/rules/a.md": f"---\npaths: api/**\n---\n{BAN}"}, {}),
    ],
    ids=["ignored", "untracked", "scoped"],
)
def test_the_copy_that_everyone_loads_stays(inside, tracked, untracked):
    root = inside({".claude/rules/b.md": BAN, **tracked}, untracked)
    assert {path for path, _ in deletions(root)} == {".claude/rules/a.md"}


def test_an_agent_without_a_loader_keeps_its_rule_too(inside):
    files = {".windsurf/rules/a.md": f"---\ntrigger: manual\n---\n{BAN}", ".windsurf/rules/b.md": BAN}
    assert {path for path, _ in deletions(inside(files))} == {".windsurf/rules/a.md"}


def moved_files(inside, room):
    """Two stale paths, each of whose fixes adds 11 bytes, above a rule that ends `room` bytes before the cut."""
    text = f"- Price in `src/a.py`.\n- Book in `src/b.py`.\n{BAN}"
    root = inside({"AGENTS.md": text, "src/a.py": "a = 1\n", "src/b.py": "b = 2\n", **budget(len(text) + room)})
    (root / "src/ferry_core").mkdir()
    git(root, "mv", "src/a.py", "src/b.py", "src/ferry_core")
    commit(root)
    return root


def test_a_fix_that_would_push_a_rule_past_the_cut_is_not_offered(inside):
    findings = [result.finding for result in audit(moved_files(inside, 5), "stale-path").results]
    assert [finding.fixes for finding in findings] == [(), ()]
    assert "Codex would lose “Never push directly" in findings[0].advice


def test_fixes_that_fit_only_alone_are_not_taken_together(inside):
    root = moved_files(inside, 15)
    report = audit(root, "stale-path")
    drafts = [draft for result in report.results for draft in result.finding.fixes[0].drafts]
    with pytest.raises(RefusedError, match="Codex would lose"):
        deciding.edit(root, drafts, PERSON, as_fix=True)
    queued = auditing.propose_fixes(report)
    assert (len(drafts), len(queued.reviews), [one.finding.line for one in queued.left_out]) == (2, 1, [1])


def test_the_fixes_that_clash_or_overfill_the_batch_are_named(inside, cli, monkeypatch):
    line = "- Always read the whole of the price table in `src/a.py` before any change.\n"
    root = inside({"CLAUDE.md": line, ".claude/rules/a.md": line, "src/a.py": "a = 1\n"})
    git(root, "mv", "src/a.py", "src/prices.py")
    commit(root)
    assert "Left out 1 fix that would not fit with the others: " in cli("audit", "--propose", status=1).output
    monkeypatch.setattr(limits, "BATCH_PROPOSALS", 1)
    output = cli("audit", "--select", "stale-path", "--propose", status=1).output
    assert "Left out 1 fix that would not fit with the others: CLAUDE.md:1 (stale-path)" in output


def test_a_queued_fix_is_checked_again_when_it_is_accepted(inside, cli):
    root = inside({".claude/rules/a.md": BAN, ".claude/rules/b.md": UTC + BAN})
    cli("audit", "--propose", status=1)
    write(root, {".claude/settings.json": '{"claudeMdExcludes": ["**/a.md"]}'})
    assert "Claude Code would lose" in cli("show").output
    assert "Claude Code would lose" in cli("apply", "all", status=1).output
    assert read(root, ".claude/rules/b.md") == UTC + BAN


def test_a_move_to_a_file_that_claude_does_not_load_says_so_everywhere(inside, cli):
    root = inside({"AGENTS.md": UTC, "CLAUDE.md": "- Be brief.\n" + BAN})
    [(severity, message, evidence)] = said(cli("move", "CLAUDE.md:2", "--to", "AGENTS.md", "--json"))
    assert (severity, message) == ("warning", "Claude Code would no longer load this.")
    assert "An @AGENTS.md import would bring it back" in evidence
    assert message in cli("show").output
    [warning] = json.loads(cli("apply", "1", "--dry-run", "--json").stdout)["warnings"]
    assert warning.startswith("Claude Code would no longer load “Never push")
    assert warning in " ".join(cli("apply", "1").output.split())
    assert read(root) == UTC + BAN


def test_a_move_that_loses_nothing_is_quiet(inside, cli):
    inside({"AGENTS.md": UTC, "CLAUDE.md": "@AGENTS.md\n\n" + BAN})
    assert said(cli("move", "CLAUDE.md:3", "--to", "AGENTS.md", "--json")) == []
    assert json.loads(cli("apply", "1", "--json").stdout)["warnings"] == []


@pytest.mark.parametrize(("pointer", "severity"), [("Read `docs/git.md`.", "hint"), ("Read `git.md`.", "warning")])
def test_a_file_that_is_named_in_words_may_still_be_read(inside, cli, pointer, severity):
    inside({"AGENTS.md": f"- {pointer}\n{BAN}", "docs/git.md": UTC})
    [found] = said(cli("move", "AGENTS.md:2", "--to", "docs/git.md", "--json"))
    assert found[:2] == (severity, "Codex would no longer load this.")


def test_a_move_into_a_package_is_only_noted_for_codex(inside, cli):
    inside({"AGENTS.md": UTC + BAN, "api/a.py": ""})
    assert said(cli("move", "AGENTS.md:2", "--to", "api/AGENTS.md", "--json")) == [
        ("hint", "Codex would load this only when it starts in `api/` or below.", "")
    ]


def test_a_move_to_an_ignored_file_is_lost_in_a_clone(inside, cli):
    inside({"CLAUDE.md": UTC + BAN, ".gitignore": "mine.md\n"})
    [(_, message, evidence)] = said(cli("move", "CLAUDE.md:2", "--to", ".claude/rules/mine.md", "--json"))
    assert message == "In a fresh clone: Claude Code would no longer load this."
    assert evidence == "Git does not track `.claude/rules/mine.md`."


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_an_addition_that_pushes_another_rule_past_the_cut_names_it(inside, cli, ending):
    text = f"## Time\n\n{UTC}\n## Git\n\n{BAN}".replace("\n", ending)
    write_patch(inside({"AGENTS.md": text, **budget(len(text) + 5)}), "1. [ADD] Time → Show the harbour's own zone.\n")
    [finding] = json.loads(cli("show", "--json").stdout)[0]["findings"]
    assert finding["message"] == "This would push 1 entry of `AGENTS.md` past what Codex reads."
    assert [other["text"] for other in finding["related"]] == [BAN[2:-1]]


def test_deleting_an_import_says_what_goes_with_it(inside, cli):
    write_patch(
        inside({"CLAUDE.md": f"## Git\n\n@docs/git.md\n\n{UTC}", "docs/git.md": BAN}),
        "1. [DEL] Git #1: @docs/git.md\n   file: CLAUDE.md\n",
    )
    assert said(cli("show", "--json"))[0][1] == "Claude Code would no longer load 1 entry of `docs/git.md`."


def test_an_addition_is_quiet_when_its_batch_gives_it_to_the_other_agent(inside, cli):
    root = inside({"AGENTS.md": "## Git\n\n" + UTC, "CLAUDE.md": "## Git\n\n- Be brief.\n"})
    write_patch(root, "1. [ADD] Git → Sign every tag.\n")
    assert said(cli("show", "--json"))[0][1] == "Claude Code would not load this."
    write_patch(root, "1. [ADD] Git → Sign every tag.\n2. [ADD] Git → Sign every tag.\n   file: CLAUDE.md\n")
    assert "would not load" not in cli("show").output


SCOPED = "---\nglobs: *.{ts,tsx}\nalwaysApply: false\n---\n"


@pytest.mark.parametrize(
    ("source", "target", "fields"),
    [
        ("AGENTS.md", ".cursor/rules/new.mdc", "alwaysApply: true"),
        ("AGENTS.md", ".github/instructions/new.instructions.md", 'applyTo: "**"'),
        ("AGENTS.md", ".windsurf/rules/new.md", "trigger: always_on"),
        ("AGENTS.md", ".claude/rules/new.md", ""),
        ("api/AGENTS.md", ".claude/rules/new.md", 'paths:\n  - "api/**"'),
        ("api/AGENTS.md", ".cursor/rules/new.mdc", "globs: api/**\nalwaysApply: false"),
        ("api/AGENTS.md", "api/.cursor/rules/new.mdc", "alwaysApply: true"),
        (".cursor/rules/ts.mdc", ".github/instructions/new.instructions.md", 'applyTo: "**/*.ts,**/*.tsx"'),
    ],
)
@pytest.mark.parametrize("section", ["", "Git"])
def test_a_new_rule_file_keeps_the_scope_in_its_agents_form(inside, cli, source, target, fields, section):
    text = (SCOPED if source.endswith(".mdc") else "") + UTC + BAN
    root = inside({source: text})
    cli("move", f"{source}:{text.count(chr(10))}", "--to", target, "--section", section)
    cli("apply", "1")
    written = read(root, target)
    assert written.startswith(f"---\n{fields}\n---\n\n" if fields else ("#", "- "))
    assert written.endswith(BAN)
    cli("undo")
    assert read(root, source) == text
    assert not (root / target).exists()


def test_a_small_addition_loads_no_package_whose_budget_is_far_off(inside, cli, monkeypatch):
    root = inside({"AGENTS.md": f"## Git\n\n{BAN}", "api/AGENTS.md": UTC, "web/AGENTS.md": UTC})
    write_patch(root, "1. [ADD] Git → Sign every tag.\n")
    folders, load = set(), state.load
    monkeypatch.setattr(state, "load", lambda agent, site, folder: folders.add(folder) or load(agent, site, folder))
    cli("apply", "1")
    assert folders == {root}


@pytest.mark.parametrize(
    "files",
    [
        budget(len(BAN + UTC) + 10),
        {"api/.codex/config.toml": f"project_doc_max_bytes = {len(BAN + UTC) + 10}\n"},
        {".codex/config.toml": 'project_doc_fallback_filenames = ["TEAM.txt"]\n', "api/TEAM.txt": "x" * 32670},
    ],
    ids=["the root's budget", "its own budget", "a fallback on the way"],
)
def test_an_addition_at_the_root_can_push_out_a_packages_rule(inside, cli, files):
    root = inside({"AGENTS.md": f"## Git\n\n{BAN}", "api/v1/AGENTS.md": UTC, **files})
    write_patch(root, "1. [ADD] Git → Sign every tag.\n")
    assert "push 1 entry of `api/v1/AGENTS.md`" in json.loads(cli("apply", "1", "--json").stdout)["warnings"][0]


def scoped(glob, text=UTC):
    return f'---\npaths: ["{glob}"]\n---\n{text}'


@pytest.mark.parametrize(
    ("source", "target", "severity", "where"),
    [
        ("CLAUDE.md:1", ".claude/rules/js.md", "hint", "for `**/*.js`"),
        ("CLAUDE.md:1", "web/CLAUDE.md", "hint", "when it works in `web/` or below"),
        (".claude/rules/py.md:4", ".claude/rules/js.md", "warning", "for `**/*.js`"),
        ("api/CLAUDE.md:1", "web/CLAUDE.md", "warning", "when it works in `web/` or below"),
    ],
)
def test_a_move_to_another_scope_says_where_the_rule_would_apply(inside, cli, source, target, severity, where):
    files = {"CLAUDE.md": BAN, "api/CLAUDE.md": "- Sign every tag.\n", "api/a.py": "", "web/a.js": ""}
    inside({**files, ".claude/rules/py.md": scoped("*.py"), ".claude/rules/js.md": scoped("*.js", "- Be brief.\n")})
    [found] = said(cli("move", source, "--to", target, "--json"))
    assert found[:2] == (severity, f"Claude Code would load this only {where}.")


@pytest.mark.parametrize(
    ("path", "text", "messages"),
    [
        (".claude/rules/gone.md", scoped("gone/**"), ["This rule's scope matches no file, so it never loads."]),
        (".claude/rules/ignored.md", UTC, ["In a fresh clone: Claude Code would not load this."]),
        (".claude/rules/uncommitted.md", UTC, []),
        ("CLAUDE.local.md", UTC, []),
    ],
)
def test_an_addition_to_a_file_that_never_arrives_says_so(inside, cli, path, text, messages):
    root = inside({"CLAUDE.md": BAN, ".gitignore": "ignored.md\nCLAUDE.local.md\n"}, {path: text})
    write_patch(root, f"1. [ADD] Git → Sign every tag.\n   file: {path}\n")
    assert [message for _, message, _ in said(cli("show", "--json"))] == messages


def with_ruler(text):
    return {".ruler/AGENTS.md": text, "AGENTS.md": f"<!-- Source: .ruler/AGENTS.md -->\n\n{text}"}


@pytest.mark.parametrize("target", [".ruler/AGENTS.md", "AGENTS.md"])
def test_a_move_into_a_source_links_from_the_output(inside, cli, target):
    root = inside({**with_ruler(UTC), "api/CLAUDE.md": "- See [fares](fares.md) and @fares.md\n", "api/fares.md": BAN})
    assert said(cli("move", "api/CLAUDE.md:1", "--to", target, "--json")) == []
    cli("apply", "1")
    assert read(root, ".ruler/AGENTS.md") == f"{UTC}- See [fares](api/fares.md) and @api/fares.md\n"


def test_a_move_out_of_a_source_names_who_loses_it(inside, cli):
    root = inside({**with_ruler(f"{UTC}- See @fares.md\n"), "fares.md": BAN})
    found = said(cli("move", ".ruler/AGENTS.md:2", "--to", ".claude/rules/a.md", "--json"))
    assert "The agents that Ruler writes for would no longer load this." in [message for _, message, _ in found]
    cli("apply", "1")
    assert read(root, ".claude/rules/a.md") == "- See @../../fares.md\n"


def test_a_related_rule_is_listed_from_the_source_alone(inside, cli):
    write_patch(inside(with_ruler(UTC)), "1. [ADD] Time → Show every departure time with its zone.\n")
    [proposal] = json.loads(cli("show", "--json").stdout)
    assert [other["path"] for other in proposal["related"]] == [".ruler/AGENTS.md"]


def test_an_output_that_lags_its_mended_source_needs_only_a_run(inside, cli):
    root = inside({**with_ruler("- Price in `src/a.py`.\n"), "src/a.py": "a = 1\n"})
    git(root, "mv", "src/a.py", "src/prices.py")
    commit(root)
    assert "run alone" not in cli("audit", "--propose", status=1).output
    cli("apply", "all")
    [result] = audit(root, "stale-path").results
    assert result.finding.advice.endswith("so the run alone may be enough.")


def test_a_source_named_agents_md_is_not_a_hidden_file(inside):
    root = inside({".ruler/AGENTS.md": UTC + BAN, "CLAUDE.md": f"<!-- Source: .ruler/AGENTS.md -->\n\n{UTC}"})
    assert not audit(root, "hidden-file").results


def test_no_agent_is_tried_in_a_skills_folder(inside, monkeypatch):
    skill = "---\nname: ship\ndescription: Ships a release.\n---\n\nTag it.\n"
    root = inside({"CLAUDE.md": UTC + BAN + UTC, ".claude/skills/ship/SKILL.md": skill})
    folders, load = set(), state.load
    monkeypatch.setattr(state, "load", lambda agent, site, folder: folders.add(folder) or load(agent, site, folder))
    assert deletions(root) == [("CLAUDE.md", 3)]
    assert folders == {root}
