"""Proposals as they travel: the JSON that `propose` reads, plus an item's number and its second entry."""

import re
from dataclasses import replace
from typing import Any

from archivist.base import limits
from archivist.base.errors import ArchivistError, BadInputError
from archivist.base.json_types import Json
from archivist.review.draft import Draft, Item, Kind, together
from archivist.review.grammar import check_batch_size
from archivist.review.intake import draft_from_json

_HIGHEST_NUMBER = 9_999_999
# Kinds of their own, so that a server which does not know them refuses one instead of taking a part.
_MOVE, _FIX = "MOVE", "FIX"
_NOT_IN_A_LINE = re.compile(r"[\r\n\ud800-\udfff]")


def item_json(number: int, draft: Draft) -> Json:
    """Pins stay behind, since the server's files may differ: it finds each entry again by its text."""
    if draft.also:
        parts = [item_json(number, replace(each, also=())) for each in draft.with_also]
        return {"number": number, "kind": _FIX, "parts": parts}
    other = draft.other
    fields = {
        **{name: getattr(draft, name) for name in ("kind", "path", "section", "line", "old", "new", "reason")},
        "evidence": draft.evidence,
        "keep_wrapping": draft.keep_wrapping,
        "other": other and {"path": other.path, "section": other.section, "line": other.line, "text": other.old},
        **({"kind": _MOVE, "carried": list(draft.carried)} if draft.is_move else {}),
    }
    return {"number": number, **{name: value for name, value in fields.items() if value}}


def read_items(values: list[Any]) -> list[Item]:
    check_batch_size(len(values))
    items = [_item(position, fields) for position, fields in enumerate(values, 1)]
    if len({item.number for item in items}) < len(items):
        raise BadInputError('Two proposals have the same "number".')
    return items


def _is_of_kind(fields: Any, kind: str) -> bool:
    return isinstance(fields, dict) and fields.get("kind") == kind


def _item(position: int, fields: Any) -> Item:
    draft = _fix(position, fields.get("parts")) if _is_of_kind(fields, _FIX) else _draft(position, fields)
    number = fields.get("number", position)
    if type(number) is not int or not 0 <= number <= _HIGHEST_NUMBER:
        raise BadInputError(f'Proposal {position}: "number" must be a whole number up to {_HIGHEST_NUMBER:,}.')
    return Item(number, (draft,))


def _fix(number: int, parts: Any) -> Draft:
    drafts = [_draft(number, part) for part in parts] if isinstance(parts, list) else []
    if not drafts or any(draft.is_move or draft.kind is Kind.CONFLICT for draft in drafts):
        raise BadInputError(f'Proposal {number}: "parts" must be a list of ADD, MOD and DEL proposals.')
    return together(drafts)


def _draft(number: int, fields: Any) -> Draft:
    is_move = _is_of_kind(fields, _MOVE)
    draft = draft_from_json(number, {**fields, "kind": Kind.ADD} if is_move else fields)
    other = fields.get("other")
    second = None if other is None and not is_move else _second_entry(number, other)
    draft = replace(draft, other=second, keep_wrapping=fields.get("keep_wrapping") is True)
    return replace(draft, carried=_carried(number, fields.get("carried", []))) if draft.is_move else draft


def _carried(number: int, lines: Any) -> tuple[str, ...]:
    are_lines = isinstance(lines, list) and all(
        isinstance(line, str) and not _NOT_IN_A_LINE.search(line) for line in lines
    )
    if not are_lines or len("\n".join(lines)) > limits.PROPOSAL_CHARACTERS:
        raise BadInputError(
            f'Proposal {number}: "carried" must be a list of lines, within {limits.PROPOSAL_CHARACTERS:,} characters.'
        )
    return tuple(lines)


def _second_entry(number: int, other: Any) -> Draft:
    problem = BadInputError(f'Proposal {number}: "other" must be an object with "path", "text" and perhaps "line".')
    if not isinstance(other, dict) or not other.get("path"):
        raise problem
    try:
        return draft_from_json(number, {**other, "kind": Kind.DEL, "old": other.get("text")})
    except BadInputError:
        raise problem from None


# The failures that only sending has.


class UnreachableError(ArchivistError):
    """The server could not take the batch just now. It may have arrived all the same."""

    code = "unreachable"


class NoAnswerError(UnreachableError):
    """Not even an error came back, so asking again at once would only mean another wait."""


class MalformedError(BadInputError):
    """The server cannot read this batch, and never will."""
