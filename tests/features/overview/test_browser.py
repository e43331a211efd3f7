from playwright.sync_api import expect

from tests.browser.steps import accessibility_faults, follow, scrolls_sideways, visit
from tests.support import RULES, write_patch


def test_sorting_following_a_figure_and_opening_the_export(page, serve, make_repo, tmp_path):
    shop = make_repo(
        {"AGENTS.md": RULES + "- Rebase before merging\n- See ![it](https://example.com/a.png)\n" * 2}, "shop"
    )
    make_repo({"README.md": "Hello"}, "bare")
    make_repo({"AGENTS.md": b"x" * (5 << 20)}, "huge")
    visit(page, f"{serve(shop.parent).url}/team?sort=repo")
    names = page.locator("td.name")
    expect(names).to_have_text(["bare", "huge", "shop"])
    expect(page.locator("#repo-table tbody td:nth-child(2)")).to_have_text(
        ["No memory file", "Could not be read", "Audited"]
    )
    write_patch(shop, "[ADD] Tooling → Format with black\n")
    expect(page.get_by_label("1 pending in shop")).to_be_visible()
    follow(page.get_by_role("link", name="Codex", exact=True).last)
    expect(names).to_have_text(["shop", "bare", "huge"])
    expect(page.locator('th[aria-sort="descending"]')).to_have_text("Codex")
    assert accessibility_faults(page) == []

    page.locator("#exports summary").click()
    with page.expect_download() as download:
        page.get_by_label("Export the audit as HTML").click()
    download.value.save_as(saved := tmp_path / download.value.suggested_filename)
    page.locator(".kinds a", has_text="duplicate").click()
    expect(page.locator(".finding").first).to_contain_text("shop")

    page.emulate_media(color_scheme="dark")
    page.set_viewport_size({"width": 375, "height": 800})
    page.goto(saved.as_uri())
    expect(page.locator(".item", has_text="Rebase before merging").first).to_be_visible()
    expect(page.locator("script, [src], [href]:not([href^='#'], [href^='data:'])")).to_have_count(0)
    assert accessibility_faults(page) == []
    assert not scrolls_sideways(page)
