"""A server's one run of the model at a time, in a thread, so that pages can show how far it has come."""

import logging
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field

from archivist.base.errors import TakenError
from archivist.features.model import actions
from archivist.features.model.actions import Tally
from archivist.features.model.connecting import Model, Run
from archivist.live.repos import Workspace
from archivist.live.state import RepoState

logger = logging.getLogger("archivist")


@dataclass
class Progress:
    run: Run
    step: str = "Looking for related entries"  # Empty once it has ended.
    tallies: list[tuple[RepoState, Tally]] = field(default_factory=list)
    unreached: int = 0  # The repos whose turn did not come.
    problem: str = ""


class Asker:
    def __init__(self, workspace: Workspace) -> None:
        self.latest: Progress | None = None
        self._workspace = workspace
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None

    def start(self, model: Model, repos: Sequence[RepoState]) -> None:
        with self._lock:
            if self.latest and self.latest.step:
                raise TakenError("Your model is being asked already.", "Wait for it, or stop it.")
            self.latest = progress = Progress(Run(model, self._tell))
            self._thread = threading.Thread(target=self._ask, args=(progress, repos), name="model", daemon=True)
            self._thread.start()

    def stop(self) -> None:
        if self.latest:
            self.latest.run.stop.set()

    def close(self) -> None:
        """Waits, so that the model's command does not outlive the server."""
        self.stop()
        if self._thread:
            self._thread.join(timeout=5)

    def _tell(self, step: str) -> None:
        if self.latest:
            self.latest.step = step
        self._workspace.notify("")

    def _ask(self, progress: Progress, repos: Sequence[RepoState]) -> None:
        workspace, roots = self._workspace, [repo.root for repo in repos]
        try:
            outcome = actions.ask_about(workspace.home, roots, workspace.user_home, progress.run)
            progress.tallies = [(repo, outcome.tallies[repo.root]) for repo in repos if repo.root in outcome.tallies]
            progress.unreached, progress.problem = len(repos) - len(progress.tallies), outcome.problem
        except Exception:
            logger.exception("Asking the model failed")
            progress.problem = "Archivist met a fault of its own. The server's log has the details."
        finally:
            self._tell("")
