import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest
import yaml

from archivist.features.forges.comment import MARKER
from tests.features.forges.standins import TOKEN, GitLabStandIn, serving
from tests.support import ARCHIVIST, commit, git, write

CHECKOUT = Path(__file__).resolve().parents[3]
MEMORY = "# Rules\n\n- The cart is in `src/cart.py`, ask @core about #12.\n- Never push to main.\n"
AUDIT = ("audit", "--since", "main", "--comment")


@pytest.fixture
def branch(make_repo, monkeypatch):
    root = make_repo({"AGENTS.md": MEMORY, "src/cart.py": "items = []\n", ".gitignore": "CLAUDE.local.md\n"})
    git(root, "checkout", "--quiet", "-b", "topic")
    monkeypatch.chdir(root)
    return root


@pytest.fixture
def job(monkeypatch, tmp_path):
    """Sets the variables of a job for pull request 1, and returns the file of its summary."""

    def start(api, repo="team/app", token=TOKEN):
        write(tmp_path, {"event.json": json.dumps({"pull_request": {"number": 1}})})
        actions = {"API_URL": api, "REPOSITORY": repo, "TOKEN": token}
        actions |= {"EVENT_PATH": tmp_path / "event.json", "STEP_SUMMARY": tmp_path / "summary.md"}
        gitlab = {"CI_API_V4_URL": api, "CI_MERGE_REQUEST_PROJECT_ID": 42, "CI_MERGE_REQUEST_IID": 1}
        variables = {f"GITHUB_{name}": value for name, value in actions.items()}
        for name, value in (gitlab | {"ARCHIVIST_FORGE_TOKEN": token} if api.endswith("v4") else variables).items():
            monkeypatch.setenv(name, str(value))
        return tmp_path / "summary.md"

    return start


def break_memory(root):
    git(root, "mv", "src/cart.py", "src/basket.py")
    commit(root, "Rename the cart for @everyone")


def test_one_comment_follows_the_branch_from_broken_to_mended(cli, branch, job, standin):
    job(standin.url + standin.root)
    cli(*AUDIT)
    assert standin.writes == []

    break_memory(branch)
    write(branch, {"CLAUDE.local.md": "- My diary is about `src/cart.py`.\n"})
    cli(*AUDIT, status=1), cli(*AUDIT, status=1)
    (comment,) = standin.comments
    assert comment["body"].startswith(f"{MARKER}\n### Archivist: this branch brings 1 finding into")
    assert (
        "```diff\n@@ AGENTS.md:3 @@\n-- The cart is in `src/cart.py`, ask @core about #12.\n+- The" in comment["body"]
    )
    assert "@" not in re.sub(r"(?s)```.*?```|`[^`]*`", "", comment["body"])
    assert not re.search("diary|CLAUDE.local", comment["body"])
    assert standin.writes == ["POST"]

    (branch / "CLAUDE.local.md").unlink()
    write(branch, {"AGENTS.md": MEMORY.replace("cart.py", "basket.py").replace("- Never push to main.\n", "")})
    cli(*AUDIT)
    assert re.search(r"\| Codex \| \d+ \(-\d+\) \| 1 removed, 1 reworded \|", comment["body"])
    assert "Removed:\n- `AGENTS.md:4` Never push to main." in comment["body"]

    cli("audit", "--since", "nowhere", "--comment", status=2)
    assert "could not run in full" in comment["body"]
    git(branch, "reset", "--quiet", "--hard", "main")
    cli(*AUDIT)
    assert standin.comments == [comment]
    assert comment["body"] == f"{MARKER}\n### Archivist: this branch breaks nothing in agents' memory"


@pytest.mark.parametrize(
    ("trouble", "said"),
    [("fork", "403"), ("expired", "expired"), ("none", "no token"), ("down", "503"), ("push", "not run for a pull")],
)
def test_without_a_comment_there_are_annotations_and_a_summary(cli, branch, job, github, tmp_path, trouble, said):
    summary = job(github.url + github.root, token={"expired": "an-old-token", "none": ""}.get(trouble, TOKEN))
    github.may_write = trouble != "fork"
    github.faults = [("GET", (503, ""))] * 3 if trouble == "down" else []
    if trouble == "push":
        write(tmp_path, {"event.json": "{}"})
    break_memory(branch)
    done = cli(*AUDIT, "--fail-on", "never")
    assert said in done.stderr
    assert "::warning file=AGENTS.md,line=3" in done.stdout
    assert "```diff" in summary.read_text()
    assert github.comments == []
    assert not re.search(f"{TOKEN}|an-old-token", done.output)


def test_no_commit_is_blamed_for_a_finding_that_has_no_cause(cli, branch, job, github):
    job(github.url + github.root)
    break_memory(branch)
    write(branch, {"AGENTS.md": f"{MEMORY}- Never push to main.\n"})
    commit(branch)
    cli(*AUDIT, "--hints", status=1)
    blamed, _, others = github.comments[0]["body"].partition("#### Other findings")
    assert ("Broken by" in blamed, "`duplicate`" in blamed, "`duplicate`" in others) == (True, False, True)


def test_json_stays_json_when_neither_comment_nor_summary_can_be_written(cli, branch, job, github):
    job(github.url + github.root).mkdir()
    github.may_write = False
    break_memory(branch)
    done = cli(*AUDIT, "--json", status=1)
    assert len(json.loads(done.stdout)["findings"]) == 1
    assert "summary cannot be written" in done.stderr


def test_a_comment_needs_a_base_and_a_job(cli, branch):
    assert "needs --since" in cli("audit", "--comment", status=2).stderr
    assert "Leave out --owner" in cli(*AUDIT, "--owner", "ann", status=2).stderr
    assert "only in a job" in cli(*AUDIT, status=2).stderr


def test_a_crowd_of_findings_in_several_repos_fits_one_comment(cli, make_repo, job, github):
    job(github.url + github.root)
    files = {f"src/part{number}.py": f"number = {number}\n" for number in range(30)}
    memory = "".join(f"- See `{path}` for {f'{path[4:-3]}x ' * 70}\n" for path in files)
    roots = [make_repo({"AGENTS.md": memory, **files}, name) for name in ("one/app", "two/app", "web")]
    for root in roots:
        git(root, "checkout", "--quiet", "-b", "topic")
        git(root, "mv", "src", "lib")
        commit(root)
    done = cli(*AUDIT, "--select", "stale-path", "--format", "github", *roots, status=1)
    assert done.stdout.startswith("::notice::GitHub shows only 10 annotations")
    (comment,) = github.comments
    assert "90 findings" in comment["body"]
    assert "in `app/AGENTS.md:1`" in comment["body"]
    assert comment["body"].partition("<details>")[0].count("**Warning**") == 5
    assert comment["body"].partition("</details>")[0].count("#### Broken by") <= 3
    assert f"And {90 - comment['body'].count('**Warning**')} more" in comment["body"]
    runs = json.loads(cli("audit", "--select", "stale-path", "--format", "sarif", *roots, status=1).stdout)["runs"]
    assert [run["automationDetails"]["id"] for run in runs] == [
        f"archivist/{x}/" for x in ("one/app", "two/app", "web")
    ]
    assert runs[0]["tool"]["driver"]["rules"][0]["fullDescription"]["text"]


@pytest.mark.slow
def test_the_action_and_the_manuals_gitlab_job_run_as_written(branch, job, github, tmp_path):
    program = tmp_path / "archivist/bin/archivist"
    write(program.parent, {program.name: f'#!/bin/sh\nexec {shlex.join(map(str, ARCHIVIST))} "$@"\n'})
    program.chmod(0o755)
    break_memory(branch)

    def run(script, **variables):
        path = f"{program.parent}{os.pathsep}{os.environ['PATH']}"
        done = subprocess.run(["bash", "-ec", script], env=os.environ | variables | {"PATH": path}, check=False)
        assert done.returncode == 1

    manual = (CHECKOUT / "docs/auditing/ci.md").read_text()
    _, pipeline = map(yaml.safe_load, re.findall(r"(?s)```yaml\n(.*?)```", manual))
    with serving(GitLabStandIn()) as gitlab:
        job(gitlab.url + gitlab.root)
        run(pipeline["memory"]["script"][-1], CI_MERGE_REQUEST_DIFF_BASE_SHA=git(branch, "rev-parse", "main").strip())
        assert len(gitlab.comments) == 1

    action = yaml.safe_load((CHECKOUT / ".github/actions/audit/action.yml").read_text())
    inputs = {name: one["default"] for name, one in action["inputs"].items()} | {"since": "main", "token": TOKEN}
    step = action["runs"]["steps"][-1]
    variables = {name: inputs[re.search(r"inputs\.(\S+)", value)[1]] for name, value in step["env"].items()}
    job(github.url + github.root, token="")
    run(step["run"], RUNNER_TEMP=str(tmp_path), **variables)
    assert len(github.comments) == 1


@pytest.mark.slow
def test_gitea_keeps_one_comment_which_mentions_nobody(cli, branch, job, gitea):
    repo = gitea.add_repo(branch)
    bot, token = gitea.add_person(repo, scopes=["write:issue", "read:user"])
    bystander, _ = gitea.add_person(repo)
    write(branch, {"AGENTS.md": f"{MEMORY}- Tell @{bystander} of `src/cart.py`.\n"})
    commit(branch)
    break_memory(branch)
    git(branch, "push", "--quiet", "origin", "topic")
    gitea.ask("POST", f"/repos/{repo}/pulls", {"head": "topic", "base": "main", "title": "Rename"})
    comments = f"/repos/{repo}/issues/1/comments"
    for text in ("One", f"Over to @{bot}", f"{MARKER}\nAn imitation"):
        gitea.ask("POST", comments, {"body": text})
    job(f"{gitea.url}/api/v1", repo, token)
    assert cli(*AUDIT, status=1).stderr == ""
    *_, posted = gitea.ask("GET", comments)
    assert f"@{bystander}" in posted["body"]
    assert gitea.ask("GET", f"/repos/{repo}/issues?mentioned_by={bystander}") == []
    assert len(gitea.ask("GET", f"/repos/{repo}/issues?mentioned_by={bot}")) == 1
    git(branch, "reset", "--quiet", "--hard", "main")
    cli(*AUDIT)
    *_, imitation, edited = gitea.ask("GET", comments)
    assert (edited["id"], edited["user"]["login"], imitation["body"][-9:]) == (posted["id"], bot, "imitation")
    assert "breaks nothing" in edited["body"]
