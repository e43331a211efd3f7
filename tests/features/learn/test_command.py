import json
import os
import shutil
import sqlite3
import stat
import subprocess
from contextlib import closing
from datetime import UTC, datetime

import pytest

from archivist.base.folders import data_home
from archivist.features.learn import actions, reading
from archivist.features.learn.sources import own_sources
from archivist.features.learn.store import store_path
from archivist.inbox import deciding
from archivist.review.decisions import Decision
from archivist.store.changes import Status
from tests.chats import support as logs
from tests.features.learn.support import EMAILS, MANY, MILES, rules
from tests.support import ARCHIVIST, PERSON, RULES, git, read, snapshot, write


@pytest.mark.parametrize("agent", logs.AGENTS)
def test_a_rule_from_a_chat_reaches_memory_once_it_is_accepted(agent, chat, cli, repo):
    chat("Add a login page.", EMAILS, agent=agent)
    (proposal,) = json.loads(cli("learn", "--once", "--json").stdout)
    assert (proposal["kind"], proposal["new"], proposal["state"]) == ("ADD", EMAILS, "ready")
    assert read(repo) == RULES
    cli("apply", "all")
    assert f"- {EMAILS}\n" in read(repo, proposal["path"])


def test_the_json_has_every_field_of_a_proposal(chat, cli):
    chat(EMAILS)
    (learned,) = json.loads(cli("learn", "--once", "--json").stdout)
    (proposed,) = json.loads(cli("propose", "--json", input="[ADD] Tooling -> Format with black").stdout)
    assert learned.keys() == {*proposed, "quotes"}


def test_a_rule_from_several_chats_is_one_proposal_and_comes_first(chat, cli):
    chat(EMAILS)
    chat(f"Trace the lost orders. {EMAILS}", agent="codex")
    chat(MILES, MILES, MILES)
    printed = cli("learn", "--once").stdout
    first, second = json.loads(cli("show", "--json").stdout)
    assert (first["new"], second["new"]) == (EMAILS, MILES)
    assert first["reason"] == "Said in 2 chats with Claude Code and Codex"
    assert [(quote["at"][:10], quote["agent"]) for quote in first["quotes"]] == [
        ("2025-03-03", "codex"),
        ("2025-03-02", "claude"),
    ]
    for text in (printed, cli("show").stdout, first["evidence"]):
        assert f"“{EMAILS}” (2025-03-03, Codex)" in text
        assert f"“{EMAILS}” (2025-03-02, Claude Code)" in text


def test_a_resumed_chat_does_not_say_its_prompts_again(chat, learn):
    path = chat(EMAILS)
    shutil.copy(path, path.with_name("resumed.jsonl"))
    (proposal,) = learn()["proposals"]
    assert len(proposal["quotes"]) == 1


def test_a_run_adds_a_handful_and_the_next_adds_the_rest(chat, cli, learn):
    chat(*MANY)
    assert "2 more lessons wait" in cli("learn", "--once").stdout
    first = [proposal["new"] for proposal in json.loads(cli("show", "--json").stdout)]
    second = learn()
    assert sorted([*first, *rules(second)]) == sorted(MANY)
    assert (len(first), second["more"]) == (5, 0)
    assert (
        "No change in 1 chat. Nothing new to propose, leaving out 7 that came up before."
        in cli("learn", "--once").stdout
    )
    assert len(json.loads(cli("show", "--json").stdout)) == 2  # The current batch stays.


@pytest.mark.parametrize("fate", ["pending", "rejected", "accepted and deleted", "edited"])
def test_it_never_repeats_itself_even_without_its_store_and_from_another_worktree(fate, chat, cli, learn, repo, home):
    chat(EMAILS)
    token = learn()["proposals"][0]["id"].partition("-")[2]
    if fate == "rejected":
        cli("reject", "1")
    elif fate == "edited":
        deciding.decide({repo: [Decision(token, Status.ACCEPTED, "Keep personal data out of the logs")]}, PERSON)
    elif fate != "pending":
        cli("apply", "1")
        write(repo, {"AGENTS.md": RULES})
    shutil.rmtree(data_home())
    git(repo, "worktree", "add", "--quiet", home / "other")
    assert rules(learn()) == rules(learn("--repo", home / "other")) == []


def test_what_was_rejected_from_another_origin_in_other_words_is_left_out(chat, cli, learn):
    cli("propose", input="[ADD] Workflow -> Do not log the email address of a customer")
    cli("reject", "1")
    chat(EMAILS, MILES)
    assert rules(learn()) == [MILES]


def test_a_rule_that_was_taken_out_of_memory_comes_back_only_if_it_is_said_again(chat, cli, learn, repo):
    write(repo, {"AGENTS.md": f"{RULES}- {MILES}\n"})
    cli("propose", input=f"[DEL] Tooling: {MILES}")
    cli("apply", "1")
    chat(MILES)
    assert rules(learn()) == []
    chat(MILES, start=datetime(2090, 1, 1, tzinfo=UTC))
    assert rules(learn()) == [MILES]


def test_a_lesson_that_was_reworded_is_still_known(chat, learn, repo):
    chat(EMAILS)
    request = actions.Request(
        with_said_once=True, reword=lambda lessons: [one.reworded("Keep logs anonymous.", "Why") for one in lessons]
    )
    ((proposal, _),) = actions.learn(repo, own_sources(), request, lambda *_: None).proposed
    assert (proposal.draft.new, proposal.draft.reason) == ("Keep logs anonymous.", "Why")
    assert rules(learn()) == rules(learn()) == []


def test_a_waiting_proposal_gains_what_was_said_since(chat, cli, learn):
    chat(EMAILS)
    learn()
    chat(EMAILS)
    assert rules(learn()) == []
    (proposal,) = json.loads(cli("show", "--json").stdout)
    assert len(proposal["quotes"]) == 2


def test_a_waiting_proposal_gets_its_quotes_back_after_the_store_was_removed(chat, cli, learn):
    chat(EMAILS, MILES)
    learn()
    cli("learn", "--forget")
    learn()
    shown = json.loads(cli("show", "--json").stdout)
    assert [[quote["text"] for quote in one["quotes"]] for one in shown] == [[MILES], [EMAILS]]


def test_of_two_rules_that_contradict_each_other_the_later_counts(chat, learn):
    chat("Always mock the database in tests.")
    chat("Never mock the database in tests.")
    assert rules(learn()) == ["Never mock the database in tests."]
    assert rules(learn()) == []


def test_a_command_that_kept_failing_comes_after_the_rules_and_only_once(chat, cli, learn, repo):
    steps = [logs.Ran("python -m pytest", 127, "sh: python: command not found"), logs.Ran("python3 -m pytest")]
    for _ in range(2):
        chat("Fix the build.", *steps, agent="gemini")
    chat(EMAILS)
    chat(EMAILS)
    rule, command = learn()["proposals"]
    assert (rule["new"], command["new"]) == (EMAILS, "Use `python3` instead of `python`.")
    assert (command["path"], command["section"]) == ("GEMINI.md", "Commands")
    assert [(quote["text"], quote["at"][:10]) for quote in command["quotes"]] == [
        ("python -m pytest", "2025-03-03"),
        ("python -m pytest", "2025-03-02"),
    ]
    assert rules(learn()) == []
    write(repo, {"AGENTS.md": "- This machine has `python3`, but no `python`\n"})
    assert learn()["in_memory"] == 1


def test_chats_in_every_worktree_count_and_those_of_other_repos_do_not(chat, learn, repo, make_repo, home):
    git(repo, "worktree", "add", "--quiet", home / "other")
    chat(EMAILS, cwd=home / "other")
    chat(MILES, cwd=make_repo({"README.md": "Hello\n"}, "repo-two"))
    assert rules(learn()) == [EMAILS]


def test_since_leaves_the_rest_for_a_later_run(chat, cli, learn):
    os.utime(chat(MANY[0]), (0, 0))
    chat(EMAILS, logs.claude("user", MILES, timestamp="2025-09-01T10:00:00Z", uuid="late"))
    assert rules(learn("--since", "2025-06-01")) == [MILES]
    assert sorted(rules(learn())) == sorted([EMAILS, MANY[0]])
    assert "Found no chats from that time" in cli("learn", "--since", "2090-01-01").stdout
    assert learn("--since", "2 weeks ago")["chats"] == 1
    assert "is not a date" in cli("learn", "--since", "mian", status=1).stderr


def test_since_a_day_starts_at_its_midnight_and_needs_no_git(chat, cli, learn, make_repo):
    root = make_repo({"AGENTS.md": RULES}, "plain", with_git=False)
    chat(EMAILS, cwd=root, start=datetime(2025, 6, 1, 0, 0, 1).astimezone(UTC))
    assert rules(learn("--since", "2025-06-01", "--repo", root)) == [EMAILS]
    assert "without git" in cli("learn", "--since", "yesterday", "--repo", root, status=1).stderr


def test_a_rule_in_chinese_is_one_proposal_too(chat, learn):
    chat("以后金额一律用整数，不要用浮点数。")
    chat("帮我修一下结账页面。以后金额一律用整数，不要用浮点数。", agent="gemini")
    (proposal,) = learn()["proposals"]
    assert "不要用浮点数" in proposal["new"]
    assert len(proposal["quotes"]) == 2


def test_a_long_chat_does_not_crowd_out_an_early_rule(chat, learn, monkeypatch):
    monkeypatch.setattr(reading, "_MOST_SAYINGS", 8)
    chat(EMAILS, *[MILES] * 40)
    assert sorted(rules(learn())) == [MILES, EMAILS]


def test_only_what_is_new_is_read(chat, learn, monkeypatch):
    start = datetime(2025, 1, 1, tzinfo=UTC)
    chat(EMAILS, name="long", start=start)
    chat("Add a page.", agent="codex")
    learn()
    chat(EMAILS, MILES, name="long", start=start)
    seen, sayings_in = [], reading.sayings_in
    monkeypatch.setattr(reading, "sayings_in", lambda said, key: seen.append(said.text) or sayings_in(said, key))
    report = learn()
    assert (seen, rules(report), report["chats"], report["chats_read"]) == ([MILES], [MILES], 2, 1)


def test_a_run_that_is_interrupted_loses_nothing(chat, cli, learn, monkeypatch):
    chat(EMAILS)
    chat(MILES, "Stop here.")
    sayings_in = reading.sayings_in

    def interrupting(said, key):
        if said.text == "Stop here.":
            raise KeyboardInterrupt
        return sayings_in(said, key)

    with monkeypatch.context() as patch:
        patch.setattr(reading, "sayings_in", interrupting)
        cli("learn", status=130)
    assert sorted((one["new"], len(one["quotes"])) for one in learn()["proposals"]) == [(MILES, 1), (EMAILS, 1)]


@pytest.mark.slow
def test_runs_at_once_propose_each_lesson_once(chat, cli):
    chat(*MANY[:3])
    runs = [subprocess.Popen([*ARCHIVIST, "learn", "--once", "--json"], stdout=subprocess.PIPE) for _ in range(3)]
    printed = [proposal["new"] for run in runs for proposal in json.loads(run.communicate()[0])]
    pending = [proposal["new"] for proposal in json.loads(cli("show", "--all", "--json").stdout)]
    assert sorted(printed) == sorted(pending) == sorted(MANY[:3])


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="It needs a pseudo-terminal")
def test_progress_shows_at_a_terminal_only(chat, cli):
    chat(EMAILS)
    screen, terminal = os.openpty()
    done = subprocess.run(
        [*ARCHIVIST, "learn", "--once", "--json"], stdout=subprocess.PIPE, stderr=terminal, check=True
    )
    assert b"Reading chats: 100% of 1 MB" in os.read(screen, 4096)
    assert len(json.loads(done.stdout)) == 1
    os.close(screen), os.close(terminal)
    chat(MILES)
    assert "Reading" not in cli("learn", "--once").output


def test_with_no_logs_it_says_where_it_looked_and_leaves_the_repo_alone(repo, home, cli):
    before = snapshot(repo)
    answer = cli("learn", "--once", "--json")
    assert json.loads(answer.stdout) == []
    assert "Found no chats about this repo" in answer.stderr
    assert all(str(home / name) in answer.stderr for name in (".claude", ".codex", ".gemini"))
    assert snapshot(repo) == before


def test_a_format_that_is_not_understood_is_named_each_time(chat, cli, repo):
    path = chat({"kind": "utterance", "cwd": str(repo), "words": EMAILS})
    for _ in range(2):
        assert f"its format was not understood: {path}" in cli("learn", "--once").stderr


def test_it_works_where_nothing_can_be_stored(chat, cli, learn, home, monkeypatch):
    write(home, {"file": ""})
    monkeypatch.setenv("ARCHIVIST_HOME", str(home / "file/archivist"))
    chat(EMAILS)
    report = learn()
    assert [quote["text"] for quote in report["proposals"][0]["quotes"]] == [EMAILS]
    assert "the quotes are not kept" in report["warnings"][0]
    assert json.loads(cli("show", "--json").stdout)[0]["quotes"] == []
    assert rules(learn()) == []


def test_a_damaged_store_is_made_again_and_a_newer_one_is_left_alone(chat, cli, learn, repo):
    chat(EMAILS)
    learn()
    path = store_path(data_home(), repo)
    path.write_bytes(b"rubbish" * 1000)
    assert json.loads(cli("show", "--json").stdout)[0]["quotes"] == []
    assert learn()["warnings"] == []
    assert len(json.loads(cli("show", "--json").stdout)[0]["quotes"]) == 1
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 2")
    before = path.read_bytes()
    assert "newer Archivist" in learn()["warnings"][0]
    assert path.read_bytes() == before


def test_the_store_is_private_and_can_be_removed(chat, cli, learn, repo):
    chat(EMAILS)
    learn()
    path = store_path(data_home(), repo)
    if os.name == "posix":
        assert [stat.S_IMODE(each.stat().st_mode) for each in (path, path.parent)] == [0o600, 0o700]
    assert "Removed" in cli("learn", "--forget").stdout
    assert not path.exists()
    assert json.loads(cli("learn", "--forget", "--json").stdout) == {"removed": False}


def test_a_quote_goes_once_its_log_is_deleted_and_its_proposal_is_decided(chat, cli, learn, repo):
    path = chat(f"I told you twice: {EMAILS}")
    learn()
    assert b"told you twice" in store_path(data_home(), repo).read_bytes()
    cli("reject", "1")
    path.unlink()
    learn()
    assert b"told you twice" not in store_path(data_home(), repo).read_bytes()


@pytest.mark.parametrize("agent", logs.AGENTS)
def test_a_choice_made_on_stopping_the_agent_is_a_correction(agent, chat, learn):
    chat("Add a cart.", "use tmux", logs.INTERRUPT, "use pnpm", agent=agent)
    assert rules(learn()) == ["Use pnpm."]


def test_a_long_prompt_that_is_pasted_into_two_chats_was_said_once(chat, learn):
    prompt = "don't commit\n```\n" + "a line of the log\n" * 60
    chat(prompt)
    chat(prompt, agent="codex")
    assert rules(learn()) == []
    chat("don't commit")
    assert rules(learn()) == ["Don't commit."]
