"""`show`, `propose` and `retarget`."""

from collections.abc import Sequence
from pathlib import Path

import click

from archivist.base.json_types import Json
from archivist.compare.display import counted
from archivist.features.learn.evidence import quoted_json, quotes_for, with_quotes
from archivist.features.team.submit.outbox import read_outbox
from archivist.features.team.submit.proposing import Proposed, propose_and_send
from archivist.inbox import proposals, retargeting
from archivist.inbox.reviews import Review
from archivist.inbox.serialise import review_json
from archivist.review import batches, queue
from archivist.review.intake import parse_batch
from archivist.review.session import open_ledger
from archivist.store.changes import Status
from archivist.ui.terminal import offers
from archivist.ui.terminal.actor import current_actor
from archivist.ui.terminal.inputs import origin_of, origin_option, read_input, warn_of_passed_over
from archivist.ui.terminal.options import batch_option, command_line, current_repo, examples, json_option, repo_option
from archivist.ui.terminal.output import print_json, say, warn
from archivist.ui.terminal.reviews import print_batches


@click.command(epilog=examples("archivist show", "archivist show --all", "archivist show --batch b1f3a9c02 --json"))
@batch_option
@click.option("--all", "everything", is_flag=True, help="Show what is pending in every batch.")
@repo_option
@json_option
def show(batch: str | None, everything: bool, as_json: bool) -> None:
    """Show the current batch of proposals, each with the diff that accepting it would make."""
    if everything and batch is not None:
        raise click.UsageError("Give either --all or --batch.")
    root = current_repo()
    reviews = proposals.show_pending(root) if everything else proposals.show_batch(root, batch)
    if everything:
        with open_ledger(root) as ledger:
            if problem := proposals.patch_problem(ledger):
                warn(str(problem))
    nothing = "Nothing is pending." if everything else f"The {'batch' if batch else 'current batch'} is empty."
    nothing = f"{nothing} For new proposals, say “Archivist sync” to your agent."
    if not (reviews or everything or as_json):
        nothing = _whereabouts(root, batch) or nothing
    _report(root, reviews, as_json, nothing)
    with open_ledger(root) as ledger:
        if (note := proposals.patch_note(ledger)) and batch in (None, batches.current_batch(ledger)):
            warn(note)


def _whereabouts(root: Path, batch: str | None) -> str:
    """Where a batch went, if it is empty here because it was sent."""
    with open_ledger(root) as ledger:
        parcel = read_outbox(root).get(batch or batches.current_batch(ledger) or "")
    if parcel is None or not parcel.server:
        return ""
    return f"Batch {parcel.batch} was sent to {parcel.server}, and is decided there: {command_line('submit --status')}"


@click.command(
    epilog=examples(
        'echo "[ADD] Tooling -> Format with ruff" | archivist propose',
        'echo "[MOD] Tooling: Use npm -> Use pnpm" | archivist propose',
        'echo "[DEL] Workflow: Deploy by hand <- CI does it" | archivist propose',
        "archivist propose --file proposals.json --json",
    )
)
@click.option(
    "--file", "source", metavar="FILE", shell_complete=offers.files, help="Read this file. Default: standard input."
)
@origin_option
@click.option("--local", is_flag=True, help="Keep the batch here, even if the repo is connected to a server.")
@repo_option
@json_option
def propose(source: str | None, origin: str | None, local: bool, as_json: bool) -> None:
    """Propose changes to memory, one a line or as JSON. No memory file changes until a person accepts them.

    In a repo that is connected to a team's server, the batch is sent there. See `archivist submit --help`.
    """
    root = current_repo()
    text = read_input(source)
    proposed = propose_and_send(root, parse_batch(text), origin_of(origin), local=local)
    report_proposed(root, proposed, as_json)
    warn_of_passed_over(text)


@click.command(epilog=examples("archivist retarget 2 web/AGENTS.md"))
@click.argument("number", type=click.IntRange(0, 999_999))
@click.argument("file", shell_complete=offers.files)
@batch_option
@repo_option
@json_option
def retarget(number: int, file: str, batch: str | None, as_json: bool) -> None:
    """Send a proposed entry to another file, where it still awaits a decision.

    NUMBER is the one that `archivist show` gives it, and FILE is a path from the root of the repo.
    """
    root = current_repo()
    review = retargeting.retarget_item(root, number, file, current_actor(root), batch)
    if as_json:
        print_json([review_json(review)])
    else:
        print_batches([review])


def report_proposed(root: Path, proposed: Proposed, as_json: bool) -> None:
    nothing = "The input holds no proposals. One looks like this: [ADD] Section → text"
    staying = [review for review in proposed.reviews if review.proposal.number not in proposed.sent_numbers]
    if as_json:
        print_json([_proposed_json(proposed, review) for review in proposed.reviews])
    elif staying or not proposed.reviews:
        _report(root, staying, as_json, nothing)
    if proposed.problem:
        warn(f"The batch is stored here, but was not sent. {proposed.problem}")
    if deliveries := [*proposed.earlier, *filter(None, [proposed.delivery])]:
        from archivist.features.team.submit.deliveries import print_how_to_follow, print_outcome

        for delivery in deliveries:
            print_outcome(delivery, as_json=as_json)
        if proposed.sent_numbers and not as_json:
            print_how_to_follow()


def _proposed_json(proposed: Proposed, review: Review) -> Json:
    """An item that was sent has the ID and the status that the server gave it."""
    fields, delivery = review_json(review), proposed.delivery
    if delivery is None or review.proposal.number in delivery.kept or review.proposal.past_decision:
        return {**fields, "delivery": None}
    from archivist.features.team.submit.sending import delivery_json

    whole = delivery_json(delivery)
    there = next((item for item in delivery.items if item["number"] == review.proposal.number), fields)
    return {
        **fields,
        **{name: there.get(name) for name in ("id", "status", "decision")},
        "delivery": {name: whole[name] for name in ("state", "server", "id", "problem", "code")},
    }


def _report(root: Path, reviews: Sequence[Review], as_json: bool, nothing: str) -> None:
    quoted = [(review, quotes_for(review.proposal)) for review in reviews]
    if as_json:
        print_json([quoted_json(review, quotes) for review, quotes in quoted])
        return
    if reviews:
        print_batches([with_quotes(review, quotes) for review, quotes in quoted])
    else:
        say(nothing)
    listed = {review.proposal.token for review in reviews}
    with open_ledger(root) as ledger:
        others = sum(proposal.token not in listed for proposal in queue.with_status(ledger, Status.PENDING))
    if others:
        say()
        say(f"{counted(others, 'proposal is', 'proposals are')} pending in other batches: {command_line('show --all')}")
