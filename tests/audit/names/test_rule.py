import pytest

from archivist.audit.finding import WORK_TREE, Severity
from archivist.audit.names import history
from archivist.audit.runner import run_audit
from archivist.audit.stored import current_audit
from archivist.audit.subject import open_subject
from archivist.audit.vetting import vet
from archivist.review.draft import Draft, Kind
from archivist.review.plan import Reader
from tests.support import commit, git, write

POOL = {"pool.ts": "export class PoolManager {}\n", "main.ts": "start(new PoolManager())\n"}
RENAMED = {path: text.replace("PoolManager", "Berths") for path, text in POOL.items()}
REMOVED = dict.fromkeys(POOL, "\n")
ORDER = "- Connect only through `PoolManager`\n"


def run(subject):
    report = run_audit(subject, ["stale-name"])
    assert not report.error
    return report


def audit(root):
    return [result.finding for result in run(open_subject(root)).results]


def warnings(root):
    return [finding for finding in audit(root) if finding.severity is Severity.WARNING]


def mended(finding):
    return [draft.new for fix in finding.fixes for draft in fix.drafts]


@pytest.mark.parametrize(
    ("entry", "code", "old", "new"),
    [
        ("Call `load_cart()` first", "def load_cart():\n", "load_cart", "fetch_cart"),
        ("Call `Shop.LoadCart`", "func (s *Shop) LoadCart() error {\n", "LoadCart", "FetchCart"),
        ("Prices are in `Basket`", "pub struct Basket {\n", "Basket", "Cart"),
        ("Set SHOP_PORT first", 'port = os.environ["SHOP_PORT"]\n', "SHOP_PORT", "STORE_PORT"),
        ("Pass --dry-run first", 'flags.Bool("dry-run", false)\n', "dry-run", "no-write"),
        ("Pass `--force`", 'parser.add_argument("--force")\n', "--force", "--yes"),
        ("Raise `max_carts`", "max_carts: 3\n", "max_carts", "cart_limit"),
        ("Ask `GET /api/carts/{id}`", '@app.get("/api/carts/{id}")\n', "/api/carts", "/api/baskets"),
        ("Build `@shop/cart`", '"name": "@shop/cart",\n', "@shop/cart", "@shop/basket"),
        ("Run `.shop_env/bin/python`", 'VENV=".shop_env"\nrm -r .shop_env\n', "shop_env", "store_env"),
    ],
)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_renamed_name_is_mended(changed, entry, code, old, new, ending):
    code = code.replace("\n", ending)
    root = changed(f"- {entry}{ending}", {"code.x": code}, {"code.x": code.replace(old, new)})
    [finding] = warnings(root)
    assert mended(finding) == [entry.replace(old, new)]
    assert finding.cause.subject == "Change the code"
    assert old in finding.proof.before[0]
    assert new in finding.proof.after[0]


def test_all_mentions_in_a_file_are_one_finding_with_one_fix(changed):
    memory = f"{ORDER}- Close `PoolManager`, not `PoolManagers`\n\n```ts\nnew PoolManager()\n```\n"
    [finding] = audit(changed(memory, POOL, RENAMED))
    assert (finding.line, [other.line for other in finding.related]) == (1, [2, 5])
    assert mended(finding) == ["Connect only through `Berths`", "Close `Berths`, not `PoolManagers`", "new Berths()"]


def test_only_a_plain_rename_is_safe(changed):
    assert audit(changed(ORDER, POOL, RENAMED))[0].fixes[0].safe


@pytest.mark.parametrize(
    "after",
    [
        REMOVED,
        {"pool.ts": "export class Berths {}\n", "main.ts": "start(new Docks())\n"},
        {"pool.ts": "export class Berths {}\nexport class Docks {}\n", "main.ts": "\n"},
        REMOVED | {"CHANGELOG.md": "PoolManager", "yarn.lock": "PoolManager", "a.ts": "// Once PoolManager\n"},
    ],
)
def test_without_one_successor_there_is_no_fix(changed, after):
    [finding] = warnings(changed(ORDER, POOL, after))
    assert (finding.about, finding.fixes) == ("PoolManager", ())


@pytest.mark.parametrize(
    "memory",
    [
        "- Never use `PoolManager`\n",
        "- Do not bring back any part of `Dock` or `PoolManager`\n",
        "- Name classes in this style, e.g. `PoolManager`\n",
        "- `PoolManager` was the first design\n",
        "- Prefer `Berths` to `PoolManager`\n",
        "```ts\nconst pool = new PoolManager()\n```\n",
        "- Connect through `NeverWritten`\n",
    ],
)
def test_bans_examples_the_past_and_samples_get_no_warning_or_fix(changed, memory):
    found = audit(changed(memory, POOL, RENAMED))
    assert [finding for finding in found if finding.severity is Severity.WARNING or finding.fixes] == []


@pytest.mark.parametrize(
    "line", ["const sum = useMemo(add)\n", "  match useMemo(add) {\n", "    useMemo: React keeps the sum\n"]
)
def test_a_name_that_the_repo_only_used_is_a_hint(changed, line):
    root = changed("- Wrap sums in `useMemo`\n", {"a.ts": line}, {"a.ts": "\n"})
    assert [finding.severity for finding in audit(root)] == [Severity.HINT]


def test_a_flag_that_is_now_derived_from_a_field_still_exists(changed):
    assert not audit(changed("- Pass `--dry-run`\n", {"a.rs": 'arg("--dry-run")\n'}, {"a.rs": "dry_run: bool,\n"}))


def test_code_that_was_only_taken_out_of_git_still_exists(make_repo):
    root = make_repo({"AGENTS.md": ORDER} | POOL)
    git(root, "rm", "--cached", *POOL)
    write(root, {".gitignore": "*.ts\n"})
    commit(root)
    assert not audit(root)


def test_an_entry_must_be_older_than_the_change_but_may_be_reworded(changed):
    root = changed(ORDER, POOL, REMOVED)
    write(root, {"AGENTS.md": "- Always connect through `PoolManager`\n", "docs/AGENTS.md": ORDER})
    commit(root)
    assert [finding.path for finding in audit(root)] == ["AGENTS.md"]


def test_the_cause_is_the_commit_on_the_branch_and_not_its_merge(make_repo):
    root = make_repo({"AGENTS.md": ORDER} | POOL)
    git(root, "checkout", "-qb", "topic")
    for message, files in (("Move", {"pool.ts": "\n", "b.ts": POOL["pool.ts"]}), ("Drop", REMOVED | {"b.ts": "\n"})):
        write(root, files)
        commit(root, message)
    git(root, "checkout", "-q", "-")
    write(root, {"other.ts": "1\n"})
    commit(root)
    git(root, "merge", "--no-ff", "-qm", "Merge", "topic")
    assert [finding.cause.subject for finding in warnings(root)] == ["Drop"]


def test_a_stored_report_follows_the_work_tree(make_repo):
    root = make_repo({"AGENTS.md": ORDER, "other.ts": "\n"} | POOL)

    def causes(files):
        write(root, files)
        return [result.finding.cause for result in current_audit(root, None, run).report.results]

    assert causes({}) == []
    assert causes({"main.ts": "\n"}) == []
    assert causes(RENAMED) == [WORK_TREE]
    assert causes({"other.ts": POOL["pool.ts"]}) == []
    assert causes({"other.ts": "\n"}) == [WORK_TREE]
    assert causes(POOL) == []


def test_history_is_not_searched_again_after_another_commit(changed, monkeypatch):
    root = changed(f"{ORDER}- And `NeverWritten`\n", POOL | {"a.ts": "1\n"}, REMOVED | {"a.ts": "2\n"})
    first = audit(root)
    write(root, {"a.ts": "3\n"})
    commit(root)
    read, read_by_id = [], history.read_by_id
    monkeypatch.setattr(history, "read_by_id", lambda root, blobs: read.extend(blobs) or read_by_id(root, blobs))
    assert audit(root) == first != []
    assert not read


def test_a_shallow_clone_says_what_it_could_not_check(changed, tmp_path):
    git(tmp_path, "clone", "-q", "--depth=1", changed(ORDER, POOL, REMOVED).as_uri(), "shallow")
    report = run(open_subject(tmp_path / "shallow"))
    assert not report.results
    assert "shallow" in report.unchecked[0]


def test_a_proposal_is_told_of_a_lost_name(changed):
    root = changed("- Keep it short\n", POOL, RENAMED)
    draft = Draft(Kind.ADD, "AGENTS.md", new="Connect through `PoolManager` or `NeverWritten`")
    found = vet(open_subject(root), Reader(root), draft).findings
    assert [finding.message for finding in found] == ["`PoolManager` is now `Berths`."]


@pytest.mark.parametrize(
    ("after", "fixes"),
    [("## Getting started\n", ["See [this](docs/guide.md#getting-started), [that](docs/guide.md#never)"]), ("", [])],
)
def test_a_link_to_a_lost_heading(changed, after, fixes):
    memory = "- See [this](docs/guide.md#set-up), [that](docs/guide.md#never)\n"
    pages = ({"docs/guide.md": f"# Guide\n\n{heading}\nRun it.\n"} for heading in ("## Set up\n", after))
    [finding] = warnings(changed(memory, *pages))
    assert (finding.about, mended(finding)) == ("#set-up", fixes)


def test_a_heading_that_keeps_its_anchor_is_not_lost(changed):
    assert not audit(changed("- [See](a.md#set-up)\n", {"a.md": "# Set up\n"}, {"a.md": '# Go <a id="set-up"></a>\n'}))


def test_a_partial_clone_says_what_it_could_not_check(changed, tmp_path):
    root = changed(ORDER, POOL, REMOVED)
    git(root, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "-q", "--filter=blob:none", root.as_uri(), "partial")
    report = run(open_subject(tmp_path / "partial"))
    assert not report.results
    assert "lacks" in report.unchecked[0]
    assert run(open_subject(tmp_path / "partial")) == report
    git(tmp_path / "partial", "log", "--patch")  # It fetches what is missing.
    assert run(open_subject(tmp_path / "partial")).results


@pytest.mark.parametrize(("source", "count"), [("@ferry/core", 1), ("./pool", 0)])
def test_a_sample_claims_only_what_it_imports_from_a_package(changed, source, count):
    memory = f"Never skip the pool.\n\n```ts\nimport {{ PoolManager }} from '{source}'\n```\n"
    assert len(warnings(changed(memory, POOL, REMOVED))) == count


def test_a_flag_of_one_word_is_gone_though_the_word_is_not(changed):
    code = 'add_argument("--force")\nlog("by force of habit")\n'
    [finding] = warnings(changed("- Pass `--force`\n", {"a.py": code}, {"a.py": code.replace("--force", "--yes")}))
    assert mended(finding) == ["Pass `--yes`"]


def test_code_may_have_moved_into_a_submodule(changed):
    root = changed(ORDER, POOL, REMOVED)
    write(root, {".gitmodules": '[submodule "pool"]\n\tpath = pool\n'})
    commit(root)
    assert [finding.severity for finding in audit(root)] == [Severity.HINT]


@pytest.mark.parametrize(("start", "severity"), [("└─", Severity.WARNING), ("then", Severity.HINT)])
def test_a_plain_block_counts_only_where_it_is_a_drawing(changed, start, severity):
    root = changed(f"```txt\nStart\n{start} PoolManager opens it\n```\n", POOL, REMOVED)
    assert [finding.severity for finding in audit(root)] == [severity]


@pytest.mark.parametrize("others", [{"b.kt": "import lib.AirSuite\n"}, {"base.kt": "class OwnSuite\n"}])
def test_one_thing_giving_way_to_another_is_no_rename(changed, others):
    uses = "class A : AirSuite()\nclass B : AirSuite()\n"
    after = {path: text.replace("AirSuite", "OwnSuite") for path, text in ({"a.kt": uses} | others).items()}
    [finding] = audit(changed("- Tests assert as in `AirSuite`\n", {"a.kt": uses} | others, after))
    assert (finding.severity, finding.fixes) == (Severity.HINT, ())


@pytest.mark.parametrize(("package", "fixes"), [("shop.carts", ["Run `shop.carts.Cart.add_up`"]), ("shop.web", [])])
def test_a_fix_does_not_vouch_for_a_wrong_address(changed, package, fixes):
    versions = ({"shop/carts/Cart.kt": f"fun {name}() {{}}\n"} for name in ("sum_up", "add_up"))
    [finding] = warnings(changed(f"- Run `{package}.Cart.sum_up`\n", *versions))
    assert mended(finding) == fixes


def test_a_later_account_of_the_removal_is_left_alone(changed):
    root = changed(ORDER, POOL, REMOVED)
    write(root, {"AGENTS.md": "- We dropped the class `PoolManager`\n"})
    commit(root)
    assert not audit(root)


@pytest.mark.parametrize(
    ("later", "is_stale"),
    [
        ("- Keep it short. Always connect only\n  through `PoolManager`\n", True),
        ("- The first design had `PoolManager` at its heart\n", False),
    ],
)
@pytest.mark.parametrize("is_committed", [True, False])
def test_a_mention_must_itself_be_older_than_the_change(make_repo, later, is_stale, is_committed):
    root = make_repo({"AGENTS.md": ORDER} | POOL)
    write(root, {"AGENTS.md": later} | RENAMED)
    if is_committed:
        commit(root)
    [finding] = audit(root)
    assert (finding.severity is Severity.WARNING, bool(finding.fixes)) == (is_stale, is_stale)


def test_a_fix_spares_a_later_account(changed):
    root = changed(ORDER, POOL, RENAMED | {"AGENTS.md": f"{ORDER}- The first design had `PoolManager` at its heart\n"})
    assert mended(audit(root)[0]) == ["Connect only through `Berths`"]


@pytest.mark.parametrize(
    ("entry", "code", "count"),
    [
        ("Call `load_cart`", "def main():\n    def load_cart():\n", 0),
        ("Call `load_cart` in `a.py`", "def main():\n    def load_cart():\n", 1),
        ("Call `load_cart`", "class Shop(\n    Base,\n):\n\n    def load_cart():\n", 1),
        ("Set `SHOP_PORT`", 'fn main() {\n    let port = env!("SHOP_PORT");\n', 1),
        ("Call `run(load_cart)`", "def load_cart():\n", 0),
    ],
)
def test_a_local_namesake_or_a_placeholder_is_no_witness(changed, entry, code, count):
    assert len(warnings(changed(f"- {entry}\n", {"a.py": code}, {"a.py": "\n"}))) == count


@pytest.mark.parametrize(("heading", "count"), [("Testing", 1), ("Design", 0)])
def test_what_only_tests_had_counts_where_memory_speaks_of_tests(changed, heading, count):
    root = changed(f"# {heading}\n\n{ORDER}", {"tests/pool.ts": POOL["pool.ts"]}, {"tests/pool.ts": "\n"})
    assert len(audit(root)) == count


def test_the_cause_is_the_change_that_took_the_last_copy(changed):
    root = changed(ORDER, POOL, {"copy.ts": POOL["pool.ts"]})
    for message, files in (("Drop the first", REMOVED), ("Drop the copy", {"copy.ts": "\n"})):
        write(root, files)
        commit(root, message)
    assert [finding.cause.subject for finding in warnings(root)] == ["Drop the copy"]


@pytest.mark.parametrize(
    "entry",
    [
        "Never bypass `PoolManager`",
        "Do not forget to close `PoolManager`",
        "Idle links are removed by `PoolManager`",
        "Do not use sockets, use `PoolManager`",
        "All links go through PoolManager",
    ],
)
def test_what_is_said_of_a_renamed_thing_still_holds(changed, entry):
    [finding] = warnings(changed(f"- {entry}\n", POOL, RENAMED))
    assert mended(finding) == [entry.replace("PoolManager", "Berths")]


@pytest.mark.parametrize(
    "entry",
    ["Never bypass `PoolManager`", "2025-03-01: mend `PoolManager`", "PascalCase: `PoolManager`"],
)
def test_a_removal_proves_less(changed, entry):
    assert not warnings(changed(f"- {entry}\n", POOL, REMOVED))


def test_a_fix_leaves_the_past_and_a_heading_is_left_to_a_person(changed):
    memory = f"# `PoolManager`\n\n{ORDER}- In 2023 `Bag` became `PoolManager`\n"
    root = changed(memory, POOL, RENAMED)
    assert mended(audit(root)[0]) == ["Connect only through `Berths`"]
    write(root, {"AGENTS.md": memory.replace("through `PoolManager`", "through `Berths`")})
    assert [(finding.line, finding.fixes) for finding in warnings(root)] == [(1, ())]


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("send_mail", "def send_mail(user):\n    smtp.send(user)\n", "def drop_user(user):\n    db.drop(user)\n"),
        ("ENABLE_CACHE", 'getenv("ENABLE_CACHE")\n', 'getenv("DISABLE_CACHE")\n'),
        ("WAIT_SECS", 'getenv("WAIT_SECS")\n', 'getenv("WAIT_MS")\n'),
    ],
)
def test_what_means_something_else_is_no_successor(changed, name, before, after):
    [finding] = warnings(changed(f"- Use `{name}`\n", {"a.py": before}, {"a.py": after}))
    assert (finding.message, finding.fixes) == (f"`{name}` is no longer in the code.", ())


@pytest.mark.parametrize(
    ("entry", "before", "after", "fixed"),
    [
        ("`CartStore`", "class CartStore:\n", "class Bag:  # was CartStore\n", "`Bag`"),
        ("`CartStore`", *(f'class {name}:\n    """A\n    CartStore."""\n' for name in ("CartStore", "Bag")), "`Bag`"),
        ("`cart_rows`", "CREATE TABLE cart_rows (\n", "CREATE TABLE bag_rows (\n", "`bag_rows`"),
        ("`mcp__my-shop__get_cart`", "def get_cart():\n", "def get_bag():\n", "`mcp__my-shop__get_bag`"),
        ("`--dry-run`", 'dryRun = option("dry-run")\n', 'dryRun = option("preview")\n', "`--preview`"),
    ],
)
def test_a_rename_is_seen_through_what_surrounds_it(changed, entry, before, after, fixed):
    [finding] = warnings(changed(f"- Use {entry}\n", {"a.py": before}, {"a.py": after}))
    assert mended(finding) == [f"Use {fixed}"]


def test_a_string_is_no_docstring(changed):
    code = 'class PoolManager:\nA = """\nif a:\n    """\nuse(PoolManager)\nB = """b"""\n'
    assert not audit(changed(ORDER, {"a.py": code}, {"a.py": code.partition("\n")[2]}))


@pytest.mark.parametrize("is_committed", [True, False])
def test_a_name_is_followed_through_two_renames(changed, is_committed):
    root = changed(ORDER, POOL, RENAMED)
    write(root, {path: text.replace("Berths", "Docks") for path, text in RENAMED.items()})
    if is_committed:
        commit(root, "Again")
    [finding] = warnings(root)
    assert (finding.cause.subject, mended(finding)) == ("Change the code", ["Connect only through `Docks`"])


def test_a_variable_may_now_be_put_together_by_a_library(changed):
    versions = ({"a.py": code} for code in ('getenv("SHOP_DB_URL")\n', 'env_prefix = "SHOP_"\ndb_url: str\n'))
    assert not audit(changed("- Set `SHOP_DB_URL`\n", *versions))


@pytest.mark.parametrize(("others", "count"), [({}, 1), ({"web/pool.ts": "\n"}, 0)])
def test_a_diagram_that_names_the_one_file_is_meant(changed, others, count):
    assert len(warnings(changed("```\nsrc/\n  pool.ts  # PoolManager\n```\n", POOL | others, REMOVED))) == count


def test_a_definition_that_was_written_anew_is_known_by_its_uses(changed):
    uses = "start(new PoolManager())\nstop(PoolManager)\n"
    after = {"pool.ts": "\n", "new.ts": "class Pool {}\n", "main.ts": uses.replace("PoolManager", "Pool")}
    [finding] = warnings(changed(ORDER, POOL | {"main.ts": uses}, after))
    assert (mended(finding), finding.fixes[0].safe) == (["Connect only through `Pool`"], False)


def test_a_heading_above_other_text_is_no_successor(changed):
    pages = ({"a.md": text} for text in ("## Set up\n\nRun it.\n", "## Commits\n\nKeep them small.\n"))
    [finding] = warnings(changed("- [See](a.md#set-up)\n", *pages))
    assert not finding.fixes


def test_the_cause_is_found_among_many_changes_to_its_file(make_repo, monkeypatch):
    monkeypatch.setattr(history, "_CHANGES_AT_ONCE", 2)
    root = make_repo({"AGENTS.md": ORDER, "pool.ts": POOL["pool.ts"]})
    for number in range(11):
        write(root, {"pool.ts": f"{POOL['pool.ts'] * (number < 4)}{number}\n"})
        commit(root, f"Step {number}")
    assert [finding.cause.subject for finding in warnings(root)] == ["Step 4"]


def test_a_variable_that_a_sample_script_gives_itself_is_its_own(changed):
    script = 'CART_FILE=$(mktemp)\ncat "${CART_FILE}"\n'
    assert not audit(changed(f"```sh\n{script}```\n", {"a.sh": script}, {"a.sh": "\n"}))


def test_a_definition_that_was_written_anew_may_have_another_address(changed):
    uses = "load_carts()\nshow(load_carts())\n"
    before = {"carts.py": "def load_carts():\n", "main.py": uses}
    after = {"carts.py": "\n", "db.py": "def load_rows():\n", "main.py": uses.replace("load_carts", "load_rows")}
    [finding] = warnings(changed("- Call `carts.load_carts`\n", before, after))
    assert not finding.fixes


def test_a_chain_of_renames_does_not_end_at_a_namesake(changed):
    root = changed(ORDER, POOL | {"map.ts": "class Docks {}\n"}, RENAMED)
    for name in ("Docks", "Quays"):
        write(root, {path: text.replace("Berths", name) for path, text in RENAMED.items()})
        commit(root)
    assert [finding.fixes for finding in warnings(root)] == [()]


def test_a_diagram_follows_a_rename(changed):
    [finding] = warnings(changed("```txt\nStart\n└─ PoolManager opens it\n```\n", POOL, RENAMED))
    assert mended(finding) == ["Start\n└─ Berths opens it"]


@pytest.mark.parametrize(("code", "count"), [("class PoolManager {}\n", 1), ('use("PoolManager")\n', 0)])
def test_two_words_in_prose_are_no_brand_if_the_repo_declared_them(changed, code, count):
    assert len(warnings(changed("- Try PoolManager\n", {"a.ts": code}, {"a.ts": "\n"}))) == count


@pytest.mark.parametrize(
    ("test", "count"), [('assert("PoolManager" not in names)\n', 1), ("export class PoolManager {}\n", 0)]
)
@pytest.mark.parametrize("is_committed", [False, True])
def test_a_name_that_tests_only_mention_is_gone(make_repo, test, count, is_committed):
    root = make_repo({"AGENTS.md": ORDER, "tests/a.ts": "check(PoolManager)\n"} | POOL)
    write(root, REMOVED | {"tests/a.ts": test})
    if is_committed:
        commit(root, "Drop the pool")
        write(root, {"tests/a.ts": f"{test}\n"})
    message = "`PoolManager` is no longer in the code, though tests still name it."
    assert [(one.message, bool(one.cause.commit)) for one in audit(root)] == [(message, is_committed)] * count


@pytest.mark.parametrize(
    ("path", "code", "count"),
    [
        ("jobs.rs", 'queue.add("cold-start", run);\n', 1),
        ("Cargo.toml", '[features]\ncold-start = ["fast"]\n', 1),
        ("jobs.rs", 'run("tool", ["--mode", "cold-start"]);\n', 0),
        ("jobs.rs", 'log("a cold-start is slow");\n', 0),
        ("package.json", '{"dependencies": {\n"cold-start": "^1.2.0"\n}}\n', 0),
    ],
)
def test_a_whole_string_or_a_key_gives_a_name(changed, path, code, count):
    assert len(warnings(changed("- Try `cold-start` first\n", {path: code}, {path: "\n"}))) == count


@pytest.mark.parametrize(
    ("path", "code", "count"),
    [
        ("cli.rs", "struct Cli {\n    /// Try it\n    #[arg(short, long)]\n    dry_run: bool,\n}\n", 1),
        ("cli.py", "def main(\n    dry_run: bool = typer.Option(False),\n):\n", 1),
        ("cli.rs", "struct Cli {\n    #[arg(long)]\n    all: bool,\n    dry_run: bool,\n}\n", 0),
    ],
)
def test_a_flag_may_be_made_from_a_field(changed, path, code, count):
    root = changed("- Pass `--dry-run`\n", {path: code}, {path: code.replace("dry_run", "trial_run")})
    assert [mended(finding) for finding in audit(root)] == [["Pass `--trial-run`"]] * count


@pytest.mark.parametrize(("line", "count"), [("uv run shop sync-all --now", 1), ("shop go # a sync-all run", 0)])
def test_a_subcommand_in_a_script(changed, line, count):
    code = 'commands.add_parser("sync-all")\n'
    root = changed(f"```sh\n{line}\n```\n", {"cli.py": code}, {"cli.py": code.replace("sync", "pull")})
    assert [mended(finding) for finding in warnings(root)] == [[line.replace("sync", "pull")]] * count


@pytest.mark.parametrize(("files", "new", "count"), [("abc", "skiff", 1), ("a", "skiff", 0), ("abc", "", 0)])
def test_a_plain_word_counts_once_it_is_renamed_throughout(changed, files, new, count):
    before, after = ({f"{name}.sh": f"exec {word} --now\n" for name in files} for word in ("ferry", new))
    root = changed("- Start with `ferry serve`\n", before, after)
    assert [mended(finding) for finding in audit(root)] == [["Start with `skiff serve`"]] * count


def test_a_variable_that_was_only_set_is_another_programs(changed):
    assert not warnings(changed("- CI has `GIT_EDITOR`\n", {"a.rs": 'set("GIT_EDITOR", "")\n'}, {"a.rs": "\n"}))


def test_a_renamed_name_after_a_slash(changed):
    code = 'bench("cold_start")\nreport("cold_start")\n'
    root = changed("- Compare `prune/cold_start`\n", {"a.rs": code}, {"a.rs": code.replace("start", "probe")})
    assert [mended(finding) for finding in warnings(root)] == [["Compare `prune/cold_probe`"]]
