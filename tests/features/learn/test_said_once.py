"""By default, only what was said twice is proposed."""

import json
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.browser.steps import press, visit
from tests.features.learn.support import EMAILS, MILES, rules

VAGUE = "Always give distances in nautical miles."
CONTEXT = "Always plan with the full context of the project directory."
VARIANT = "Always think and plan with the full context of the project directory and its architecture in mind."


@pytest.fixture
def learn(cli):
    return lambda *arguments: json.loads(cli("learn", "--report", *arguments).stdout)


def test_a_rule_that_was_said_once_waits_until_it_is_asked_for(chat, learn, cli):
    chat(EMAILS, MILES)
    chat(EMAILS)
    report = learn()
    assert (rules(report), report["more"], report["said_once"]) == ([EMAILS], 0, 1)
    assert "1 rule was said only once. To propose such rules too: archivist learn --once" in cli("learn").stdout
    report = learn("--once")
    assert (rules(report), report["said_once"]) == ([MILES], 0)
    assert learn()["said_once"] == 0


@pytest.mark.parametrize("name", ["first", "second"])
def test_or_until_it_is_said_again_in_any_chat(chat, learn, name):
    chat(MILES, name="first")
    assert rules(learn()) == []
    chat(MILES, *[MILES] * (name == "first"), name=name)
    assert rules(learn()) == [MILES]


@pytest.mark.parametrize(
    ("prompt", "proposed"),
    [
        ("We never use floats for money, I told you twice.", ["We never use floats for money."]),
        ("I told you to use pnpm.", ["Use pnpm."]),
        ("I asked you to save the report in the archive directory.", []),
    ],
)
def test_the_persons_word_that_they_said_it_before_counts_for_a_plain_rule(chat, learn, prompt, proposed):
    chat(prompt)
    assert rules(learn()) == proposed


def test_of_those_said_once_the_plainest_come_first(chat, learn):
    chat("No, use pnpm not npm.", VAGUE)
    assert rules(learn("--once")) == ["Use pnpm not npm.", VAGUE]


@pytest.mark.parametrize(
    "prompt", ["Stop running.", "今後、設定ファイルを使用してください。", "以后你都会提醒我吗 60%"]
)
def test_what_is_no_rule_however_often_it_is_said(chat, learn, prompt):
    chat(prompt)
    chat(prompt)
    assert rules(learn("--once")) == []


@pytest.mark.parametrize(("hours", "proposed"), [(1, []), (48, ["Don't change the tests."])])
def test_a_task_that_is_tried_again_that_day_is_said_once(chat, learn, hours, proposed):
    task = (
        "The export of invoices hangs when a customer has none at all, and I cannot see why. Don't change the tests. "
    )
    noon = datetime(2025, 3, 2, 12).astimezone(UTC)
    chat(task + "It began last week.", start=noon)
    chat(task + "It began on Monday, I think.", start=noon + timedelta(hours=hours))
    assert rules(learn()) == proposed


def test_variants_of_one_rule_do_not_fill_a_run(chat, learn):
    chat(CONTEXT)
    chat(CONTEXT)
    chat(VARIANT, VARIANT)
    assert rules(learn()) == [CONTEXT]
    assert rules(learn()) == []
    assert rules(learn("--once")) == [VARIANT]


def test_the_dashboard_offers_those_said_once(page, serve, chat, repo):
    chat(MILES)
    visit(page, serve(repo).url)
    press(page, "Learn from past chats")
    expect(page.locator("#learning")).to_contain_text("1 rule was said only once")
    press(page, "Propose those too")
    expect(page.locator("#cards .card")).to_contain_text(MILES)
