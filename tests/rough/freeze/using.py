"""Using the product as a person would."""

import json
import pty
import re
import subprocess

from click.testing import CliRunner

from archivist.cli.main import main as archivist
from tests.support import ARCHIVIST, commit, git, read, write
from tests.team_support import PASSWORD


def cli(*words, text="", at_terminal=False):
    if at_terminal:
        return subprocess.check_output([*ARCHIVIST, *words], stdin=pty.openpty()[1])
    done = CliRunner().invoke(archivist, [*map(str, words)], input=text)
    assert done.exit_code == 0, (words, done.output)
    return done.stdout


def ask(*words, **options):
    return json.loads(cli(*words, "--json", **options))


def new_repo(root, files):
    write(root, files)
    git(root, "init", "--quiet", "--template=")
    commit(root, "Start")
    return root


def line_of(words):
    return f"AGENTS.md:{read('.').split(words)[0].count(chr(10)) + 1}"


def post(client, path, /, **data):
    response = client.post(path, data=data)
    assert response.status_code in (200, 303), (path, response.text)
    return response.text


def first_admin(server):
    link = re.search(r"/invitations/\S+", server.process.stdout.readline())[0]
    post(server.client, link, name="admin", password=PASSWORD)
    return server.client
