from playwright.sync_api import expect

from tests.browser.steps import accessibility_faults, press, scrolls_sideways, visit
from tests.support import RULES, read, write

EDITED = RULES.replace("Rebase", "Squash").replace("- Lint with ruff\n", "") + "- Deploy by hand\n"
PENDING = ".card.edit:not([data-done], [data-gone])"


def test_edits_arrive_live_and_are_decided_by_key(make_repo, serve, page):
    root = make_repo({"AGENTS.md": RULES})
    visit(page, serve(root).url)
    write(root, {"AGENTS.md": EDITED})
    expect(page.locator(PENDING)).to_have_count(3)
    expect(page.locator("#tally-inbox")).to_have_text("3")
    expect(page.locator(".card.edit ins")).to_have_text("Squash")
    assert accessibility_faults(page) == []
    for key, left in (("a", 2), ("u", 3), ("a", 2), ("r", 1)):
        page.keyboard.press(key)
        expect(page.locator(PENDING)).to_have_count(left)
    page.keyboard.press("e")
    page.get_by_label("Your wording").fill("Deploy from CI")
    expect(page.locator(".editor .added")).to_contain_text("Deploy from CI")
    page.keyboard.press("Enter")
    expect(page.locator(".card.edit .kind")).to_have_text(["Kept", "Reverted", "Reworded"])
    assert read(root) == RULES.replace("Rebase", "Squash") + "- Deploy from CI\n"


def test_filters_bulk_decisions_and_an_outdated_card(make_repo, serve, page):
    root = make_repo({"AGENTS.md": RULES})
    write(root, {"AGENTS.md": EDITED + "- Never install with npm\n"})
    url = serve(root).url
    page.set_viewport_size({"width": 375, "height": 700})
    visit(page, f"{url}?kind=ADD&q=deploy")
    expect(page.locator("#summary")).to_have_text("1 unreviewed edit found")
    assert not scrolls_sideways(page)
    visit(page, url)
    press(page, "Select all")
    press(page, "Keep selected")
    expect(page.locator("#toasts")).to_contain_text("contradicts another rule")
    expect(page.locator(PENDING)).to_have_count(1)
    press(page.locator("#toasts"), "Undo")
    expect(page.locator(PENDING)).to_have_count(4)
    press(page, "Select all")
    press(page, "Revert selected")
    expect(page.locator("#toasts")).to_contain_text("Reverted 4 edits.")
    assert read(root) == RULES

    write(root, {"AGENTS.md": RULES + "- Ship daily\n"})
    press(page.locator(PENDING, has_text="Ship daily"), "Edit")
    write(root, {"AGENTS.md": RULES + "- Ship weekly\n"})
    page.keyboard.press("Enter")
    expect(page.locator(".card.edit", has_text="Outdated")).to_contain_text("Your wording was: Ship daily")
    assert read(root) == RULES + "- Ship weekly\n"


def test_a_slimmed_file_gives_one_card_for_each_move_below_the_deletion(make_repo, serve, page):
    testing = "## Testing\n\n- Seed every <b>random</b> test\n- Keep tests quick\n"
    release = "## Release\n\n1. Bump the version\n2. Tag the commit\n"
    full = f"# Shop\n\n- Name things plainly\n- Never push on a Friday\n\n{testing}\n{release}"
    root = make_repo({"CLAUDE.md": full})
    page.set_viewport_size({"width": 375, "height": 900})
    visit(page, serve(root).url)
    write(root, {"CLAUDE.md": "# Shop\n\n- Name things plainly\n\nFor tests, read testing.md.\n"})
    expect(page.locator(PENDING)).to_have_count(8)
    write(root, {"testing.md": testing, "release.md": release})
    expect(page.locator(f"{PENDING} .kind")).to_have_text(["Deleted", "Moved", "Moved"])
    expect(page.locator("#tally-inbox")).to_have_text("3")
    expect(page.locator(".card.dropped")).to_contain_text("Never push on a Friday")
    pointed, stranded = (page.locator(".card.edit", has_text=name) for name in ("→ testing.md", "→ release.md"))
    expect(pointed.locator(".move-reach")).to_contain_text("Pointed to Claude Code")
    expect(stranded.locator(".move-reach")).to_contain_text("Out of reach Claude Code")
    pointed.locator("summary").click()
    expect(pointed.locator("pre")).to_contain_text("Seed every <b>random</b> test")
    assert accessibility_faults(page) == []
    assert not scrolls_sideways(page)

    press(stranded, "Revert")
    expect(stranded.locator(".kind")).to_have_text("Reverted")
    assert release in read(root, "CLAUDE.md")
    assert not (root / "release.md").exists()
    press(stranded, "Undo")
    expect(page.locator(PENDING)).to_have_count(3)
    press(page, "Select all")
    press(page, "Keep selected")
    expect(page.locator("#toasts")).to_contain_text("out of reach for Claude Code")
    expect(page.locator(PENDING)).to_have_count(1)
