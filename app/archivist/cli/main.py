"""The `archivist` command. A verb's module is imported only when that verb runs, to keep start-up quick."""

from contextlib import suppress
from importlib import import_module
from itertools import groupby
from typing import Any

import click
from click.shell_completion import CompletionItem

from archivist import __version__
from archivist.base.features import Verb, features
from archivist.base.folders import data_home
from archivist.base.private_files import close_to_others
from archivist.ui.terminal.boundary import reporting_failures
from archivist.ui.terminal.options import Invocation, invocation, refuse_command, repo_option
from archivist.ui.terminal.output import prepare_streams

_TASKS = ("Review", "Look back", "Audit", "Read memory", "Propose", "Keep notes", "Set up", "For agents")
_CORE_VERBS = (
    Verb("serve", "cli.serve", "Review", "Open the dashboard for a repo or a folder of repos"),
    Verb("show", "cli.proposals", "Review", "Show the agent's proposals, each with its diff"),
    Verb("apply", "cli.deciding", "Review", "Accept proposals and write them to memory"),
    Verb("reject", "cli.deciding", "Review", "Reject proposals"),
    Verb("resolve", "cli.deciding", "Review", "Settle a proposal that conflicts with an entry"),
    Verb("retarget", "cli.proposals", "Review", "Send a proposed entry to another file"),
    Verb("edits", "cli.edits", "Review", "Keep or revert unreviewed edits"),
    Verb("log", "cli.history", "Look back", "List the changes: who decided what, and when"),
    Verb("undo", "cli.history", "Look back", "Take back a change"),
    Verb("audit", "cli.audit", "Audit", "Find stale, duplicate and conflicting entries", failure_status=2),
    Verb("explain", "cli.audit", "Audit", "Say what a rule of the audit finds, and why"),
    Verb("dismiss", "cli.audit", "Audit", "Set a finding aside for the team"),
    Verb("entries", "cli.entries", "Read memory", "List the entries of every memory file"),
    Verb("context", "cli.context", "Read memory", "Show which files an agent really loads"),
    Verb("propose", "cli.proposals", "Propose", "Propose changes, for a person to decide"),
    Verb("move", "cli.move", "Propose", "Propose moving an entry or a section to another file"),
    Verb("init", "cli.initialise", "Set up", "Prepare this repo for an agent that setup cannot connect"),
    Verb("install", "cli.initialise", "Set up", "Do the same for another repo, and tell its agents"),
    Verb("check", "cli.initialise", "Set up", "Say whether init has prepared this repo"),
    Verb("doctor", "doctor.commands", "Set up", "Say what is wrong with the installation, and how to mend it"),
    Verb("completion", "cli.completion", "Set up", "Print a script for Tab completion in bash, zsh or fish"),
    Verb("help", "cli.help", "Set up", "Say what every command is for"),
    Verb("pairs", "cli.judging", "For agents", "List related entries that the audit could not decide"),
    Verb("judge", "cli.judging", "For agents", "Turn verdicts on those pairs into proposals"),
)
_OFFERED = {"archivist": _CORE_VERBS, **{package: feature.verbs for package, feature in features().items()}}
VERBS = sorted(
    (verb._replace(module=f"{package}.{verb.module}") for package, verbs in _OFFERED.items() for verb in verbs),
    key=lambda verb: (_TASKS.index(verb.task) if verb.task in _TASKS else len(_TASKS), verb.task),
)
_FIRST_STEPS = (
    ("archivist serve --demo", "Try the dashboard on sample repos"),
    ("archivist audit", "Find stale, duplicate and conflicting entries"),
    ("archivist setup", "Connect your agents, so that they propose changes"),
    ("archivist show", "See their proposals, then `apply 1,3` or `reject 2`"),
)
# What people try, from the dashboard's words or from other tools.
_MEANT = {
    **dict.fromkeys(("accept", "approve"), "apply"),
    **dict.fromkeys(("status", "list", "diff", "inbox", "review", "sync"), "show"),
    **dict.fromkeys(("lint", "findings", "fix"), "audit"),
    **dict.fromkeys(("dashboard", "open", "start"), "serve"),
    "history": "log",
    "revert": "undo",
    "rules": "explain",
    "version": "--version",
}
_BY_NAME = {verb.name: verb for verb in VERBS}


class Verbs(click.Group):
    def main(self, *args: Any, **kwargs: Any) -> Any:
        prepare_streams()
        # On Windows, click would expand `*`, `~` and `%NAME%` inside the text of a rule.
        return super().main(*args, **{"windows_expand_args": False, **kwargs})

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # Read ahead, since a mistake in the other arguments must be reported as JSON too.
        ctx.ensure_object(Invocation).wants_json = "--json" in args
        with reporting_failures(ctx):
            if args[:1] == ["--json"]:
                ctx.fail("Put --json after the command, as in `archivist show --json`.")
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with reporting_failures(ctx):
            return super().invoke(ctx)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_BY_NAME)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        verb = _BY_NAME.get(cmd_name)
        return getattr(import_module(verb.module), verb.name) if verb else None

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if verb := _BY_NAME.get(args[0]):
            invocation(ctx).failure_status = verb.failure_status
        elif not ctx.resilient_parsing:
            refuse_command(ctx, args[0], _BY_NAME, _MEANT.get(args[0]))
        return super().resolve_command(ctx, args)

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        """From the table, where click would import every verb for its summary."""
        verbs = [CompletionItem(verb.name, help=verb.summary) for verb in VERBS if verb.name.startswith(incomplete)]
        return verbs + click.Command.shell_complete(self, ctx, incomplete)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Only names are listed, so that the help fits a screen. `archivist help` describes each."""
        with formatter.section("Start here"):
            formatter.write_dl(_FIRST_STEPS)
        with formatter.section("Commands, by task"):
            tasks = groupby(VERBS, lambda verb: verb.task)
            formatter.write_dl([(task, ", ".join(verb.name for verb in verbs)) for task, verbs in tasks])


@click.group(
    "archivist",
    cls=Verbs,
    invoke_without_command=True,
    options_metavar="[--version] [--repo DIR]",
    subcommand_metavar="COMMAND [ARGS]...",
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="`archivist help` describes each, and `archivist COMMAND -h` has examples.",
)
@repo_option
@click.version_option(__version__, prog_name="archivist", message="%(prog)s %(version)s")
@click.pass_context
def main(ctx: click.Context) -> None:
    """Code review for the memory files of coding agents, such as AGENTS.md."""
    if ctx.invoked_subcommand is None:
        click.echo(ctx.get_help())
    else:
        _close_state_to_others()


def _close_state_to_others() -> None:
    with suppress(KeyError, RuntimeError):  # A sandbox may have no home folder.
        close_to_others(data_home())
