import pytest

from archivist.compare.rivals.force import force_of
from archivist.compare.rivals.index import RivalIndex
from archivist.compare.rivals.profile import profile_of
from archivist.compare.rivals.ranking import Placed, weigh_pairs
from archivist.compare.statement import Statement


def signals(a, b, heading="Notes"):
    entries = [Placed(Statement(a, ("Rules",)), 0, 0), Placed(Statement(b, (heading,)), 1, 1)]
    return weigh_pairs(entries, lambda *_: True)[0, 1].signals


@pytest.mark.parametrize(
    ("a", "b", "sign"),
    [
        ("Write the release notes by hand", "A bot generates the release notes", "rival_answers"),
        ("Cover each flow with Cypress", "Browser tests are written in Playwright", "rival_answers"),
        ("日志文件永久保留", "每周清空日志文件", "rival_answers"),
        ("日誌由人工清理", "日志会自动清理", "rival_answers"),
        ("Put the invoices in the bucket", "Never upload invoices", "denial"),
        ("Put the invoices in the bucket", "Invoices are not for the bucket", "denial"),
        ("Put the invoices in the bucket", "❌ Invoices in the bucket", "denial"),
        ("A queue holds 20 jobs", "The queue is full at 50 jobs", "other_numbers"),
        ("队列最多20个任务", "队列可以放50个任务", "other_numbers"),
        ("Mark a flaky test", "Report a test that is intermittent", "other_words"),
        ("Upload the invoices", "Prefer receipts over invoices", "denial"),
        ("Export the invoices", "Leave invoices unexported", "denial"),
        ("Store absent values as `null`", "Leave out a missing field (never `null`)", "denied_name"),
        ("Count with `Tally`", "`Tally` is deprecated", "denied_name"),
        ("Call `flush`", "Never call `sync()` or `flush()`", "denied_name"),
        ("Upload the invoices", "Sign invoices, but not receipts", "lone_ban"),
        ("Test the `parser`", "Test the `printer`", "other_names"),
        ("Run the linter before a commit", "Run the linter before a commit, every time", "restatement"),
    ],
)
def test_each_sign_is_seen(a, b, sign):
    assert getattr(signals(a, b), sign) > 0


@pytest.mark.parametrize(
    ("b", "heading"),
    [
        ("Do not write the release notes by hand", "Notes"),
        ("Release notes written by hand", "Don't"),
        ("Never write release notes by hand", "Don't"),
    ],
)
def test_to_rule_out_one_answer_agrees_with_the_other(b, heading):
    assert signals("A bot generates the release notes", b, heading).rival_answers == 0


@pytest.mark.parametrize(
    ("a", "b", "heading"),
    [
        ("Never upload invoices", "Do not put invoices in the bucket", "Notes"),
        ("Get a review", "Never merge without a review", "Notes"),
        ("Use `tracing`", "`println!()` - use `tracing`", "Don't"),
    ],
)
def test_entries_that_agree_deny_each_other_nothing(a, b, heading):
    assert signals(a, b, heading).denial == 0


def test_an_unknown_verb_opens_an_order():
    assert force_of("Bake the skills into the image", is_nested=False) == 1


def test_an_order_outweighs_a_claim_and_that_a_listing():
    texts = [
        "Keep the handlers in one folder",
        "The handlers are in one folder",
        "Request handlers",
        "`api/`: handlers",
    ]
    forces = [force_of(text, is_nested=False) for text in texts]
    assert forces == sorted(set(forces), reverse=True)
    assert force_of(texts[0], is_nested=True) < forces[0] == 1


def test_entries_with_nothing_in_common_make_no_pair():
    texts = ["Feed the zebras", "Polish the trumpet", "", "the", "`` ()"]
    assert weigh_pairs([Placed(Statement(text), 0, 0) for text in texts], lambda *_: True) == {}


def test_an_entry_meets_few_of_those_that_share_only_common_words():
    texts = [f"Validate the payload of h{number}" for number in range(600)]
    texts[100] = texts[500] = "Validate the payload of zebras"
    index = RivalIndex([profile_of(Statement(text)) for text in texts], [0] * len(texts))
    assert index.neighbours(500, lambda _: True)[0][0] == 100
    asked = []
    assert index.neighbours(500, lambda position: bool(asked.append(position))) == []
    assert len(asked) < 250
