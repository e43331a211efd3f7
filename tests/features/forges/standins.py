"""GitHub and GitLab on loopback, as their REST references describe them, and with the faults that a test asks for."""

import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.parse import parse_qsl, urlsplit

TOKEN = "the-token-of-the-stand-in"
ME, STRANGER = 7, 8
LOST, DROPPED = "carried out, and never answered", "neither carried out nor answered"


class StandIn:
    def __init__(self):
        self.url = ""
        self.pulls, self.comments, self.requests = [], [], []
        self.faults = []  # Each is (method, fault), and strikes once. A fault is an answer, a function, or as above.
        self.may_write, self.is_workflow = True, False
        self.next_site = ""  # Where `Link` leads.
        self._ids = count(100)

    @property
    def writes(self):
        return [method for method, _ in self.requests if method != "GET"]

    def add_pull(self, head, base="main", body=None, state="open", is_fork=False):
        pull = {"number": len(self.pulls) + 1, "head": head, "base": base, "body": body, "state": state}
        self.pulls.append(pull | {"is_fork": is_fork})
        return self.pulls[-1]

    def add_comment(self, body, author=ME):
        self.comments.append({"id": next(self._ids), "body": body, "author": author})
        return self.comments[-1]

    def answer(self, method, target, token, body):
        self.requests.append((method, target))
        fault = next((one for one in self.faults if one[0] == method), None)
        if fault:
            self.faults.remove(fault)
            if callable(fault[1]):
                fault[1]()
            elif fault[1] != LOST:
                return None if fault[1] == DROPPED else fault[1]
        answer = self._answer(method, urlsplit(target).path, dict(parse_qsl(urlsplit(target).query)), token, body)
        return None if fault and fault[1] == LOST else answer

    def _answer(self, method, path, query, token, body):
        if not path.startswith(self.root):
            return 404, "<h1>Not found</h1>"
        if token != f"Bearer {TOKEN}":
            return 401, {"message": "Bad credentials"}
        if (method != "GET" and not self.may_write) or (path == f"{self.root}/user" and self.is_workflow):
            return 403, {"message": "Resource not accessible by integration"}
        if path == f"{self.root}/user":
            return 200, {"id": ME}
        found = re.fullmatch(f"{self.root}{self.repo}(.*)", path)
        numbers = [int(number) for number in re.findall(r"\d+", found[1])] if found else []
        action = found and self.routes.get(f"{method} {re.sub('[0-9]+', 'N', found[1])}".strip())
        return getattr(self, action)(numbers, query, body) if action else (404, {"message": "Not Found"})

    def get_repo(self, numbers, query, body):
        return 200, self.about

    def list_pulls(self, numbers, query, body):
        return self._page([self.pull_json(pull) for pull in self.pulls if self.matches(pull, query)], query)

    def get_pull(self, numbers, query, body):
        found = self.pulls[numbers[0] - 1 : numbers[0]]
        return (200, self.pull_json(found[0])) if found else (404, {"message": "Not Found"})

    def open_pull(self, numbers, query, body):
        head, base, text = (body[name] for name in self.fields)
        if any((pull["head"], pull["state"], pull["is_fork"]) == (head, "open", False) for pull in self.pulls):
            return self.already_open
        assert body["title"]
        return 201, self.pull_json(self.add_pull(head, base, text))

    def edit_pull(self, numbers, query, body):
        pull = self.pulls[numbers[0] - 1]
        pull["base"], pull["body"] = body.get(self.fields[1], pull["base"]), body.get(self.fields[2], pull["body"])
        if self.closing in body.items():
            pull["state"] = "closed"
        return self.get_pull(numbers, query, body)

    def list_comments(self, numbers, query, body):
        return self._page([*map(self.comment_json, self.comments[:: self.order])], query)

    def post_comment(self, numbers, query, body):
        if len(body["body"]) > 65536:
            return 422, {"message": "Body is too long (maximum is 65536 characters)"}
        return 201, self.comment_json(self.add_comment(body["body"]))

    def edit_comment(self, numbers, query, body):
        (comment,) = (one for one in self.comments if one["id"] == numbers[-1])
        comment["body"] = body["body"]
        return 200, self.comment_json(comment)

    def delete_comment(self, numbers, query, body):
        self.comments[:] = [one for one in self.comments if one["id"] != numbers[-1]]
        return 204, ""

    def _page(self, items, query):
        size, page = min(int(query.get("per_page", 20)), 100), int(query.get("page", 1))
        headers = self.next_page(page + 1) if items[page * size :] else {}
        return 200, items[(page - 1) * size : page * size], headers


class GitHubStandIn(StandIn):
    def __init__(self):
        super().__init__()
        self.root, self.repo, self.about = "/api/v3", "/repos/team/app", {"full_name": "team/app"}
        self.fields, self.order = ("head", "base", "body"), 1
        self.closing = ("state", "closed")
        errors = [{"resource": "PullRequest", "code": "custom", "message": "A pull request already exists."}]
        self.already_open = (422, {"message": "Validation Failed", "errors": errors})
        self.routes = {
            "GET": "get_repo",
            "GET /pulls": "list_pulls",
            "POST /pulls": "open_pull",
            "GET /pulls/N": "get_pull",
            "PATCH /pulls/N": "edit_pull",
            "GET /issues/N/comments": "list_comments",
            "POST /issues/N/comments": "post_comment",
            "PATCH /issues/comments/N": "edit_comment",
            "DELETE /issues/comments/N": "delete_comment",
        }

    def matches(self, pull, query):
        head = f"{'other' if pull['is_fork'] else 'team'}:{pull['head']}"
        return (pull["state"], head, pull["base"]) == (query["state"], query["head"], query["base"])

    def next_page(self, page):
        return {"Link": f'<{self.next_site or self.url}/repositories/1?page={page}>; rel="next"'}

    def pull_json(self, pull):
        return {
            "number": pull["number"],
            "html_url": f"{self.url}/team/app/pull/{pull['number']}",
            "state": "open" if pull["state"] == "open" else "closed",
            "merged_at": "2026-01-01T00:00:00Z" if pull["state"] == "merged" else None,
            "body": pull["body"],
            "head": {"ref": pull["head"], "repo": {"id": 2 if pull["is_fork"] else 1}},
            "base": {"ref": pull["base"], "repo": {"id": 1}},
        }

    def comment_json(self, comment):
        kind = "Bot" if comment["author"] == ME and self.is_workflow else "User"
        return {"id": comment["id"], "body": comment["body"], "user": {"id": comment["author"], "type": kind}}


class GitLabStandIn(StandIn):
    def __init__(self):
        super().__init__()
        self.root, self.repo = "/api/v4", "/projects/(?:team%2Fapp|42)"
        self.about = {"path_with_namespace": "team/app"}
        self.fields, self.order = ("source_branch", "target_branch", "description"), -1
        self.closing = ("state_event", "close")
        self.already_open = (409, {"message": ["Another open merge request already exists for this source branch"]})
        self.routes = {
            "GET": "get_repo",
            "GET /merge_requests": "list_pulls",
            "POST /merge_requests": "open_pull",
            "GET /merge_requests/N": "get_pull",
            "PUT /merge_requests/N": "edit_pull",
            "GET /merge_requests/N/notes": "list_comments",
            "POST /merge_requests/N/notes": "post_comment",
            "PUT /merge_requests/N/notes/N": "edit_comment",
            "DELETE /merge_requests/N/notes/N": "delete_comment",
        }

    def matches(self, pull, query):
        return all(self.pull_json(pull)[name] == query[name] for name in ("state", "source_branch", "target_branch"))

    def next_page(self, page):
        return {"X-Next-Page": str(page)}

    def pull_json(self, pull):
        return {
            "id": 9000 + pull["number"],
            "iid": pull["number"],
            "web_url": f"{self.url}/team/app/-/merge_requests/{pull['number']}",
            "state": "opened" if pull["state"] == "open" else pull["state"],
            "description": pull["body"],
            "source_branch": pull["head"],
            "target_branch": pull["base"],
            "source_project_id": 43 if pull["is_fork"] else 42,
            "target_project_id": 42,
        }

    def comment_json(self, comment):
        return {"id": comment["id"], "body": comment["body"], "author": {"id": comment["author"]}, "system": False}


@contextmanager
def serving(standin):
    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
            if answer := standin.answer(self.command, self.path, self.headers.get("Authorization"), body):
                status, data, headers = (*answer, {})[:3]
                self.send_response(status)
                for name, value in headers.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write((data if isinstance(data, str) else json.dumps(data)).encode())

        do_GET = do_POST = do_PATCH = do_PUT = do_DELETE = respond

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        standin.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield standin
        finally:
            server.shutdown()
