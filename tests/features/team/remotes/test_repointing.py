"""A branch that is renamed, a repo that moves, and repos of one name."""

import pytest

from archivist.base.errors import BadInputError, GitError, RefusedError
from archivist.features.team.remotes.records import Mode, Stage
from archivist.inbox import log
from tests.git_http import bare_copy, serving_git
from tests.server import eventually
from tests.support import RULES, git, read
from tests.team_support import add_person, sign_in

PNPM = "[MOD] Tooling: Install with npm → Install with pnpm"
BLACK = "[ADD] Tooling → Format with black"
BOTH = RULES.replace("npm", "pnpm") + "- Format with black\n"


@pytest.mark.parametrize("name", ["trunk", "main/next"])
def test_a_renamed_branch_is_said_and_following_it_keeps_everything(team, name):
    landed = team.add().accept(PNPM)
    team.sync()
    git(team.bare, "branch", "-m", "main", name)
    waiting = team.accept(BLACK)
    team.keeper.sync()
    assert "has no branch named main" in team.keeper.error
    assert team.keeper.new_default == name
    team.remotes.repoint(team.key, "", name)
    team.start().sync()
    assert [record.change for record in log.recent(team.root, 5)] == [waiting, landed]
    assert {team.keeper.fate_of(change).branch for change in (landed, waiting)} == {name}
    assert (team.text(name), read(team.root), team.keeper.new_default) == (BOTH, BOTH, "")


def test_a_new_default_is_said_once_and_only_where_the_old_one_was_followed(team):
    git(team.bare, "branch", "release")
    git(team.bare, "branch", "next")
    release = team.remotes.get(team.add(branch="release").key)
    team.add()
    git(team.bare, "symbolic-ref", "HEAD", "refs/heads/next")
    for keeper in (release, team.keeper):
        keeper.fetch_now()
        keeper.sync()
    assert (release.new_default, team.start().keeper.new_default) == ("", "next")
    team.remotes.repoint(team.key, "", "main")
    team.start().sync()
    assert team.keeper.new_default == ""


def test_a_moved_repo_keeps_its_key_and_its_review_branch_and_frees_its_old_url(team, tmp_path):
    change, key, old = team.add(Mode.REVIEW).accept(PNPM), team.key, team.bare
    team.sync()
    team.bare = old.rename(tmp_path / "renamed.git")
    team.accept(BLACK)
    team.remotes.repoint(key, str(team.bare), "")
    team.start().sync()
    assert (team.text("archivist/main-1"), team.stage(change)) == (BOTH, Stage.IN_REVIEW)
    assert (team.remotes.keys_for(str(team.bare)), team.workspace.get(key).name) == ([key], "renamed")
    with pytest.raises(BadInputError, match="already in the list"):
        team.add()
    team.workspace.remove(key)
    git(tmp_path, "clone", "--bare", str(team.laptop), str(old))
    assert team.add(url=str(old)).key != key
    assert team.add().key == key


def test_a_mistake_changes_nothing(team, make_repo, tmp_path):
    git(team.bare, "branch", "release")
    team.add(branch="release").add()
    before = team.keeper.remote
    other = make_repo({"AGENTS.md": "# Other\n"}, name="other")
    stranger = str(bare_copy(other, tmp_path / "other.git"))
    for url, branch, error, words in [
        ("", "absent", GitError, "branch named absent"),
        ("", "release", BadInputError, "already in the list"),
        (str(tmp_path / "nowhere"), "", GitError, "could not be"),
        (stranger, "", RefusedError, "shares no history"),
    ]:
        with pytest.raises(error, match=words):
            team.remotes.repoint(team.key, url, branch)
    assert team.start().keeper.remote == before
    team.remotes.repoint(team.key, stranger, "", unrelated=True)
    team.sync()
    assert read(team.root) == "# Other\n"


def test_credentials_follow_a_move_only_on_their_own_host(team, tmp_path):
    login = ("deploy", "s3cret")
    with serving_git(tmp_path, login) as first, serving_git(tmp_path, login) as second, serving_git(tmp_path) as third:
        team.add(url=first.url("project.git"), username=login[0], password=login[1])
        team.bare.rename(tmp_path / "moved.git")
        team.remotes.repoint(team.key, first.url("moved.git"), "")
        with pytest.raises(GitError, match="Check the user name"):
            team.remotes.repoint(team.key, second.url("moved.git"), "")
        team.remotes.repoint(team.key, second.url("moved.git"), "", *login)
        team.sync()
        team.remotes.repoint(team.key, third.url("moved.git"), "")
        assert not team.keeper.has_credentials


def test_an_admin_is_told_and_warned_and_roles_survive(team, serve):
    team.add().accept(BLACK)
    add_person(team.home, "admin", admin=True)
    add_person(team.home, "reviewer", "reviewer", team.key)
    git(team.bare, "branch", "-m", "main", "trunk")
    client, repo = serve("--auth", "--allow-local-remotes").client, f"/repos/{team.key}"
    sign_in(client, "reviewer")
    assert client.post(f"{repo}/remote/address", data={"branch": "trunk"}).status_code == 403
    client.cookies.clear()
    sign_in(client, "admin")
    eventually(lambda: "Follow trunk" in client.get("/").text)
    assert "1 accepted change has not been pushed" in client.get(repo).text
    assert "has not been pushed" in client.post(f"{repo}/remove").text
    assert "follows trunk" in client.post(f"{repo}/remote/address", data={"branch": "trunk"}).text
    client.cookies.clear()
    sign_in(client, "reviewer")
    eventually(lambda: "On trunk as" in client.get("/history").text)


def test_repos_of_one_name_are_told_apart_only_for_those_who_see_both(team, serve, tmp_path):
    shop, bank = (tmp_path / owner / "app.git" for owner in ("shop", "bank"))
    for bare in (shop, bank):
        git(tmp_path, "clone", "--bare", str(team.laptop), str(bare))
    git(shop, "branch", "release")
    main, release, other = (
        team.add(url=str(url), branch=branch).key for url, branch in ((shop, ""), (shop, "release"), (bank, ""))
    )
    seen = {
        "one": {main: "app"},
        "two": {other: "bank/app", release: "shop/app"},
        "all": {other: "bank/app", main: "shop/app (main)", release: "shop/app (release)"},
    }
    for person, names in seen.items():
        for key in names:
            add_person(team.home, person, "viewer", key)
    client = serve("--auth", "--allow-local-remotes").client
    for person, names in seen.items():
        client.cookies.clear()
        sign_in(client, person)
        for key, name in names.items():
            assert f'href="/repos/{key}" data-key="o">{name}</a>' in client.get("/repos").text
            assert f"<title>{name} " in client.get(f"/repos/{key}").text
