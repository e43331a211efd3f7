"""Rules from one chat that are held back until the person asks for them."""

from datetime import UTC, datetime, timedelta

import pytest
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


@pytest.mark.parametrize(
    ("prompt", "is_doubtful"),
    [
        ("Don't hardcode the paths.", True),
        ("Remember that we deploy on Fridays.", True),
        ("No, use pnpm not npm.", False),
        ("From now on, give distances in nautical miles.", False),
        ("We never use floats for money, I told you twice.", False),
    ],
)
def test_what_is_sure_enough_when_said_once(chat, learn, prompt, is_doubtful):
    chat(prompt)
    report = learn()
    assert (len(report["proposals"]), report["doubtful"]) == (not is_doubtful, is_doubtful)


@pytest.mark.parametrize(
    "prompt", ["Stop running.", "今後、設定ファイルを使用してください。", "以后你都会提醒我吗 60%"]
)
def test_what_is_no_rule_however_often_it_is_said(chat, learn, prompt):
    chat(prompt)
    chat(prompt)
    assert rules(learn("--doubtful")) == []


@pytest.mark.parametrize(("hours", "proposed"), [(1, []), (48, ["Don't change the tests."])])
def test_a_task_that_is_tried_again_that_day_is_said_once(chat, learn, hours, proposed):
    task = (
        "The export of invoices hangs when a customer has none at all, and I cannot see why. Don't change the tests. "
    )
    noon = datetime(2025, 3, 2, 12).astimezone(UTC)
    chat(task + "It began last week.", start=noon)
    chat(task + "It began on Monday, I think.", start=noon + timedelta(hours=hours))
    assert rules(learn()) == proposed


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
