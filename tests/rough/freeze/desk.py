"""One person's machine: a repo whose memory is moved, slimmed, unified, learnt from chats and put to a model."""

import os
from pathlib import Path

from archivist.review.queue import repo_key
from tests.chats import support as chats
from tests.features.model.standins import chat_server
from tests.inbox.pairs import PAIRED
from tests.rough.freeze.using import ask, cli, first_admin, line_of, new_repo, post
from tests.server import serving
from tests.support import ARCHIVIST, commit, git, write

ROUTES = "".join(
    f"| `/parcels/{number}` | Lists the parcels on shelf {number} of the depot |\n" for number in range(40)
)
AGENTS = f"""\
# Depot

## Tooling

- Install with pnpm
- Rates are worked out in `src/rates.py`
- Round only in `src/rates.py`

## Releasing

1. Raise the version
2. Tag the commit

## Backups

Restore one every month.

```sh
pg_restore latest.dump
```

{PAIRED}
## Route reference

| Route | Purpose |
|---|---|
{ROUTES}"""
FILES = {
    "AGENTS.md": AGENTS,
    "CLAUDE.md": "# Depot\n\n## Tooling\n\n- Install with pnpm\n- Weigh parcels in grams\n",
    "src/rates.py": "def rate(grams):\n    return grams // 100\n",
}


def decide_some(depot):
    cli("propose", text="[ADD] Tooling → Label every parcel\n[ADD] Tooling → Sort by postcode\n")
    change = ask("apply", "all")["change"]
    cli("undo", change, "--item", ask("log", "-n", 1)[0]["proposals"][1]["id"])
    cli("reject", "all", "--reason", "The carrier sorts")
    cli("move", line_of("## Releasing"), "--to", "docs/releasing.md", "--pointer", "To release, read docs/releasing.md")
    moved = ask("apply", "all")["change"]
    cli("edits", "--seen", at_terminal=True)
    commit(depot, "Tidy the memory")
    request_an_undo(depot, moved)


def request_an_undo(depot, change):
    """On a team server that wants a second reviewer."""
    write(depot, {"archivist.toml": "[review]\nrequire_second_reviewer = true\n"})
    with serving("--auth", depot, program=ARCHIVIST) as server:
        post(first_admin(server), "/undo", change=f"{repo_key(depot)}:{change}")
    (depot / "archivist.toml").unlink()


def learn(depot):
    for agent in ("claude", "codex"):
        chats.write(Path.home(), agent, depot, ["No. Never ship a parcel without a customs form."], chat=agent)
    cli("learn")


def ask_a_model():
    with chat_server() as server:
        cli("model", "use", "server", "--name", "tiny", "--url", server.url, "--calls", 3)
        cli("model", "agree", "--yes")
        cli("audit", "--ask-model", "--fail-on", "never")


def use(scratch):
    os.environ["ARCHIVIST_HOME"] = str(scratch / "home")
    depot = new_repo(scratch / "depot", FILES)
    os.chdir(depot)
    cli("edits")
    decide_some(depot)
    git(depot, "mv", "src/rates.py", "src/tariffs.py")
    commit(depot, "Rename the rates")
    cli("audit", "--propose", "--fail-on", "never", "--select", "stale-path")
    cli("move", line_of("## Backups"), "--to", "docs/backups.md", "--pointer", "For backups, read docs/backups.md")
    cli("slim", "--budget", 300)
    cli("unify")
    learn(depot)
    ask_a_model()
    return {"log": ask("log", "-n", 99), "pending": ask("show", "--all"), "model": ask("model")}
