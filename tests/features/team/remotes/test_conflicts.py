"""A decision that conflicts with the remote."""

import re

import pytest

from archivist.features.team.remotes.conflicts import read_conflict
from archivist.features.team.remotes.records import Mode, Stage
from archivist.inbox import deciding, log
from archivist.store.changes import Status
from tests.features.team.remotes.support import REVIEWER
from tests.features.team.remotes.test_item_undo import REST, accept_both
from tests.server import eventually
from tests.support import RULES, git, read, write
from tests.team_support import add_person, sign_in

PNPM = "[MOD] Tooling: Install with npm → Install with pnpm"
NPM, YARN = "- Install with npm\n", "- Install with yarn\n"


def clash(team, line=PNPM, theirs=YARN):
    change = team.accept(line)
    team.colleague_edits(NPM, theirs)
    team.sync()
    assert team.stage(change) is Stage.CONFLICT
    return change


def use_decided(team, change):
    conflict = read_conflict(team.root, change.id)
    deciding.edit(team.root, conflict.drafts, REVIEWER)
    team.sync()
    return [(dispute.theirs, dispute.ours) for dispute in conflict.disputes]


@pytest.mark.parametrize("line", [PNPM, "[DEL] Tooling: Install with npm"])
def test_it_can_be_undone_which_writes_nothing(team, line):
    change = clash(team.add(), line)
    undoing = log.undo(team.root, change.id, REVIEWER)
    team.sync()
    assert undoing.change.summary.startswith("No file was written")
    assert [stored.status for stored in undoing.changes.decisions] == [Status.PENDING]
    assert (team.keeper.stranded, team.text(), read(team.root)) == ([], *[RULES.replace(NPM, YARN)] * 2)


def test_so_can_one_that_was_closed_and_whose_entry_has_changed_since(team):
    change = team.add(Mode.REVIEW).accept(PNPM)
    team.sync()
    git(team.bare, "branch", "-D", "archivist/main-1")
    team.colleague_edits(NPM, YARN)
    team.sync()
    assert log.undo(team.root, change.id, REVIEWER).changes.files == ()


@pytest.mark.parametrize(
    ("line", "theirs", "shown", "result"),
    [
        (PNPM, YARN, ("Install with yarn", "Install with pnpm"), "- Install with pnpm\n"),
        (PNPM, "- Bun only\n", ("Bun only", "Install with pnpm"), "- Install with pnpm\n"),
        (PNPM, "- Be kind\n" + YARN, ("Install with yarn", "Install with pnpm"), "- Be kind\n- Install with pnpm\n"),
        ("[DEL] Tooling: Install with npm", YARN, ("Install with yarn", ""), ""),
    ],
)
def test_the_decided_text_replaces_only_its_rival(team, line, theirs, shown, result):
    assert use_decided(team, clash(team.add(), line, theirs)) == [shown]
    assert team.text() == RULES.replace(NPM, result)


def test_an_entry_that_the_remote_deleted_can_be_put_back(team):
    assert use_decided(team, clash(team.add(), theirs="")) == [("", "Install with pnpm")]
    assert team.text() == RULES.replace(NPM, "") + "- Install with pnpm\n"


@pytest.mark.parametrize("keeps_ours", [True, False])
def test_the_rest_of_a_batch_is_not_lost_either_way(team, keeps_ours):
    change, undo_first = accept_both(team.add())
    team.colleague_edits(NPM, YARN)
    team.sync()
    if keeps_ours:
        use_decided(team, change)
    else:
        deciding.edit(team.root, read_conflict(team.root, change.id).undisputed, REVIEWER)
        team.sync()
    assert team.text() == REST.replace("npm", "pnpm" if keeps_ours else "yarn")
    assert undo_first().summary.startswith("No file was written")


def test_an_undo_that_conflicts_has_a_choice_too(team):
    change = team.add().accept(PNPM)
    team.sync()
    undoing = log.undo(team.root, change.id, REVIEWER).change
    team.colleague_edits("with pnpm", "with pnpm 9")
    team.sync()
    assert use_decided(team, undoing) == [("Install with pnpm 9", "Install with npm")]
    assert team.text() == RULES


def open_choice(team, serve):
    add_person(team.home, "reviewer", "reviewer")
    client = sign_in(serve("--auth", "--allow-local-remotes").client, "reviewer")
    page = eventually(lambda: 'name="shown"' in (text := client.get("/history").text) and text)
    return client, page, dict(re.findall(r'name="(change|shown)" value="(\w+)"', page))


@pytest.mark.parametrize(("side", "text"), [("ours", "pnpm"), ("theirs", "yarn")])
def test_history_shows_both_texts_and_takes_the_choice(team, serve, side, text):
    clash(team.add())
    client, page, form = open_choice(team, serve)
    assert all(f"Install with <mark>{word}</mark>" in page for word in ("yarn", "pnpm"))
    address = f"/repos/{team.key}/remote/choice"
    assert "has changed since" in client.post(address, data={**form, "side": side, "shown": "other"}).text
    assert client.post(address, data={**form, "side": side}).status_code == 200
    eventually(lambda: team.text() == RULES.replace("npm", text))
    assert "is not on main" not in client.get("/").text
    assert ("Use the decided text" in client.get("/history").text) == (side == "theirs")


def test_where_a_second_reviewer_is_required_the_choice_is_a_proposal(team, serve):
    clash(team.add())
    write(team.laptop, {"archivist.toml": "[review]\nrequire_second_reviewer = true\n"})
    team.colleague_pushes()
    team.sync()
    client, _, form = open_choice(team, serve)
    assert "Proposed" in client.post(f"/repos/{team.key}/remote/choice", data={**form, "side": "ours"}).text
    assert "yarn" in read(team.root)
    assert [proposal.draft.old for proposal in team.workspace.scanned(team.key).pending] == ["Install with yarn"]
