"""Recording dismissed findings in `archivist.toml`, and leaving the rest of that file as it is."""

import re
import tomllib
from typing import Any

from archivist.audit.finding import Result
from archivist.base.config import SETTINGS_FILE
from archivist.base.encoding import decode, ending_of, split_lines, strip_ending
from archivist.base.errors import RefusedError
from archivist.compare.display import shown

_HEADER = "[[dismissed]]"
_EXCERPT_CHARACTERS = 100


def with_dismissal(data: bytes | None, result: Result, reason: str) -> bytes:
    table = {
        "key": result.key,
        "rule": result.finding.rule,
        "path": result.finding.path,
        "entry": " ".join(result.text.split())[:_EXCERPT_CHARACTERS],
        "reason": " ".join(reason.split()),
    }
    return _with_table(data, {name: shown(value) for name, value in table.items()})


def with_same_change(before: bytes | None, after: bytes | None, data: bytes) -> bytes:
    """`data`, with the dismissals that came and went between `before` and `after`."""
    old, new, present = map(_by_key, (before, after, data))
    for key in old.keys() - new.keys():
        data = without_dismissal(data, key)
    for key in (key for key in new if key not in old and key not in present):
        data = _with_table(data, new[key])
    return data


def _with_table(data: bytes | None, table: dict[str, str]) -> bytes:
    import tomlkit

    text, encoding = decode(data or b"", SETTINGS_FILE)
    lines = split_lines(text)
    ending = next(filter(None, map(ending_of, reversed(lines))), "\n")
    gap = "" if not lines else ending if ending_of(lines[-1]) else 2 * ending
    block = "".join(line + ending for line in (_HEADER, *tomlkit.dumps(table).rstrip("\n").split("\n")))
    _check(text + gap + block, text, [*_tables(text).get("dismissed", []), table])
    return encoding.encode(text + gap + block)


def without_dismissal(data: bytes, key: str) -> bytes:
    text, encoding = decode(data, SETTINGS_FILE)
    lines = split_lines(text)
    tables = _tables(text).get("dismissed", [])
    starts = [index for index, line in enumerate(lines) if line.strip().startswith(_HEADER)]
    for start, table in reversed(list(zip(starts, tables, strict=False))):
        if table.get("key") == key:
            end = next((index for index in range(start + 1, len(lines)) if not _is_pair(lines[index])), len(lines))
            has_gap = start > 0 and not lines[start - 1].strip()
            del lines[start - has_gap : end]
    _check("".join(lines), text, [table for table in tables if table.get("key") != key])
    return encoding.encode("".join(lines))


def dismissed_paths(data: bytes | None) -> dict[str, str]:
    """The file of each dismissed finding, by its key."""
    return {key: str(table.get("path", "")) for key, table in _by_key(data).items()}


def _by_key(data: bytes | None) -> dict[str, dict[str, Any]]:
    tables = _tables(decode(data or b"", SETTINGS_FILE)[0]).get("dismissed")
    whole = (table for table in tables if isinstance(table, dict)) if isinstance(tables, list) else ()
    return {str(table.get("key")): table for table in whole}


def changes_only_dismissals(before: bytes | None, after: bytes | None) -> bool:
    settings = [{**_tables(decode(data or b"", SETTINGS_FILE)[0]), "dismissed": []} for data in (before, after)]
    return settings[0] == settings[1]


def _is_pair(line: str) -> bool:
    return bool(re.match(r"\s*\w+\s*=", line))


def _tables(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads("\n".join(map(strip_ending, split_lines(text))))
    except tomllib.TOMLDecodeError:
        return {}


def _check(result: str, original: str, dismissed: list[dict[str, str]]) -> None:
    if {"dismissed": [], **_tables(result)} != {**_tables(original), "dismissed": dismissed}:
        raise RefusedError(
            f"The dismissals in {SETTINGS_FILE} are laid out in a way that Archivist cannot edit safely.",
            f"Write each as a {_HEADER} table with one line for each value.",
        )
