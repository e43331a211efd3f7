"""No page offers a button that the visitor's role would refuse."""

import re
from html.parser import HTMLParser

import pytest
from starlette.testclient import TestClient

from archivist.demo.building import build_demo
from archivist.live.repos import Workspace
from archivist.web.app import Options, create_app
from tests.support import read, write
from tests.team_support import add_person, sign_in
from tests.web.test_access import LADDER, REACH, routes_of

pytestmark = pytest.mark.slow


class Page(HTMLParser):
    """Its links, and the request that each of its live buttons would send."""

    def __init__(self, html):
        super().__init__()
        self.links, self.requests, self._form = [], set(), None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        named = dict(attributes)
        sent = ((method, named.get(f"hx-{method.lower()}")) for method in ("GET", "POST"))
        request = next(((method, address) for method, address in sent if address), None)
        if tag == "a":
            self.links.append(named["href"].partition("#")[0])
        elif tag == "form":
            self._form = request
        elif tag == "button" and "disabled" not in named:
            self.requests |= {request or (None if "type" in named else self._form)} - {None}

    def handle_endtag(self, tag):
        if tag == "form":
            self._form = None


def test_each_role_is_offered_only_what_it_may_do(tmp_path, home):
    workspace = Workspace([build_demo(tmp_path / "code")], home / "archivist")
    app = create_app(workspace, Options(has_login=True))
    root = workspace.repos[0].root
    workspace.refresh(workspace.repos[0].key, walk=True)
    write(root, {"AGENTS.md": read(root) + "\n- Oil the hinges\n"})
    for state in workspace.repos:
        workspace.refresh(state.key, walk=True)
        workspace.audited(state.key)
    routes = [
        (method, re.compile(re.sub(r"{.*?}", "[^/]+", path.replace("{path:path}", ".*"))), need)
        for method, path, need in routes_of(app)
    ]

    def route(method, address):
        path = address.partition("?")[0]
        return next((pattern, need) for its, pattern, need in routes if its == method and pattern.fullmatch(path))

    offered, refused = set(), set()
    for role in ("viewer", "proposer", "reviewer"):
        add_person(workspace.home, role, role)
        client = sign_in(TestClient(app, base_url="http://127.0.0.1"), role)
        waiting, opened = ["/", "/findings?show=all"], []
        while waiting:
            address = waiting.pop(0)
            pattern, _ = route("GET", address)
            # One of each page in each repo, or each kind of page for every file would take minutes.
            if (kind := (pattern, *re.findall(r"^/repos/\w+|show=all", address))) in opened:
                continue
            opened.append(kind)
            page = Page(client.get(address).text)
            links = [link for link in page.links if link.startswith("/")]
            for request in (*page.requests, *(("GET", link) for link in links)):
                pattern, need = route(*request)
                is_allowed = LADDER.index(need) <= LADDER.index(REACH[role])
                (offered if is_allowed else refused).add((role, request[0], pattern.pattern))
            waiting += links
    assert refused == set()
    assert ("reviewer", "POST", "/findings/[^/]+/dismiss") in offered
    assert ("proposer", "POST", "/findings/[^/]+/fix") in offered
