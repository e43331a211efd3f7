"""The repo as a plugin marketplace."""

from pathlib import Path

from archivist import __version__
from archivist.features.agents.setup.server import VARIABLES
from archivist.features.agents.setup.skills import SOURCE
from tests.features.agents.setup.trees import load

ROOT = Path(__file__).parents[4]


def resolved(folder, path):
    # Codex wants a path that starts with ./ and names something below it.
    assert path.startswith("./")
    assert path != "./"
    assert ".." not in path
    return (folder / path).resolve(strict=True)


def test_both_plugins_lead_to_the_one_copy_of_the_skills():
    (for_claude,) = load(ROOT, ".claude-plugin/marketplace.json")["plugins"]
    (for_codex,) = load(ROOT, ".agents/plugins/marketplace.json")["plugins"]
    plugin = resolved(ROOT, for_claude["source"])
    assert resolved(ROOT, for_codex["source"]["path"]) == plugin
    claude, codex = (load(plugin, f".{client}-plugin/plugin.json") for client in ("claude", "codex"))
    assert {manifest["name"] for manifest in (for_claude, for_codex, claude, codex)} == {"archivist"}
    assert claude["version"] == codex["version"] == __version__
    # Claude Code looks in these two places unasked.
    assert resolved(plugin, codex["skills"]) == plugin / "skills" == SOURCE.resolve()
    assert load(plugin, resolved(plugin, codex["mcpServers"]))["mcpServers"] == {
        "archivist": {"command": "archivist", "args": ["mcp"], "env_vars": list(VARIABLES)}
    }
    assert (plugin / "skills/archivist/SKILL.md").is_file()
    assert load(plugin, ".mcp.json")["mcpServers"]["archivist"] == {"command": "archivist", "args": ["mcp"]}
