import pytest

from tests.audit.names.test_rule import audit, mended, warnings
from tests.support import commit, git, write

FILES = {"src/shop/__init__.py": "\n", "src/shop/carts.py": "def total():\n    return 1\n"}


@pytest.mark.parametrize(
    ("memory", "fixed"),
    [
        ("- Sums are in `shop.carts`\n", "Sums are in `shop.baskets`"),
        ("- Patch `shop.carts.total`\n", "Patch `shop.baskets.total`"),
        ("```python\nfrom shop.carts import total\n```\n", "from shop.baskets import total"),
    ],
)
def test_an_address_follows_its_file(make_repo, memory, fixed):
    root = make_repo({"AGENTS.md": memory} | FILES)
    git(root, "mv", "src/shop/carts.py", "src/shop/baskets.py")
    commit(root, "Say baskets")
    [finding] = warnings(root)
    assert (mended(finding), finding.cause.subject) == ([fixed], "Say baskets")


@pytest.mark.parametrize(
    ("old", "address", "left", "count"),
    [
        ("shop/carts/sums.py", "shop.carts", "", 1),
        ("shop/carts.rs", "shop::carts", "", 1),
        ("shop/carts.py", "shop.carts", "print(shop.carts)", 0),
        ("shop/carts.ts", "shop.carts", "", 0),
        ("shop/carts.py", "shop.never", "", 0),
    ],
)
def test_a_deleted_module(make_repo, old, address, left, count):
    root = make_repo({"AGENTS.md": f"- Sums are in `{address}`\n", old: "total = 1\n", "shop/main.py": "\n"})
    git(root, "rm", "-q", old)
    write(root, {"shop/main.py": left})
    assert len(audit(root)) == count
