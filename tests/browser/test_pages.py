"""Every page once. `screenshots.py` takes the same tours in every theme and width."""

import re
from itertools import cycle
from urllib.parse import urlsplit

import pytest
from fastapi.routing import iter_route_contexts
from playwright.sync_api import expect
from starlette.routing import compile_path

from archivist.live.repos import Workspace
from archivist.web.app import Options, create_app
from tests.browser import tours
from tests.browser.steps import (
    PHONE,
    WIDE,
    accessibility_faults,
    console_errors,
    follow,
    from_menu,
    scrolls_sideways,
    show_as,
    visit,
)

# Axe is slow, so it skips a view that only repeats the parts of another, or that another test gives to it.
REPEATS = {"inbox", "proposal", "change", "finding", "file", "record", "context", "agents", "team", "personal"}
# Routes that give no page, and the pages of a server with a login, which test_accounts.py checks.
ELSEWHERE = re.compile(
    r"^/(api|openapi|events|healthz|matching|login|invitations|account|people|team/export|team/digest\.md)"
    r"|/(aim|editor|front-matter|move|rework|drift|promote)$"
)


def test_every_page_of_the_demo_is_accessible_and_fits(page, tmp_path):
    errors, looks, seen = console_errors(page), cycle([("dark", PHONE), ("light", WIDE)]), set()
    for view in tours.demo(page, tmp_path):
        show_as(page, "dark", PHONE)
        assert not scrolls_sideways(page), view
        if view not in REPEATS:
            show_as(page, *next(looks))
            assert accessibility_faults(page) == [], view
        assert errors == [], view
        seen.add(urlsplit(page.url).path)
    routes = iter_route_contexts(create_app(Workspace([], tmp_path), Options()).routes)
    pages = [route.path for route in routes if "GET" in (route.methods or ()) and not ELSEWHERE.search(route.path)]
    assert [path for path in pages if not any(map(compile_path(path)[0].match, seen))] == []


@pytest.mark.parametrize("tour", [tours.empty, tours.awkward])
def test_pages_with_nothing_or_with_long_names_fit_a_phone(page, tmp_path, tour):
    errors = console_errors(page)
    show_as(page, "light", PHONE)
    for view in tour(page, tmp_path):
        assert (scrolls_sideways(page), errors) == (False, []), view


def test_the_navigation_is_one_line_and_unused_features_have_no_tab(page, serve, make_repo):
    show_as(page, "light", 320)
    visit(page, f"{serve(make_repo({'AGENTS.md': '- Be brief'})).url}/repos")
    expect(page.locator("#tabs")).to_be_hidden()
    follow(page.get_by_role("link", name="repo", exact=True))
    expect(page.locator("#tabs a")).to_have_text(["Memory", "What agents load", "Slim", "Unify", "Connect"])
    assert page.locator(".top").bounding_box()["height"] < 50
    assert not scrolls_sideways(page)
    page.locator("#menu summary").click()
    expect(page.get_by_text("Switch theme")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.get_by_text("Switch theme")).to_be_hidden()


def test_the_demo_says_that_its_decisions_are_thrown_away(page, serve):
    url = serve("--demo").url
    for path in ("/", "/history"):
        visit(page, url + path)
        expect(page.get_by_text("Your decisions here are thrown away")).to_be_in_viewport()


def test_the_chosen_theme_is_remembered(page, serve, make_repo):
    visit(page, serve(make_repo({})).url)
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    from_menu(page, "Switch theme")
    page.reload()
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    expect(page.locator("body")).not_to_have_css("background-color", light)
