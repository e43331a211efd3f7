"""A finding belongs to whom CODEOWNERS names, or else to whoever broke it."""

import json

import pytest

from archivist.audit.codeowners import owners_of, read_claims
from archivist.audit.runs import AuditOptions, audit_repo
from archivist.audit.tree import Tree
from tests.dated import ANN, BOB, commit_on, repo_with_a_past
from tests.support import git, read, write

GITHUB = """\
# Everything
*\t@all
*.mdc @cursor docs@example.com # Not @this
/docs/* @top
apps/ @apps
/apps/free
web/api @api
**/skills @skills
my\\ notes/ @notes
/[ab]/ @brackets
!apps/x @nobody
"""
GITLAB = """\
* @all
[Docs][2] @writers @org/sub/group
docs/
web/AGENTS.md @web
!/docs/old/
^[Ops] @@maintainer
/ops/**/*.md
[docs]
/docs/api/ @api
"""
GITEA = r"""
.*\\.md @docs # Comment
web/(api|ui)/.* @org/web
!web/.* @rest
with\ space/.* @space
(a+)+b @slow
( @broken
"""


@pytest.mark.parametrize(
    ("places", "text", "owners"),
    [
        (
            (".github/", "", "docs/"),
            GITHUB,
            {
                "AGENTS.md": "@all",
                ".cursor/rules/a.mdc": "@cursor docs@example.com",
                "docs/AGENTS.md": "@top",
                "docs/deep/AGENTS.md": "@all",
                "x/apps/y/AGENTS.md": "@apps",
                "apps/x/AGENTS.md": "@apps",
                "apps/free/AGENTS.md": "",
                "web/api/AGENTS.md": "@api",
                "x/web/api/AGENTS.md": "@all",
                ".claude/skills/a/SKILL.md": "@skills",
                "my notes/AGENTS.md": "@notes",
                "a/AGENTS.md": "@all",
            },
        ),
        (
            (".gitlab/", "", "docs/"),
            GITLAB,
            {
                "AGENTS.md": "@all",
                "docs/AGENTS.md": "@all @writers @org/sub/group",
                "x/web/AGENTS.md": "@all @web",
                "docs/old/AGENTS.md": "@all",
                "docs/api/AGENTS.md": "@all @api",
                "ops/AGENTS.md": "@all @@maintainer",
            },
        ),
        (
            (".gitea/", ".forgejo/", "", "docs/"),
            GITEA,
            {
                "AGENTS.md": "@docs @rest",
                "web/api/AGENTS.md": "@docs @org/web",
                "web/xmd": "",
                "with space/a": "@rest @space",
                "a" * 60: "@rest",
            },
        ),
    ],
    ids=["github", "gitlab", "gitea"],
)
@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.strip().replace("\n", "\r\n")])
def test_each_forge_has_its_places_and_syntax(tmp_path, places, text, owners, saved):
    for number, place in enumerate(places):
        root = tmp_path.resolve() / str(number)
        write(root, {f"{place}CODEOWNERS": saved(text)})
        claims = read_claims(Tree(root))
        assert {path: " ".join(owners_of(claims, path)) for path in owners} == owners


@pytest.fixture
def repo(tmp_path):
    return repo_with_a_past(tmp_path / "code" / "shop")


def owners(root):
    found = audit_repo(root, AuditOptions()).open
    return {one.finding.about if one.finding.cause else one.finding.rule: one.owner for one in found}


def test_codeowners_comes_before_the_author_and_a_stored_report_follows_it(repo):
    assert owners(repo) == {"src/old.py": ANN, "src/new.py": BOB}
    write(repo, {"CODEOWNERS": "* @root\n", ".github/CODEOWNERS": "/src/ @code\n"})
    assert owners(repo) == {"src/old.py": ANN, "src/new.py": BOB}
    write(repo, {".github/CODEOWNERS": "AGENTS.md @org/docs @ann\n"})
    assert set(owners(repo).values()) == {"@org/docs @ann"}


def test_a_fault_without_a_cause_belongs_to_whoever_wrote_it(repo):
    write(repo, {"AGENTS.md": read(repo) + "- Prices live in `src/kept.py`.\n"})
    assert owners(repo)["duplicate"] == "tester <tester@example.com>"
    commit_on(repo, 1, BOB)
    assert owners(repo)["duplicate"] == BOB
    write(repo, {".mailmap": f"Robert <bob@example.com> {BOB}\n"})
    assert owners(repo)["duplicate"] == "Robert <bob@example.com>"


def test_the_first_commit_of_a_shallow_clone_is_blamed_for_nothing(repo, tmp_path):
    write(repo, {"AGENTS.md": "- Prices live in `src/kept.py`.\n" * 2})
    commit_on(repo, 1, BOB)
    git(tmp_path, "clone", "--quiet", "--depth=1", repo.as_uri(), "cut")
    assert owners(tmp_path.resolve() / "cut") == {"duplicate": ""}


def listed(cli, root, *options):
    found = json.loads(cli("audit", root, "--json", "--fail-on", "never", *options).stdout)
    return [one["owner"] for one in found["findings"]], [one["owner"] for one in found["fixed"]]


def test_the_command_filters_by_name_address_or_login(cli, repo):
    for name in ("ann lee", "ANN@example.com", ANN):
        assert listed(cli, repo, "--owner", name) == ([ANN], [])
    assert listed(cli, repo, "--owner", "@bobr", "--since", "1 week ago") == ([BOB], [])
    assert listed(cli, repo, "--owner", "Ann Lee", "--since", "1 week ago") == ([], [ANN])
    assert "Left out 2 findings with another owner" in cli("audit", repo, "--owner", "ann").stdout
    assert "needs a name" in cli("audit", repo, "--owner", "", status=2).stderr


def test_mine_goes_by_the_settings_of_git(cli, repo, home):
    assert listed(cli, repo, "--mine") == ([], [])
    git(repo, "config", "user.email", "ann@example.com")
    assert listed(cli, repo, "--mine") == ([ANN], [])
    write(repo, {"CODEOWNERS": "* @org/docs\n"})
    git(repo, "config", "--add", "archivist.owner", "@org/docs")
    git(repo, "config", "--add", "archivist.owner", "@org/web")
    assert listed(cli, repo, "--mine") == (["@org/docs"] * 2, [])
    (home / ".gitconfig").unlink()
    (repo / ".git/config").write_text("")
    assert "does not know who you are" in cli("audit", repo, "--mine", status=2).stderr
