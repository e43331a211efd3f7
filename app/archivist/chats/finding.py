"""Finding the logs of one repo's chats. Of another project's log, only the start is read."""

import hashlib
import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from archivist.base import limits
from archivist.base.json_types import Json, table, text_at
from archivist.chats.codex import is_driven
from archivist.chats.events import CLAUDE, CODEX, GEMINI
from archivist.chats.files import lines, open_log
from archivist.chats.places import Places
from archivist.chats.records import parse, seconds

HISTORY = "history"  # The name of Claude Code's list of typed prompts, which outlasts its transcripts.
_OPENING_LINES = 50


@dataclass(frozen=True)
class Log:
    agent: str
    chat: str  # From the file's name, less what archiving or compression changes.
    path: str
    size: int
    modified: float
    cwd: str
    places: Places = field(compare=False, repr=False)
    started: float = 0
    transcripts: tuple["Log", ...] = field(default=(), compare=False, repr=False)  # Those that the history repeats.

    @property
    def key(self) -> str:
        return f"{self.agent}/{self.chat}"


def log_folders(environ: Mapping[str, str] = os.environ) -> list[Path]:
    """Those of Claude Code, Codex and Gemini CLI."""
    home = Path(environ.get("USERPROFILE" if os.name == "nt" else "HOME") or Path.home())

    def moved(variable: str, usual: Path) -> Path:
        return Path(os.path.expanduser(environ.get(variable) or usual))

    gemini = moved("GEMINI_CLI_HOME", home) / ".gemini"
    return [moved("CLAUDE_CONFIG_DIR", home / ".claude"), moved("CODEX_HOME", home / ".codex"), gemini]


def find_logs(root: str | os.PathLike[str], environ: Mapping[str, str] = os.environ) -> list[Log]:
    """Oldest first. Of two files for one chat, the newer counts."""
    places = Places(root)
    claude, codex, gemini = log_folders(environ)
    logs = [*_claude(claude, places), *_codex(codex, places), *_gemini(gemini, places)]
    return list({log.key: log for log in sorted(logs, key=lambda log: (log.modified, log.path))}.values())


def _claude(home: Path, places: Places) -> Iterator[Log]:
    own = {re.sub(r"[^A-Za-z0-9]", "-", root): root for root in places.roots}
    found = []
    for project in _folders(home / "projects"):
        for log in _logs(CLAUDE, project, r"(?!agent-)(.+)\.jsonl", places):
            first = next((record for record in _opening(log.path) if text_at(record, "cwd")), {})
            cwd = text_at(first, "cwd") or own.get(project.name, "")
            if cwd in places:
                found.append(replace(log, cwd=cwd, started=seconds(first.get("timestamp"))))
    yield from found
    yield from (replace(log, transcripts=tuple(found)) for log in _logs(CLAUDE, home, rf"({HISTORY})\.jsonl", places))


def _codex(home: Path, places: Places) -> Iterator[Log]:
    folders = [home / "sessions", home / "archived_sessions"]
    for folder in folders:
        folders += _folders(folder)
        for log in _logs(CODEX, folder, r"(rollout-.+)\.jsonl(?:\.zst)?", places):
            first = next(_opening(log.path), {})
            meta = table(first.get("payload"))
            cwd = text_at(meta, "cwd") or _root_named_in(log.path, places)
            if cwd in places and not is_driven(meta):
                yield replace(log, cwd=cwd)


def _gemini(home: Path, places: Places) -> Iterator[Log]:
    listed = table(parse(_start(home / "projects.json")).get("projects"))
    names = {name: folder for folder, name in listed.items() if isinstance(name, str)}
    names |= {hashlib.sha256(os.fsencode(root)).hexdigest(): root for root in places.roots}  # In older releases.
    for project in _folders(home / "tmp"):
        cwd = os.fsdecode(_start(project / ".project_root")).strip() or names.get(project.name, "")
        if cwd in places:
            logs = _logs(GEMINI, project / "chats", r"(session-.+)\.jsonl?", places)
            yield from (replace(log, cwd=cwd) for log in logs)


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except (OSError, ValueError):
        return []


def _folders(folder: Path) -> list[Path]:
    return [Path(entry) for entry in _entries(folder) if entry.is_dir(follow_symlinks=False)]


def _logs(agent: str, folder: Path, pattern: str, places: Places) -> Iterator[Log]:
    for entry in _entries(folder):
        with suppress(OSError):
            if (name := re.fullmatch(pattern, entry.name)) and entry.is_file(follow_symlinks=False):
                status = entry.stat()
                chat = name[1].encode(errors="replace").decode()
                yield Log(agent, chat, entry.path, status.st_size, status.st_mtime, "", places)


def _opening(path: str) -> Iterator[Json]:
    with suppress(OSError), open_log(path) as file:
        yield from (parse(line) for line, _ in islice(lines(file), _OPENING_LINES))


def _start(path: str | Path) -> bytes:
    with suppress(OSError), open_log(os.fspath(path)) as file:
        return file.read(limits.SETTINGS_BYTES)
    return b""


def _root_named_in(path: str, places: Places) -> str:
    """Claims a log in an unknown format, so that reading it can say so."""
    start = _start(path)[: limits.MIB // 16]
    return next((root for root in places.roots if re.search(_as_value(root), start)), "")


def _as_value(root: str) -> bytes:
    return rb'[">]' + re.escape(json.dumps(root)[1:-1].encode()) + rb'["</\\]'
