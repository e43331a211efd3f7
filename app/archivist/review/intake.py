"""Reading a batch, in the line grammar or as JSON."""

import json
import re
from typing import Any

from archivist.base.encoding import split_lines
from archivist.base.errors import BadInputError
from archivist.compare.display import counted, quote
from archivist.compare.secrets import mask
from archivist.review.draft import Draft, Item, Kind, check_length
from archivist.review.grammar import TEXTS_NEEDED, check_batch_size, parse_patch, section_name
from archivist.review.layout import FILE_LABEL, has_words, layout_of
from archivist.review.prose import file_mentioned
from archivist.review.tags import kind_named

_JSON_START = re.compile(r'(?:^|(?<=\r))[ \t]*(?=\[\s*\{|\{\s*")', re.MULTILINE)
_JSON_PROPOSAL = re.compile(r'^[ \t\[{]*(?:".*)?"kind"\s*:\s*"(?:ADD|MOD|DEL|CONFLICT)"', re.MULTILINE)
_TEXT_FIELDS = ("path", "section", "old", "new", "reason", "evidence")
_QUOTED_LINES = 20


def parse_batch(text: str) -> list[Item]:
    return _read_batch(text)[0]


def passed_over(text: str) -> list[str]:
    """The lines that went into no item. None where there are no items, which is said instead."""
    items, parts = _read_batch(text)
    if not items:
        return []
    if len(parts) == 1:
        return layout_of(parts[0]).passed_over
    return [line.strip() for part in parts for line in split_lines(part) if has_words(line)]


def passed_over_note(lines: list[str]) -> str:
    masked = mask("\n".join(lines[:_QUOTED_LINES])).split("\n")  # Together, since one may announce the next.
    quotes = ", ".join(quote(line, 200) for line in masked)
    more = f" and {len(lines) - _QUOTED_LINES:,} more" if len(lines) > _QUOTED_LINES else ""
    return f"Passed over {counted(len(lines), 'line')}, as part of no proposal: {quotes}{more}" if lines else ""


def _read_batch(text: str) -> tuple[list[Item], list[str]]:
    """The items, and the text in the parts that JSON leaves of it."""
    text = text.removeprefix("\ufeff")
    start = _JSON_START.search(text)
    # JSON often comes in a fence or after a greeting. After an item, it is that item's sample.
    if start is None or parse_patch(text[: start.start()]):
        if start and _JSON_PROPOSAL.search(text, start.start()):
            raise _mixed()
        return parse_patch(text), [text]
    values: list[Any] = []
    around = [text[: start.start()]]
    while start:
        try:
            value, end = json.JSONDecoder().raw_decode(text, start.end())
        except (ValueError, RecursionError) as error:
            raise BadInputError(f"The proposals are not valid JSON: {error}.") from None
        if isinstance(value, dict) and "kind" not in value:
            value = _unwrapped(value)
        values += value if isinstance(value, list) else [value]
        check_batch_size(len(values))
        start = _JSON_START.search(text, end)
        if re.match(r"[ \t]*[^\s`]", text[end : end + 100]):
            raise BadInputError(f"The proposals are not valid JSON: there is more after character {end}.")
        around.append(text[end : start.start() if start else None])
        if any(item.readings[0].kind is not Kind.UNREADABLE for item in parse_patch(around[-1])):
            raise _mixed()
    items = items_from_json(values)
    named = next(filter(None, map(file_mentioned, around)), None)
    if named and not all(item.readings[0].path for item in items):
        raise BadInputError(f"The text around the JSON names {quote(named)}.", 'Give each proposal its "path".')
    return items, around


def _mixed() -> BadInputError:
    return BadInputError("Some proposals are JSON, and others are lines.", "Give them all in one form.")


def _unwrapped(wrapper: dict[str, Any]) -> Any:
    """The proposals inside an object. A file that it names is that of each which names none."""
    inner, path = wrapper.get("proposals", wrapper.get("items", wrapper)), _path(wrapper)
    if not (path and isinstance(inner, list)):
        return inner
    return [{**each, "path": _path(each) or path} if isinstance(each, dict) else each for each in inner]


def _path(fields: dict[str, Any]) -> Any:
    # Passing over a "file" would send the proposal to the default file without a word.
    named = (value for key, value in fields.items() if value and FILE_LABEL.fullmatch(key.strip()))
    return fields.get("path") or next(named, None)


def items_from_json(values: list[Any]) -> list[Item]:
    check_batch_size(len(values))
    return [Item(number, (draft_from_json(number, value),)) for number, value in enumerate(values, 1)]


def draft_from_json(number: int, fields: Any) -> Draft:
    if not isinstance(fields, dict):
        raise BadInputError(f"Proposal {number} is not a JSON object.")
    fields = {str(key).strip().lower(): value for key, value in fields.items()}
    kind = kind_named(str(fields.get("kind")))
    if kind is None:
        raise BadInputError(f'Proposal {number}: "kind" must be ADD, MOD, DEL or CONFLICT.')
    fields["path"] = _path(fields)
    texts = {key: _text(number, key, fields.get(key)) for key in _TEXT_FIELDS}
    for key in TEXTS_NEEDED[kind]:
        if not texts[key].strip():
            raise BadInputError(f'Proposal {number}: {kind} needs "{key}".')
    return Draft(
        kind,
        texts["path"].strip(),
        section_name(texts["section"]),
        old="" if kind is Kind.ADD else texts["old"],
        new="" if kind is Kind.DEL else texts["new"],
        reason=texts["reason"].strip(),
        evidence=texts["evidence"].strip(),
        line=_line(number, fields.get("line")),
    )


def _line(number: int, value: Any) -> int | None:
    text = "" if value is None else str(value).strip().removesuffix(".0")
    if text in ("", "0"):  # How models and spreadsheets say "none".
        return None
    if not re.fullmatch(r"[0-9]{1,9}", text):
        raise BadInputError(f'Proposal {number}: "line" must be a line number, counted from 1.')
    return int(text) or None


def _text(number: int, key: str, value: Any) -> str:
    if value is not None and not isinstance(value, str):
        raise BadInputError(f'Proposal {number}: "{key}" must be a string.')
    check_length(value or "", f'Proposal {number}: "{key}"')
    if re.search(r"[\ud800-\udfff]", value or ""):
        raise BadInputError(f'Proposal {number}: "{key}" holds half of a surrogate pair, which is not text.')
    return value or ""
