import json
import os
import re
import shutil
import socket
import subprocess
import sys

from archivist.features.agents.mcp.server import build_server
from archivist.inbox import proposals
from archivist.review.draft import Draft, Item, Kind
from tests.features.agents.mcp_client import ADD, call, talk
from tests.features.team.submit.support import REMOTE
from tests.support import RULES, git, read, track_ledger, write, write_patch

TWO = "[ADD] Tooling -> Format with black\n[DEL] Tooling: Build with make <- No Makefile\n"


def pending_here(cli):
    return json.loads(cli("show", "--all", "--json").stdout)


def test_a_sent_batch_is_decided_there_and_not_here(team, laptop, cli):
    items = json.loads(cli("propose", "--json", input=TWO).stdout)
    assert [item["delivery"]["state"] for item in items] == ["sent", "sent"]
    assert [item["id"] for item in items] == [item["id"] for item in team.pending()]
    assert "hunter2" not in "".join(team.heard)
    assert pending_here(cli) == []
    assert f"was sent to {team.url}" in cli("show").stdout
    cli("apply", "1", status=1)
    assert read(laptop) == RULES

    decisions = [
        {"id": items[0]["id"], "action": "accept", "text": "Format with ruff"},
        {"id": items[1]["id"], "action": "reject", "reason": "It is generated"},
    ]
    team.ask(team.token("reviewer", "reviewer"), "decisions", {"decisions": decisions})
    status = cli("submit", "--status").stdout
    assert all(part in status for part in ("accepted by reviewer", "as “Format with ruff”", ": It is generated"))
    assert cli("submit").stdout == status
    assert team.pending() == []
    assert "rejected before by reviewer" in cli("submit", input=TWO).stdout


def test_a_batch_waits_out_an_outage_and_a_lost_answer(team, laptop, cli):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        down = f"http://127.0.0.1:{closed.getsockname()[1]}"
        assert "is waiting here" in cli("submit", "--server", down, input=TWO, status=75).stderr
    cli("reject", "2")
    team.fault, team.loses_answers = 502, True
    output = cli("submit", status=75).output
    assert "answered 502" in output
    assert os.environ["ARCHIVIST_TOKEN"] not in output
    assert "is waiting here" in cli("submit", "--status").stdout

    team.fault = None
    (arrived,) = team.pending()
    team.ask(
        team.token("reviewer", "reviewer"), "decisions", {"decisions": [{"id": arrived["id"], "action": "reject"}]}
    )
    assert cli("propose", input="[ADD] Workflow -> Squash on merge").stdout.count("was sent to") == 2
    assert [item["new"] for item in team.pending()] == ["Squash on merge"]

    # What was decided here never went. Undone, it can go, and the log still reads.
    cli("undo")
    cli("submit", "--status")
    (item,) = pending_here(cli)
    cli("submit", "--batch", item["batch"])
    assert "Build with make" in [item["old"] for item in team.pending()]
    assert pending_here(cli) == []
    assert "Closed the local copy" in cli("log").stdout
    assert "Closed the local copy" not in cli("edits").stdout


def test_a_refusal_names_its_cause_and_loses_nothing(team, laptop, cli):
    write_patch(laptop, TWO)
    assert "revoked" in cli("submit", env={"ARCHIVIST_TOKEN": "wrong"}, status=1).stderr
    assert "needs a proposer" in cli("submit", env={"ARCHIVIST_TOKEN": team.token("viewer", "viewer")}, status=1).stderr
    for team.fault, cause, status in ((307, "redirect", 1), (200, "not as an Archivist server", 75)):
        assert cause in cli("submit", status=status).stderr
    assert not any(request.startswith("/elsewhere") for request in team.heard)
    team.fault = None
    git(laptop, "remote", "set-url", "origin", "https://example.com/fork/app")
    assert "example.com/fork/app" in cli("submit", status=1).stderr
    assert (len(pending_here(cli)), team.pending()) == (2, [])

    git(laptop, "remote", "add", "upstream", "git@example.com:team/app.git")
    cli("submit")
    assert (pending_here(cli), len(team.pending())) == ([], 2)


def test_a_mistyped_repo_fails_only_its_own_command(team, laptop, cli):
    assert "submit --batch" in cli("submit", "--to", "example.com/team/apq", input=TWO, status=1).stderr
    batch = pending_here(cli)[0]["batch"]
    assert cli("submit", input="[ADD] Workflow -> Squash on merge").stderr == ""
    assert len(team.pending()) == 1
    cli("submit", "--batch", batch)
    assert len(team.pending()) == 3

    cli("submit", "--to", "example.com/team/apq", input="[ADD] Tooling -> Type with mypy", status=1)
    cli("submit")
    assert (pending_here(cli), len(team.pending())) == ([], 4)


def test_an_earlier_refusal_is_told_but_does_not_fail_a_batch_that_arrives(team, laptop, cli):
    git(laptop, "remote", "remove", "origin")
    cli("submit", input=TWO, status=1)
    assert "no git remote" in cli("submit", "--to", REMOTE, input="[ADD] Workflow -> Squash on merge").stderr
    assert len(team.pending()) == 1


def test_the_status_says_how_to_send_again_what_a_restore_has_lost(team, laptop, cli):
    cli("submit", input=TWO)
    for state in (team.root / ".git/archivist", team.root / ".archivist"):
        shutil.rmtree(state, ignore_errors=True)
    advice = re.search(r"`archivist (submit --batch \w+)`", cli("submit", "--status", status=1).stderr)[1]
    cli(*advice.split())
    assert len(team.pending()) == 2
    assert "pending" in cli("submit", "--status").stdout


def test_local_personal_and_unreadable_items_stay_and_secrets_are_masked(team, laptop, cli):
    cli("propose", "--local", input="[ADD] Workflow -> Only mine")
    assert team.heard == []
    secret = "ghp_" + "a1B2c3D4e5F6" * 3
    text = f"[ADD] Me -> Call me captain\n  file: CLAUDE.local.md\n[MOD] nonsense\n[ADD] Tooling -> Use {secret}\n"
    (sent,) = json.loads(cli("submit", "--json", input=text).stdout)
    assert [[item["number"] for item in sent[part]] for part in ("kept", "items")] == [[1, 2], [3]]
    assert not any(word in "".join(team.heard) for word in ("captain", "Only mine", secret))
    assert len(pending_here(cli)) == 3
    assert "nothing that can be sent" in cli("submit", input="[MOD] more nonsense", status=1).stderr


def test_a_merge_keeps_its_second_entry(team, laptop, cli):
    other = Draft(Kind.DEL, "AGENTS.md", old="Build with make")
    merge = Draft(Kind.MOD, old="Lint with ruff", new="Lint with ruff, and build with make", other=other)
    proposals.propose(laptop, [Item(1, (merge,))], "cli")
    (sent,) = json.loads(cli("submit", "--json").stdout)
    decision = {"id": sent["items"][0]["id"], "action": "accept"}
    team.ask(team.token("reviewer", "reviewer"), "decisions", {"decisions": [decision]})
    assert read(team.root).endswith("- Install with npm\n- Lint with ruff, and build with make\n")


def test_a_server_that_watches_this_very_folder_keeps_the_proposals(team, laptop, cli):
    cli("propose", "--repo", team.root, input=TWO)
    cli("submit", "--repo", team.root)
    assert len(team.pending()) == 2


def test_a_foreign_or_newer_outbox_sends_nothing(team, laptop, cli):
    team.fault = 503
    cli("propose", input=TWO)
    team.fault = None
    track_ledger(laptop)
    assert "is committed" in cli("submit", status=1).stderr
    git(laptop, "rm", "--cached", ".archivist/ledger.sqlite3")
    write(laptop, {".archivist/outbox.json": '{"version": 1, "batches": []}'})
    git(laptop, "add", "--force", ".archivist/outbox.json")
    assert "is committed" in cli("propose", input="[ADD] Workflow -> Squash on merge").stderr
    git(laptop, "rm", "--cached", ".archivist/outbox.json")
    write(laptop, {".archivist/outbox.json": '{"version": 2}'})
    assert "newer Archivist" in cli("submit", status=1).stderr
    assert (read(laptop, ".archivist/outbox.json"), team.pending()) == ('{"version": 2}', [])


def test_the_mcp_tool_sends_too(team, laptop):
    async def conversation(client):
        reply = await call(client, "propose", items=[ADD])
        assert reply["delivery"]["state"] == "sent"
        assert "not in this chat" in reply["next_step"]

    talk(build_server(laptop), conversation)
    assert [item["origin"] for item in team.pending()] == ["proposer, via probe (MCP)"]


def test_propose_without_a_server_loads_no_http_client(make_repo):
    command = [sys.executable, "-X", "importtime", "-m", "archivist", "propose"]
    done = subprocess.run(command, input=TWO, cwd=make_repo({"AGENTS.md": RULES}), capture_output=True, text=True)
    assert "archivist.features.team.submit.proposing" in done.stderr
    assert "httpx" not in done.stderr
