"""A key acts only on what is marked and in view."""

import pytest
from playwright.sync_api import expect

from archivist.review.queue import repo_key
from tests.browser.steps import card, settled, visit, wheel
from tests.support import RULES, commit, git, read, write_patch

STALE = "# Rules\n\n- Carts live in `src/cart.py`.\n"
BATCH = "".join(f"[ADD] Tooling → Oil lathe {number} weekly\n" for number in range(12))


@pytest.fixture
def repo(make_repo):
    return make_repo({"AGENTS.md": RULES})


@pytest.fixture
def inbox(page, serve, repo):
    write_patch(repo, BATCH)
    server = serve(repo)
    visit(page, server.url)
    expect(page.locator(".card")).to_have_count(12)
    return server


def changes_asked(page):
    """A list that fills with the page's own requests, so that a test can tell that a key did nothing."""
    asked = []
    page.on("request", lambda request: asked.append(request.url) if "hx-request" in request.headers else None)
    return asked


def test_a_batch_that_arrives_in_an_idle_inbox_takes_the_mark_from_a_fix(page, serve, repo, make_repo):
    other = make_repo({"AGENTS.md": STALE, "src/cart.py": "cart = 1\n"}, "other")
    git(other, "mv", "src/cart.py", "src/basket.py")
    commit(other)
    visit(page, serve(repo.parent).url)
    expect(page.locator(".finding.current")).to_be_visible()
    write_patch(repo, BATCH)
    expect(page.locator("#cards .card")).to_have_count(12)
    settled(page)
    page.keyboard.press("a")
    expect(page.locator(".decided")).to_contain_text("Oil lathe 0")
    assert read(other) == STALE


@pytest.mark.parametrize("key", "aerxo")
def test_after_the_wheel_a_key_only_marks_a_card_in_view(page, inbox, repo, key):
    asked = changes_asked(page)
    wheel(page, 1200)
    page.keyboard.press(key)
    expect(page.locator(".current")).to_be_in_viewport(ratio=0.7)
    expect(page.locator("[data-editor]:visible, .card :checked")).to_have_count(0)
    assert (asked, read(repo)) == ([], RULES)
    shown = page.locator(".current .proposed .added .text").inner_text()
    page.keyboard.press("a")
    expect(page.locator(".decided")).to_have_count(1)
    assert read(repo) == f"{RULES}{shown}\n" != f"{RULES}- Oil lathe 0 weekly\n"


def test_j_goes_on_from_what_is_in_view(page, inbox):
    wheel(page, 1200)
    page.keyboard.press("j")
    assert page.evaluate("scrollY") > 1000


def test_a_selection_out_of_view_is_shown_before_a_key_decides_it(page, inbox, repo):
    asked = changes_asked(page)
    page.keyboard.press("x")
    wheel(page, 1200)
    page.keyboard.press("a")
    expect(page.locator(".card").first).to_be_in_viewport()
    assert (asked, read(repo)) == ([], RULES)


def test_a_decision_out_of_view_is_shown_before_u_undoes_it(page, inbox, repo):
    page.keyboard.press("a")
    expect(page.locator(".card").nth(1)).to_be_focused()
    asked = changes_asked(page)
    wheel(page, 1200)
    page.keyboard.press("u")
    expect(page.locator(".decided")).to_be_in_viewport()
    assert asked == []
    page.keyboard.press("u")
    expect(page.locator(".decided")).to_have_count(0)
    assert read(repo) == RULES


def test_a_card_taller_than_the_window_takes_keys_while_it_is_read(page, serve, repo):
    write_patch(repo, "[ADD] Tooling → Oil " + "the lathe and " * 900)
    visit(page, serve(repo).url)
    card(page, "the lathe and").wait_for()
    settled(page)
    wheel(page, 400)
    page.keyboard.press("a")
    expect(page.locator(".decided")).to_have_count(1)


def test_history_and_a_file_keep_to_what_is_in_view(page, inbox, repo):
    for proposal in inbox.pending():
        inbox.decide({"id": proposal["id"], "action": "accept"}).raise_for_status()
    asked = changes_asked(page)
    page.set_viewport_size({"width": 1200, "height": 400})
    for path, key in (("/history", "u"), (f"/repos/{repo_key(repo)}/files/AGENTS.md", "r")):
        visit(page, inbox.url + path)
        (card(page, "Oil lathe 11") if key == "u" else page.locator(".item-entry")).first.focus()
        wheel(page, 500)
        page.keyboard.press(key)
        expect(page.locator(".current")).to_be_in_viewport()
    assert asked == []
