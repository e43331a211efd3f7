"""Splicing one table of a TOML file. Each result is parsed again, to prove that nothing else changed."""

import json
import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from archivist.base.encoding import ending_of, split_lines, strip_ending
from archivist.base.jsonc import line_ending

_LONGEST_TABLE = 40  # In lines, once a formatter has spread out its arrays.
_STRINGS = re.compile(r"""'[^']*'|"(?:[^"\\]|\\.)*\"""")


def load(text: str) -> dict[str, Any]:
    return tomllib.loads(text)


def add(text: str, parent: str, name: str, table: Mapping[str, object]) -> str | None:
    """None if the file has no room for such a table, as when its parent is written inline."""
    newline = line_ending(text)
    block = _render(parent, name, table, newline)
    is_unended = bool(text) and not ending_of(text)
    result = text + (newline if text else "") + (newline + block if is_unended else block + newline)
    return result if _differs_only_in(text, result, parent, name, table) else None


def replace(text: str, parent: str, name: str, table: Mapping[str, object]) -> str | None:
    """None if the table is not a plain run of lines without comments."""
    lines = split_lines(text)
    for start, end in _spans(lines, parent, name):
        block = _render(parent, name, table, line_ending(text)) + ending_of(lines[end - 1])
        result = "".join((*lines[:start], block, *lines[end:]))
        if _differs_only_in(text, result, parent, name, table):
            return result
    return None


def remove(text: str, parent: str, name: str) -> str | None:
    """The inverse of `add`. None as for `replace`."""
    lines = split_lines(text)
    for start, end in _spans(lines, parent, name):
        above = lines[:start]
        if above and not strip_ending(above[-1]):
            above.pop()
        if above and not ending_of(lines[end - 1]):
            above[-1] = strip_ending(above[-1])
        result = "".join((*above, *lines[end:]))
        if _differs_only_in(text, result, parent, name, None):
            return result
    return None


def _render(parent: str, name: str, table: Mapping[str, object], newline: str) -> str:
    # JSON spells strings, and arrays of them, as TOML does.
    pairs = (f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in table.items())
    return newline.join((f"[{parent}.{name}]", *pairs))


def _spans(lines: list[str], parent: str, name: str) -> Iterator[tuple[int, int]]:
    start = next((index for index, line in enumerate(lines) if line.strip() == f"[{parent}.{name}]"), len(lines))
    for index in range(start + 1, min(len(lines), start + _LONGEST_TABLE)):
        if "#" in _STRINGS.sub("", lines[index]):
            return
        yield start, index + 1


def _differs_only_in(old: str, new: str, parent: str, name: str, table: Mapping[str, object] | None) -> bool:
    with suppress(ValueError):
        # Floats stay text, since `nan` does not equal itself.
        before, after = (tomllib.loads(text, parse_float=str) for text in (old, new))
        before.setdefault(parent, {}).pop(name, None)
        return after.setdefault(parent, {}).pop(name, None) == table and before == after
    return False
