"""Which agents are connected, going by their config files. It only reads."""

import os
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from archivist.features.agents.setup.clients import CLIENT_NAMES, Client, Scope
from archivist.features.agents.setup.configs import open_config
from archivist.features.agents.setup.hooks import Hook, add_hooks, installed_hooks
from archivist.features.agents.setup.launchers import is_gone
from archivist.features.agents.setup.server import add_server, allows_decisions, installed_server
from archivist.features.agents.setup.sketch import Sketch
from archivist.features.agents.setup.skills import MAIN_SKILL, RECEIPT, add_skills, agents_served, playbook_of

_PLUGIN = "archivist@archivist"


@dataclass(frozen=True)
class Connection:
    """What one agent has in one scope."""

    agent: str
    is_user: bool
    parts: tuple[str, ...]  # Of: plugin, skill, playbook, MCP, decisions, hooks, guard.
    problems: tuple[str, ...] = ()
    missing_program: str | None = None  # What its MCP entry starts, if that is gone.

    @property
    def works(self) -> bool:
        return bool({"plugin", "skill", "MCP"}.intersection(self.parts)) and not self.missing_program


def connections_in(scope: Scope, *, is_local: bool = True) -> list[Connection]:
    """One for each agent. A shared server is not the machine where the commands run, so it does not look for them."""
    sketch = Sketch(scope)
    return [_connection(sketch.without_problems(), client, is_local) for client in scope.clients]


def connections(root: Path, home: Path | None) -> list[Connection]:
    found = connections_in(Scope(root), is_local=home is not None)
    return found + connections_in(Scope(home, is_user=True)) if home else found


def connected_agents(root: Path, home: Path | None) -> list[str]:
    """The display names of the agents that are connected in this repo, for the repo or for the user."""
    scopes = [Scope(root), *([Scope(home, is_user=True)] if home else [])]
    working = {agent for scope in scopes for agent in _working(scope, home is not None, _stamps(scope))}
    return [name for agent, name in CLIENT_NAMES.items() if agent in working]


@lru_cache(maxsize=4096)
def _working(scope: Scope, is_local: bool, stamps: tuple[object, ...]) -> frozenset[str]:
    """Remembered until a file changes, since a list of repos asks for each, and `~/.claude.json` can be large."""
    found = connections_in(scope, is_local=is_local) if stamps else []
    return frozenset(connection.agent for connection in found if connection.works)


def config_paths(scope: Scope) -> list[Path]:
    """The files that say whether an agent is connected."""
    return [
        path
        for client in scope.clients
        for path in (client.mcp, client.hooks or client.mcp, client.skills / MAIN_SKILL / RECEIPT)
    ]


def _stamps(scope: Scope) -> tuple[object, ...]:
    stamps = []
    for path in config_paths(scope):
        with suppress(OSError, ValueError):
            status = os.stat(os.path.join(scope.root, path))
            stamps.append((path, status.st_ino, status.st_size, status.st_mtime_ns))
    return tuple(stamps)


def _connection(sketch: Sketch, client: Client, is_local: bool) -> Connection:
    entry, has_plugin = None, False
    hooks: list[Hook] = []
    with sketch.step():
        config = open_config(sketch, client.mcp)
        entry, has_plugin = installed_server(config, client), _enables_plugin(config.value)
    if client.hooks:
        with sketch.step():
            config = open_config(sketch, client.hooks)
            hooks, has_plugin = installed_hooks(config, client.agent), has_plugin or _enables_plugin(config.value)
    present = {
        "plugin": has_plugin,
        "skill": client.agent in agents_served(sketch, client),
        "playbook": bool(playbook_of(sketch, client)),
        "MCP": isinstance(entry, dict),
        "decisions": allows_decisions(entry),
        "hooks": bool(hooks),
        "guard": any(hook.guards for hook in hooks),
    }
    parts = tuple(part for part, is_there in present.items() if is_there)
    missing = _program(entry) if is_local and is_gone(_program(entry)) else None
    return Connection(client.agent, sketch.scope.is_user, parts, tuple(dict.fromkeys(sketch.problems)), missing)


def _enables_plugin(settings: dict[str, Any]) -> bool:
    with suppress(LookupError, TypeError):
        return settings["enabledPlugins"][_PLUGIN] is True  # Claude Code
    with suppress(LookupError, TypeError, AttributeError):
        return settings["plugins"][_PLUGIN].get("enabled", True) is True  # Codex
    return False


def _program(entry: Any) -> str:
    program = entry.get("command") if isinstance(entry, dict) else None
    return program if isinstance(program, str) else ""


def outdated_files(scope: Scope, client: Client, connection: Connection) -> list[str]:
    """Those that set-up would write for the parts that the agent has. What a person edited is not among them."""
    sketch = Sketch(scope)
    if "skill" in connection.parts:
        add_skills(sketch, client)
    if "MCP" in connection.parts:
        with sketch.step():
            add_server(sketch, client, "decisions" in connection.parts)
    if "hooks" in connection.parts:
        with sketch.step():
            add_hooks(sketch, client, guard=False)
    return [file.path for file in sketch.changes()]


def programs_of(scope: Scope, client: Client) -> list[str]:
    """What its MCP entry and its hooks start."""
    sketch, programs = Sketch(scope), []
    with sketch.step():
        programs.append(_program(installed_server(open_config(sketch, client.mcp), client)))
    if client.hooks:
        with sketch.step():
            programs += [hook.program for hook in installed_hooks(open_config(sketch, client.hooks), client.agent)]
    return [program for program in programs if program]


def path_remedy(scope: Scope) -> str:
    install = "Run `uv tool install .` in Archivist's clone, and then `uv tool update-shell`."
    return install if scope.is_user else f"{install} Or use `archivist setup --user`, which does not go by PATH."
