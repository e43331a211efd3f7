import json

import pytest

from archivist.audit.rules.stale_claim import RULE
from archivist.audit.subject import open_subject
from tests.support import commit, write


def node(*names, **fields):
    return json.dumps({"name": "shop", "dependencies": dict.fromkeys(names, "1"), **fields}, indent=2)


def python(*names):
    return f'[project]\nname = "shop"\n[dependency-groups]\ndev = {json.dumps(names, indent=2)}\n'


@pytest.fixture
def changed(make_repo):
    def run(text, before, after, path="AGENTS.md", is_committed=True):
        root = make_repo({**before, path: text})
        for name, content in after.items():
            (root / name).unlink() if content is None else write(root, {name: content})
        if is_committed:
            commit(root)
        return [found for found in RULE.check(open_subject(root)) if found.severity == "warning"]

    return run


@pytest.mark.parametrize("is_committed", [True, False])
@pytest.mark.parametrize(
    ("text", "path", "manifest"),
    [
        ("`tinyglobby` finds files", "package.json", '{"dependencies": {\n"tinyglobby": "1"\n}}'),
        ("Run `uv run vulture src`", "pyproject.toml", python("vulture")),
        ("Run `vulture src`", "pyproject.toml", "[tool.vulture]\n"),
        ("The screen uses Ratatui", "Cargo.toml", '[dependencies]\nratatui = "1"\n'),
        ("Flags come from spf13/pflag", "go.mod", "require github.com/spf13/pflag v1.0.0\n"),
        ("Run `bundle exec brakeman`", "Gemfile", "gem 'brakeman'\n"),
        ("Stub it with MockK", "build.gradle.kts", 'testImplementation("io.mockk:mockk:1.13")\n'),
        ("Beans are written with Lombok", "pom.xml", "<artifactId>lombok</artifactId>\n"),
        ("Assert with FluentAssertions", "a.csproj", '<PackageReference Include="FluentAssertions" />\n'),
        ("Networking: Alamofire", "Package.swift", '.package(url: "https://x.org/a/Alamofire.git")\n'),
        ("Run `codespell docs`", ".pre-commit-config.yaml", "hooks:\n  - id: codespell\n"),
        ("Assert in ScalaTest", "build.sbt", 'deps += "org.scalatest" %% "scalatest" % "3"\n'),
        ("Run `shfmt -w .`", "mise.toml", '[tools]\nshfmt = "3"\n'),
    ],
)
def test_a_dropped_tool_in_any_ecosystem(changed, text, path, manifest, is_committed):
    [found] = changed(f"- {text}\n", {path: manifest}, {path: None}, is_committed=is_committed)
    assert (bool(found.cause.commit), found.proof.path, found.fixes) == (is_committed, path, ())
    assert found.about in found.proof.before[0].lower()


@pytest.mark.parametrize(
    "rest",
    [
        {"web/package.json": node("knip")},
        {"package.json": node("knip-config-shop")},
        {"package.json": node(scripts={"tidy": "npx knip"})},
        {".github/workflows/ci.yml": "run: npx knip\n"},
        {"knip.config.ts": ""},
        {"mise.toml": '[tools]\n"npm:knip" = "5"\n'},
        {"package.json": "{"},
    ],
)
def test_a_tool_that_is_still_about(changed, rest):
    assert changed("- Run `npx knip`\n", {"package.json": node("knip")}, {"package.json": node(), **rest}) == []


def test_a_comment_or_a_document_keeps_no_tool(changed):
    after = {"package.json": node(), "a.js": "// knip said so\n", "b.js": "go() // as knip said\n", "NOTICES": "knip\n"}
    assert len(changed("- Run `npx knip`\n", {"package.json": node("knip")}, after)) == 1


@pytest.mark.parametrize(("lock", "count"), [("", 1), ('name = "mypy"\n', 0)])
def test_only_the_lock_file_answers_for_the_projects_environment(changed, lock, count):
    after = {"pyproject.toml": python(), "uv.lock": lock, "old.sh": "mypy .\n"}
    assert len(changed("- Run `uv run mypy`\n", {"pyproject.toml": python("mypy")}, after)) == count


@pytest.mark.parametrize(("path", "count"), [("api/AGENTS.md", 1), ("AGENTS.md", 0)])
def test_a_package_answers_for_its_own_memory(changed, path, count):
    before = {"api/package.json": node("zod"), "web/package.json": node("zod")}
    assert len(changed("- Uses Zod\n", before, {"api/package.json": node()}, path)) == count


@pytest.mark.parametrize(
    "text",
    [
        *("Never use Jest", "We moved from Jest", "Prefer Vitest to Jest", "Items are marked as done"),
        *("Marked items come first", "```js\nimport { jest } from 'jest'\n```"),
    ],
)
def test_leaves_alone(changed, text):
    assert changed(f"{text}\n", {"package.json": node("jest", "marked")}, {"package.json": node("vitest")}) == []


@pytest.mark.parametrize(
    "text",
    [
        "Server: Express.js",
        "Hooks run via husky.",
        "Lint: Biome for all code, never ESLint",
        "Format: Biome and Prettier",
    ],
)
def test_prose_that_relies_on_a_tool(changed, text):
    before = {"package.json": node("express", "husky", "@biomejs/biome", "prettier")}
    assert len(changed(f"- {text}\n", before, {"package.json": node("prettier")})) == 1


@pytest.mark.parametrize(("text", "count"), [("The site uses Vue", 1), ("People bring their own Vue", 0)])
def test_a_tool_of_another_folder_must_be_stated_as_the_projects(changed, text, count):
    assert len(changed(f"- {text}\n", {"site/package.json": node("vue")}, {"site/package.json": None})) == count


@pytest.mark.parametrize(("text", "count"), [("Tests use Jest", 0), ("Run `npx jest`", 1)])
def test_a_skill_must_run_the_tool(changed, text, count):
    before, after = {"package.json": node("jest")}, {"package.json": node()}
    assert len(changed(f"- {text}\n", before, after, ".claude/skills/test/SKILL.md")) == count


@pytest.mark.parametrize(
    ("old", "new", "text", "fixed"),
    [
        ("mypy", "pyright", "Run `uv run mypy app`", "Run `uv run pyright app`"),
        ("black", "ruff", "Run `black .`", "Run `ruff format .`"),
        ("pre-commit", "prek", "Run `pre-commit run --all-files`", "Run `prek run --all-files`"),
        ("mypy", "pyright", "Run `uv run mypy --strict app`", None),
        ("flask", "litestar", "`flask` - the web layer", "`litestar` - the web layer"),
        ("flask", "litestar", "Use Flask with `Blueprint`", None),
        ("vulture", "rich", "Run `vulture .`", None),
    ],
)
def test_the_fix_is_only_ever_mechanical(changed, old, new, text, fixed):
    [found] = changed(f"- {text}\n", {"pyproject.toml": python(old)}, {"pyproject.toml": python(new)})
    assert (found.fixes[0].drafts[0].new if found.fixes else None) == fixed


def test_the_change_itself_shows_an_heir(changed):
    before = {"package.json": node("inkwell"), "a.js": 'import { paint } from "inkwell"\n'}
    after = {"package.json": node("quill-pen", "other"), "a.js": 'import { paint } from "quill-pen"\n'}
    [found] = changed("- Colours: `inkwell`\n", before, after)
    assert found.fixes[0].drafts[0].new == "Colours: `quill-pen`"


SHOP = node("vitest", scripts={"test": "vitest"})
LOCKS = {"npm": "package-lock.json", "pnpm": "pnpm-lock.yaml", "bun": "bun.lock", "yarn": "yarn.lock"}


@pytest.fixture
def switched(changed):
    return lambda text, old, new: changed(
        text, {"package.json": SHOP, LOCKS[old]: ""}, {LOCKS[old]: None, LOCKS[new]: ""}
    )


@pytest.mark.parametrize(
    ("old", "new", "command", "fixed"),
    [
        ("npm", "bun", "npm test -- --bail", "bun run test --bail"),
        ("pnpm", "npm", "pnpm test --bail", "npm run test -- --bail"),
        ("npm", "pnpm", "npm i && npm i -D chai", "pnpm install && pnpm add -D chai"),
        (
            "npm",
            "bun",
            "npm ci && npx vitest && npx other",
            "bun install --frozen-lockfile && bunx vitest && npx other",
        ),
        ("pnpm", "bun", "pnpm exec vitest", "bunx vitest"),
        ("yarn", "pnpm", "yarn vitest run", "pnpm exec vitest run"),
        ("pnpm", "bun", "pnpm -r test", None),
        ("npm", "bun", "npm test --silent", None),
    ],
)
def test_a_command_for_the_new_manager(switched, old, new, command, fixed):
    found = switched(f"- Run `{command}`\n", old, new)[0]
    assert (found.fixes[0].drafts[0].new if found.fixes else None) == (fixed and f"Run `{fixed}`")


@pytest.mark.parametrize(
    ("text", "mended"),
    [
        ("- Run `pnpm install`\n- Run `pnpm test`\n- Run `pnpm -r test`\n", [1, 2]),
        ("- Run `pnpm install`\n- Run `pnpm test`\n- Versions are in the pnpm catalog\n", [1, 2]),
        ("- Run `pnpm install`\n- Run `pnpm test`\n## pnpm install\n", [1]),
    ],
)
def test_one_warning_outlives_a_fix_that_leaves_work_for_a_person(switched, text, mended):
    found = switched(text, "pnpm", "bun")
    assert [draft.line for draft in found[0].fixes[0].drafts] == mended
    assert (found[-1].fixes, found[-1].advice[-10:]) == ((), "at line 3.")


@pytest.mark.parametrize(
    ("comment", "count"), [("Types and ESLint", 1), ("Types only, and not ESLint", 0), ("It was ESLint", 0)]
)
def test_a_comment_beside_a_command_counts(changed, comment, count):
    text = f"```sh\nmake check  # {comment}\n```\n"
    assert len(changed(text, {"package.json": node("eslint")}, {"package.json": node()})) == count


@pytest.mark.parametrize(("line", "count"), [('const word = "axios";', 1), ('import axios from "axios";', 0)])
def test_a_test_uses_only_what_it_imports(changed, line, count):
    before = {"package.json": node("axios"), "tests/a.js": line}
    assert len(changed("- Fetch with axios.\n", before, {"package.json": node()})) == count


def test_a_fetched_tool_needs_no_dependency(changed):
    assert changed("- Run `uvx black .`\n", {"pyproject.toml": python("black")}, {"pyproject.toml": python()}) == []


def test_one_heir_is_not_listed_for_each_of_several_tools(changed):
    before, after = ({"pyproject.toml": python(*names)} for names in (("isort", "flake8"), ("ruff",)))
    assert [found.fixes for found in changed("- Use isort and flake8.\n", before, after)] == [(), ()]
