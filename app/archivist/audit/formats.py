"""An audit as JSON or SARIF. The JSON fields are public: add, but never rename or remove."""

from collections.abc import Sequence
from urllib.parse import quote

from archivist import __version__
from archivist.audit.causes import by_cause
from archivist.audit.finding import Fix, Report, Result, Severity, Tally, finding_json
from archivist.base.json_types import Json
from archivist.compare.secrets import mask

_LONGEST_DESCRIPTION = 1024  # That GitHub takes.
_SARIF_LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.HINT: "note"}


def audit_json(reports: Sequence[Report]) -> Json:
    return {
        "repos": [
            {
                "repo": str(report.root),
                "files": report.files,
                "entries": report.entries,
                "dismissed": len(report.results) - len(report.open),
                "unchecked": [*map(mask, report.unchecked)],
                "inactive": [{"path": one.path, "kind": one.kind} for one in report.inactive],
                "agents": [*map(_tally_json, report.tallies)],
                "since": report.since or None,
                "error": mask(report.error) or None,
            }
            for report in reports
        ],
        "findings": [
            result_json(report, result)
            for report in reports
            for group in by_cause(report.open)
            for result in group.results
        ],
        "fixed": [result_json(report, result) for report in reports for result in report.fixed],
    }


def _tally_json(tally: Tally) -> Json:
    tokens = {"tokens_before": tally.tokens_before, "tokens_after": tally.tokens_after}
    return {"agent": tally.agent, **tokens, **tally.counts}


def result_json(report: Report, result: Result) -> Json:
    default, cause = result.finding.default_fix, result.finding.cause
    return {
        "repo": str(report.root),
        "key": result.key,
        **finding_json(result.finding),
        "text": result.text,
        "cause": cause and {"commit": cause.commit or None, "date": cause.date or None},
        "owner": result.owner or None,
        "owners": [*result.owners],
        "since": result.since or None,
        "fix": default and _fix_json(default),
        "other_fixes": [_fix_json(fix) for fix in result.finding.fixes if fix is not default],
    }


def _fix_json(fix: Fix) -> Json:
    """`edits` is in the form that `archivist propose` reads."""
    edits = [
        {
            "kind": draft.kind,
            "path": draft.path,
            "section": draft.section,
            "line": draft.line,
            "old": draft.old,
            "new": draft.new,
        }
        for draft in (draft.masked() for draft in fix.drafts)
    ]
    return {"old": edits[0]["old"], "new": edits[0]["new"], "title": mask(fix.title), "safe": fix.safe, "edits": edits}


def audit_sarif(reports: Sequence[Report]) -> Json:
    """SARIF 2.1.0, with one run for each repo."""
    return {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [_sarif_run(report) | _category(report, reports) for report in reports],
    }


def _category(report: Report, reports: Sequence[Report]) -> Json:
    """GitHub refuses two runs of one category. A lone run is left to take the one that its upload names."""
    if len(reports) == 1:
        return {}
    parts = report.root.parts
    others = [other.root.parts for other in reports if other.root.name == report.root.name and other is not report]
    distinct = (size for size in range(1, len(parts)) if all(other[-size:] != parts[-size:] for other in others))
    return {"automationDetails": {"id": f"archivist/{'/'.join(parts[-next(distinct, len(parts)) :])}/"}}


def _sarif_run(report: Report) -> Json:
    from archivist.audit.catalog import get_rules

    rules = [
        {
            "id": rule.id,
            "shortDescription": {"text": rule.summary},
            "fullDescription": {"text": rule.explanation.strip().partition("\n\n")[0][:_LONGEST_DESCRIPTION]},
            "help": {"text": rule.explanation, "markdown": rule.explanation},
        }
        for rule in get_rules(sorted({result.finding.rule for result in report.open}))
    ]
    said = filter(None, (*report.unchecked, report.inactive_note, *(one.sentence for one in report.tallies)))
    notes = [{"level": "note", "message": {"text": mask(note)}} for note in said]
    notes += [{"level": "error", "message": {"text": mask(report.error)}}] if report.error else []
    return {
        "tool": {"driver": {"name": "Archivist", "version": __version__, "rules": rules}},
        "originalUriBaseIds": {"REPO": {"uri": report.root.as_uri().rstrip("/") + "/"}},
        "invocations": [{"executionSuccessful": not report.error, "toolExecutionNotifications": notes}],
        "results": [_sarif_result(result) for result in report.open],
    }


def _sarif_result(result: Result) -> Json:
    finding = result.finding
    related = enumerate(finding.related, 1)
    return {
        "ruleId": finding.rule,
        "level": _SARIF_LEVELS[finding.severity],
        "message": {"text": full_message(result)},
        "locations": [_sarif_location(finding.path, finding.line)],
        "relatedLocations": [{"id": number, **_sarif_location(other.path, other.line)} for number, other in related],
        "partialFingerprints": {"archivistKey/v1": result.key},
    }


def _sarif_location(path: str, line: int) -> Json:
    file = {"uri": quote(path, errors="replace"), "uriBaseId": "REPO"}
    return {"physicalLocation": {"artifactLocation": file, "region": {"startLine": max(line, 1)}}}


def full_message(result: Result) -> str:
    finding = result.finding
    return mask("\n".join(filter(None, (finding.message, finding.evidence, finding.remedy))))
