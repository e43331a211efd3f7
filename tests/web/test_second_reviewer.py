"""Where a second reviewer is required, no route writes on one person's word."""

import re
from html import unescape
from pathlib import Path

import pytest
from starlette.testclient import TestClient

import archivist
from archivist.base.errors import NotAllowedError
from archivist.features.overview.common_rules.reading import Wording
from archivist.inbox import deciding, proposals
from archivist.live.repos import Workspace
from archivist.review.decisions import Decision
from archivist.review.draft import Draft, Item, Kind
from archivist.review.intake import parse_batch
from archivist.review.policy import Member
from archivist.review.requests import ProposedInsteadError
from archivist.store.changes import Channel, Status
from archivist.ui.web.access import Need
from archivist.web.app import Options, create_app
from tests.features.records.support import record
from tests.features.slim.samples import BOARD
from tests.features.slim.test_pages import ticked
from tests.support import RULES, commit, git, read, write
from tests.team_support import add_person, sign_in
from tests.web.test_access import routes_of

REQUIRED = "[review]\nrequire_second_reviewer = true\n"
BLACK = "[ADD] Tooling → Format with black"


class Office:
    """Two admins at a server with one repo."""

    def __init__(self, root, home):
        self.root, self.workspace = root, Workspace([root], home)
        self.key = self.workspace.repos[0].key
        app = create_app(self.workspace, Options(has_login=True))
        for name in ("one", "two"):
            add_person(home, name, admin=True)
        self.one, self.two = (sign_in(TestClient(app, base_url="http://127.0.0.1"), name) for name in ("one", "two"))
        self.look()

    def look(self):
        self.workspace.refresh(self.key, walk=True)
        self.workspace.audited(self.key)

    def files(self):
        paths = (path for path in self.root.rglob("*") if path.is_file())
        return {path: path.read_bytes() for path in paths if {".git", ".archivist"}.isdisjoint(path.parts)}

    def find(self, pattern, page="/"):
        self.look()
        return unescape(re.search(pattern, self.one.get(page.format(key=self.key)).text, re.DOTALL)[1])

    def field(self, name, page):
        return self.find(rf'name="{name}" value="([^"]*)"', page)

    def pending(self):
        return [review.proposal for review in proposals.show_pending(self.root)]

    def propose(self, line=BLACK, by="two"):
        (review,) = proposals.propose(self.root, parse_batch(line), by, mirror=False, proposer=by)
        self.look()
        return review.proposal.id

    def accept(self, client, proposal_id):
        return client.post("/api/v1/decisions", json={"decisions": [{"id": proposal_id, "action": "accept"}]})

    def accepted(self, line=BLACK):
        proposal_id = self.propose(line)
        assert self.accept(self.one, proposal_id).status_code == 200
        return proposal_id

    def edited(self, old="- Lint with ruff", new="- Lint with flake8"):
        write(self.root, {"AGENTS.md": read(self.root).replace(old, new)})
        return self.find(r'id="e-([\w-]+)"')

    def broken(self):
        """The id of a finding that has a fix, and the fix's revision."""
        write(self.root, {"AGENTS.md": RULES + "- Carts live in `src/cart.py`\n- Taxes live in `src/tax.py`\n"})
        write(self.root, {"src/cart.py": "cart = 1\n", "src/tax.py": "tax = 2\n"})
        commit(self.root, "Add carts")
        git(self.root, "mv", "src", "lib")
        commit(self.root, "Call it lib")
        return self.field("selected", "/findings").split(":")

    def post(self, address, client=None, **form):
        return (client or self.one).post(address.format(key=self.key), data=form, headers={"HX-Request": "true"})


@pytest.fixture
def office(make_repo, home):
    return Office(make_repo({"AGENTS.md": RULES, "archivist.toml": REQUIRED}), home / "archivist")


# Each prepares the repo, and gives the fields of the address and the form with which one person would write.


def own_proposal(office):
    return {"proposal_id": office.propose(by="one"), "action": "accept"}


def own_wording(office):
    return {"proposal_id": office.propose(), "action": "accept", "edited": "true", "text": "Format with ruff"}


def own_choice(office):
    second = Draft(Kind.MOD, "AGENTS.md", old="Build with make", line=12)
    draft = Draft(Kind.CONFLICT, "AGENTS.md", old="Install with npm", new=second.old, other=second)
    items = [Item(1, (draft,))]
    return {
        "proposal_id": proposals.propose(office.root, items, "one", proposer="one")[0].proposal.id,
        "action": "reject",
    }


def own_in_bulk(office):
    office.propose(by="one")
    return {"selected": office.field("selected", "/"), "action": "accept"}


def aim_anew(office):
    proposal_id = office.propose("[DEL] Tooling: Lint with pylint ← It is gone")
    return {"proposal_id": proposal_id, "at": f"6:{proposals.mark_of('Run the tests before pushing')}"}


def retarget(office):
    return {"proposal_id": office.propose(), "path": "web/AGENTS.md"}


def undo(office):
    return {"proposal_id": office.accepted(), "edit_id": "0", "change": "1"}


def undo_by_name(office):
    office.accepted()
    return {"change": f"{office.key}:1"}


def undo_an_item(office):
    both = [office.propose(line).partition("-")[2] for line in (BLACK, "[ADD] Workflow → Squash commits")]
    deciding.decide({office.root: [Decision(one, Status.ACCEPTED) for one in both]}, Member("one", Channel.BROWSER))
    return {"change": f"{office.key}:1", "item": both[0]}


def redo(office):
    office.post("/undo", **undo_by_name(office))
    office.accept(office.two, office.pending()[-1].id)
    return {"change": f"{office.key}:2"}


def revert_an_edit(office):
    return {"edit_id": office.edited().partition("-")[2], "action": "revert"}


def reword_an_edit(office):
    return revert_an_edit(office) | {"action": "reword", "text": "Lint with anything"}


def revert_in_bulk(office):
    return {"selected": f"e-{office.edited()}", "action": "reject"}


def revert_an_install(office):
    skill = "---\nname: pay\ndescription: Take a payment.\n---\n\nCharge the card.\n"
    write(office.root, {".agents/skills/pay/SKILL.md": skill, ".agents/skills/pay/LICENSE.txt": "MIT\n"})
    return {"shown": office.field("shown", "/")}


def fix(office):
    finding_id, revision = office.broken()
    return {"finding_id": finding_id, "revision": revision, "reason": "It is coming back"}


def fix_in_bulk(office):
    return dict.fromkeys(("selected", "fixes"), ":".join(office.broken()))


def restore(office):
    form = fix(office)
    office.post(f"/findings/{form['finding_id']}/dismiss", **form)
    office.accept(office.two, office.pending()[0].id)
    return form


def add_an_entry(office):
    return {"draft": '{"kind": "ADD"}', "section": "Tooling", "text": "Format with black"}


def edit_front_matter(office):
    write(office.root, {".cursor/rules/a.mdc": "---\nalwaysApply: true\n---\n\n- Be brief\n"})
    draft = office.field("draft", "/repos/{key}/front-matter?path=.cursor/rules/a.mdc")
    return {"draft": draft, "text": "---\nalwaysApply: true\ndescription: How to write\n---"}


def move_an_entry(office):
    return {"path": "AGENTS.md", "line": 11, "mark": proposals.mark_of("Lint with ruff"), "to": "api/AGENTS.md"}


def slim(office):
    write(office.root, BOARD)
    office.look()
    return ticked(office.one, office.root)[0]


def delete_derivable(office):
    write(office.root, BOARD)
    commit(office.root, "Describe the board")
    shown = office.find(r'/slim/delete">.*?name="shown" value="(\w+)"', "/repos/{key}/slim")
    return {"path": "AGENTS.md", "shown": shown}


def unify(office):
    write(office.root, {"CLAUDE.md": RULES + "- Ship on Fridays\n"})
    return {name: office.field(name, "/repos/{key}/unify") for name in ("source", "shown")}


def move_a_record(office):
    write(office.root, {"docs/.docs.toml": '[project]\nname = "shop"\n', "docs/feed.md": record("The feed")})
    office.look()
    form = {"verb": "move", "path": "docs/feed.md", "to": "specs/feed.md"}
    preview = office.post("/repos/{key}/rework/preview", **form).text
    return form | {"plan": re.search(r'name="plan" value="(\w+)"', preview)[1]}


def promote_a_lesson(office):
    write(office.root, {"HANDOFF.md": "# Handoff\n\n## Decisions\n\n- The tide table is in UTC\n"})
    return {"lesson": office.field("lesson", "/repos/{key}/handoff")}


def roll_out(office):
    other = office.root.with_name("other")
    write(other, {"AGENTS.md": RULES})
    office.workspace.refresh(office.workspace.add(str(other))[0].key, walk=True)
    form = {"rule_id": Wording("Run the tests before pushing").id, "text": "Run all the tests before pushing"}
    preview = office.post(f"/team/rules/{form['rule_id']}/preview", repo=office.key, **form).text
    return form | {"step": re.findall(r'name="step" value="([^"]+)"', preview), "attempt": "0" * 16}


def accept_by_api(office):
    return {"decisions": [{"id": office.propose(by="one"), "action": "accept"}]}


def send_by_api(office):
    return {"repo": office.key, "proposals": BLACK}


WRITES = {
    "/proposals/{proposal_id}/decide": (own_proposal, own_wording, own_choice),
    "/proposals/{proposal_id}/aim": (aim_anew,),
    "/proposals/{proposal_id}/retarget": (retarget,),
    "/proposals/{proposal_id}/undo": (undo,),
    "/edits/{key}-{edit_id}/undo": (undo,),
    "/edits/{key}-{edit_id}/decide": (revert_an_edit, reword_an_edit),
    "/undo": (undo_by_name, undo_an_item, redo),
    "/undo-all": (undo_by_name,),
    "/decide": (own_in_bulk, revert_in_bulk),
    "/repos/{key}/installs/revert": (revert_an_install,),
    "/findings/{finding_id}/fix": (fix,),
    "/findings/{finding_id}/dismiss": (fix,),
    "/findings/{finding_id}/restore": (restore,),
    "/findings": (fix_in_bulk,),
    "/causes/fix": (fix_in_bulk,),
    "/repos/{key}/edit": (add_an_entry, edit_front_matter),
    "/repos/{key}/move": (move_an_entry,),
    "/repos/{key}/slim": (slim,),
    "/repos/{key}/slim/delete": (delete_derivable,),
    "/repos/{key}/unify": (unify,),
    "/repos/{key}/rework": (move_a_record,),
    "/repos/{key}/handoff/promote": (promote_a_lesson,),
    "/team/rules/{rule_id}/propose": (roll_out,),
    "/api/v1/decisions": (accept_by_api,),
    "/api/v1/batches": (send_by_api,),
}
# Publishing only carries what was decided. Admins' routes change accounts and the list of repos.
WRITE_NOTHING = r".*/(preview|seen|replan)|/repos/{key}/remote/(retry|stranded)"
NEED_A_REMOTE = {"/repos/{key}/remote/choice"}  # Walked in tests/features/team/remotes/test_conflicts.py.


def test_every_route_that_could_write_is_walked(home):
    routes = routes_of(create_app(Workspace([], home), Options()))
    acting = {path for method, path, need in routes if method != "GET" and need in (Need.PROPOSE, Need.REVIEW)}
    assert {path for path in acting if not re.fullmatch(WRITE_NOTHING, path)} == WRITES.keys() | NEED_A_REMOTE


def test_only_the_gate_and_setup_reach_the_writer():
    package = Path(archivist.__file__).parent
    reaches = re.compile(r"store\.writer import .*\bcommit\b|store import .*\bwriter\b")
    users = {
        path.relative_to(package).as_posix()
        for path in package.rglob("*.py")
        if reaches.search(path.read_text("utf-8"))
    }
    assert users == {"review/session.py", "features/agents/setup/plan.py"}


@pytest.mark.parametrize(
    ("path", "prepare"),
    [pytest.param(path, one, id=f"{path} {one.__name__}") for path, some in WRITES.items() for one in some],
)
def test_one_person_only_proposes_and_the_next_one_writes(office, path, prepare):
    form = prepare(office)
    before, address = office.files(), path.format(key=office.key, **form)
    answer = office.one.post(address, json=form) if path.startswith("/api/") else office.post(address, **form)
    assert answer.status_code in (200, 201, 202, 403), answer.text
    assert not re.search(r"Undid(?! 0 of)|Redid|Reverted|Fixed", answer.text)
    own = office.pending()[-1]
    assert office.accept(office.one, own.id).status_code == 403
    assert "another reviewer must accept it" in office.one.get(f"/proposals/{own.id}").text
    assert office.files() == before

    assert 'value="accept" data-key="a"' in office.two.get("/").text
    assert office.accept(office.two, own.id).status_code == 200
    assert office.files() != before
    assert office.two.get("/history").status_code == 200


def test_the_engine_holds_a_write_that_no_route_thought_of(office):
    with pytest.raises(ProposedInsteadError):
        deciding.edit(office.root, [Draft(Kind.ADD, "AGENTS.md", "Tooling", new="Be bold")], Member("one", Channel.API))
    assert read(office.root) == RULES


def test_two_people_who_proposed_the_same_may_accept_it(office):
    assert office.propose(by="one") == (proposal_id := office.propose(by="two"))
    assert "another reviewer" not in office.one.get("/").text
    assert office.accept(office.one, proposal_id).status_code == 200
    office.post("/undo", change=f"{office.key}:1")
    assert "one asked for the same" in office.post("/undo", office.two, change=f"{office.key}:1").text
    assert office.accept(office.two, office.pending()[0].id).status_code == 200
    assert read(office.root) == RULES
    assert [proposal.id for proposal in office.pending()] == [proposal_id]
    assert ">Undone</a>" in office.one.get("/history").text


def test_a_fresh_plan_does_not_take_over_the_name_on_an_earlier_one(office):
    form = slim(office)
    office.post("/repos/{key}/slim", office.two, **form)
    office.post("/repos/{key}/slim", **ticked(office.one, office.root, "docs/agents/other.md")[0])
    assert [office.accept(office.one, each.id).status_code for each in office.pending()[::-1]] == [403, 200]


def test_a_proposal_that_is_aimed_anew_no_longer_bears_its_first_name(office):
    form = aim_anew(office)
    assert "proposal 1 from one" in office.post(f"/proposals/{form['proposal_id']}/aim", **form).text
    first = office.one.get(f"/api/v1/proposals/{form['proposal_id']}").json()
    assert (first["status"], first["old"]) == ("rejected", "Lint with pylint")


@pytest.mark.parametrize("prepare", [revert_an_edit, reword_an_edit])
def test_an_edit_is_settled_once_the_request_is_accepted(office, prepare):
    form = prepare(office)
    assert "Ask to revert" in office.one.get("/").text
    office.post(f"/edits/{office.key}-{form['edit_id']}/decide", **form)
    office.accept(office.two, office.pending()[0].id)
    office.look()
    assert office.workspace.get(office.key).edits == ()


def test_keeping_an_edit_is_the_second_look_and_writes_nothing(office):
    name = office.edited()
    before = office.files()
    assert "Kept" in office.post(f"/edits/{name}/decide", action="keep").text
    assert office.files() == before


def test_requests_follow_other_changes_to_their_files(office):
    office.broken()
    for result in office.workspace.audited(office.key).results[:2]:
        office.post(f"/findings/{office.key}-{result.key}/dismiss", reason="It is coming back")
    before = read(office.root)
    office.accepted()
    office.post("/undo", change=f"{office.key}:1")
    requests = office.pending()
    office.accepted("[ADD] Workflow → Squash commits")
    together = {"decisions": [{"id": each.id, "action": "accept"} for each in requests]}
    assert "a decision of its own" in office.two.post("/api/v1/decisions", json=together).text
    assert [office.accept(office.two, each.id).status_code for each in requests] == [200] * 3
    assert read(office.root) == before.replace("pushing\n", "pushing\n- Squash commits\n")
    assert read(office.root, "archivist.toml").count("[[dismissed]]") == 2

    for result in office.workspace.audited(office.key).results[:2]:
        office.post(f"/findings/{office.key}-{result.key}/restore")
    assert [office.accept(office.two, each.id).status_code for each in office.pending()[1:]] == [200] * 2
    assert read(office.root, "archivist.toml") == REQUIRED


@pytest.mark.parametrize("text", [RULES, RULES + "- Format with blue\n", None])
def test_a_request_whose_lines_have_changed_is_outdated(office, text):
    office.post("/undo", **undo_by_name(office))
    write(office.root, {"AGENTS.md": text}) if text else (office.root / "AGENTS.md").unlink()
    before = office.files()
    assert office.accept(office.two, office.pending()[0].id).status_code == 409
    assert office.files() == before


def test_a_request_ends_with_what_it_rests_on(office, cli, home):
    office.post("/undo", **undo_by_name(office))
    (request,) = office.pending()
    assert "Undo: Added" in cli("show", "--all", "--repo", str(office.root)).output
    cli("undo", "--repo", str(office.root))
    assert "undone or decided again" in office.accept(office.two, request.id).text
    for seal in (home / "archivist/seals").iterdir():
        seal.unlink()
    assert "Nothing proves" in office.accept(office.two, request.id).text


def test_one_refusal_stops_a_decision_in_every_repo(office, make_repo):
    other = make_repo({"AGENTS.md": RULES}, "another")
    tokens = {
        other: proposals.propose(other, parse_batch(BLACK), "one")[0].proposal.token,
        office.root: office.propose(by="one").partition("-")[2],
    }
    with pytest.raises(NotAllowedError):
        deciding.decide(
            {root: [Decision(tokens[root], Status.ACCEPTED)] for root in tokens}, Member("one", Channel.API)
        )
    assert read(other) == RULES
