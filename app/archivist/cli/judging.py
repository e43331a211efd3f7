"""`pairs` and `judge`."""

import click

from archivist.base.errors import BadInputError, UnreadableError
from archivist.compare.display import counted
from archivist.inbox import judging
from archivist.inbox.judging import Docket, Fate
from archivist.inbox.verdicts import parse_verdicts
from archivist.ui.terminal import offers
from archivist.ui.terminal.actor import running_agent
from archivist.ui.terminal.diffs import INDENT
from archivist.ui.terminal.findings import SEVERITY_COLOURS, print_grounds
from archivist.ui.terminal.inputs import read_input
from archivist.ui.terminal.options import NumberOption, command_line, current_repo, examples, json_option, repo_option
from archivist.ui.terminal.output import print_json, say
from archivist.ui.terminal.reviews import print_batches


@click.command(epilog=examples("archivist pairs", "archivist pairs --limit 10 --json"))
@click.option(
    "--limit",
    metavar="N",
    cls=NumberOption,
    type=click.IntRange(1, judging.MOST_PAIRS),
    default=judging.DEFAULT_PAIRS,
    help=f"List at most N pairs. Default: {judging.DEFAULT_PAIRS}.",
)
@repo_option
@json_option
def pairs(limit: int, as_json: bool) -> None:
    """List the audit's findings, and the closely related entries that it could not decide, for an agent to judge.

    It writes nothing. The likeliest contradictions come first, and an entry can be in several pairs. A pair that was
    judged is left out until one of its entries changes.

    At most 25 findings and 100 pairs are listed. Pairs come from the first 3,000 rules. Code, table rows, working
    notes, entries over 1,000 characters and entries with a pending proposal are left out.
    Generated text is paired only with text that can be changed, and a personal entry never with the team's.
    """
    docket = judging.docket(current_repo(), limit)
    if as_json:
        print_json(judging.docket_json(docket))
        return
    _print_findings(docket)
    for pair in docket.pairs:
        say(f"Pair {pair.id}" + (" (b applies more narrowly)" if pair.is_narrower else ""), bold=True)
        for name, side in (("a", pair.a), ("b", pair.b)):
            say(f"{INDENT}{name}. {side.path}:{side.entry.line}  {' > '.join(judging.context_of(side))}", dim=True)
            say(f"{INDENT}   {side.entry.text}")
        say()
    more = f", and {docket.more_pairs:,} more for later" if docket.more_pairs else ""
    findings = counted(len(docket.findings) + docket.more_findings, "finding")
    say(f"{findings}; {counted(len(docket.pairs), 'pair')} to judge{more}.", bold=True)
    if docket.pairs:
        say(f"To send verdicts: {command_line('judge')}, whose --help shows their form.")


def _print_findings(docket: Docket) -> None:
    for finding in (result.finding for result in docket.findings):
        say(f"{finding.path}:{finding.line}: {finding.severity} {finding.rule}", SEVERITY_COLOURS[finding.severity])
        say(f"{INDENT}{finding.message}")
        print_grounds(finding)
        if finding.remedy:
            say(f"{INDENT}{finding.remedy}")
        say()
    if docket.more_findings:
        say(f"And {counted(docket.more_findings, 'more finding')}: {command_line('audit')}")
    for note in filter(None, (*docket.report.unchecked, docket.report.error)):
        say(f"Not checked: {note}", "yellow")


@click.command(
    epilog=examples(
        "archivist judge --file verdicts.json",
        """echo '[{"pair": "1f3a9c02aa-77b0e4d1c5", "verdict": "compatible"}]' | archivist judge""",
    )
)
@click.option(
    "--file", "source", metavar="FILE", shell_complete=offers.files, help="Read this file. Default: standard input."
)
@repo_option
@json_option
def judge(source: str | None, as_json: bool) -> None:
    """Record verdicts on the pairs from `archivist pairs`, and propose the changes that they call for.

    The input is JSON: [{pair, verdict, text, reason}]. A verdict is conflict, duplicate or compatible, and a duplicate
    needs `text`, the one wording that replaces both entries. No memory file changes until a person decides.

    A duplicate becomes one proposal that rewords one entry and deletes the other. A conflict is settled with `archivist
    resolve`: --keep deletes the second entry, --replace leaves only its text, and --text replaces both. `archivist
    reject` keeps both. Nothing is proposed where an agent would lose the rule.

    The batch is not copied to proposed.patch.md, so name it with --batch when you decide it.
    """
    root = current_repo()
    try:
        text = read_input(source)
    except (BadInputError, UnreadableError) as error:
        raise type(error)(error.message, "Pipe the verdicts in, or name a file with --file.") from None
    judgement = judging.judge(root, parse_verdicts(text), running_agent() or "cli")
    if as_json:
        print_json(judging.judgement_json(judgement))
        return
    recorded = sum(each.fate is not Fate.SKIPPED for each in judgement.judged)
    say(f"Recorded {counted(recorded, 'verdict')}.")
    for each in judgement.judged:
        if each.note:
            say(f"{each.fate.capitalize()} {each.verdict.pair} ({each.verdict.relation}). {each.note}", "yellow")
    if judgement.reviews:
        say()
        print_batches(judgement.reviews)
