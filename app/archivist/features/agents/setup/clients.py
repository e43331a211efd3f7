"""Where each client keeps its skills and settings, and whether it is on this machine."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from archivist.base.errors import RefusedError
from archivist.memory.loading.result import AGENT_NAMES
from archivist.memory.paths import real_path

# What Antigravity CLI loads is not modelled, so only set-up knows it.
CLIENT_NAMES = {**AGENT_NAMES, "antigravity": "Antigravity CLI"}
_PROGRAMS = {"cursor": ("cursor", "cursor-agent"), "antigravity": ("agy",)}
_CONFIG_NAMES = ("mcp.json", "mcp_config.json", "settings.json", "hooks.json", "config.toml")


@dataclass(frozen=True)
class Client:
    """One agent's files, relative to the repo or, for the user, absolute."""

    agent: str
    sign: Path  # Its presence shows that the agent is in use.
    skills: Path
    mcp: Path
    hooks: Path | None
    servers_key: str = "mcpServers"
    server_extras: tuple[tuple[str, object], ...] = ()
    server_options: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return CLIENT_NAMES[self.agent]


@dataclass(frozen=True)
class Scope:
    """A repo, or the user's home folder."""

    root: Path
    is_user: bool = False

    @property
    def clients(self) -> tuple[Client, ...]:
        return _user_clients(self.root) if self.is_user else _REPO_CLIENTS

    def real(self, path: Path) -> str:
        """The name that the engine knows a file by. The user's own links lead anywhere, and a repo's stay inside."""
        return Path(os.path.realpath(path)).as_posix() if self.is_user else real_path(self.root, path.as_posix())

    def real_config(self, path: Path) -> str:
        real = self.real(path)
        if not self.is_user and Path(real).name.lstrip(".") not in _CONFIG_NAMES:
            raise RefusedError(f"{path.as_posix()} links to {real}, which is not an agent's config file.")
        return real


_SHARED_SKILLS = Path(".agents/skills")
_STDIO = ("type", "stdio")
_REPO_CLIENTS = (
    Client(
        "codex", Path(".codex"), _SHARED_SKILLS, Path(".codex/config.toml"), Path(".codex/hooks.json"), "mcp_servers"
    ),
    Client("claude", Path(".claude"), Path(".claude/skills"), Path(".mcp.json"), Path(".claude/settings.json")),
    Client("gemini", Path(".gemini"), _SHARED_SKILLS, Path(".gemini/settings.json"), Path(".gemini/settings.json")),
    Client("cursor", Path(".cursor"), _SHARED_SKILLS, Path(".cursor/mcp.json"), Path(".cursor/hooks.json")),
    Client(
        "copilot",
        Path(".github/copilot-instructions.md"),
        _SHARED_SKILLS,
        Path(".vscode/mcp.json"),
        None,
        "servers",
        (_STDIO,),
    ),
    Client("antigravity", Path(".agents/mcp_config.json"), _SHARED_SKILLS, Path(".agents/mcp_config.json"), None),
)


def _user_clients(home: Path) -> tuple[Client, ...]:
    def moved(variable: str, default: Path) -> Path:
        return Path(os.path.abspath(os.path.expanduser(os.environ.get(variable) or default)))

    codex, claude = moved("CODEX_HOME", home / ".codex"), moved("CLAUDE_CONFIG_DIR", home / ".claude")
    gemini, cursor = moved("GEMINI_CLI_HOME", home) / ".gemini", home / ".cursor"
    copilot, shared = moved("COPILOT_HOME", home / ".copilot"), home / _SHARED_SKILLS
    claude_state = moved("CLAUDE_CONFIG_DIR", home) / ".claude.json"
    antigravity = home / ".gemini/config"
    in_project = ("--repo", "${workspaceFolder}")  # Cursor starts the user's servers in the home folder.
    return (
        Client("codex", codex, shared, codex / "config.toml", codex / "hooks.json", "mcp_servers"),
        Client("claude", claude, claude / "skills", claude_state, claude / "settings.json"),
        Client("gemini", gemini, gemini.parent / _SHARED_SKILLS, gemini / "settings.json", gemini / "settings.json"),
        Client("cursor", cursor, shared, cursor / "mcp.json", cursor / "hooks.json", server_options=in_project),
        Client("copilot", copilot, shared, copilot / "mcp-config.json", None, server_extras=(_STDIO, ("tools", ["*"]))),
        Client(
            "antigravity",
            home / ".gemini/antigravity-cli",
            antigravity / "skills",
            antigravity / "mcp_config.json",
            None,
        ),
    )


def detected_agents(*scopes: Scope) -> set[str]:
    """The agents that have a folder in one of these places, or a program on PATH. None is run."""
    found = {client.agent for scope in scopes for client in scope.clients if os.path.exists(scope.root / client.sign)}
    return found | {agent for agent in CLIENT_NAMES if any(map(shutil.which, _PROGRAMS.get(agent, (agent,))))}
