from playwright.sync_api import expect

from archivist.features.unify import demo
from archivist.review.queue import repo_key
from tests.browser.steps import accessibility_faults, card, follow, leaving, press, settled, visit
from tests.server import eventually
from tests.support import commit, git


def opened(page, serve, make_repo, *options):
    root = make_repo({"README.md": "Tools\n"})
    demo.furnish(root, lambda _: commit(root))
    visit(page, f"{serve(root, *options).url}/repos/{repo_key(root)}/unify")
    return root


def test_one_click_unifies_and_one_undoes(page, serve, make_repo):
    root = opened(page, serve, make_repo)
    row = page.locator("#readers tbody tr", has_text="Ask for a deposit")
    expect(row.locator(".tag")).to_have_text(["No", "No", "Yes"])
    expect(page.locator("#readers tfoot tr")).to_have_count(2)
    expect(page.locator(".question")).to_have_count(2)
    assert accessibility_faults(page) == []
    press(page, "Accept")
    expect(page.locator("#toasts")).to_contain_text("2 questions wait in the inbox")
    expect(row.locator(".tag")).to_have_text(["Yes", "Yes", "Yes"])
    press(page.locator("#toasts"), "Undo")
    eventually(lambda: not git(root, "status", "--porcelain"))


def test_the_questions_are_settled_in_the_inbox(page, serve, make_repo):
    root = opened(page, serve, make_repo)
    press(page, "Accept")
    follow(page.get_by_role("link", name="Open the inbox"))
    settled(page)
    press(card(page, "21 days"), "Keep the second")
    eventually(lambda: "21 days" in (root / "AGENTS.md").read_text())
    eventually(lambda: "Loans" not in (root / "CLAUDE.md").read_text())


def test_another_source_can_be_chosen(page, serve, make_repo):
    opened(page, serve, make_repo)
    for source, shown in (("CLAUDE.md", "move to CLAUDE.md"), ("main.py", "main.py cannot be the source")):
        page.get_by_label("Source").fill(source)
        with leaving(page):
            press(page, "Plan")
        expect(page.locator("#unify")).to_contain_text(shown)


def test_a_plan_that_is_out_of_date_writes_nothing(page, serve, make_repo):
    root = opened(page, serve, make_repo)
    page.route("**/unify", lambda route: route.abort() if route.request.method == "GET" else route.continue_())
    with (root / "CLAUDE.md").open("a") as file:
        file.write("\n## Repairs\n\n- Oil the hinges.\n")
    press(page, "Accept")
    expect(page.locator("#toasts")).to_contain_text("nothing was written")
    assert git(root, "status", "--porcelain").split() == ["M", "CLAUDE.md"]


def test_a_read_only_server_offers_no_button(page, serve, make_repo):
    opened(page, serve, make_repo, "--read-only")
    expect(page.locator("#plan")).to_be_visible()
    expect(page.locator("#plan button")).to_have_count(0)
