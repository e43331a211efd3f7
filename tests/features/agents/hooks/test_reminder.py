import json
import os
import re
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from archivist.base import limits
from archivist.base.folders import data_home
from archivist.features.agents.hooks import events
from archivist.features.agents.hooks.answer import answer
from archivist.features.agents.hooks.texts import PATCH_PATH
from archivist.features.agents.hooks.turns import TAUGHT, prompt_facts
from tests.chats import support as logs
from tests.features.agents.hooks.chats import DELEGATES, edit_call, shell_call
from tests.support import snapshot, write_patch

CORRECTION = "We never use floats for money, I told you twice"
LONG_OUTPUT = "x" * 2 * limits.MIB


def test_activity_alone_is_no_reason(chat):
    chat.prompt()
    for _ in range(12):
        chat.call("Read", {"file_path": "app.py"})
        chat.call(*edit_call(chat.agent, "app.py"))
    chat.call(DELEGATES[chat.agent], {"prompt": CORRECTION})
    chat.call(*shell_call(chat.agent, "cat notes.txt"), result=CORRECTION)
    assert not chat.stop()


@pytest.mark.parametrize("prompt", [CORRECTION, "Remember that we deploy on Fridays", "以后一律用 pnpm"])
def test_a_correction_or_a_rule_is_one_and_is_not_stored(chat, home, prompt):
    before = snapshot(chat.root)
    chat.prompt(prompt)
    assert "just that rule" in chat.stop()
    chat.prompt()
    assert not chat.stop()
    assert snapshot(chat.root) == before
    assert all(re.fullmatch(rb"(\n[a-z]+( ([0-9a-f]+|taught))+)+", log.read_bytes()) for log in home.rglob("*.log"))


@pytest.mark.parametrize("agent", ["copilot", "cursor"])
def test_an_agent_that_runs_claudes_hooks_is_reminded_unless_it_proposed(chat_with, cli, agent):
    chat = chat_with(agent, settings_of="claude")
    chat.prompt(CORRECTION)
    assert "just that rule" in chat.stop()
    chat.prompt("Remember that we deploy on Fridays")
    (log,) = (data_home() / "hooks").iterdir()
    os.utime(log, (time.time() - 5,) * 2)  # A file system's clock can be coarse.
    cli("propose", "--repo", str(chat.root), input="[ADD] Tooling → Deploy on Fridays")
    assert not chat.stop()


def test_a_correction_counts_though_the_person_typed_again_before_the_turn_ended(chat):
    chat.prompt(CORRECTION)
    chat.work(1)
    chat.prompt("Go on")
    assert chat.stop()


def test_a_correction_after_a_proposal_is_a_new_one(chat):
    chat.prompt("Archivist sync")
    chat.call("mcp__archivist__propose", {})
    chat.prompt(CORRECTION)
    assert chat.stop()


@pytest.mark.parametrize("fields", [{"status": "aborted"}, {"permission_mode": "plan"}])
def test_a_correction_waits_for_a_turn_that_can_propose(chat, fields):
    chat.prompt(CORRECTION)
    assert not chat.stop(**fields)
    chat.prompt("Go ahead")
    assert chat.stop()


def test_a_sync_that_the_person_asked_for_needs_no_reminder(chat):
    chat.prompt(f"Archivist sync. {CORRECTION}")
    assert not chat.stop()


@pytest.mark.parametrize(
    ("prompt", "is_request"),
    [
        ("Good. Please remember: no tabs", True),
        ("can you remember this for next time?", True),
        ("From now on use pnpm", True),
        ("add that to your memory", True),
        ("請記住我們用 pnpm", True),
        ("好的，把这条记下来", True),
        ("Fix it, and remember that we deploy on Fridays", True),
        ("给登录页加一个记住密码的功能", False),
        ("记住我这个选项不生效", False),
        ("日记下载失败了", False),
        ("Make the sidebar collapse and remember its state", False),
        ("Make a note editor", False),
        ('Change the banner to "Welcome. Remember to save"', False),
        ("Why this?\n> Please remember to rotate your keys", False),
        ("Do you remember why it failed?", False),
        ("I can't remember the flag", False),
        ("Remember me is broken on the login page", False),
        ("Fix the memory leak", False),
        ("Why does this fail?\n```\nremember { state }\n```", False),
        ("Why does this fail? ```\nremember { state }\n```", False),
        ("Why does this fail?\r\n~~~\r\nremember { state }\r\n~~~\r\n", False),
        ("````\n```\n````\nRemember that fences nest", True),
    ],
)
def test_what_counts_as_a_request(prompt, is_request):
    assert (TAUGHT in prompt_facts(prompt)) == is_request


@pytest.mark.parametrize(
    "proposing",
    [
        lambda agent: shell_call(agent, "/x/python -m archivist --repo . propose <<EOF\n[ADD] A → b\nEOF"),
        lambda agent: shell_call(agent, "cat > .archivist/proposed.patch.md <<EOF\n[ADD] A → b\nEOF"),
        lambda agent: edit_call(agent, ".archivist/proposed.patch.md"),
        lambda agent: ("MCP:propose" if agent == "cursor" else "mcp__archivist__propose", {}),
    ],
)
def test_silent_after_a_turn_that_proposed(chat, proposing):
    chat.prompt("Remember this")
    chat.call(*proposing(chat.agent))
    chat.work()
    assert not chat.stop()
    chat.prompt("Remember that too")
    chat.call(*shell_call(chat.agent, "cat .archivist/proposed.patch.md"))
    chat.work()
    assert chat.stop()


def test_never_loops_without_a_flag(chat):
    chat.prompt("Remember this")
    reminder = chat.stop()
    assert reminder
    for _ in range(3):
        chat.prompt(reminder)
        chat.work()
        assert not chat.stop()


@pytest.mark.parametrize("fields", [{"stop_hook_active": True}, {"loop_count": 1}])
def test_silent_when_the_client_says_so(chat, fields):
    chat.prompt("Remember this")
    assert not chat.stop(**fields)


def test_hooks_installed_twice_ask_once(chat):
    chat.prompt("Remember this")
    with ThreadPoolExecutor(4) as pool:
        assert sum(map(bool, pool.map(lambda _: chat.stop(), range(4)))) == 1


def test_chats_are_kept_apart(chat_with, home):
    busy, idle = chat_with("codex", "busy"), chat_with("codex", "idle")
    busy.prompt("Remember the launch code")
    idle.prompt()
    assert not idle.stop()
    assert busy.stop()
    assert not any(b"launch" in data for data, _ in snapshot(home).values())


def test_silent_outside_any_repo(chat):
    (chat.root / "AGENTS.md").unlink()
    chat.prompt("Remember this")
    assert not chat.stop()


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_compaction_is_the_turns_one_reminder(chat_with, agent):
    chat = chat_with(agent)
    chat.prompt()
    chat.work()
    assert "compacted" in chat.start("compact")
    assert not chat.start("compact")
    assert not chat.stop()
    chat.prompt("Remember this")
    assert chat.stop()
    assert "compacted" in chat.start("compact")


@pytest.mark.parametrize(("agent", "trigger"), [("gemini", "manual"), ("cursor", "auto")])
def test_compaction_is_brought_up_at_the_next_stop(chat_with, agent, trigger):
    chat = chat_with(agent)
    assert chat.send(events.COMPACTION, trigger=trigger) == {}
    chat.prompt()
    assert "compacted" in chat.stop()
    chat.prompt()
    assert not chat.stop()


def test_geminis_automatic_compression_counts_only_if_the_context_shrank(chat_with):
    chat = chat_with("gemini")
    for tokens in (400_000, 520_000, 160_000, 170_000):
        chat.prompt()
        chat.send(events.COMPACTION, trigger="auto")
        chat.transcript.write_text(json.dumps({"type": "gemini", "tokens": {"input": tokens}}))
        assert bool(chat.stop()) == (tokens == 160_000)


def test_what_is_written_in_the_persons_name_is_no_prompt(chat_with):
    chat = chat_with("claude")
    chat.prompt(f"<task-notification>\n<result>Done. Remember this. {CORRECTION}</result>\n</task-notification>")
    for flag in ("isMeta", "isCompactSummary", "isSidechain"):
        chat.record("user", CORRECTION, **{flag: True})
    chat.send(events.PROMPT, prompt=CORRECTION, agent_id="a subagent")
    assert not chat.stop()


def test_what_was_typed_while_claude_worked_counts(chat_with):
    chat = chat_with("claude")
    chat.prompt()
    chat.work(1)
    chat.record("attachment", "", attachment={"type": "queued_command", "commandMode": "prompt", "prompt": CORRECTION})
    with chat.transcript.open("a") as file:
        file.write('[1]\n{"type": "assist')
    assert chat.stop()


def test_a_turn_that_the_log_does_not_show_repeats_no_reminder(chat_with):
    chat = chat_with("claude")
    chat.prompt()
    chat.record("attachment", "", attachment={"type": "queued_command", "prompt": CORRECTION})
    assert chat.stop()
    chat.send(events.PROMPT, prompt="Check the build")
    assert not chat.stop()


def test_a_turn_longer_than_the_tail(chat_with):
    for name in ("silent", "proposing"):
        chat = chat_with("claude", name)
        chat.prompt(CORRECTION)
        if name == "proposing":
            write_patch(chat.root, "[ADD] A → b")
            os.utime(chat.root / PATCH_PATH, (time.time() + 5,) * 2)
        chat.work(1, LONG_OUTPUT)
        chat.work()
        assert [bool(chat.stop()) for _ in range(3)] == [name == "silent", False, False]


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_the_agents_log_serves_when_no_prompt_was_sent(chat_with, home, agent):
    for name, prompt in (("task", "Fix the build"), ("rule", CORRECTION)):
        chat = chat_with(agent, name)
        chat.transcript = logs.write(home, agent, chat.root, [CORRECTION, prompt, logs.Ran("ls", 0, "")], chat=name)
        assert bool(answer(chat.event(events.STOP), None, guard=False)) == (name == "rule")
        assert not chat.stop()


def test_geminis_last_event_brings_the_prompt_itself(chat_with):
    chat = chat_with("gemini")
    assert [bool(chat.stop(prompt=CORRECTION)) for _ in range(2)] == [True, False]
