"""Working out what connecting or disconnecting agents would change, and then changing it."""

import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from archivist.base import git
from archivist.base.errors import ArchivistError, BadInputError, NotFoundError, OutdatedError, RefusedError, WriteError
from archivist.base.folders import data_home
from archivist.base.private_files import make_private_folder
from archivist.features.agents.setup.clients import CLIENT_NAMES, Client, Scope, detected_agents
from archivist.features.agents.setup.hooks import add_hooks, remove_hooks
from archivist.features.agents.setup.launchers import PROGRAM, hook_launcher, path_problem
from archivist.features.agents.setup.server import add_server, remove_server
from archivist.features.agents.setup.sketch import SUMMARY_PREFIX, Sketch, recall
from archivist.features.agents.setup.skills import add_skills, agents_served, remove_skills
from archivist.features.agents.setup.status import connections_in, path_remedy
from archivist.inbox.initialise import trigger_span, without_trigger
from archivist.memory.discovery import discover
from archivist.review.local import user_home
from archivist.review.preview import FileDiff, diff_file
from archivist.store import history, seals
from archivist.store.changes import Actor, Change, ChangeSet
from archivist.store.ledger import Ledger, read_ledger
from archivist.store.writer import commit, writing

_COPILOT_HOOKS = "Copilot runs the hooks that `archivist setup --agent claude --hooks` puts in a repo."


@dataclass(frozen=True)
class Request:
    scope: Scope
    agents: Collection[str] = ()  # By default those that are detected or, when removing, all.
    hooks: bool = False
    guard: bool = False
    playbook: bool = False
    allow_decisions: bool = False
    remove: bool = False


@dataclass(frozen=True)
class Plan:
    request: Request
    agents: tuple[str, ...]
    changes: ChangeSet
    notes: tuple[str, ...]
    warnings: tuple[str, ...]
    problems: tuple[str, ...]

    @property
    def diffs(self) -> tuple[FileDiff, ...]:
        return tuple(map(diff_file, self.changes.files))


@dataclass(frozen=True)
class Done:
    change: Change
    can_undo: bool


def ledger_root(scope: Scope) -> Path:
    """The folder whose ledger records the scope's set-up. The home folder gets none."""
    return Path(os.path.realpath(data_home() / "user")) if scope.is_user else scope.root


def names_of(agents: Iterable[str]) -> str:
    *others, last = [CLIENT_NAMES[agent] for agent in agents] or ["no agent"]
    return f"{', '.join(others)} and {last}" if others else last


def obstacle_in(scope: Scope) -> str | None:
    """What may keep an agent from starting the commands that set-up writes there, and the remedy."""
    problem = path_problem() if hook_launcher(scope.is_user) == (PROGRAM,) else None
    return problem and f"{problem} {path_remedy(scope)}"


def recover(scope: Scope) -> None:
    """Settle a set-up that was killed, so that the plan starts from whole files."""
    with read_ledger(ledger_root(scope)) as ledger:
        is_unsettled = bool(history.unfinished(ledger))
    if is_unsettled:
        with writing(ledger_root(scope)):
            pass


def plan_setup(request: Request) -> Plan:
    home = user_home()
    if not request.scope.is_user and home and request.scope.root == home.resolve():
        raise BadInputError("This is your home folder, not a repo.", "Run it in a repo, or add --user.")
    with read_ledger(ledger_root(request.scope)) as ledger:
        return _plan(ledger, request)


def apply_setup(shown: Plan, actor: Actor) -> Done:
    """Write what was shown. It is planned again, since a running agent rewrites its own config at any time."""
    root = ledger_root(shown.request.scope)
    try:
        make_private_folder(root)  # The user's settings can hold keys.
    except OSError as error:
        raise WriteError(f"{root} cannot be created: {error.strerror}. Nothing was changed.") from None
    with writing(root) as ledger:
        plan = _plan(ledger, shown.request)
        if plan.changes != shown.changes and _changed_lines(plan) != _changed_lines(shown):
            raise OutdatedError("The files changed after they were shown. Nothing was written.", "Run it again.")
        change = commit(ledger, plan.changes, actor, [file.path for file in plan.changes.files])
        return Done(change, bool(seals.sealed_paths(ledger, change.id)))


def _changed_lines(plan: Plan) -> list[tuple[str, str, str]]:
    return [
        (diff.path, line.sign, line.text)
        for diff in plan.diffs
        for hunk in diff.hunks
        for line in hunk
        if line.sign != " "
    ]


def _plan(ledger: Ledger, request: Request) -> Plan:
    scope = request.scope
    sketch = Sketch(scope, recall(ledger))
    parts = {found.agent: set(found.parts) - {"plugin"} for found in connections_in(scope)}
    connected = {agent for agent in parts if parts[agent]}
    if request.remove:
        chosen = set(request.agents or CLIENT_NAMES)
        _disconnect(sketch, chosen, connected - chosen)
    else:
        chosen = set(request.agents) or connected | _detected(scope)
        if not chosen:
            raise NotFoundError("No coding agent was found.", f"Name one with --agent: {', '.join(CLIENT_NAMES)}.")
        for client in (client for client in scope.clients if client.agent in chosen):
            _connect(sketch, client, request, request.hooks or request.guard or "hooks" in parts[client.agent])
        if obstacle := obstacle_in(scope):
            sketch.notes.append(obstacle)
    if not scope.is_user:
        _mind_blocks(sketch, ledger, take_out=request.remove and not connected - chosen)
    agents = tuple(agent for agent in CLIENT_NAMES if agent in (chosen & connected if request.remove else chosen))
    did = f"{'disconnected' if request.remove else 'connected'} {names_of(agents)}" if agents else "removed the block"
    changes = ChangeSet(SUMMARY_PREFIX + did, sketch.changes(), sealed=True)
    notes, warnings, problems = (
        tuple(dict.fromkeys(said)) for said in (sketch.notes, sketch.warnings, sketch.problems)
    )
    return Plan(request, agents, changes, notes, warnings, problems)


def _detected(scope: Scope) -> set[str]:
    home = user_home()
    return detected_agents(scope, *([Scope(home, is_user=True)] if home else []))


def _connect(sketch: Sketch, client: Client, request: Request, with_hooks: bool) -> None:
    add_skills(sketch, client, request.playbook)
    with sketch.step():
        add_server(sketch, client, request.allow_decisions)
    if with_hooks and client.hooks:
        with sketch.step():
            add_hooks(sketch, client, request.guard)
        if not git.is_installed():
            sketch.warnings.append("Hooks are started through git, which is not on PATH. Install git.")
    elif with_hooks:
        sketch.notes.append(
            _COPILOT_HOOKS if client.agent == "copilot" else f"Archivist has no hooks for {client.name}."
        )


def _disconnect(sketch: Sketch, leaving: set[str], staying: set[str]) -> None:
    clients = sketch.scope.clients
    # Two agents share one entry where one's config is a link to the other's.
    in_use = {_server_of(sketch, other) for other in clients if other.agent in staying & agents_served(sketch, other)}
    for client in (client for client in clients if client.agent in leaving):
        remove_skills(sketch, client)
        if client.hooks:
            with sketch.step():
                remove_hooks(sketch, client)
        if _server_of(sketch, client) not in in_use:
            with sketch.step():
                remove_server(sketch, client)
        if sharers := [agent for agent in CLIENT_NAMES if agent in agents_served(sketch, client) - leaving]:
            sketch.notes.append(f"The skills in {client.skills.as_posix()} stay, for {names_of(sharers)}.")


def _server_of(sketch: Sketch, client: Client) -> tuple[str, str]:
    with suppress(ArchivistError):
        return sketch.real(client.mcp), client.servers_key
    return client.mcp.as_posix(), client.servers_key


def _mind_blocks(sketch: Sketch, ledger: Ledger, take_out: bool) -> None:
    """Report markers that do not pair up, and take out the block of `init --trigger` along with the last agent."""
    for file in discover(sketch.scope.root, with_on_demand=False).files:
        try:
            span = trigger_span(file.document)
        except RefusedError as error:
            (sketch.problems if take_out else sketch.warnings).append(str(error))
            continue
        if span and take_out:
            with sketch.step():
                if sketch.read(file.path) != file.document.data:
                    raise OutdatedError(f"{file.path} changed while it was being read.", "Run it again.")
                if (data := without_trigger(ledger, file.document)) is None:
                    sketch.warnings.append(
                        f"The Archivist block at {file.path}:{span[0]} was edited by hand, so it stays."
                    )
                else:
                    sketch.write(file.path, data)
