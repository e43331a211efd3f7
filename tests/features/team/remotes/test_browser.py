from playwright.sync_api import expect

from tests.browser.steps import accessibility_faults, follow, leaving, press, visit
from tests.features.team.remotes.test_conflicts import clash
from tests.server import eventually
from tests.support import RULES, git
from tests.team_support import PASSWORD, add_person


def test_follow_a_renamed_branch_and_settle_a_conflict(team, serve, page):
    clash(team.add())
    add_person(team.home, "admin", admin=True)
    git(team.bare, "branch", "-m", "main", "trunk")
    url = serve("--auth", "--allow-local-remotes").url
    page.goto(url)
    page.get_by_label("Name").fill("admin")
    page.get_by_label("Password").fill(PASSWORD)
    with leaving(page):
        press(page, "Sign in")
    visit(page, f"{url}/repos/{team.key}")
    page.get_by_text("Change the URL or branch").click()
    press(page, "Follow trunk")
    expect(page.locator("#publishing")).to_contain_text("Follows trunk")
    follow(page.get_by_role("link", name="Compare"))
    expect(page.locator(".sides dd")).to_have_text(["Install with yarn", "Install with pnpm"])
    assert accessibility_faults(page) == []
    press(page, "Use the decided text")
    expect(page.locator(".card .publishing")).to_contain_text("The decided text was chosen.")
    eventually(lambda: team.text("trunk") == RULES.replace("npm", "pnpm"))
