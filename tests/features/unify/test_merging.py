"""How the merged files read."""

import pytest

from tests.features.unify.support import COPILOT, texts_after

IMPORT = "@AGENTS.md\n"


@pytest.fixture
def merged(make_repo):
    def run(agents, claude, **others):
        after, found = texts_after(make_repo({"AGENTS.md": agents, "CLAUDE.md": claude, **others}))
        assert all("generated" in note.text or "import" in note.text for note in found.notes)
        return after.get("AGENTS.md", agents), after.get("CLAUDE.md", claude), found.questions

    return run


@pytest.mark.parametrize(
    ("agents", "claude", "expected"),
    [
        pytest.param(
            "# Mill\n\n## Testing Guidelines\n\n* Weigh the flour.\n\n## Doors\n\n* Lock up.\n",
            "## 🧪 Testing\n\n- Sift the bran.\n\n## Sacks\n\nStack them dry.\n",
            "# Mill\n\n## Testing Guidelines\n\n* Weigh the flour.\n* Sift the bran.\n\n## Doors\n\n* Lock up.\n"
            "\n## Sacks\n\nStack them dry.\n",
            id="headings",
        ),
        pytest.param(
            "## A\n\n- Weigh the flour.\n- Lock up.\n",
            "## A\n\n- **Weigh** the flour\n- Sift the bran.\n- Lock up.\n",
            "## A\n\n- Weigh the flour.\n- Sift the bran.\n- Lock up.\n",
            id="between",
        ),
        pytest.param(
            "- Sacks\n    - Stack them dry.\n",
            "- Sacks\n  - Stack them dry.\n  - Count each\n    morning.\n",
            "- Sacks\n    - Stack them dry.\n    - Count each\n      morning.\n",
            id="nested",
        ),
        pytest.param("- Sacks\n", "-   Sacks\n    - Count them.\n", "- Sacks\n  - Count them.\n", id="first child"),
        pytest.param(
            "| Bin | Grain |\n|---|---|\n| one | rye |\n",
            "| Bin | Grain |\n|--|--|\n| one | rye |\n| two | oats |\n",
            "| Bin | Grain |\n|---|---|\n| one | rye |\n| two | oats |\n",
            id="rows",
        ),
        pytest.param(
            "## A\n\nNever:\n\n- Smoke indoors.\n",
            "## A\n\n- Sweep the floor.\n",
            "## A\n\n- Sweep the floor.\n\nNever:\n\n- Smoke indoors.\n",
            id="not under a ban",
        ),
        pytest.param(
            "## Start\n\n1. Open the sluice.\n2. Lift the stone.\n",
            "## Start\n\n1. Open the sluice.\n1. Lift the stone.\n1. Pour grain.\n",
            "## Start\n\n1. Open the sluice.\n2. Lift the stone.\n3. Pour grain.\n",
            id="steps",
        ),
        pytest.param(
            "1. Open the sluice.\n2. Pour grain.\n   - Slowly.\n3. Sweep up.\n\nDone.\n",
            "1. Open the sluice.\n2. Lift the stone.\n3. Pour grain.\n4. Sweep up.\n",
            "1. Open the sluice.\n2. Lift the stone.\n3. Pour grain.\n   - Slowly.\n4. Sweep up.\n\nDone.\n",
            id="renumbered",
        ),
        pytest.param(
            "# Mill\n\n- Lock up.\n",
            "Testing\n=======\n\nRun:\n```sh\n# all\nmake check\n```\n\n## Slow ones\n\n"
            "> One.\n>\n> Two.\n\n# Sacks\n\nDry.\n",
            "# Mill\n\n- Lock up.\n\n## Testing\n\nRun:\n```sh\n# all\nmake check\n```\n\n### Slow ones\n\n"
            "> One.\n>\n> Two.\n\n## Sacks\n\nDry.\n",
            id="levels",
        ),
        pytest.param(
            "## Frontend\n\n- Run the linter.\n",
            "## Backend\n\n- Run the linter.\n",
            "## Frontend\n\n- Run the linter.\n\n## Backend\n\n- Run the linter.\n",
            id="another scope",
        ),
        pytest.param(
            "## Sacks\n\n- Stack them dry.\n- Count them.\n",
            "## Storage\n\n- Stack them dry.\n- Count them.\n- Mend holes.\n",
            "## Sacks\n\n- Stack them dry.\n- Count them.\n- Mend holes.\n",
            id="renamed",
        ),
        pytest.param(
            "- Lock up.\n\n<!-- kit:start -->\n## Kit\n\n- Use the kit.\n<!-- kit:end -->\n",
            "## Sacks\n\n<details>\n<summary>More</summary>\n\nDry.\n\n</details>\n",
            "- Lock up.\n\n## Sacks\n\n<details>\n<summary>More</summary>\n\nDry.\n\n</details>\n"
            "\n<!-- kit:start -->\n## Kit\n\n- Use the kit.\n<!-- kit:end -->\n",
            id="above generated text",
        ),
        pytest.param("# Mill\n\nSee [CLAUDE.md](CLAUDE.md).\n", "- Lock up.\n", "# Mill\n\n- Lock up.\n", id="pointer"),
        pytest.param("@CLAUDE.md\n", "- Lock up.\n", "- Lock up.\n", id="import"),
    ],
)
def test_the_source_gets_each_part_where_it_belongs(merged, agents, claude, expected):
    assert merged(agents, claude) == (expected, IMPORT, ())


@pytest.mark.parametrize(
    "own",
    [
        "This file provides guidance to Claude Code when working here.\n",
        "## Claude Code\n\n- Be brief.\n",
        "## Habits\n\n- Track work with TodoWrite.\n",
        "## Hooks\n\nClaude runs these.\n\nThey are quick.\n",
        "## Review\n\n1. Read the diff.\n2. Ask a subagent.\n",
        "## Commits\n\nWait for the word.\n\nOnly then may Claude commit.\n\nNo exceptions.\n",
        "## Chaos\n\nIt means:\n\n- That Claude forgot.\n- That work stops.\n",
        "- Keep CLAUDE.md short.\n",
        "@README.md\n",
        f"- The key is ghp_{'a1B2c3D4e5F6' * 3}\n",
        "<!-- kit:start -->\n## Kit\n\n- Use the kit.\n<!-- kit:end -->\n",
    ],
)
def test_text_for_one_agent_stays(merged, own):
    agents, claude, _ = merged("- Lock up.\n", f"# Mill\n\n{own}\n## Sacks\n\n- Dry them.\n", **{"README.md": "Hi\n"})
    assert agents == "- Lock up.\n\n## Sacks\n\n- Dry them.\n"
    assert claude == f"# Mill\n\n{IMPORT}\n{own}"


def test_an_agent_that_the_project_is_about_is_not_its_reader(merged):
    claude = "- The app starts Claude Code in a pane.\n- Claude should be brief.\n"
    agents, claude, _ = merged("- Lock up.\n", claude, **{"README.md": "A front end for Claude Code. " * 5})
    assert (agents, claude) == (
        "- Lock up.\n- The app starts Claude Code in a pane.\n",
        f"{IMPORT}\n- Claude should be brief.\n",
    )


def test_many_mentions_show_a_subject_too(merged):
    panes = "".join(f"- Pane{number} shows Claude.\n" for number in range(12))
    assert merged("- Lock up.\n", f"{panes}- Use plan mode.\n")[:2] == (
        f"- Lock up.\n{panes}",
        f"{IMPORT}\n- Use plan mode.\n",
    )


@pytest.mark.parametrize(
    ("ours", "theirs", "contradicts"),
    [
        ("- Use pnpm.\n", "- Install dependencies with npm.\n", True),
        ("- ✅ Default exports\n", "- ❌ Default exports\n", True),
        ("- Never push to main.\n", "- Do not push to main.\n", False),
        ("- **Sacks**: jute\n", "- **Sacks**: paper or cloth\n", False),
        ("```\nmill grind --fine rye oats\n```\n", "```\nmill grind --coarse rye oats\n```\n", False),
    ],
)
def test_a_differing_rule_stays_and_is_asked_about(merged, ours, theirs, contradicts):
    agents, claude, (question,) = merged(f"## A\n\n{ours}", f"## A\n\n{theirs}")
    assert (agents, claude) == (f"## A\n\n{ours}", f"{IMPORT}\n## A\n\n{theirs}")
    assert (question.contradicts, question.draft.other.path) == (contradicts, "CLAUDE.md")


@pytest.mark.parametrize(
    "steps", ["1. Bump the version.\n2. Tag it.\n3. Publish.\n", "1. Publish.\n2. Run the tests.\n", "1. Tag it.\n"]
)
def test_two_procedures_are_never_spliced(merged, steps):
    ours = "## Release\n\n1. Run the tests.\n2. Publish.\n"
    agents, claude, questions = merged(ours, f"## Release\n\n{steps}")
    assert (agents, claude) == (ours, f"{IMPORT}\n## Release\n\n{steps}")
    assert [(one.title, one.draft) for one in questions] == [("Their lists of steps differ", None)]


def test_a_differing_row_goes_beside_the_other(merged):
    table = "| Bin | Grain |\n|---|---|\n| one | {} |\n| two | oats |\n"
    agents, claude, (question,) = merged(table.format("rye"), table.format("spelt"))
    assert (agents, claude) == (table.format("rye |\n| one | spelt"), IMPORT)
    assert question.draft.other.path == "AGENTS.md"


def test_the_same_words_as_a_ban_are_no_copy(merged):
    _, claude, (question,) = merged("## Do\n\n- Use mocks.\n", "## Don't\n\n- Use mocks.\n")
    assert claude == f"{IMPORT}\n## Don't\n\n- Use mocks.\n"
    assert (question.contradicts, question.draft) == (True, None)


def test_links_lead_to_the_same_files(make_repo):
    files = {"AGENTS.md": "- See [bins](docs/bins.txt).\n", "docs/bins.txt": "", "docs/map.png": ""}
    after, _ = texts_after(make_repo(files | {COPILOT: "- See [bins](../docs/bins.txt).\n- ![Map](../docs/map.png)\n"}))
    assert after == {
        "AGENTS.md": "- See [bins](docs/bins.txt).\n- ![Map](docs/map.png)\n",
        COPILOT: "Read [AGENTS.md](../AGENTS.md) for the rules that Copilot shares with other agents.\n",
    }
