"""Starting the person's own command, so that no repo has a say in which program that is or in what it finds."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from typing import IO

from archivist.features.model.questions import ANSWER_BYTES, ModelError, StoppedError, too_long, too_slow

_SUFFIXES = (".exe", ".cmd") if os.name == "nt" else ("",)
_LEADS_TO_A_REPO = ("GIT_", "ARCHIVIST_", "CLAUDE_PROJECT_DIR", "OLDPWD", "INIT_CWD")
_POLL_SECONDS = 0.02


@dataclass(frozen=True)
class Finished:
    status: int
    output: str
    errors: str


def is_in_a_repo(path: str | Path, repos: Sequence[Path]) -> bool:
    """By its name, or behind a link. A home folder that is kept in git is still the person's own."""
    places = (Path(os.path.abspath(path)), Path(os.path.realpath(path)))
    home = Path(os.path.realpath(os.path.expanduser("~")))
    return any(place.is_relative_to(root) for root in repos if not home.is_relative_to(root) for place in places)


def _search_path(repos: Sequence[Path]) -> list[str]:
    return [folder for folder in os.get_exec_path() if os.path.isabs(folder) and not is_in_a_repo(folder, repos)]


def find(name: str, repos: Sequence[Path]) -> str:
    for path in (os.path.join(folder, name + suffix) for folder in _search_path(repos) for suffix in _SUFFIXES):
        if os.path.isfile(path) and os.access(path, os.X_OK) and not is_in_a_repo(path, repos):
            return path
    raise ModelError(
        f"`{name}` is not installed, or is not on PATH. A program inside a repo does not count.",
        "Install it, or choose another model with `archivist model use`.",
    )


@contextmanager
def scratch_folder(repos: Sequence[Path]) -> Iterator[Path]:
    if is_in_a_repo(tempfile.gettempdir(), repos):
        raise ModelError("The folder for temporary files is inside a repo.", "Point TMPDIR elsewhere.")
    with tempfile.TemporaryDirectory(prefix="archivist-model-", ignore_cleanup_errors=True) as folder:
        yield Path(folder)


def run(command: Sequence[str], prompt: str, repos: Sequence[Path], seconds: int, stop: Event) -> Finished:
    """In an empty folder. However it ends, nothing that it started is left running."""
    who = f"`{Path(command[0]).stem}`"
    environment = {name: value for name, value in os.environ.items() if not name.startswith(_LEADS_TO_A_REPO)}
    environment["PATH"] = os.pathsep.join(_search_path(repos))  # A script looks its interpreter up there.
    # Files and not pipes, on which a program that reads nothing, or whose child lives on, would block us.
    with (
        scratch_folder(repos) as folder,
        tempfile.TemporaryFile() as stdin,
        tempfile.TemporaryFile() as stdout,
        tempfile.TemporaryFile() as stderr,
    ):
        stdin.write(prompt.encode())
        stdin.seek(0)
        try:
            process = subprocess.Popen(
                command,
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                cwd=folder,
                env=environment | {"PWD": str(folder)},
                start_new_session=True,
            )
        except OSError as error:
            raise ModelError(f"{who} could not be started: {error.strerror}.") from None
        try:
            deadline = time.monotonic() + seconds
            while True:
                status = process.poll()
                if max(os.fstat(file.fileno()).st_size for file in (stdout, stderr)) > ANSWER_BYTES:
                    raise too_long(who)
                if status is not None:
                    return Finished(status, _text_of(stdout), _text_of(stderr))
                if time.monotonic() > deadline:
                    raise too_slow(who, seconds)
                if stop.wait(_POLL_SECONDS):
                    raise StoppedError
        finally:
            _end_group(process)


def _text_of(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read(ANSWER_BYTES).decode(errors="replace")


def _end_group(process: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError):
        if sys.platform != "win32":
            os.killpg(process.pid, signal.SIGKILL)
        elif process.poll() is None:
            taskkill = os.path.join(os.environ["SYSTEMROOT"], "System32", "taskkill.exe")
            subprocess.run([taskkill, "/F", "/T", "/PID", str(process.pid)], capture_output=True)
    process.kill()
    process.wait()
