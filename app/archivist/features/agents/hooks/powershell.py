"""The files that a PowerShell script plainly writes. Where that takes running it to know, the answer is none."""

import os
import re
from collections.abc import Iterator

from archivist.features.agents.hooks.places import paths_named

_TOKEN = re.compile(
    r"""(?:[^\S\n]|`\r?\n)+|<\#[\s\S]*?(?:\#>|\Z)|\#.*|[1-6*]>&1"""
    r"""|(?P<text>@(?P<quote>['"])[ \t\r]*\n(?:.*+\n)*?(?:(?P=quote)@|.*+\Z))"""
    r"""|(?P<redirect>[1-6*]?>>?)"""
    r"""|(?P<open>[$@]?[({])|(?P<close>[)}])|(?P<separator>[;&|\n])|(?P<comma>,\s*)"""
    r"""|(?P<word>(?:[^\s;&|(){},>'"`]++|`[^\r\n]|'[^']*+'|"(?:[^"`]++|`[\s\S])*+")++)"""
)
_QUOTED = re.compile(r"""'([^']*)'|"((?:[^"`]|`.)*)"|`(.)""", re.DOTALL)
_UNKNOWN = "$_"  # In place of an expression.
_FILE_METHOD = re.compile(r"\[(?:system\.)?io\.file\]::(?:(?:write|append)all\w+|delete)$", re.IGNORECASE)

_WRITERS = (
    *("set-content", "sc", "add-content", "ac", "clear-content", "clc", "out-file", "tee-object", "tee"),
    *("remove-item", "ri", "rm", "del", "erase"),
)
_COPIERS = ("copy-item", "cpi", "cp", "copy")
_MOVERS = ("move-item", "mi", "mv", "move")
_RENAMERS = ("rename-item", "rni", "ren")
_MAKERS = ("new-item", "ni")
_FOLDER_CHANGERS = ("set-location", "sl", "cd", "chdir", "push-location", "pushd", "pop-location", "popd")
# A parameter may be cut short. One that is no switch takes a value.
_PATHS = ("path", "literalpath", "filepath", "lp", "pspath")
_SWITCHES = (
    *("append", "asbytestream", "confirm", "container", "debug", "force", "noclobber", "nonewline", "passthru"),
    *("recurse", "verbose", "whatif"),
)

Argument = list[str]  # The words between its commas, still quoted.


class _Command:
    def __init__(self) -> None:
        self.arguments: list[Argument] = []  # The first is its name.
        self.outputs: list[str] = []
        self.last_mark = ""

    def add(self, word: str) -> None:
        if self.last_mark == "redirect":
            self.outputs.append(word)
        elif self.last_mark == "comma" and self.arguments:
            self.arguments[-1].append(word)
        elif word == "=" and len(self.arguments) == 1:
            self.arguments = []  # An assignment runs what follows it.
        else:
            self.arguments.append([word])
        self.last_mark = ""


def written_files(script: str, folder: str) -> list[str]:
    files: list[str] = []
    here: str | None = folder  # None after a change of folder that cannot be followed.
    for command in _commands(script):
        files += _paths(command.outputs, here)
        name = _unquote(command.arguments[0][0]).lower() if command.arguments else ""
        named, unnamed = _bind(command.arguments[1:])
        paths = _paths(_take(named, unnamed, *_PATHS), here)
        if name in _FOLDER_CHANGERS:
            here = next(iter(paths), None)
        elif "whatif" not in named:
            files += _written_by(name, paths, named, unnamed, here)
    return files


def _written_by(
    name: str, paths: list[str], named: dict[str, Argument], unnamed: list[Argument], here: str | None
) -> list[str]:
    if name in _WRITERS or _FILE_METHOD.match(name):
        return paths
    if name in _MAKERS:
        return _paths(named["name"], paths[0] if paths else here) if "name" in named else paths
    if name in _RENAMERS:
        new_name = _take(named, unnamed, "newname")
        return [*paths, *(new for path in paths for new in _paths(new_name, os.path.dirname(path)))]
    if name not in (*_COPIERS, *_MOVERS):
        return []
    copies = []
    for target in _paths(_take(named, unnamed, "destination") or ["."], here)[:1]:
        copies = [os.path.join(target, os.path.basename(path)) for path in paths] if os.path.isdir(target) else [target]
    return [*copies, *paths] if name in _MOVERS else copies


def _commands(script: str) -> Iterator[_Command]:
    """Each as it ends, so one in brackets comes before the one around it."""
    stack, position = [_Command()], 0
    while token := _TOKEN.match(script, position):
        position, kind, command = token.end(), token.lastgroup, stack[-1]
        if kind in ("word", "text"):
            command.add(token[0] if kind == "word" else _UNKNOWN)
        elif kind in ("redirect", "comma"):
            command.last_mark = kind
        elif kind == "open":
            stack.append(_Command())
            if command.arguments and _FILE_METHOD.match(method := command.arguments[-1][0]):
                stack[-1].add(method)
            command.add(_UNKNOWN)
        elif kind:
            if command.arguments[1:] and _FILE_METHOD.match(command.arguments[0][0]):
                del command.arguments[1][1:]  # Its other arguments are the text.
            yield stack.pop()
            if kind == "separator" or not stack:
                stack.append(_Command())
    if position == len(script):  # Otherwise a quote is left open, and PowerShell would run nothing.
        yield stack[-1]


def _bind(arguments: list[Argument]) -> tuple[dict[str, Argument], list[Argument]]:
    named, unnamed, rest = {}, [], iter(arguments)
    for argument in rest:
        if not (parameter := re.fullmatch(r"-(\w+)(?::(.*))?", argument[0], re.DOTALL)):
            unnamed.append(argument)
            continue
        known = (*_PATHS, "destination", "newname", "name", *_SWITCHES)
        name = next((full for full in known if full.startswith(parameter[1].lower())), "")
        if parameter[2]:
            named[name] = [parameter[2], *argument[1:]]
        else:
            named[name] = [] if name in _SWITCHES else next(rest, [])
    return named, unnamed


def _take(named: dict[str, Argument], unnamed: list[Argument], *names: str) -> Argument:
    """By one of its names, or else by its place."""
    return next((named[name] for name in names if name in named), None) or (unnamed.pop(0) if unnamed else [])


def _unquote(word: str) -> str:
    return _QUOTED.sub(lambda found: found[1] or found[2] or found[3] or "", word)


def _paths(words: list[str], here: str | None) -> list[str]:
    spellings = (os.path.expanduser(_unquote(word).replace("\\", "/")) for word in words)
    return [path for one in spellings for path in paths_named(one, here, is_pattern="*" in one or "?" in one)]
