"""`context`."""

import os
from pathlib import Path

import click

from archivist.audit.context import context_json, context_of, lines_around_cut
from archivist.base.folders import enclosing_repo
from archivist.compare.display import counted
from archivist.memory.loading.result import AGENT_NAMES, Context, Item, Status
from archivist.review.local import resolve_folder
from archivist.ui.terminal import offers
from archivist.ui.terminal.options import current_repo, examples, invocation, json_option, repo_option, settled
from archivist.ui.terminal.output import print_json, say, styled, write

_COLOURS = {Status.LOADED: "green", Status.CUT: "red", Status.ON_DEMAND: "cyan", Status.UNKNOWN: "yellow"}
_MARGIN = " " * 12
_DESCRIPTIONS_SHOWN = 20


@click.command(
    epilog=examples(
        "archivist context --agent codex --cwd services/billing",
        "archivist context --agent claude --since origin/main --json",
    )
)
@click.option("--agent", required=True, type=click.Choice(list(AGENT_NAMES), case_sensitive=False), help="The agent.")
@click.option(
    "--cwd",
    metavar="DIR",
    shell_complete=offers.folders,
    help="The folder that the agent starts in. Default: the current one.",
)
@click.option("--since", metavar="REF", help="Show the rules that were added, moved, removed or unloaded since REF.")
@repo_option
@json_option
def context(agent: str, cwd: str | None, since: str | None, as_json: bool) -> None:
    """Show the files that an agent loads, in order, and where a limit cuts them."""
    root, folder = _place(cwd)
    home = Path(os.path.realpath(Path.home()))
    result = context_of(root, agent, folder, home)
    if since is not None:
        from archivist.audit.since.effects import effect_json, effect_since
        from archivist.cli.effects import print_effect

        effect = effect_since(since, root, home, agent, result.folder)
        if as_json:
            print_json(context_json(root, result) | effect_json(effect))
        else:
            print_effect(effect)
        return
    if as_json:
        print_json(context_json(root, result))
        return
    say(_headline(root, result), bold=True)
    if result.budget:
        say(f"Project files ask for {result.budget.wanted:,} of a budget of {result.budget.limit:,} bytes.")
    if result.items:
        say()
    for item in result.items:
        _print_item(item)
    if result.descriptions:
        say()
        _print_descriptions(result)
    if result.notes:
        say()
    for note in result.notes:
        say(note, dim=True)


def _place(cwd: str | None) -> tuple[Path, Path]:
    """The repo and the working folder. With --repo, a relative folder that is not in the repo starts from its root."""
    if not invocation().repo:
        folder = resolve_folder(cwd or ".")
        return settled(enclosing_repo(folder)), folder
    root = current_repo()
    named = os.path.expanduser(cwd or ".")
    from_here = Path(os.path.realpath(named))
    return root, from_here if from_here.is_relative_to(root) and from_here.is_dir() else root / named


def _headline(root: Path, result: Context) -> str:
    files = sum(item.is_loaded for item in result.items)
    listed = sum(not description.unlisted for description in result.descriptions)
    parts = [counted(count, noun) for count, noun in ((files, "file"), (listed, "description")) if count]
    what = f"{' and '.join(parts)}, about {counted(result.tokens, 'token')}," if parts else "nothing"
    return f"{result.agent_name} loads {what} when it starts in {root / result.folder}"


def _print_descriptions(result: Context) -> None:
    cost = counted(result.description_tokens, "token")
    say(f"Descriptions of skills, subagents and commands take about {cost}. Their text loads on demand.")
    ranked = sorted(result.descriptions, key=lambda description: -description.tokens)
    for description in ranked[:_DESCRIPTIONS_SHOWN]:
        facts = description.unlisted or f"about {counted(description.tokens, 'token')}"
        status = "not listed" if description.unlisted else description.kind.value
        colour = None if description.unlisted else "cyan"
        write(f"{styled(status.ljust(len(_MARGIN)), colour)}{styled(description.path)}  {styled(facts, dim=True)}")
    if rest := ranked[_DESCRIPTIONS_SHOWN:]:
        say(f"{_MARGIN}And {len(rest):,} more, which --json lists.", dim=True)


def _print_item(item: Item) -> None:
    source, indent = item.source, "  " * item.depth
    facts = [f"link to {source.real}"] if source.real != source.path else []
    if item.is_loaded:
        part = f"{item.loaded_bytes:,} of " if item.loaded_bytes != source.size else ""
        facts += [part + counted(source.size, "byte"), f"about {counted(item.tokens, 'token')}"]
    elif source.size:
        facts.append(counted(source.size, "byte"))
    status = styled(item.status.replace("-", " ").ljust(len(_MARGIN)), _COLOURS.get(item.status))
    write(f"{status}{indent}{styled(source.path, bold=item.is_loaded)}  {styled(', '.join(facts), dim=True)}".rstrip())
    say(f"{_MARGIN}{indent}{item.reason}", dim=True)
    for line in lines_around_cut(item):
        if line.holds_cut and item.is_loaded:
            mark = styled("⟨cut⟩", "red", bold=True)
            write(f"{_MARGIN}Line {line.number}: {styled(line.kept[-60:])}{mark}{styled(line.lost[:60], dim=True)}")
    if lost := item.lost_entries:
        say(f"{_MARGIN}{counted(len(lost), 'entry', 'entries')} cut or lost, from line {lost[0].line}.", "red")
