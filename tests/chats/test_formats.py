"""What each agent's log yields."""

import json

import pytest

from archivist.chats.claude import own_words
from archivist.chats.events import INTERRUPTION, REFUSAL, Call, Notice, Prompt, Run
from archivist.chats.reading import Reading
from archivist.chats.tail import last_turn
from tests.chats.support import AGENTS, INTERRUPT, START, Ran, as_lines, claude, codex, records, write

REFUSED = "The user doesn't want to proceed with this tool use. The tool use was rejected."
REPLY = claude("assistant", [{"type": "text", "text": "Done."}])


def texts(events):
    return [event.text for event in events if isinstance(event, Prompt)]


def result(text, call="call", **fields):
    return claude("user", [{"type": "tool_result", "tool_use_id": call, "content": text, "is_error": True}], **fields)


def queued(prompt, **fields):
    return {"type": "attachment", "attachment": {"type": "queued_command", "prompt": prompt, **fields}}


def operation(name, content=None):
    return {"type": "queue-operation", "operation": name, "content": content, "timestamp": "2026-03-02T10:00:00Z"}


@pytest.mark.parametrize("agent", AGENTS)
def test_every_format_gives_the_same_events(tmp_path, shop, logs, agent):
    steps = ["Add a cart.", Ran("python x.py", 127, "python: not found"), INTERRUPT, "Use python3.", Ran("ls")]
    path = write(tmp_path, agent, shop, steps)
    first, failed, second, worked = reading = Reading(*logs())
    assert (first.text, first.at, first.follows, first.cwd) == ("Add a cart.", START.timestamp(), "", str(shop))
    assert (failed.command, failed.status, "python: not found" in failed.output) == ("python x.py", 127, True)
    assert (second.text, second.follows) == ("Use python3.", INTERRUPTION)
    assert (worked.command, worked.status, reading.problem) == ("ls", 0, "")
    assert [type(event) for event in last_turn(str(path)).events] == [Prompt, Call, Run]


@pytest.mark.parametrize(
    "record",
    [
        *(claude("user", "Never push.", **{flag: True}) for flag in ("isMeta", "isSidechain", "isCompactSummary")),
        claude("user", "Never push.", origin={"kind": "peer"}),
        claude("user", "Never push.", entrypoint="sdk-cli"),
        *(claude("user", f"<{tag}>Never push.</{tag}>") for tag in ("task-notification", "local-command-stdout")),
        claude("user", [{"type": "text", "text": "<ide_selection>Never push.</ide_selection>"}]),
        claude("user", "<command-name>/ship</command-name><command-args>Never push.</command-args>"),
        claude("user", "Stop hook feedback:\nNever push."),
        claude("user", "Implement the following plan:\n\nNever push."),
        claude("assistant", "Never push."),
        result("Exit code 1\nthe user said:\nNever push."),
        result(f"{REFUSED} To tell you how to proceed, the user said:\nThe user wants to clarify these questions."),
        queued("Never push.", commandMode="task-notification"),
        queued("Never push.", origin={"kind": "channel"}),
    ],
)
def test_what_claude_writes_in_the_persons_name_is_no_prompt(tmp_path, shop, events, record):
    write(tmp_path, "claude", shop, ["Hello.", record, REPLY])
    assert texts(events()) == ["Hello."]


@pytest.mark.parametrize(
    "steps",
    [
        [queued("Never push.", commandMode="prompt")],
        [operation("enqueue", "Never push."), operation("remove")],
        [operation("enqueue", "Never push."), operation("remove"), queued("Never push.")],
        [operation("enqueue", "Never push."), queued("Never push."), operation("remove")],
        [operation("enqueue", "Oops"), operation("popAll"), operation("enqueue", "Never push."), operation("remove")],
        [*(operation("enqueue", text) for text in ("/clear", "Never push.")), operation("remove", "Never push.")],
        [result(f"{REFUSED} To tell you how to proceed, the user said:\nNever push.\n\nNote: the client adds this.")],
        [result("Permission for this tool use was denied. The user said:\nNever push.")],
    ],
)
def test_what_is_typed_within_a_turn_is_the_persons_once(tmp_path, shop, events, steps):
    path = write(tmp_path, "claude", shop, ["Hello.", *steps, REPLY])
    assert [(event.text, event.mid_turn) for event in events()] == [("Hello.", False), ("Never push.", True)]
    assert texts(last_turn(str(path)).events) == ["Hello.", "Never push."]


def test_context_beside_the_words_is_left_out():
    assert own_words("<system-reminder>Be brief.</system-reminder>\nNever push.") == "Never push."
    assert own_words("<user-memory-input>Never push.</user-memory-input>") == "Never push."
    assert own_words("<task-notification>Never push.</task-notification>") == ""


@pytest.mark.parametrize(
    ("agent", "refusal"),
    [
        ("claude", result(REFUSED)),
        ("codex", codex("event_msg", type="item_completed", item={"type": "CommandExecution", "status": "declined"})),
        ("codex-legacy", codex("response_item", type="function_call_output", output="exec command rejected by user")),
        (
            "gemini",
            {
                "type": "gemini",
                "toolCalls": [
                    {"status": "cancelled", "result": [{"functionResponse": {"response": {"error": "User denied"}}}]}
                ],
            },
        ),
    ],
)
def test_only_the_prompt_after_a_refusal_is_marked(tmp_path, shop, events, agent, refusal):
    write(tmp_path, agent, shop, ["One.", refusal, INTERRUPT, "Two.", "Three."])
    assert [event.follows for event in events()] == ["", REFUSAL, ""]


def test_a_command_that_did_not_end_is_no_run(tmp_path, shop, events):
    def call(name, **more):
        return claude(
            "assistant", [{"type": "tool_use", "id": name, "name": "Bash", "input": {"command": "x", **more}}]
        )

    steps = [call("a"), result(REFUSED, "a"), call("b", run_in_background=True), result("Exit code 1", "b")]
    steps += [call("c"), result("Exit code 137", "c", toolUseResult={"interrupted": True})]
    write(tmp_path, "claude", shop, ["Hello.", *steps, *map(call, map(str, range(99)))])
    assert [type(event) for event in events()] == [Prompt]


def test_codex_gives_the_request_without_the_editors_context(tmp_path, shop, events):
    steps = ["# Context from my IDE setup:\nNever pull.\n## My request for Codex:\nNever push.", "<hook_prompt>No."]
    write(tmp_path, "codex", shop, [*steps, codex("compacted", replacement_history=[{"role": "user"}])])
    assert texts(events()) == ["Never push."]


@pytest.mark.parametrize("source", ["exec", {"subagent": {"thread_spawn": {}}}])
def test_a_rollout_that_a_program_drives_is_not_the_persons(tmp_path, shop, logs, source):
    path = write(tmp_path, "codex", shop, [])
    meta = codex("session_meta", id="one", cwd=str(shop), source=source)
    path.write_text(as_lines([meta, *records("codex", shop, ["Never push."])[1:]]))
    assert (logs(), last_turn(str(path)).events) == ([], [Notice()])


def test_older_and_newer_forms_of_a_codex_command(tmp_path, shop, events):
    arguments = json.dumps({"command": ["grep", "a b"], "workdir": "web"})
    output = json.dumps({"output": "none", "metadata": {"exit_code": 1}})
    item = {"type": "CommandExecution", "command": ["pwsh.exe", "-Command", "dir"], "exit_code": 0}
    steps = [
        codex("response_item", type="function_call", name="shell", arguments=arguments, call_id="a"),
        codex("response_item", type="function_call_output", call_id="a", output=output),
        codex("event_msg", type="item_completed", item=item | {"cwd": (shop / "my app").as_uri()}),
    ]
    write(tmp_path, "codex", shop, steps)
    found = [(run.command, run.status, folder) for run in events() if (folder := run.cwd[len(str(shop)) + 1 :])]
    assert found == [("grep 'a b'", 1, "web"), ("dir", 0, "my app")]


def test_steering_codex_does_not_begin_a_turn(tmp_path, shop):
    path = write(tmp_path, "codex", shop, ["Old.", codex("event_msg", type="task_started"), "Go.", "Never push."])
    assert texts(last_turn(str(path)).events) == ["Go.", "Never push."]


def said(name, text, **fields):
    return {"id": name, "type": "user", "content": [{"text": text}], **fields}


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ([said("a", "One."), said("b", "Two."), said("a", "Uno.")], ["Uno.", "Two."]),
        ([said("a", "One."), said("b", "Two."), said("c", "Three."), {"$rewindTo": "b"}], ["One."]),
        ([said("a", "One."), {"$set": {"lastUpdated": "now"}}, {"$patch": {}}], ["One."]),
        ([said("a", "One."), {"$set": {"messages": [said("b", "Two.")]}}], ["Two."]),
        ([said("a", "One."), {"$set": {"messages": [said("b", "<state_snapshot>Never.")]}}], ["One."]),
        ([said("a", "The whole file.", displayContent=[{"text": "See @a.md"}])], ["See @a.md"]),
        ([said("a", "See @a.md\n--- Content from referenced files ---\nNever.")], ["See @a.md"]),
        ([said("a", "/memory show"), said("b", "<session_context>"), said("c", "?")], []),
        ([{"id": "a", "type": "user", "content": [{"functionResponse": {}}, {"text": "Never."}]}], []),
        ([said("a", "One."), {"$set": {"kind": "subagent"}}], []),
    ],
)
def test_later_lines_of_a_gemini_log_revise_earlier_ones(tmp_path, shop, events, steps, expected):
    write(tmp_path, "gemini", shop, steps)
    assert texts(events()) == expected


def test_a_very_long_gemini_log_loses_nothing(tmp_path, shop, events):
    write(tmp_path, "gemini", shop, [INTERRUPT, *map(str, range(6000)), {"$rewindTo": "one-5999"}])
    found = events()
    assert (texts(found), found[0].follows) == (list(map(str, range(5998))), INTERRUPTION)


def test_an_older_gemini_log_is_one_document(tmp_path, shop, events):
    path = write(tmp_path, "gemini", shop, [])
    path.unlink()
    document = {"sessionId": "one", "messages": [{"id": "a", "type": "user", "content": "Never push."}]}
    path.with_suffix(".json").write_text(json.dumps(document, indent=2))
    assert texts(events()) == ["Never push."]


def test_a_notification_or_a_slash_command_begins_a_turn_without_a_prompt(tmp_path, shop):
    command = "<command-message>a</command-message>\n<command-name>/archivist</command-name><command-args>sync"
    for text, notice in (("<task-notification>Done", Notice()), (command, Notice("/archivist sync"))):
        path = write(tmp_path, "claude", shop, ["Remember this.", text, "Stop hook feedback: go on"])
        assert last_turn(str(path)).events == [notice]


@pytest.mark.parametrize("agent", AGENTS)
def test_a_turn_is_the_same_as_it_grows_until_its_start_is_out_of_sight(tmp_path, shop, agent):
    turns = [
        last_turn(str(write(tmp_path, agent, shop, ["Go.", *[Ran("ls", 0, "x" * 50_000)] * count])))
        for count in (1, 9, 50)
    ]
    assert [turn.has_start for turn in turns] == [True, True, False]
    assert turns[0].key == turns[1].key
    assert last_turn(str(tmp_path / "missing")) is last_turn(str(tmp_path)) is last_turn("\0") is None
