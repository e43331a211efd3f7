"""Every route, live stream and export, with every role."""

import re
from contextlib import ExitStack

import pytest
from fastapi.routing import iter_route_contexts
from starlette.testclient import TestClient

from archivist.audit.runs import AuditOptions, audit_repo
from archivist.inbox import deciding, proposals
from archivist.live.repos import Workspace
from archivist.review.intake import parse_batch
from archivist.review.queue import repo_key
from archivist.ui.web.access import Need, need_of
from archivist.web.app import Options, create_app
from tests.server import client_for
from tests.support import PERSON, RULES, read, write
from tests.team_support import add_person, sign_in, token_for

pytestmark = pytest.mark.slow

# What each visitor may do in the one repo that they were given. This is written out apart from the routes' own rules.
LADDER = (Need.NOTHING, Need.LOGIN, Need.VIEW, Need.PROPOSE, Need.REVIEW, Need.ADMIN)
REACH = {
    "anonymous": Need.NOTHING,
    "stranger": Need.LOGIN,
    "viewer": Need.VIEW,
    "proposer": Need.PROPOSE,
    "agent": Need.PROPOSE,
    "reviewer": Need.REVIEW,
    "admin": Need.ADMIN,
}
POLICY = (
    (r"\w+ /(healthz|login.*|logout|invitations/.*)", Need.NOTHING),
    (r"\w+ /account.*", Need.LOGIN),
    (r"\w+ /model.*", Need.ADMIN),
    (
        r"\w+ /(people|personal|remotes).*|\w+ /team/digest(/.*)?|POST /repos(/{key}/(remove|remote|remote/address))?",
        Need.ADMIN,
    ),
    (r"\w+ /learn.*", Need.ADMIN),
    (r"GET /repos/{key}/(editor|front-matter)|POST /repos/{key}/(edit|preview)", Need.PROPOSE),
    (r"\w+ /repos/{key}/(move|rework).*|POST /repos/{key}/(handoff/|slim|unify).*", Need.PROPOSE),
    (r"POST /(findings(/{finding_id}/(fix|preview))?|causes/fix|api/v1/batches|team/rules/.*)", Need.PROPOSE),
    (r"GET /proposals/{proposal_id}/aim|POST .*", Need.REVIEW),
    (r"GET .*", Need.VIEW),
)
OPEN_TO_ALL = {"/openapi.json", "/static"}  # They are the same on every server.
HIDDEN = "zeppelin"
ENTRY = {"path": "AGENTS.md", "line": "5", "mark": "0"}


def routes_of(app):
    found = [route for route in iter_route_contexts(app.routes) if route.path not in OPEN_TO_ALL]
    return [(method, route.path, need_of(route.endpoint)) for route in found for method in route.methods]


def test_every_route_has_the_rule_that_it_should(home):
    routes = routes_of(create_app(Workspace([], home), Options()))
    assert len(routes) > 70
    for method, path, need in routes:
        assert need == next(wanted for pattern, wanted in POLICY if re.fullmatch(pattern, f"{method} {path}")), path


def test_a_route_without_a_rule_is_closed_even_to_the_owner(home):
    app = create_app(Workspace([], home), Options())
    app.get("/api/v1/forgotten")(lambda: "open")
    assert TestClient(app, base_url="http://localhost").get("/api/v1/forgotten").status_code == 403


def furnish(make_repo, name):
    """A repo with something for every route to show, all of it bearing the repo's name. Returns the routes' fields."""
    root = make_repo({"AGENTS.md": f"{RULES}- Mock the {name} in tests\n- Never mock the {name} in tests\n"}, name)
    done, waiting = proposals.propose(
        root, parse_batch(f"[ADD] Workflow → Oil the {name}\n[ADD] Workflow → Wash the {name}"), name
    )
    deciding.apply(root, "1", PERSON)
    finding, key = audit_repo(root, AuditOptions()).results[0], repo_key(root)
    return root, {
        "key": key,
        "proposal_id": waiting.proposal.id,
        "finding_id": f"{key}-{finding.key}",
        "batch_id": f"{key}-{done.proposal.batch}",
        "change_id": "1",
        "path:path": "AGENTS.md",
    }


def ask(client, method, path, fields):
    """A request that is well formed, so that only access can be why it fails."""
    key, proposal = fields["key"], fields["proposal_id"]
    defaults = {"contents": "audit", "rule_id": "conflict", "name": "viewer"}
    address = re.sub(r"{(.*?)}", lambda found: {**defaults, **fields}.get(found[1], "1"), path)
    if method == "GET":
        headers = {"X-Shown": f"p-{proposal} f-{fields['finding_id']}"}
        return client.get(
            address,
            params={"editor": {"kind": "ADD"}, "move": ENTRY, "front-matter": ENTRY}.get(path.rpartition("/")[2]),
            headers=headers,
        )
    if path.startswith("/api/"):
        is_batch = path.endswith("batches")
        body = (
            {"repo": key, "proposals": "[ADD] A → b"}
            if is_batch
            else {"decisions": [{"id": proposal, "action": "reject"}]}
        )
        return client.post(address, json=body)
    form = {
        "action": {"/edits": "keep", "/repos": "again"}.get(path[:6], "reject"),
        "selected": f"{fields['finding_id'] if path == '/findings' else proposal}:0",
        "fixes": f"{fields['finding_id']}:0",
        "change": f"{key}:99" if path.startswith("/undo") else "99",
        "draft": '{"kind": "ADD"}',
        "revision": "0",
        "at": "1:0",
        "lesson": "Oil it weekly",
        "to": "CLAUDE.md",
        "side": "ours",
        "source": "AGENTS.md",
        "shown": f"{key}:99",
        **ENTRY,
    }
    return client.post(address, data=form)


@pytest.fixture
def team(make_repo, serve, home):
    shown, fields = furnish(make_repo, "tractor")
    hidden, hidden_fields = furnish(make_repo, HIDDEN)
    state = home / "archivist"
    for name in ("stranger", "viewer", "proposer", "reviewer"):
        add_person(state, name, None if name == "stranger" else name, shown)
    add_person(state, "admin", admin=True)
    server = serve(shown.parent, "--auth")
    with ExitStack() as stack:
        clients = {name: stack.enter_context(client_for(server.url)) for name in REACH}
        for name in REACH.keys() - {"anonymous", "agent"}:
            sign_in(clients[name], name)
        clients["agent"].headers["Authorization"] = f"Bearer {token_for(state, 'reviewer')}"
        clients["admin"].get("/api/v1/proposals")  # Waits for the first scan.
        yield clients, (shown, fields), (hidden, hidden_fields)


def test_each_role_gets_exactly_its_routes_and_learns_nothing_of_a_hidden_repo(team, home):
    clients, (_, fields), (hidden, hidden_fields) = team
    absent_fields = {name: value.replace(hidden_fields["key"], "0" * 10) for name, value in hidden_fields.items()}
    before = read(hidden)
    for method, path, need in routes_of(create_app(Workspace([], home), Options())):
        if need is Need.NOTHING or path == "/events":
            continue
        for name, client in clients.items():
            where = f"{name}: {method} {path}"
            if name == "anonymous" or (name == "agent" and not path.startswith("/api/")):
                assert ask(client, method, path, fields).status_code == 401, where
                continue
            is_allowed = LADDER.index(REACH[name]) >= LADDER.index(need)
            if is_allowed and method == "POST" and need in (Need.LOGIN, Need.ADMIN):
                continue  # It would change the accounts under us. Each has tests of its own.
            answer = ask(client, method, path, fields)
            if is_allowed:
                assert answer.status_code not in (401, 403, 500), where
            elif need is Need.VIEW:  # A list is there for all, and empty.
                assert "tractor" not in answer.text, where
            else:
                assert answer.status_code in (403, 404), where
            if name != "admin":
                of_hidden, of_absent = (ask(client, method, path, other) for other in (hidden_fields, absent_fields))
                assert HIDDEN not in answer.text + of_hidden.text, where
                assert of_hidden.status_code == of_absent.status_code, where
    assert read(hidden) == before
    assert HIDDEN in clients["admin"].get("/").text

    for contents, form in ((contents, form) for contents in ("audit", "log") for form in ("html", "json", "csv")):
        texts = {name: clients[name].get(f"/team/export/{contents}?format={form}").text for name in ("viewer", "admin")}
        assert [word in texts[name] for name in texts for word in ("tractor", HIDDEN)] == [True, False, True, True]


def test_the_live_stream_needs_a_login_and_ends_with_it(team):
    clients, (shown, _), _ = team
    assert [clients[name].get("/events").status_code for name in ("anonymous", "agent")] == [401, 401]
    with clients["viewer"].stream("GET", "/events") as stream:
        lines = stream.iter_lines()
        assert "event: change" in (next(lines), next(lines))
        clients["viewer"].post("/logout")
        write(shown, {"AGENTS.md": RULES})
        list(lines)  # It would block if the stream went on.
    assert clients["viewer"].get("/events").status_code == 401


def test_a_second_reviewer_can_be_required(team):
    clients, (shown, fields), _ = team
    write(shown, {"archivist.toml": "[review]\nrequire_second_reviewer = true\n"})
    form = {"draft": '{"kind": "ADD"}', "section": "Tooling", "text": "Format with black"}
    assert "Proposed." in clients["reviewer"].post(f"/repos/{fields['key']}/edit", data=form).text
    assert "another reviewer must accept it" in clients["reviewer"].get("/").text
    own = clients["reviewer"].get("/api/v1/proposals").json()["items"][-1]
    body = {"decisions": [{"id": own["id"], "action": "accept"}]}
    assert clients["reviewer"].post("/api/v1/decisions", json=body).status_code == 403
    assert "black" not in read(shown)
    assert clients["admin"].post("/api/v1/decisions", json=body).status_code == 200
    assert "- Format with black\n" in read(shown)
