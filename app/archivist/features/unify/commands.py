"""`unify`."""

from collections.abc import Sequence

import click

from archivist.base.json_types import Json
from archivist.compare.display import counted, quote, some_of
from archivist.compare.secrets import mask
from archivist.features.unify.actions import batch_of, look
from archivist.features.unify.folders import DEFAULT_SOURCE
from archivist.features.unify.planning import Unification
from archivist.features.unify.questions import Question, Side
from archivist.features.unify.table import Table, group_json
from archivist.inbox import proposals
from archivist.inbox.serialise import review_json
from archivist.ui.terminal import offers
from archivist.ui.terminal.diffs import INDENT
from archivist.ui.terminal.inputs import origin_of, origin_option
from archivist.ui.terminal.options import current_repo, examples, json_option, repo_option
from archivist.ui.terminal.output import print_json, say
from archivist.ui.terminal.reviews import print_batches


@click.command(epilog=examples("archivist unify", "archivist unify --source CLAUDE.md", "archivist unify --dry-run"))
@click.option(
    "--source",
    default=DEFAULT_SOURCE,
    metavar="FILE",
    shell_complete=offers.files,
    help=f"The file that gets the shared rules, existing or new. Default: {DEFAULT_SOURCE}.",
)
@click.option("--dry-run", is_flag=True, help="Show which agent gets which rule, and the plan, but queue nothing.")
@origin_option
@repo_option
@json_option
def unify(source: str, dry_run: bool, origin: str | None, as_json: bool) -> None:
    """Propose one source of rules for all agents, with an import or a pointer in each agent's own file.

    Equal rules merge, and text for one agent stays where it is. `apply all` makes it one change. Differing wordings and
    contradictions are conflicts in the same batch, which `resolve` settles afterwards.
    """
    root = current_repo()
    found = look(root, source)
    items = batch_of(found)
    reviews = proposals.propose(root, items, origin_of(origin)) if items and not dry_run else []
    if as_json:
        batch = reviews[0].proposal.batch if reviews else None
        print_json({**_unification_json(found), "batch": batch, "proposals": [*map(review_json, reviews)]})
        return
    _print_table(found.before)
    if reviews:
        print_batches(reviews)
    elif found.plan:
        _print_plan(found)
    _print_questions([one for one in found.questions if not (reviews and one.draft)])
    for note in found.notes:
        say(mask(f"{note.path}: {note.text}"), "yellow")
    if not found.plan:
        waiting = counted(len(found.questions), "question waits", "questions wait")
        say(f"Nothing to do{f', but {waiting} for you' if found.questions else ''}.", bold=True)


def _print_table(table: Table) -> None:
    if not table.groups:
        return
    say("Which agent gets which rule at the start of a chat", bold=True)
    names = [column.name for column in table.columns]
    rows = [
        [
            *("yes" if column.agent in group.agents else "-" for column in table.columns),
            f"{counted(len(group.rules), 'rule')} in {some_of(group.files)}",
        ]
        for group in table.groups
    ]
    widths = [*(max(len(name), 7) for name in names), 0]
    for row in ([*names, ""], *rows, [*(f"{column.tokens:,}" for column in table.columns), "tokens"]):
        say(mask(INDENT + "  ".join(map(str.ljust, row, widths)).rstrip()))
    say()


def _print_plan(found: Unification) -> None:
    say("The plan", bold=True)
    for step in found.steps:
        say(mask(f"{INDENT}{step.path}: {step.text}"))
    costs = (f"{one.name} {found.before.tokens_of(one.agent):,} → {one.tokens:,}" for one in found.after.columns)
    say(f"{INDENT}Tokens: {', '.join(costs)}")


def _print_questions(questions: Sequence[Question]) -> None:
    for question in questions:
        say(f"{question.title}{'' if question.draft else ', which takes an editor to settle'}:", "yellow")
        for side in (question.ours, question.theirs):
            say(mask(f"{INDENT}{side.path}:{side.line}: {quote(side.text, 100)}"))


def _unification_json(found: Unification) -> Json:
    return {
        "source": mask(found.source),
        "agents": [
            {"agent": one.agent, "tokens_before": found.before.tokens_of(one.agent), "tokens_after": one.tokens}
            for one in found.after.columns
        ],
        "table": [*map(group_json, found.before.groups)],
        "steps": [{"path": mask(step.path), "text": mask(step.text)} for step in found.steps],
        "questions": [
            {
                "kind": "contradiction" if one.contradicts else "wording",
                "sides": [_side_json(one.ours), _side_json(one.theirs)],
                "has_proposal": one.draft is not None,
            }
            for one in found.questions
        ],
        "notes": [{"path": mask(note.path), "text": mask(note.text)} for note in found.notes],
    }


def _side_json(side: Side) -> Json:
    return {"path": mask(side.path), "line": side.line, "text": mask(side.text)}
