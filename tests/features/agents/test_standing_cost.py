"""What a client puts in every chat, whether or not Archivist is used in it."""

import json

import pytest
import yaml

from archivist.features.agents.hooks.answer import answer
from archivist.features.agents.mcp.server import build_server
from archivist.features.agents.setup.skills import SOURCE
from archivist.memory.document import estimate_tokens
from tests.features.agents.mcp_client import talk
from tests.support import RULES

pytestmark = pytest.mark.slow

ARGUMENTS = {
    "search_memory": ["query", "limit", "every_repo", "mentions"],
    "resume": ["topic", "budget", "agent"],
    "propose": ["items"],
    "list_proposals": ["batch", "offset"],
    "audit": ["hints", "offset"],
    "list_pairs": ["limit"],
    "judge_pairs": ["verdicts"],
    "decide": ["batch", "action", "selection", "text", "reason"],
}


def listed(root):
    """The server's instructions and its tools, the one that decides included."""
    found = []

    async def conversation(client):
        found.extend((client.instructions, (await client.list_tools()).tools))

    talk(build_server(root, allow_decisions=True), conversation)
    return found


def test_it_is_under_900_tokens(cli, make_repo, on_path):
    root = make_repo({"AGENTS.md": RULES, "HANDOFF.md": "# Handoff\n\nThe importer is half done.\n"})
    cli("--repo", root, "propose", input="1. [ADD] Tooling → Pin versions")
    reply = answer({"hook_event_name": "SessionStart", "cwd": str(root)}, "claude", False)
    start = reply["hookSpecificOutput"]["additionalContext"]
    assert "resume" in start
    assert "pending" in start
    skills = [yaml.safe_load(path.read_text("utf-8").split("---\n")[1]) for path in SOURCE.glob("*/SKILL.md")]
    instructions, tools = listed(root)
    fields = {"name", "title", "description", "input_schema", "output_schema"}
    tools = [tool.model_dump(include=fields, by_alias=True, exclude_none=True) for tool in tools]
    assert estimate_tokens(json.dumps([skills, instructions, tools, start], separators=(",", ":"))) < 900


def test_every_argument_is_listed_in_a_form_that_any_vendor_takes(tmp_path):
    schemas = {tool.name: tool.input_schema for tool in listed(tmp_path)[1]}
    assert {name: list(schema["properties"]) for name, schema in schemas.items()} == ARGUMENTS
    assert schemas["propose"]["properties"]["items"]["items"]["required"] == ["kind"]
    assert not [word for word in ('""', "$ref", "anyOf") if word in json.dumps(schemas)]
