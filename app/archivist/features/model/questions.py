"""One call to a model: what goes in, how much of it fits, and reading what comes back."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeVar

from archivist.base.errors import ArchivistError
from archivist.base.json_types import Json
from archivist.review.locate import loose

T = TypeVar("T")

# With the instructions, these fit the 4,096 tokens that Ollama gives a model by default.
MATERIAL_TOKENS, ANSWER_TOKENS = 1900, 1500
ITEMS_PER_CALL = 5
ANSWER_BYTES = 2**20

_LEAST_QUOTE_BYTES = 20
_JSON_START = re.compile(r'(?:\[\s*)?\{\s*"')
_MOST_STARTS = 50  # Each try may read the whole text.
# A client attaches the file after an `@` and the skill after a `$`, and a server reads `<|` as a change of speaker.
_ESCAPES = {"@": r"\u0040", "$": r"\u0024", "<|": r"\u003c|"}


class ModelError(ArchivistError):
    """The model is missing, slow or failing, so nothing more is asked of it in this run."""

    code = "unreachable"


class UselessAnswerError(ModelError):
    """It answered, but not in the form that was asked for. The next call may go better."""


class StoppedError(ModelError):
    def __init__(self) -> None:
        super().__init__("It was stopped.")


def too_slow(who: str, seconds: int) -> ModelError:
    remedy = "To allow more, choose it again with `archivist model use`, and add --seconds."
    return ModelError(f"{who} gave no answer within {seconds} s.", remedy)


def too_long(who: str) -> ModelError:
    return ModelError(f"{who} sent more than {ANSWER_BYTES // 2**20} MiB, which cannot be an answer.")


@dataclass(frozen=True)
class Question:
    instructions: str
    items: Sequence[Json]  # Untrusted, and already masked.
    fields: Json  # Of the answer for one item, each with its schema.

    @property
    def material(self) -> str:
        """As JSON, so that no text can close its own quotation."""
        text = "\n".join(_as_line({"number": number, **item}) for number, item in enumerate(self.items, 1))
        for mark, escape in _ESCAPES.items():
            text = text.replace(mark, escape)
        return text

    @property
    def schema(self) -> Json:
        answer = _object({"number": {"type": "integer"}, **self.fields})
        return _object({"answers": {"type": "array", "items": answer}})


def _as_line(item: Json) -> str:
    return json.dumps(item, ensure_ascii=False).encode(errors="replace").decode()


def _object(properties: Json) -> Json:
    return {"type": "object", "properties": properties, "required": [*properties], "additionalProperties": False}


def tokens_in(text: str) -> int:
    """On the high side, since a server cuts a long prompt short without a word."""
    plain = len(text.encode("ascii", "ignore"))
    return plain // 3 + 2 * (len(text) - plain) + 1


def size_of(item: Json) -> int:
    return tokens_in(Question("", [item], {}).material)


def in_calls(things: Sequence[T], item_of: Callable[[T], Json]) -> Iterator[list[T]]:
    """As many as fit, in order. Each must fit alone."""
    call: list[T] = []
    room = MATERIAL_TOKENS
    for thing in things:
        size = size_of(item_of(thing))
        if call and (size > room or len(call) == ITEMS_PER_CALL):
            yield call
            call, room = [], MATERIAL_TOKENS
        call.append(thing)
        room -= size
    if call:
        yield call


def json_in(text: str) -> Any:
    """The longest there is, or None. Around it may be a model's thoughts, chatter or fence, or a launcher's notice."""
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    answer = text.rpartition("</think>")[2]
    found, longest = None, 0
    for start in islice(_JSON_START.finditer(answer), _MOST_STARTS):
        with suppress(ValueError, RecursionError):
            value, end = json.JSONDecoder().raw_decode(answer, start.start())
            if end - start.start() > longest:
                found, longest = value, end - start.start()
    return found


def answers_in(reply: object, question: Question) -> list[dict[str, str] | None]:
    """One for each item, or None where there is none or more than one. A field that is not text counts as empty."""
    answers = reply.get("answers") if isinstance(reply, dict) else reply
    if not isinstance(answers, list):
        raise UselessAnswerError("The model did not answer in the JSON that was asked for.")
    found: list[dict[str, str] | None] = []
    for number in range(1, len(question.items) + 1):
        own = [one for one in answers if isinstance(one, dict) and one.get("number") in (number, str(number))]
        found.append({name: _as_text(own[0].get(name)) for name in question.fields} if len(own) == 1 else None)
    return found


def _as_text(value: object) -> str:
    text = value if isinstance(value, str) else ""
    for mark, escape in _ESCAPES.items():
        text = text.replace(escape, mark)
    return re.sub(r"[\ud800-\udfff]", "?", text).strip()


def is_quote(quote: str, text: str) -> bool:
    """The whole text, or a passage of it that is too long to have been hit by chance."""
    part, whole = loose(quote), loose(text)
    return bool(part) and (part == whole or (part in whole and len(part.encode()) >= _LEAST_QUOTE_BYTES))
