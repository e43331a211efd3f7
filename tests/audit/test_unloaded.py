"""`context --since` and `audit --since`: what a change did to each agent."""

import json

import pytest

from tests.support import commit, git, snapshot, write

pytestmark = pytest.mark.slow

KEPT = "- Be brief in reviews.\n"
RULE = "- Never edit a [migration](db/README.txt) once it is merged.\n"
TEXT = RULE[2:-1]
SKILL = "---\nname: ship\ndescription: Use when releasing.\n---\n"
FILES = {"AGENTS.md": KEPT + RULE, "CLAUDE.md": "@AGENTS.md\n", "db/README.txt": ""}
LISTS = ("added", "moved", "removed", "unloaded")


@pytest.fixture
def repo(make_repo, monkeypatch):
    root = make_repo(FILES)
    monkeypatch.chdir(root)
    return root


def effect(cli, agent="codex", *more):
    return json.loads(cli("context", "--agent", agent, "--since", "HEAD", "--json", *more).stdout)


def places(found):
    return {name: [(one["path"], one["line"]) for one in found[name]] for name in LISTS if found[name]}


def findings(cli, *arguments):
    arguments = arguments or ("--since", "HEAD")
    found = json.loads(cli("audit", "--fail-on", "never", "--json", *arguments).stdout)["findings"]
    return [one for one in found if one["rule"] == "unloaded-rule"]


def test_the_one_deletion_stands_out_among_moves(cli, repo):
    rules = [f"- Step {number} needs [its tool](tools/t{number}.sh).\n" for number in range(49)]
    write(repo, {"AGENTS.md": "".join((*rules, RULE))})
    commit(repo)
    tokens = effect(cli)["tokens"]
    write(repo, {"AGENTS.md": "Read docs/steps.md first.\n", "docs/steps.md": "".join(rules).replace("(", "(../")})
    untouched = snapshot(repo)
    found = effect(cli)
    assert [len(found[name]) for name in LISTS] == [1, 49, 1, 0]
    assert found["removed"] == [{"path": "AGENTS.md", "line": 50, "text": TEXT, "reworded_as": None}]
    assert (found["tokens_before"], found["tokens_after"]) == (tokens, found["tokens"])
    lines = cli("context", "--agent", "codex", "--since", "HEAD").stdout.splitlines()
    assert lines[2:4] == [f"Removed   AGENTS.md:50  “{TEXT}”", "Moved     49 rules from AGENTS.md to docs/steps.md"]
    assert not findings(cli)
    assert snapshot(repo) == untouched


def test_a_reworded_rule_is_shown_with_its_new_wording(cli, repo):
    write(repo, {"AGENTS.md": KEPT + RULE.replace("once it is merged", "after it is merged to main")})
    found = effect(cli)
    assert places(found) == {"added": [("AGENTS.md", 2)], "removed": [("AGENTS.md", 2)]}
    assert found["removed"][0]["reworded_as"]["text"] == found["added"][0]["text"]
    assert "Rules: 1 reworded." in cli("context", "--agent", "codex", "--since", "HEAD").stdout


@pytest.mark.parametrize(
    ("files", "agent", "place", "reason", "severity"),
    [
        ({"AGENTS.md": KEPT, "docs/db.md": RULE}, "codex", ("docs/db.md", 1), "points to it", "warning"),
        ({"CLAUDE.md": KEPT}, "claude", ("AGENTS.md", 2), "turns off", "hidden-file"),
        (
            {"AGENTS.md": f"{KEPT}\n<!-- {'x' * 33_000} -->\n\n{RULE}"},
            "codex",
            ("AGENTS.md", 5),
            "budget",
            "over-budget",
        ),
        (
            {"AGENTS.md": KEPT, ".claude/skills/ship/SKILL.md": SKILL + RULE},
            "codex",
            (".claude/skills/ship/SKILL.md", 5),
            "not offered",
            "warning",
        ),
        (
            {"AGENTS.md": KEPT, "db/AGENTS.md": RULE, "db/CLAUDE.md": "@AGENTS.md\n"},
            "codex",
            ("db/AGENTS.md", 1),
            "does not look below",
            "hint",
        ),
    ],
)
def test_each_way_of_falling_out_of_reach(cli, repo, files, agent, place, reason, severity):
    write(repo, files)
    [unloaded] = effect(cli, agent)["unloaded"]
    assert (unloaded["path"], unloaded["line"], unloaded["text"]) == (*place, TEXT)
    assert reason in unloaded["reason"]
    found = json.loads(cli("audit", "--fail-on", "never", "--json", "--since", "HEAD").stdout)["findings"]
    said = [one["severity"] if one["rule"] == "unloaded-rule" else one["rule"] for one in found]
    assert [one for one in said if one in ("warning", "hint", "hidden-file", "over-budget")] == [severity]


@pytest.mark.parametrize("lead", ["@docs/db.md\n", "See docs/db.md\n"])
def test_a_removed_import_or_pointer_unloads_its_file(cli, repo, lead):
    write(repo, {"CLAUDE.md": f"@AGENTS.md\n\n{lead}", "docs/db.md": "- Index each key.\n- Name each index.\n"})
    commit(repo)
    write(repo, FILES)
    assert places(effect(cli, "claude"))["unloaded"] == [("docs/db.md", 1), ("docs/db.md", 2)]
    [finding] = findings(cli)
    assert (finding["severity"], finding["path"]) == ("warning", "docs/db.md")
    assert "CLAUDE.md:3 led to it" in finding["evidence"]


def test_dropping_a_pointer_to_what_people_read_is_a_hint(cli, repo):
    write(repo, {"AGENTS.md": KEPT + "- See docs/use.md\n", "README.md": "[Use](docs/use.md)\n", "docs/use.md": RULE})
    commit(repo)
    write(repo, {"AGENTS.md": KEPT})
    assert [one["severity"] for one in findings(cli)] == ["hint"]


@pytest.mark.parametrize(
    "files",
    [
        {"CLAUDE.md": KEPT},
        {"CLAUDE.md": KEPT + "- Guides are in `docs/`.\n", "docs/db.md": RULE},
        {"CLAUDE.md": KEPT, ".tool/db.md": RULE, ".gitignore": "CLAUDE.md\n"},
    ],
    ids=["an older copy", "a named folder", "a generator"],
)
def test_a_loss_that_may_be_meant_is_a_hint(cli, make_repo, monkeypatch, files):
    root = make_repo({"CLAUDE.md": KEPT + RULE, ".windsurfrules": RULE})
    monkeypatch.chdir(root)
    write(root, files)
    if ".gitignore" in files:
        git(root, "rm", "--quiet", "--cached", "CLAUDE.md")
    assert [one["severity"] for one in findings(cli)] == ["hint"]


def test_renaming_the_only_instructions_is_a_warning(cli, make_repo, monkeypatch):
    monkeypatch.chdir(root := make_repo({"AGENTS.md": RULE}))
    git(root, "mv", "AGENTS.md", "RULES.md")
    assert [(one["severity"], one["path"]) for one in findings(cli)] == [("warning", "RULES.md")]


def test_a_pointer_whose_document_is_renamed_or_deleted_is_a_stale_path(cli, repo):
    pointers = "- Before a release, read [Ship](docs/ship.md).\n- For queries, read `docs/db.md`.\n"
    write(repo, {"AGENTS.md": pointers, "docs/ship.md": KEPT, "docs/db.md": RULE})
    commit(repo)
    git(repo, "mv", "docs/ship.md", "docs/release.md")
    git(repo, "rm", "--quiet", "docs/db.md")
    found = json.loads(cli("audit", "--json", "--since", "HEAD", status=1).stdout)["findings"]
    assert sorted(one["line"] for one in found if (one["rule"], one["severity"]) == ("stale-path", "warning")) == [1, 2]


def test_what_git_does_not_keep_is_no_change(cli, make_repo, monkeypatch):
    root = make_repo(
        {"AGENTS.md": "See notes/me.md and @package.json\n", "package.json": "{}\n", ".gitignore": "notes\nCLAUDE*\n"}
    )
    monkeypatch.chdir(root)
    git(root, "config", "core.autocrlf", "true")
    write(root, {"notes/me.md": RULE, "CLAUDE.local.md": KEPT, "AGENTS.md": "See notes/me.md and @package.json\r\n"})
    (root / "CLAUDE.md").symlink_to("AGENTS.md")
    found = effect(cli, "claude")
    assert not places(found)
    assert found["tokens_before"] == found["tokens_after"]


def test_a_link_that_takes_a_copys_place_loses_nothing(cli, make_repo, monkeypatch):
    root = make_repo({"CLAUDE.md": RULE})
    monkeypatch.chdir(root)
    git(root, "mv", "CLAUDE.md", "AGENTS.md")
    (root / "CLAUDE.md").symlink_to("AGENTS.md")
    assert places(effect(cli, "claude")) == {"moved": [("AGENTS.md", 1)]}
    assert places(effect(cli, "codex")) == {"added": [("AGENTS.md", 1)]}


def test_the_warning_is_in_every_format_and_can_be_dismissed(cli, repo):
    write(repo, {"AGENTS.md": KEPT, "docs/db.md": RULE})
    for form in ("text", "sarif", "github", "html", "csv"):
        output = cli("audit", "--since", "HEAD", "--format", form, status=1).stdout
        assert "unloaded-rule" in output
        assert form in ("html", "csv") or ("Codex loads" in output and "Claude Code loads" in output)
    [finding] = findings(cli)
    assert "Codex and Claude Code" in finding["message"]
    cli("dismiss", finding["key"], "--reason", "Retired", "--since", "HEAD")
    cli("audit", "--since", "HEAD")


def test_only_what_is_staged_counts(cli, repo):
    write(repo, {"AGENTS.md": KEPT, "docs/db.md": RULE})
    assert not findings(cli, "--staged")
    git(repo, "add", "--all")
    write(repo, {"AGENTS.md": KEPT + "- See docs/db.md\n"})
    assert [one["path"] for one in findings(cli, "--staged")] == ["docs/db.md"]


def test_a_merge_does_not_answer_for_the_other_side(cli, repo):
    git(repo, "switch", "--quiet", "--create", "other")
    write(repo, {"AGENTS.md": KEPT, "docs/db.md": RULE})
    commit(repo)
    git(repo, "switch", "--quiet", "main")
    git(repo, "merge", "--quiet", "--no-ff", "--no-commit", "other")
    assert not findings(cli, "--staged")


def test_a_bad_start_is_named(cli, repo, make_repo):
    def error(root):
        return cli("context", "--agent", "codex", "--since", "HEAD~1", "--repo", root, status=1).output

    assert "HEAD~1 is not a commit" in error(repo)
    assert "needs git history" in error(make_repo(FILES, "plain", with_git=False))
    commit(repo)
    git(repo.parent, "clone", "--quiet", "--depth", "1", repo.as_uri(), "shallow")
    assert "--unshallow" in error(repo.parent / "shallow")


def numbered(what, count):
    return "".join(f"- {what} {number}.\n" for number in range(count))


def test_a_new_pointer_adds_one_rule_and_not_all_that_its_document_said(cli, repo):
    write(repo, {"docs/old.md": numbered("Old fact", 5)})
    commit(repo)
    write(repo, {"AGENTS.md": f"{KEPT}{RULE}- Read docs/old.md.\n", "docs/old.md": numbered("Old fact", 6)})
    assert places(effect(cli)) == {"added": [("AGENTS.md", 3), ("docs/old.md", 6)]}


def test_a_deleted_line_that_another_file_happened_to_have_is_removed(cli, repo):
    write(repo, {"AGENTS.md": KEPT + RULE + numbered("Rule", 8), "notes.md": RULE})
    commit(repo)
    write(repo, {"AGENTS.md": KEPT, "notes.md": RULE + KEPT})
    assert [len(effect(cli)[name]) for name in LISTS] == [0, 0, 9, 0]
    assert not findings(cli)


@pytest.mark.parametrize(("written", "severity"), [(1, "warning"), (8, "hint")])
def test_a_line_that_two_rewritten_files_share_may_be_chance(cli, repo, written, severity):
    write(repo, {"AGENTS.md": KEPT + RULE + numbered("Rule", 8)})
    commit(repo)
    write(repo, {"AGENTS.md": KEPT, "notes.md": RULE + numbered("Note", written)})
    assert [one["severity"] for one in findings(cli)] == [severity]


def test_a_tree_of_files_is_no_pointer_to_a_folder(cli, repo):
    write(repo, {"AGENTS.md": f"{KEPT}\n```\nsrc/\ndocs/  # Documents\n```\n", "docs/db.md": RULE})
    assert [one["severity"] for one in findings(cli)] == ["warning"]


def test_text_that_one_agent_always_loaded_is_not_excused_by_anothers_pointer(cli, repo):
    write(repo, {"AGENTS.md": "Read CLAUDE.md.\n", "CLAUDE.md": KEPT + RULE})
    commit(repo)
    write(repo, {"CLAUDE.md": KEPT, "docs/db.md": RULE})
    assert [one["severity"] for one in findings(cli)] == ["warning"]


def test_a_page_of_a_site_that_was_only_pointed_to_is_a_hint(cli, repo):
    write(repo, {"AGENTS.md": f"{KEPT}- Update docs/api.md.\n", "docs/api.md": RULE, "mkdocs.yml": "nav: [api.md]\n"})
    commit(repo)
    write(repo, {"AGENTS.md": KEPT})
    assert [one["severity"] for one in findings(cli)] == ["hint"]


def test_text_that_left_a_template_is_a_hint(cli, repo):
    write(repo, {"templates/en/CLAUDE.md": numbered("Sample", 3)})
    commit(repo)
    (repo / "templates/en/CLAUDE.md").rename(repo / "templates/en/rules.md")
    assert [one["severity"] for one in findings(cli)] == ["hint"]
