import time
from dataclasses import replace

import pytest

from archivist.features.forges.api import DeniedError, ForgeError, RateLimitError, UnavailableError
from archivist.features.forges.dialects import State
from archivist.features.forges.forge import candidates, find_forge
from tests.features.forges.standins import DROPPED, LOST, STRANGER, TOKEN, GitHubStandIn, serving

MARKER = "<!-- ours -->"


def forge_at(standin, pauses=(1, 2), **changes):
    forge = find_forge(f"{standin.url}/team/app.git", TOKEN)
    standin.requests.clear()
    return replace(forge, api=replace(forge.api, pauses=pauses, **changes))


def bodies(standin):
    return [comment["body"] for comment in standin.comments]


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://github.com/team/app.git", ["https://api.github.com team/app"]),
        ("https://corp.ghe.com/team/app", ["https://api.corp.ghe.com team/app"]),
        ("https://gitlab.com/a/b/app.git/", ["https://gitlab.com/api/v4 a/b/app"]),
        ("https://example.com/app.git", []),
        ("https://bitbucket.org/team/app.git", []),
        ("https://example.com/scm/team/app.git", []),
        ("https://dev.azure.com/corp/team/_git/app", []),
        (
            "https://github.com.example.com:8443/git/team/app",
            [
                "https://github.com.example.com:8443/git/api/v1 team/app",
                "https://github.com.example.com:8443/api/v4 git/team/app",
                "https://github.com.example.com:8443/git/api/v4 team/app",
                "https://github.com.example.com:8443/git/api/v3 team/app",
            ],
        ),
    ],
)
def test_the_api_is_sought_only_on_the_repos_own_host(url, expected):
    assert [f"{one.api.url} {one.name}" for one in candidates(url, TOKEN)] == expected


def test_a_plain_git_host_is_no_forge_but_a_wrong_token_or_an_outage_is_said(standin):
    url = f"{standin.url}/team/app.git"
    standin.faults = [("GET", (401, "Who are you?")), ("GET", (200, "<html>")), ("GET", (404, ""))]
    assert find_forge(url, TOKEN) is None
    with pytest.raises(DeniedError, match="wrong, expired or revoked"):
        find_forge(url, "expired")
    standin.faults = [("GET", (503, ""))] * 3
    with pytest.raises(UnavailableError, match="503"):
        find_forge(url, TOKEN)


def test_a_pull_request_is_opened_once_described_and_followed(standin):
    forge = forge_at(standin)
    standin.add_pull("topic", is_fork=True), standin.add_pull("topic", state="closed")
    opened = forge.open_pull("topic", "main", "Title", "One")
    assert (opened.number, opened.state, opened.body) == (3, State.OPEN, "One")
    assert forge.open_pull("topic", "main", "Title", "Other") == opened
    forge.describe_pull(3, "Two\r\n三")
    assert forge.pull(3).body == "Two\n三"
    standin.pulls[2]["state"] = "merged"
    assert [*map(forge.state_of, (2, 3, 4))] == [State.CLOSED, State.MERGED, State.CLOSED]
    with pytest.raises(ForgeError, match="may see this repo"):
        replace(forge, name="team/other").state_of(3)


def test_a_lost_answer_or_a_quicker_colleague_makes_no_second_pull_request(standin):
    forge = forge_at(standin, pauses=())
    standin.faults = [("POST", LOST), ("POST", lambda: standin.add_pull("two")), ("POST", DROPPED)]
    assert [forge.open_pull(head, "main", "Title", "").number for head in ("one", "two")] == [1, 2]
    with pytest.raises(UnavailableError):
        forge.open_pull("three", "main", "Title", "")
    assert len(standin.pulls) == 2


def test_a_refusal_is_explained_without_the_token(standin):
    forge = forge_at(standin)
    standin.faults = [("POST", (422, {"message": [f"No, {TOKEN}\x1b[2J"], "errors": [{"message": "No commits"}]}))]
    with pytest.raises(ForgeError) as caught:
        forge.open_pull("topic", "main", "Title", "")
    assert str(caught.value).endswith("answered 422: No, [token]⟨U+001B⟩[2J; No commits.")
    assert TOKEN not in repr(forge)
    standin.may_write = False
    with pytest.raises(DeniedError):
        forge.open_pull("topic", "main", "Title", "")
    with pytest.raises(ForgeError, match="Copy it again"):
        forge_at(standin, token="two\nlines").pull(1)


def test_one_comment_is_kept_among_many_and_a_strangers_is_left_alone(standin):
    forge = forge_at(standin)
    standin.add_comment(f"{MARKER}\nMine", STRANGER)
    for number in range(300):
        standin.add_comment("Chat", STRANGER)
        if number == 150:
            assert not forge.keep_comment(1, MARKER, "Nothing", may_post=False)
            forge.keep_comment(1, MARKER, "One")
    forge.keep_comment(1, MARKER, "One")
    assert forge.keep_comment(1, MARKER, "Two", may_post=False)
    assert [body for body in bodies(standin) if body != "Chat"] == [f"{MARKER}\nMine", f"{MARKER}\nTwo"]
    assert len(standin.writes) == 2


def test_a_workflows_token_knows_its_comment_from_a_persons(github):
    github.is_workflow = True
    github.add_comment(f"{MARKER}\nMine", STRANGER)
    for text in ("One", "Two"):
        forge_at(github).keep_comment(1, MARKER, text)
    assert bodies(github) == [f"{MARKER}\nMine", f"{MARKER}\nTwo"]


@pytest.mark.parametrize("faults", [[LOST], [DROPPED], [(502, "Bad gateway"), LOST], [DROPPED, DROPPED]])
def test_a_comment_is_posted_once_whatever_becomes_of_the_answer(standin, faults):
    forge = forge_at(standin)
    standin.faults = [("GET", DROPPED), *(("POST", fault) for fault in faults)]
    forge.keep_comment(1, MARKER, "One")
    assert bodies(standin) == [f"{MARKER}\nOne"]
    assert "DELETE" not in standin.writes


def test_two_jobs_that_post_at_once_leave_one_comment(standin):
    forge = forge_at(standin)
    standin.faults = [("POST", lambda: standin.add_comment(f"{MARKER}\nOther job"))]
    forge.keep_comment(1, MARKER, "One")
    assert bodies(standin) == [f"{MARKER}\nOne"]


def test_a_short_rate_limit_is_waited_out_and_a_long_one_is_not(github, pauses):
    forge = forge_at(github)
    github.faults = [("POST", (429, "", {"Retry-After": "7"})), ("POST", (403, {"message": "A secondary rate limit"}))]
    forge.keep_comment(1, MARKER, "One")
    assert (pauses, len(github.comments)) == ([7, 60], 1)
    spent = {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(int(time.time()) + 99_999)}
    github.faults = [("GET", (403, {}, spent))]
    with pytest.raises(RateLimitError) as caught:
        forge.pull(1)
    assert (caught.value.seconds, pauses) == (3600, [7, 60])


def test_the_token_follows_no_redirect_link_or_proxy_to_another_host(github, monkeypatch):
    with serving(GitHubStandIn()) as elsewhere:
        monkeypatch.setenv("http_proxy", elsewhere.url)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        forge, github.next_site = forge_at(github), elsewhere.url
        for _ in range(101):
            github.add_comment("Chat")
        assert forge.keep_comment(1, MARKER, "One")
        github.add_pull("topic")
        github.faults = [("GET", (301, "", {"Location": "/api/v3/repos/team/app/pulls/1"}))]
        assert forge.pull(5).number == 1
        for faults in ([("GET", (307, "", {"Location": elsewhere.url}))], [("GET", (302, "", {"Location": "/"}))] * 4):
            github.faults = faults
            with pytest.raises(ForgeError, match="redirect"):
                forge.pull(1)
        assert elsewhere.requests == []


@pytest.mark.parametrize("data", ["<html>", [], {"number": 1}, {"html_url": "javascript:alert(1)"}])
def test_an_answer_of_the_wrong_shape_is_an_error(github, data):
    forge = forge_at(github)
    data = github.pull_json(github.add_pull("topic")) | data if "html_url" in data else data
    github.faults = [("GET", (200, data)), ("GET", (200, {}))]
    with pytest.raises(UnavailableError, match="not as a forge does"):
        forge.pull(1)
    with pytest.raises(UnavailableError, match="not as a forge does"):
        forge.find_pull("topic", "main")


def test_a_pull_request_can_move_to_another_base_and_be_closed(standin):
    standin.add_pull("ours", body="Kept")
    forge = forge_at(standin)
    forge.retarget_pull(1, "trunk")
    assert forge.find_pull("ours", "trunk").body == "Kept"
    forge.close_pull(1)
    assert forge.state_of(1) is State.CLOSED
