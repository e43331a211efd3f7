"""Asking in a real browser."""

from playwright.sync_api import expect

from tests.browser.steps import accessibility_faults, press, visit
from tests.features.model.standins import chat_server, judge
from tests.inbox.pairs import MONDAY


def test_from_choosing_a_model_to_its_proposal(page, serve, repo):
    dashboard = serve(repo)
    with chat_server() as model:
        model.answer = lambda item: judge(item) | {"reason": "<img src=x> [here](https://example.com)"}
        visit(page, f"{dashboard.url}/findings")
        page.get_by_role("link", name="Ask my model").click()
        page.locator("body[data-connected]").wait_for()
        page.get_by_label("Ask through").select_option("server")
        page.get_by_label("Model’s name").fill("tiny")
        page.get_by_label("A server’s address").fill(model.url)
        press(page, "Save")
        expect(page.locator("#asking")).to_contain_text(model.url)
        assert model.requests == []
        model.may_answer.clear()
        press(page, "Agree and ask")
        expect(page.locator("#asking")).to_contain_text("Asking tiny about")
        assert dashboard.client.get("/findings").status_code == 200
        model.may_answer.set()
        expect(page.locator("#outcome")).to_contain_text("It judged")
    expect(page.locator("#hints .card")).to_have_count(2)
    expect(page.locator("#hints .why").first).to_contain_text("<img src=x> [here](https://example.com)")
    assert accessibility_faults(page) == []
    press(page.locator(".card", has_text="say the same"), "Dismiss")
    expect(page.locator("#hints .card")).to_have_count(1)
    press(page.locator(".card", has_text=MONDAY), "Propose a fix")
    expect(page.locator("#hints .card")).to_have_count(0)
    press(page, "Switch off")
    expect(page.locator("#summary")).to_contain_text("Off")
    visit(page, dashboard.url)
    expect(page.locator(".card")).to_contain_text("A model's guess (tiny)")
