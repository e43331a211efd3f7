"""The overview's period, and the filter by owner, on a real server."""

import re

from playwright.sync_api import expect

from archivist.review.queue import repo_key
from tests.browser.steps import accessibility_faults, follow, scrolls_sideways, visit
from tests.dated import ANN, commit_on, repo_with_a_past
from tests.support import git, read, write
from tests.team_support import PASSWORD, add_person

SLOW = 60_000  # A worker has to start.


def test_the_period_follows_the_repo_and_filters_by_owner(page, serve, tmp_path):
    shop = repo_with_a_past(tmp_path / "code" / "shop")
    git(shop, "config", "user.email", "ann@example.com")
    git(shop.parent, "clone", "--quiet", "--depth=1", shop.as_uri(), "shallow")
    url = serve(shop.parent).url
    visit(page, f"{url}/team")
    counts, lines = page.locator("#period-counts a"), page.locator("#period tbody tr")
    expect(counts).to_have_text(["New 1", "Fixed 1", "Still open 1"], timeout=SLOW)
    expect(lines).to_have_text([re.compile(r"src/new\.py.*Bob Ray\s+3 days", re.DOTALL)])
    page.get_by_text("Not known in full for 1 repo").click(timeout=SLOW)
    expect(page.locator("#period-gaps")).to_contain_text("shallow clone")
    assert accessibility_faults(page) == []

    follow(counts.nth(1))
    expect(lines).to_have_text([re.compile(r"src/mended\.py.*Ann Lee\s+20 days ago", re.DOTALL)])
    with page.expect_navigation():
        page.get_by_label("Owner", exact=True).select_option("Mine")
    expect(counts).to_have_text(["New 0", "Fixed 1", "Still open 1"])
    visit(page, page.url)
    write(shop, {"AGENTS.md": read(shop).replace("- Helpers are in `src/old.py`.\n", "")})
    expect(counts).to_have_text(["New 0", "Fixed 2", "Still open 0"], timeout=SLOW)

    with page.expect_navigation():
        page.get_by_label("Period").select_option("Last 30 days")
    expect(counts).to_have_text(["New 0", "Fixed 0", "Still open 0"], timeout=SLOW)
    visit(page, f"{url}/team?days=30")
    expect(lines).to_have_count(1, timeout=SLOW)
    page.set_viewport_size({"width": 375, "height": 800})
    assert not scrolls_sideways(page)
    follow(lines.get_by_role("link").first)
    expect(page.locator(".finding .owned")).to_have_text(re.compile(r"Owner: Bob Ray\s*broken 3 days ago"))


def test_on_a_team_server_mine_goes_by_the_account_and_hidden_repos_stay_hidden(page, serve, tmp_path, home):
    shop, payroll = (repo_with_a_past(tmp_path / "code" / name) for name in ("shop", "payroll"))
    write(payroll, {"CODEOWNERS": "* @ann @org/salaries\n"})
    commit_on(payroll, 0, ANN)
    add_person(home / "archivist", "ann", "viewer", shop)
    url = serve("--auth", shop.parent).url
    page.goto(url)
    page.get_by_label("Name").fill("ann")
    page.get_by_label("Password").fill(PASSWORD)
    follow(page.get_by_role("button", name="Sign in"))
    for path in ("/team?owner=mine&change=open", "/findings"):
        visit(page, url + path)
        expect(page.locator("#owner-filter")).to_contain_text("Ann Lee (1)", timeout=SLOW)
        assert not re.search("payroll|salaries", page.content())
    with page.expect_navigation():
        page.get_by_label("Owner", exact=True).select_option("Mine")
    expect(page.locator(".finding")).to_have_text([re.compile(r"src/old\.py")])


def test_selecting_every_fix_keeps_to_the_owner(serve, tmp_path):
    shop = repo_with_a_past(tmp_path / "code" / "shop")
    git(shop, "mv", "src/kept.py", "src/prices.py")
    commit_on(shop, 1, "Cy <cy@example.com>")
    client = serve(shop).client
    assert client.get(f"/findings/{repo_key(shop)}-0").status_code == 404  # It waits for the audit.
    assert len(client.get("/matching/fixes?owner=Cy").json()) == 1
    assert "/matching/fixes?owner=Cy" in client.get("/findings?owner=Cy").text
    assert client.get("/matching/fixes?owner=nobody").json() == []
    assert "No finding matches" in client.get("/findings?owner=nobody").text
    for query in ("days=5", "days=x", "change=old", "part=0"):
        assert client.get(f"/team?{query}").status_code in (400, 422)
