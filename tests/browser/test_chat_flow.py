"""From set-up to a decision, as an agent and a person would do it."""

import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

import anyio
from mcp import Client, StdioServerParameters
from playwright.sync_api import expect

from archivist.inbox import judging
from archivist.inbox.verdicts import verdicts_from_json
from tests.browser.steps import card, press, visit
from tests.inbox.pairs import AT_ONCE, PAIRED, pair_about
from tests.support import ARCHIVIST, RULES, read, write, write_patch


def run(repo, *arguments, status=0):
    done = subprocess.run([*ARCHIVIST, *arguments], cwd=repo, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert done.returncode == status, done.stderr
    return done.stdout + done.stderr


async def call_installed_server(repo, tool, arguments):
    """Start the server just as the client's own config says to."""
    entry = json.loads(read(repo, ".mcp.json"))["mcpServers"]["archivist"]
    server = StdioServerParameters(command=entry["command"], args=entry["args"], cwd=repo, env=dict(os.environ))
    async with Client(server) as client:
        return (await client.call_tool(tool, arguments)).structured_content


def test_set_up_propose_over_mcp_decide_in_the_browser_and_hear_of_it(page, serve, make_repo, on_path):
    repo = make_repo({"AGENTS.md": RULES})
    run(repo, "setup", "--agent", "claude", "--yes")
    server = serve(repo)
    visit(page, f"{server.url}/repos")
    expect(page.get_by_text("connected to Claude Code")).to_be_visible()
    visit(page, server.url)

    item = {"kind": "ADD", "section": "Tooling", "new": "Format with black", "evidence": "we moved to black"}
    with ThreadPoolExecutor() as pool:  # Playwright has this thread's event loop.
        batch = pool.submit(anyio.run, call_installed_server, repo, "propose", {"items": [item]}).result()["batch"]
    proposal = card(page, "Format with black")
    expect(proposal).to_contain_text("we moved to black")
    press(proposal, "Accept")
    expect(page.locator(".decided")).to_have_count(1)

    assert read(repo) == RULES + "- Format with black\n"
    assert "Accepted: by tester via browser" in run(repo, "show", "--batch", batch)


def test_a_repo_can_require_the_browser(page, serve, make_repo):
    repo = make_repo({"AGENTS.md": RULES, "archivist.toml": "[review]\nrequire_browser = true\n"})
    write_patch(repo, "[ADD] Tooling → Format with black")
    server = serve(repo)
    assert "decisions are made in the browser" in run(repo, "apply", "1", status=1)
    assert server.decide({"id": server.pending()[0]["id"], "action": "accept"}).status_code == 403
    visit(page, server.url)
    page.keyboard.press("a")
    expect(page.locator(".decided")).to_have_count(1)
    run(repo, "apply", "1")  # It only reports what stands.
    run(repo, "undo", status=1)
    write(repo, {"archivist.toml": "[review\nrequire_browser = true\n"})
    assert "not valid TOML" in run(repo, "undo", status=1)
    assert read(repo) == RULES + "- Format with black\n"


def test_a_conflict_between_two_entries_can_be_closed_with_both_kept_or_with_one(page, serve, make_repo):
    repo = make_repo({"AGENTS.md": PAIRED})
    judging.judge(repo, verdicts_from_json([{"pair": pair_about(repo, "release").id, "verdict": "conflict"}]), "test")
    visit(page, serve(repo).url)
    conflict = page.locator("#cards .card")
    press(conflict, "Keep both")
    press(conflict, "Undo")
    assert read(repo) == PAIRED
    press(conflict, "Keep the first")
    expect(conflict).to_contain_text("Kept")
    assert read(repo) == PAIRED.replace(f"- {AT_ONCE}\n", "")
