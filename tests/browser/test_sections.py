from playwright.sync_api import expect

from archivist.review.queue import repo_key
from tests.browser.steps import press, visit
from tests.inbox.test_section_moves import queue_plan
from tests.review.test_sections import GUIDE
from tests.support import read

LONG = GUIDE + "".join(f"{number}. Check part {number}\n" for number in range(2, 60))


def test_a_section_is_moved_from_its_files_page_and_undone(page, serve, make_repo):
    repo = make_repo({"AGENTS.md": GUIDE.replace("[the tests](#testing)", "this"), "docs/manual.md": "# Manual\n"})
    before, url = read(repo), serve(repo.parent).url
    visit(page, f"{url}/repos/{repo_key(repo)}/files/AGENTS.md")
    heading = page.locator(".block.heading", has_text="Testing")
    heading.click()
    press(heading, "Move")
    page.get_by_label("Move to this file").fill("docs/testing.md")
    expect(page.locator(".vetting.warning")).to_contain_text("Nothing would lead Codex to 3 entries")
    page.get_by_label("A line to leave in its place").fill("Before testing, read docs/testing.md.")
    expect(page.locator(".vetting.warning")).to_have_count(0)
    press(page, "Propose the move")
    expect(page.get_by_text("The move is proposed")).to_be_visible()

    visit(page, url)
    card = page.locator(".card", has_text="Move “Testing” from AGENTS.md to docs/testing.md")
    expect(card).to_contain_text("Tokens in every chat")
    press(card, "Accept")
    expect(page.locator(".decided")).to_contain_text("Testing")
    assert read(repo, "docs/testing.md").startswith("# Testing\n")
    press(page.locator(".decided"), "Undo")
    expect(page.locator(".decided")).to_have_count(0)
    assert (read(repo), (repo / "docs/testing.md").exists()) == (before, False)


def test_a_plan_lists_its_moves_folds_its_diffs_and_is_accepted_in_bulk(page, serve, make_repo):
    repo = make_repo({"AGENTS.md": LONG, "docs/manual.md": "# Manual\n"})
    queue_plan(repo)
    visit(page, serve(repo.parent).url)
    card = page.locator(".card", has_text="Tidy AGENTS.md")
    expect(card.locator(".plan-steps li")).to_have_count(2)
    expect(card.locator(".diff:visible")).to_have_count(0)
    card.locator("summary", has_text="docs/release.md (new file)").click()
    expect(card.locator(".diff:visible")).to_contain_text("Check part 59")

    press(page, "Select all")
    page.locator("#bulk .primary").click()
    expect(page.locator(".plan-steps")).to_have_count(0)
    assert "Check part 59" in read(repo, "docs/release.md")
