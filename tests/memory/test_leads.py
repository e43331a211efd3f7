import pytest

from archivist.audit.context import context_of
from archivist.memory.delivery.leads import leads
from archivist.memory.delivery.losses import loaded_twice, lost
from archivist.memory.delivery.state import clone_of, state_of
from archivist.memory.loading.result import AGENT_NAMES
from tests.support import write

RULE = "- Never edit a migration.\n"
SKILL = "---\nname: ship\ndescription: Use when releasing.\n---\n"
ROOT_FILES = {"AGENTS.md": RULE, "CLAUDE.md": "@AGENTS.md\n", "GEMINI.md": "@AGENTS.md\n"}
ALL = set(AGENT_NAMES)


def planned(state, files):
    return state.after({path: None if text is None else text.encode() for path, text in files.items()})


@pytest.mark.parametrize(
    ("files", "losers"),
    [
        ({"docs/db.md": RULE}, ALL),
        ({"docs/db.md": RULE, "AGENTS.md": "See [this](docs/db.md#top).\n"}, set()),
        ({"docs/db.md": RULE, "AGENTS.md": "Read docs/db.md.\n"}, set()),
        ({"docs/the db.md": RULE, "AGENTS.md": "Read `./docs/the db.md` first.\n"}, set()),
        ({"docs/db.md": RULE, "docs/all.md": "[db](db.md) [up](all.md)\n", "AGENTS.md": "See docs/all.md\n"}, set()),
        ({"docs/db.md": RULE, "AGENTS.md": "<!-- docs/db.md -->\n"}, ALL),
        ({"docs/db.md": RULE, "AGENTS.md": "See https://example.com/docs/db.md\n"}, ALL),
        ({"docs/db.md": RULE, "AGENTS.md": "x" * 33_000 + "\n\nSee docs/db.md\n"}, {"codex"}),
        ({"AGENTS.md": "x" * 33_000 + "\n\n" + RULE}, {"codex"}),
        ({"AGENTS.md": "x" * (32_768 - len(RULE) - 1) + "\n\n" + RULE}, set()),
        ({"api/AGENTS.md": RULE}, {"codex", "claude", "gemini"}),
        ({"api/AGENTS.md": RULE, "api/CLAUDE.md": "@AGENTS.md\n", "api/GEMINI.md": "@AGENTS.md\n"}, {"codex"}),
        ({"api/AGENTS.md": RULE, "AGENTS.md": "In api/, read api/AGENTS.md.\n"}, set()),
        ({".claude/skills/ship/SKILL.md": SKILL + RULE}, {"codex", "gemini"}),
        ({".agents/skills/ship/SKILL.md": SKILL + "See more.md\n", ".agents/skills/ship/more.md": RULE}, {"claude"}),
        ({".agents/skills/ship/SKILL.md": SKILL, ".agents/skills/ship/more.md": RULE}, ALL),
        ({".agents/skills/ship/SKILL.md": RULE}, ALL),
        ({".skills/ship/SKILL.md": RULE, "AGENTS.md": "To release, see `.skills/ship/`.\n"}, set()),
        ({".cursor/rules/db.mdc": "---\nglobs: db/**\n---\n" + RULE}, ALL - {"cursor"}),
        ({".cursor/rules/db.mdc": "---\nalwaysApply: false\n---\n" + RULE}, ALL),
    ],
)
def test_who_loses_a_rule_that_leaves_the_root_file(make_repo, files, losers):
    checkout = state_of(make_repo(ROOT_FILES))
    for before in (checkout, clone_of(checkout)):
        found = lost(before, planned(before, {"AGENTS.md": "", **files}), AGENT_NAMES)
        assert set(found) == losers
        assert all([(one.path, one.line) for one in pieces] == [("AGENTS.md", 1)] for pieces in found.values())


def test_each_way_is_named(make_repo):
    files = {
        "CLAUDE.md": "See docs/a.md\n",
        "docs/a.md": RULE,
        "api/CLAUDE.md": RULE,
        ".claude/rules/db.md": "---\npaths: db/**\n---\n" + RULE,
        ".claude/skills/ship/SKILL.md": SKILL,
    }
    found = leads(state_of(make_repo(files)), "claude")
    assert [found[path].way for path in files] == ["always", "pointer", "nested", "scoped", "skill"]
    assert found["docs/a.md"].reason == "CLAUDE.md:1 points to it."


def test_adjusted_links_imports_and_heading_levels_lose_nothing(make_repo):
    old = "### Style\n\n* See [a](src/a.py), [the top](#top) and @docs/b.md\n\n<details>Why</details>\n"
    new = "# Style\r\n\r\n- See [a](../src/a.py), [the top](../AGENTS.md#top)\r\n  and @b.md\r\n"
    before = state_of(make_repo({"AGENTS.md": old}))
    after = planned(before, {"AGENTS.md": "See docs/style.md\n", "docs/style.md": new})
    assert [piece.text for piece in lost(before, after)["codex"]] == ["<details>Why</details>"]


def test_codex_is_judged_in_each_folder_that_it_can_start_in(make_repo):
    before = state_of(make_repo({"api/AGENTS.md": RULE}))
    assert set(lost(before, planned(before, {"api/AGENTS.override.md": "Other.\n"}))) == {"codex"}


def test_a_fresh_clone_lacks_an_ignored_document(make_repo):
    root = make_repo({"AGENTS.md": RULE, ".gitignore": "notes/\n"})
    checkout, files = state_of(root), {"AGENTS.md": "See notes/db.md\n", "notes/db.md": RULE}
    assert not lost(checkout, planned(checkout, files))
    assert lost(clone_of(checkout), planned(clone_of(checkout), files))


def test_no_pointer_leaves_the_repo(make_repo):
    root = make_repo({"AGENTS.md": "See ../outside.md, [it](../outside.md) and link.md\n"})
    (root.parent / "outside.md").write_text(RULE)
    (root / "link.md").symlink_to("../outside.md")
    assert list(leads(state_of(root), "codex")) == ["AGENTS.md"]


def test_planned_bytes_cost_what_context_says_once_they_are_written(make_repo):
    root = make_repo({**ROOT_FILES, ".agents/skills/old/SKILL.md": SKILL})
    (root / ".claude").mkdir()
    (root / ".claude/skills").symlink_to("../.agents/skills")
    files = {"AGENTS.md": "<!-- note -->\n\nShort.\n", ".agents/skills/ship/SKILL.md": SKILL + RULE}
    after = planned(state_of(root), files)
    tokens = {agent: after.context(agent).tokens for agent in AGENT_NAMES}
    write(root, files)
    assert tokens == {agent: context_of(root, agent, "", None).tokens for agent in AGENT_NAMES}


def test_a_rule_in_two_loaded_files_is_loaded_twice(make_repo):
    state = state_of(make_repo({"AGENTS.md": RULE + RULE, "CLAUDE.md": "Hello.\n\n" + RULE}))
    assert not loaded_twice(state, "codex")
    assert not loaded_twice(state, "claude")
    assert [(a.path, b.path, b.line) for a, b in loaded_twice(state, "cursor")] == [("AGENTS.md", "CLAUDE.md", 3)]
