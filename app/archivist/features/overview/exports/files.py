"""An export as the bytes of a file. The CLI uses this too, so it must not import FastAPI."""

import csv
import io
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from archivist.base.json_types import Json
from archivist.compare.display import shown
from archivist.features.overview.exports.audit import audit_export
from archivist.features.overview.exports.privacy import SharedRow, left_out_note
from archivist.features.overview.rows import Standing
from archivist.features.overview.table import sorted_rows, totals_of, typical_costs
from archivist.features.overview.trends.series import Past, shared_pasts, trend_of
from archivist.memory.loading.result import AGENT_NAMES
from archivist.ui.web.assets import asset_folder

_AUDIT_COLUMNS = (
    *("record", "repo", "status", "severity", "rule", "path", "line", "message", "evidence", "text", "related", "fix"),
    *("key", "findings", "hints", "dismissed", "pending", "oldest_pending_at"),
    *(f"tokens_{agent}" for agent in AGENT_NAMES),
)
_LOG_COLUMNS = (
    *("record", "repo", "change", "at", "by", "channel", "summary", "reason", "undoes", "undone_by", "files"),
    *("proposal", "status", "kind", "path", "old", "new", "text", "origin", "proposers"),
    *(f"publishing_{name}" for name in ("state", "branch", "commit", "link", "note")),
)
_CELL_CHARACTERS = 32_000  # Excel's cells hold 32,767 UTF-16 units.
_SIGNS = r"=+\-@\uff1d\uff0b\uff0d\uff20\ufe66\ufe62\ufe63\ufe6b\u2212"  # Also full-width and small.
_FORMULA = re.compile(rf'[\t\n]|[\s"]*+[{_SIGNS}]')
# Where the list separator is a semicolon, Excel does not see our quotes, and starts a cell at each of these.
_INNER_FORMULA = re.compile(rf'(?<=[;\t\n])(?=(?:[^\S\t\n]|")*+[{_SIGNS}])')

_SHEETS = ("base", "components", "overview", "trends", "export")


# Exports as CSV that a spreadsheet opens as text, and never runs.


def safe_cell(value: object) -> str:
    if value is None or isinstance(value, int):
        return "" if value is None else str(value)
    text = _INNER_FORMULA.sub("'", shown(str(value)))
    if len(units := text.encode("utf-16-le")) > 2 * _CELL_CHARACTERS:
        text = units[: 2 * _CELL_CHARACTERS].decode("utf-16-le", "ignore") + "…"
    return f"'{text}" if _FORMULA.match(text) else text


def audit_csv(form: Json) -> bytes:
    return _table(_AUDIT_COLUMNS, _audit_rows(form))


def log_csv(form: Json) -> bytes:
    return _table(_LOG_COLUMNS, _log_rows(form))


def _audit_rows(form: Json) -> Iterator[Json]:
    """Each repo has a row of its own, so that one without findings cannot be taken for clean."""
    for repo in form["repos"]:
        tokens = {f"tokens_{agent}": count for agent, count in repo["tokens"].items()}
        findings = None if repo["open"] is None else sum(repo["open"].values())
        yield {**repo, **tokens, "record": "repo", "findings": findings, "message": Standing(repo["status"]).label}
        ignored = [f"archivist.toml ignores the rule {rule}." for rule in repo["ignored_rules"]]
        for note in filter(None, (repo["error"], *repo["unchecked"], *ignored)):
            yield {"record": "not-checked", "repo": repo["repo"], "status": repo["status"], "message": note}
        if note := left_out_note([repo["left_out"]]):
            yield {"record": "left-out", "repo": repo["repo"], "status": repo["status"], "message": note}
    for finding in form["findings"]:
        related = ", ".join(f"{other['path']}:{other['line']}" for other in finding["related"])
        fix = finding["fix"]["title"] if finding["fix"] else finding["advice"]
        yield {**finding, "record": "finding", "related": related, "fix": fix}


def _log_rows(form: Json) -> Iterator[Json]:
    for repo in form["repos"]:
        if repo["error"]:
            yield {"record": "not-read", "repo": repo["repo"], "summary": repo["error"]}
        if note := left_out_note([repo["left_out"]]):
            yield {"record": "left-out", "repo": repo["repo"], "summary": note}
    for change in form["changes"]:
        row = {**change, "change": change["id"], "files": ", ".join(file["path"] for file in change["files"])}
        row |= {f"publishing_{name}": value for name, value in (change["publishing"] or {}).items()}
        for item in change["proposals"]:
            own = {"proposal": item["id"], "proposers": ", ".join(item["proposers"])}
            yield {**row, **item, **own, "record": "decision", "reason": item["reason"] or change["reason"]}
        if not change["proposals"]:
            yield {**row, "record": "change"}


def _table(columns: Sequence[str], rows: Iterable[Json]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    writer.writerow(columns)
    writer.writerows([safe_cell(row.get(column)) for column in columns] for row in rows)
    return text.getvalue().encode("utf-8-sig")  # Without the mark, Excel assumes a legacy code page.


# An export as the bytes of a file.


def audit_file(
    shared: Sequence[SharedRow],
    form: str,
    pasts: Mapping[str, Past] | None = None,
    *,
    by_name: bool = False,
    scope: str = "",
) -> bytes:
    """Only the HTML has `pasts` drawn, and `scope`, which tells its reader what was left out on purpose."""
    if form != "html":
        audit = audit_export(shared, by_name=by_name)
        return audit_csv(audit) if form == "csv" else _json(audit)
    by_key = {one.row.key: one for one in shared}
    rows = sorted_rows([one.row for one in shared], "-findings")
    audit = audit_export([by_key[row.key] for row in rows], by_name=by_name)
    findings = defaultdict(list)
    for finding in audit["findings"]:
        findings[finding["repo"]].append(finding)
    figures = {"rows": rows, "totals": totals_of(rows), "costs": typical_costs(rows)}
    if pasts := shared_pasts(pasts or {}):
        figures |= {"trend": trend_of(rows, pasts), "trends": [(row, trend_of([row], pasts)) for row in rows]}
    return _html("overview/export_audit.html", export=audit, findings=findings, scope=scope, **figures)


def log_file(log: Json, form: str, scope: str = "") -> bytes:
    if form != "html":
        return log_csv(log) if form == "csv" else _json(log)
    names = {repo["repo"]: repo["name"] for repo in log["repos"]}
    return _html("overview/export_log.html", export=log, names=names, scope=scope)


def _json(form: Json) -> bytes:
    return f"{json.dumps(form, indent=2)}\n".encode()


def _html(template: str, **context: Any) -> bytes:
    from markupsafe import Markup

    from archivist.ui.web.templating import environment

    styles = Markup("".join((asset_folder("static") / f"css/{name}.css").read_text("utf-8") for name in _SHEETS))
    page = (
        environment()
        .get_template(template)
        .render(styles=styles, agents=AGENT_NAMES, left_out=left_out_note, **context)
    )
    return page.encode(errors="replace")
