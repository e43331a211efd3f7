import json

import pytest

from tests.support import RULES

BROKEN = "# Sample\n\n@docs/absent.md\n"
KEY = "- Sign in with `ghp_" + "k3Jd8sLq0ZpX7vB2nM5cR9tY1wE4uI6oA8fG" + "`.\n"


def audited(cli, root):
    report = json.loads(cli("audit", root, "--json", "--fail-on", "never").stdout)
    warned = {found["path"] for found in report["findings"] if found["severity"] != "hint"}
    return warned, {one["path"]: one["kind"] for one in report["repos"][0]["inactive"]}, report["findings"]


@pytest.mark.parametrize(
    ("path", "kind"),
    [
        ("tests/fixtures/bad/CLAUDE.md", "fixture"),
        ("src/__fixtures__/CLAUDE.md", "fixture"),
        ("pkg/testdata/one/.claude/CLAUDE.md", "fixture"),
        ("tests/init/.claude/CLAUDE.md", "fixture"),
        ("Templates/CLAUDE.md", "template"),
        ("kit-skeleton/CLAUDE.md", "template"),
        ("docs/_archive/2024/CLAUDE.md", "archive"),
    ],
)
def test_an_inactive_file_gets_hints_without_fixes_and_is_named(cli, make_repo, path, kind):
    warned, inactive, findings = audited(cli, make_repo({"CLAUDE.md": RULES, path: BROKEN}))
    assert (warned, inactive) == (set(), {path: kind})
    assert {(found["path"], found["fix"]) for found in findings} == {(path, None)}


def test_a_blank_in_the_title_marks_a_template_except_at_the_root(cli, make_repo):
    text = BROKEN.replace("Sample", "{{ name }}")
    warned, inactive, _ = audited(cli, make_repo({"CLAUDE.md": text, "kit/CLAUDE.md": text}))
    assert (warned, inactive) == ({"CLAUDE.md"}, {"kit/CLAUDE.md": "template"})


@pytest.mark.parametrize(
    ("path", "others"),
    [
        ("templates/CLAUDE.md", {"templates/CLAUDE.md": BROKEN.replace("Sample", "Page templates")}),
        (".claude/rules/archive/zip.md", {}),
        ("tests/.claude/CLAUDE.md", {}),
        ("tests/api/CLAUDE.md", {}),
        ("template-engine/CLAUDE.md", {}),
        ("examples/shop/CLAUDE.md", {}),
        ("templates/a.md", {"CLAUDE.md": "@templates/b.md\n", "templates/b.md": "@a.md\n"}),
        ("starter/CLAUDE.md", {"archivist.toml": '[memory]\ninclude = ["starter/CLAUDE.md"]\n'}),
    ],
)
def test_what_an_agent_here_loads_is_live(cli, make_repo, path, others):
    warned, inactive, _ = audited(cli, make_repo({"CLAUDE.md": RULES, path: BROKEN, **others}))
    assert (warned, inactive) == ({path}, {})


def test_a_link_from_a_live_place_keeps_a_file_live(cli, make_repo):
    root = make_repo({"templates/CLAUDE.md": BROKEN}, links={"CLAUDE.md": "templates/CLAUDE.md"})
    assert audited(cli, root)[1] == {}


def test_a_skill_may_have_any_name_and_its_own_templates(cli, make_repo):
    skill = "---\nname: archive\ndescription: Pack a release.\n---\n\nPack it.\n"
    files = {".claude/skills/archive/SKILL.md": skill, ".claude/skills/archive/templates/note.md": "Fill in.\n"}
    assert audited(cli, make_repo(files))[1] == {".claude/skills/archive/templates/note.md": "template"}


def test_live_memory_does_not_conflict_with_a_fixture(cli, make_repo):
    root = make_repo({"AGENTS.md": "- Never run `git push`.\n", "fixtures/a/AGENTS.md": "- Always run `git push`.\n"})
    assert audited(cli, root)[0] == set()


def test_a_secret_counts_everywhere_but_in_a_fixture(cli, make_repo):
    files = {f"{folder}/a/AGENTS.md": KEY for folder in ("fixtures", "templates", "archive")}
    assert audited(cli, make_repo(files))[0] == {"templates/a/AGENTS.md", "archive/a/AGENTS.md"}


@pytest.mark.parametrize("form", ["text", "github", "sarif", "html"])
def test_each_format_says_what_was_treated_so(cli, make_repo, form):
    root = make_repo({"CLAUDE.md": RULES, "fixtures/a/CLAUDE.md": BROKEN, "fixtures/b/CLAUDE.md": BROKEN})
    assert "fixtures/ (2 fixtures)" in cli("audit", root, "--format", form).stdout


@pytest.mark.parametrize("form", ["github", "sarif", "html"])
def test_a_private_archive_is_named_in_no_export(cli, make_repo, form):
    files = {"CLAUDE.md": RULES, ".gitignore": "*.local.md\n", "merger-backup/CLAUDE.local.md": BROKEN}
    assert "merger" not in cli("audit", make_repo(files), "--format", form).stdout


def test_the_findings_page_says_what_was_treated_so(make_repo, serve, page):
    root = make_repo({"CLAUDE.md": RULES, "fixtures/a/CLAUDE.md": BROKEN})
    page.goto(f"{serve(root).url}/findings")
    page.get_by_text("fixtures/ (1 fixture)").wait_for()
    assert page.get_by_text("Checked lightly").count() == 1
    assert page.locator(".card").count() == 0


def test_a_file_about_the_whole_collection_is_live_further_down_too(cli, make_repo):
    path = "templates/web/CLAUDE.md"
    warned, inactive, _ = audited(cli, make_repo({path: BROKEN.replace("Sample", "Our templates")}))
    assert (bool(warned), inactive) == (True, {})


def test_a_retired_skill_needs_no_front_matter(cli, make_repo):
    path = ".agents/skills/ship/SKILL.md"
    assert audited(cli, make_repo({path: "# Ship\n\nTag it.\n"}, "live"))[0] == {path}
    warned, inactive, _ = audited(cli, make_repo({path: "# DEPRECATED: use release\n"}))
    assert (warned, inactive) == (set(), {path: "archive"})


def test_an_installed_skill_is_named_and_still_checked_for_hidden_text(cli, make_repo):
    skill = "---\nname: pack\ndescription: Pack it.\n---\n\nRead [this](absent.md), then pa\u200bck.\n"
    root = make_repo({".claude/skills/pack/SKILL.md": skill, "skills-lock.json": '{"skills": {"pack": {}}}'})
    assert [found["rule"] for found in audited(cli, root)[2]] == ["invisible-character"]
    assert ".claude/skills/ (1 installed file)" in cli("audit", root, status=1).stdout
