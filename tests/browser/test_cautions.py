"""Cautions on a card, and sending a rule to a narrower file."""

from playwright.sync_api import expect

from tests.browser.steps import PHONE, accessibility_faults, press, scrolls_sideways, show_as, visit
from tests.support import read, write_patch


def test_one_click_sends_a_rule_to_its_folder(page, serve, make_repo):
    root = make_repo(
        {"AGENTS.md": "# Shop\n\n## Style\n\n- Format with ruff\n", "CLAUDE.md": "@AGENTS.md\n", "web/a.ts": ""}
    )
    write_patch(root, "1. [ADD] Style → In `web/`, use named exports\n2. [ADD] Style → Write clean code\n")
    visit(page, serve(root).url)
    card = page.locator("article", has_text="use named exports")
    expect(page.locator("article", has_text="Write clean code")).to_contain_text("would fit any project")
    show_as(page, "dark", PHONE)
    assert accessibility_faults(page) == []
    assert not scrolls_sideways(page)

    press(page, "Send to web/AGENTS.md")
    expect(card).to_contain_text("web/CLAUDE.md")
    assert not (root / "web/AGENTS.md").exists()
    card.get_by_role("button", name="Accept").click()
    expect(card).to_contain_text("Accepted")
    assert "use named exports" in read(root, "web/AGENTS.md")
