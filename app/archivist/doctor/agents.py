"""The agents that set-up has connected, for the repo and for the user."""

from collections.abc import Iterator
from pathlib import Path, PureWindowsPath

from archivist.compare.display import some_of
from archivist.doctor.diagnosis import Diagnosis, Status
from archivist.features.agents.setup.clients import Client, Scope
from archivist.features.agents.setup.launchers import PROGRAM, is_gone, path_problem
from archivist.features.agents.setup.status import Connection, connections_in, outdated_files, path_remedy, programs_of
from archivist.review.local import user_home


def examine(root: Path | None) -> Iterator[Diagnosis]:
    home = user_home()
    home = home and home.resolve()
    scopes = [*([Scope(root)] if root and root != home else []), *([Scope(home, is_user=True)] if home else [])]
    found = [
        _diagnose(scope, client, connection)
        for scope in scopes
        for client, connection in zip(scope.clients, connections_in(scope), strict=True)
        if connection.parts  # The config of an agent that was never connected is none of our business.
    ]
    yield from found or [Diagnosis("agents", Status.OK, "none is connected; `archivist setup` does that")]


def _diagnose(scope: Scope, client: Client, connection: Connection) -> Diagnosis:
    name = f"{client.name} ({'all repos' if scope.is_user else 'this repo'})"
    flags = " --user" * scope.is_user + " --allow-decisions" * ("decisions" in connection.parts)
    renew = f"Run `archivist setup --agent {client.agent}{flags}`{'' if scope.is_user else ' in the repo'}."
    if connection.problems:
        return Diagnosis(name, Status.FAULT, " ".join(connection.problems))
    programs, outdated = programs_of(scope, client), outdated_files(scope, client, connection)
    mend = renew if outdated else f"Delete that entry, since it was edited by hand. {renew}"
    if gone := next(filter(is_gone, programs), None):
        return Diagnosis(name, Status.FAULT, f"It is set up to start {gone}, which is gone.", mend)
    if not scope.is_user and (own := next(filter(_is_absolute, programs), None)):
        detail = f"The repo's files name {own}. They fail on other machines, where a hook can then block the agent."
        return Diagnosis(name, Status.WARNING, detail, mend)
    if outdated:
        detail = f"Set up by another version or installation of Archivist, or since deleted: {some_of(outdated)}."
        return Diagnosis(name, Status.WARNING, detail, renew)
    if PROGRAM in programs and (problem := path_problem()):
        return Diagnosis(name, Status.WARNING, problem, path_remedy(scope))
    return Diagnosis(name, Status.OK, ", ".join(connection.parts))


def _is_absolute(program: str) -> bool:
    return bool(PureWindowsPath(program).root)  # It reads either platform's paths.
