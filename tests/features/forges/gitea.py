"""A real Gitea on loopback, with nothing switched on that reaches further."""

import os
import shutil
import socket
import subprocess
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count

import httpx

from tests.server import client_for, eventually
from tests.support import git

PROGRAM = os.environ.get("GITEA") or shutil.which("gitea")
ABSENT = "Gitea is not installed. Put it on PATH, or name it in the variable GITEA."
PASSWORD = "a password for the tests"
SETTINGS = """\
RUN_USER = {user}
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
WORK_PATH = {folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[api]
MAX_RESPONSE_ITEMS = 2
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[log]
LEVEL = Warn
"""
_NUMBERS = count(1)


@dataclass
class Gitea:
    url: str
    owner: httpx.Client  # The API as its admin, `team`.

    def ask(self, method, path, body=None):
        answer = self.owner.request(method, path, json=body)
        assert answer.is_success, answer.text
        return answer.json() if answer.content else None

    def add_person(self, repo, permission="write", scopes=("write:repository", "write:issue", "read:user")):
        """A new collaborator's name and token."""
        name = f"person{next(_NUMBERS)}"
        account = {"username": name, "email": f"{name}@example.com", "password": PASSWORD}
        self.ask("POST", "/admin/users", account | {"must_change_password": False})
        self.ask("PUT", f"/repos/{repo}/collaborators/{name}", {"permission": permission})
        return name, self.ask("POST", f"/users/{name}/tokens", {"name": "test", "scopes": scopes})["sha1"]

    def add_repo(self, checkout):
        """A private one, which becomes the checkout's origin."""
        name = self.ask("POST", "/user/repos", {"name": f"app{next(_NUMBERS)}", "private": True})["full_name"]
        login = f"://team:{PASSWORD.replace(' ', '%20')}@"
        git(checkout, "remote", "add", "origin", f"{self.url.replace('://', login)}/{name}.git")
        git(checkout, "push", "--quiet", "origin", "main")
        eventually(lambda: not self.ask("GET", f"/repos/{name}")["empty"])
        return name

    def merge(self, repo, number, style, **options):
        """Gitea refuses until it has checked for conflicts, which it does in the background."""
        path = f"/repos/{repo}/pulls/{number}/merge"
        eventually(lambda: self.owner.post(path, json={"Do": style, **options}).is_success)


@contextmanager
def running(folder):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    user = subprocess.check_output(["id", "-un"], text=True).strip()
    (folder / "app.ini").write_text(SETTINGS.format(user=user, folder=folder, port=port))
    command = [PROGRAM, "--config", folder / "app.ini", "--work-path", folder]
    env = {"PATH": os.environ["PATH"], "HOME": str(folder), "USER": user}
    admin = ["--admin", "--username", "team", "--password", PASSWORD, "--email", "team@example.com"]
    with (folder / "log").open("w") as log:
        options = {"env": env, "cwd": folder, "stdout": log, "stderr": log}
        subprocess.run([*command, "migrate"], check=True, **options)
        subprocess.run([*command, "admin", "user", "create", *admin], check=True, **options)
        url = f"http://127.0.0.1:{port}"
        with (
            subprocess.Popen([*command, "web"], **options) as process,
            client_for(f"{url}/api/v1", secret=None, auth=("team", PASSWORD)) as owner,
        ):

            def is_up():
                assert process.poll() is None, (folder / "log").read_text()
                with suppress(httpx.TransportError):
                    return owner.get("/version").is_success

            try:
                eventually(is_up)
                yield Gitea(url, owner)
            finally:
                process.kill()
