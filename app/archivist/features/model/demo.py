"""Two rules whose conflict takes a reader, and a script that plays the model, since the demo sends nothing."""

from collections.abc import Callable
from pathlib import Path
from threading import Event

from archivist.base.json_types import Json
from archivist.features.model.connecting import Model
from archivist.features.model.questions import Question
from archivist.features.model.settings import OLLAMA, Choice, Route

_AT_ONCE = "Publish each incident the moment that a check fails."
_HELD = "Hold each incident until the engineer on call has confirmed that the check failed."
_SECTIONS = f"\n## Speed\n\n- {_AT_ONCE}\n\n## False alarms\n\n- {_HELD}\n"
_REASON = "An incident that waits for the engineer is not published when the check fails."


def furnish(root: Path, commit: Callable[[str], None]) -> None:
    path = root / "AGENTS.md"
    path.write_bytes(path.read_bytes() + _SECTIONS.encode())
    commit("Say when an incident is published")


def _answer(number: int, item: Json) -> Json:
    a, b = item["a"]["text"], item["b"]["text"]
    verdict, reason = ("conflict", _REASON) if {a, b} == {_AT_ONCE, _HELD} else ("compatible", "")
    return {"number": number, "quote_a": a, "quote_b": b, "reason": reason, "verdict": verdict}


def _play(question: Question, _: Event) -> Json:
    return {"answers": [_answer(number, item) for number, item in enumerate(question.items, 1)]}


STAND_IN = Model(
    Choice(route=Route.SERVER, name="demo-script", url=OLLAMA, calls=50),
    "Nowhere. In the demo, a script with one prepared answer plays the model.",
    _play,
)
