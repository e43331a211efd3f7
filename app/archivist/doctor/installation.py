"""The program itself, and the programs and libraries that it needs."""

import csv
import os
import platform
import re
import shutil
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from archivist import __version__
from archivist.base import git
from archivist.compare.display import some_of
from archivist.doctor.diagnosis import Diagnosis, Status
from archivist.ui.web.assets import asset_folder

_PACKAGE = Path(__file__).parents[1]
_OLDEST_GIT = (2, 31)  # The first to read GIT_CONFIG_COUNT, by which a repo's filters are switched off.
_REINSTALL = "Install Archivist again: in its clone, `uv tool install --reinstall .` or `uv sync --reinstall`."
_REQUIREMENT = re.compile(r"([\w.-]+)(?:[^;]*?>=\s*([\d.]+))?[^;]*")  # One with a marker belongs to an extra.


def examine(root: Path | None) -> Iterator[Diagnosis]:
    yield Diagnosis("Archivist", Status.OK, f"{__version__}, in {_PACKAGE}")
    yield Diagnosis("Python", Status.OK, f"{platform.python_version()}, at {sys.executable}")
    yield from (_git(root), _sqlite(), _libraries(), _own_files(), _command())


def _numbers(version: str) -> tuple[int, ...]:
    found = re.search(r"\d+(?:\.\d+)*", version)
    return tuple(map(int, found[0].split("."))) if found else ()


def _git(root: Path | None) -> Diagnosis:
    # A plain folder can be reviewed and audited without git.
    status = Status.FAULT if root and git.is_checkout(root) else Status.WARNING
    if not git.is_installed():
        return Diagnosis("git", status, "It is not on PATH, so no history can be read.", "Install git.")
    answer, has_run = git.attempt(Path(_PACKAGE.anchor), "version")
    version = answer.decode(errors="replace").strip().removeprefix("git version ")
    if not has_run or not _numbers(version):
        return Diagnosis("git", status, f"{git.program()} does not run.", "Run `git version` to see why.")
    oldest = ".".join(map(str, _OLDEST_GIT))
    if _numbers(version) < _OLDEST_GIT:
        detail = f"{version} is too old to be kept from running a repo's own filters."
        return Diagnosis("git", Status.FAULT, detail, f"Install git {oldest} or later.")
    return Diagnosis("git", Status.OK, f"{version}; {oldest} or later is needed")


def _sqlite() -> Diagnosis:
    remedy = "Install Archivist with a Python that has it, as those from python.org and uv do."
    try:
        import sqlite3
    except ImportError:
        return Diagnosis("SQLite", Status.FAULT, "This Python was built without it.", remedy)
    return Diagnosis("SQLite", Status.OK, sqlite3.sqlite_version)


def _libraries() -> Diagnosis:
    try:
        required = [found for line in metadata.requires("archivist") or () if (found := _REQUIREMENT.fullmatch(line))]
    except metadata.PackageNotFoundError:
        detail = "Not checked: Archivist runs from a folder, and is not installed."
        return Diagnosis("libraries", Status.WARNING, detail, "Run `pip install .` in its clone.")
    if faults := [fault for found in required if (fault := _library_fault(found[1], found[2] or ""))]:
        return Diagnosis("libraries", Status.FAULT, f"{'; '.join(faults)}.", _REINSTALL)
    return Diagnosis("libraries", Status.OK, f"all {len(required)} are installed")


def _library_fault(name: str, oldest: str) -> str:
    try:
        installed = metadata.distribution(name)
    except metadata.PackageNotFoundError:
        return f"{name} is missing"
    if _numbers(installed.version) < _numbers(oldest):
        return f"{name} is {installed.version}, and {oldest} is needed"
    gone = [path for path in _missing_files(installed) if path.endswith(".py")]
    return f"{name} lacks {some_of(gone, 1)}" if gone else ""


def _missing_files(installed: metadata.Distribution) -> list[str]:
    """From the installer's record, as `Distribution.files` leaves out those that are gone."""
    listed = (row[0] for row in csv.reader((installed.read_text("RECORD") or "").splitlines()) if row)
    needed = (path for path in listed if not path.endswith(".pyc") and not path.startswith(".."))
    return [path for path in needed if not os.path.exists(str(installed.locate_file(path)))]


def _own_files() -> Diagnosis:
    gone = [f"{name}/" for name in ("templates", "static") if not any(asset_folder(name).glob("*"))]
    with suppress(metadata.PackageNotFoundError):
        gone = gone or _missing_files(metadata.distribution("archivist"))
    clone = asset_folder("static").parent
    if not gone and git.is_checkout(clone):  # An editable install has no record of its files, but git has.
        gone = git.split_paths(git.attempt(clone, "ls-files", "-z", "--deleted", "--", "static", "templates")[0])
    if gone:
        remedy = f"Restore them with git, in {clone}." if git.is_checkout(clone) else _REINSTALL
        return Diagnosis("own files", Status.FAULT, f"Missing: {some_of(gone)}.", remedy)
    return Diagnosis("own files", Status.OK, "the templates and static files are in place")


def _command() -> Diagnosis:
    """Only a warning, since `uv run` and `setup --user` do without PATH. A repo's set-up and the plugins need it."""
    found, scripts = shutil.which("archivist"), sysconfig.get_path("scripts")
    if found is None:
        remedy = f"Run `uv tool install .` in Archivist's clone, or add {scripts} to PATH."
        return Diagnosis(
            "PATH", Status.WARNING, "It has no `archivist`, which a repo's set-up and the plugins start.", remedy
        )
    ours = {os.path.realpath(path) for path in (sys.argv[0], shutil.which("archivist", path=scripts)) if path}
    if os.path.realpath(found) in ours:
        return Diagnosis("PATH", Status.OK, found)
    if Path(found).parent.name == "shims":  # Only running it would tell where it leads.
        return Diagnosis("PATH", Status.OK, f"{found}, a version manager's shim")
    remedy = f"If that is not meant, remove it, or put {scripts} earlier on PATH."
    return Diagnosis("PATH", Status.WARNING, f"`archivist` starts {found}, which is another installation.", remedy)
