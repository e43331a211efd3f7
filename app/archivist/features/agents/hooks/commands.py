"""`archivist hook`, for its help. `entry` answers real events without loading this."""

import click

from archivist.features.agents.hooks.events import AGENTS
from archivist.features.agents.hooks.run import run
from archivist.ui.terminal.options import examples


# No usage error is raised here either: `archivist --repo PATH hook` comes this way.
@click.command(
    epilog=examples("archivist hook --agent codex", "archivist hook --agent claude --guard"),
    context_settings={"ignore_unknown_options": True, "allow_extra_args": True},
)
@click.option(
    "--agent",
    metavar=f"[{'|'.join(AGENTS)}]",
    is_flag=False,
    flag_value="",
    help="The agent that sent the event. Default: told from the event.",
)
@click.option("--guard", is_flag=True, help="Turn away a direct edit of a reviewed file.")
def hook(agent: str | None, guard: bool) -> None:
    """Answer an agent's hook. The agent runs this, not you.

    Reads one event as JSON from standard input, and prints the reply in that agent's format. On any failure the
    reply lets the agent go on, and the exit status is 0. `archivist setup --hooks` registers it.
    """
    run([*(["--agent", agent] if agent else []), *(["--guard"] if guard else [])])
