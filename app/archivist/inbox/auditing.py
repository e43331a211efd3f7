"""Acting on what an audit found."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from archivist.audit.dismissals import with_dismissal, without_dismissal
from archivist.audit.finding import Report, Result, Severity
from archivist.audit.fixes import as_proposal, combine_fixes, sharing_entries
from archivist.base import limits
from archivist.base.config import SETTINGS_FILE, load_settings
from archivist.base.encoding import read_bytes
from archivist.base.errors import ArchivistError, BadInputError, LimitError, NotFoundError
from archivist.compare.display import quote
from archivist.inbox import proposals
from archivist.inbox.reviews import Review
from archivist.memory.sharing import private_among
from archivist.review.decisions import AUDIT, storable
from archivist.review.draft import Draft, Item, Kind
from archivist.review.plan import Edit, Reader
from archivist.review.safety import require_no_loss
from archivist.review.session import OWN_FILES, Outcome, lock_for_change, plan_and_commit
from archivist.store.changes import Actor, ChangeSet, FileChange
from archivist.store.guard import permitted_target

_REASON_CHARACTERS = 1000


@dataclass(frozen=True)
class Queued:
    reviews: list[Review]
    left_out: list[Result]  # Their fixes are sound alone, but do not fit with the others, or in one batch.


def propose_fixes(report: Report) -> Queued:
    """Queue the fixes for errors and warnings. A conflict is left out, since `apply all` must never settle one."""
    fixable = [
        result
        for result in report.open
        if result.finding.fixes
        and result.finding.severity.reaches(Severity.WARNING)
        and result.finding.rule != "conflict"
    ]
    safe = _safe_together(Reader(report.root), fixable)
    clashing = {result.key for result in combine_fixes(safe)[1]}
    groups = sharing_entries([result for result in safe if result.key not in clashing])[: limits.BATCH_PROPOSALS]
    queued = {result.key for group in groups for result in group}
    left_out = [result for result in fixable if result.key not in queued]
    items = [Item(number, (as_proposal(group),)) for number, group in enumerate(groups, 1)]
    return Queued(proposals.propose(report.root, items, AUDIT) if items else [], left_out)


def _safe_together(read: Reader, results: list[Result]) -> list[Result]:
    """Two fixes that each fit a budget may not fit it together. Those furthest down a file are the least in the way."""
    ordered = sorted(results, key=lambda result: (result.finding.path, -result.finding.line))
    kept = {result.key for result in _joining(read, [], ordered)}
    return [result for result in results if result.key in kept]


def _joining(read: Reader, kept: list[Result], results: list[Result]) -> list[Result]:
    """Those of `results` that can join `kept`. Once one fails, the rest of its file wait for another time."""
    with suppress(ArchivistError):
        require_no_loss(read, [Edit(draft) for draft in combine_fixes([*kept, *results])[0]])
        return results
    if len(results) <= 1:
        return []
    half = len(results) // 2
    first = _joining(read, kept, results[:half])
    is_taken = bool(first) and first[-1] is results[half - 1]
    rest = [one for one in results[half:] if is_taken or one.finding.path != results[half - 1].finding.path]
    return first + (_joining(read, [*kept, *first], rest) if rest else [])


def find_result(report: Report, key: str) -> Result:
    for result in report.results:
        if result.key == key:
            return result
    raise NotFoundError("That finding is gone: its entry has changed, or it was mended.", "Audit again.")


def drafts_for(result: Result, choice: int = 0, text: str | None = None) -> tuple[Draft, ...]:
    """What accepting one of a finding's fixes writes. `text` is the person's own wording for the entry at fault."""
    fixes = result.finding.fixes
    drafts = fixes[choice].drafts if 0 <= choice < len(fixes) else ()
    if text is not None and drafts and drafts[0].kind is not Kind.DEL and not fixes[choice].is_choice:
        return (replace(drafts[0], new=text), *drafts[1:])
    if text is not None and result.edit:
        return (replace(result.edit, new=text),)
    if not drafts or text is not None:
        raise BadInputError("This finding has no such fix.", "Edit the file by hand.")
    return drafts


def dismiss(root: Path, result: Result, reason: str, actor: Actor) -> Outcome:
    """Set a finding aside for the whole team, until its entry changes."""
    if not reason.strip():
        raise BadInputError("A dismissal needs a reason.", "Your team will read it in archivist.toml.")
    if len(reason) > _REASON_CHARACTERS:
        raise LimitError(f"The reason is over the limit of {_REASON_CHARACTERS:,} characters.")
    if private_among(root, [result.finding.path]):
        result = replace(result, text="")  # The settings file is committed.

    def plan(_: Reader) -> ChangeSet | None:
        before = _settings_bytes(root)
        if _is_dismissed(root, result):
            return None
        change = FileChange(SETTINGS_FILE, before, with_dismissal(before, result, storable(reason)))
        return ChangeSet(f"Dismissed {_name(result)}", (change,), reason=storable(reason))

    with lock_for_change(root, extra_writable_paths=OWN_FILES) as ledger:
        return plan_and_commit(ledger, actor, plan, OWN_FILES)


def restore(root: Path, result: Result, actor: Actor) -> Outcome:
    def plan(_: Reader) -> ChangeSet | None:
        before = _settings_bytes(root)
        if before is None or not _is_dismissed(root, result):
            return None
        change = FileChange(SETTINGS_FILE, before, without_dismissal(before, result.key))
        return ChangeSet(f"Restored {_name(result)}", (change,))

    with lock_for_change(root, extra_writable_paths=OWN_FILES) as ledger:
        return plan_and_commit(ledger, actor, plan, OWN_FILES)


def _settings_bytes(root: Path) -> bytes | None:
    return read_bytes(permitted_target(root, SETTINGS_FILE, OWN_FILES), SETTINGS_FILE, limits.SETTINGS_BYTES)


def _is_dismissed(root: Path, result: Result) -> bool:
    return any(dismissal.key == result.key for dismissal in load_settings(root).dismissed)


def _name(result: Result) -> str:
    return f"{result.finding.rule} on {quote(result.text or result.finding.path)}"
