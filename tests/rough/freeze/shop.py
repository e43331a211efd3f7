"""A repo whose proposals are decided in every way, and the team server that watches it."""

import json
import os
import re
import subprocess

from archivist.review.queue import repo_key
from tests.git_http import bare_copy, serving_git
from tests.inbox.pairs import PAIRED
from tests.rough.freeze.using import ask, cli, first_admin, line_of, new_repo, post
from tests.server import client_for, eventually, serving
from tests.support import ARCHIVIST, RULES, commit, git, read, write
from tests.team_support import PASSWORD

CREDENTIALS = ("deploy", "made-up")
SETTINGS = """\
# Every setting.
[memory]
include = ["conventions/*.md"]
exclude = ["examples/"]
default_file = "AGENTS.md"

[review]
require_browser = false
require_second_reviewer = false
working_notes = true

[audit]
ignore = ["oversized-file"]

[choices]
queue = ["pigeonpost", "snailmail"]
"""
MORE = """
## Layout

- Prices are worked out in `src/prices.py`
- Use pigeonpost for the queue
- Use snailmail for the queue
- Keep migrations small
  - One table at a time
- Name branches after tickets
  - Lower case only
- Indent with tabs
- Quote with single quotes
- Deploy on Fridays
- Log in English
- Never commit generated files
- Never commit generated files
"""
FILES = {
    "AGENTS.md": RULES + MORE + PAIRED,
    "conventions/api.md": "\ufeff# API\r\n\r\n* Version every route\r\n".encode("utf-16-le"),
    "examples/AGENTS.md": "- Left out\n",
    "src/prices.py": "",
    "archivist.toml": SETTINGS,
}
DECIDED = """\
1. [ADD] Tooling → Format with black
   reason: One style
   evidence: "let us use black"
2. [MOD] Tooling #2: Lint with ruff → Lint with ruff and mypy
3. [DEL] Tooling #3: Build with make ← There is no Makefile
4. [!!] Tooling #1 conflict: existing "Install with npm" vs new "Install with pnpm"
5. [!!] Layout conflict: existing "Indent with tabs" vs new "Indent with spaces"
6. [!!] Layout conflict: existing "Quote with single quotes" vs new "Quote with double quotes"
7. [ADD] API → Answer in JSON, café or 咖啡
   file: conventions/api.md
8. [ADD] Workflow → Squash everything
9. [OOPS] Workflow → Not a tag
"""
PENDING = """\
1. [ADD] Workflow → Tag each release
2. [MOD] Workflow: Rebase before merging → Rebase onto main before merging
3. [DEL] Layout: Deploy on Fridays ← Too risky
4. [!!] Layout conflict: existing "Log in English" vs new "Log in Esperanto"
5. [OOPS] Workflow → Still not a tag
"""


def edit_id(words):
    return next(edit["id"] for edit in ask("edits") if words in edit["new"])


def use_the_terminal(shop):
    cli("edits")
    cli("propose", "--origin", "codex", text=DECIDED)
    cli("apply", "1,3,7", at_terminal=True)
    cli("apply", "2", "--edit", "2=Lint with ruff, then mypy")
    cli("resolve", 4, "--replace")
    cli("resolve", 5, "--keep", "--reason", "Tabs are settled")
    cli("resolve", 6, "--text", "Quote as the formatter does")
    cli("reject", "8,9", "--reason", "History matters")
    cli("undo", ask("undo")["change"])
    cli("move", line_of("Keep migrations"), "--to", "db/AGENTS.md", "--section", "Migrations")
    cli("apply", "all")
    cli("docs", "init", "docs", "--project", "shop", at_terminal=True)
    cli("docs", "new", "spec", "basket", at_terminal=True)
    cli("docs", "mv", "docs/basket.md", "docs/cart.md")
    cli("apply", "all", "--batch", ask("show", "--all")[0]["batch"])
    assert (shop / "docs/cart.md").exists()
    cli("setup", "--agent", "cursor", "--yes")
    assert "Cursor" in cli("undo")

    decisions = {"Monday": "conflict", "motive": "duplicate", "image cache": "compatible"}
    pairs = ask("pairs")["pairs"]
    chosen = [(next(pair for pair in pairs if words in str(pair)), stored) for words, stored in decisions.items()]
    answers = [{"pair": pair["pair"], "verdict": stored, "reason": "Read both"} for pair, stored in chosen]
    answers[1]["text"] = "Give the motive in each commit message"
    cli("judge", text=json.dumps(answers))

    write(shop, {"AGENTS.md": read(shop) + "- Water the plants\n- Feed the cat\n- Shut the door\n"})
    cli("edits", "--keep", edit_id("plants"))
    cli("edits", "--revert", edit_id("cat"))
    (shop / "src/prices.py").unlink()
    commit(shop, "Drop the prices")
    for finding in ask("audit", "--fail-on", "never", "--select", "stale-path,conflict,duplicate")["findings"]:
        if finding["severity"] != "hint":
            cli("dismiss", finding["key"], "--reason", f"Known {finding['rule']}")


def invite(admin, name, role, repo="*"):
    return re.search(r"/invitations/[\w-]+", post(admin, "/people", name=name, role=role, repo=repo))[0]


def new_token(client, **fields):
    return re.search(r"arcv_([0-9a-f]{48})", post(client, "/account/tokens", label="fixture", **fields))[1]


def use_the_server(scratch, shop, server, remote_url):
    admin, key = first_admin(server), repo_key(shop)
    post(admin, "/repos", path=str(shop.parent))
    post(admin, f"/repos/{repo_key(shop.parent / 'retired')}/remove")
    post(admin, "/remotes", url=remote_url, mode="direct", username=CREDENTIALS[0], password=CREDENTIALS[1])
    tokens = {"admin, as a viewer": new_token(admin, ceiling="viewer", repo=key)}
    for name, role, repo in (("reviewer", "reviewer", key), ("proposer", "proposer", "*"), ("leaver", "viewer", "*")):
        with client_for(server.url) as client:
            post(client, invite(admin, name, role, repo), password=PASSWORD)
            tokens[name] = new_token(client, ceiling=role, **({"days": 30} if name == "proposer" else {}))
    post(admin, "/people/leaver/disabled", on=True)
    invitation = invite(admin, "newcomer", "viewer")

    def send(repo, text):
        bearer = {"Authorization": f"Bearer arcv_{tokens['proposer']}"}
        body = {"repo": repo, "proposals": text, "idempotency_key": "run-1"}
        return admin.post("/api/v1/batches", json=body, headers=bearer).json()

    first, second = send(key, "[ADD] Workflow → Review within a day\n[ADD] Workflow → Work at weekends")["items"]
    bearer = {"Authorization": f"Bearer arcv_{tokens['reviewer']}"}
    server.decide({"id": first["id"], "action": "accept"}, headers=bearer).raise_for_status()
    post(admin, f"/proposals/{second['id']}/decide", action="reject", reason="No")
    post(admin, f"/edits/{key}-{edit_id('door')}/decide", action="reword", text="Lock the door")
    batch = send(remote_url, "[ADD] Tooling → Serve with caddy\n[ADD] Tooling → Minify the styles")
    server.decide({"id": batch["items"][0]["id"], "action": "accept"}).raise_for_status()
    eventually(lambda: '"landed"' in admin.get(f"/api/v1/batches/{batch['id']}").text)

    laptop = new_repo(scratch / "laptop", {"AGENTS.md": RULES})
    git(laptop, "remote", "add", "origin", remote_url)
    env = {
        **os.environ,
        "ARCHIVIST_HOME": str(scratch / "laptop-home"),
        "ARCHIVIST_TOKEN": f"arcv_{tokens['proposer']}",
    }
    submit = [*ARCHIVIST, "submit", "--repo", laptop, "--server", server.url]
    subprocess.run([*submit, "--save"], env=env, input=b"", check=True)
    subprocess.run([*submit, "--to", remote_url], env=env, input=b"[ADD] Tooling -> Check the links", check=True)
    return {"tokens": tokens, "session": admin.cookies["archivist_session"], "invitation": invitation, "key": key}


def leave_things_waiting(shop):
    write(shop, {"AGENTS.md": read(shop) + "- Sweep the floor\n"})
    cli("edits")
    commit(shop, "Slip a rule in")  # From here on, only seen.sqlite3 knows that nobody reviewed it.
    cli("move", line_of("Name branches"), "--to", "AGENTS.md", "--section", "Workflow")
    cli("docs", "mv", "docs/cart.md", "docs/trolley.md")
    cli("propose", text=PENDING)
    write(shop, {"archivist.toml": read(shop, "archivist.toml").replace("= false", "= true")})
    cli("edits")


def use(scratch):
    os.environ["ARCHIVIST_HOME"] = str(scratch / "home")
    shop = new_repo(scratch / "code/shop", FILES)
    new_repo(scratch / "code/retired", {"AGENTS.md": "- Old\n"})
    bare_copy(new_repo(scratch / "site", {"AGENTS.md": RULES}), scratch / "site.git")
    os.chdir(shop)
    use_the_terminal(shop)
    with serving_git(scratch, CREDENTIALS) as remote, serving("--auth", program=ARCHIVIST) as server:
        facts = {"remote": remote.url("site.git"), **use_the_server(scratch, shop, server, remote.url("site.git"))}
    leave_things_waiting(shop)
    return facts | {"log": ask("log", "-n", 99), "pending": ask("show", "--all")}
