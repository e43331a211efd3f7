"""What a card says of a weak entry, and of one that belongs in a narrower file."""

import json
import shlex

import pytest

from archivist.features.agents.mcp.tools import batch_reply
from archivist.inbox.proposals import show_batch
from tests.support import read, snapshot

RULES = "# Shop\n\n## Style\n\n- Format with ruff\n"
CODE = {"web/app.ts": "1\n", "web/ui/button.ts": "1\n", "api/app.py": "1\n"}
FOR_WEB = "In `web/`, use named exports"


@pytest.fixture
def enter(make_repo, monkeypatch):
    def make(files):
        root = make_repo(CODE | files)
        monkeypatch.chdir(root)
        return root

    return make


def propose(cli, text, path="AGENTS.md", **fields):
    item = {"kind": "ADD", "path": path, "section": "Style", "new": text, **fields}
    return json.loads(cli("propose", "--json", input=json.dumps([item])).stdout)[0]


def rules_of(item):
    return [finding["rule"] for finding in item["findings"]]


def suggested(output, label):
    return shlex.split(output.partition(f"{label}: archivist ")[2].splitlines()[0])


@pytest.mark.parametrize(
    ("text", "path", "rules"),
    [
        ("Write clean code", "AGENTS.md", ["platitude"]),
        ("Fixed the login bug today", "AGENTS.md", ["diary"]),
        ("Fixed the login bug today", "HANDOFF.md", []),
        ("Fixed the login bug today", "MEMORY.md", []),
        ("The data is in /Users/ana/data", "AGENTS.md", ["personal-path"]),
        ("The data is in C:\\Users\\john\\data", "AGENTS.md", ["personal-path"]),
        ("The data is in /mnt/c/Users/ana/data", "AGENTS.md", ["personal-path"]),
        ("数据位于/home/ana/data", "AGENTS.md", ["personal-path"]),
        ("The data is in /Users/ana/data", "CLAUDE.local.md", []),
        ("CI checks out to /home/runner/work", "AGENTS.md", []),
        ("After login, redirect to /home/feed", "AGENTS.md", []),
        ("Never hardcode a path such as /Users/ana/data", "AGENTS.md", []),
    ],
)
def test_cautions(enter, cli, text, path, rules):
    enter({"AGENTS.md": RULES, "CLAUDE.md": "@AGENTS.md\n"})
    assert [rule for rule in rules_of(propose(cli, text, path)) if rule != "unloaded"] == rules


def test_a_change_is_not_blamed_for_what_the_entry_already_had(enter, cli):
    enter({"AGENTS.md": RULES + "- Logs are in /Users/ana/logs\n"})
    assert not rules_of(propose(cli, "Logs are in /Users/ana/log", kind="MOD", old="Logs are in /Users/ana/logs"))
    assert rules_of(propose(cli, "Write clean code", kind="MOD", old="Format with ruff")) == ["platitude"]


def test_the_suggested_command_leaves_out_warnings_but_not_hints(enter, cli):
    root = enter({"AGENTS.md": RULES})
    texts = ("Write clean code", "Squash before merging", "Fixed the login bug today", FOR_WEB)
    output = cli("propose", input="".join(f"[ADD] Style -> {text}\n" for text in texts)).stdout
    assert "Left out for a warning: 1,3." in output
    assert "Name the command" in output
    cli(*suggested(cli("show").stdout, "To accept"))
    assert [text in read(root) for text in texts] == [False, True, False, True]
    cli("apply", "1")
    assert texts[0] in read(root)


def test_the_agent_is_told_how_to_do_better(enter, cli):
    root = enter({"AGENTS.md": RULES})
    cli("propose", input=f"[ADD] Style -> 遵循最佳实践\n[ADD] Style -> {FOR_WEB}")
    vague, narrow = (item["findings"][0]["advice"] for item in batch_reply(show_batch(root))["proposals"])
    assert "Name the command" in vague
    assert "web/AGENTS.md" in narrow


SCOPED_RULE = '---\npaths:\n  - "web/**"\n---\n\n- Test with vitest\n'


@pytest.mark.parametrize(
    ("files", "text", "path"),
    [
        ({"AGENTS.md": RULES}, FOR_WEB, "web/AGENTS.md"),
        ({"CLAUDE.md": RULES}, FOR_WEB, "web/CLAUDE.md"),
        ({"CLAUDE.md": RULES, ".claude/rules/web.md": SCOPED_RULE}, FOR_WEB, ".claude/rules/web.md"),
        ({"CLAUDE.md": RULES, ".claude/rules/web.md": SCOPED_RULE.replace("**", "*.css")}, FOR_WEB, "web/CLAUDE.md"),
        (
            {"AGENTS.md": RULES, "CLAUDE.md": "@AGENTS.md\n", ".claude/rules/web.md": SCOPED_RULE},
            FOR_WEB,
            "web/AGENTS.md",
        ),
        ({"AGENTS.md": RULES, "web/AGENTS.md": "- Test with vitest\n"}, "In `web/ui/`, use tabs", "web/AGENTS.md"),
        ({"AGENTS.md": RULES}, "在 `web/` 目录下使用具名导出", "web/AGENTS.md"),
        ({"AGENTS.md": RULES}, "In `web/`, copy the types of `api/app.py`", None),
        ({"AGENTS.md": RULES}, "In `mobile/`, use tabs", None),
        ({"AGENTS.md": RULES, "web/mkdocs.yml": ""}, FOR_WEB, None),
        ({"AGENTS.md": RULES, ".gitignore": "web/*.md\n"}, FOR_WEB, None),
        ({"AGENTS.md": RULES, **{f"web/{n}.ts": "" for n in range(10)}}, FOR_WEB, None),
    ],
)
def test_the_file_that_is_suggested(enter, cli, files, text, path):
    enter(files)
    item = propose(cli, text, next(iter(files)))
    assert (item["suggested_path"], "scope" in rules_of(item)) == (path, bool(path))


def test_one_command_sends_it_there_for_every_agent(enter, cli):
    root = enter({"AGENTS.md": RULES, "CLAUDE.md": "@AGENTS.md\n"})
    output = cli("propose", input=f"[ADD] Style -> {FOR_WEB}\n[ADD] Style -> Components in `web/` must be pure").stdout
    sent = cli(*suggested(output, "To send it there")).stdout
    assert "web/AGENTS.md" in sent
    assert "Hint (scope)" not in sent
    assert not (root / "web/AGENTS.md").exists()
    cli("retarget", 2, "web/AGENTS.md")
    cli("apply", "all")
    assert read(root) == RULES
    assert FOR_WEB in read(root, "web/AGENTS.md")
    assert read(root, "web/CLAUDE.md").count("@AGENTS.md") == 1
    assert "web/AGENTS.md" in cli("context", "--agent", "claude").stdout


@pytest.mark.parametrize(
    ("number", "path"), [(1, "../AGENTS.md"), (1, "web/app.ts"), (1, " "), (2, "a.md"), (3, "a.md")]
)
def test_what_cannot_be_sent_stays_as_it_was(enter, cli, number, path):
    root = enter({"AGENTS.md": RULES})
    cli("propose", input=f"[ADD] Style -> {FOR_WEB}\n[DEL] Style: Format with ruff")
    before = cli("show", "--json").stdout, snapshot(root / "web")
    cli("retarget", number, path, status=1)
    assert (cli("show", "--json").stdout, snapshot(root / "web")) == before
