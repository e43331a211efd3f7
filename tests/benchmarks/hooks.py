"""What each hook costs, against a bare Python start."""

import json
import os
import shutil
import subprocess
import sys
from collections import defaultdict
from functools import partial

from archivist.base.folders import data_home
from archivist.features.agents.hooks import events
from tests.benchmarks.harness import against, alternate, ratio_of, scratch_home, timed
from tests.features.agents.hooks.chats import Chat, edit_call, shell_call
from tests.support import ARCHIVIST, RULES, git, write

BASELINE = [sys.executable, "-c", "import json, sqlite3, pathlib, subprocess"]
BOUND = 2
KINDS = {events.START: "start", events.PROMPT: "a prompt", events.STOP: "after a turn"}


def build_repo(root):
    """3,000 files, imports, settings, 200 pending proposals, and a patch file that is not yet taken in."""
    write(root, {f"src/part{n % 300}/file{n}.py": "" for n in range(3000)})
    write(root, {"AGENTS.md": RULES, "CLAUDE.md": "@AGENTS.md\n@docs/style.md\n", "docs/style.md": RULES})
    write(root, {"archivist.toml": '[memory]\nexclude = ["examples/"]\n'})
    git(root, "init", "--quiet")
    batch = "".join(f"[ADD] Tooling → Check part {n} first\n" for n in range(200))
    subprocess.run([*ARCHIVIST, "propose"], input=batch.encode(), cwd=root, check=True, capture_output=True)
    write(root, {"proposed.patch.md": "[ADD] Tooling → Format with ruff\n"})
    os.utime(root / ".archivist/proposed.patch.md", (0, 0))


def build_transcript(chat):
    """100 MB, ending in one turn that fills the whole tail."""
    chat.prompt()
    for _ in range(100):
        chat.call("Write", {"file_path": "app.py", "content": "x = 1\n" * 1500}, "A line of output\n" * 600)
    chat.transcript.write_bytes(chat.transcript.read_bytes() * 48)


def cases(root, transcript):
    """Each has a kind, an agent, an event, and whether the reply says anything."""
    for agent in events.AGENTS:
        chat = Chat(agent, root, transcript, agent)
        tool, arguments = edit_call(agent, "src/app.py")
        extras = {
            events.PROMPT: {"prompt": "Remember to use pnpm"},
            events.AFTER_TOOL: {"tool_name": tool, "tool_input": arguments, "tool_response": "x" * 100_000},
        }
        for name, _ in events.hook_entries(agent, guard=False):
            moment = events.MOMENTS[agent][name]
            kind = KINDS.get(moment, "a tool call or compaction")
            yield kind, agent, chat.event(moment, **extras.get(moment, {})), moment in (events.START, events.STOP)
        if agent in ("claude", "codex"):
            yield KINDS[events.START], agent, chat.event(events.START, source="compact"), True
        for name, (tool, arguments), refused in (
            ("a source file", edit_call(agent, "src/app.py"), False),
            ("Markdown", edit_call(agent, "AGENTS.md"), True),
            ("Markdown", edit_call(agent, "README.md"), False),
            ("Markdown", shell_call(agent, "cd docs && sed -i s/a/b/ style.md"), True),
        ):
            yield (
                f"guard, on {name}",
                agent,
                chat.event(events.BEFORE_TOOL, tool_name=tool, tool_input=arguments),
                refused,
            )


def measure(options):
    """One row for each kind of event, from the client for which it costs most."""
    with scratch_home() as folder:
        root, transcript = folder / "repo", folder / "transcript.jsonl"
        build_repo(root)
        build_transcript(Chat("claude", root, transcript))
        measured = defaultdict(list)
        for name, agent, event, speaks in cases(root, transcript):
            hook = partial(time_hook, root, agent, event, speaks)
            measured[name].append(alternate(options.rounds or 11, hook, lambda: timed(BASELINE)[0]))
    return [
        against(f"Hook: {name}", max(by_agent, key=ratio_of), "a Python start", BOUND)
        for name, by_agent in measured.items()
    ]


def time_hook(root, agent, event, speaks):
    # A new chat each time, so that every round goes the whole way to a reminder.
    shutil.rmtree(data_home() / "hooks", ignore_errors=True)
    Chat(agent, root, root.parent / "unused.jsonl", agent).prompt("Remember this")
    seconds, reply = timed([*ARCHIVIST, "hook", "--agent", agent, "--guard"], stdin=json.dumps(event).encode())
    assert (b"Archivist" in reply) == speaks, (agent, event, reply)
    return seconds
