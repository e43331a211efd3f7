"""One card for each change that broke memory."""

import pytest
from playwright.sync_api import expect

from tests.browser.steps import card, press, settled, visit
from tests.support import commit, git, read, write

RULES = "# Rules\n\n- Carts live in `src/cart.py`.\n- Taxes live in `src/tax.py`.\n- Test `src/cart.py` by hand.\n"
NESTED = "- Prices come from `src/tax.py`.\n"
CODE = {"src/cart.py": "cart = 1\n", "src/tax.py": "tax = 2\n", "src/mail.py": "mail = 3\n"}


@pytest.fixture
def repo(make_repo):
    return make_repo({"AGENTS.md": RULES, "API/AGENTS.md": NESTED, **CODE})


@pytest.fixture
def broken(repo):
    git(repo, "mv", "src", "lib")
    commit(repo, "Call it <lib>")
    return repo


def test_one_key_takes_all_of_a_commits_fixes_and_one_undoes_them(page, serve, broken):
    visit(page, f"{serve(broken).url}/findings")
    expect(page.locator(".cause")).to_have_count(1)
    expect(page.locator(".culprit")).to_contain_text("Call it <lib>")
    expect(page.locator(".culprit")).to_contain_text("broke 4 lines")
    expect(page.locator(".culprit .told")).to_have_count(2)
    places = page.locator(".finding [data-key=o]")
    expect(places).to_have_text(["AGENTS.md:3", "AGENTS.md:4", "AGENTS.md:5", "API/AGENTS.md:1"])
    expect(page.locator(".line.added")).to_have_count(4)  # Each once, though one fix mends two.
    page.keyboard.press("a")
    expect(page.locator("#toasts")).to_contain_text("Fixed 4 findings.")
    expect(page.locator(".cause")).to_have_count(0)
    assert (read(broken), read(broken, "API/AGENTS.md")) == (RULES.replace("src", "lib"), NESTED.replace("src", "lib"))
    page.keyboard.press("u")
    expect(page.locator("#toasts")).to_contain_text("Undid 1 change")
    expect(places).to_have_count(4)
    assert (read(broken), read(broken, "API/AGENTS.md")) == (RULES, NESTED)


def test_a_line_is_dismissed_or_edited_alone_and_the_rest_are_accepted(page, serve, broken):
    visit(page, f"{serve(broken).url}/findings")
    expect(page.locator(".culprit.current")).to_be_visible()
    for key in "jr":
        page.keyboard.press(key)
    expect(page.locator(".culprit button")).to_be_hidden()
    page.keyboard.type("It is on its way back\n")
    expect(page.locator(".cause .decided")).to_contain_text("Dismissed")
    press(card(page, "Prices come"), "Edit")
    page.locator("textarea:focus").fill("Ask the tax team.")
    page.keyboard.press("Enter")
    expect(page.locator(".cause .decided")).to_have_count(2)
    expect(page.locator(".culprit")).to_contain_text("broke 2 lines")
    settled(page)
    press(page, "Accept all 2 fixes")
    expect(page.locator(".culprit .once-mended")).to_be_visible()
    expect(page.locator(".decided")).to_have_count(2)
    assert read(broken) == RULES.replace("src/tax", "lib/tax").replace("Test `src", "Test `lib")
    assert read(broken, "API/AGENTS.md") == "- Ask the tax team.\n"


def test_a_filter_narrows_what_the_card_accepts(page, serve, broken):
    visit(page, f"{serve(broken).url}/findings?q=tax")
    expect(page.locator(".culprit")).to_contain_text("2 more findings, not shown here")
    press(page, "Accept 2 fixes")
    expect(page.locator("#toasts")).to_contain_text("Fixed 2 findings.")
    assert read(broken) == RULES.replace("src/tax", "lib/tax")


def test_a_deleted_file_shows_before_any_commit_and_goes_when_it_is_back(page, serve, repo):
    visit(page, f"{serve(repo).url}/findings")
    expect(page.get_by_text("No warnings")).to_be_visible()
    (repo / "src/tax.py").unlink()
    expect(page.locator(".culprit")).to_contain_text("not committed yet")
    expect(page.locator(".culprit")).to_contain_text("src/tax.py was deleted.")
    expect(page.locator(".finding")).to_have_count(2)
    write(repo, CODE)
    expect(page.locator(".cause")).to_have_count(0)


def test_a_line_that_breaks_later_takes_its_place_on_the_card(page, serve, repo):
    visit(page, f"{serve(repo).url}/findings")
    places = page.locator(".finding [data-key=o]")
    (repo / "src/tax.py").unlink()
    expect(places).to_have_text(["AGENTS.md:4", "API/AGENTS.md:1"])
    (repo / "src/cart.py").unlink()
    expect(places).to_have_text(["AGENTS.md:3", "AGENTS.md:4", "AGENTS.md:5", "API/AGENTS.md:1"])
    expect(page.locator(".culprit .told").first).to_contain_text("cart.py")


def test_a_renamed_class_shows_before_any_commit_and_goes_when_it_is_back(page, serve, make_repo):
    code = {"shop/orders/store.py": "class CartStore:\n    items = []\n"}
    root = make_repo({"AGENTS.md": "- Change items only through `CartStore`.\n", **code})
    visit(page, f"{serve(root).url}/findings")
    expect(page.get_by_text("No warnings")).to_be_visible()
    write(root, {path: text.replace("Cart", "Basket") for path, text in code.items()})
    expect(page.locator(".culprit")).to_contain_text("not committed yet")
    expect(page.locator(".proof .added")).to_contain_text("class BasketStore:")
    expect(page.locator(".finding .added")).to_contain_text("only through `BasketStore`")
    write(root, code)
    expect(page.locator(".cause")).to_have_count(0)


def test_the_demo_leads_with_one_commit_that_broke_a_name_a_value_and_a_path(page, serve):
    url = serve("--demo").url
    visit(page, f"{url}/findings?q=storefront")
    cause = page.locator(".cause", has_text="Call the cart a basket")
    expect(cause.locator(".finding .tag")).to_have_text(["stale-path", "stale-name", "stale-value"])
    settled(page)
    press(cause, "Accept all 3 fixes")
    expect(page.locator("#toasts")).to_contain_text("Fixed 3 findings.")


def test_what_is_being_typed_survives_the_commit_of_its_cause(page, serve, repo):
    git(repo, "mv", "src", "lib")
    visit(page, f"{serve(repo).url}/findings")
    press(card(page, "Prices come"), "Edit")
    page.locator("textarea:focus").fill("Ask the tax team.")
    commit(repo, "Call it lib")
    committed = page.locator(".cause", has_text="Call it lib")
    expect(committed.locator(".finding")).to_have_count(4)
    expect(page.locator(".finding")).to_have_count(4)
    expect(page.locator("textarea:focus")).to_have_value("Ask the tax team.")
    page.keyboard.press("Enter")
    expect(committed.locator(".decided")).to_contain_text("Fixed")
