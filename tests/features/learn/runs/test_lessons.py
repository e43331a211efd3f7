"""Which failing commands make a lesson."""

import pytest

from archivist.features.learn.runs.lessons import lessons
from archivist.features.learn.runs.summary import MOST_USES, Summary
from tests.chats.support import Ran

NO_PYTHON = Ran("python a.py", 127, "zsh:1: command not found: python")
NO_MODULE = Ran("pytest -q", 2, "ModuleNotFoundError: No module named 'shop'\n1 error in 0.1s")
NO_SCRIPT = Ran("npm test", 1, 'npm error Missing script: "test"')


def missing(command, program=""):
    return Ran(command, 127, f"bash: line 1: {program or command.split()[0]}: command not found")


@pytest.mark.parametrize(
    ("failed", "worked", "text"),
    [
        (NO_PYTHON, "python3 b.py", "Use `python3` instead of `python`."),
        (missing("python -m build"), "python3 -m build", "Use `python3` instead of `python`."),
        (
            Ran("python a.py | tail", 0, "sh: 1: python: not found"),
            "uv run python a.py",
            "Use `uv run python` instead of `python`.",
        ),
        (
            Ran("python a.py", 1, "'python' is not recognized as an internal"),
            "py a.py",
            "Use `py` instead of `python`.",
        ),
        (Ran("python a.py", 127, "bash: python：未找到命令"), "python3 a.py", "Use `python3` instead of `python`."),
        (missing("npm test"), "pnpm test", "Use `pnpm test` instead of `npm test`."),
        (Ran("npm test", 1, "Something odd"), "pnpm test 2>&1 | tail -5", "Use `pnpm test` instead of `npm test`."),
        (Ran("npm test", 127, "sh: vitest: not found"), "pnpm test", "Use `pnpm test` instead of `npm test`."),
        (NO_MODULE, "uv run pytest -q tests", "Use `uv run pytest` instead of `pytest`."),
        (NO_MODULE, "PYTHONPATH=src pytest", "Use `PYTHONPATH=src pytest` instead of `pytest`."),
        (NO_MODULE, "/home/kim/shop/.venv/bin/pytest", "Use `.venv/bin/pytest` instead of `pytest`."),
        (NO_MODULE, ". .venv/bin/activate; pytest", "Use `source .venv/bin/activate && pytest` instead of `pytest`."),
        (NO_SCRIPT, "npm run test:unit", "Use `npm run test:unit` instead of `npm test`."),
        (NO_SCRIPT, "(cd web && npm test)", "Use `cd web && npm test` instead of `npm test`."),
        (NO_SCRIPT, "pnpm --filter=web exec vitest run", "Use `pnpm --filter web exec vitest` instead of `npm test`."),
        (
            Ran("make test", 2, "No rule to make target 'test'."),
            "make check",
            "Use `make check` instead of `make test`.",
        ),
        (missing("docker-compose up -d"), "docker compose up -d", "Use `docker compose` instead of `docker-compose`."),
        (missing("vercel ls"), "npx vercel@latest ls", "Use `npx vercel@latest` instead of `vercel`."),
        (missing("mvn test"), "./mvnw test", "Use `./mvnw` instead of `mvn`."),
        (missing("timeout 60 pytest"), "pytest", "Don't use `timeout`. Run the command without it."),
        (
            Ran("pip install x", 1, "error: externally-managed-environment"),
            "uv add x",
            "Use `uv add` instead of `pip install`.",
        ),
        (
            Ran("npm ci", 1, "ERESOLVE"),
            "npm ci --legacy-peer-deps",
            "Use `npm ci --legacy-peer-deps` instead of `npm ci`.",
        ),
        (
            Ran("cd api && pytest", 1, NO_MODULE.output),
            "cd api; uv run pytest",
            "In `api/`, use `uv run pytest` instead of `pytest`.",
        ),
    ],
)
def test_what_worked_in_its_place_is_a_lesson_the_second_time(summarise, failed, worked, text):
    chat = [failed, "ls", "git status", worked]
    assert lessons(summarise(chat)) == []
    assert [lesson.text for lesson in lessons(summarise(chat, chat))] == [text]


@pytest.mark.parametrize(
    "chat",
    [
        [Ran("pytest", 1, "2 failed, 3 passed"), "uv run pytest"],
        [Ran("npm test", 1, "FAIL cart.test.ts"), "npm test"],
        [Ran("npm test", 1), "npm run test"],
        [Ran("grep cart a.py", 1), "rg cart a.py"],
        [Ran("python a.py", 2, "can't open file 'a.py'"), "python3 b.py"],
        [Ran("npm install", 1, "getaddrinfo ENOTFOUND"), "pnpm install"],
        [Ran("go test", 1, "open cache: operation not permitted"), "CI=1 go test"],
        [Ran("npm test", 143), "pnpm test"],
        [missing("pytest"), "uv run pytest", "pip install pytest", "pytest"],
        [missing("docker ps"), "pytest"],
        [Ran("npm run lint", 1, 'Missing script: "lint"'), "npm test"],
        [NO_SCRIPT, "git checkout test", "gh run view"],
        [NO_PYTHON, Ran("python3 a.py", 1, "Traceback")],
        [NO_PYTHON, Ran("python3 a.py | tail", 0, "KeyError: 1")],
        [NO_PYTHON, "python3 a.py || true", "cd $ELSEWHERE && python3 a.py", "cd / && python3 a.py"],
        [NO_PYTHON, "/home/kim/bin/python a.py"],
        [NO_PYTHON, "cat <<EOF\npython3 a.py\nEOF", "echo 'a; python3 a.py' # ; python3 a.py"],
        [Ran("cat ci.log", 0, "python: command not found"), "python3 a.py"],
        [Ran("make && npm test", 1), "pnpm test"],
        [Ran("npm ci", 1), "npm ci --force", "sudo npm ci"],
        [Ran("git push", 1), "git push --set-upstream"],
        [Ran("cd web && npm test", 1, NO_SCRIPT.output), "npm test"],
        [NO_MODULE, "DB_PASSWORD=hunter2 pytest"],
    ],
)
def test_what_is_no_lesson(summarise, chat):
    assert lessons(summarise(chat, chat, chat)) == []


def test_a_lesson_counts_each_failure_once_and_only_in_the_period(summarise):
    stored = summarise([NO_PYTHON, NO_PYTHON, "python3 a.py"], [missing("python -m build")])
    (lesson,) = lessons([*stored, stored[0]])
    assert (
        lesson.reason
        == "`python` failed 3 times in 2 chats, as the program was not found. `python3` worked in its place."
    )
    assert lessons(stored, since=lesson.times[0]) == []


def test_no_output_and_no_value_is_stored(summarise):
    commands = [
        "mysql -u kim -p hunter2",
        "TOKEN=hunter2 make --key=hunter2",
        "git commit -m 'hunter2 x'",
        "echo hunter2",
    ]
    commands += ["curl https://kim:hunter2@example.com/a", "sshpass -p hunter2 ssh a", "/home/hunter2/bin/tool"]
    (stored,) = summarise([Ran(command, 1, "hunter2: command not found") for command in commands])
    assert len(stored["uses"]) == 6
    assert "hunter2" not in str(stored)


def test_a_long_chat_keeps_its_early_failures_in_bounded_room(summarise):
    (stored,) = summarise([NO_PYTHON, NO_PYTHON, "python3 a.py", *["ls"] * 3 * MOST_USES])
    assert len(Summary(stored).uses) == MOST_USES
    assert [lesson.worked for lesson in lessons([stored])] == ["python3"]
