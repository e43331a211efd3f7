"""Names that the repo's code still uses. A program may read or write such a file though the repo holds none."""

import re
from collections.abc import Collection
from dataclasses import replace

from archivist.audit.finding import Severity
from archivist.audit.paths.base_folders import Setting
from archivist.audit.paths.reference import Form
from archivist.audit.paths.verdict import Judged, PathVerdict
from archivist.audit.tree import Tree
from archivist.base import cache, git
from archivist.memory.kinds import MARKDOWN_SUFFIXES

_NOT_CODE = (*MARKDOWN_SUFFIXES, ".mdx", ".rst", ".txt", ".json", ".jsonl", ".lock", ".log", ".html", "ignore", "rules")
_JOINT = re.compile(r"""["'] ?[,/] ?["']""")  # As in `join("public", "invoices")`.


def sparing_run_time_files(tree: Tree, judged: Judged) -> Judged:
    """With only a doubt left about each document, data file or deleted script that the code still names."""
    doubtful = {verdict for setting, verdicts in judged for verdict in verdicts if _may_be_made(setting, verdict)}
    named = _named_in_code(tree, {verdict.reference.path for verdict in doubtful})
    spared = {verdict for verdict in doubtful if verdict.reference.path in named}
    for _, verdicts in judged:  # What was renamed along with another of the entry's paths is the repo's own too.
        causes = {v.cause for v in verdicts if v.severity is Severity.WARNING and v not in spared}
        spared.difference_update(v for v in verdicts if v.successor and v.cause in causes)
    return [
        (setting, [replace(v, severity=setting.doubt) if v in spared else v for v in verdicts])
        for setting, verdicts in judged
    ]


def _may_be_made(setting: Setting, verdict: PathVerdict) -> bool:
    """Not after a change that is still to be committed, since the code is read as it was last committed."""
    reference = verdict.reference
    if verdict.severity is not Severity.WARNING or reference.is_exact or reference.form is Form.NODE:
        return False
    # A script that others still run is kept elsewhere, as in the private repo of which this is a mirror.
    is_script = reference.form is Form.SHELL and not (reference.is_bare or verdict.successor)
    is_candidate = is_script or not setting.ground.was_code(verdict.steps[0].old)
    return bool(verdict.cause and verdict.cause.commit) and is_candidate


def _named_in_code(tree: Tree, names: Collection[str]) -> set[str]:
    """Those of the names that the last commit's code has, whole and outside a comment."""
    if not (names and tree.head):
        return set()
    key = [tree.head, *sorted(names)]
    if (stored := cache.load("code-mentions", key)) is not None:
        return set(stored)
    search = ("grep", "-I", "-h", "-F", "--no-line-number", "--no-column", "--no-textconv", "-f", "-", tree.head)
    skipped = (f":!*{suffix}" for suffix in _NOT_CODE)
    # Code that joins a path has its last part in quotes.
    ends = {f"{quote}{name.rpartition('/')[2]}{quote}" for name in names if "/" in name for quote in "'\""}
    output, is_complete = git.attempt(tree.root, *search, "--", *skipped, stdin="\n".join([*names, *ends]).encode())
    lines = output.decode(errors="replace").split("\n")
    code = "\n".join(line for line in lines if not line.lstrip().startswith(("#", "//", "/*", "*", "--")))
    code += _JOINT.sub("/", f"\n{code}")
    found = [name for name in names if _mention(name).search(code)]
    if is_complete:
        cache.save("code-mentions", key, found)
    return set(found)


def _mention(name: str) -> re.Pattern[str]:
    """With folders before it, a path is some other path."""
    escaped = re.escape(name)
    return re.compile(rf"{escaped}(?<![\w.-]{escaped})(?<!\w/{escaped})(?![\w-]|\.\w)")
