import json
import logging
import re
import socket
from datetime import UTC, datetime, timedelta

import pytest
from markdown_it import MarkdownIt
from starlette.testclient import TestClient

from archivist.base.errors import BadInputError, UnreadableError
from archivist.features.overview.digest import posting, serving, settings, webhook
from archivist.features.overview.digest.markup import Message, Section, as_markdown, as_payload, code
from archivist.inbox import proposals
from archivist.live.repos import Workspace
from archivist.review.intake import parse_batch
from archivist.review.queue import repo_key
from archivist.web.app import Options, create_app
from tests.features.overview.weeks import HOOK_KEY, commit_at, repo_with_past, serving_chat
from tests.server import eventually
from tests.support import RULES, git, read, write

WEEK = timedelta(weeks=1)
TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
TRICKS = (
    "@channel @here <!everyone> <@U012AB3CD> <#C024BE7LR>",
    "` @all [click](https://example.com) `` <https://example.com|click> ```",
    "www.example.com &lt;!here&gt; ![](http://example.com/a.png)",
    "one\n\n# two\r@three \u202e\x1b[31m \\",
    f"the key is {TOKEN}",
    "",
)


@pytest.fixture
def chat():
    with serving_chat() as chat:
        yield chat


@pytest.fixture
def shop(tmp_path):
    return repo_with_past(tmp_path)


@pytest.fixture
def tick(shop, home, chat):
    """Starts a server's poster afresh, as a restart does, and has it look once at some time from now."""
    with settings.editing(home / "archivist") as chosen:
        chosen.address, chosen.repos = chat.address, [repo_key(shop)]
        chosen.covered["digest"] = datetime.now(UTC)

    def look(later=timedelta()):
        workspace = Workspace([shop.parent], home / "archivist")
        for state in workspace.repos:
            workspace.audited(state.key)
        posting.Poster(workspace, "https://archivist.example.com").post_what_is_due(datetime.now(UTC) + later)
        return len(chat.posts)

    return look


def sections(markdown):
    return {part.partition("\n")[0]: part.partition("\n")[2].strip() for part in markdown.split("\n## ")[1:]}


def test_the_digest_says_what_is_new_fixed_and_open_who_should_act_and_the_trend(cli, shop):
    text = cli("export", "digest", shop).stdout
    assert "Errors and warnings in 1 repo: 1 new, 1 fixed, 1 still open." in text
    parts = sections(text)
    for title, path in {"New": "stock", "Fixed": "till", "Still open": "cart"}.items():
        assert re.findall(r"src/(\w+)\.py", parts[title]) == [path]
    assert f"since {datetime.now(UTC) - 3 * WEEK:%Y-%m-%d}" in parts["Still open"]
    assert parts["Who should act"] == "- `@acme/web`: 2 open (1 new), in `shop`"
    assert ": 0 → 0 → 2 → 2 → 2 → 2. Up 2 since" in parts["Trend"]
    assert cli("export", shop, "--format", "markdown").stdout == text
    assert "2 new, 0 fixed, 0 still open" in cli("export", "digest", shop, "--since", "30 days ago").stdout


def test_one_line_stands_for_a_rules_findings_in_a_file(cli, shop):
    parts = sections(cli("export", "digest", shop, "--since", "30 days ago").stdout)
    assert re.fullmatch(r"- `shop` `AGENTS.md:3` .* and 1 more in this file", parts["New"])


def test_a_digest_still_goes_if_its_worker_dies(tick, chat, monkeypatch):
    monkeypatch.setattr(serving, "messages_from", lambda work: (nothing for nothing in ()))
    assert tick(WEEK) == 1
    assert "What is new or fixed in 1 repo is not known. 2 warnings are open." in chat.posts[0]["text"]


def test_what_could_not_be_compared_is_never_called_unchanged(cli, shop, make_repo):
    plain = make_repo({"AGENTS.md": RULES + "- Rebase before merging\n"}, "plain", with_git=False)
    text = cli("export", "digest", plain).stdout
    assert "What is new or fixed in 1 repo is not known. 1 warning is open." in text
    assert "No owner: 1 open" in text
    text = cli("export", "digest", shop, plain, plain.parent / "gone", status=1).stdout
    assert "is not known for 2 of them" in text
    assert "`gone`: Could not be read." in text


def test_the_digest_holds_nothing_private_or_secret(cli, shop):
    write(shop, {"CLAUDE.local.md": "- My diary is in `src/diary.py`\n", "src/diary.py": "DIARY = 1\n"})
    commit_at(shop, 0)
    git(shop, "rm", "--quiet", "src/diary.py")
    write(shop, {"AGENTS.md": f"{read(shop)}- Sign in with {TOKEN}\n"})
    commit_at(shop, 0)
    assert "diary" in cli("audit", shop, status=1).stdout
    text = cli("export", "digest", shop).stdout
    assert "(secret" in text
    assert not re.search(f"diary|CLAUDE.local|{TOKEN}|{re.escape(str(shop))}", text)


def test_a_digest_replaces_only_a_digest(cli, shop):
    write(shop, {"notes.md": "Mine\n"})
    for _ in range(2):
        cli("export", "digest", shop, "--output", shop / "week.md")
    assert read(shop, "week.md").startswith("# Memory digest")
    for name in ("notes.md", "CLAUDE.md", "MEMORY.md"):
        assert "Name another file" in cli("export", "digest", shop, "--output", shop / name, status=1).output
    for wrong in (("digest", "--json"), ("log", "--format", "markdown"), ("--since", "today"), ("digest", "--since=x")):
        assert "--help" in cli("export", *wrong, shop, status=1).output


@pytest.mark.parametrize("trick", TRICKS)
def test_repo_text_can_neither_mention_nor_link(trick):
    message = Message("Title", "Lead", [Section("New", [f"{code(trick, 200)} and {code(trick, 9)}"])])
    payload = as_payload(message)
    for text in (as_markdown(message), payload["text"]):
        *_, item = lines = [token for token in MarkdownIt().parse(text) if token.type == "inline"]
        assert len(lines) == 4
        assert [part.type for part in item.children] == ["code_inline", "text", "code_inline"]
        assert not re.search(f"[<>\x1b\u202e]|{TOKEN}", text)
    assert not re.search(r"[@<>&]|://|www\.", json.dumps(payload))
    assert all(block["text"]["verbatim"] for block in payload["blocks"])


def test_a_long_section_fits_slacks_blocks():
    blocks = as_payload(Message("Title", "Lead", [Section("New", ["x" * 700] * 7)]))["blocks"]
    assert max(len(block["text"]["text"]) for block in blocks) <= 3000
    assert json.dumps(blocks).count("x" * 700) == 7


def test_the_digest_goes_once_a_week_across_restarts_and_only_for_the_chosen_repos(tick, chat, tmp_path, caplog):
    repo_with_past(tmp_path, "payroll")
    caplog.set_level(logging.DEBUG)
    assert [tick(), tick(WEEK), tick(WEEK), tick(5 * WEEK), tick(5 * WEEK)] == [0, 1, 1, 2, 2]
    text = chat.posts[0]["text"]
    assert "in 1 repo: 1 new" in text
    assert "`\uff20acme/web`" in text
    assert text.endswith("<https://archivist.example.com/team>")
    assert "payroll" not in json.dumps(chat.posts)
    assert HOOK_KEY not in caplog.text


@pytest.mark.parametrize(("status", "total"), [(429, 2), (404, 2), (302, 2), (504, 1), (None, 1)])
def test_only_what_was_certainly_refused_is_sent_again(tick, chat, home, status, total):
    chat.status = status
    assert [tick(WEEK), tick(WEEK)] == [1, 1]
    assert HOOK_KEY not in settings.load(home / "archivist").attempts["digest"].cause
    chat.status = 200
    assert [tick(WEEK + timedelta(minutes=minutes)) for minutes in (16, 32)] == [total, total]


def test_a_server_that_stops_while_it_posts_does_not_post_again(tick, chat, home):
    file, saved = home / "archivist" / settings.FILE, []
    chat.on_post = lambda: saved.append(file.read_bytes())
    tick(WEEK)
    file.write_bytes(saved[0])
    assert tick(WEEK + timedelta(minutes=16)) == 1


def test_a_digest_is_dropped_if_it_was_turned_off_while_being_made(tick, home, monkeypatch):
    def make_slowly(*_):
        with settings.editing(home / "archivist") as chosen:
            chosen.address = ""
        return Message("Title", "Lead")

    monkeypatch.setattr(posting, "served_digest", make_slowly)
    assert tick(WEEK) == 0


def test_a_note_tells_of_new_proposals_once_and_quotes_none(tick, chat, shop, tmp_path, home):
    with settings.editing(home / "archivist") as chosen:
        chosen.covered["digest"] += WEEK
    write(shop, {"CLAUDE.local.md": "# Mine\n\n- Use port 4100\n"})
    proposals.propose(repo_with_past(tmp_path, "payroll"), parse_batch("[ADD] Rules → Pay monthly"), "an agent")
    proposals.propose(shop, parse_batch("[ADD] Mine → Use port 4200\n  file: CLAUDE.local.md"), "an agent")
    assert tick() == 0
    proposals.propose(shop, parse_batch("[ADD] Rules → Tell @channel"), "an agent")
    assert [tick(), tick(), tick(timedelta(hours=2))] == [1, 1, 1]
    assert chat.posts[0]["text"] == "1 proposal waits for review, in `shop`.\n\n<https://archivist.example.com/>"
    with settings.editing(home / "archivist") as chosen:
        chosen.covered["note"] -= timedelta(seconds=1)  # As if the proposal had come after that note.
    assert [tick(timedelta(minutes=30)), tick(timedelta(hours=2))] == [1, 2]


@pytest.mark.parametrize(
    "address", ["", "example.com/a", "http://example.com/a", "file:///a", "https://", "https://a/ b"]
)
def test_a_bad_address_is_refused(address):
    with pytest.raises(BadInputError):
        webhook.check_address(address)


def test_a_webhook_that_is_down_was_certainly_not_posted_to():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        assert webhook.post(f"http://127.0.0.1:{closed.getsockname()[1]}/", {}).fate is webhook.Fate.REFUSED


def test_damaged_settings_are_kept_and_never_quoted(tick, home, chat):
    write(home / "archivist", {settings.FILE: f'{{"address": ["{chat.address}"]}}'})
    with pytest.raises(UnreadableError) as raised:
        tick(WEEK)
    assert HOOK_KEY not in str(raised.value)
    assert HOOK_KEY in read(home / "archivist", settings.FILE)


def test_a_running_server_posts_what_an_admin_set_up_and_never_shows_the_address(shop, home, chat, monkeypatch):
    monkeypatch.setattr(posting, "_TICK_SECONDS", 0.02)
    form = {"address": chat.address, "repo": repo_key(shop), "with_notes": "true"}
    with TestClient(create_app(Workspace([shop], home / "archivist")), base_url="http://localhost") as client:
        assert client.post("/team/digest/now").status_code == 422
        for wrong in ({"repo": []}, {"repo": "nothing"}, {"hour": "24"}, {"address": f"ftp://a/{HOOK_KEY}"}):
            answer = client.post("/team/digest", data=form | wrong)
            assert answer.is_client_error
            assert HOOK_KEY not in answer.text
        assert client.post("/team/digest", data=form).is_success
        assert client.post("/team/digest", data=form | {"address": "", "weekday": "3"}).is_success
        proposals.propose(shop, parse_batch("[ADD] Rules → Count the till"), "an agent")
        assert "1 proposal waits" in eventually(lambda: chat.posts)[0]["text"]
        chat.status = 404
        assert "It was not posted. The webhook answered with status 404." in client.post("/team/digest/now").text
        page = client.get("/team/digest").text
        assert "status 404" in page
        assert HOOK_KEY not in page
        assert len(chat.posts) == 2
        client.post("/team/digest/off")
    assert HOOK_KEY not in read(home / "archivist", settings.FILE)


def test_the_demo_posts_nothing(shop, home, chat):
    client = TestClient(create_app(Workspace([shop], home), Options(is_demo=True)), base_url="http://localhost")
    assert client.post("/team/digest", data={"address": chat.address, "repo": repo_key(shop)}).status_code == 403
