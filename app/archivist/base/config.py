"""A repo's `archivist.toml`."""

import re
import tomllib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from archivist.base import limits, world
from archivist.base.encoding import decode, read_bytes, split_lines, strip_ending
from archivist.base.errors import BadInputError, LimitError

SETTINGS_FILE = "archivist.toml"

# Every key that the file may hold, by table, with its type. A list is a list of strings.
SCHEMA: dict[str, dict[str, type]] = {
    "memory": {"include": list, "exclude": list, "default_file": str},
    "audit": {"ignore": list},
    "review": {"require_browser": bool, "require_second_reviewer": bool, "working_notes": bool},
}
_CHOICES, _DISMISSED = "choices", "dismissed"
_TYPE_NAMES = {list: "a list of strings", str: "a string", bool: "true or false", int: "a whole number"}
# tomllib takes quadratic time and memory over a key with very many parts.
_DEEP_KEY = re.compile(
    rf"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){{{limits.NESTING_DEPTH}}}"""
)


@dataclass(frozen=True)
class Dismissal:
    """A finding that the team has set aside. Its key changes with the entry, which brings the finding back."""

    key: str
    reason: str


@dataclass(frozen=True)
class Settings:
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    default_file: str = ""
    require_browser: bool = False
    require_second_reviewer: bool = False
    review_notes: bool = False
    ignored_rules: tuple[str, ...] = ()
    choices: tuple[tuple[str, tuple[str, ...]], ...] = ()  # A topic, and options that rule each other out.
    dismissed: tuple[Dismissal, ...] = ()
    # Reported but not fatal: a teammate's newer version may know them.
    unknown_keys: tuple[str, ...] = ()


def load_settings(root: Path) -> Settings:
    return _settings(read_toml(root, SETTINGS_FILE))


def parse_settings(data: bytes) -> Settings:
    if len(data) > limits.SETTINGS_BYTES:
        raise LimitError(f"{SETTINGS_FILE} is over the limit of {limits.SETTINGS_BYTES:,} bytes.")
    return _settings(_parse_toml(data, SETTINGS_FILE))


def _settings(tables: dict[str, Any]) -> Settings:
    unknown = _validate(tables)
    memory = tables.get("memory", {})
    return Settings(
        include=tuple(memory.get("include", ())),
        exclude=tuple(memory.get("exclude", ())),
        default_file=memory.get("default_file", ""),
        require_browser=tables.get("review", {}).get("require_browser", False),
        require_second_reviewer=tables.get("review", {}).get("require_second_reviewer", False),
        review_notes=tables.get("review", {}).get("working_notes", False),
        ignored_rules=tuple(tables.get("audit", {}).get("ignore", ())),
        choices=_choices(tables.get(_CHOICES, {})),
        dismissed=_dismissals(tables.get(_DISMISSED, [])),
        unknown_keys=unknown,
    )


def glob_matcher(globs: Sequence[str], source: str = SETTINGS_FILE) -> Callable[[str], bool]:
    if not globs:
        return lambda _: False
    from pathspec import GitIgnoreSpec  # Late, since it is slow to load, and most repos set no globs.

    for glob in globs:
        # Each wildcard multiplies the ways in which a match can fail.
        if len(re.findall(r"\*+", glob)) > limits.GLOB_WILDCARDS:
            raise LimitError(f"{source}: {glob[:60]!r} is over the limit of {limits.GLOB_WILDCARDS} wildcards.")
    try:
        return GitIgnoreSpec.from_lines(globs).match_file
    except (ValueError, re.error) as error:
        raise BadInputError(f"{source}: {error}.") from None


def _is_strings(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(part, str) for part in value)


def _choices(table: Any) -> tuple[tuple[str, tuple[str, ...]], ...]:
    if not isinstance(table, dict) or not all(map(_is_strings, table.values())):
        raise BadInputError(f"{SETTINGS_FILE}: [{_CHOICES}] must give each topic a list of strings.")
    return tuple((topic, tuple(options)) for topic, options in table.items())


def _dismissals(tables: Any) -> tuple[Dismissal, ...]:
    if isinstance(tables, list) and all(isinstance(table, dict) for table in tables):
        fields = [[table.get("key"), table.get("reason", "")] for table in tables]
        if all(map(_is_strings, fields)):
            return tuple(Dismissal(*values) for values in fields)
    raise BadInputError(f"{SETTINGS_FILE}: each [[{_DISMISSED}]] table needs a key and a reason, both strings.")


def read_toml(root: Path, name: str) -> dict[str, Any]:
    """A repo's own TOML file, which is empty if it is absent."""
    path = root / name
    if world.exists(path) and not Path(world.realpath(path)).is_relative_to(root):
        raise BadInputError(f"{name} is a link that leaves the repo.", "Replace it with a file.")
    data = read_bytes(path, name, limits.SETTINGS_BYTES)
    return {} if data is None else _parse_toml(data, name)


def _parse_toml(data: bytes, name: str) -> dict[str, Any]:
    text, _ = decode(data, name)
    if _DEEP_KEY.search(text):
        raise LimitError(f"{name} has a key nested past the limit of {limits.NESTING_DEPTH} levels.")
    try:
        return tomllib.loads("\n".join(map(strip_ending, split_lines(text))))
    except (ValueError, RecursionError) as error:
        raise BadInputError(f"{name} is not valid TOML: {error}.", "Correct it, or remove it.") from None


def _validate(tables: dict[str, Any]) -> tuple[str, ...]:
    """Refuse a value of the wrong type, and return the keys that mean nothing here."""
    unknown = [name for name in tables if name not in (*SCHEMA, _CHOICES, _DISMISSED)]
    for name, keys in SCHEMA.items():
        table = tables.get(name, {})
        if not isinstance(table, dict):
            raise BadInputError(f"{SETTINGS_FILE}: {name} must be a table.", f"Write it as [{name}].")
        for key, value in table.items():
            if key not in keys:
                unknown.append(f"{name}.{key}")
            elif type(value) is not keys[key] or (isinstance(value, list) and not _is_strings(value)):
                raise BadInputError(f"{SETTINGS_FILE}: {name}.{key} must be {_TYPE_NAMES[keys[key]]}.")
    return tuple(unknown)
