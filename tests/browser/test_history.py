"""History, and the inbox's group of what was accepted in chat."""

import re

import pytest
from playwright.sync_api import expect

from archivist.inbox import deciding, from_chat, proposals
from archivist.review.intake import parse_batch
from archivist.store.changes import Actor, Channel
from tests.browser.steps import accessibility_faults, card, follow, leaving, press, release, visit
from tests.support import PERSON, RULES, commit, git, read, write, write_patch

AGENT = Actor("tester", Channel.CHAT)


@pytest.fixture
def repo(make_repo):
    return make_repo({"AGENTS.md": RULES})


def accept(root, actor, *texts):
    proposals.propose(root, parse_batch("\n".join(f"[ADD] Tooling → {text}" for text in texts)), "test")
    deciding.apply(root, "all", actor)


def test_what_an_agent_accepted_stays_until_it_is_undone_or_cleared(page, serve, repo):
    accept(repo, PERSON, "Mine")
    accept(repo, AGENT, "Push without review")
    visit(page, serve(repo).url)
    accept(repo, AGENT, "Format with black")
    group = page.locator("#chat-decisions")
    expect(group.get_by_role("heading", name="Accepted in chat since you last looked")).to_be_visible()
    expect(group.locator(".card")).to_have_count(2)
    group.locator("summary").click()
    assert accessibility_faults(page) == []
    press(card(group, "Added “Push without review”"), "Undo")
    expect(group.locator(".card")).to_have_count(1)
    expect(group.locator(".card")).to_be_visible()
    expect(card(page.locator("#cards"), "Push without review")).to_be_visible()
    press(group, "Clear")
    expect(group).to_be_hidden()
    page.reload()
    expect(group).to_be_hidden()
    assert read(repo) == RULES + "- Mine\n- Format with black\n"


def test_an_installed_skill_is_listed_until_it_is_cleared(page, serve, repo):
    server, skill = serve(repo), ".claude/skills/ship/SKILL.md"
    visit(page, server.url)
    write(repo, {skill: "---\nname: ship\ndescription: Ship it.\ngeneratedBy: kit\n---\n\n- Tag it\n"})
    group = page.locator("#installs")
    group.get_by_role("heading", name="Installed without review").click()
    expect(group.get_by_role("link", name=skill)).to_be_visible()
    assert accessibility_faults(page) == []
    press(group, "Clear")
    expect(group).to_be_hidden()
    page.reload()
    expect(group).to_be_hidden()


def test_an_installed_skill_can_be_reverted(page, serve, repo):
    server, skill = serve(repo), ".claude/skills/ship/SKILL.md"
    visit(page, server.url)
    write(repo, {skill: "---\nname: ship\ndescription: Ship it.\ngeneratedBy: kit\n---\n\n- Tag it\n"})
    group = page.locator("#installs")
    group.get_by_role("heading", name="Installed without review").click()
    press(group, f"Revert {skill}")
    expect(group).to_be_hidden()
    assert not (repo / skill).exists()
    press(page, "Undo")
    expect(group).to_be_visible()
    assert "Tag it" in read(repo, skill)


def test_the_group_is_in_sight_above_a_long_inbox_and_keys_pass_over_it(page, serve, repo):
    accept(repo, AGENT, "Push without review")
    write_patch(repo, "".join(f"[ADD] Tooling → Oil lathe unit{number}\n" for number in range(24)))
    visit(page, serve(repo).url)
    summary, first = page.locator("#chat-decisions summary"), page.locator("#cards .card").first
    expect(summary).to_contain_text(re.compile("1 change.*Push without review", re.DOTALL))
    for part in (summary, first):
        expect(part).to_be_in_viewport(ratio=1)
    assert accessibility_faults(page) == []
    page.keyboard.press("k")
    page.keyboard.press("u")
    page.keyboard.press("a")
    expect(first).to_contain_text("Accepted")
    assert read(repo) == RULES + "- Push without review\n- Oil lathe unit0\n"


def test_the_group_goes_when_it_is_cleared_elsewhere(page, serve, repo):
    accept(repo, AGENT, "Older")
    accept(repo, AGENT, "Newer")
    visit(page, serve(repo).url)
    cards = page.locator("#chat-decisions .card")
    for change_id, left in ((1, 1), (2, 0)):
        expect(cards).to_have_count(left + 1)
        from_chat.mark_seen(repo, [change_id], PERSON)
        expect(cards).to_have_count(left)


def test_clear_spares_what_came_after_the_page_was_drawn(page, serve, repo):
    accept(repo, AGENT, "Shown")
    page.route("**/events", lambda route: route.abort())
    page.goto(serve(repo).url)
    group = page.locator("#chat-decisions")
    expect(group).to_contain_text("Shown")
    accept(repo, AGENT, "Unseen")
    press(group, "Clear")
    expect(group.locator(".card h2")).to_have_text(["repo / Added “Unseen”"])


def test_one_item_is_undone_and_then_the_rest(page, serve, repo):
    accept(repo, PERSON, "One", "Two", "Three")
    visit(page, f"{serve(repo).url}/history")
    bulk = page.locator(".card").last
    press(bulk.locator(".note", has_text="“Two”"), "Undo this one")
    expect(bulk.locator(".note", has_text="“Two”")).to_contain_text("Undone")
    assert read(repo) == RULES + "- One\n- Three\n"
    assert accessibility_faults(page) == []
    press(bulk, "Undo all 2")
    expect(bulk.locator("header")).to_contain_text("Undone")
    assert read(repo) == RULES


def test_a_search_reaches_past_the_first_page(page, serve, repo):
    accept(repo, PERSON, "Format with black")
    for number in range(27):
        accept(repo, PERSON, f"Rule {number}")
    visit(page, f"{serve(repo).url}/history")
    search = page.get_by_role("searchbox", name="Search History")
    search.fill("BLACK")
    with leaving(page):
        search.press("Enter")
    expect(page.locator(".card h2")).to_have_text(["repo / Added “Format with black”"])
    search.fill("rule")
    with leaving(page):
        search.press("Enter")
    follow(page.get_by_role("link", name="Next"))
    expect(page.locator(".card h2")).to_have_text(["repo / Added “Rule 1”", "repo / Added “Rule 0”"])
    search.fill("zebra")
    with leaving(page):
        search.press("Enter")
    expect(page.get_by_text("No change matches")).to_be_visible()


def test_a_search_typed_while_the_page_loads_is_kept(page, serve, repo):
    accept(repo, PERSON, "Format with black")
    held = []
    page.route("**/js/main.js*", lambda route: held.append(route))
    page.goto(f"{serve(repo).url}/history", wait_until="commit")
    search = page.get_by_role("searchbox", name="Search History")
    search.fill("black")
    release(page, held)
    page.locator("body[data-connected]").wait_for()
    page.wait_for_load_state()
    expect(search).to_have_value("black")


def test_undo_names_the_branch_that_holds_the_change(page, serve, repo):
    git(repo, "switch", "-qc", "feature")
    accept(repo, PERSON, "Sign every tag")
    commit(repo)
    git(repo, "switch", "-q", "main")
    visit(page, f"{serve(repo).url}/history")
    expect(card(page, "Sign every tag")).to_contain_text("on feature")
    press(card(page, "Sign every tag"), "Undo")
    expect(page.get_by_role("alert")).to_contain_text("It is on branch feature")
