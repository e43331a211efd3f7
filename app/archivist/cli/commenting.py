"""`audit --comment`. The forge's client is imported late, since most audits never need it."""

from collections.abc import Sequence

from archivist.audit.finding import Report, Severity
from archivist.base.errors import ArchivistError, BadInputError
from archivist.ui.terminal.findings import print_annotations
from archivist.ui.terminal.output import warn


def require_pull_request_job(since: str | None) -> None:
    from archivist.features.forges import ci

    if since is None:
        raise BadInputError("--comment needs --since.", "Name the pull request's base, such as --since origin/main.")
    ci.require_job()


def comment(reports: Sequence[Report], least: Severity, may_annotate: bool) -> None:
    """Only the findings decide the exit status, so a fork's job or a forge's outage fails no build."""
    from archivist.features.forges import ci
    from archivist.features.forges.comment import comment_on, keep_comment

    body = comment_on(reports, least)
    try:
        ci.write_summary(body)
    except ArchivistError as error:
        warn(str(error))
    try:
        keep_comment(reports, least, body)
    except ArchivistError as error:
        warn(f"The pull request's comment was not written. {error}")
        if may_annotate and ci.is_actions():
            print_annotations(reports, least)
