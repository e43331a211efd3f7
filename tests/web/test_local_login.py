import os
import re
import stat
import subprocess
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import pytest
from fastapi.routing import iter_route_contexts

from archivist.live.repos import Workspace
from archivist.review.queue import repo_key
from archivist.ui.web.local_login import local_secret
from archivist.web.app import create_app
from tests.server import SECRET, client_for, eventually
from tests.support import ARCHIVIST, RULES, read, write, write_patch

pytestmark = pytest.mark.slow

posix_only = pytest.mark.skipif(os.name == "nt", reason="Needs file modes and a shell")


@pytest.fixture
def repo(make_repo, monkeypatch):
    monkeypatch.setenv("ARCHIVIST_LOCAL_TOKEN", " ")
    root = make_repo({"AGENTS.md": RULES}, name="zebra")
    write_patch(root, "[ADD] Tooling → Feed the zebra")
    return root


def link_of(server):
    return re.search(r"http://\S+", server.process.stdout.readline())[0]


def bearer(secret):
    return {"Authorization": f"Bearer {secret}".encode()}


def test_without_the_secret_no_route_tells_or_does_anything(serve, repo, home):
    server = serve(repo, "--personal")
    attempts = [{}, {"HX-Request": "true"}, bearer("wrong-é"), {"Authorization": "Bearer"}]
    with client_for(server.url, secret=None) as stranger:
        for route in iter_route_contexts(create_app(Workspace([], home)).routes):
            for method, headers in product((route.methods or set()) - {"HEAD"}, attempts):
                answer = stranger.request(method, re.sub(r"\{.*?\}", repo_key(repo), route.path), headers=headers)
                is_open = route.path in ("/healthz", "/openapi.json")
                is_teams = route.path.startswith(("/login", "/logout", "/invitations"))
                assert answer.status_code == (200 if is_open else 404 if is_teams else 401), (route.path, headers)
                assert "zebra" not in answer.text
        assert not any("zebra" in stranger.get("/nowhere", headers=headers).text for headers in attempts)
    assert read(repo) == RULES


def test_each_kind_of_caller_is_told_what_to_do(serve, repo):
    with client_for(serve(repo).url, secret=None) as stranger:
        page = stranger.get("/history").text
        assert "archivist serve" in page
        assert "~/archivist/local-token" in page
        assert stranger.get(re.search(r'"(/static/css[^"]+)"', page)[1]).status_code == 200
        assert "in another tab" in stranger.get("/", headers={"HX-Request": "true"}).text
        assert "Authorization: Bearer" in stranger.get("/api/v1/proposals").json()["error"]["remedy"]
        for offered in ("", "wrong"):
            assert "is not this server" in stranger.get("/", params={"token": offered}).text
        assert not stranger.cookies


@pytest.mark.parametrize("flags", [[], ["--read-only"]])
def test_the_link_gives_a_cookie_that_outlasts_a_restart_and_is_not_the_secret(serve, repo, home, flags):
    first = serve(repo, *flags)
    link, secret = link_of(first), read(home, "archivist/local-token").strip()
    assert link == f"{first.url}/?token={secret}"
    with client_for(first.url, secret=None) as browser:
        answer = browser.get(link)
        cookie = answer.headers["set-cookie"]
        assert (answer.status_code, answer.headers["location"]) == (303, "/")
        assert all(part in cookie for part in ("HttpOnly", "SameSite=lax", "Max-Age=34560000"))
        assert secret not in cookie
        first.stop()
        url = serve(repo).url
        assert eventually(lambda: "Feed the zebra" in browser.get(f"{url}/").text)
        assert browser.get(f"{url}/api/v1/proposals", headers=bearer(*browser.cookies.values())).status_code == 401
    with client_for(url, secret=None, headers=bearer(secret)) as script:
        assert script.get("/api/v1/proposals").json()["items"]


def test_the_variable_takes_the_place_of_the_file_and_two_secrets_share_a_browser(serve, repo, home, monkeypatch):
    first = serve(repo)
    monkeypatch.setenv("ARCHIVIST_LOCAL_TOKEN", "a b&é#+")
    second = serve(repo)
    with client_for(second.url, secret=None) as browser:
        assert browser.get("/api/v1/proposals", headers=bearer("a b&é#+")).status_code == 200
        assert browser.get("/", headers=bearer(read(home, "archivist/local-token").strip())).status_code == 401
        browser.get(link_of(first))
        assert browser.get("/").status_code == 401
        browser.get(link_of(second))
        assert [browser.get(server.url).status_code for server in (first, second)] == [200, 200]


def test_the_local_secret_opens_no_shared_server(serve, repo, monkeypatch):
    monkeypatch.setenv("ARCHIVIST_LOCAL_TOKEN", SECRET)
    client = serve(repo, "--auth").client
    assert [client.get("/api/v1/proposals", headers=one).status_code for one in ({}, bearer(SECRET))] == [401, 401]


@posix_only
def test_the_browsers_command_line_has_a_link_that_works_once(repo, home, tmp_path, monkeypatch):
    write(tmp_path, {"browser": f'#!/bin/sh\necho "$1" > {tmp_path}/new && mv {tmp_path}/new {tmp_path}/opened\n'})
    (tmp_path / "browser").chmod(0o755)
    monkeypatch.setenv("BROWSER", str(tmp_path / "browser"))
    with subprocess.Popen([*ARCHIVIST, "serve", "--port", "0", repo], stdout=subprocess.DEVNULL) as process:
        try:
            eventually((tmp_path / "opened").exists)
            link = read(tmp_path, "opened").strip()
            assert read(home, "archivist/local-token").strip() not in link
            for status in (200, 401):
                with client_for("", secret=None, follow_redirects=True) as browser:
                    assert browser.get(link).status_code == status
        finally:
            process.terminate()


@posix_only
@pytest.mark.parametrize("stored", [b"", b"\n", b"3fa9", b"\0" * 49, b"\xff" * 49])
def test_a_damaged_secret_is_replaced(home, stored):
    write(home, {"local-token": stored})
    secret = local_secret(home)
    assert (len(secret.text), "damaged" in secret.notice) == (48, True)
    assert (local_secret(home).text, local_secret(home).notice) == (secret.text, "")
    assert stat.S_IMODE(secret.file.stat().st_mode) == 0o600


def test_servers_that_start_together_agree_on_one_secret(home):
    with ThreadPoolExecutor(8) as pool:
        assert len({secret.text for secret in pool.map(local_secret, [home / "new"] * 8)}) == 1


def test_with_nowhere_to_keep_it_the_secret_lasts_one_run(serve, repo, home, capfd):
    write(home, {"archivist": "A file is in the way."})
    server = serve(repo)
    with client_for(server.url, secret=None, follow_redirects=True) as browser:
        assert browser.get("/").status_code == 401
        assert browser.get(link_of(server)).status_code == 200
    assert "works until the server stops" in capfd.readouterr().err
