"""Taking private files out of an export, with everything that quotes them."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from archivist.audit.finding import Report
from archivist.base.json_types import Json
from archivist.compare.display import counted
from archivist.compare.secrets import MASK, mask
from archivist.features.overview.citing import cited_by, paths_in
from archivist.features.overview.rows import Row
from archivist.live.state import RepoState
from archivist.memory.sharing import private_among, untracked_among

_PRIVATE_GAP = "A private file could not be checked in full."

# A token can stand alone before the @, where it does not look like a password.
_CREDENTIALS = re.compile(r"(?<=://)[^\s/]{1,2000}@")


@dataclass(frozen=True)
class SharedRow:
    row: Row
    left_out: Json  # How many private files, and how many findings that cite one.


def left_out_note(counts: Iterable[Json]) -> str:
    """Given each repo's `left_out`. Empty if nothing was."""
    totals = Counter[str]()
    for each in counts:
        totals.update(each)
    parts = [counted(count, name.removesuffix("s")) for name, count in totals.items() if count]
    return f"Left out as private: {' and '.join(parts)}." if parts else ""


def shared_row(row: Row) -> SharedRow:
    state, report = row.repo, row.repo.audit
    known = [each.path for each in state.files] + [problem.path for problem in state.file_problems]
    private = private_among(state.root, {*known, *paths_in(state.root, report.open if report else (), row.gaps)})
    if report is None:
        return SharedRow(row, {"files": len(private), "findings": 0})
    shared = _without(report, private)
    hidden = len(report.open) - len(shared.open)
    return SharedRow(replace(row, repo=replace(state, audit=shared)), {"files": len(private), "findings": hidden})


def for_forge(report: Report) -> Report:
    """For code scanning and annotations. The forge has every tracked file already, so findings in those stay."""
    private = private_among(report.root, paths_in(report.root, report.open, report.unchecked) | _inactive(report))
    private = untracked_among(report.root, private)
    shared = _without(report, private)
    note = left_out_note([{"files": len(private), "findings": len(report.open) - len(shared.open)}])
    return replace(shared, unchecked=(*shared.unchecked, note)) if note else shared


def _inactive(report: Report) -> set[str]:
    return {one.path for one in report.inactive}


def _without(report: Report, private: set[str]) -> Report:
    if not private:
        return report
    hidden = {result.key for result in report.open if not private.isdisjoint(cited_by(report.root, result))}
    results = tuple(result for result in report.results if result.key not in hidden)
    gaps = (_PRIVATE_GAP if any(path in gap for path in private) else gap for gap in report.unchecked)
    inactive = tuple(one for one in report.inactive if one.path not in private)
    return replace(report, results=results, unchecked=tuple(gaps), inactive=inactive)


# Keeping secrets, and a server's paths, out of an export.


def diagnosis(text: str, state: RepoState, by_name: bool) -> str:
    """A message about a failure, which may quote git or the system."""
    text = _CREDENTIALS.sub(f"{MASK}@", text)
    if not by_name:
        return text
    text = text.replace(str(state.root), state.name)
    return text.replace(str(state.root.parent), state.name) if state.is_clone else text  # Its ledger lies beside it.


def masked(form: Json) -> Json:
    """Every text at once, so that a new field cannot be forgotten."""
    hide = cache(mask)  # Most texts come many times.

    def walk(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: walk(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return [walk(inner) for inner in value]
        return hide(value) if isinstance(value, str) else value

    return dict(walk(form))
