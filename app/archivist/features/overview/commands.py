"""`archivist export`."""

import math
import os
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

import click
from click.shell_completion import CompletionItem

from archivist.audit.runs import AuditOptions
from archivist.audit.since.dates import moment_of
from archivist.base import git
from archivist.base.config import SETTINGS_FILE
from archivist.base.errors import RefusedError, WriteError
from archivist.base.folders import STATE_FOLDER, data_home
from archivist.compare.display import counted
from archivist.features.overview.digest.gathering import gather
from archivist.features.overview.digest.markup import as_markdown
from archivist.features.overview.digest.wording import TITLE, digest
from archivist.features.overview.exports.files import audit_file, log_file
from archivist.features.overview.exports.log import log_export
from archivist.features.overview.exports.printing import print_file
from archivist.features.overview.exports.privacy import left_out_note, shared_row
from archivist.features.overview.exports.rows import local_rows, local_states
from archivist.features.overview.rows import Row, Standing
from archivist.features.overview.trends.measuring import pasts_within
from archivist.features.overview.trends.series import Past, unmeasured
from archivist.memory.kinds import is_writable_kind, kind_of
from archivist.review.local import user_home
from archivist.store.disk import replace_file
from archivist.ui.terminal import offers
from archivist.ui.terminal.findings import audit_with_progress, find_roots
from archivist.ui.terminal.options import examples, json_option, repo_option
from archivist.ui.terminal.output import styled, write

FORMATS = ("html", "json", "csv")
_CONTENTS = ("audit", "log", "digest")
_PATIENCE_SECONDS = 20.0  # For the past weeks of the trend.


def _offer_kinds_or_files(ctx: click.Context, parameter: click.Parameter, typed: str) -> list[CompletionItem]:
    kinds = [] if ctx.params.get("words") else offers.starting_with(typed, _CONTENTS)
    return kinds or offers.files(ctx, parameter, typed)


@click.command(
    epilog=examples(
        "archivist export ~/code --output audit.html",
        "archivist export audit --format csv > findings.csv",
        "archivist export log ~/code --output decisions.csv",
        "archivist export digest ~/code --output week.md",
    )
)
@click.argument("words", nargs=-1, metavar="[audit|log|digest] [PATH]...", shell_complete=_offer_kinds_or_files)
@click.option(
    "--format", "form", type=click.Choice((*FORMATS, "markdown")), help="Default: as FILE's name ends, or else html."
)
@click.option(
    "--output", metavar="FILE", shell_complete=offers.files, help="Where to save it. Default: standard output."
)
@click.option("--since", metavar="DATE", help="Where the digest's period starts. Default: a week ago.")
@click.option("--all-weeks", is_flag=True, help="Wait for every past week of the trend, and not just 20 seconds.")
@repo_option
@json_option
def export(
    words: Sequence[str], form: str | None, output: str | None, since: str | None, all_weeks: bool, as_json: bool
) -> None:
    """Save the findings of the audit (the default), or the log of changes, as one HTML page, JSON or CSV.

    The digest is Markdown. It says what is new, fixed and still open, who should act, and what the trend is.

    Each PATH is a repo or a folder of repos. Secrets are masked, private files are left out, and nothing is written
    to any repo.

    FILE is replaced whole, and may not be a link, a Markdown or rule file, or part of a repo's state. A digest may go
    to a new Markdown file that is not memory, or replace an earlier digest. If a repo could not be read, the file is
    still written and the exit status is 1.
    """
    usual = "digest" if form == "markdown" else "audit"
    contents, *paths = words if words and words[0] in _CONTENTS else (usual, *words)
    form = _format(contents, form, output or "", as_json)
    if since is not None and contents != "digest":
        raise click.UsageError("--since is for the digest.")
    target = None if output in (None, "-") else _target(output or "", is_digest=contents == "digest")
    roots, missing = find_roots(paths)
    if contents == "log":
        log = log_export(local_states([*(report.root for report in missing), *roots]))
        data, errors = log_file(log, form), [repo["error"] for repo in log["repos"]]
        left_out = [repo["left_out"] for repo in log["repos"]]
    else:
        start = _start(since, roots)
        rows = local_rows([*missing, *audit_with_progress(roots, AuditOptions(home=user_home()))], data_home())
        shared = [*map(shared_row, rows)]
        pasts = _pasts(rows, all_weeks) if form in ("html", "markdown") else {}
        if contents == "digest":
            data = as_markdown(digest([*gather(rows, start, user_home())], pasts, start)).encode()
        else:
            data = audit_file(shared, form, pasts)
        left_out = [one.left_out for one in shared]
        errors = [row.gaps[0] for row in rows if row.standing is Standing.UNREADABLE]
        errors += [row.repo.audit.error for row in rows if row.repo.audit]
    if target:
        _save(target, data)
        write(styled(f"Saved the {contents} of {counted(len(roots), 'repo')} to {output}."), err=True)
    else:
        print_file(data)
    if note := left_out_note(left_out):
        write(styled(note), err=True)
    for error in dict.fromkeys(filter(None, errors)):
        write(f"{styled('Error:', 'red', bold=True)} {styled(error)}", err=True)
    if any(errors):
        raise click.exceptions.Exit(1)


def _format(contents: str, form: str | None, output: str, as_json: bool) -> str:
    if as_json and form not in (None, "json"):
        raise click.UsageError(f"--json and --format {form} ask for different things.")
    ending = Path(output).suffix.lower().removeprefix(".")
    usual = ending if ending in FORMATS else "markdown" if contents == "digest" else "html"
    form = "json" if as_json else form or usual
    if (form == "markdown") != (contents == "digest"):
        raise click.UsageError("The digest is Markdown, and the audit and the log are HTML, JSON or CSV.")
    return form


def _start(since: str | None, roots: Sequence[Path]) -> datetime:
    if since is None:
        return datetime.now(UTC) - timedelta(weeks=1)
    if moment := moment_of(next(filter(git.is_checkout, roots), Path.cwd()), since):
        return moment
    raise click.BadParameter("give a date, such as 2025-03-01 or '2 weeks ago'.", param_hint="--since")


def _pasts(rows: Sequence[Row], all_weeks: bool) -> dict[str, Past]:
    pasts = pasts_within(math.inf if all_weeks else _PATIENCE_SECONDS, {row.key: row.repo.root for row in rows})
    if lacking := unmeasured(pasts.values()):
        advice = "Run this again to read more of them, or add --all-weeks."
        write(styled(f"The trend lacks some past weeks of {counted(lacking, 'repo')}. {advice}"), err=True)
    return pasts


def _target(output: str, is_digest: bool) -> Path:
    """Checked before the audit runs. A slip, or a link that came with a repo, must not cost anyone a file."""
    if not output:
        raise click.BadParameter("it is empty.", param_hint="--output")
    given = Path(os.path.expanduser(output))
    target = Path(os.path.realpath(given.parent)) / given.name
    if not os.path.isdir(target.parent):
        raise WriteError(f"{output} cannot be written: its folder does not exist.")
    if os.path.islink(target) or (os.path.exists(target) and not os.path.isfile(target)):
        raise RefusedError(f"{output} is a folder, a link or a device.", "Name a plain file, or leave out --output.")
    may_be_memory = is_writable_kind(target.as_posix()) and not (is_digest and _may_hold_digest(target))
    if may_be_memory or {".git", STATE_FOLDER, SETTINGS_FILE} & set(target.parts):
        raise RefusedError(f"{output} is where memory or a repo's own state is kept.", "Name another file.")
    return target


def _may_hold_digest(target: Path) -> bool:
    """Any Markdown file may be one that memory imports, so only a new one will do, or an earlier digest."""
    if any(kind_of("/".join(target.parts[at:])) for at in range(1, len(target.parts))):
        return False
    with suppress(OSError):
        return not target.exists() or target.read_bytes().startswith(f"# {TITLE}, ".encode())
    return False


def _save(target: Path, data: bytes) -> None:
    try:
        replace_file(target, data)
    except OSError as error:
        raise WriteError(f"{target} cannot be written: {error.strerror}.") from None
