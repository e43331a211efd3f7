"""`archivist model`."""

from typing import Any

import click

from archivist.audit.subject import open_for_comparing
from archivist.base.errors import ArchivistError
from archivist.base.folders import data_home
from archivist.compare.display import counted, shown
from archivist.features.model import actions, consent, kept, settings
from archivist.features.model.connecting import connect
from archivist.features.model.consent import Topic
from archivist.features.model.settings import Route, choice_of
from archivist.features.model.terminal import get_agreement
from archivist.review.local import user_home
from archivist.ui.terminal.options import NumberOption, Subcommands, current_repo, examples, json_option, repo_option
from archivist.ui.terminal.output import print_json, say


@click.group(
    cls=Subcommands,
    invoke_without_command=True,
    epilog=examples("archivist model use claude", "archivist model off"),
)
@repo_option
@json_option
@click.pass_context
def model(ctx: click.Context, as_json: bool) -> None:
    """Choose your own model, which judges what the audit cannot. With no command, show the choice.

    The choice is yours alone, and holds in every repo. Nothing is sent without --ask-model or "Ask my model" in the
    dashboard, nor before you have agreed to what is sent and where.
    """
    if ctx.invoked_subcommand is None:
        _show(as_json)


def _show(as_json: bool) -> None:
    home = data_home()
    choice, destination, agreed, problem = settings.load(home).choice, "", [], ""
    try:
        found = connect(home, [])
        destination = found.destination
        agreed = [topic for topic in Topic if consent.is_agreed(home, consent.terms_for(found, topic))]
    except ArchivistError as error:
        problem = str(error)
    if as_json:
        state = {"destination": shown(destination) or None, "agreed": agreed, "problem": shown(problem) or None}
        print_json({"choice": choice and choice.model_dump(), **state})
    elif choice is None:
        say("No model is chosen, so nothing is sent anywhere. To choose one: archivist model use --help")
    else:
        say(f"Your model is {choice.label}.", bold=True)
        say(problem or f"Where text goes: {destination}", "yellow" if problem else None)
        say(f"A run makes at most {counted(choice.calls, 'call')}, of up to {choice.seconds} s each.")
        say(f"You have agreed to send {' and '.join(agreed)}." if agreed else "You are asked before anything is sent.")


@model.command(
    epilog=examples(
        "archivist model use claude --name haiku",
        "archivist model use server --name qwen3:8b",
        "archivist model use server --name NAME --url https://llm.example.com/v1 --key-variable LLM_KEY",
    )
)
@click.argument("route", type=click.Choice([*map(str, Route)]))
@click.option("--name", metavar="NAME", default="", help="The model. A server needs it, and a command has a default.")
@click.option("--url", metavar="URL", default="", help=f"The server's address. Default: Ollama's, {settings.OLLAMA}.")
@click.option("--key-variable", metavar="NAME", default="", help="The variable that holds the server's API key.")
@click.option("--private", "with_private", is_flag=True, help="Also send entries of personal and git-ignored files.")
@click.option(
    "--calls",
    metavar="N",
    cls=NumberOption,
    type=click.IntRange(1, settings.MOST_CALLS),
    default=settings.CALLS,
    help=f"The most calls in one run. Default: {settings.CALLS}.",
)
@click.option(
    "--seconds",
    metavar="N",
    cls=NumberOption,
    type=click.IntRange(1, settings.MOST_SECONDS),
    default=settings.SECONDS,
    help=f"The longest that one call may take. Default: {settings.SECONDS}.",
)
@repo_option
@json_option
def use(route: str, as_json: bool, **fields: Any) -> None:
    """Choose your `claude` or `codex` command, or an OpenAI-compatible server.

    It replaces the whole of an earlier choice, and sends nothing.
    """
    settings.choose(data_home(), choice_of(Route(route), **fields))
    _show(as_json)


@model.command(epilog=examples("archivist model agree"))
@click.option("--yes", is_flag=True, help="Agree without being asked, as in a script of your own.")
@repo_option
@json_option
def agree(yes: bool, as_json: bool) -> None:
    """Read what would be sent and where, and agree to it ahead of time. An agent cannot do this for you."""
    get_agreement(connect(data_home(), []), list(Topic), is_given=yes)
    if as_json:
        _show(as_json)
    else:
        say("Agreed. You are asked again if any of that changes.")


@model.command(epilog=examples("archivist model off"))
@repo_option
@json_option
def off(as_json: bool) -> None:
    """Use no model, and withdraw what you agreed to."""
    settings.choose(data_home(), None)
    _show(as_json)


@model.command(epilog=examples("archivist model dismiss 1f3a9c02aa-77b0e4d1c5"))
@click.argument("pair")
@repo_option
@json_option
def dismiss(pair: str, as_json: bool) -> None:
    """Set one of the model's hints aside, until either entry changes. `audit --ask-model` prints each PAIR."""
    root = current_repo()
    hints = actions.hints_for(data_home(), root, lambda: open_for_comparing(root, user_home()))
    actions.close(data_home(), root, [actions.hint_named(pair, hints)])
    if as_json:
        print_json({"repo": str(root), "pair": pair})
    else:
        say("Dismissed, until either entry changes.")


@model.command(epilog=examples("archivist model forget"))
@repo_option
@json_option
def forget(as_json: bool) -> None:
    """Drop the model's verdicts on this repo, with their hints, so that its pairs are asked about again."""
    root = current_repo()
    kept.forget(data_home(), root)
    if as_json:
        print_json({"repo": str(root)})
    else:
        say(f"No verdicts on {root} are kept now.")
