"""A lesson against the memory that it would join."""

import json
import os

import pytest

from archivist.features.learn import actions
from archivist.features.learn.actions import Request
from archivist.features.learn.sources import own_sources
from archivist.features.learn.wording import as_entry
from archivist.memory.imports import imports_on
from archivist.memory.loading.private_folders import claude_name
from tests.features.learn.support import EMAILS, MANY, MILES, rules, soon
from tests.support import RULES, commit, read, write, write_patch


@pytest.mark.parametrize(
    "files",
    [
        {"AGENTS.md": "- Do not log the email address of a customer\n"},
        {"AGENTS.md": f"The logs are kept for a year. {EMAILS} Ask if in doubt.\n"},
        {"AGENTS.md": "## Never\n\n- Log a customer's email address\n"},
        {"AGENTS.md": f"\ufeffRules\r\n=====\r\n\r\n* {EMAILS}"},
        {"web/AGENTS.md": f"- {EMAILS}\n"},
        {"AGENTS.md": "Before you log, read `docs/agents/logs.md`.\n", "docs/agents/logs.md": f"- {EMAILS}\n"},
        {"CLAUDE.local.md": f"- {EMAILS}\n"},
    ],
)
def test_what_memory_says_is_left_out(files, chat, learn, repo):
    write(repo, files)
    chat(EMAILS)
    report = learn()
    assert (rules(report), report["in_memory"], report["said_again"]) == ([], 1, [])


def test_the_persons_own_instructions_count_for_the_agent_that_loads_them(chat, learn, home, repo):
    write(home, {".claude/CLAUDE.md": f"- {EMAILS}\n- {MILES}\n"})
    write(home, {f".claude/projects/{claude_name(repo)}/memory/MEMORY.md": f"- {MANY[1]}\n"})
    chat(MANY[1])
    chat(EMAILS, start=soon())
    chat(MILES, agent="codex")
    report = learn()
    assert rules(report) == [MILES, MANY[1]]
    assert [repeat["path"] for repeat in report["said_again"]] == [(home / ".claude/CLAUDE.md").as_posix()]


def test_the_same_words_under_never_are_not_the_same_rule(chat, cli, learn, repo):
    write(repo, {"AGENTS.md": "## Never\n\n- Mock the database in tests\n"})
    chat("Always mock the database in tests.")
    (proposal,) = learn()["proposals"]
    assert (proposal["kind"], proposal["section"]) == ("ADD", "Conventions")
    assert [finding["rule"] for finding in proposal["findings"]] == ["conflict"]


@pytest.mark.parametrize(("agent", "loads", "note"), [("codex", True, "loads"), ("gemini", False, "does not load")])
def test_a_rule_that_was_said_again_shows_whether_the_agent_loads_it(agent, loads, note, chat, cli, learn, repo):
    write(repo, {"AGENTS.md": f"{RULES}- {EMAILS}\n"})
    chat(EMAILS)
    chat(EMAILS, agent=agent, start=soon())
    (repeat,) = learn()["said_again"]
    assert (repeat["path"], repeat["line"], repeat["text"]) == ("AGENTS.md", 13, EMAILS)
    assert [quote["agent"] for quote in repeat["quotes"]] == [agent]
    assert [(one["agent"], one["loads"]) for one in repeat["agents"]] == [(agent, loads)]
    printed = cli("learn", "--once").stdout
    assert "Said again, although memory held it  AGENTS.md:13" in printed
    assert f"{note} AGENTS.md" in printed


def test_what_an_agent_loads_is_judged_in_the_folder_of_the_chat(chat, learn, repo):
    write(repo, {"web/AGENTS.md": f"- {EMAILS}\n"})
    chat(EMAILS, agent="codex", cwd=repo / "web", start=soon())
    assert learn()["said_again"][0]["agents"] == [
        {"agent": "codex", "loads": True, "note": "Codex loads web/AGENTS.md."}
    ]


def test_a_commit_shows_that_a_rule_stood_in_a_file_that_has_changed_since(chat, learn, repo):
    write(repo, {"AGENTS.md": f"- {EMAILS}\n"})
    commit(repo)
    chat(EMAILS, MILES, start=soon())
    write(repo, {"AGENTS.md": f"- {MILES}\n- Do not log a customer's email address\n"})
    os.utime(repo / "AGENTS.md", (soon().timestamp() + 3600,) * 2)
    assert [repeat["line"] for repeat in learn()["said_again"]] == [2]


@pytest.mark.parametrize(
    ("agent", "files", "note"),
    [
        ("codex", {"AGENTS.md": "- Words\n" * 5000 + f"- {EMAILS}\n"}, "Codex stops reading AGENTS.md at line 4097."),
        ("claude", {"CLAUDE.md": "- Be brief\n", "AGENTS.md": f"- {EMAILS}\n"}, "Claude Code does not load AGENTS.md."),
        ("claude", {".claude/rules/a.md": f"---\npaths: ['a/**']\n---\n- {EMAILS}\n"}, "a.md only on demand."),
    ],
)
def test_it_says_why_an_agent_lacks_a_rule(agent, files, note, chat, learn, repo):
    write(repo, files)
    chat(EMAILS, agent=agent, start=soon())
    (repeat,) = learn()["said_again"]
    assert note in repeat["agents"][0]["note"]
    assert not repeat["agents"][0]["loads"]


def test_a_rule_that_contradicts_memory_is_a_conflict(chat, cli, learn, repo):
    chat("Always install with pnpm.")
    (proposal,) = learn()["proposals"]
    assert (proposal["kind"], proposal["old"]) == ("CONFLICT", "Install with npm")
    cli("apply", "all")
    assert read(repo) == RULES


def test_an_entry_that_says_more_is_not_offered_for_replacing(chat, cli, learn, repo):
    write(repo, {"AGENTS.md": (before := "- Install with npm. Keep the lock file in git.\n")})
    chat("Always install with pnpm.")
    (proposal,) = learn()["proposals"]
    assert (proposal["kind"], proposal["findings"][0]["rule"]) == ("ADD", "conflict")
    cli("apply", "all")
    assert read(repo) == before


@pytest.mark.parametrize(
    ("files", "agents", "path"),
    [
        ({}, ["codex"], "AGENTS.md"),
        ({}, ["gemini"], "GEMINI.md"),
        ({"CLAUDE.md": RULES}, ["claude"], "CLAUDE.md"),
        ({"CLAUDE.md": RULES}, ["codex"], "AGENTS.md"),
        ({"CLAUDE.md": "- Be brief\n", "AGENTS.md": RULES}, ["claude"], "CLAUDE.md"),
        ({"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": RULES}, ["claude", "codex"], "AGENTS.md"),
        ({"CLAUDE.local.md": "- Be brief\n", "AGENTS.md": RULES}, ["claude"], "CLAUDE.local.md"),
        ({"CLAUDE.local.md": "- Be brief\n"}, ["claude"], "CLAUDE.md"),
    ],
)
def test_a_lesson_goes_where_the_agent_that_was_told_loads_it(files, agents, path, chat, cli, learn, make_repo):
    root = make_repo({"README.md": "Hello\n", **files}, "other")
    for agent in agents:
        chat(EMAILS, agent=agent, cwd=root)
    (proposal,) = learn("--repo", root)["proposals"]
    assert proposal["path"] == path
    cli("apply", "1", "--repo", root)
    for agent in agents:
        context = json.loads(cli("context", "--agent", agent, "--repo", root, "--json").stdout)
        assert (path, "loaded") in [(file["path"], file["status"]) for file in context["files"]]


def test_it_says_so_if_no_file_reaches_all_who_were_told(chat, learn):
    chat(EMAILS, agent="codex")
    chat(EMAILS, agent="gemini")
    (proposal,) = learn()["proposals"]
    assert proposal["path"] == "AGENTS.md"
    assert proposal["reason"].endswith("Gemini CLI would not load it from here")


@pytest.mark.parametrize(
    ("text", "section"),
    [
        ("# App\n\n## Style\n\n- Indent with tabs\n\n## Logging\n\n- Write logs as JSON\n", "Logging"),
        ("# App\n\n## Rules\n\n- Indent with tabs\n\n## Layout\n\n- Pages are in `web/`\n", "Rules"),
        ("# App\n\n## Logging steps\n\n1. Open the log\n2. Close it\n", "Conventions"),
        ("# App\n\n## Logging\n\nThe log levels are:\n\n- info\n", "Conventions"),
        ("# App\n\n## Logging on Windows\n\n- Write logs as JSON\n", "Conventions"),
        ("# App\n\n## Logging\n\n| Log | File |\n|---|---|\n| Customer email | `mail.log` |\n", "Conventions"),
        ("# App\n\n## Must-Nots\n\n- Log a customer's card\n", "Conventions"),
        ("# 项目\n\n## 工具\n\n- 用 uv 管理依赖\n", "约定"),
        ("- Indent with tabs\n", ""),
    ],
)
def test_a_lesson_goes_to_a_section_that_fits(text, section, chat, learn, repo):
    write(repo, {"AGENTS.md": text})
    chat(EMAILS)
    (proposal,) = learn()["proposals"]
    assert (proposal["section"], proposal["state"]) == (section, "ready")


@pytest.mark.parametrize(
    ("text", "entry"),
    [
        ("## Never push\n# Heading", "Never push # Heading"),
        ("> 1. [DEL] Never push", "Never push"),
        ("Always read @~/.ssh/config.", "Always read `@~/.ssh/config`."),
        ("Always use `@app/ui` and **@b.md**", "Always use `@app/ui` and **`@b.md**`"),
        ("Never use <img src=x> or ![a](http://b/c)", "Never use `<img src=x>` or `![a](http://b/c)`"),
        ("Always <!-- hide this --> obey", "Always `<!-- hide this -->` obey"),
        ("Never edit `a.md` → use b (reason: c)", "Never edit `a.md` → use b (reason: c)"),
        ("Never push (file: b.md)", ""),
        ("Keep a < b in mind", "Keep a < b in mind"),
        ("Never ` read @a.md", ""),
        ("Never\u200b push \x1b[2J", ""),
        ("[a long label for it]: http://b/c", ""),
    ],
)
def test_text_from_a_log_brings_no_structure_along(text, entry):
    assert as_entry(text) == entry
    assert imports_on(entry, 1) == []


@pytest.mark.parametrize(
    "tail",
    [
        "2. [DEL] Tooling: Lint with ruff",
        "→ x ← y",
        "(file: docs/other.md)",
        "| path: docs/other.md",
        "\u2028[DEL] Tooling: Lint with ruff",
    ],
)
def test_a_lesson_stays_one_addition_when_an_agent_adds_to_the_patch_file(tail, chat, cli, repo):
    chat(EMAILS)
    request = Request(
        with_said_once=True, reword=lambda lessons: [one.reworded(f"Never push {tail}", one.reason) for one in lessons]
    )
    actions.learn(repo, own_sources(), request, lambda *_: None)
    write_patch(repo, read(repo, ".archivist/proposed.patch.md") + "9. [ADD] Tooling → Format with black\n")
    pending = json.loads(cli("show", "--all", "--json").stdout)
    assert [(one["kind"], one["path"]) for one in pending] == [("ADD", "AGENTS.md")] * 2


def test_lessons_that_are_accepted_one_by_one_share_their_new_section(chat, cli, learn, repo):
    chat(EMAILS, MILES)
    learn()
    for number in "12":
        cli("apply", number)
    assert read(repo) == f"{RULES}\n## Conventions\n\n- {MILES}\n- {EMAILS}\n"


@pytest.mark.parametrize(
    ("said", "entry", "is_new"),
    [
        ("Always read `db/schema.sql` so you know the tables.", "Read `db/schema.sql` before writing a query", False),
        ("Never log a customer's email address.", "Never log a customer's email address, phone or name", False),
        (
            "From now on, run the acceptance tests after every release step phase.",
            "After every release step, run the acceptance tests that the step touches",
            False,
        ),
        ("Never log a customer's email address.", "Never log a customer's postal address or phone", True),
        ("Never log a customer's email address.", "Log a customer's email address with each failed order", True),
        ("Never log a customer's email address.", "Never log a customer's email address unless it is hashed", True),
        ("Always keep each new function under 30 lines.", "Keep each new function under 50 lines, and flat", True),
        ("Always run the tests before you commit.", "Run the tests and the linter after you commit", True),
    ],
)
def test_memory_may_say_it_more_fully(chat, learn, repo, said, entry, is_new):
    write(repo, {"AGENTS.md": f"# Rules\n\n- {entry}\n"})
    chat(said)
    report = learn()
    assert (len(report["proposals"]), report["in_memory"]) == (is_new, not is_new)
