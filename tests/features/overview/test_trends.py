import re
from datetime import date

from archivist.audit.since import past
from archivist.features.overview import commands
from archivist.features.overview.rows import Row
from archivist.features.overview.trends import keeping
from archivist.features.overview.trends.measuring import pasts_within
from archivist.features.overview.trends.series import NOT_BEGUN, UNKNOWN, Figures, past_weeks, trend_of
from archivist.live.repos import Workspace
from archivist.review.queue import repo_key
from tests.features.overview.weeks import commit_at, repo_with_past
from tests.server import eventually
from tests.support import RULES, git, snapshot
from tests.team_support import add_person, sign_in

NONE_YET = ["no commits yet"] * 6


def readings(page, title="Warnings"):
    """As a screen reader hears the chart."""
    return re.findall(r": ([^.]+)\.", re.search(rf'aria-label="{title}, by week\.([^"]+)"', page)[1])


def settled(client, address="/team/trends"):
    return eventually(lambda: 'id="unmeasured"' not in (page := client.get(address).text) and page)


def audited_rows(workspace):
    for state in workspace.repos:
        workspace.audited(state.key)
    return [*map(Row, workspace.repos)]


def test_a_week_is_past_only_once_its_sunday_is_over():
    assert past_weeks(date(2025, 1, 5))[-2:] == [date(2024, 12, 22), date(2024, 12, 29)]
    assert past_weeks(date(2025, 1, 6))[-1] == date(2025, 1, 5)


def test_the_export_draws_past_weeks_from_git_and_leaves_no_trace(cli, tmp_path, monkeypatch):
    root = repo_with_past(tmp_path)
    before = snapshot(root)
    page = cli("export", root).stdout
    assert readings(page) == [*NONE_YET, "0", "0", "2", "2", "2", "2"]
    assert re.search(r"Up 2 since \d+ \w+\.", page)
    *_, then, now = map(int, readings(page, "Always-loaded tokens")[6:])
    assert then > now > 0
    assert snapshot(root) == before
    monkeypatch.delattr(past, "audit_at")  # Only the cache is left.
    assert readings(cli("export", root).stdout) == readings(page)


def test_an_export_leaves_private_warnings_out_of_past_weeks_as_it_does_now(cli, make_repo):
    root = make_repo({"AGENTS.md": RULES, "CLAUDE.local.md": "- Feed the zebra daily\n" * 2}, with_git=False)
    git(root, "init", "--quiet")
    commit_at(root, 100)
    assert "Left out as private: 1 file and" in (page := cli("export", root).stdout)
    assert readings(page) == readings(page)[-1:] * 12
    assert "The same as on" in cli("export", "digest", root).stdout.partition("Warnings by week")[2].splitlines()[0]


def test_weeks_that_git_cannot_give_are_not_known(cli, tmp_path, make_repo):
    git(tmp_path, "clone", "--quiet", "--depth=1", repo_with_past(tmp_path).as_uri(), "shallow")
    for root in (tmp_path / "shallow", make_repo({"AGENTS.md": RULES}, with_git=False)):
        page = cli("export", root).stdout
        assert readings(page)[:-1] == readings(page, "Always-loaded tokens")[:-1] == ["not known"] * 11
        assert "A question mark is a week that is not known" in page


def test_an_export_out_of_time_says_so_and_can_be_told_to_wait(cli, tmp_path, monkeypatch):
    root = repo_with_past(tmp_path)
    monkeypatch.setattr(commands, "_PATIENCE_SECONDS", -1)
    hurried = cli("export", root)
    assert "not known" in readings(hurried.stdout)
    assert "--all-weeks" in hurried.stderr
    assert "not known" not in readings(cli("export", root, "--all-weeks").stdout)


def test_a_total_that_lacks_a_repo_says_so_and_a_newcomer_is_not_growth(folder_of):
    rows = audited_rows(folder_of(old=RULES, young=RULES + "- Rebase before merging\n", lost=RULES))
    old, young, lost = (next(row.key for row in rows if row.repo.name == name) for name in ("old", "young", "lost"))
    weeks = past_weeks()
    pasts = {old: dict.fromkeys(weeks, Figures(4)), young: dict.fromkeys(weeks, NOT_BEGUN), lost: {weeks[0]: UNKNOWN}}
    trend = trend_of(rows, pasts)
    assert [point.reading for point in trend.warnings.points] == ["at least 4"] * 11 + ["1"]
    assert re.fullmatch(r"Down 4 since .*, in the 1 of 3 repos that can be compared\.", trend.warnings.change)
    assert ({point.reading for point in trend.tokens.points}, trend.tokens.change) == ({"not known"}, "")


def test_a_bug_in_one_audit_or_a_dead_worker_leaves_weeks_not_known(tmp_path, home, monkeypatch):
    root = repo_with_past(tmp_path)
    monkeypatch.setattr(past, "audit_at", lambda *_: 1 / 0)
    assert [*pasts_within(60, {"shop": root})["shop"].values()] == [NOT_BEGUN] * 6 + [UNKNOWN] * 5
    monkeypatch.setattr(keeping, "messages_from", lambda work: (nothing for nothing in ()))
    workspace = Workspace([root], home)
    audited_rows(workspace)
    (weeks,) = keeping.PastKeeper().pasts(workspace, workspace.repos, 60).values()
    assert [*weeks.values()] == [UNKNOWN] * 11


def test_totals_cover_only_the_repos_that_the_viewer_can_see(serve, tmp_path, home):
    shop, hidden = (repo_with_past(tmp_path, name) for name in ("shop", "payroll"))
    add_person(home / "archivist", "admin", admin=True)
    add_person(home / "archivist", "viewer", "viewer", shop)
    client = serve("--auth", shop.parent).client
    assert readings(settled(sign_in(client, "admin")))[-5:] == ["0", "4", "4", "4", "4"]
    assert readings(settled(client, f"/team/trends?repo={repo_key(shop)}"))[-1] == "2"
    assert "No repo matches" in client.get("/team/trends?q=nothing").text
    assert client.get("/team/trends?agent=nobody").status_code == 422

    sign_in(client, "viewer")
    for address in ("/team/trends", "/team/export/audit"):
        page = client.get(address).text
        assert readings(page) == [*NONE_YET, "0", "0", "2", "2", "2", "2"]
        assert "payroll" not in page
    digest = client.get("/team/digest.md").text
    assert "in 1 repo: 1 new, 1 fixed, 1 still open" in digest
    assert "payroll" not in digest
    assert client.get(f"/team/trends?repo={repo_key(hidden)}").status_code == 404


def test_the_past_follows_a_clone_that_is_deepened(serve, tmp_path):
    git(tmp_path, "clone", "--quiet", "--depth=1", repo_with_past(tmp_path).as_uri(), "shallow")
    client = serve(tmp_path / "shallow").client
    assert readings(settled(client))[-2] == "not known"
    git(tmp_path / "shallow", "fetch", "--quiet", "--unshallow")
    eventually(lambda: readings(client.get("/team/trends").text)[-2] == "2")
