"""The files that a finding cites. If one of them is private, so is the finding."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from archivist.audit.finding import Result
from archivist.memory.sharing import private_among

# How a message names a file: in backticks, with a line number, or with a folder.
_NAMED = re.compile(r"`([^`\n]{1,500})`|(?<!\S)(\S{1,500}):\d|(?<!\S)([^\s/]{0,500}/\S{0,500}\w)")


def shared_results(root: Path, results: Sequence[Result]) -> list[Result]:
    """Those that cite no private file."""
    private = private_among(root, paths_in(root, results, ()))
    return [result for result in results if private.isdisjoint(cited_by(root, result))]


def paths_in(root: Path, results: Iterable[Result], gaps: Iterable[str]) -> set[str]:
    cited = {path for result in results for path in cited_by(root, result)}
    return cited.union(*(_named_in(root, gap) for gap in gaps))


def cited_by(root: Path, result: Result) -> Iterator[str]:
    finding = result.finding
    yield finding.path
    yield from (location.path for location in finding.related)
    yield from (path for fix in finding.fixes for draft in fix.drafts for path in draft.paths)
    # A name that the entry itself holds is as shared as the entry is.
    yield from (path for path in _named_in(root, f"{finding.message} {finding.evidence}") if path not in result.text)


def _named_in(root: Path, text: str) -> Iterator[str]:
    """The files that a message names."""
    return (path for found in _NAMED.findall(text) if os.path.isfile(root / (path := "".join(found))))
