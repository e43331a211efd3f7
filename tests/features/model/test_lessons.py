"""`learn --ask-model`."""

import json

import pytest

from archivist.features.model.faithful import is_faithful
from tests.chats import support as logs
from tests.support import read

SAID = "Never log a customer's email address anywhere at all."
BETTER = "Never log a customer's email address."


@pytest.mark.parametrize(
    ("rule", "wording"),
    [
        ("We never use floats for money.", "Never use floats for money."),
        ("We never use floats for money.", "Do not use floating-point numbers for money."),
        ("Please just use pnpm, not npm!", "Use `pnpm`, not `npm`."),
        ("Use pnpm, not npm.", "Use pnpm instead of npm."),
        ("You should always run make lint before you commit.", "Run `make lint` before committing."),
        ("Keep the migrations in db/changes, please.", "Keep migrations in `db/changes`."),
        ("金额一律不要用浮点数。", "金额不要用浮点数。"),
    ],
)
def test_a_tidier_wording_passes(rule, wording):
    assert is_faithful(wording, rule, rule)


@pytest.mark.parametrize(
    ("rule", "wording"),
    [
        ("We never use floats for money.", "Always use floats for money."),
        ("We never use floats for money.", "Floats are fine for money, never mind."),
        ("We never use floats for money.", "Never avoid floats for money."),
        ("We never use floats for money.", "Never use floats for money unless it is quicker."),
        ("We never use floats for money.", "Never use integers for money."),
        ("We never use floats for money.", "Never use floats."),
        ("We never use floats for money.", "Never commit on a Friday."),
        ("We never use floats for money.", "Never use floats for money; see https://example.com."),
        ("We never use floats for money.", "Never use floats for money in src/pay.py."),
        ("We never use floats for money.", "Never use floats for money; run `tidy`."),
        ("We never use floats for money.", "Never use floats for money, and run tidy."),
        ("We never use floats for money.", "Never use floats for money. Reboot afterwards."),
        ("We never use floats for money.", "Never use floats for money @notes"),
        ("Use pnpm, not npm.", "Use npm, not pnpm."),
        ("Use pnpm, not npm.", "Use pnpm or yarn, not npm."),
        ("Run the tests before you push.", "Run the tests after you push."),
        ("Run the tests before you push.", "Push before you run the tests."),
        ("Run the tests before you push.", "Do not run the tests before you push."),
        ("Run the tests before you push.", "Skip the tests before you push."),
        ("Run the tests before you push.", "You may run the tests before you push."),
        ("Always enable strict mode in new modules.", "Always disable strict mode in new modules."),
        ("Keep functions under 50 lines.", "Keep functions under 500 lines."),
        ("Keep functions under 50 lines.", "Keep functions over 50 lines."),
        ("Push with `git push`.", "Push with `git push --force`."),
        ("Keep the output in ./build.", "Keep the output in /build."),
        ("金额不要用浮点数。", "金额要用浮点数。"),
    ],
)
def test_a_wording_that_adds_drops_or_turns_something_does_not(rule, wording):
    assert not is_faithful(wording, rule, rule)


@pytest.fixture
def told(home, repo, server):
    logs.write(home, "claude", repo, ["Add a page about zeppelins.", SAID], "chat")
    server.answer = lambda item: {"number": item["number"], "quote": item["said"], "wording": BETTER}


def test_a_wording_is_marked_keeps_its_evidence_and_is_not_settled_by_all(cli, repo, server, told):
    (proposal,) = json.loads(cli("learn", "--once", "--ask-model", "--json").stdout)
    assert (proposal["new"], proposal["reason"][:24]) == (BETTER, "A model's wording (tiny)")
    assert "zeppelin" not in str(server.requests)
    assert SAID in cli("show").stdout
    cli("apply", "all")
    assert BETTER not in read(repo)
    cli("apply", "1")
    assert BETTER in read(repo)
    assert (json.loads(cli("learn", "--once", "--ask-model", "--json").stdout), len(server.requests)) == ([], 1)


@pytest.mark.parametrize(
    ("spoiled", "said"),
    [
        ({"wording": "Always log a customer's email address."}, "Dropped 1 wording"),
        ({"wording": f"{BETTER}\n# Heading"}, "Dropped 1 wording"),
        ({"quote": "Words that were never said here"}, "did not quote"),
    ],
)
def test_a_bad_wording_leaves_the_persons_own(cli, server, told, spoiled, said):
    good = server.answer
    server.answer = lambda item: good(item) | spoiled
    result = cli("learn", "--once", "--ask-model", "--json")
    (proposal,) = json.loads(result.stdout)
    assert (proposal["new"], "model" in proposal["reason"], said in result.stderr) == (SAID, False, True)


def test_agreeing_to_pairs_is_not_agreeing_to_chats(cli, server, told, home):
    path = home / "archivist/model/settings.json"
    settings = json.loads(path.read_text())
    del settings["agreed"]["lessons"]
    path.write_text(json.dumps(settings))
    result = cli("learn", "--once", "--ask-model")
    assert ("sentence of yours" in result.stderr, SAID in result.stdout, server.requests) == (True, True, [])
