"""What past commands say of an entry."""

import pytest

from archivist.features.learn.runs.evidence import evidence_on
from archivist.memory.parse import read_document
from tests.chats.support import Ran

NO_SCRIPT = Ran("npm run lint", 1, 'Missing script: "lint"')


@pytest.fixture
def messages(tmp_path, summarise):
    def find(text, *chats, folder="", written=0):
        (tmp_path / "AGENTS.md").write_text(f"# Rules\n\n{text}\n", encoding="utf-8")
        document = read_document(tmp_path, "AGENTS.md")
        return [one.message for one in evidence_on(document, folder, summarise(*chats), lambda _: written)]

    return find


@pytest.mark.parametrize(
    ("rule", "broken", "kept", "named"),
    [
        (
            "- Never run `git push --force`.",
            "git push origin x --force",
            "git push --force-with-lease",
            "git push --force",
        ),
        ("- **Never** use `git add .` or `git add -A`.", "git add -A && git status", "git add a.py", "git add -A"),
        ("- Do not use `rm -rf`.", "rm -f -r build", "echo 'rm -rf'", "rm -rf"),
        ("- Use `uv run pytest`, not `pytest`.", "CI=1 pytest -q", "uv run pytest", "pytest"),
        ("- Use pnpm, not npm.", "npm install", "npm view left-pad", "npm"),
        ("- ONLY use uv, NEVER pip", "pip3 install x", "pip --version", "pip"),
        ("- This project uses pnpm.", "npm ci", "pnpm install", "npm"),
        ("- Use `pnpm`.", "yarn add x", "npm install -g x", "yarn"),
        ("- Always use uv for dependencies.", "pip install x", "uv pip install x", "pip"),
        ("- Run `python3` instead of `python`.", "python a.py", "python3 a.py", "python"),
        ("- 不要使用 npm，用 pnpm。", "npm test", "pnpm test", "npm"),
        ("Never run:\n\n- `git reset --hard`", "git reset --hard HEAD~1", "git reset", "git reset --hard"),
        ("- Never use npm.\n- Run `npm publish`.", "npm ci", "npm publish", "npm"),
    ],
)
def test_a_broken_ban_is_counted(messages, rule, broken, kept, named):
    assert messages(rule, [kept]) == []
    assert messages(rule, [broken, kept, broken], [broken]) == [f"Agents ran `{named}` 3 times in 2 chats."]


def test_an_option_may_be_banned_from_every_command(messages):
    assert messages("- Never pass `--no-verify`.", ["git commit --no-verify"]) == ["Agents passed `--no-verify` once."]


@pytest.mark.parametrize(
    "rule",
    [
        "- Never run `git push` without asking.",
        "- Don't run `git push` on main.",
        "- If tests fail, do not run `git push`.",
        "- Don't forget to run `git push`.",
        "- Never skip `git push`.",
        "- The hook does not run `git push`.",
        "- Never use `open`.",
        "- Never run `rm -rf /`.",
        "- Use pnpm for the web app.",
        "- Use pnpm (npm works too).",
        "When on main:\n\n- Never run `git push`.",
    ],
)
def test_what_cannot_be_checked_is_not_called_broken(messages, rule):
    assert messages(rule, ["git push", "open a", "rm -rf build", "npm ci"]) == []


def test_only_runs_in_the_files_folder_and_after_the_rule_count(messages):
    chats = (["cd web && npm ci"], ["npm ci", "cd web-old; npm ci", "cd web/app && npm ci"])
    assert messages("- Never use npm.", *chats, folder="web", written=1_000_100) == ["Agents ran `npm` once."]


@pytest.mark.parametrize("rule", ["- Lint with `npm run lint`.", "```sh\nnpm run lint  # style\n```"])
def test_a_documented_command_that_always_fails(messages, rule):
    assert messages(rule, [NO_SCRIPT], [NO_SCRIPT]) == [
        "`npm run lint` failed whenever agents ran it: twice in 2 chats."
    ]
    assert messages(rule, [NO_SCRIPT]) == []
    assert messages(rule, [NO_SCRIPT, NO_SCRIPT, "cd web && npm run lint"]) == []
    assert messages(rule, [Ran("npm run lint", 1, "3 problems")] * 3) == []
    assert messages(rule, [Ran("npm run lint -- nowhere", 2)] * 3) == []
    assert messages(rule, [Ran("cd web && npm run lint", 1, NO_SCRIPT.output)] * 3) == []
