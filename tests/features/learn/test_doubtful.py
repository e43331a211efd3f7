"""Rules from one chat that are held back until the person asks for them."""

from playwright.sync_api import expect

from tests.browser.steps import press, visit
from tests.features.learn.support import EMAILS, rules

VAGUE = "Always give distances in nautical miles."
CONTEXT = "Always plan with the full context of the project directory."
VARIANT = "Always think and plan with the full context of the project directory and its architecture in mind."


def test_a_bare_always_waits_until_it_is_asked_for(chat, learn, cli):
    chat(EMAILS, VAGUE)
    report = learn()
    assert (rules(report), report["more"], report["doubtful"]) == ([EMAILS], 0, 1)
    assert "1 rule was said in only one chat" in cli("learn").stdout
    report = learn("--doubtful")
    assert (rules(report), report["doubtful"]) == ([VAGUE], 0)
    assert learn()["doubtful"] == 0


def test_or_until_it_is_said_again(chat, learn):
    chat(VAGUE)
    assert rules(learn()) == []
    chat(VAGUE, agent="codex")
    assert rules(learn()) == [VAGUE]


def test_variants_of_one_rule_do_not_fill_a_run(chat, learn):
    chat(CONTEXT)
    chat(CONTEXT)
    chat(VARIANT)
    assert rules(learn()) == [CONTEXT]
    assert rules(learn()) == []
    assert rules(learn("--doubtful")) == [VARIANT]


def test_the_dashboard_offers_them(page, serve, chat, repo):
    chat(VAGUE)
    visit(page, serve(repo).url)
    press(page, "Learn from past chats")
    expect(page.locator("#learning")).to_contain_text("1 rule was said in only one chat")
    press(page, "Propose those too")
    expect(page.locator("#cards .card")).to_contain_text(VAGUE)
