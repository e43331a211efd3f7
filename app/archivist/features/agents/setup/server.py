"""The entry that tells a client how to start the MCP server."""

from dataclasses import replace
from typing import Any

from archivist.base import jsonc
from archivist.base.errors import RefusedError
from archivist.features.agents.setup import toml
from archivist.features.agents.setup.clients import Client
from archivist.features.agents.setup.configs import Config, grow, open_config, original, prune, prune_file, save
from archivist.features.agents.setup.launchers import ALLOW_DECISIONS, launcher, launcher_of
from archivist.features.agents.setup.sketch import Sketch

NAME = "archivist"
OWN_VARIABLES = ("ARCHIVIST_HOME", "ARCHIVIST_SERVER", "ARCHIVIST_TOKEN", "ARCHIVIST_ALLOW_HTTP", "ARCHIVIST_MODEL")
VARIABLES = (
    *OWN_VARIABLES,
    *("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"),
    *("HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy", "SSL_CERT_FILE"),
    *("CODEX_HOME", "CLAUDE_CONFIG_DIR", "GEMINI_CLI_HOME", "COPILOT_HOME"),
)


def installed_server(config: Config, client: Client) -> Any:
    return config.section(client.servers_key).get(NAME)


def allows_decisions(entry: Any) -> bool:
    return isinstance(entry, dict) and isinstance(entry.get("args"), list) and ALLOW_DECISIONS in entry["args"]


def add_server(sketch: Sketch, client: Client, allow_decisions: bool) -> None:
    config, key = open_config(sketch, client.mcp), client.servers_key
    present, wanted = installed_server(config, client), _entry(client, launcher(sketch.scope.is_user), allow_decisions)
    if isinstance(present, dict) and all(_covers(name, present.get(name), wanted[name]) for name in wanted):
        return
    if NAME not in config.section(key):
        text = toml.add(config.text, key, NAME, wanted) if _is_toml(client) else grow(config.text, (key,), NAME, wanted)
        if text is None:
            raise RefusedError(
                f"{config.path} was left alone: its {key} is an inline table, which cannot be added to.",
                f"Write each server as a [{key}.NAME] table, and run `archivist setup` again.",
            )
    elif not _is_untouched(config, client):
        text = None
    elif _is_toml(client):
        text = toml.replace(config.text, key, NAME, wanted)
    else:
        text = jsonc.replace(config.text, (key, NAME), wanted)
    if text is None:
        sketch.warnings.append(f"{_edited(config)}, so it was not updated. Delete it to get a fresh one.")
        return
    save(sketch, config, text)
    if allows_decisions(present) and not allow_decisions:
        sketch.notes.append(f"{client.name} loses the tool that applies decisions. {ALLOW_DECISIONS} keeps it.")


def remove_server(sketch: Sketch, client: Client) -> None:
    config, key = open_config(sketch, client.mcp), client.servers_key
    if NAME not in config.section(key):
        return
    text = None
    if _is_untouched(config, client):
        text = toml.remove(config.text, key, NAME) if _is_toml(client) else jsonc.remove(config.text, (key, NAME))
    if text is None:
        sketch.warnings.append(f"{_edited(config)}, so it stays. Delete it by hand if it is not wanted.")
        return
    earlier = original(sketch, config, _is_toml(client), lambda old: NAME in old.section(key))
    if _is_toml(client):
        save(sketch, config, text if text or earlier.exists else None)
    else:
        save(sketch, config, prune_file(prune(text, (key,), earlier), earlier))


def _entry(client: Client, start: tuple[str, ...], allow_decisions: bool) -> dict[str, object]:
    arguments = [*start[1:], "mcp", *client.server_options, *([ALLOW_DECISIONS] if allow_decisions else [])]
    return {**dict(client.server_extras), "command": start[0], "args": arguments, **_forwarding(client)}


def _forwarding(client: Client) -> dict[str, object]:
    """Names only, never values. Codex passes a server only what is listed, and Gemini CLI withholds tokens."""
    if client.agent == "codex":
        return {"env_vars": list(VARIABLES)}
    return {"env": {name: f"${name}" for name in OWN_VARIABLES}} if client.agent == "gemini" else {}


def _covers(field: str, present: Any, wanted: Any) -> bool:
    if field in ("env", "env_vars") and type(present) is type(wanted):
        return all(name in present for name in wanted)  # A person may have added variables.
    return bool(present == wanted)


def _is_untouched(config: Config, client: Client) -> bool:
    """Whether set-up could have written this very entry, on whichever machine, now or in release 0.1."""
    entry = installed_server(config, client)
    if not isinstance(entry, dict) or not isinstance(entry.get("args"), list):
        return False
    if (start := launcher_of([entry.get("command"), *entry["args"]])) is None:
        return False
    released = _entry(replace(client, server_options=()), start, allows_decisions(entry))
    released = {name: value for name, value in released.items() if name not in _forwarding(client)}
    return entry in (_entry(client, start, allows_decisions(entry)), released) and (
        _is_toml(client) or not jsonc.has_comment(config.text, (client.servers_key, NAME))
    )


def _is_toml(client: Client) -> bool:
    return client.mcp.suffix == ".toml"


def _edited(config: Config) -> str:
    return f"The {NAME} server in {config.path} was written or edited by hand"
