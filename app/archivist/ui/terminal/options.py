"""The options that verbs share, and what one run of the command remembers about them."""

import os
import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import NoReturn

import click

from archivist.base.errors import ArchivistError, NotFoundError
from archivist.base.folders import enclosing_repo
from archivist.review.local import resolve_folder
from archivist.ui.terminal import offers
from archivist.ui.terminal.output import warn


@dataclass
class Invocation:
    repo: str | None = None  # As typed, before or after the verb.
    wants_json: bool = False
    failure_status: int = 1


def invocation(ctx: click.Context | None = None) -> Invocation:
    return (ctx or click.get_current_context()).ensure_object(Invocation)


def _remember_repo(ctx: click.Context, _: click.Parameter, folder: str | None) -> None:
    if folder == "":  # An unset shell variable must not quietly mean the current folder.
        raise click.BadParameter("it is empty.")
    if folder is not None:
        invocation(ctx).repo = folder


def _printable(_: click.Context, __: click.Parameter, text: str | None) -> str | None:
    """Bytes that the locale could not decode would break the ledger's queries."""
    return text and text.encode(errors="replace").decode()


repo_option = click.option(
    "--repo",
    metavar="DIR",
    expose_value=False,
    callback=_remember_repo,
    shell_complete=offers.folders,
    help="The repo. Default: the one around the current folder.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, and nothing else, on standard output.")
batch_option = click.option(
    "--batch", metavar="BATCH", callback=_printable, help="As `show` names it. Default: the one in proposed.patch.md."
)
dry_run_option = click.option("--dry-run", is_flag=True, help="Show what would change, and write nothing.")


class NumberOption(click.Option):
    """Its bounds are told to whoever oversteps them, and not in the help."""

    def get_help_extra(self, ctx: click.Context) -> click.types.OptionHelpExtra:
        extra = super().get_help_extra(ctx)
        extra.pop("range", None)
        return extra


class Subcommands(click.Group):
    """Lists each subcommand with the whole of its first sentence, which click would cut short."""

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if not ctx.resilient_parsing and not args[0].startswith("-") and args[0] not in self.list_commands(ctx):
            refuse_command(ctx, args[0], self.list_commands(ctx))
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        found = ((name, self.get_command(ctx, name)) for name in self.list_commands(ctx))
        with formatter.section("Commands"):
            formatter.write_dl([(name, command.get_short_help_str(200)) for name, command in found if command])


def refuse_command(ctx: click.Context, typed: str, names: Iterable[str], meant: str | None = None) -> NoReturn:
    guesses = [meant] if meant else get_close_matches(typed, list(names), 1)
    ctx.fail(f"There is no command {typed!r}." + "".join(f" Did you mean {name!r}?" for name in guesses))


def examples(*lines: str) -> str:
    """An epilog. The backspace keeps click from rewrapping it."""
    return "\b\nExamples:\n" + "\n".join(f"  {line}" for line in lines)


def current_repo() -> Path:
    if given := invocation().repo:
        return settled(resolve_folder(given))
    try:
        return settled(enclosing_repo(resolve_folder(os.getcwd())))
    except FileNotFoundError:
        raise NotFoundError("The current folder no longer exists.", "Name a repo with --repo.") from None


def settled(root: Path) -> Path:
    """The repo, once any write that was killed there has been finished or taken back."""
    from archivist.review.recovery import settle_interrupted  # Late, so that `doctor` starts without SQLite.

    try:
        for summary in settle_interrupted(root):
            warn(f"A change was cut short, and has been taken back: {summary}")
    except ArchivistError as error:
        warn(f"A write in {root} was cut short, so its files may be half changed. {error}")
    return root


def command_line(arguments: str, batch: str | None = None) -> str:
    """A command to suggest, which means the same repo and batch whenever it is pasted."""
    repo = invocation().repo
    words = ["archivist", *(["--repo", shell_word(repo)] if repo else []), arguments]
    return " ".join([*words, "--batch", shell_word(batch)] if batch else words)


def shell_word(word: str) -> str:
    quoted = shlex.quote(word)
    return f'"{word}"' if os.name == "nt" and quoted != word else quoted


def how_to_undo(change_id: int) -> str:
    return f"Recorded as change {change_id}. To take it back: {command_line(f'undo {change_id}')}"
