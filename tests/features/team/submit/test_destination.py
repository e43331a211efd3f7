import json
import os
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from archivist.base.errors import BadInputError, RefusedError
from archivist.features.team.submit.destination import Destination, find_destination, is_configured, load, save

SERVER, TOKEN = "https://archivist.example.com", "not-a-real-token-0123"


def test_a_saved_token_is_private_and_goes_only_to_its_server(team, laptop, cli, home, monkeypatch):
    token = os.environ["ARCHIVIST_TOKEN"]
    monkeypatch.delenv("ARCHIVIST_TOKEN")
    monkeypatch.delenv("ARCHIVIST_SERVER")
    assert token not in cli("submit", "--server", f"{team.url}/", "--save", input=f"{token}\n").output
    assert find_destination() == Destination(team.url, token, repos=("example.com/team/app",))
    assert token not in repr(find_destination())
    assert find_destination("https://other.example.com").token == ""
    monkeypatch.setenv("ARCHIVIST_SERVER", "https://other.example.com")
    assert find_destination().token == ""
    monkeypatch.delenv("ARCHIVIST_SERVER")
    if os.name != "nt":
        saved = home / "archivist" / "server.json"
        assert saved.stat().st_mode & 0o777 == 0o600
        saved.chmod(0o644)
        with pytest.raises(RefusedError, match="chmod 600"):
            find_destination()
    cli("submit", "--forget")
    assert not is_configured()


def test_a_token_is_saved_unless_the_server_refuses_it(team, laptop, cli):
    assert "Nothing was saved" in cli("submit", "--save", env={"ARCHIVIST_TOKEN": TOKEN}, status=1).stderr
    team.fault = 200
    assert "not as an Archivist server" in cli("submit", "--save", status=1).stderr
    assert load() is None
    for team.fault in (404, 503):
        assert "could not be checked" in cli("submit", "--save").stderr
    assert load().url == team.url


def test_the_first_format_opens_whole_with_no_repo_connected(home):
    (home / "archivist").mkdir()
    saved = Path(shutil.copy(Path(__file__).parents[3] / "fixtures/0.1/laptop/server.json", home / "archivist"))
    saved.chmod(0o600)
    stored = json.loads(saved.read_bytes())
    assert find_destination() == Destination(stored["server"], stored["token"], stored["allow_http"], ())
    save(connected := replace(find_destination(), repos=("example.com/team/app",)))
    assert (find_destination(), json.loads(saved.read_bytes())["version"]) == (connected, 2)


def test_a_token_takes_plain_http_only_on_loopback_or_on_request():
    for url in ("http://archivist.example.com", "http://127.0.0.1.example.com"):
        with pytest.raises(RefusedError, match="plain http"):
            Destination(url, TOKEN).check_token_can_travel()
        Destination(url, TOKEN, allow_http=True).check_token_can_travel()
    for url in ("http://localhost:7340", "http://[::1]:7340", SERVER):
        Destination(url, TOKEN).check_token_can_travel()


@pytest.mark.parametrize("url", [TOKEN, f"https://ci:{TOKEN}@example.com", f"{SERVER}/?t={TOKEN}", "https://a:b", ""])
def test_a_bad_address_is_refused_without_being_repeated(url):
    with pytest.raises(BadInputError, match="address") as raised:
        find_destination(url)
    assert TOKEN not in str(raised.value)
