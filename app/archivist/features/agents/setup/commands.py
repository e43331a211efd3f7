"""`setup`."""

import shlex
from collections import defaultdict

import click

from archivist.base.errors import BadInputError, NotFoundError
from archivist.compare.display import counted, shown
from archivist.features.agents.setup.clients import CLIENT_NAMES, Scope
from archivist.features.agents.setup.plan import (
    Done,
    Plan,
    Request,
    apply_setup,
    ledger_root,
    names_of,
    obstacle_in,
    plan_setup,
    recover,
)
from archivist.inbox.serialise import diff_json
from archivist.review.local import user_home
from archivist.ui.terminal import actor
from archivist.ui.terminal.diffs import INDENT, print_diffs
from archivist.ui.terminal.options import command_line, current_repo, dry_run_option, examples, json_option, repo_option
from archivist.ui.terminal.output import print_json, say, warn

_FIRST_USE = {
    "codex": "Codex reads a repo's settings once you trust the folder, and runs a hook once you approve it in /hooks.",
    "claude": "Claude Code asks before it first starts a repo's MCP server.",
    "gemini": "Gemini CLI reads a repo's settings once you trust the folder.",
}


@click.command(
    epilog=examples("archivist setup", "archivist setup --user --agent claude --hooks", "archivist setup --remove")
)
@click.option(
    "--agent",
    "agents",
    metavar="AGENT",
    multiple=True,
    type=click.Choice(list(CLIENT_NAMES), case_sensitive=False),
    help=f"One of {', '.join(CLIENT_NAMES)}; may be repeated. Default: those found here.",
)
@click.option("--user", is_flag=True, help="For all your repos, in your home folder.")
@click.option(
    "--hooks", is_flag=True, help="Also add hooks that say what is pending and remind the agent after a correction."
)
@click.option("--guard", is_flag=True, help="As --hooks, and stop agents from editing memory files directly.")
@click.option("--playbook", is_flag=True, help="Also add six skills for planning and shipping work by milestones.")
@click.option("--allow-decisions", is_flag=True, help="Give the agent an MCP tool that applies your decisions.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask. Needed without a terminal.")
@click.option("--remove", is_flag=True, help="Take out all that set-up put in.")
@dry_run_option
@repo_option
@json_option
@click.pass_context
def setup(
    ctx: click.Context, /, agents: tuple[str, ...], user: bool, yes: bool, dry_run: bool, as_json: bool, **wishes: bool
) -> None:
    """Connect coding agents: install the skill, the MCP entry and, on request, hooks and workflow skills.

    Shows the change and asks. Everything else in the agents' files is kept. Exits 1 if a file had to be skipped.

    A config is skipped if it cannot be parsed or is read-only. An entry or skill that you edited is neither updated nor
    removed: delete it to get a fresh one.

    --remove restores each config byte for byte, and keeps whatever was added since. `archivist undo` also takes a run
    back; after --user, give it ARCHIVIST_HOME/user as --repo.
    """
    scope = _user_scope() if user else Scope(current_repo())
    if not dry_run:
        recover(scope)
    plan = plan_setup(Request(scope, agents, **wishes))
    if not as_json:
        _print_plan(plan, in_full=dry_run)
    for message in (*plan.warnings, *plan.problems):
        warn(message)
    done = None
    if plan.changes.files and not dry_run:
        if not yes and not _agreed(as_json):
            say("Nothing was changed.")
            ctx.exit(1)
        done = apply_setup(plan, actor.current_actor(scope.root))
    if as_json:
        print_json(_plan_json(plan, done, dry_run))
    else:
        _print_result(plan, done)
    ctx.exit(1 if plan.problems else 0)


def _user_scope() -> Scope:
    if (home := user_home()) is None:
        raise NotFoundError("Your home folder is not known.", "Set HOME.")
    return Scope(home.resolve(), is_user=True)


def _agreed(as_json: bool) -> bool:
    if as_json or not actor.stdin_is_terminal():
        cause = "--json leaves no room to ask" if as_json else "There is no terminal to ask in"
        raise BadInputError(f"{cause}, so nothing was changed.", "Add --yes to go ahead, or --dry-run to look.")
    return click.confirm("Make these changes?")


def _print_plan(plan: Plan, in_full: bool) -> None:
    """Whole skill files are only listed, or they would bury the changes to the person's own files."""
    if plan.changes.files:
        verb = "disconnect" if plan.request.remove else "connect"
        where = "for all your repos" if plan.request.scope.is_user else f"in {plan.request.scope.root}"
        say(f"To {verb} {names_of(plan.agents) if plan.agents else 'Archivist'} {where}:", bold=True)
    listed: dict[tuple[str, bool], list[str]] = defaultdict(list)
    for diff in plan.diffs:
        folder, is_skill, name = diff.path.rpartition("/skills/")
        if is_skill and (diff.created or diff.deleted) and not in_full:
            listed[f"{folder}/skills/{name.partition('/')[0]}/", diff.created].append(name)
        else:
            print_diffs([diff])
    for (folder, created), names in listed.items():
        what = f"{counted(len(names), 'file')} {'added' if created else 'deleted'}"
        say(f"{INDENT}{folder} ({what}; --dry-run shows the text)", bold=True)
    for note in plan.notes:
        say(note, "yellow")


def _print_result(plan: Plan, done: Done | None) -> None:
    request, names = plan.request, names_of(plan.agents)
    if done is None:
        if plan.changes.files:
            say("Dry run: nothing was written.", "yellow")
        elif plan.problems or plan.warnings:
            say("Nothing was changed.")
        else:
            say("There is nothing to remove." if request.remove else f"Already connected: {names}. Nothing to change.")
        return
    if plan.problems:
        say("Done, except for what is reported above.", "yellow")
    elif request.remove:
        say(f"Disconnected {names}." if plan.agents else "Removed.", "green")
    elif obstacle_in(request.scope):
        say(f"Connected {names}. Once `archivist` is on PATH, start a new chat, and say “Archivist sync”.", "yellow")
    else:
        say(f"Connected {names}. Start a new chat, and say “Archivist sync”.", "green")
    if request.playbook and not request.remove:
        say("To plan a project, ask for the project-foundation skill. The others follow from it.")
    if not request.remove and not request.scope.is_user:
        for agent in filter(_FIRST_USE.__contains__, plan.agents):
            say(_FIRST_USE[agent])
        if not plan.warnings and not plan.problems:
            say("You can commit these files. Where Archivist is not installed, their hooks do nothing.")
    elif not request.remove and "codex" in plan.agents and (request.hooks or request.guard):
        say("Codex runs a hook once you approve it in /hooks.")
    undo = f"undo {done.change.id}"
    if request.scope.is_user:
        undo = f"archivist --repo {shlex.quote(str(ledger_root(request.scope)))} {undo}"
    else:
        undo = command_line(undo)
    say(f"Recorded as change {done.change.id}." + (f" To take it back: {undo}" if done.can_undo else ""))


def _plan_json(plan: Plan, done: Done | None, dry_run: bool) -> dict[str, object]:
    scope = plan.request.scope
    return {
        "scope": "user" if scope.is_user else "repo",
        "repo": str(ledger_root(scope)),
        "agents": plan.agents,
        "dry_run": dry_run,
        "change": done.change.id if done else None,
        "files": [diff_json(diff) for diff in plan.diffs],
        "notes": [*map(shown, plan.notes)],
        "warnings": [*map(shown, plan.warnings)],
        "problems": [*map(shown, plan.problems)],
    }
