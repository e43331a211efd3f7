"""The type of a JSON object."""

from typing import Any

Json = dict[str, Any]


def table(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def text_at(record: Json, *names: str) -> str:
    """The first of these fields that holds text."""
    return next((value for name in names if isinstance(value := record.get(name), str) and value), "")
