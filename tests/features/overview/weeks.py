"""Repos with a past, and a stand-in for a chat's incoming webhook."""

import json
import os
import threading
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest.mock import patch

from tests.support import commit, git, write

HOOK_KEY = "k3yofthehookx7"


def commit_at(root, days_ago, message="Change"):
    when = (datetime.now(UTC) - timedelta(days=days_ago)).isoformat(timespec="seconds")
    with patch.dict(os.environ, GIT_AUTHOR_DATE=when, GIT_COMMITTER_DATE=when):
        commit(root, message)


def repo_with_past(folder, name="shop", owner="@acme/web"):
    """Five weeks old. Two entries broke three weeks ago. Just now, one of those was mended and a third broke."""
    root = folder.resolve() / "code" / name
    parts = ("cart", "till", "stock")
    rules = "# Rules\n\n" + "".join(f"- The {part} is in `src/{part}.py`\n" for part in parts)
    write(root, {"AGENTS.md": rules, "CODEOWNERS": f"AGENTS.md {owner}\n", "src/main.py": "pass\n"})
    write(root, {f"src/{part}.py": f"NAME = {part!r}\n" for part in parts})
    git(root, "init", "--quiet")
    commit_at(root, 35)
    git(root, "rm", "--quiet", "src/cart.py", "src/till.py")
    commit_at(root, 21)
    git(root, "rm", "--quiet", "src/stock.py")
    write(root, {"AGENTS.md": rules.replace("- The till is in `src/till.py`\n", "")})
    commit_at(root, 0)
    return root


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        chat = self.server
        chat.posts.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        chat.on_post()
        if chat.status:  # Otherwise the answer is lost.
            self.send_response(chat.status)
            self.send_header("Location", f"{chat.address}/elsewhere")
            self.end_headers()
            self.wfile.write(self.path.encode())

    def log_message(self, *_):
        pass


@contextmanager
def serving_chat():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as chat:
        chat.posts, chat.status, chat.on_post = [], 200, lambda: None
        chat.address = f"http://127.0.0.1:{chat.server_port}/hooks/{HOOK_KEY}"
        threading.Thread(target=chat.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield chat
        finally:
            chat.shutdown()
