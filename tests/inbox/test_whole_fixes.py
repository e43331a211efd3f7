"""A fix for several entries is one proposal, wherever it goes."""

import json

import pytest

from tests.support import commit, git, read, write

RULES = """\
# Shop

- Totals are in `src/cart.py`.
- Rates are in `src/tax.py`.

## Tests

- Never mock `src/cart.py`.
- Mail goes through `src/mail.py`.
"""
MENDED = RULES.replace("src/cart", "lib/cart")
PATCH = ".archivist/proposed.patch.md"


@pytest.fixture
def queued(make_repo, cli, monkeypatch):
    def queue(rules=RULES):
        code = {f"src/{name}.py": f"{name} = 1\n" for name in ("cart", "tax", "mail")}
        root = make_repo({"AGENTS.md": rules, **code})
        git(root, "mv", "src", "lib")
        commit(root)
        monkeypatch.chdir(root)
        cli("audit", "--propose", status=1)
        return root

    return queue


def shown(cli, *options):
    return json.loads(cli("show", "--json", *options).stdout)


def lines_of(cli, *options):
    return [[one["line"] for one in (item, *item["also"])] for item in shown(cli, *options)]


def test_one_fix_is_accepted_and_undone_whole(queued, cli):
    root = queued()
    assert lines_of(cli) == [[3, 8], [4], [9]]
    assert "and 1 more entry" in cli("apply", "1").stdout
    assert read(root) == MENDED
    cli("undo")
    assert read(root) == RULES
    cli("audit", "--propose", status=1)
    assert lines_of(cli, "--all") == [[3, 8], [4], [9]]


def test_fixes_that_share_an_entry_are_one_proposal(queued, cli):
    rules = RULES + "- Import `src/tax.py` before `src/cart.py`.\n"
    root = queued(rules)
    assert sorted(map(sorted, lines_of(cli))) == [[3, 4, 8, 10], [9]]
    cli("apply", "1")
    assert read(root) == rules.replace("src/cart", "lib/cart").replace("src/tax", "lib/tax")


def test_own_wording_keeps_the_rest_of_the_fix(queued, cli):
    root = queued()
    cli("apply", "1", "--edit", "1=Sums are in `lib/cart.py`.")
    assert read(root) == MENDED.replace("Totals", "Sums")


def test_nothing_is_written_once_one_of_its_entries_has_changed(queued, cli):
    root, changed = queued(), RULES.replace("Never mock", "Do not stub")
    write(root, {"AGENTS.md": changed})
    assert shown(cli)[0]["state"] == "outdated"
    cli("apply", "1", status=1)
    assert read(root) == changed


def test_it_stays_whole_when_an_agent_adds_to_the_patch_file(queued, cli):
    root = queued()
    write(root, {PATCH: read(root, PATCH) + "4. [ADD] Tests → Run them twice\n"})
    assert lines_of(cli, "--all") == [[3, 8], [4], [9], [6]]


def test_it_is_undone_whole_as_one_item_of_a_change(queued, cli):
    root = queued()
    token = shown(cli)[0]["id"].partition("-")[2]
    cli("apply", "all")
    cli("undo", "1", "--item", token)
    assert read(root) == RULES.replace("src/tax", "lib/tax").replace("src/mail", "lib/mail")
