import json

import pytest

from archivist.audit.finding import WORK_TREE, Severity
from archivist.audit.runs import AuditOptions, audit_repo
from tests.support import commit, git, write

OPTIONS = AuditOptions(selected=("stale-value", "stale-claim"))
PARENT = "<parent>\n  <artifactId>spring-boot-starter-parent</artifactId>\n  <version>@</version>\n</parent>"
HOLD = "- `HOLD_SECONDS` (default 900) is how long a seat stays reserved.\n"


def findings(root):
    report = audit_repo(root, OPTIONS)
    assert not report.error
    return [result.finding for result in report.results]


def fixed(finding):
    return [draft.new for fix in finding.fixes for draft in fix.drafts]


def package(version="1.0.0", **dependencies):
    return json.dumps({"name": "ferry", "version": version, "dependencies": dependencies}, indent=2)


@pytest.fixture
def change(make_repo):
    """Audits memory after one commit has changed a file."""

    def run(memory, path, before, after, others=()):
        root = make_repo({"AGENTS.md": memory, path: before, **dict(others)})
        write(root, {path: after})
        commit(root, "Change it")
        return findings(root)

    return run


def test_a_changed_default_names_its_commit_and_shows_its_line(change):
    (finding,) = change(HOLD, "app/seats.py", "RETRIES = 3\nHOLD_SECONDS = 900\n", "RETRIES = 3\nHOLD_SECONDS = 600\n")
    assert (finding.rule, finding.severity, finding.cause.subject) == ("stale-value", Severity.WARNING, "Change it")
    assert finding.message == "This says 900, but `HOLD_SECONDS` is now 600."
    proof = finding.proof
    assert (proof.path, proof.line) == ("app/seats.py", 2)
    assert (proof.before, proof.after) == (("HOLD_SECONDS = 900",), ("HOLD_SECONDS = 600",))


@pytest.mark.parametrize(
    ("text", "path", "line", "old", "new", "expected"),
    [
        ("`--max-steps` defaults to 40", "cmd/run.go", 'flag.Int("max-steps", @, "") // --max-steps', 40, 60, "to 60"),
        ("`HOLD_MS` is 15 minutes", "src/a.ts", "export const HOLD_MS = @ * 60 * 1000;", 15, 20, "is 20 minutes"),
        ("`MAX_ROWS`: 10,000", "src/a.rs", "pub const MAX_ROWS: usize = @;", "10_000", "25_000", "25,000"),
        ("`POOL_SIZE` (default: `8`)", "a.rb", 'size = ENV.fetch("POOL_SIZE", @)', 8, 16, "`16`"),
        ("`RING_SIZE` is 64", "ring.h", "#define RING_SIZE @", 64, 128, "is 128"),
        ("Line length: 88 at most", "pyproject.toml", "[tool.ruff]\nline-length = @", 88, 120, ": 120"),
        ("Tests time out: timeout 3s", "pyproject.toml", "[tool.pytest.ini_options]\ntimeout = @", 3, 5, "5s"),
        ("Open http://localhost:3055/", "src/server.ts", "const port = process.env.PORT || @;", 3055, 4000, ":4000/"),
        ("Built on golang:1.25.3-alpine", "Dockerfile", "FROM golang:@-alpine", "1.25.3", "1.25.8", "1.25.8-alpine"),
        ("Kotlin 2.1, Ktor", "gradle/libs.versions.toml", 'kotlin = "@"', "2.1.20", "2.2.0", "Kotlin 2.2,"),
        ("Tests: JUnit 5", "pom.xml", "<junit.version>@</junit.version>", "5.13.4", "6.0.3", "JUnit 6"),
        ("Spring Boot 3.5", "pom.xml", PARENT, "3.5.14", "4.1.0", "Boot 4.1"),
        ("Spring Boot 3.5", "build.gradle", "id 'org.springframework.boot' version '@'", "3.5.1", "4.1.0", "Boot 4.1"),
        ("`--max-steps` defaults to 40", "a.py", 'add(\n  "--max-steps",\n  default=@,\n)', 40, 60, "to 60"),
        ("`holdSeconds` is 900", "a.ts", "  holdSeconds: {\n    type: 'n',\n    default: @,\n  }", 900, 60, "is 60"),
        ("`--jobs` defaults to 4", "a.py", 'add("--jobs", default=@)', 4, 8, "to 8"),
        ("`JOBS` defaults to 4", "a.py", 'JOBS = int(getenv("JOBS", "@"))', 4, 8, "to 8"),
        ("`LOG_LEVEL` defaults to `info`", "a.py", 'level = getenv("LOG_LEVEL", "@")', "info", "warn", "`warn`"),
        ("`DEFAULT_MODEL` is `m-4.1`", "a.ts", "export const DEFAULT_MODEL = '@';", "m-4.1", "m-5", "`m-5`"),
        ("Ferry is a Rails 7.1 app", "Gemfile", 'gem "rails", "~> @"', "7.1", "8.0", "Rails 8.0 app"),
        ("Postgres 15.2", "compose.yml", "image: postgres:@", "15.2", "16.1", "Postgres 16.1"),
        ("Current version: 4.2.0", "VERSION", "@", "4.2.0", "4.3.0", "4.3.0"),
        ("**Version**: 2.0.2", "ferry/__init__.py", "__version__ = '@'", "2.0.2", "2.1.0", "2.1.0"),
    ],
)
def test_values_in_any_language(change, text, path, line, old, new, expected):
    (finding,) = change(f"- {text}\n", path, *(line.replace("@", str(value)) + "\n" for value in (old, new)))
    assert expected in fixed(finding)[0]


@pytest.mark.parametrize(
    "memory",
    [
        "- Keep `HOLD_SECONDS` at least 900.\n",
        "- A hold costs 900 points.\n",
        "- The timeout is 900.\n",
        "- `HOLD_SECONDS` was 900 at launch.\n",
        "- `HOLD_SECONDS` is 900 on staging, and 600 elsewhere.\n",
        "- `HOLD_SECONDS` (default 300)\n",
        "- Run with `HOLD_SECONDS=900` to debug.\n",
        "```python\nHOLD_SECONDS = 900\n```\n",
        "| Setting | Example |\n|---|---|\n| `HOLD_SECONDS` | 900 |\n",
        "## Changelog\n\n- `HOLD_SECONDS` defaults to 900.\n",
    ],
)
def test_weak_ties_samples_and_the_past_are_left_alone(change, memory):
    assert not change(memory, "settings.py", "HOLD_SECONDS = 900\ntimeout = 900\n", "HOLD_SECONDS = 600\ntimeout = 6\n")


@pytest.mark.parametrize(
    ("path", "line", "others"),
    [
        ("a.py", "HOLD_SECONDS = @", {"b.py": "HOLD_SECONDS = 900\n"}),
        ("tests/test_a.py", "HOLD_SECONDS = @", {}),
        ("a.py", "assert HOLD_SECONDS > @", {}),
        ("a.py", "# HOLD_SECONDS = @", {}),
    ],
)
def test_only_a_defining_line_counts_and_all_must_have_changed(change, path, line, others):
    assert not change(HOLD, path, line.replace("@", "900"), line.replace("@", "600"), others)


def test_a_switch_that_was_turned_takes_a_person(change):
    memory = "| Setting | Default |\n|---|---|\n| `use_cache` | `true` |\n"
    (finding,) = change(memory, "config.toml", "use_cache = true\n", "use_cache = false\n")
    assert (finding.message, finding.fixes) == ("This says true, but `use_cache` is now false.", ())


def test_a_word_that_is_one_of_several_is_no_claim(change):
    assert not change("- `LOG_LEVEL` can be `info` or `debug`.\n", "a.py", 'LOG_LEVEL = "info"', 'LOG_LEVEL = "warn"')


def test_a_default_that_became_a_secret_is_not_copied(change):
    token = "ghp_" + "q7Zk2LmX9aTb4RwC1nVd8HyJ5sPe3UgF6oKi"
    assert not change("- `GH_TOKEN` defaults to `none`.\n", "a.py", 'GH_TOKEN = "none"', f'GH_TOKEN = "{token}"')


def test_two_values_in_one_entry_are_both_found(change):
    before, after = (f"MIN_POOL = {least}\nMAX_POOL = {least * 2}\n" for least in (5, 10))
    assert len(change("- `MIN_POOL` is 5 and `MAX_POOL` is 10.\n", "a.py", before, after)) == 2


def test_a_version_that_code_imports_by_name_stands(change):
    code = {"src/a.ts": 'import { z } from "zod/v3";\n'}
    found = change("- Validation: Zod v3\n", "package.json", package(zod="^3.2.0"), package(zod="^4.0.0"), code)
    assert Severity.WARNING not in [finding.severity for finding in found]


def test_a_wrapped_entry_is_reported_at_the_number(change):
    (finding,) = change(
        "Seats are held for `HOLD_SECONDS`,\nwhich is 900.\n", "a.py", "HOLD_SECONDS = 900", "HOLD_SECONDS = 60"
    )
    assert (finding.line, fixed(finding)) == (2, ["Seats are held for `HOLD_SECONDS`, which is 60."])


def test_a_port_stands_while_any_source_has_it(change):
    proxy = {"deploy/nginx.conf": "proxy_pass http://web:3055;\n"}
    assert not change("- It listens on port 3055.\n", "server.js", "port = 3055\n", "port = 4000\n", proxy)


def test_a_port_that_is_a_names_default_is_stale_whatever_else_has_the_number(change):
    before, after = (f'port = env("FERRY_PORT", {port})\n' for port in (8080, 7476))
    (finding,) = change("- `FERRY_PORT` (default: 8080)\n", "config.py", before, after, {"peer.py": "dial(8080)\n"})
    assert fixed(finding) == ["`FERRY_PORT` (default: 7476)"]


def test_an_entry_that_came_after_the_change_has_no_witness(make_repo):
    root = make_repo({"AGENTS.md": "# Ferry\n", "a.py": "HOLD_SECONDS = 900\n"})
    for files in ({"a.py": "HOLD_SECONDS = 600\n"}, {"AGENTS.md": HOLD}):
        write(root, files)
        commit(root)
    assert not findings(root)


def test_the_fix_brings_todays_value_to_every_mention(make_repo):
    memory = f"{HOLD}- 900 seats fit.\n- Mind that `HOLD_SECONDS` is 900.\n\n```python\nHOLD_SECONDS = 900\n```\n"
    root = make_repo({"AGENTS.md": memory, "a.py": "HOLD_SECONDS = 900\n"})
    for value in (600, 300):
        write(root, {"a.py": f"HOLD_SECONDS = {value}\n"})
        commit(root, f"Hold for {value}")
    first, second = findings(root)
    assert (first.line, second.line, first.cause.subject) == (1, 3, "Hold for 600")
    assert fixed(second) == ["Mind that `HOLD_SECONDS` is 300.", HOLD[2:-1].replace("9", "3"), "HOLD_SECONDS = 300"]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_change_in_the_work_tree_comes_and_goes(make_repo, ending):
    root = make_repo({"AGENTS.md": HOLD.replace("\n", ending), "a.py": f"\ufeffHOLD_SECONDS = 900{ending}"})
    assert not findings(root)
    write(root, {"a.py": f"\ufeffHOLD_SECONDS = 60{ending}"})
    assert [finding.cause for finding in findings(root)] == [WORK_TREE]
    write(root, {"a.py": f"\ufeffHOLD_SECONDS = 900{ending}"})
    assert not findings(root)


@pytest.mark.parametrize(
    ("text", "is_stale"),
    [
        ("Published as `ferry` (v1.2.0)", True),
        ("The latest release is 1.2.0", True),
        ("Refunds (v1.2.0)", False),
        ("ferry v1.2.0 brought refunds", False),
        ("Refunds came in ferry 1.2.0.", False),
        ("Refunds are currently broken in 1.2.0.", False),
        ("Refunds work since v1.2.0", False),
        ("Refunds need ferry 1.2.0 or later", False),
        ("`meow` ^11.0.0 parses arguments", True),
        ("`meow` 11.0.0+ parses arguments", False),
        ("Flags changed in meow 11", False),
    ],
)
def test_versions(change, text, is_stale):
    found = change(f"- {text}\n", "package.json", package("1.2.0", meow="^11.0.0"), package("1.3.0", meow="^14.0.0"))
    assert len(found) == is_stale


def test_a_bare_version_in_a_folder_that_is_no_package_is_its_own(change):
    nested = {"kit/AGENTS.md": "**Version:** 1.2.0\n"}
    found = change("**Version:** 1.2.0\n", "package.json", package("1.2.0"), package("1.3.0"), nested)
    assert [finding.path for finding in found] == ["AGENTS.md"]


def test_a_line_that_was_renewed_for_one_release_is_meant_for_each(make_repo):
    root = make_repo({"AGENTS.md": "- Layout (v1.1.0)\n", "package.json": package("1.1.0")})
    write(root, {"AGENTS.md": "- Layout (v1.2.0)\n- Refunds (v1.2.0)\n", "package.json": package("1.2.0")})
    commit(root)
    write(root, {"package.json": package("1.3.0")})
    assert [fixed(finding) for finding in findings(root)] == [["Layout (v1.3.0)"]]


@pytest.mark.parametrize("name", ["meow", "zod"])
@pytest.mark.parametrize("rest", [", because the adapter breaks on later ones.", ". The SDK has NAME 2.0."])
def test_a_version_in_a_reason_or_a_comparison_takes_a_person(change, name, rest):
    memory = f"- Uses {name} 3.25.1{rest.replace('NAME', name)}\n"
    (finding,) = change(memory, "package.json", package(**{name: "3.25.1"}), package(**{name: "4.1.0"}))
    assert (finding.rule, finding.fixes) == ("stale-claim" if name == "zod" else "stale-value", ())


def test_a_reason_anywhere_in_the_entry_takes_a_person(change):
    memory = "- `seat-map` is pinned to `4.1.0`. The next line breaks the build.\n"
    (finding,) = change(memory, "package.json", *(package(**{"seat-map": version}) for version in ("4.1.0", "5.2.2")))
    assert (finding.severity, finding.fixes) == (Severity.WARNING, ())


def test_a_heading_that_is_replaced_along_with_its_text_tells_of_one_release(make_repo):
    memory = "# Ferry\n\n## Layout (v{0})\n\n- Flat.\n\n## Brought by v{0}\n\n- {1}\n"
    root = make_repo({"AGENTS.md": memory.format("1.1.0", "Seats."), "package.json": package("1.1.0")})
    write(root, {"AGENTS.md": memory.format("1.2.0", "Refunds."), "package.json": package("1.2.0")})
    commit(root)
    write(root, {"package.json": package("1.3.0")})
    assert [finding.line for finding in findings(root)] == [3]


def test_a_version_in_a_skill_counts_once_it_was_renewed(make_repo):
    skill, text = ".claude/skills/cli/SKILL.md", "---\nname: cli\ndescription: Flags\n---\n\n- `meow` {}\n"
    root = make_repo({skill: text.format("11.0.0"), "package.json": package(meow="11.0.0")})
    write(root, {"package.json": package(meow="12.0.0")})
    assert [finding.severity for finding in findings(root)] == [Severity.HINT]
    write(root, {skill: text.format("12.0.0")})
    commit(root)
    write(root, {"package.json": package(meow="13.0.0")})
    assert [finding.severity for finding in findings(root)] == [Severity.WARNING]


def test_a_sample_keeps_a_value_of_its_own_choice(change):
    (finding,) = change(f"{HOLD}- Debug with `HOLD_SECONDS=900`.\n", "a.py", "HOLD_SECONDS = 900", "HOLD_SECONDS = 60")
    assert fixed(finding) == [HOLD[2:-1].replace("900", "60")]


@pytest.mark.parametrize("memory", ["The hook swallows errors (checked against meow 11.0.0).", "meow 11.0.0 leaks."])
def test_a_version_amid_an_explanation_is_a_hint(change, memory):
    (finding,) = change(memory, "package.json", package(meow="^11.0.0"), package(meow="^11.1.0"))
    assert (finding.severity, finding.fixes) == (Severity.HINT, ())


@pytest.mark.parametrize("rest", [" (15 minutes)", ", so 4 holds fill an hour"])
def test_a_value_on_which_another_number_hangs_takes_a_person(change, rest):
    memory = f"| Setting | Default |\n|---|---|\n| `HOLD_SECONDS` | 900{rest} |\n"
    (finding,) = change(memory, "a.py", "HOLD_SECONDS = 900", "HOLD_SECONDS = 700")
    assert (finding.severity, finding.fixes) == (Severity.WARNING, ())


def test_a_heading_is_reported_without_a_fix(change):
    (finding,) = change("# Ferry v1.2.0\n\n- Be kind.\n", "package.json", package("1.2.0"), package("1.3.0"))
    assert (finding.line, finding.fixes) == (1, ())


def test_a_range_takes_its_new_start(change):
    before, after = (f'[project]\nrequires-python = ">={version}"\n' for version in ("3.9", "3.10"))
    (finding,) = change("- Runs on Python 3.9-3.13.\n", "pyproject.toml", before, after)
    assert fixed(finding) == ["Runs on Python 3.10-3.13."]
    assert (finding.proof.line, finding.proof.after) == (2, ('requires-python = ">=3.10"',))


def test_a_minor_version_that_was_right_is_a_warning(change):
    (finding,) = change("- Uses React 18.2.\n", "package.json", package(react="^18.2.0"), package(react="^18.3.1"))
    assert (finding.rule, finding.severity, fixed(finding)) == ("stale-claim", Severity.WARNING, ["Uses React 18.3."])


def test_a_shallow_clone_says_what_it_could_not_check(make_repo, tmp_path):
    root = make_repo({"AGENTS.md": HOLD, "a.py": "HOLD_SECONDS = 900\n"})
    write(root, {"a.py": "HOLD_SECONDS = 600\n"})
    commit(root)
    git(tmp_path, "clone", "-q", "--depth=1", root.as_uri(), "shallow")
    report = audit_repo(tmp_path.resolve() / "shallow", OPTIONS)
    assert not report.results
    assert any("a changed value or count may pass" in note for note in report.unchecked)


def test_a_value_is_followed_through_the_renaming_of_its_file(make_repo):
    code = "HOLD_SECONDS = 900\n" + "".join(f"def seat_{row}(): pass\n" for row in "abcdef")
    root = make_repo({"AGENTS.md": HOLD, "app/seats.py": code})
    git(root, "mv", "app/seats.py", "app/holds.py")
    write(root, {"app/holds.py": code.replace("900", "600")})
    commit(root, "Hold for less")
    (finding,) = findings(root)
    assert (finding.cause.subject, fixed(finding)) == ("Hold for less", [HOLD[2:-1].replace("900", "600")])


def test_a_version_that_a_makefile_pins(change):
    pin = "GOLANGCI_LINT_VERSION := v2.1.6\n"
    (finding,) = change("- golangci-lint v2.1.6 is used\n", "Makefile", pin, pin.replace("1.6", "8.0"))
    assert fixed(finding) == ["golangci-lint v2.8.0 is used"]
