import pytest

from archivist.audit.names.code import Finder
from archivist.audit.names.mentions import mentions_of
from archivist.audit.names.search import CodeSearch
from archivist.audit.subject import open_subject
from tests.support import commit, git, write


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Call `Cart.total()` with --dry-run", ["Cart", "total", "--dry-run"]),
        ("Set SHOP_PORT, and use loadCart on GitHub", ["SHOP_PORT", "loadCart"]),
        ("`GET /api/carts/{id}` is in `@shop/cart`", ["GET", "/api/carts", "@shop/cart"]),
        ("See https://example.org/some_page and [this](other_page.md)", []),
    ],
)
def test_names_are_read_from_code_and_from_unmistakable_prose(make_repo, text, names):
    found = mentions_of(open_subject(make_repo({"AGENTS.md": f"- {text}\n"})))
    assert [mention.name for mentions in found.values() for mention in mentions] == names


def test_only_whole_names_in_code_are_found(make_repo):
    files = {"a.py": "load_carts --dry-run-all\n", "b.sh": "load_cart --dry-run\n", "c.go": "Basket\n"}
    root = make_repo(files | dict.fromkeys(("CHANGELOG.md", "uv.lock", "AGENTS.md"), "load_cart Basket\n"))
    write(root, {"c.go": "\n", "new.py": "load_cart()\n"})
    found = CodeSearch(open_subject(root)).files_with(["load_cart", "--dry-run", "Basket"])
    assert found == {"load_cart": ["b.sh", "new.py"], "--dry-run": ["b.sh"], "Basket": []}


def test_a_new_commit_costs_only_the_files_that_it_changed(make_repo, monkeypatch):
    root = make_repo({f"{number}.py": f"part_{number}\n" for number in range(9)})
    CodeSearch(open_subject(root)).files_with(["part_1", "part_2"])
    write(root, {"1.py": "part_2 = 1\n"})
    commit(root)
    searched = record_searches(monkeypatch)
    assert CodeSearch(open_subject(root)).files_with(["part_1", "part_2"]) == {"part_1": [], "part_2": ["1.py", "2.py"]}
    assert searched == [b"part_2 = 1\n"]


def test_line_ends_that_git_converts_are_no_change(make_repo):
    root = make_repo({"a.py": "one\ntwo\n", "b.py": "one\n"})
    write(root, {"a.py": "one\r\ntwo\r\n", "b.py": "two\r\n"})
    search = CodeSearch(open_subject(root))
    assert search.files_with(["two"]) == {"two": ["a.py", "b.py"]}
    assert search.changed == ["b.py"]


def test_code_outside_a_sparse_checkout_is_read_from_git(make_repo):
    root = make_repo({"web/a.py": "one\n", "api/b.py": "two\n"})
    git(root, "sparse-checkout", "set", "web")
    assert CodeSearch(open_subject(root)).files_with(["two"]) == {"two": ["api/b.py"]}


def test_nothing_is_read_through_a_link(make_repo, tmp_path):
    root = make_repo({"web/a.py": "one\n"})
    (root / "web").rename(tmp_path / "outside")
    (root / "web").symlink_to(tmp_path / "outside")
    assert CodeSearch(open_subject(root)).files_with(["one"]) == {"one": []}


def record_searches(monkeypatch):
    """The texts that are searched for any name."""
    texts, names_in = [], Finder.names_in

    def record(finder, data):
        texts.extend([data] if finder._names else [])
        return names_in(finder, data)

    monkeypatch.setattr(Finder, "names_in", record)
    return texts
