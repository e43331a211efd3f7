"""`move`."""

import re

import click

from archivist.base.errors import BadInputError
from archivist.cli.proposals import report_proposed
from archivist.features.team.submit.proposing import propose_and_send
from archivist.inbox.moving import plan_move, plan_span_move, span_at, span_between
from archivist.review.decisions import storable
from archivist.review.draft import Item
from archivist.review.plan import Reader
from archivist.ui.terminal import offers
from archivist.ui.terminal.inputs import origin_of, origin_option
from archivist.ui.terminal.options import current_repo, examples, json_option, repo_option

_PLACE = re.compile(r"(?P<path>.+):(?P<line>[0-9]{1,9})(?:-(?P<end>[0-9]{1,9}))?")


@click.command(
    epilog=examples(
        "archivist move AGENTS.md:12 --to packages/api/AGENTS.md",
        "archivist move AGENTS.md:12 --to AGENTS.md --section Testing",
        'archivist move THOUGHTS.md:9 --to AGENTS.md --section Tooling --text "Install with pnpm"',
        'archivist move AGENTS.md:40 --to docs/api.md --pointer "Before changing a route, read docs/api.md."',
    )
)
@click.argument("place", metavar="FILE:LINE", shell_complete=offers.files)
@click.option(
    "--to",
    required=True,
    metavar="FILE",
    shell_complete=offers.files,
    help="The file that gets the text, existing or new.",
)
@click.option("--section", default="", metavar="NAME", help="The section there. Default: one named like its own.")
@click.option("--text", metavar="TEXT", help="New wording. Default: the entry as it is.")
@click.option("--pointer", default="", metavar="TEXT", help="One line to leave in the place of a section or block.")
@click.option("--description", default="", metavar="TEXT", help="For a new skill, when to use it. Default: the title.")
@click.option("--reason", default="", metavar="TEXT", help="Why, for the reviewer and the log.")
@origin_option
@click.option("--local", is_flag=True, help="Keep the proposal here, even if the repo is connected to a server.")
@repo_option
@json_option
def move(place: str, text: str | None, origin: str | None, local: bool, as_json: bool, **wishes: str) -> None:
    """Propose moving an entry or a whole section to another file or section.

    An entry takes the lines nested under it. The line of a heading moves its section, with subsections, tables and
    code. A line of a code block, or of a table's head, moves that block, and FILE:LINE-LINE a run of blocks. All files
    change together once a person accepts it. Paths start at the root of the repo.

    Relative links, images, @imports and heading levels are rewritten for the new place, but paths in plain text or code
    are not. If the destination already has an entry, only the original is removed. Protected text cannot move.
    """
    if not (found := _PLACE.fullmatch(place)):
        raise click.BadParameter("give a file and a line, such as AGENTS.md:12.", param_hint="FILE:LINE")
    if text is not None and not text.strip():
        raise BadInputError("The text is empty.", "Leave out --text to keep the wording.")
    reason = storable(wishes.pop("reason"))
    if re.search(r"[\ud800-\udfff]", "".join((place, text or "", *wishes.values()))):
        raise BadInputError("An argument holds bytes that are not text in this locale.", "Use UTF-8.")
    root, path, line = current_repo(), found["path"], int(found["line"])
    read = Reader(root)
    span = span_between(read, path, line, int(found["end"])) if found["end"] else span_at(read, path, line)
    if span and text:
        raise BadInputError("Only an entry can be reworded as it moves.", "Leave out --text.")
    if span:
        draft = plan_span_move(read, span, reason=reason, **wishes)
    elif wishes["pointer"] or wishes["description"]:
        raise BadInputError(
            "--pointer and --description are for a section or a run of blocks.",
            f"Give the line of a heading, or a range such as {path}:{line}-{line}.",
        )
    else:
        draft = plan_move(root, path, line, wishes["to"], wishes["section"], text or "", reason)
    report_proposed(root, propose_and_send(root, [Item(1, (draft,))], origin_of(origin), local=local), as_json)
