"""Where to open the pull request for a review branch."""

import re
from urllib.parse import quote, urlencode

from archivist.features.team.remotes.address import Address

_OFFERED = re.compile(r"https?://\S+(?:/pull/new/|/merge_requests/new|/compare/|/pull-requests(?:/new|\?create))\S*")


def pull_request_link(address: Address, base: str, branch: str, said: str = "") -> str:
    """By the host's name or else from what it `said` to the push. Empty if neither tells."""
    if not address.host:
        return ""
    host, path = address.host.lower(), address.path.strip("/").removesuffix(".git")
    web_host = re.sub(r"^(?:alt)?ssh\.(?=github\.com$|gitlab\.com$|bitbucket\.org$)", "", host)
    site = f"{'http' if address.protocol == 'http' else 'https'}://{web_host}/{quote(path, safe='/%~')}"
    if "github" in host:
        return f"{site}/compare/{quote(base)}...{quote(branch)}?expand=1"
    if "gitlab" in host:
        query = urlencode({"merge_request[source_branch]": branch, "merge_request[target_branch]": base})
        return f"{site}/-/merge_requests/new?{query}"
    if web_host == "bitbucket.org":
        return f"{site}/pull-requests/new?{urlencode({'source': branch, 'dest': base})}"
    if any(name in host for name in ("gitea", "forgejo", "codeberg")):
        return f"{site}/compare/{quote(base)}...{quote(branch)}"
    # A remote may say anything, so it is believed only about its own host.
    own = re.compile(rf"https?://{re.escape(re.sub(r':[0-9]+$', '', host))}(?::\d+)?/")
    return next((link for link in _OFFERED.findall(said) if own.match(link)), "")
