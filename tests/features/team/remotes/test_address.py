import pytest

from archivist.base.errors import ArchivistError
from archivist.features.team.remotes.address import checked_branch, parse_address
from archivist.features.team.remotes.links import pull_request_link


@pytest.mark.parametrize(
    "url",
    [
        *("", "--upload-pack=x", "ext::x", "fd::3", "/srv/repo", "file:///srv/repo", "../repo", "git://host/repo"),
        *("ssh://-oOption/repo", "ssh://-x@host/repo", "host:-x", "-x@host:repo", "https://host/a\nb", "https://host"),
        *("ssh://git:hunter2@host/repo", "https://me:hunter2/x@host/repo", "https://host/repo?token=hunter2"),
        "me:hunter2@host:repo",
    ],
)
def test_a_url_that_is_refused_is_not_repeated(url):
    with pytest.raises(ArchivistError) as refusal:
        parse_address(url, allow_local=False)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize("name", ["-x", "+main", "a:b", "a*", "a..b", "a b", "a.lock", "HEAD"])
def test_a_branch_is_neither_an_option_nor_a_refspec(name):
    with pytest.raises(ArchivistError):
        checked_branch(name)


@pytest.mark.parametrize(
    ("url", "link"),
    [
        ("git@github.com:o/r.git", "https://github.com/o/r/compare/main...x/y?expand=1"),
        ("https://me:pw@codeberg.org/o/r", "https://codeberg.org/o/r/compare/main...x/y"),
        ("ssh://git@bitbucket.org:22/o/r.git", "https://bitbucket.org/o/r/pull-requests/new?source=x%2Fy&dest=main"),
        (
            "https://gitlab.com/g/s/r.git",
            "https://gitlab.com/g/s/r/-/merge_requests/new"
            "?merge_request%5Bsource_branch%5D=x%2Fy&merge_request%5Btarget_branch%5D=main",
        ),
        ("https://git.example.com/o/r", "https://git.example.com/o/r/compare/main...x/y"),
        ("https://other.example.com/o/r", ""),
    ],
)
def test_pull_request_links(url, link):
    said = "remote: Create a new pull request:\nremote:   https://git.example.com/o/r/compare/main...x/y\n"
    assert pull_request_link(parse_address(url, allow_local=False)[0], "main", "x/y", said) == link
