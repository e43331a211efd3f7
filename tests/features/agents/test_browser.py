"""The page that shows which agents are connected."""

import shlex
import subprocess

from playwright.sync_api import expect

from archivist.review.queue import repo_key
from tests.browser.steps import PHONE, accessibility_faults, scrolls_sideways, show_as, visit
from tests.support import ARCHIVIST, RULES

FILES = {
    "AGENTS.md": RULES,
    ".mcp.json": '{"mcpServers": {"archivist": {"command": "archivist", "args": ["mcp"]}}}',
    ".cursor/mcp.json": '{"mcpServers": {"archivist": {"command": "/gone/<b>/python"}}}',
    ".gemini/settings.json": "{",
}


def test_the_page_says_who_is_connected_and_its_command_connects_the_rest(page, serve, make_repo):
    root = make_repo(FILES, "my shop")
    visit(page, f"{serve(root).url}/repos/{repo_key(root)}/agents")
    expect(page.locator("#agent-claude")).to_contain_text("For this repo: MCP")
    expect(page.locator("#agent-cursor")).to_contain_text("/gone/<b>/python, which is not on this machine")
    expect(page.locator("#agent-gemini")).to_contain_text("is not valid JSON")
    expect(page.locator(".agents .tag.good")).to_have_count(1)
    show_as(page, "dark", PHONE)
    assert accessibility_faults(page) == []
    assert not scrolls_sideways(page)

    (root / ".gemini/settings.json").unlink()
    (root / ".cursor/mcp.json").unlink()
    arguments = shlex.split(page.locator(".connect pre").inner_text())[1:]
    subprocess.run([*ARCHIVIST, *arguments, "--yes"], check=True, capture_output=True)
    page.reload()
    expect(page.locator(".agents .tag.good")).to_have_count(6)
