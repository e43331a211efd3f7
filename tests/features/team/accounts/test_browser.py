import os
import re
import socket

from playwright.sync_api import expect

from tests.browser.steps import (
    accessibility_faults,
    follow,
    from_menu,
    leaving,
    open_from_menu,
    press,
    scrolls_sideways,
)
from tests.oidc import providing, settings_for
from tests.support import write
from tests.team_support import PASSWORD, add_person


def check(page):
    assert (accessibility_faults(page), scrolls_sideways(page)) == ([], False)


def test_from_the_first_link_to_a_token(page, serve, make_repo):
    server = serve("--auth", make_repo({"AGENTS.md": "- Be brief.\n"}))
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto(re.search(r"http://\S+", server.process.stdout.readline())[0])
    check(page)
    page.get_by_label("Name").fill("admin")
    page.get_by_label("Password").fill(PASSWORD)
    with leaving(page):
        press(page, "Save and sign in")

    open_from_menu(page, "People")
    page.get_by_label("Name").fill("admin")
    press(page, "Invite")
    expect(page.locator("#toasts")).to_contain_text("already an account")
    page.get_by_label("Name").fill("reviewer")
    press(page, "Invite")
    link = page.locator("#secret").inner_text()
    check(page)
    follow(page.get_by_role("link", name="reviewer"))
    page.locator("select[name=role]").select_option("reviewer")
    press(page, "Set role")
    expect(page.locator("#toasts")).to_contain_text("The role is set.")
    check(page)

    page.goto(link)
    page.get_by_label("Password").fill(PASSWORD)
    with leaving(page):
        press(page, "Save and sign in")
    open_from_menu(page, "Account")
    page.get_by_label("Label").fill("laptop agent")
    press(page, "Create token")
    server.client.headers["Authorization"] = f"Bearer {page.locator('#secret').inner_text()}"
    assert server.pending() == []
    check(page)
    press(page, "Revoke laptop agent")
    expect(page.get_by_text("No tokens.")).to_be_visible()
    assert server.client.get("/api/v1/proposals").status_code == 401
    from_menu(page, "Sign out")
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()


def test_the_content_policy_and_cookies_allow_a_provider_on_another_site(page, serve, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    url = f"http://localhost:{port}"
    add_person(os.environ["ARCHIVIST_HOME"], "admin", admin=True)
    with providing(f"{url}/login/oidc/callback") as issuer:
        for name, value in settings_for(issuer).items():
            monkeypatch.setenv(name, value)
        serve("--url", url, port=port)
        page.goto(f"{url}/repos")
        check(page)
        page.get_by_role("link", name="Continue with single sign-on").click()
        page.get_by_label("Subject").fill("newcomer")
        press(page, "Allow")
        expect(page.get_by_text("Ask an admin to give newcomer a role.")).to_be_visible()


def test_disabling_asks_first_and_the_open_page_says_so(page, browser, serve, make_repo):
    for name in ("admin", "leaver"):
        add_person(os.environ["ARCHIVIST_HOME"], name, admin=True)
    root = make_repo({"AGENTS.md": "- Be brief.\n"})
    server = serve("--auth", root)
    with browser.new_context() as context:
        theirs = context.new_page()
        for tab, name in ((page, "admin"), (theirs, "leaver")):
            tab.goto(f"{server.url}/login")
            tab.get_by_label("Name").fill(name)
            tab.get_by_label("Password").fill(PASSWORD)
            with leaving(tab):
                press(tab, "Sign in")
        page.goto(f"{server.url}/people/leaver")
        asked = []
        page.once("dialog", lambda dialog: (asked.append(dialog.message), dialog.dismiss()))
        page.get_by_role("button", name="Disable").click()
        page.reload()
        assert "links that they made" in asked[0]
        page.once("dialog", lambda dialog: dialog.accept())
        page.get_by_role("button", name="Disable").click()
        expect(page.get_by_role("button", name="Enable")).to_be_visible()
        write(root, {"AGENTS.md": "- Be bold.\n"})  # Or the stream would end only at its next ping.
        expect(theirs.get_by_text("You are signed out")).to_be_visible(timeout=30_000)
        expect(theirs.locator("#offline")).to_be_hidden()
        check(theirs)
