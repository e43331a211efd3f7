import pytest

from archivist.audit.finding import WORK_TREE
from tests.audit.names.test_rule import audit, mended, warnings
from tests.support import commit, write

LOAD = "export function loadCart(id) {\n  return store.get(id)\n}\n"
REST = "export const size = 3\n"
BEFORE = {"src/cart.ts": LOAD + REST, "src/main.ts": "loadCart(1)\n"}
MOVED = {"src/cart.ts": REST, "src/store.ts": LOAD}
CART = "class CartStore:\n    def add_item(self):\n        return self.items\n"
SHELF = {"shelf.py": "class Shelf:\n    def add_item(self):\n        pass\n"}


@pytest.mark.parametrize(
    ("entry", "fixes"),
    [
        ("Call `loadCart` in `src/cart.ts`", ["Call `loadCart` in `src/store.ts`"]),
        ("Call `loadCart()` (cart.ts)", ["Call `loadCart()` (store.ts)"]),
        ("Import `loadCart` from `./cart`", []),
        ("`src/cart.ts` — has `loadCart`", []),
        ("Call `loadCart` and `saveCart` in `src/cart.ts`", []),
    ],
)
def test_a_name_has_left_the_file_that_the_entry_gives(changed, entry, fixes):
    [finding] = warnings(changed(f"- {entry}\n", BEFORE, MOVED))
    assert finding.message == "`loadCart` is now in `src/store.ts`, and no longer in `src/cart.ts`."
    assert (mended(finding), finding.cause.subject) == (fixes, "Change the code")


@pytest.mark.parametrize(
    ("entry", "left"),
    [
        ("Call `loadCart` in `src/cart.ts`", "export { loadCart } from './store'\n"),
        ("Call `loadCart` in `src/cart.ts`", "export * from './store'\n"),
        ("Call `loadCart`. Sizes are in `src/cart.ts`", ""),
        ("`loadCart` is in `src/cart.ts` or `src/store.ts`", ""),
        ("`loadCart` is in `src/`, beside `src/cart.ts`", ""),
        ("`loadCart` was in `src/cart.ts`", ""),
    ],
)
def test_an_entry_that_still_holds(changed, entry, left):
    assert audit(changed(f"- {entry}\n", BEFORE, MOVED | {"src/cart.ts": REST + left})) == []


def test_a_file_that_only_used_a_name_was_not_its_home(changed):
    assert audit(changed("- Call `loadCart` as `src/main.ts` does\n", BEFORE, {"src/main.ts": "\n"})) == []


def test_a_move_shows_before_it_is_committed(make_repo):
    root = make_repo({"AGENTS.md": "- Call `loadCart` in `src/cart.ts`\n"} | BEFORE)
    assert audit(root) == []
    write(root, MOVED)
    assert [finding.cause for finding in warnings(root)] == [WORK_TREE]


def test_an_entry_that_came_after_the_move_has_no_witness(changed):
    root = changed("- Be brief\n", BEFORE, MOVED)
    write(root, {"AGENTS.md": "- Call `loadCart` in `src/cart.ts`\n"})
    commit(root, "Say more")
    assert audit(root) == []


def test_a_member_is_renamed_though_another_type_keeps_its_name(changed):
    memory = "- Call `CartStore.add_item`\n- Call `Shelf.add_item`\n"
    [finding] = warnings(changed(memory, {"a.py": CART} | SHELF, {"a.py": CART.replace("add_", "put_")}))
    assert mended(finding) == ["Call `CartStore.put_item`"]


@pytest.mark.parametrize(
    ("after", "count"),
    [
        ({"a.py": "class CartStore:\n    pass\n"}, 1),
        ({"a.py": "class CartStore(Shelf):\n    pass\n"}, 0),
        ({"a.py": "class CartStore:\n    pass\n", "mixin.py": CART.replace("CartStore", "Adding")}, 0),
    ],
)
def test_a_type_may_get_a_member_from_elsewhere(changed, after, count):
    assert len(warnings(changed("- Call `CartStore.add_item`\n", {"a.py": CART} | SHELF, after))) == count
