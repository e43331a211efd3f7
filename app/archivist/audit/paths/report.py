"""Turning the verdicts on one entry into findings."""

import posixpath
from collections.abc import Iterator
from dataclasses import replace

from archivist.audit.finding import Finding, Fix, Severity
from archivist.audit.paths.base_folders import Setting
from archivist.audit.paths.diagram_fixes import diagram_fixes
from archivist.audit.paths.extract import is_sample
from archivist.audit.paths.fixes import became_folder, correction_for
from archivist.audit.paths.history import Step, story
from archivist.audit.paths.index import lookalike
from archivist.audit.paths.mentions import joined_fixes
from archivist.audit.paths.reference import Form
from archivist.audit.paths.verdict import Judged, PathVerdict

RULE_ID = "stale-path"
_MOST_FIXES = 100  # Each holds the entry's whole text.


def findings_for(judged: Judged) -> Iterator[Finding]:
    """`judged` holds entries of one file."""
    fixes = {verdict: fix for setting, verdicts in judged for verdict, fix in _fixes(setting, verdicts).items()}
    editable = (setting.passage for setting, _ in judged if not setting.passage.entry.protection)
    fixes = joined_fixes(fixes, list(filter(is_sample, editable)))
    for setting, verdicts in judged:
        for verdict in _each_once([v for v in verdicts if v.severity or setting.passage.is_proposed]):
            fix, severity = fixes.get(verdict), verdict.severity or Severity.HINT
            yield Finding(
                RULE_ID,
                severity,
                setting.passage.path,
                verdict.reference.line,
                _message(setting, verdict),
                _evidence(setting, verdict),
                about=verdict.reference.path,
                fixes=(replace(fix, safe=fix.safe and severity is Severity.WARNING),) if fix else (),
                advice="" if fix else _advice(setting, verdict),
                cause=verdict.cause,
            )


def _each_once(verdicts: list[PathVerdict]) -> Iterator[PathVerdict]:
    """For a glob, it is enough to report its folder."""
    references, said = {verdict.reference for verdict in verdicts}, set()
    for verdict in verdicts:
        reference = verdict.reference
        is_implied = reference.parent in references and reference.form is not Form.NODE
        if not is_implied and (reference.line, verdict.path) not in said:
            said.add((reference.line, verdict.path))
            yield verdict


def _fixes(setting: Setting, verdicts: list[PathVerdict]) -> dict[PathVerdict, Fix]:
    if setting.passage.entry.protection:
        return {}
    if any(verdict.reference.form is Form.NODE for verdict in verdicts):
        return diagram_fixes(setting, verdicts)
    fixes = ((v, correction_for(setting, v)) for v in verdicts[:_MOST_FIXES])
    return {verdict: fix for verdict, fix in fixes if fix}


def _advice(setting: Setting, verdict: PathVerdict) -> str:
    if verdict.successor and verdict.reference.form is Form.NODE:
        return f"Redraw the diagram to show `{verdict.successor}`."
    guess = (verdict.steps and _rewrite_of(setting, verdict.steps[-1])) or lookalike(setting.ground.now, verdict.path)
    if guess and not (verdict.successor or verdict.reference.is_glob):
        return f"See whether it means `{guess}`, or take the mention out."
    return "Name the current path, or take the mention out."


def _rewrite_of(setting: Setting, step: Step) -> str | None:
    """A file of much the same name that came as this one went, with other contents."""
    stem = posixpath.splitext(posixpath.basename(step.old))[0]
    alike = set(setting.ground.now.with_stem(stem)).intersection(setting.ground.history.came_with(step))
    return max(sorted(alike), key=lambda path: len(posixpath.commonprefix([path, step.old])), default=None)


def _message(setting: Setting, verdict: PathVerdict) -> str:
    reference = verdict.reference
    end = "/" if reference.is_folder else ""
    name = f"`{verdict.path}{end}`" if reference.form is Form.NODE else f"`{reference.written}`"
    if became_folder(setting, verdict):
        return f"{name} is now the folder `{verdict.successor}/`."
    if verdict.path in setting.ground.now.folders:
        return f"Nearly all of {name} has moved to `{verdict.successor}{end}`."
    if verdict.successor and verdict.is_certain:
        return f"{name} is now `{verdict.successor}{end}`."
    if reference.is_glob:
        fault = "no longer matches any file" if verdict.steps else "matches no file"
    else:
        fault = "no longer exists" if verdict.steps else "does not exist"
    return f"{name} {fault}; it probably means `{verdict.successor}{end}`." if verdict.successor else f"{name} {fault}."


def _evidence(setting: Setting, verdict: PathVerdict) -> str:
    if verdict.steps:
        subject = f"`{verdict.steps[0].old}`" + (", its last match," if verdict.reference.is_glob else "")
        return f"{subject} was {story(verdict.steps)}."
    folder = posixpath.dirname(verdict.path)
    absence = f"`{folder}/` has no `{posixpath.basename(verdict.path)}`"
    if folder not in setting.ground.now:
        absence = f"There is no `{verdict.path}`"
    if setting.ground.history.is_whole:
        return f"{absence}; git does not ignore it, and records no deletion or rename of it."
    return f"{absence}, and it is not ignored. The history that could say why is not available."
