"""The commands that set-up installs, and knowing them again."""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

PROGRAM = "archivist"
# Without -P, Python would prefer a folder named `archivist` in the repo to the package.
LAUNCH = ("-P", "-m", PROGRAM)
ALLOW_DECISIONS = "--allow-decisions"
_PYTHON = re.compile(r"(?:python|pypy)[\w.-]*", re.IGNORECASE)
_NOT_QUOTABLE = re.compile(r'["“”„$`%\\\n]')  # Some shell reads these even between double quotes.
_ALIAS = "archivist-hook"
_CALL = re.compile(rf'"alias\.{_ALIAS}=!exec 2>/dev/null; (.+) \|\| ')


def python() -> str:
    """Not resolved: it is the link that selects a virtual environment."""
    return os.path.abspath(sys.executable)


def launcher(is_user: bool) -> tuple[str, ...]:
    """A repo's files reach other machines, so they go by PATH. The user's own need not."""
    return (python(), *LAUNCH) if is_user else (PROGRAM,)


def launcher_of(words: Sequence[object]) -> tuple[str, ...] | None:
    """The first of these words, if they are what `launcher` gives on some machine."""
    if words and words[0] == PROGRAM:
        return (PROGRAM,)
    if tuple(words[1 : 1 + len(LAUNCH)]) != LAUNCH or not isinstance(program := words[0], str):
        return None
    return (program, *LAUNCH) if program == python() or _PYTHON.fullmatch(re.split(r"[/\\]", program)[-1]) else None


def is_gone(program: str) -> bool:
    """Whether an absolute path leads nowhere. Asking about a network path would contact a host that the repo chose."""
    return os.path.isabs(program) and not program.replace("\\", "/").startswith("//") and not os.path.exists(program)


def path_problem() -> str | None:
    """Why an agent may not find `archivist`."""
    effect = "An agent that cannot find it gets no hooks and no MCP tools."
    if (found := shutil.which(PROGRAM)) is None:
        return f"`{PROGRAM}` is not on PATH. {effect}"
    # `uv run` and `activate` add this folder, for one command or one terminal.
    if (active := os.environ.get("VIRTUAL_ENV")) and Path(found).is_relative_to(active):
        return f"`{PROGRAM}` is on PATH only while the virtual environment {active} is active. {effect}"
    return None


def typed_command(is_user: bool) -> str:
    """For a skill, whose reader may have any shell. PowerShell would take a quoted path for a string."""
    program, *rest = _with_slashes(launcher(is_user))
    quoted = shlex.quote(program)
    return PROGRAM if os.name == "nt" and quoted != program else " ".join((quoted, *rest))


def hook_launcher(is_user: bool) -> tuple[str, ...]:
    words = _with_slashes(launcher(is_user))
    return (PROGRAM,) if _NOT_QUOTABLE.search(words[0]) else words


def hook_command(words: list[str], fallback: str) -> str:
    """A command line that runs `words` or, if they are missing or fail, quietly prints `fallback` and succeeds.

    Clients use sh, PowerShell or cmd, and Cursor pipes into the line or adds a here-document to it. Only one plain
    command survives all that, so the logic is in an alias, which git runs with its own sh on every platform. A
    --git-dir that is no repo keeps git from looking for one, but it must exist, or `includeIf "gitdir:…"` is fatal.
    `cat` spares the client a broken pipe.
    """
    call = " ".join(shlex.quote(word).replace('"\'"', "\\'") for word in words)
    reply = fallback.replace('"', "\\42")
    script = f"exec 2>/dev/null; {call} || {{ cat >&2; printf '{reply}'; }}"
    return f'git --git-dir=/ -c "alias.{_ALIAS}=!{script}" {_ALIAS}'


def words_of(command: str) -> list[str]:
    """What a hook's command line runs."""
    with suppress(ValueError):
        return shlex.split(call[1] if (call := _CALL.search(command)) else command)
    return []


def _with_slashes(words: tuple[str, ...]) -> tuple[str, ...]:
    """Forward slashes are read alike by cmd, PowerShell and Git Bash."""
    return (words[0].replace(os.sep, "/"), *words[1:])
