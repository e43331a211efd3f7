import pytest

from archivist.features.team.accounts import RECOVERY_VARIABLE, account_page, login_pages, people, tokens
from archivist.features.team.accounts import people_pages as people_routes
from archivist.features.team.accounts.identity import SESSION_COOKIE
from archivist.review.queue import repo_key
from archivist.ui.web.roles import Role
from tests.support import write_patch
from tests.team_support import PASSWORD, add_person, sign_in, token_for

pytestmark = pytest.mark.slow

NEW_PASSWORD = "quinces keep through winter"


def log_in(client, name, password=PASSWORD, **fields):
    return client.post("/login", data={"name": name, "password": password, **fields})


def test_the_first_admin_and_the_way_back_in(site, monkeypatch):
    def start():
        return site.app.state.accounts.first_admin_link("http://localhost")

    earlier, link, client = start(), start(), site.client()
    assert client.get(earlier).status_code == 404
    assert "Create the first admin" in client.get(link).text
    assert "at least 12" in client.post(link, data={"name": "admin", "password": "short"}).text
    assert client.post(link, data={"name": "admin", "password": PASSWORD}).status_code == 303
    assert client.get("/people").status_code == 200
    assert site.client().post(link, data={"name": "second", "password": PASSWORD}).status_code == 404
    assert start() is None

    monkeypatch.setenv(RECOVERY_VARIABLE, "1")
    assert site.client().post(start(), data={"name": "admin", "password": NEW_PASSWORD}).status_code == 303
    assert not site.admits(client)
    assert log_in(client, "admin", NEW_PASSWORD).status_code == 303
    assert start() is None
    monkeypatch.setenv(RECOVERY_VARIABLE, "2")
    assert "Restore an admin" in client.get(start()).text


def test_a_wrong_password_and_throttling_tell_nothing_about_a_name(site):
    admin = site.person("admin", admin=True)
    for name in ("present", "stopped"):
        add_person(site.home, name)
    admin.post("/people/stopped/disabled", data={"on": True})
    admin.post("/people", data={"name": "invited"})
    answers = []
    for name in ("present", "missing", "stopped", "invited"):
        responses = [log_in(site.client(), name, "wrong") for _ in range(5)] + [log_in(site.client(), name)]
        answers.append([(each.status_code, each.text.replace(f'"{name}"', "")) for each in responses])
        assert "retry-after" in responses[-1].headers
    assert [status for status, _ in answers[0]] == [401] * 5 + [429]
    assert answers == [answers[0]] * 4
    assert log_in(site.client("127.0.0.2"), "present").status_code == 303
    site.client().post(site.secret_in(admin.post("/people/present/link")), data={"password": NEW_PASSWORD})
    assert log_in(site.client(), "present", NEW_PASSWORD).status_code == 303


def test_the_cookie_and_where_signing_in_leads(site):
    add_person(site.home, "viewer")
    cookie = log_in(site.client(), "viewer").headers["set-cookie"]
    assert {"HttpOnly", "SameSite=lax", "Max-Age=1209600", "Path=/"} == set(cookie.split("; ")[1:])
    assert "; Secure" in log_in(site.client(url="https://localhost"), "viewer").headers["set-cookie"]
    site.app.state.public_url = "https://archivist.example.com"
    assert "; Secure" in log_in(site.client(), "viewer").headers["set-cookie"]

    assert log_in(site.client(), "viewer", next="/findings?q=a%20b").headers["location"] == "/findings?q=a%20b"
    for wanted in ("//example.com", "/\\example.com", "/\t/example.com", "https://example.com", "javascript:1", "/\n"):
        assert log_in(site.client(), "viewer", next=wanted).headers["location"] == "/"


def test_what_ends_a_session(site):
    admin, here = site.person("admin", admin=True), site.person("viewer")
    copy, elsewhere = site.client(), sign_in(site.client(), "viewer")
    copy.cookies.set(SESSION_COOKIE, here.cookies[SESSION_COOKIE])
    assert site.admits(copy)
    here.post("/logout")
    assert [site.admits(each) for each in (here, copy, elsewhere)] == [False, False, True]

    sign_in(here, "viewer")
    assert here.post("/account/password", data={"current": "wrong", "password": NEW_PASSWORD}).status_code == 422
    assert here.post("/account/password", data={"current": PASSWORD, "password": NEW_PASSWORD}).status_code == 200
    assert [site.admits(each) for each in (here, elsewhere)] == [True, False]
    assert log_in(elsewhere, "viewer").status_code == 401

    agent, link = site.with_token(token_for(site.home, "viewer")), site.secret_in(admin.post("/people/viewer/link"))
    for is_disabled in (True, False):
        assert admin.post("/people/viewer/disabled", data={"on": is_disabled}).status_code == 200
        assert (site.admits(here), site.admits(agent), here.get(link).status_code) == (False, False, 404)
    assert log_in(here, "viewer", NEW_PASSWORD).status_code == 303


def test_inviting_and_giving_roles(make_site, make_repo):
    shown, hidden = (make_repo({"AGENTS.md": "- Be brief.\n"}, name) for name in ("orchard", "vault"))
    site = make_site(shown, hidden)
    admin, reviewer = site.person("admin", admin=True), site.client()
    fields = {"name": "reviewer", "role": "reviewer", "repo": repo_key(shown)}
    for wrong in ({"role": "owner"}, {"role": "admin"}, {"repo": "none"}, {"email": "x"}):
        assert admin.post("/people", data={**fields, **wrong}).status_code in (404, 422)
    link = site.secret_in(admin.post("/people", data=fields))
    assert link not in admin.get("/people").text
    assert reviewer.post(link, data={"name": "admin", "password": NEW_PASSWORD}).status_code == 303
    assert reviewer.get(link).status_code == 404
    assert "Reviewer in orchard" in reviewer.get("/account").text
    assert "vault" not in reviewer.get("/account").text
    assert reviewer.post("/people/reviewer/admin", data={"on": True}).status_code == 403
    refusals = [reviewer.post("/account/tokens", data={"label": "a", "repo": key}) for key in (repo_key(hidden), "x")]
    assert (refusals[0].status_code, refusals[0].text) == (404, refusals[1].text)

    for role, status in (("viewer", 200), ("none", 404)):
        admin.post("/people/reviewer/role", data={"role": role})
        assert reviewer.get(f"/repos/{repo_key(hidden)}").status_code == status
    link = site.secret_in(admin.post("/people/reviewer/link"))
    admin.post("/people/reviewer/link/withdraw")
    assert reviewer.get(link).status_code == 404


def test_the_last_admin_stays(site):
    admin = site.person("admin", admin=True)
    assert "last admin" in admin.post("/people/ADMIN/admin", data={"on": False}).text
    assert "last admin" in admin.post("/people/admin/disabled", data={"on": True}).text
    add_person(site.home, "deputy")
    admin.post("/people/deputy/admin", data={"on": True})
    assert admin.post("/people/admin/admin", data={"on": False}).headers["location"] == "/account"
    assert [person.name for person in people.everyone(site.store) if person.is_admin] == ["deputy"]


def test_an_agents_token_cannot_accept_and_is_revoked_at_once(make_site, make_repo):
    root, other = (make_repo({"AGENTS.md": "- Be brief.\n"}, name) for name in ("orchard", "vault"))
    write_patch(root, "[ADD] Style → Use tabs.\n")
    site = make_site(root, other)
    site.app.state.workspace.refresh(repo_key(root))
    admin, reviewer = site.person("admin", admin=True), site.person("reviewer", "reviewer")

    def create(**fields):
        return site.secret_in(reviewer.post("/account/tokens", data={"label": "agent", **fields}))

    token = create()
    assert "never" in reviewer.get("/account").text
    agent = site.with_token(token)
    [proposal] = agent.get("/api/v1/proposals").json()["items"]
    assert "never" not in admin.get("/people/reviewer").text
    assert token not in reviewer.get("/account").text
    assert tokens.holder(site.store, token).role_in(repo_key(root)) is Role.PROPOSER
    assert agent.post("/account/tokens", data={"label": "more", "ceiling": "reviewer"}).status_code == 401
    assert reviewer.post("/account/tokens", data={"label": "more", "ceiling": "admin"}).status_code == 403

    decision = {"decisions": [{"id": proposal["id"], "action": "accept"}]}
    elsewhere = site.with_token(create(ceiling="reviewer", repo=repo_key(other), days=""))
    deciding = site.with_token(create(ceiling="reviewer", days="30"))
    statuses = [each.post("/api/v1/decisions", json=decision).status_code for each in (agent, elsewhere, deciding)]
    assert statuses == [403, 404, 200]
    assert "through the API" in reviewer.get("/history").text
    assert "Accepted in chat" not in reviewer.get("/").text

    assert admin.post("/account/tokens/1/revoke").status_code == 404
    assert reviewer.post(f"/account/tokens/{10**30}/revoke").status_code == 404
    reviewer.post("/account/tokens/1/revoke")
    admin.post("/people/reviewer/tokens/2/revoke")
    assert [site.admits(each) for each in (agent, elsewhere, deciding)] == [False, False, True]


def test_a_read_only_server_lets_people_in_and_out(make_site):
    site = make_site(read_only=True)
    client, link = site.client(), site.app.state.accounts.first_admin_link("")
    assert client.post(link, data={"name": "admin", "password": PASSWORD}).status_code == 303
    assert "read-only, so accounts" in client.get("/account").text
    assert client.post("/logout").status_code == 303
    assert site.admits(sign_in(client, "admin"))


def test_without_a_login_none_of_this_exists(make_site):
    site = make_site(has_login=False)
    routes = [route for module in (login_pages, account_page, people_routes) for route in module.router.routes]
    assert {site.client().request(*route.methods, route.path).status_code for route in routes} == {404}
    assert not list(site.home.glob("accounts*"))


@pytest.mark.parametrize(("switch", "on"), [("disabled", True), ("admin", False)])
def test_an_admins_links_end_with_their_office(site, switch, on):
    stays, leaves = (site.person(name, admin=True) for name in ("stays", "leaves"))
    kept = site.secret_in(stays.post("/people", data={"name": "colleague"}))
    ended = [
        site.secret_in(leaves.post("/people", data={"name": "spare", "role": "admin"})),
        site.secret_in(leaves.post("/people/stays/link")),
    ]
    assert [stays.get("/people").text.count(f"link made by {name}") for name in ("stays", "leaves")] == [1, 2]
    stays.post(f"/people/leaves/{switch}", data={"on": on})
    stays.post(f"/people/leaves/{switch}", data={"on": not on})
    assert [site.client().get(link).status_code for link in (kept, *ended)] == [200, 404, 404]


def test_the_last_admin_is_not_offered_a_way_out(site):
    admin = site.person("admin", admin=True)
    assert "/people/admin/disabled" not in admin.get("/people/admin").text
    site.person("second", admin=True)
    assert "/people/admin/disabled" in admin.get("/people/admin").text
