"""`submit`."""

import os
import select
import stat
import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import click

from archivist.base.errors import ArchivistError, BadInputError, NotFoundError
from archivist.features.team.submit import client, destination, sending
from archivist.features.team.submit import destination as connections
from archivist.features.team.submit.deliveries import print_how_to_follow, print_outcome, print_sent, trouble
from archivist.features.team.submit.outbox import State, read_outbox
from archivist.features.team.submit.wire import UnreachableError
from archivist.inbox import proposals
from archivist.review import batches
from archivist.review.intake import parse_batch
from archivist.review.session import open_ledger
from archivist.ui.terminal import offers
from archivist.ui.terminal.actor import stdin_is_terminal
from archivist.ui.terminal.inputs import origin_of, origin_option, read_input, read_source, warn_of_passed_over
from archivist.ui.terminal.options import batch_option, current_repo, examples, json_option, repo_option
from archivist.ui.terminal.output import print_json, say, warn

TRY_AGAIN = 75  # EX_TEMPFAIL, as mail programs use it.


@click.command(
    epilog=examples(
        "archivist submit --server https://archivist.example.com --save",
        "archivist submit",
        "archivist submit --file proposals.json --origin nightly-audit",
        "archivist submit --status",
    )
)
@batch_option
@click.option(
    "--file",
    "source",
    metavar="FILE",
    shell_complete=offers.files,
    help="Send the proposals in this file, or with - standard input.",
)
@click.option("--status", is_flag=True, help="Show what became of what was sent, and send nothing.")
@click.option("--server", metavar="URL", help="Default: ARCHIVIST_SERVER, or the saved one.")
@click.option("--to", default="", metavar="REPO", help="The repo's remote URL or key. Default: its git remotes.")
@origin_option
@click.option(
    "--save",
    is_flag=True,
    help="Remember the server and a token, from ARCHIVIST_TOKEN or standard input, and connect this repo.",
)
@click.option(
    "--connect/--disconnect", default=None, help="Whether `propose` sends from this repo to the saved server."
)
@click.option("--forget", is_flag=True, help="Remove the saved server, its token and every connection.")
@click.option("--allow-http", is_flag=True, help="Send the token over plain http, even beyond this machine.")
@repo_option
@json_option
def submit(
    *,
    batch: str | None,
    source: str | None,
    status: bool,
    server: str | None,
    to: str,
    origin: str | None,
    save: bool,
    connect: bool | None,
    forget: bool,
    allow_http: bool,
    as_json: bool,
) -> None:
    """Send the current batch, or new proposals, to your team's server, with any batch that is still waiting.

    Exits 0 once the server has them, 75 if they wait here because it could not be reached, and 1 if it refused.

    The server knows a repo by its git remote: origin, then upstream, then the others. Use --to where none fits, as with
    an ssh host alias. Saving another server ends the earlier connections. --status covers the last 100 batches that
    were sent, and all that were not.
    """
    if sum((save, forget, connect is not None, source is not None, status or batch is not None)) > 1:
        raise click.UsageError(
            "--file, --save, --forget, --connect and --disconnect go neither together nor with --batch or --status."
        )
    if connect is not None and server is not None:
        raise click.UsageError("--connect and --disconnect are for the saved server. To change that, use --save.")
    if save or forget or connect is not None:
        if save:
            _save(destination.destination_to_save(server, allow_http), as_json)
        elif forget:
            _forget(as_json)
        else:
            _connect(bool(connect), as_json)
        return
    root = current_repo()
    locate = cache(partial(destination.find_destination, server, allow_http))
    if status:
        deliveries = sending.follow_up(root, locate, batch)
        _print_status(deliveries, as_json)
    else:
        locate()  # A mistake in the settings is reported before anything is stored.
        batch = batch if batch is not None else _new_batch(root, source, origin) or _current_batch(root, locate().url)
        deliveries = sending.send(root, locate, batch, to)
        _print_sending(root, batch, deliveries, as_json)
        if any(each.parcel.batch == batch and not each.error for each in deliveries):
            # An earlier batch that is refused for a reason of its own has been told of, and does not fail this one.
            deliveries = [each for each in deliveries if each.parcel.state is not State.REFUSED]
    if errors := [delivery.error for delivery in deliveries if delivery.error]:
        raise click.exceptions.Exit(TRY_AGAIN if all(isinstance(error, UnreachableError) for error in errors) else 1)


def _new_batch(root: Path, source: str | None, origin: str | None) -> str | None:
    """Stores what was given in a file or a pipe. An empty pipe, which CI often leaves open on stdin, gives nothing."""
    text = read_input(source) if source is not None else read_source(None) if _is_piped() else ""
    if not text.strip():
        return None
    if not (items := parse_batch(text)):
        raise BadInputError("The input holds no proposals.", "One looks like this: [ADD] Section → text")
    warn_of_passed_over(text)
    return proposals.propose(root, items, origin_of(origin))[0].proposal.batch


def _is_piped() -> bool:
    if sys.stdin is None or stdin_is_terminal():
        return False
    try:
        # An agent's shell may hand on a socket that never closes.
        return not stat.S_ISSOCK(os.fstat(sys.stdin.fileno()).st_mode) or _is_readable()
    except (OSError, ValueError):
        return True


def _is_readable() -> bool:
    return bool(select.select([sys.stdin], [], [], 1)[0])


def _current_batch(root: Path, server: str) -> str | None:
    with open_ledger(root) as ledger:
        batches.check_patches(ledger)
        batch = batches.current_batch(ledger)
    sent = read_outbox(root).get(batch or "")
    # Only naming it sends a batch to a second server.
    return None if sent and sent.state is State.SENT and sent.server != server else batch


def _print_sending(root: Path, batch: str | None, deliveries: Sequence[sending.Delivery], as_json: bool) -> None:
    for delivery in deliveries:
        print_outcome(delivery, as_json=as_json)
    if batch and all(delivery.parcel.batch != batch for delivery in deliveries):
        kept = sending.enqueue(root, batch)
        if kept:
            causes = " ".join(f"Item {number} stays here, since {why}." for number, why in kept.items())
            raise BadInputError(f"Batch {batch} holds nothing that can be sent. {causes}")
    if as_json:
        print_json([*map(sending.delivery_json, deliveries)])
    elif not deliveries:
        say("There is nothing to send.")
    elif any(item["status"] == "pending" for delivery in deliveries for item in delivery.items):
        print_how_to_follow()


def _print_status(deliveries: Sequence[sending.Delivery], as_json: bool) -> None:
    if as_json:
        print_json([*map(sending.delivery_json, deliveries)])
    elif not deliveries:
        say("Nothing has been sent from this repo.")
    for delivery in deliveries:
        if delivery.error:
            warn(trouble(delivery))
        elif not as_json and delivery.parcel.state is State.SENT:
            print_sent(delivery)
        elif not as_json:
            say(trouble(delivery), "yellow")


def _save(chosen: destination.Destination, as_json: bool) -> None:
    chosen = replace(chosen, token=chosen.token or _ask_for_token())
    chosen.check_token_can_travel()
    if chosen.token:
        _check_token(chosen)
    if remote := connections.main_remote(current_repo()):
        chosen = connections.with_repo(chosen, remote)
    path = destination.save(chosen)
    what = f"{chosen.url} and its token" if chosen.token else f"{chosen.url}, with no token,"
    _print_saved(f"Saved {what} in {path}.", chosen, path, as_json)


def _check_token(chosen: destination.Destination) -> None:
    try:
        client.check_token(chosen)
    except (UnreachableError, NotFoundError) as error:  # Neither says anything about the token.
        warn(f"The token could not be checked. {error.message}")
    except ArchivistError as error:
        raise type(error)(f"{error.message} Nothing was saved.", error.remedy) from None


def _connect(is_wanted: bool, as_json: bool) -> None:
    saved, remote = destination.load(), connections.main_remote(current_repo())
    if saved is None:
        raise BadInputError("No server is saved.", "Run `archivist submit --server URL --save`.")
    if remote is None:
        raise BadInputError("This repo has no git remote by which a server could know it.", "Add one.")
    chosen = (connections.with_repo if is_wanted else connections.without_repo)(saved, remote)
    done = f"{remote} is {'' if is_wanted else 'not '}connected to {saved.url}."
    _print_saved(done, chosen, destination.save(chosen), as_json)


def _forget(as_json: bool) -> None:
    path = destination.forget()
    done = f"Removed {path}. The token works until it is revoked." if path else "No server was saved."
    _print_saved(done, None, path, as_json)


def _print_saved(done: str, saved: destination.Destination | None, path: Path | None, as_json: bool) -> None:
    if as_json:
        print_json({"server": saved and saved.url, "file": path and str(path), "repos": saved.repos if saved else []})
        return
    say(done)
    if saved:
        say(f"`archivist propose` sends there from {', '.join(saved.repos) or 'no repo'}.")
        say("To add a repo, run `archivist submit --connect` in it.")


def _ask_for_token() -> str:
    """Never an argument, which the process list and the shell's history would show."""
    if stdin_is_terminal():
        return str(click.prompt("Token", default="", show_default=False, hide_input=True, err=True)).strip()
    return read_source(None).strip() if _is_piped() else ""
