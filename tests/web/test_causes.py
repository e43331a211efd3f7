"""Findings by cause: their pages, what one Accept takes, the terminal and the JSON."""

import json
import re

import pytest

from archivist.review.queue import repo_key
from tests.server import eventually
from tests.support import commit, git, read, write
from tests.team_support import add_person, sign_in

RULES = "# Rules\n\n- Carts live in `src/cart.py`.\n- Taxes live in `src/tax.py`.\n"


@pytest.fixture
def repo(make_repo):
    skill = "---\nname: pay\ndescription: Take a payment.\n---\n\nStart in `src/cart.py`.\n"
    files = {"src/cart.py": "cart = 1\n", "src/tax.py": "tax = 2\n", ".agents/skills/pay/SKILL.md": skill}
    root = make_repo({"AGENTS.md": RULES, **files})
    git(root, "mv", "src", "lib")
    commit(root, "Call it lib")
    return root


def fixes_on(client):
    return eventually(lambda: re.findall(r'name="fixes" value="(.*?)"', client.get("/findings").text))[0]


def test_a_fix_that_has_changed_since_it_was_shown_is_skipped(serve, repo):
    client = serve(repo).client
    shown = fixes_on(client)
    git(repo, "mv", "lib/tax.py", "lib/duty.py")
    report = client.post("/causes/fix", data={"fixes": shown}).text
    assert "Fixed 2 findings. Skipped 1." in report
    assert read(repo) == RULES.replace("src/cart", "lib/cart")
    assert "Fixed 2 findings caused by" in client.get("/history").text


def test_where_a_second_reviewer_is_required_the_fixes_are_proposed(serve, repo, home):
    write(repo, {"archivist.toml": "[review]\nrequire_second_reviewer = true\n"})
    add_person(home / "archivist", "reviewer", "reviewer", repo)
    client = serve("--auth", repo).client
    client.headers.pop("Authorization", None)
    sign_in(client, "reviewer")
    report = client.post("/causes/fix", data={"fixes": fixes_on(client)}).text
    assert "Proposed fixes for 3 findings." in report
    assert "another reviewer must accept it" in client.get("/").text
    assert read(repo) == RULES


def test_pages_keep_a_cause_whole_and_miss_no_finding(serve, make_repo):
    sizes = {"a": 20, "b": 20, "c": 105, "d": 1}
    paths = [f"{folder}/part{number}.py" for folder, size in sizes.items() for number in range(size)]
    rules = "".join(f"- See `{path}`.\n" for path in paths)
    root = make_repo({"AGENTS.md": rules, **{path: f"name = {path!r}\n" for path in paths}})
    for folder in sizes:
        git(root, "mv", folder, f"new-{folder}")
        commit(root, f"Move {folder}")
    client = serve(root).client
    query = {"repo": repo_key(root), "rule": "stale-path"}
    eventually(lambda: "146 found" in client.get("/findings", params=query).text)
    pages = [client.get("/findings", params={**query, "page": page}).text for page in (1, 2, 3, 4)]
    ids = [re.findall(r'<article class="card finding" id="(.*?)"', page) for page in pages]
    assert [len(some) for some in ids] == [40, 100, 6, 0]
    assert len({one for some in ids for one in some}) == 146
    assert ["page=" + str(number) in page for number, page in enumerate(pages, 2)] == [True, True, False, False]


def test_the_terminal_names_a_cause_once_and_starts_with_what_is_always_loaded(cli, repo):
    lines = cli("audit", repo, status=1).stdout.splitlines()
    assert re.fullmatch(r"[0-9a-f]{7} “Call it lib” \([-\d]+\) broke 3 lines:", lines[0])
    places = [line.partition(": ")[0] for line in lines if "stale-path" in line]
    assert places == ["AGENTS.md:3", "AGENTS.md:4", ".agents/skills/pay/SKILL.md:6"]


def test_the_json_gives_each_finding_its_cause(cli, repo):
    write(repo, {"AGENTS.md": f"{RULES}- Taxes are in `lib/tax.py`.\n- Mock the queue.\n- Never mock the queue.\n"})
    moved, date = git(repo, "log", "-1", "--format=%H %as").split()
    commit(repo)
    (repo / "lib/tax.py").unlink()
    findings = json.loads(cli("audit", repo, "--format", "json", status=1).stdout)["findings"]
    causes = {
        one["line"]: one["cause"] for one in findings if (one["path"], one["rule"]) == ("AGENTS.md", "stale-path")
    }
    assert causes[3] == {"commit": moved, "date": date}
    assert causes[5] == {"commit": None, "date": None}
    assert next(one["cause"] for one in findings if one["rule"] == "conflict") is None


def test_a_proposed_fix_of_several_entries_is_one_card(serve, repo, home):
    write(repo, {"archivist.toml": "[review]\nrequire_second_reviewer = true\n"})
    write(repo, {"AGENTS.md": RULES + "- Add discounts in `src/cart.py`.\n"})
    add_person(home / "archivist", "reviewer", "reviewer", repo)
    client = serve("--auth", repo).client
    client.headers.pop("Authorization", None)
    sign_in(client, "reviewer")
    client.post("/causes/fix", data={"fixes": fixes_on(client)})
    inbox = client.get("/").text
    assert (inbox.count("another reviewer must accept it"), inbox.count("2 entries together")) == (3, 1)


def test_the_json_lists_a_skill_after_the_instructions_of_a_folder(cli, repo):
    git(repo, "reset", "--hard", "HEAD~")
    write(repo, {"api/AGENTS.md": "- Prices come from `src/cart.py`.\n"})
    commit(repo)
    git(repo, "mv", "src", "lib")
    commit(repo)
    findings = json.loads(cli("audit", repo, "--json", status=1).stdout)["findings"]
    assert [one["path"] for one in findings] == [
        "AGENTS.md",
        "AGENTS.md",
        "api/AGENTS.md",
        ".agents/skills/pay/SKILL.md",
    ]
