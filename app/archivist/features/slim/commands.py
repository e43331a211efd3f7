"""`slim`."""

import click

from archivist.base.json_types import Json
from archivist.compare.display import counted
from archivist.compare.secrets import mask
from archivist.features.slim import planning
from archivist.features.slim.blocks import Hold
from archivist.features.slim.derivable import derivable_in
from archivist.features.slim.moves import Choice
from archivist.features.slim.places import form_of
from archivist.features.slim.planning import Slimming
from archivist.features.slim.target import open_target
from archivist.inbox import proposals
from archivist.inbox.serialise import review_json
from archivist.review.draft import Item
from archivist.ui.terminal import offers
from archivist.ui.terminal.inputs import origin_of, origin_option
from archivist.ui.terminal.options import command_line, current_repo, examples, json_option, repo_option
from archivist.ui.terminal.output import print_json, say
from archivist.ui.terminal.reviews import print_batches


@click.command(
    epilog=examples("archivist slim", "archivist slim CLAUDE.md --budget 2000", "archivist slim --delete-derivable")
)
@click.argument("file", default="", shell_complete=offers.files, metavar="[FILE]")
@click.option(
    "--budget",
    type=click.IntRange(min=0),
    metavar="TOKENS",
    help="Move sections until FILE costs no more than this. Orders, bans and pitfalls are the last to go.",
)
@click.option(
    "--delete-derivable",
    is_flag=True,
    help="Move nothing, and propose deleting the trees and lists of scripts that the code already shows.",
)
@origin_option
@repo_option
@json_option
def slim(file: str, budget: int | None, delete_derivable: bool, origin: str | None, as_json: bool) -> None:
    """Propose moving sections out of what is always loaded, to documents, nested files, scoped rules and skills.

    FILE starts at the root of the repo, and by default is the largest file that is always loaded. Text is moved, never
    reworded or deleted, and a line that says when to read it takes its place. `apply all` makes it one change.
    """
    if delete_derivable and budget is not None:
        raise click.UsageError("Give either --budget or --delete-derivable.")
    root = current_repo()
    if delete_derivable:
        target = open_target(root, file)
        items = [Item(number, (one.draft,)) for number, one in enumerate(derivable_in(target), 1)]
        reviews = proposals.propose(root, items, origin_of(origin)) if items else []
        if as_json:
            print_json([review_json(review) for review in reviews])
        elif reviews:
            print_batches(reviews)
        else:
            say(f"{target.path} has no tree or list of scripts that only repeats the code.")
        return
    slimming = planning.slim(root, file, budget)
    reviews = proposals.propose(root, [Item(1, (slimming.draft,))], origin_of(origin)) if slimming.draft else []
    if as_json:
        batch = reviews[0].proposal.batch if reviews else None
        print_json({**_slimming_json(slimming), "batch": batch, "proposals": [*map(review_json, reviews)]})
        return
    if reviews:
        print_batches(reviews)
        say()
    _print_summary(slimming)


def _print_summary(slimming: Slimming) -> None:
    target, budget = slimming.target, slimming.budget
    cost = f"{target.path} costs about {counted(target.tokens, 'token')}"
    if slimming.draft:
        say(f"{cost}, and would cost {slimming.tokens:,}.", bold=True)
    elif budget is not None and slimming.is_within_budget:
        say(f"{cost}, which is within the budget.")
    else:
        has_more = budget is None and any(section.tokens_up_to(Hold.BAN) for section in target.outline.sections)
        say(f"{cost}, and has no section that is worth moving." + " --budget moves more." * has_more)
    for note in slimming.notes:
        say(note, "yellow")
    if found := derivable_in(target):
        tokens, command = sum(one.span.tokens for one in found), command_line("slim --delete-derivable")
        say(f"About {counted(tokens, 'token')} only repeat the code. To propose deleting them instead: {command}")


def _slimming_json(slimming: Slimming) -> Json:
    target, chosen = slimming.target, {choice.section.line: choice for choice in slimming.choices}
    return {
        "path": mask(target.path),
        "tokens_before": target.tokens,
        "tokens_after": slimming.tokens,
        "budget": slimming.budget,
        "within_budget": slimming.is_within_budget,
        "agents": [
            {"agent": one.agent, "tokens_before": one.before, "tokens_after": one.after} for one in slimming.costs
        ],
        "sections": [
            {
                "title": mask(section.title),
                "line": section.line,
                "end_line": section.end_line,
                "tokens": section.tokens,
                "role": section.role,
                "reason": mask(section.reason),
                "move": _choice_json(chosen[section.line]) if section.line in chosen else None,
            }
            for section in target.outline.sections
        ],
        "notes": [*map(mask, slimming.notes)],
    }


def _choice_json(choice: Choice) -> Json:
    return {"to": mask(choice.path), "form": form_of(choice.path), "tokens": choice.tokens}
