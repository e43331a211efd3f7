"""`audit`, `explain` and `dismiss`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click
from click.shell_completion import CompletionItem

from archivist.audit.finding import Finding, Report, Severity
from archivist.audit.formats import audit_json, audit_sarif
from archivist.audit.owners import my_names, owned_part, spellings
from archivist.audit.runs import AuditOptions, audit_repo
from archivist.base.errors import ArchivistError, BadInputError
from archivist.base.folders import data_home
from archivist.base.json_types import Json
from archivist.cli import commenting
from archivist.compare.display import counted, shown
from archivist.inbox.serialise import outcome_json
from archivist.review.local import user_home
from archivist.ui.terminal import findings, offers
from archivist.ui.terminal.actor import current_actor
from archivist.ui.terminal.findings import audit_with_progress, find_roots
from archivist.ui.terminal.options import current_repo, examples, json_option, repo_option
from archivist.ui.terminal.output import print_json, say, styled, warn, write

FOUND, COULD_NOT_RUN = 1, 2
_NAMED = 5


def _offer_rules(_: click.Context, __: click.Parameter, typed: str) -> list[CompletionItem]:
    from archivist.audit.catalog import RULE_IDS  # Late, since a stored audit needs no rule, nor the Markdown parser.

    return offers.starting_with(typed, RULE_IDS)


@click.command(
    epilog=examples(
        "archivist audit ~/code",
        "archivist audit --select stale-path,stale-command --propose",
        "archivist audit --since origin/main --format github",
        'archivist audit ~/code --since "1 week ago" --mine',
    )
)
@click.argument("paths", nargs=-1, metavar="[PATH]...", shell_complete=offers.files)
@click.option(
    "--select",
    metavar="RULES",
    multiple=True,
    shell_complete=_offer_rules,
    help="Run only these rules, separated by commas.",
)
@click.option("--format", "form", type=click.Choice(["text", "json", "sarif", "github", "html", "csv"]), default="text")
@click.option(
    "--fail-on",
    type=click.Choice([*map(str, Severity), "never"]),
    default="warning",
    show_default=True,
    help="The least severity that makes the exit status 1.",
)
@click.option("--hints", is_flag=True, help="List hints too, in the text and github formats.")
@click.option(
    "--since", metavar="WHEN", help="Report only what is new or fixed since a date, or since branching from a ref."
)
@click.option("--owner", "owners", metavar="NAME", multiple=True, help="Only the findings of this person or team.")
@click.option("--mine", is_flag=True, help="Only your findings, going by your name and address in git's settings.")
@click.option("--staged", is_flag=True, help="Audit what is staged, and report only what committing it would break.")
@click.option("--comment", is_flag=True, help="In CI, with --since: keep one comment on the job's pull request.")
@click.option("--propose", is_flag=True, help="Queue the fixes as proposals.")
@click.option("--semantic", is_flag=True, help="Use a local embedding model for more hints.")
@click.option("--ask-model", is_flag=True, help="Have your own model judge related entries. See `archivist model`.")
@click.option("--no-cache", is_flag=True, help="Work everything out afresh, and store nothing.")
@repo_option
@json_option
def audit(
    paths: Sequence[str],
    select: Sequence[str],
    form: str,
    fail_on: str,
    hints: bool,
    since: str | None,
    owners: Sequence[str],
    mine: bool,
    staged: bool,
    comment: bool,
    propose: bool,
    semantic: bool,
    ask_model: bool,
    no_cache: bool,
    as_json: bool,
) -> None:
    """Find stale, duplicate and conflicting entries, and rules that never reach an agent.

    Each PATH is a repo or a folder of repos. Nothing is written, unless you ask for --propose or --comment.

    Exits 0 when clean, 1 for findings at or above --fail-on, and 2 if the audit could not run in every repo. --propose
    leaves out hints, and conflicts, where a person must choose a side.

    With --ask-model, the model's hints follow the audit and never change its exit status. --propose queues those too.
    """
    selected = _rule_ids(select) if select else ()
    if comment and (owners or mine):
        raise BadInputError("The comment speaks for the whole pull request.", "Leave out --owner and --mine.")
    if comment:
        commenting.require_pull_request_job(since)
    roots, missing = find_roots(paths)
    options = AuditOptions(selected, since, semantic and _model_is_ready(), user_home(), not no_cache, staged)
    options = replace(options, lists_fixed=since is not None and (as_json or form in ("text", "json")))
    names = {root: _wanted_owners(root, owners, mine) for root in roots} if owners or mine else {}
    reports = [*missing, *audit_with_progress(roots, options)]
    reports = [owned_part(report, names[report.root]) if report.root in names else report for report in reports]
    least = Severity.HINT if hints or fail_on == Severity.HINT else Severity.WARNING
    is_json = as_json or form == "json"
    if is_json:
        print_json(audit_json(reports) | ({"model": _model_json(reports, propose)} if ask_model else {}))
    elif form == "sarif":
        print_json(audit_sarif(_for_forge(reports)))
    elif form in ("html", "csv"):
        _print_export(reports, form, options)
    elif form == "github":
        findings.print_annotations(_for_forge(reports), least)
    else:
        findings.print_reports(reports, least, suggest_proposing=not propose)
    if comment:
        commenting.comment(_for_forge(reports), least, may_annotate=form == "text" and not as_json)
    if propose:
        _propose(reports, err=as_json or form != "text")
    if ask_model and not is_json:
        _print_model_hints(reports, propose, err=form != "text")
    for report in reports:
        if report.error:
            write(f"{styled('Error:', 'red', bold=True)} {styled(report.error)}", err=True)
    if any(report.error for report in reports):
        raise click.exceptions.Exit(COULD_NOT_RUN)
    severities = {result.finding.severity for report in reports for result in report.open}
    if fail_on != "never" and any(severity.reaches(Severity(fail_on)) for severity in severities):
        raise click.exceptions.Exit(FOUND)


def _wanted_owners(root: Path, owners: Sequence[str], mine: bool) -> frozenset[str]:
    if names := spellings(owners) | (my_names(root) if mine else frozenset()):
        return names
    if mine:
        raise BadInputError(f"Git does not know who you are in {root}.", "Set user.email, or use --owner NAME.")
    raise BadInputError("--owner needs a name.")


def _rule_ids(select: Sequence[str]) -> tuple[str, ...]:
    from archivist.audit.catalog import get_rules

    return tuple(rule.id for rule in get_rules(name for names in select for name in names.replace(",", " ").split()))


def _for_forge(reports: Sequence[Report]) -> list[Report]:
    from archivist.features.overview.exports.privacy import for_forge

    return [*map(for_forge, reports)]


def _print_export(reports: Sequence[Report], form: str, options: AuditOptions) -> None:
    from archivist.features.overview.exports.files import audit_file
    from archivist.features.overview.exports.printing import print_file
    from archivist.features.overview.exports.privacy import shared_row
    from archivist.features.overview.exports.rows import local_rows

    # The file is read without the command that made it, so it has to say what that left out.
    notes = [f"Only these rules were run: {', '.join(options.selected)}."] if options.selected else []
    notes += [f"Only what is new since {options.since} is listed."] if options.since else []
    notes += ["Only what is staged was audited, and only new faults are listed."] if options.staged else []
    notes += ["Other owners' findings are left out."] if any(report.of_others for report in reports) else []
    noted = [replace(report, unchecked=(*report.unchecked, *notes)) for report in reports]
    print_file(audit_file([*map(shared_row, local_rows(noted, data_home()))], form))


def _model_is_ready() -> bool:
    from archivist.compare.semantic import load_model

    try:
        load_model()
    except ArchivistError as error:
        warn(f"{error} The audit goes on without it.")
        return False
    return True


def _model_json(reports: Sequence[Report], propose: bool) -> Json:
    from archivist.features.model import terminal

    opinions = terminal.ask_about_pairs([report.root for report in reports if report.files], propose=propose)
    terminal.warn_of_problem(opinions)
    return terminal.opinions_json(opinions)


def _print_model_hints(reports: Sequence[Report], propose: bool, err: bool) -> None:
    from archivist.features.model import terminal

    opinions = terminal.ask_about_pairs([report.root for report in reports if report.files], propose=propose)
    terminal.print_opinions(opinions, err=err)


def _propose(reports: Sequence[Report], err: bool) -> None:
    from archivist.inbox import auditing

    outcomes = [auditing.propose_fixes(report) for report in reports]
    for queued in outcomes:
        if reviews := queued.reviews:
            proposal = reviews[0].proposal
            message = f"Queued {counted(len(reviews), 'fix', 'fixes')} in {proposal.repo} as batch {proposal.batch}."
            write(styled(f"{message} Review them with `archivist show`, or in the dashboard."), err=err)
        if queued.left_out:
            write(_left_out([result.finding for result in queued.left_out]), err=err)
    if not any(queued.reviews or queued.left_out for queued in outcomes):
        write("There is no fix to queue.", err=err)


def _left_out(findings: Sequence[Finding]) -> str:
    places = ", ".join(f"{shown(found.path)}:{found.line} ({found.rule})" for found in findings[:_NAMED])
    more = f" and {len(findings) - _NAMED:,} more" if findings[_NAMED:] else ""
    count = counted(len(findings), "fix", "fixes")
    return f"Left out {count} that would not fit with the others: {places}{more}. Audit again once those are decided."


@click.command(epilog=examples("archivist explain", "archivist explain stale-path"))
@click.argument("rule_id", metavar="[RULE]", required=False, shell_complete=_offer_rules)
@repo_option
@json_option
def explain(rule_id: str | None, as_json: bool) -> None:
    """Say what a rule finds and why it matters. With no RULE, list them all."""
    from archivist.audit.catalog import get_rule, get_rules

    rules = [get_rule(rule_id)] if rule_id else get_rules()
    if as_json:
        print_json([{"rule": rule.id, "summary": rule.summary, "explanation": rule.explanation} for rule in rules])
    elif rule_id:
        from rich.console import Console
        from rich.markdown import Markdown

        say(f"{rule_id}: {rules[0].summary}", bold=True)
        say()
        console = Console()
        console.print(Markdown(rules[0].explanation), width=min(console.width, 100))
    else:
        width = max(len(rule.id) for rule in rules)
        for rule in rules:
            write(f"{styled(rule.id.ljust(width), bold=True)}  {rule.summary}")


@click.command(
    epilog=examples(
        'archivist dismiss 3f9c2a1b7d40 --reason "The build creates it"', "archivist dismiss 3f9c2a1b7d40 --restore"
    )
)
@click.argument("key")
@click.option("--reason", metavar="TEXT", default="", help="Why it is not a fault. Your team will read it.")
@click.option("--since", metavar="WHEN", help="For an unloaded-rule finding: the date or ref that the audit was given.")
@click.option("--staged", is_flag=True, help="For an unloaded-rule finding of `audit --staged`.")
@click.option("--restore", is_flag=True, help="Bring a dismissed finding back.")
@repo_option
@json_option
def dismiss(key: str, reason: str, since: str | None, staged: bool, restore: bool, as_json: bool) -> None:
    """Set a finding aside, in archivist.toml, until its entry changes. `archivist audit` prints each KEY."""
    from archivist.inbox import auditing
    from archivist.ui.terminal.outcomes import print_outcome

    root = current_repo()
    report = audit_repo(root, AuditOptions(since=since, home=user_home(), staged=staged))
    if report.error and not report.results:
        raise BadInputError(report.error)
    result = auditing.find_result(report, key)
    actor = current_actor(root)
    outcome = auditing.restore(root, result, actor) if restore else auditing.dismiss(root, result, reason, actor)
    if as_json:
        print_json(outcome_json(outcome))
    elif outcome.changes:
        print_outcome(outcome)
    else:
        say("Nothing was changed.")
