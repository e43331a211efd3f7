import pytest
from hypothesis import given
from hypothesis import strategies as st

from archivist.compare.claims.index import MOST_PER_KEY, ClaimIndex
from archivist.compare.claims.lexicon import read_words, table
from archivist.compare.claims.options import find_options
from archivist.compare.claims.reading import read_statement
from archivist.compare.conflicts import judge_conflict
from archivist.compare.statement import Statement


def verdict(a, b, choices=()):
    """Also checks that order does not matter, and that the index would have found the pair."""
    a, b = (Statement(side) if isinstance(side, str) else side for side in (a, b))
    clashes = [judge_conflict(a, b, choices), judge_conflict(b, a, choices)]
    [result] = {clash and ("certain" if clash.is_certain else "doubtful") for clash in clashes}
    if result:
        assert ClaimIndex([read_statement(a, choices)]).rivals(read_statement(b, choices)) == ([0], True)
    return result


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Sign every release tag with GPG.", "We don't sign release tags."),
        ("Use feature flags for unfinished work.", "Feature flags are not allowed in this codebase."),
        ("Every public method needs a docstring.", "Skip docstrings on public methods."),
        ("Never commit logs, dumps or fixtures.", "Commit the dumps."),
        ("Prefer composition over inheritance.", "Prefer inheritance to composition."),
        ("Provision infrastructure with Terraform.", "All infrastructure is defined in Pulumi."),
        ("**Package manager**: Yarn", "Install with `pnpm install`."),
        ("Enum members are UPPER_SNAKE_CASE.", "Name enum members in PascalCase."),
        ("Wrap each handler in try/catch.", "Handlers should not use try/catch."),
        ("Push after every commit.", "Do not push."),
        ("File names use kebab-case.", "Name files in snake_case."),
        ("The task runner is `just`.", "Run all tasks through `make`."),
        ("Keep answers short.", "Give long answers."),
        ("Access tokens expire after 15 minutes.", "Access tokens are valid for one hour."),
        ("Functions should not be longer than 30 lines.", "A function may have up to 100 lines."),
        ("Run at least 3 replicas.", "Run 2 replicas."),
        ("Target Java 17.", "The project requires Java 21."),
        ("Translations live in `locales/`.", "Put translation files under `src/i18n/`."),
        ("Stories sit beside their component.", "All stories go in the `stories/` folder."),
        ("Prefix branches with `feat/`.", "Branch names start with `feature/`."),
        ("Run the linter before the tests.", "Run the tests first, then the linter."),
        ("Never run `git push`.", "You must run `git push origin main`."),
        ("Do not push.", "Run `git push` when you finish."),
        ("Agents must not run `git push`.", "Run `git commit && git push`. The work is not done until then."),
        ("`LOG_LEVEL` must be `debug`.", "Set `LOG_LEVEL` to `info`."),
        ("Indent with tabs.", "Use 4 spaces for indentation."),
        ("Never use npm.", "Install the linter with npm."),
        ("Global singletons are fine for caches.", "No global singletons anywhere."),
        ("Draw maps with Acorn.", "All maps are drawn with Birch."),
        ("定时任务统一使用 Acorn。", "定时任务用 Birch 实现。"),
        ("提交前必须运行单元测试。", "提交前不需要运行单元测试。"),
        ("所有介面都要加上快取。", "接口不要加缓存。"),
        ("单个函数不超过 50 行。", "函式最多 80 行。"),
        ("使用 Maven 构建项目。", "Build with Gradle."),
    ],
)
def test_rules_that_cannot_both_be_obeyed_clash(a, b):
    assert verdict(a, b) == "certain"


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Log request bodies in development.", "Do not log request bodies in production."),
        ("Use Gradle in `android/`.", "Use Maven in `server/`."),
        ("Never use `var`.", "Use meaningful variable names."),
        ("Lint with ESLint.", "Format with Biome."),
        ("Avoid raw SQL unless the ORM cannot express the query.", "Use raw SQL for recursive reports."),
        ("No sleeps in tests.", "As an exception, the rate limiter tests may sleep."),
        ("Avoid reflection.", "Use reflection only in the serializer."),
        ("Add comments to tricky code.", "Do not add comments that restate the code."),
        ("Avoid comments.", "Keep comments up to date."),
        ("Do not test the library.", "Every endpoint needs tests."),
        ("Never use `var`.", "Use short variable names."),
        ("Never use `pip`.", "Join filters with a pipe."),
        ("Never log the message.", "Log each failed payment."),
        ("Run the tests before pushing.", "Don't skip the tests."),
        ("Never merge without a review.", "A review is required before merging."),
        ("❌ Never mock the clock.", "Do not mock the clock."),
        ("❌ Bad: mock the clock", "Do not mock the clock."),
        (Statement("Forgetting to close the socket", ("Guide", "Common mistakes")), "Always close the socket."),
        (Statement("`.env`", lead_in="Never commit:"), "Use `.env` for secrets."),
        ("Avoid inline styles in templates.", "Remove inline styles from templates."),
        ("Use Vite for the app.", "Use tsup for the library."),
        ("Never use Maven; use Gradle.", "Build with Gradle."),
        ("Never use default exports.", "Use named exports."),
        ("The timeout is 60 seconds.", "Time out after one minute."),
        ("Passwords must be at least 12 characters.", "Passwords may be at most 128 characters."),
        ("Requires Ruby 3.", "Use Ruby 3.3."),
        ("Step 1: install the hooks.", "Step 2: install the hooks."),
        ("`web/` - Vue components", "`admin/` - React components"),
        ("Put helpers in `lib/`.", "Helpers live in `lib/helpers/`."),
        ("Never run `tix edit`.", "Run `tix update`."),
        ("Never run `git push --force`.", "Always run `git push`."),
        ("Don't use `pip`.", "Install with `uv pip install`."),
        ("Show both do and don't examples.", "Add examples."),
        ("The gap is expected and should not be flagged.", "Always use flags."),
        ("Docstrings are optional.", "Add docstrings to public functions."),
        (Statement("Test changes", lead_in="Do not add entries for:"), "Test your changes."),
        ("Run `mypy`.", "Run `pyright`."),
        ("Open tickets with `gh`.", "Open tickets with GitHub CLI."),
        ("Use Acorn for testing.", "Use Birch for testing."),
        ("Document public functions.", "Document private functions."),
        ("Write comments in English.", "Do not write comments."),
        ("Prefer `interface` over `type`.", "Use `type` for unions."),
        ("测试环境可以打印 SQL。", "生产环境禁止打印 SQL。"),
        ("函数不超过 50 行。", "文件不超过 500 行。"),
    ],
)
def test_compatible_rules_do_not(a, b):
    assert verdict(a, b) is None


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Keep PRs under 400 lines.", "Generated PRs can be up to 5000 lines."),
        ("Never run `git push`.", "If the build is green, run `git push`."),
        ("Don't run `cargo test`.", "Run `cargo test --doc`."),
        ("Do not use `print`.", "`print` is fine in notebooks."),
        ("Do not use comments.", "Add a licence comment."),
        (Statement("Never run `git push`.", lead_in="When pairing:"), "Run `git push`."),
    ],
)
def test_a_possible_special_case_is_only_doubtful(a, b):
    assert verdict(a, b) == "doubtful"


@pytest.mark.parametrize(
    "other",
    [
        Statement("The release bot runs `git push`."),
        Statement("The maintainer must run `git push`."),
        Statement("Run `git push`:"),
        Statement("Should I run `git push`?"),
        Statement('Never say "run `git push`".'),
        Statement("Example: run `git push`."),
        Statement("[ ] Run `git push`"),
        Statement("`git push` - run it to publish"),
        Statement("Run `git push`", lead_in="The release script will:"),
        Statement("Run `git push`", lead_in="Tell the user to:"),
        Statement("Run `git push`", lead_in="Your options are:"),
        Statement("Run `git push`", lead_in="Without approval you may not:"),
        Statement("Run `git push`", ("Guide", "Sample session")),
        Statement("Run `git push`", ("Guide", "1.4.0")),
    ],
)
def test_only_an_order_contradicts_a_ban(other):
    assert verdict(other, "Never run `git push`.") is None


def test_a_ban_on_a_verb_is_no_sure_ban_on_its_noun():
    assert verdict("Don't test the module.", "Each fare needs three tests.") != "certain"


def test_a_description_or_a_label_contradicts_nothing_of_its_own_sort():
    assert verdict("The scheduler doesn't retry jobs.", "Retry jobs.") is None
    assert verdict("Database: SQLite", "Database: Postgres") is None


def test_what_a_description_adds_after_a_dash_is_an_order_only_with_a_verb():
    assert verdict("Views are pure — no `Session`.", "Always use `Session`.") is None
    assert verdict("Views are pure — never use `Session`.", "Always use `Session`.") is not None


@pytest.mark.parametrize(
    "context",
    [
        {"headings": ("Guide", "Don't")},
        {"headings": ("Guide", "❌ Anti-patterns")},
        {"headings": ("Guide", "What not to do")},
        {"headings": ("Guide", "禁止事项")},
        {"lead_in": "You must never:"},
        {"parents": ("**Avoid**",)},
    ],
)
def test_a_dont_inverts_what_is_under_it(context):
    listed = Statement("Mock the clock", **context)
    assert verdict(listed, "Always mock the clock.") == "certain"
    assert verdict(listed, "Never mock the clock.") is None
    assert verdict(Statement("Do not mock the clock", **context), "Never mock the clock.") is None


@pytest.mark.parametrize("heading", ["Do's and Don'ts", "Do / Don't", "Never trust user input", "Avoiding flaky tests"])
def test_other_headings_invert_nothing(heading):
    assert verdict(Statement("Mock the clock", ("Guide", heading)), "Always mock the clock.") is None


def test_sections_about_different_things_keep_rules_apart():
    def under(first, second):
        return verdict(Statement("Use Maven.", ("Guide", first)), Statement("Use Gradle.", ("Guide", second)))

    assert under("Frontend", "Backend") is None
    assert under("Billing", "Search") is None
    assert under("Tests", "Documentation") is None
    assert under("Tooling", "Development commands") == "certain"


def test_a_repo_adds_topics_and_options():
    assert verdict("Use Acorn.", "Use Birch.") is None
    assert verdict("Use Acorn.", "Use Birch.", (("queue", ("Acorn", "birch")),)) == "certain"
    assert verdict("Use Acorn.", "Use Vite.", (("bundler", ("acorn",)),)) == "certain"


def test_every_option_in_the_table_can_be_found():
    lost = [
        (topic, name)
        for topics in table("choices").values()
        for topic, (_, options) in topics.items()
        for name in options.replace("|", ", ").split(", ")
        if not name.endswith("?")
        and topic not in {option.topic for _, option in find_options(read_words(f"Use {name}"), ())}
    ]
    assert lost == []


def test_the_index_says_when_it_leaves_rivals_out():
    readings = [read_statement(Statement(f"The timeout is {n} seconds")) for n in range(MOST_PER_KEY + 50)]
    positions, is_complete = ClaimIndex(readings).rivals(readings[0])
    assert (len(positions), is_complete) == (MOST_PER_KEY, False)


PIECES = """
not `not` never use run manually or , . : ( ) ` `a/` 3 before if without instead of it is in to then npm 前 不 tabs
only ² —
"""


@given(st.lists(st.sampled_from(PIECES.split()) | st.text(max_size=3), max_size=14).map(" ".join))
def test_no_text_clashes_with_itself(text):
    assert verdict(Statement(text, (text,)), Statement(text, (text,))) is None


def test_keeping_something_out_forbids_it():
    assert verdict("Keep queries out of templates.", "Templates must not contain queries.") is None
    assert verdict("Keep queries out of templates.", "Put queries in templates.") == "certain"
