"""The entries that make a client call `archivist hook`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from archivist.base import jsonc
from archivist.features.agents.hooks.events import BEFORE_TOOL, MOMENTS, PROMPT, hook_entries
from archivist.features.agents.setup.clients import Client
from archivist.features.agents.setup.configs import Config, grow, open_config, original, prune, prune_file, save
from archivist.features.agents.setup.launchers import PROGRAM, hook_command, hook_launcher, launcher_of, words_of
from archivist.features.agents.setup.sketch import Sketch

_GUARD = "--guard"
_TIMEOUT_SECONDS = 10
_EARLIER_MATCHERS = {"PreToolUse": "Write|Edit|MultiEdit|Bash"}  # Claude Code's, in release 0.1.
# Cursor blocks a call or a prompt unless the reply allows it. It also runs the hooks of Claude Code, which takes these.
_GO_AHEAD = {BEFORE_TOOL: '{"permission":"allow"}', PROMPT: '{"continue":true}'}


@dataclass(frozen=True)
class Hook:
    """An entry that calls Archivist."""

    event: str
    index: int
    command: str
    matcher: Any
    is_untouched: bool

    @property
    def guards(self) -> bool:
        return _GUARD in self.command.split()

    @property
    def program(self) -> str:
        return next(iter(words_of(self.command)), "")


def installed_hooks(config: Config, agent: str) -> list[Hook]:
    calls_us = re.compile(rf"\barchivist\S* hook\b.*--agent[ =]{agent}\b")
    return [
        Hook(event, index, command, entry.get("matcher"), _is_untouched(config, agent, event, index, command))
        for event, entries in config.section("hooks").items()
        if isinstance(entries, list)
        for index, entry in enumerate(entries)
        if (command := next(filter(calls_us.search, _commands(entry)), None))
    ]


def add_hooks(sketch: Sketch, client: Client, guard: bool) -> None:
    """A guard that is already there stays."""
    assert client.hooks
    config, agent = open_config(sketch, client.hooks), client.agent
    present, text = installed_hooks(config, agent), config.text
    guard = guard or any(hook.guards for hook in present)
    words, wanted = [*hook_launcher(sketch.scope.is_user), *_arguments(agent, guard)], dict(hook_entries(agent, guard))
    for hook in present:
        place, command = ("hooks", hook.event, hook.index), _command(agent, hook.event, words)
        if not hook.is_untouched:
            if hook.command != command:
                sketch.warnings.append(f"{_edited(config, hook)}, so it was not updated. Delete it to get a fresh one.")
        elif (hook.command, hook.matcher) != (command, wanted[hook.event]):
            text = jsonc.replace(text, place, _entry(agent, wanted[hook.event], command))
    for event, matcher in wanted.items():
        config.section("hooks", event, kind=list)
        if not any(hook.event == event for hook in present):
            if agent == "cursor" and "version" not in jsonc.load(text):
                text = grow(text, (), "version", 1)
            text = grow(text, ("hooks", event), None, _entry(agent, matcher, _command(agent, event, words)))
    save(sketch, config, text)


def remove_hooks(sketch: Sketch, client: Client) -> None:
    assert client.hooks
    config = open_config(sketch, client.hooks)
    present, text = installed_hooks(config, client.agent), config.text
    for hook in (hook for hook in present if not hook.is_untouched):
        sketch.warnings.append(f"{_edited(config, hook)}, so it stays. Delete it by hand if it is not wanted.")
    ours = [hook for hook in present if hook.is_untouched]
    if not ours:
        return
    earlier = original(sketch, config, False, lambda old: bool(installed_hooks(old, client.agent)))
    for hook in reversed(ours):
        text = prune(jsonc.remove(text, ("hooks", hook.event, hook.index)), ("hooks", hook.event), earlier)
    text = prune(text, ("hooks",), earlier)
    value = jsonc.load(text)
    if (
        client.agent == "cursor"
        and value.get("version") == 1
        and "version" not in earlier.value
        and value.get("hooks") == earlier.value.get("hooks")
    ):
        text = jsonc.remove(text, ("version",))
    save(sketch, config, prune_file(text, earlier))


def _arguments(agent: str, guard: bool) -> list[str]:
    return ["hook", "--agent", agent, *([_GUARD] if guard else [])]


def _command(agent: str, event: str, words: list[str]) -> str:
    replies = _GO_AHEAD if agent in ("cursor", "claude") else {}
    command = hook_command(words, replies.get(MOMENTS[agent].get(event, ""), "{}"))
    # Gemini CLI blocks on the 127 of a machine without git. Its shells, bash and PowerShell, both read this.
    return f"{command}; exit 0" if agent == "gemini" else command


def _entry(agent: str, matcher: str | None, command: str) -> dict[str, object]:
    matching = {} if matcher is None else {"matcher": matcher}
    call = {"command": command, "timeout": _TIMEOUT_SECONDS * (1000 if agent == "gemini" else 1)}
    return {**call, **matching} if agent == "cursor" else {**matching, "hooks": [{"type": "command", **call}]}


def _commands(entry: Any) -> Iterator[str]:
    if isinstance(entry, dict):
        for call in entry["hooks"] if isinstance(entry.get("hooks"), list) else [entry]:
            if isinstance(call, dict) and isinstance(call.get("command"), str):
                yield call["command"]


def _is_untouched(config: Config, agent: str, event: str, index: int, command: str) -> bool:
    """Whether set-up could have written this very entry, on whichever machine, now or in release 0.1."""
    words, entry = words_of(command), config.value["hooks"][event][index]
    start = launcher_of(words)
    if start is None or words[len(start) :] not in (_arguments(agent, False), _arguments(agent, True)):
        return False
    matchers = [matcher for name, matcher in hook_entries(agent, True) if name == event]
    if command != _command(agent, event, words):
        if start == (PROGRAM,) or not command.endswith(" ".join(words[1:])):
            return False
        matchers += [_EARLIER_MATCHERS[event]] if agent == "claude" and event in _EARLIER_MATCHERS else []
    return any(entry == _entry(agent, matcher, command) for matcher in matchers) and not jsonc.has_comment(
        config.text, ("hooks", event, index)
    )


def _edited(config: Config, hook: Hook) -> str:
    return f"The {hook.event} hook in {config.path} was written or edited by hand"
