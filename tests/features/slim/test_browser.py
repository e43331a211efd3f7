"""The Slim page."""

from playwright.sync_api import expect

from archivist.review.queue import repo_key
from tests.browser.steps import PHONE, accessibility_faults, follow, leaving, press, scrolls_sideways, show_as, visit
from tests.features.slim.samples import BAN, BOARD, files_in, table
from tests.support import read, write


def test_ticking_choosing_accepting_and_undoing(page, serve, make_repo):
    root = make_repo(BOARD)
    before = files_in(root)
    visit(page, f"{serve(root).url}/repos/{repo_key(root)}/context")
    follow(page.get_by_role("link", name="See what could move out"))
    changes, claude = page.locator("#slim-changes"), page.locator("#slim-agents tr", has_text="Claude Code")
    expect(changes).to_contain_text("widget/AGENTS.md")
    suggested = claude.inner_text()
    assert accessibility_faults(page) == []

    page.get_by_role("checkbox", name="The widget").uncheck()
    expect(changes).not_to_contain_text("widget/AGENTS.md")
    assert claude.inner_text() != suggested
    page.get_by_label("How much of Feed API moves").select_option(label="All of it moves")
    expect(page.get_by_text("Some bans and pitfalls move too")).to_be_visible()
    destination = page.get_by_label("Where Feed API goes")
    destination.fill("CLAUDE.md")
    destination.press("Enter")
    expect(page.get_by_role("alert").filter(has_text="CLAUDE.md is always loaded too")).to_be_visible()
    expect(page.get_by_role("button", name="Accept")).to_have_count(0)
    destination.fill("notes/feed.md")
    destination.press("Enter")
    expect(changes).to_contain_text("notes/feed.md")
    show_as(page, "dark", PHONE)
    assert accessibility_faults(page) == []
    assert not scrolls_sideways(page)
    assert files_in(root) == before

    press(page, "Accept")
    expect(page.get_by_text("AGENTS.md now costs about")).to_be_visible()
    expect(page.get_by_role("checkbox", name="Adding a service")).to_be_disabled()
    assert BAN in read(root, "notes/feed.md")
    assert "shadow DOM" in read(root)
    page.locator("#toasts").get_by_role("button", name="Undo").click()
    expect(changes).to_contain_text("docs/agents/api.md")
    assert files_in(root) == before


def test_a_budget_and_a_change_to_the_file_each_give_a_fresh_plan(page, serve, make_repo):
    root = make_repo(BOARD)
    visit(page, f"{serve(root).url}/repos/{repo_key(root)}/files/AGENTS.md")
    follow(page.get_by_role("link", name="Slim this file"))
    page.get_by_label("Budget in tokens").fill("10")
    with leaving(page):
        press(page, "Suggest")
    expect(page.get_by_text("A budget of 10 tokens cannot be met")).to_be_visible()
    write(root, {"AGENTS.md": read(root).replace("Feed API", "Feed <b>endpoints</b>")})
    expect(page.get_by_role("checkbox", name="Feed <b>endpoints</b>")).to_be_checked()


def test_deleting_a_tree_is_a_decision_of_its_own(page, serve, make_repo):
    root = make_repo(BOARD)
    visit(page, f"{serve(root).url}/repos/{repo_key(root)}/slim")
    expect(page.locator("#derivable")).to_contain_text("All 8 paths of this tree exist")
    press(page, "Delete")
    expect(page.locator("#derivable")).to_have_count(0)
    assert "## Layout" not in read(root)
    assert "/feed/current.json" in read(root)


def test_a_finding_about_a_size_limit_leads_to_the_page(page, serve, make_repo):
    root = make_repo(BOARD | {"AGENTS.md": BOARD["AGENTS.md"] + "\n## Glossary\n\n" + table("term", 1000)})
    visit(page, f"{serve(root).url}/findings")
    follow(page.get_by_role("link", name="See what could move out"))
    expect(page.get_by_role("checkbox", name="Glossary")).to_be_checked()
