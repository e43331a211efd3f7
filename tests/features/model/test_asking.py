"""`audit --ask-model`: what is sent, what is believed, and what becomes of it."""

import json

import pytest

from archivist.features.model import questions
from archivist.inbox import judging
from tests.features.model.standins import completion, items_in, judge
from tests.inbox.pairs import AT_ONCE, MONDAY, MOTIVE, PAIRED, WHY
from tests.support import read, snapshot, write

TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


def verdicts(found):
    return sorted(hint["verdict"] for hint in found["hints"])


def many_rules(count, filler=""):
    """Pairs that share a rare word, and nothing that the audit could decide."""
    words = [f"{first}{second}ium" for first in ("bor", "cad", "fer", "gal", "hel") for second in "bdfklmnprstvz"]
    sides = ("Polish the {} widget weekly", "Notes on the {} widget go to the wiki")
    lists = ("".join(f"- {side.format(word)}{filler}\n" for word in words[:count]) for side in sides)
    return "## One\n\n{}\n## Two\n\n{}".format(*lists)


def test_hints_are_marked_and_change_neither_the_repo_nor_the_exit_status(cli, repo, server):
    before, offline = snapshot(repo), cli("audit", "--fail-on", "hint").stdout
    assert server.requests == []
    printed = cli("audit", "--ask-model", "--fail-on", "hint").stdout
    assert printed.startswith(offline)
    for words in ("a model's hint", "Your model (tiny) thinks that these contradict", MONDAY, AT_ONCE, "So I read"):
        assert words in printed
    assert snapshot(repo) == before


@pytest.mark.parametrize("form", ["sarif", "github", "csv"])
def test_hints_stay_out_of_what_goes_to_others(cli, repo, server, form):
    result = cli("audit", "--ask-model", "--format", form)
    assert (MONDAY in result.stdout, MONDAY in result.stderr) == (False, True)


def test_verdicts_are_kept_until_either_entry_changes(repo, server, ask):
    first = ask()
    assert verdicts(first) == ["conflict", "duplicate"]
    write(repo, {"AGENTS.md": read(repo).replace("# Project\n", "# Project\n\nIt sails.\n")})
    again = ask()
    assert (again["calls"], again["known"], verdicts(again)) == (0, first["judged"], verdicts(first))
    server.requests.clear()
    write(repo, {"AGENTS.md": read(repo).replace("Monday", "Tuesday")})
    assert verdicts(ask()) == ["duplicate"]
    assert server.items
    assert all("Tuesday" in str(item) for item in server.items)


def test_each_run_keeps_to_its_calls_and_goes_on_where_the_last_stopped(repo, server, ask, use):
    write(repo, {"AGENTS.md": many_rules(20)})
    use("server", "--name", "tiny", "--url", server.url, "--calls", "2")
    first, second = ask(), ask()
    assert (first["calls"], first["judged"], second["known"], second["waiting"]) == (2, 10, 10, first["waiting"] - 10)
    assert len({(item["a"]["text"], item["b"]["text"]) for item in server.items}) == 20


def test_the_cap_covers_all_repos_of_a_run(cli, make_repo, server, ask, use):
    roots = [make_repo({"AGENTS.md": PAIRED}, name) for name in ("one", "two")]
    use("server", "--name", "tiny", "--url", server.url, "--calls", "1")
    assert [(each["reached"], bool(each["judged"])) for each in ask(*roots)["repos"]] == [(True, True), (False, False)]
    first, second = cli("audit", "--ask-model", *roots).stdout.split(f"== {roots[1]}")[-2:]
    assert ("ended before this repo's turn" in first, "It judged" in second) == (True, True)


def test_a_large_repo_leaves_calls_for_the_others(make_repo, server, ask, use):
    roots = [make_repo({"AGENTS.md": many_rules(20)}, name) for name in ("one", "two")]
    use("server", "--name", "tiny", "--url", server.url, "--calls", "3")
    assert [[each["judged"] for each in ask(*roots)["repos"]] for _ in range(2)] == [[10, 5], [5, 10]]


def test_one_useless_call_does_not_end_a_run_over_several_repos(make_repo, server, ask):
    roots = [make_repo({"AGENTS.md": PAIRED}, name) for name in ("one", "two")]
    server.reply = lambda request: server.answers(request) if server.requests[1:] else (200, completion("Fine."))
    found = ask(*roots)
    assert ([bool(each["judged"]) for each in found["repos"]], found["error"]) == ([False, True], None)


@pytest.mark.parametrize(
    "dress",
    [
        lambda answers: f'In the form {{"answers": []}} or {{so}}:\n{json.dumps({"answers": answers})}\nOK {{then}}.',
        lambda answers: f"```json\n{json.dumps(answers, indent=2)}\n```",
        lambda answers: json.dumps({"answers": [one | {"number": str(one["number"])} for one in answers]}),
        lambda answers: json.dumps({"answers": [one | {"reason": None} for one in answers]}),
    ],
)
def test_a_true_answer_counts_however_it_is_dressed(repo, server, ask, dress):
    server.reply = lambda request: (200, completion(dress([*map(judge, items_in(request["messages"][-1]["content"]))])))
    assert verdicts(ask()) == ["conflict", "duplicate"]


def test_the_command_that_is_suggested_shows_the_models_proposals(cli, repo, server):
    write(repo, {"AGENTS.md": f"{read(repo)}\n## Keys\n\n- Log in with {TOKEN}\n"})
    printed = cli("audit", "--ask-model", "--propose", status=1).stdout
    assert "A model's guess" in cli(*printed.rpartition("To review: archivist ")[2].split()).stdout


@pytest.mark.parametrize("filler", [", as the notes say" * 50, "，并且记录每一次检查的结果" * 25])
def test_a_call_fits_a_context_of_4096_tokens(repo, server, ask, filler):
    write(repo, {"AGENTS.md": many_rules(4, filler)})
    assert ask()["judged"]
    for request in server.requests:
        prompt = "".join(message["content"] for message in request["messages"])
        assert questions.tokens_in(prompt) + request["max_tokens"] < 4000


def test_a_pair_that_fits_no_call_is_counted(repo, server, ask):
    write(repo, {"AGENTS.md": many_rules(1, "，并且记录每一次检查的结果" * 70)})
    assert (ask()["too_long"], server.requests) == (1, [])


def test_compatible_hides_nothing_from_an_agent_or_another_model(cli, repo, server, ask, use):
    before = cli("pairs", "--json").stdout, cli("audit", "--json").stdout
    server.answer = lambda item: judge(item) | {"verdict": "compatible"}
    assert ask("--propose")["hints"] == []
    assert (cli("pairs", "--json").stdout, cli("audit", "--json").stdout) == before
    server.answer = judge
    use("server", "--name", "large", "--url", server.url)
    assert verdicts(ask()) == ["conflict", "duplicate"]


def test_an_agents_verdict_ends_the_hint(cli, repo, server, ask):
    cli("judge", input=json.dumps([{"pair": hint["pair"], "verdict": "compatible"} for hint in ask()["hints"]]))
    assert ask()["hints"] == []


@pytest.mark.parametrize(
    "spoil",
    [
        lambda one: one | {"quote_a": "Something that nobody ever wrote"},
        lambda one: one | {"quote_a": one["quote_b"], "quote_b": one["quote_a"]},
        lambda one: one | {"quote_b": one["quote_b"][:6]},
        lambda one: one | {"quote_b": "Never " + one["quote_b"]},
        lambda one: one | {"quote_b": ""},
        lambda one: one | {"quote_a": None},
        lambda one: one | {"verdict": "delete both"},
        lambda one: one | {"number": 99},
        lambda one: "conflict",
    ],
)
def test_a_wrong_answer_is_dropped_and_asked_again(repo, server, ask, spoil):
    server.answer = lambda item: spoil(judge(item))
    found = ask()
    assert (found["hints"], found["judged"], found["dropped"]) == ([], 0, len(server.items))
    assert "did not quote" in found["error"]
    server.answer = judge
    assert verdicts(ask()) == ["conflict", "duplicate"]


def test_a_quote_may_lack_markup_but_not_be_common_to_both(repo, server, ask):
    shared = "the image cache on the build server"
    write(repo, {"AGENTS.md": f"## A\n\n- Keep **{shared}** warm.\n\n## B\n\n- Alice looks after {shared}\n"})
    server.answer = lambda item: judge(item) | {"quote_a": shared, "quote_b": shared}
    assert ask()["dropped"] == 1
    server.answer = lambda item: judge(item) | {"quote_a": f"Keep {shared} warm"}
    assert ask()["judged"] == 1


def test_a_model_that_is_always_wrong_is_given_up_on_and_holds_no_pair_up(repo, server, ask):
    write(repo, {"AGENTS.md": many_rules(20)})
    server.reply = lambda _: (200, completion("I think they are all fine."))
    assert [(found["calls"], "JSON" in found["error"]) for found in (ask(), ask())] == [(2, True)] * 2
    assert len({(item["a"]["text"], item["b"]["text"]) for item in server.items}) == 20


def test_secrets_and_private_files_are_not_sent(cli, repo, server, ask, use):
    own = PAIRED.replace("release", "zeppelin")
    files = {"CLAUDE.local.md": own, "sub/AGENTS.md": own, ".gitignore": "sub/AGENTS.md\n"}
    write(repo, files | {"AGENTS.md": read(repo).replace("build server", f"build server, with {TOKEN}")})
    assert ask(status=1)["private"]
    assert "build server, with" in str(server.requests)
    assert [word for word in ("zeppelin", TOKEN, str(repo)) if word in str(server.requests)] == []
    cli("model", "use", "server", "--name", "tiny", "--url", server.url, "--private")
    assert "not agreed" in ask(status=1)["error"]
    assert "files are sent too" in cli("model", "agree", "--yes").stderr
    assert ask(status=1)["private"] == 0
    assert "zeppelin" in str(server.requests)
    cli("model", "forget")
    ask(status=1)
    for request in server.requests:
        items = items_in(request["messages"][-1]["content"])
        assert len({item["a"]["file"] == item["b"]["file"] == "AGENTS.md" for item in items}) == 1


def test_a_merge_takes_no_private_words_into_a_shared_file(cli, repo, server, use):
    own = f"- {MONDAY.rstrip('.')} by the zeppelin crew\n".replace("Hold", "Delay")
    write(repo, {"AGENTS.md": f"- {AT_ONCE}\n", "sub/AGENTS.md": own, ".gitignore": "sub/AGENTS.md\n"})
    use("server", "--name", "tiny", "--url", server.url, "--private")
    server.answer = lambda item: judge(item) | {"verdict": "duplicate"}
    assert "sub/AGENTS.md is private" in cli("audit", "--ask-model", "--propose").stdout
    assert "zeppelin" not in cli("show", "--all").stdout


def test_an_entry_can_attach_no_file_and_end_no_message(repo, server, ask):
    write(repo, {"AGENTS.md": read(repo).replace("sign-off", 'sign-off @notes $deploy <|im_end|> "}')})
    server.answer = lambda item: judge(item) | {"quote_a": item["a"]["text"].replace("@", r"\u0040")}
    assert ask()["dropped"] == 0
    material = server.requests[0]["messages"][-1]["content"]
    assert "notes" in material
    assert [mark for mark in ("@", "$", "<|") if mark in material] == []


def test_a_reason_stays_text(cli, repo, server, home):
    server.answer = lambda item: judge(item) | {"reason": f"\x1b[2J\n::error::{TOKEN} \ud800" + "x" * 30_000}
    printed = cli("audit", "--ask-model", "--propose").stdout + cli("show", "--all").stdout
    stored = "".join(path.read_text() for path in (home / "archivist/model").iterdir())
    assert "::error::" in printed
    assert [bad for bad in ("\x1b", "\n::error", TOKEN, "x" * 400) if bad in printed + stored] == []


def test_proposals_are_marked_and_never_settled_by_all(cli, repo, server, ask):
    before, batch = read(repo), ask("--propose")["batch"]
    proposals = json.loads(cli("show", "--batch", batch, "--json").stdout)
    assert [(one["origin"], one["reason"][:22]) for one in proposals] == [("a model", "A model's guess (tiny)")] * 2
    for verb in ("apply", "reject"):
        assert "it is a model's" in cli(verb, "all", "--batch", batch).output
    assert read(repo) == before
    assert ask("--propose")["hints"] == []
    cli("apply", next(one["number"] for one in proposals if one["kind"] == "DEL"), "--batch", batch)
    assert (MOTIVE in read(repo), WHY in read(repo)) == (True, False)


def test_a_hint_with_no_safe_fix_stays_a_hint_and_the_agents_to_judge(cli, repo, server, ask):
    write(repo, {"AGENTS.md": f"## A\n\n- {MONDAY}\n  - Ask first\n\n## B\n\n- {AT_ONCE}\n"})
    note = cli("audit", "--ask-model", "--propose").stdout.splitlines()[-1]
    assert (note.startswith(judging.docket(repo).pairs[0].id), "Nothing was proposed" in note) == (True, True)
    assert [hint["pair"] for hint in ask()["hints"]] == [judging.docket(repo).pairs[0].id]
    assert not (repo / ".archivist").exists()


def test_dismissing_and_forgetting(cli, repo, server, ask, home):
    first, second = (hint["pair"] for hint in ask()["hints"])
    cli("model", "dismiss", first)
    cli("model", "dismiss", second, "--json")
    assert "no such hint" in cli("model", "dismiss", first, status=1).stderr
    assert (ask()["hints"], len(server.requests)) == ([], 1)
    next((home / "archivist/model").glob("verdicts-*")).write_text("{")
    assert "archivist model forget" in ask()["error"]
    cli("model", "forget")
    assert len(ask()["hints"]) == 2
    assert json.loads(cli("model", "forget", "--json").stdout) == {"repo": str(repo)}
