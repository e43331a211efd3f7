"""Stand-ins for `claude`, `codex` and an OpenAI-compatible server. Each notes what it was sent."""

import json
import sys
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.inbox.pairs import AT_ONCE, MONDAY, MOTIVE, WHY

VERDICTS = {frozenset((MONDAY, AT_ONCE)): "conflict", frozenset((WHY, MOTIVE)): "duplicate"}


def items_in(prompt):
    return [json.loads(line) for line in prompt.splitlines() if line.startswith('{"number"')]


def judge(item):
    a, b = item["a"]["text"], item["b"]["text"]
    verdict = VERDICTS.get(frozenset((a, b)), "compatible")
    return {"number": item["number"], "quote_a": a[:200], "quote_b": b[:200], "reason": "So I read", "verdict": verdict}


def completion(content, finish="stop"):
    return json.dumps({"choices": [{"message": {"content": content}, "finish_reason": finish}]})


class ChatServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.headers = [], []
        self.answer = judge  # For one item.
        self.reply = self.answers  # For a request: the status, the body and any headers.
        self.may_answer = threading.Event()
        self.may_answer.set()

    def answers(self, request):
        items = items_in(request["messages"][-1]["content"])
        return 200, completion(json.dumps({"answers": [*map(self.answer, items)]}))

    @property
    def items(self):
        return [item for request in self.requests for item in items_in(request["messages"][-1]["content"])]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.headers.append(self.headers)
        self.server.requests.append(request)
        self.server.may_answer.wait()
        status, body, *headers = self.server.reply(request) if self.path == "/v1/chat/completions" else (404, "")
        with suppress(OSError):
            self.send_response(status)
            for header in headers:
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@contextmanager
def chat_server():
    with ChatServer() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.may_answer.set()
            server.shutdown()


_COMMAND = """\
#!{python}
import json, os, subprocess, sys, time
prompt = sys.stdin.read()
call = dict(arguments=sys.argv[1:], prompt=prompt, folder=os.getcwd(), files=os.listdir(), variables=dict(os.environ))
if "--output-schema" in sys.argv:
    call["schema"] = json.load(open(sys.argv[sys.argv.index("--output-schema") + 1]))
with open(__file__ + ".calls", "a") as calls:
    print(json.dumps(call), file=calls)
items = [json.loads(line) for line in prompt.splitlines() if line.startswith('{{"number"')]
answer = dict(answers=[
    dict(number=one["number"], quote_a=one["a"]["text"], quote_b=one["b"]["text"], reason="",
         verdict="conflict" if "Monday" in str(one) and "moment" in str(one) else "compatible")
    for one in items
])
{ending}
"""
_ENDINGS = {
    "claude": 'print(json.dumps(dict(type="result", subtype="success", is_error=False, structured_output=answer)))',
    "codex": 'print("thinking", file=sys.stderr); print(json.dumps(answer))',
}
# It starts a child, leaves both ids, and never answers.
HANGS = """\
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
with open(__file__ + ".tmp", "w") as ids:
    print(os.getpid(), child.pid, file=ids)
os.rename(__file__ + ".tmp", __file__ + ".ids")
time.sleep(600)"""


class Command:
    def __init__(self, folder, name, ending=None):
        self.path = folder / name
        folder.mkdir(parents=True, exist_ok=True)
        self.path.write_text(_COMMAND.format(python=sys.executable, ending=ending or _ENDINGS[name]))
        self.path.chmod(0o755)

    def _read(self, suffix):
        path = self.path.with_suffix(suffix)
        return path.read_text() if path.exists() else ""

    @property
    def calls(self):
        return [json.loads(line) for line in self._read(".calls").splitlines()]

    @property
    def ids(self):
        return self._read(".ids").split()
