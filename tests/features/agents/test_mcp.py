"""The server, driven by the SDK's own client."""

import json
import subprocess
from importlib.resources import files

import pytest
from mcp import MCPError

from archivist.features.agents.mcp.server import build_server
from tests.features.agents.mcp_client import ADD, call, failure, process, talk
from tests.inbox.pairs import AT_ONCE, MONDAY, PAIRED
from tests.support import ARCHIVIST, LEDGER, RULES, read, snapshot, write

pytestmark = pytest.mark.slow


@pytest.fixture
def root(make_repo):
    return make_repo({"AGENTS.md": RULES + PAIRED, "src/app.py": ""})


def test_by_default_no_tool_can_change_memory(root, tmp_path):
    async def conversation(client):
        tools = (await client.list_tools()).tools
        assert {tool.name for tool in tools if not tool.annotations.read_only_hint} == {"propose", "judge_pairs"}
        reference = files("archivist.features.agents").joinpath("skills/archivist/references/mcp.md").read_text("utf-8")
        assert all(f"`{tool.name}`" in reference and tool.description for tool in tools)
        before = snapshot(root)
        assert (await call(client, "search_memory", query="linting"))["hits"][0]["text"] == "Lint with ruff"
        assert (await call(client, "search_memory", query="ruff", mentions=True))["hits"][0]["relation"] == "names"
        assert (await call(client, "audit"))["entries"] == 11
        assert (await call(client, "list_proposals"))["total"] == 0
        assert "no agent could obey both" in (await call(client, "list_pairs"))["next_step"]
        assert await call(client, "resume", agent="") == await call(client, "resume")
        assert snapshot(root) == before
        batch = (await call(client, "propose", items=[ADD]))["batch"]
        assert (await call(client, "list_proposals"))["proposals"][0]["evidence"] == ADD["evidence"]
        with pytest.raises(MCPError, match="Unknown tool"):
            await call(client, "decide", batch=batch, action="accept", selection="1")

    talk(process(cwd=tmp_path, CLAUDE_PROJECT_DIR=str(root / "src")), conversation, mode="legacy")
    assert read(root) == RULES + PAIRED


def test_decisions_are_applied_and_logged_as_chat(root, tmp_path):
    async def conversation(client):
        mine = (await call(client, "propose", items=[ADD]))["batch"]
        await call(client, "propose", items=[{**ADD, "new": "From another chat"}])
        await call(client, "decide", batch=mine, action="accept", selection="1", text="Format with ruff")
        (item,) = (await call(client, "list_proposals", batch=mine))["proposals"]
        assert (item["status"], item["decision"]["channel"]) == ("accepted", "chat")
        pair = next(pair for pair in (await call(client, "list_pairs"))["pairs"] if pair["a"]["text"] == MONDAY)
        batch = (await call(client, "judge_pairs", verdicts=[{"pair": pair["pair"], "verdict": "conflict"}]))["batch"]
        assert (await call(client, "decide", batch=batch, action="accept", selection="all"))["skipped"]
        await call(client, "decide", batch=batch, action="keep", selection="1")

    talk(process("--allow-decisions", "--repo", root, cwd=tmp_path, CLAUDE_PROJECT_DIR=str(tmp_path)), conversation)
    assert read(root) == RULES + "- Format with ruff\n" + PAIRED.replace(f"- {AT_ONCE}\n", "")
    assert b"probe (MCP)" in (root / LEDGER).read_bytes()


def test_a_false_conflict_keeps_both(root):
    async def conversation(client):
        verdicts = [
            {"pair": pair["pair"], "verdict": "conflict"} for pair in (await call(client, "list_pairs"))["pairs"]
        ]
        batch = (await call(client, "judge_pairs", verdicts=verdicts[:1]))["batch"]
        await call(client, "decide", batch=batch, action="keep_both", selection="1")
        assert (await call(client, "list_proposals"))["total"] == 0

    talk(build_server(root, allow_decisions=True), conversation)
    assert read(root) == RULES + PAIRED


def test_failures_name_their_cause(root):
    write(root, {"archivist.toml": "[review]\nrequire_browser = true\n"})

    async def conversation(client):
        assert 'needs "old"' in await failure(client, "propose", items=[{"kind": "DEL"}])
        assert "file" in await failure(client, "propose", items=[{**ADD, "file": "api/AGENTS.md"}])
        assert "50" in await failure(client, "search_memory", query="ruff", limit=51)
        assert "no batch" in await failure(client, "list_proposals", batch="b0")
        reply = await call(client, "propose", items=[ADD])
        assert "only in the dashboard" in reply["next_step"]
        assert "one number" in await failure(client, "decide", batch=reply["batch"], action="keep", selection="all")
        assert "not-allowed" in await failure(client, "decide", batch=reply["batch"], action="accept", selection="1")

    talk(build_server(root, allow_decisions=True), conversation)
    assert read(root) == RULES + PAIRED


def test_long_replies_come_in_pages(root):
    async def conversation(client):
        reply = await call(
            client, "propose", items=[{**ADD, "new": f"Rule {n}", "reason": "why " * 900} for n in range(20)]
        )
        batch, numbers = reply["batch"], []
        while True:
            assert len(json.dumps(reply, ensure_ascii=False)) < 17_000
            numbers += [item["number"] for item in reply["proposals"] if item["reason"].endswith("[cut]")]
            if reply["next_offset"] is None:
                break
            reply = await call(client, "list_proposals", batch=batch, offset=reply["next_offset"])
        assert numbers == list(range(1, 21))

    talk(build_server(root), conversation)


@pytest.mark.parametrize("place", ["home", "our plugin", "a plugin"])
def test_a_server_started_outside_any_project_says_so(home, make_repo, place):
    async def conversation(client):
        assert "--repo" in await failure(client, "propose", items=[ADD])

    names = (".claude-plugin/plugin.json", "skills/archivist/SKILL.md") if place == "our plugin" else (".mcp.json",)
    clone = make_repo({f"plugin/{name}": "{}" for name in names}, "marketplace")
    folder = home if place == "home" else clone / "plugin"
    variables = {"PLUGIN_ROOT": str(folder)} if place == "a plugin" else {}
    talk(process("--repo", "${workspaceFolder}", cwd=folder, **variables), conversation)
    assert not [*home.rglob(".archivist"), *clone.rglob(".archivist")]


def test_placeholders_that_the_client_did_not_fill_count_as_unset(root):
    async def conversation(client):
        reply = await call(client, "propose", items=[ADD])
        assert (reply["total"], reply.get("delivery")) == (1, None)

    talk(process("--repo", "${workspaceFolder}", cwd=root / "src", ARCHIVIST_SERVER="$ARCHIVIST_SERVER"), conversation)
    assert (root / LEDGER).exists()


def test_a_line_that_is_not_json_gets_a_parse_error(root):
    with subprocess.Popen([*ARCHIVIST, "mcp"], cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        server.stdin.write(b'\n{"id": 1, "method":\n{"jsonrpc": "2.0", "id": 2, "method": "ping"}\n')
        server.stdin.flush()
        first, second = (json.loads(server.stdout.readline()) for _ in range(2))
    assert (first["id"], first["error"]["code"], second["id"]) == (None, -32700, 2)


def test_an_agent_is_told_what_would_not_be_loaded(make_repo):
    root = make_repo({"AGENTS.md": RULES, "CLAUDE.md": "- Be brief.\n"})

    async def conversation(client):
        proposed = await call(client, "propose", items=[{**ADD, "path": "AGENTS.md"}])
        for answer in (proposed, await call(client, "list_proposals")):
            assert "Claude Code would not load this." in json.dumps(answer["proposals"])
        decided = await call(client, "decide", batch=proposed["batch"], action="accept", selection="1")
        assert decided["warnings"][0].startswith("Claude Code would not load “")

    talk(build_server(root, allow_decisions=True), conversation)
