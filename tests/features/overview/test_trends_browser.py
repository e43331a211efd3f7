import re

from playwright.sync_api import expect

from tests.browser.steps import PHONE, accessibility_faults, follow, press, scrolls_sideways, show_as, visit
from tests.features.overview.weeks import HOOK_KEY, repo_with_past, serving_chat
from tests.support import RULES


def test_the_charts_fill_in_and_an_admin_has_the_digest_posted(page, serve, make_repo, tmp_path):
    shop = repo_with_past(tmp_path)
    make_repo({"AGENTS.md": RULES}, "plain", with_git=False)
    visit(page, f"{serve(shop.parent).url}/team")
    follow(page.get_by_role("link", name="Trends"))
    expect(page.get_by_role("img", name=re.compile(r"^Warnings, by week.*: at least 2\. Now: 2"))).to_be_visible()
    expect(page.locator("#unmeasured")).to_have_count(0)
    show_as(page, "dark", PHONE)
    assert accessibility_faults(page) == []
    assert not scrolls_sideways(page)
    follow(page.get_by_role("link", name="shop"))
    expect(page.locator("tbody tr").last).to_contain_text("no commits yet")

    follow(page.get_by_role("link", name="Post it weekly"))
    with serving_chat() as chat:
        page.get_by_label("Address of the incoming webhook").fill(chat.address)
        page.get_by_label("shop").check()
        press(page, "Save")
        expect(page.locator("#posts")).to_contain_text("The next digest of 1 repo goes on Monday")
        expect(page.get_by_label("Address of the incoming webhook")).to_have_value("")
        press(page, "Post it now")
        expect(page.locator("#posts")).to_contain_text("was posted")
    assert "1 new, 1 fixed, 1 still open" in chat.posts[0]["text"]
    assert HOOK_KEY not in page.content()
    assert accessibility_faults(page) == []
    assert not scrolls_sideways(page)
    press(page, "Turn off")
    expect(page.locator("#summary")).to_have_text("Off")
