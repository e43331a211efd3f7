"""`mcp`."""

import os
from pathlib import Path

import click

from archivist.base.folders import enclosing_repo
from archivist.features.agents.mcp.messages import bounded_messages
from archivist.review.local import resolve_folder, user_home
from archivist.ui.terminal.options import examples, invocation, repo_option, settled

_PLUGIN_ROOTS = ("PLUGIN_ROOT", "CLAUDE_PLUGIN_ROOT", "COPILOT_PLUGIN_ROOT")
_PLUGIN_FILES = (".claude-plugin/plugin.json", "skills/archivist/SKILL.md")


@click.command(epilog=examples("archivist mcp", "archivist mcp --repo ~/code/shop --allow-decisions"))
@click.option("--allow-decisions", is_flag=True, help="Add a tool that applies the person's answer from the chat.")
@repo_option
def mcp(allow_decisions: bool) -> None:
    """Serve one repo's memory over MCP, on standard input and output. `archivist setup` registers it with your agents.

    The repo is --repo, else the one around CLAUDE_PROJECT_DIR, else the one around the current folder.
    """
    # Set-up's placeholders stay as they are if the client has nothing to fill them with.
    for name in [name for name, value in os.environ.items() if value == f"${name}"]:
        del os.environ[name]
    named = None if invocation().repo == "${workspaceFolder}" else invocation().repo
    start = resolve_folder(named or os.environ.get("CLAUDE_PROJECT_DIR") or os.curdir)
    root = start if named else enclosing_repo(start)
    astray = None if named or _is_project(start, root) else start

    from archivist.features.agents.mcp.server import build_server

    with bounded_messages():
        build_server(astray or settled(root), allow_decisions=allow_decisions, is_astray=bool(astray)).run()


def _is_project(start: Path, root: Path) -> bool:
    """With no project open, a client starts in the home folder or at the disk's root. Copilot starts in the plugin."""
    home = user_home()
    plugins = [Path(folder).resolve() for name in _PLUGIN_ROOTS if (folder := os.environ.get(name))]
    is_plugin = start in plugins or all(os.path.exists(start / name) for name in _PLUGIN_FILES)
    return not is_plugin and root not in (home and home.resolve(), root.parent)
