"""What is taken for what, and where it is sent."""

import pytest

from tests.features.slim.samples import BOARD, guide, moves, slim, table
from tests.support import read

INVENTORY = "".join(f"- **Part {n}**: the module for the screen that has number {n}\n" for n in range(14))
STYLE = "".join(f"- Keep component number {n} free of any state of its own.\n" for n in range(10))
CODE = {"web/a.vue": "", "web/package.json": "{}", "api/a.go": "", "api/b.go": ""}


def slimmed(enter, cli, text, **others):
    root = enter({"AGENTS.md": text, **others})
    slim(cli)
    cli("apply", "all")
    return read(root)


@pytest.mark.parametrize(
    "staying",
    [
        "- Never import the billing module from a view.\n",
        "- **Cache**: it must be cleared after a deploy\n",
        "- Run the generator after a change to a module.\n",
        "\nDon't edit the client by hand.\n\nThis is because the build writes it anew.\n",
        "\nAlways start it like this:\n\n```sh\nmake run\n```\n",
        "\nCommon mistakes:\n\n- A view that holds state\n- A model with two names\n",
    ],
)
def test_orders_stay_inside_reference_with_their_reasons_and_samples(enter, cli, staying):
    text = slimmed(enter, cli, guide(("Modules", INVENTORY + staying)))
    assert staying.strip() in text
    assert "Part 3" not in text


@pytest.mark.parametrize(
    ("title", "item", "ban", "pointer"),
    [
        (
            "项目结构",
            "- `模块{}`：负责处理用户界面以及相关的数据展示\n",
            "- 不要直接修改生成的文件。\n",
            "需要查找代码位置或了解各部分的关系时，请阅读 `docs/agents/architecture.md`。",
        ),
        (
            "用語",
            "- `用語{}`：画面とそのデータの表示についての説明です\n",
            "- 生成されたファイルを編集しないでください。\n",
            "用語の詳細が必要なときは、`docs/agents/reference.md` を読むこと。",
        ),
        (
            "Begriffe",
            "- `Begriff{}`: bezeichnet einen Teil der Oberfläche samt Daten\n",
            "- Generierte Dateien niemals von Hand ändern.\n",
            "read `docs/agents/reference.md`.",
        ),
    ],
)
def test_other_languages(enter, cli, title, item, ban, pointer):
    text = slimmed(enter, cli, f"# X\n\n## {title}\n\n" + "".join(map(item.format, range(12))) + ban)
    assert ban in text
    assert pointer in text
    assert item.format(3) not in text


def test_related_sections_share_a_document_and_a_pointer(enter, cli):
    text = slimmed(enter, cli, guide(("Tech Stack", table("tool")), ("Rules", STYLE), ("Key Files", table("file"))))
    assert text.count("docs/agents/") == 1
    assert "read `docs/agents/architecture.md` (tech stack, key files).\n" in text


def test_a_subsection_keeps_its_parent_and_the_pointer_stands_above_what_stays(enter, cli):
    parts = f"### Rules\n\n{STYLE}\n### Fixtures\n\n{table('fixture')}\n### Mocks\n\n{table('mock')}"
    root = enter({"AGENTS.md": guide(("Billing tests", parts))})
    slim(cli)
    cli("apply", "all")
    assert "## Billing tests\n\nBefore you write or run tests, read `docs/agents/testing.md` (fixtures" in read(root)
    assert "## Billing tests\n\n### Fixtures\n" in read(root, "docs/agents/testing.md")


def test_commands_principles_and_an_index_of_documents_stay(enter, cli):
    commands = "```sh\n" + "".join(f"make target{n}  # what is done by target {n}\n" for n in range(15)) + "```\n"
    principles = "".join(f"{n}. Keep module number {n} small, and give it one job.\n" for n in range(1, 15))
    index = "| File | When |\n|---|---|\n" + "| [Tax](notes/tax.md) | Before any work on prices |\n" * 14
    text = guide(("Commands", commands), ("Principles", principles), ("Knowledge", index))
    enter({"AGENTS.md": text, "notes/tax.md": "Round down.\n"})
    assert moves(slim(cli)) == {}


@pytest.mark.parametrize(
    ("others", "path"),
    [
        ({}, "docs/agents/api.md"),
        ({"docs/agents/API.md": "Ours.\n"}, "docs/agents/api-notes.md"),
        ({"mkdocs.yml": "", "docs/a.md": ""}, "agent-docs/api.md"),
        ({"docs/.vitepress/config.ts": ""}, "agent-docs/api.md"),
        ({"docs/index.html": ""}, "agent-docs/api.md"),
        ({".gitignore": "docs/\n"}, "agent-docs/api.md"),
        ({"docs": "A file.\n"}, "agent-docs/api.md"),
        ({"_config.yml": ""}, ".agents/docs/api.md"),
        ({"ai_docs/tax.md": "Round down.\n"}, "ai_docs/api.md"),
        ({"ai_docs/tax.md": "Round down.\n", "ai_docs/model.py": ""}, "docs/agents/api.md"),
    ],
)
def test_documents_keep_out_of_sites_ignored_folders_and_others_files(enter, cli, others, path):
    enter({"AGENTS.md": guide(("Tax", "See ai_docs/tax.md first.\n"), ("API", table("route"))), **others})
    assert moves(slim(cli)) == {"API": path}


@pytest.mark.parametrize(
    ("name", "title", "others", "path"),
    [
        ("AGENTS.md", "Web", {}, "web/AGENTS.md"),
        ("CLAUDE.md", "Web", {}, "web/CLAUDE.md"),
        ("GEMINI.md", "Views in `web/`", {}, "web/GEMINI.md"),
        ("CLAUDE.md", "Web", {"web/docusaurus.config.js": ""}, ".claude/rules/web.md"),
        ("CLAUDE.md", "Vue", {}, ".claude/rules/vue.md"),
        ("CLAUDE.md", "Vue", {".gitignore": ".claude/\n"}, "docs/agents/vue.md"),
        (".github/copilot-instructions.md", "Vue", {}, ".github/instructions/vue.instructions.md"),
        ("AGENTS.md", "Vue", {}, "docs/agents/vue.md"),
        ("AGENTS.md", "Rust", {}, None),
        ("AGENTS.md", "Web issues", {}, None),
        ("AGENTS.md", "Go", {"api/c.go": ""}, None),
    ],
)
def test_a_scope_takes_the_form_that_the_repos_agents_load(enter, cli, name, title, others, path):
    enter({name: guide((title, STYLE)), **CODE, **others})
    assert moves(slim(cli)).get(title) == path


def test_the_paths_that_a_section_names_can_scope_it_and_its_bans_stay(enter, cli):
    text = STYLE + "- Start from `web/a.vue`, `web/b.vue` or `web/package.json`.\n- Never use jQuery.\n"
    root = enter({"AGENTS.md": guide(("Screens", text)), **CODE, "web/b.vue": ""})
    assert moves(slim(cli)) == {"Screens": "web/AGENTS.md"}
    cli("apply", "all")
    assert "- Never use jQuery.\n" in read(root)


def test_a_skill_goes_where_its_agent_looks_and_is_named_for_its_purpose(enter, cli):
    steps = BOARD["AGENTS.md"].partition("## Adding a service\n\n")[2]
    root = enter({"CLAUDE.md": guide(("Onboarding a Service", f"### Steps\n\n{steps}"))})
    path = ".claude/skills/onboarding-service/SKILL.md"
    assert moves(slim(cli)) == {"Steps": path}
    cli("apply", "all")
    assert read(root, path).startswith(
        "---\nname: onboarding-service\n"
        "description: The steps to follow in this repo. Use when a task involves onboarding a service.\n---\n"
    )
