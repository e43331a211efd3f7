"""Walks through the pages. Each starts its own server, and yields the name of a view while that is on screen."""

import os
import re
from contextlib import chdir

from playwright.sync_api import expect

from archivist.review.queue import repo_key
from tests.browser.steps import card, open_from_menu, press, visit
from tests.features.records.support import record
from tests.git_http import bare_copy, serving_git
from tests.server import serving
from tests.support import RULES, commit, git, write, write_patch
from tests.team_support import PASSWORD, add_person

LISTS = {
    "inbox": "/",
    "findings": "/findings",
    "model": "/model",
    "history": "/history",
    "repos": "/repos",
    "team": "/team",
    "team-rules": "/team/rules",
    "trends": "/team/trends",
    "digest": "/team/digest",
    "search": "/search?q=test",
    "search-mentions": "/search?q=src&mentions=1",
}
LONG_NAME = "a_name_that_goes_on_and_on_" * 4
CHINESE = "提交之前必须先运行全部测试并确认没有任何警告否则不得合并到主分支" * 3


def demo(page, folder):
    with serving("--demo") as server:
        url = server.url
        _settle(page, url)
        yield "inbox"
        press(card(page, "Lint errors failed"), "Accept")
        expect(card(page, "A retried webhook")).to_be_focused()
        page.keyboard.press("x")
        page.keyboard.press("e")
        expect(page.locator("textarea:focus")).to_be_visible()
        yield "inbox-editing"
        yield _follow(page, ".card footer a[href^='/proposals/']", "proposal")
        yield from _open(page, url, {"findings": "/findings?show=all"})
        yield _follow(page, ".finding .tag", "rule")
        visit(page, f"{url}/model")
        press(page, "Agree and ask")
        expect(page.locator("#outcome .note").first).to_be_visible()
        expect(page.locator("#hints .card")).to_be_visible()
        yield "model"
        yield from _open(page, url, {"history": "/history"})
        yield _follow(page, ".card footer a", "change")
        page.goto(f"{url}/history?q=refund")
        press(page.locator(".note", has_text="Refund"), "Undo this one")
        page.locator(".note .tag").wait_for()
        yield "history-search"
        yield from _open(page, url, {"search": "/search?q=prices", "team": "/team", "team-rules": "/team/rules"})
        yield _follow(page, ".rule .button", "team-rule")
        page.goto(f"{url}/team/trends")
        expect(page.locator("#unmeasured")).to_have_count(0)
        yield "trends"
        yield from _open(page, url, {"digest": "/team/digest"})
        yield from _open(page, url, {"personal": "/personal", "missing": "/nowhere", "repos": "/repos"})
        _follow(page, "tbody a:text-is('tool-library')")
        _follow(page, "#tabs a:text-is('Unify')")
        page.locator(".step summary").first.click()
        yield "unify-plan"
        page.goto(f"{url}/repos")
        yield from _repo(page, "storefront")
        entry = page.locator(".block", has_text="integer cents")
        page.goto(page.url.partition("/files/")[0] + "/files/AGENTS.md")
        entry.click()
        press(entry, "Edit")
        page.get_by_label("Your wording").wait_for()
        yield "file-editing"
        heading = page.locator(".block.heading").last
        heading.click()
        press(heading, "Move")
        page.get_by_label("Move to this file").fill("docs/more.md")
        page.locator(".folded-diff").first.wait_for()
        yield "file-moving"
        yield _follow(page, ".mark", "finding")
        page.goto(f"{url}/repos")
        yield _follow(page, "[aria-label='Records of ferry-timetable']", "records")
        yield _follow(page, "#tree-views a:has-text('milestones')", "milestones")
        yield _follow(page, "a:text('M3 — Cancellation alerts')", "record")
        press(page, "Archive")
        page.get_by_role("button", name="Archive it").wait_for()
        yield "record-archiving"
        page.goto(f"{url}/repos")
        _follow(page, "tbody a:text-is('uptime-board')")
        yield _follow(page, "#tabs a:text-is('Slim')", "slim-plan")
        visit(page, url)
        press(page, "Select all")
        page.locator("#bulk .primary").click()
        page.locator(".skipped").first.wait_for()
        yield "inbox-bulk"
        page.goto(f"{url}/learn")
        page.get_by_label("The repo whose chats to read").select_option(label="storefront")
        press(page, "Learn from past chats")
        page.locator(".said-again").wait_for()
        yield "learn"
        yield _follow(page, "#learning .button", "inbox-learned")
        page.goto(f"{url}/repos")
        _follow(page, "tbody a:text-is('storefront')")
        _follow(page, "a:text-is('AGENTS.md')")
        page.locator(".mark.evidence").first.wait_for()
        yield "file-evidence"


def empty(page, folder):
    """No repos, and then one without memory."""
    with chdir(folder), serving("--personal") as server:
        yield from _open(page, server.url, LISTS | {"personal": "/personal"})
        root = _make_repo(folder / "bare", {"README.md": "Hello\n"})
        page.goto(f"{server.url}/repos")
        page.get_by_label("Folder to watch").fill(str(root))
        press(page, "Add")
        page.get_by_role("link", name="bare", exact=True).wait_for()
        _settle(page, server.url)
        yield from _open(page, server.url, {f"bare-{name}": path for name, path in LISTS.items()})
        tabs = {
            f"bare-{name or 'repo'}": f"/{name}" for name in ("", "context", "handoff", "layers", "records", "slim")
        }
        yield from _open(page, f"{server.url}/repos/{repo_key(root)}", {k: v.rstrip("/") for k, v in tabs.items()})


def team(page, folder):
    bare_copy(_make_repo(folder / "laptop", {"AGENTS.md": RULES}), folder / "shop.git")
    with chdir(folder), serving("--auth") as server, serving_git(folder) as host:
        url = server.url
        page.goto(re.search(r"http://\S+", server.process.stdout.readline())[0])
        yield "invitation"
        add_person(os.environ["ARCHIVIST_HOME"], "admin", admin=True)
        page.goto(url)
        yield "sign-in"
        page.get_by_label("Name").fill("admin")
        page.get_by_label("Password").fill(PASSWORD)
        press(page, "Sign in")
        page.wait_for_url(f"{url}/")
        yield from _open(page, url, {"add-remote": "/repos"})
        page.get_by_label("Git URL").fill(host.url("shop.git"))
        press(page, "Clone")
        _follow(page, "tbody a.strong")
        page.get_by_text("Remote settings").click()
        page.get_by_text("Change the URL or branch").click()
        yield "remote"
        open_from_menu(page, "People")
        page.get_by_label("Name", exact=True).fill("reviewer")
        press(page, "Invite")
        page.locator("#secret").wait_for()
        yield "people"
        yield _follow(page, "a[href='/people/reviewer']", "person")
        open_from_menu(page, "Account")
        page.get_by_label("Label").fill("laptop agent")
        press(page, "Create token")
        page.locator("#secret").wait_for()
        page.locator("#menu summary").click()
        yield "account"


def awkward(page, folder, items=3):
    """Long names, Chinese and broken settings, with so many proposals, findings and records."""
    deep = f"{LONG_NAME}/{LONG_NAME}"
    sources = [f"src/{LONG_NAME}/part{number}.py" for number in range(items)]
    rules = "".join(f"- Part {number} lives in `{path}`\n" for number, path in enumerate(sources))
    files = {
        "AGENTS.md": f"# {LONG_NAME}\n\n## {CHINESE}\n\n- {CHINESE}\n- Run the test suite\n{rules}",
        f"{deep}/AGENTS.md": f"- {CHINESE}\n- See https://example.com/{deep}\n",
        "HANDOFF.md": f"# Handoff: {LONG_NAME}\n\n## Goal\n\n{CHINESE} {deep}\n",
        "docs/.docs.toml": "",
        "notes/.docs.toml": "[",
        **{f"docs/{LONG_NAME}{number}.md": record(f"{LONG_NAME} {number}", CHINESE) for number in range(items)},
    }
    root = _make_repo(folder / "code" / LONG_NAME, files | {path: f"name = {path!r}\n" for path in sources})
    git(root, "mv", "src", "lib")
    commit(root)
    write_patch(root, "".join(f"[ADD] {CHINESE} → {CHINESE[: 9 + n % 80]} {LONG_NAME}{n}\n" for n in range(items)))
    _make_repo(folder / "code" / CHINESE[:40], {"AGENTS.md": f"- {CHINESE}\n"})
    with serving(root.parent) as server:
        _settle(page, server.url)
        press(page.locator(".card").first, "Accept")
        page.locator(".decided").wait_for()
        yield from _everything(page, server.url, LONG_NAME)
        base = f"{server.url}/repos/{repo_key(root)}"
        yield from _open(page, base, {"broken-tree": "/records?tree=notes/", "deep-file": f"/files/{deep}/AGENTS.md"})
        yield from _open(page, base, {"record": f"/records/docs/{LONG_NAME}0.md"})
        for contents in ("audit", "log"):
            saved = folder / f"{contents}.html"
            saved.write_bytes(server.client.get(f"/team/export/{contents}").content)
            page.goto(saved.as_uri())
            yield f"export-{contents}"


def crowded(page, folder):
    return awkward(page, folder, items=1000)


def given(page, repos):
    """Any folder of repos, which is only read."""
    with serving("--read-only", repos) as server:
        _settle(page, server.url)
        yield from _everything(page, server.url)


def _everything(page, url, repo=None):
    yield from _open(page, url, LISTS)
    page.goto(f"{url}/team")  # The repo with the most findings is first.
    yield from _repo(page, repo or page.locator("td.name").first.inner_text())


def _repo(page, name):
    """From a list of repos, through each of the tabs of one, to its first memory file."""
    yield _follow(page, f"tbody a:text-is('{name}')", "repo")
    home = page.url
    for address in page.locator("#tabs a").evaluate_all("tabs => tabs.slice(1).map(tab => tab.href)"):
        page.goto(address)
        yield address.rpartition("/")[2]
    page.goto(home)
    if page.locator("#files tbody a").count():
        yield _follow(page, "#files tbody a", "file")


def _settle(page, url):
    visit(page, url)
    expect(page.locator("#scan progress")).to_have_count(0, timeout=600_000)
    visit(page, url)  # Now in its settled order.


def _open(page, url, paths):
    for name, path in paths.items():
        page.goto(url + path)
        yield name


def _follow(page, link, name=None):
    with page.expect_navigation():
        page.locator(link).first.click()
    return name


def _make_repo(root, files):
    write(root, files)
    git(root, "init", "--quiet")
    commit(root, "Start")
    return root
