"""Who should act on a finding, and since when it has stood."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache, partial

from archivist.audit.ages import line_origins
from archivist.audit.codeowners import owners_of, read_claims
from archivist.audit.finding import WORK_TREE, Cause, Finding, Result, Severity
from archivist.audit.owners import identity, is_owned_by, my_names
from archivist.audit.tree import Tree
from archivist.base import git
from archivist.compare.secrets import mask
from archivist.memory.withholding import is_withholding

_MOST_FILES_BLAMED = 4  # For one finding.


def attributed(results: Sequence[Result], tree: Tree, today: Tree | None = None) -> tuple[Result, ...]:
    """With owners and dates. For results of the past, the CODEOWNERS that counts is `today`'s."""
    if not results:
        return ()
    listed, origins = cache(partial(owners_of, read_claims(today or tree))), cache(partial(line_origins, tree))

    def breaking_change(finding: Finding) -> Cause | None:
        """Failing a cause, the last change to the lines at fault. A hint is not worth the time that this takes."""
        if finding.cause or finding.severity is Severity.HINT or not tree.head:
            return finding.cause
        places = [(finding.path, max(finding.line, 1)), *((one.path, max(one.line, 1)) for one in finding.related)]
        paths = [path for path in dict.fromkeys(path for path, _ in places) if path in tree.files][:_MOST_FILES_BLAMED]
        found = [origins(path).get(line) for path, line in places if path in paths]
        if finding.path not in tree.committed or (None in found and origins(finding.path)):
            return WORK_TREE
        return max((Cause(one.commit, one.date) for one in found if one and one.date), key=_date, default=None)

    changes = [breaking_change(result.finding) for result in results]
    unlisted = (change for change, one in zip(changes, results, strict=True) if not listed(one.finding.path))
    authors = _authors(tree, {change.commit for change in unlisted if change})

    def owners(result: Result, change: Cause | None) -> tuple[str, ...]:
        author = authors.get(change.commit) if change else None
        return tuple(map(mask, listed(result.finding.path) or filter(None, [author])))

    me = cache(lambda: my_names(tree.root) if tree.has_git and not is_withholding() else frozenset())
    owned = (
        replace(result, owners=owners(result, change), since=change.date if change else "")
        for result, change in zip(results, changes, strict=True)
    )
    return tuple(replace(one, is_mine=True) if one.owners and is_owned_by(one, me()) else one for one in owned)


def _date(cause: Cause) -> str:
    return cause.date


def _authors(tree: Tree, commits: Collection[str]) -> dict[str, str]:
    """By commit. What is not committed is the doing of whoever works here, whom a team's server cannot know."""
    authors = {}
    if known := sorted(set(commits) - {""} - tree.cut_off):
        tree.read_text(".mailmap")  # Git reads it, so a stored report must follow it.
        listing = ("log", "--no-walk", "--stdin", "-z", "--format=%H %aN <%aE>")
        rows = git.attempt(tree.root, *listing, stdin=git.join_lines(known))[0].decode(errors="replace").split("\0")
        authors = {commit: author for commit, _, author in (row.partition(" ") for row in rows if row)}
    if "" in commits and tree.has_git and not is_withholding():
        settings = dict(identity(tree.root))
        if name := settings.get("user.name"):
            authors[""] = f"{name} <{settings.get('user.email', '')}>"
    return authors
