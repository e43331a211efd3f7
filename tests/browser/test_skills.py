"""Skills on a repo's pages."""

from playwright.sync_api import expect

from archivist.review.queue import repo_key
from tests.browser.steps import PHONE, accessibility_faults, press, scrolls_sideways, show_as, visit
from tests.support import read

SHIP = ".claude/skills/ship/SKILL.md"


def skill(name):
    return f"---\nname: {name}\ndescription: Use it to {name}.\n---\n\n- Tag the release\n"


def test_finding_a_skill_among_many_editing_it_and_seeing_its_cost(page, serve, make_repo):
    others = {f".claude/skills/chore{number}/SKILL.md": skill(f"chore{number}") for number in range(60)}
    root = make_repo({"CLAUDE.md": "- Be brief\n", SHIP: skill("ship"), **others})
    home = f"{serve(root).url}/repos/{repo_key(root)}"
    visit(page, home)
    expect(page.locator("#files tbody tr")).to_have_count(1)
    expect(page.locator("#on-demand tbody tr")).to_have_count(50)

    page.get_by_label("Filter by path").fill("ship")
    page.keyboard.press("Enter")
    expect(page.locator("#on-demand tbody tr")).to_have_count(1)
    page.get_by_role("link", name=SHIP).click()
    expect(page.locator("#file-summary")).to_contain_text("skill, loaded on demand")
    page.locator("body[data-connected]").wait_for()
    entry = page.locator(".block", has_text="Tag the release")
    entry.click()
    press(entry, "Edit")
    page.get_by_label("Your wording").fill("Sign the release")
    press(page, "Save")
    expect(page.locator(".block", has_text="Sign the release")).to_be_visible()
    assert read(root, SHIP) == skill("ship").replace("Tag", "Sign")

    visit(page, f"{home}/context")
    expect(page.locator("#descriptions tbody tr")).to_have_count(50)
    expect(page.get_by_text("And 11 more.")).to_be_visible()
    show_as(page, "dark", PHONE)
    assert accessibility_faults(page) == []
    assert not scrolls_sideways(page)


def test_editing_front_matter_with_a_refusal_and_an_undo(page, serve, make_repo):
    root = make_repo({SHIP: skill("ship")})
    visit(page, f"{serve(root).url}/repos/{repo_key(root)}/files/{SHIP}")
    fields = page.locator("#front-matter")
    fields.click()
    press(fields, "Edit")
    page.get_by_label("Front matter").fill("---\nname: ship\n---")
    expect(page.get_by_role("alert")).to_contain_text("has no `description`")
    assert accessibility_faults(page) == []
    page.get_by_label("Front matter").fill("---\nname: ship\ndescription: Use it to sail.\n---")
    press(page, "Save")
    expect(fields).to_contain_text("to sail")
    assert read(root, SHIP) == skill("ship").replace("to ship", "to sail")
    press(page, "Undo")
    expect(fields).to_contain_text("to ship")
