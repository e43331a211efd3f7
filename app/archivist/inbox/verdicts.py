"""An agent's verdict on a pair of entries: reading it, and the proposal that it becomes."""

import json
import re
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

from archivist.audit.agent_loading import can_stand_in
from archivist.audit.passages import Passage
from archivist.audit.repeats.index import candidate_for
from archivist.audit.repeats.matching import is_step, leads_in
from archivist.audit.subject import Subject
from archivist.audit.undecided import Pair
from archivist.base import limits
from archivist.base.errors import ArchivistError, BadInputError, LimitError
from archivist.compare.display import quote
from archivist.compare.setting import is_inverted
from archivist.memory.fences import FENCE
from archivist.memory.sharing import private_among
from archivist.review.aim import at_entry
from archivist.review.decisions import BY_MODEL
from archivist.review.draft import Draft, Kind, check_length
from archivist.review.wording import checked_text

_PAIR_ID = re.compile(r"[0-9a-f]{10}-[0-9a-f]{10}")
_SHAPE = 'Send [{"pair": ID, "verdict": "conflict", "duplicate" or "compatible", "text": …, "reason": …}].'


class Relation(StrEnum):
    CONFLICT = "conflict"
    DUPLICATE = "duplicate"
    COMPATIBLE = "compatible"


@dataclass(frozen=True)
class PairVerdict:
    pair: str
    relation: Relation
    text: str = ""  # The merged wording of a duplicate.
    reason: str = ""
    model: str = ""  # Set for one that came from the person's own model, with nobody to vouch for it.


def parse_verdicts(text: str) -> list[PairVerdict]:
    """JSON, with or without the code fence that models put around it."""
    bare = text.removeprefix("\ufeff").strip()
    if opening := FENCE.match(bare):
        bare = bare[opening.end() :].rstrip(opening[1])
    try:
        values = json.loads(bare)
    except (ValueError, RecursionError) as error:
        raise BadInputError(f"The verdicts are not valid JSON: {error}.", _SHAPE) from None
    if isinstance(values, dict):
        values = values.get("verdicts", values)
    return verdicts_from_json(values if isinstance(values, list) else [values])


def verdicts_from_json(values: list[Any]) -> list[PairVerdict]:
    if len(values) > limits.BATCH_PROPOSALS:
        raise LimitError(f"That is over the limit of {limits.BATCH_PROPOSALS:,} verdicts.", "Send them in parts.")
    verdicts: dict[str, PairVerdict] = {}
    for number, value in enumerate(values, 1):
        verdict = _verdict(number, value)
        if verdicts.setdefault(verdict.pair, verdict) != verdict:
            raise BadInputError(f"Verdict {number}: the pair {verdict.pair} is given two different verdicts.")
    return list(verdicts.values())


def _verdict(number: int, fields: Any) -> PairVerdict:
    if not isinstance(fields, dict):
        raise BadInputError(f"Verdict {number} is not a JSON object.", _SHAPE)
    pair, relation, text, reason = (_text(number, fields, key) for key in ("pair", "verdict", "text", "reason"))
    if not _PAIR_ID.fullmatch(pair):
        raise BadInputError(f'Verdict {number}: "pair" must be an ID that `archivist pairs` gave.', _SHAPE)
    if relation.lower() not in list(Relation):
        raise BadInputError(f'Verdict {number}: "verdict" must be conflict, duplicate or compatible.')
    verdict = PairVerdict("-".join(sorted(pair.split("-"))), Relation(relation.lower()), text, reason)
    if verdict.relation is Relation.DUPLICATE and not text:
        raise BadInputError(f'Verdict {number}: a duplicate needs "text", the one wording that replaces both.')
    return verdict


def _text(number: int, fields: dict[str, Any], key: str) -> str:
    value = "" if fields.get(key) is None else fields[key]
    if not isinstance(value, str) or re.search(r"[\ud800-\udfff]", value):
        raise BadInputError(f'Verdict {number}: "{key}" must be text.')
    check_length(value, f'Verdict {number}: "{key}"')
    return value.strip()


def draft_for(subject: Subject, pair: Pair, verdict: PairVerdict) -> Draft | str:
    """The proposal for a conflict or a duplicate, or else why none would be safe."""
    if protected := next((passage for passage in (pair.a, pair.b) if passage.entry.protection), None):
        return f"{_where(protected)} is protected, so the other entry is the one to change"
    return (
        _conflict(subject, pair, verdict) if verdict.relation is Relation.CONFLICT else _merge(subject, pair, verdict)
    )


def _conflict(subject: Subject, pair: Pair, verdict: PairVerdict) -> Draft | str:
    a, b = pair.a, pair.b
    if pair.is_narrower:
        return f"{_where(b)} applies to only a part of what {_where(a)} applies to, and may override it"
    if obstacle := _obstacle(subject, a, b) or _depended_on(a) or (a.path != b.path and _reads_otherwise(a, b)):
        return obstacle
    effect = f"Both are in memory, at {_where(a)} and {_where(b)}. Choosing one deletes the other."
    draft = Draft(Kind.CONFLICT, new=b.entry.text, reason=_reason(verdict, effect), other=_pinned(b, Draft(Kind.DEL)))
    return _pinned(a, draft)


def _merge(subject: Subject, pair: Pair, verdict: PairVerdict) -> Draft | str:
    options = [(pair.a, pair.b), (pair.b, pair.a)]
    safe = [option for option in options if not _obstacle(subject, *option)]
    if not safe:
        return _obstacle(subject, *options[0])
    # An entry that has the wording already stays as it is.
    keeper, other = max(safe, key=lambda option: option[0].entry.text == verdict.text)
    if keeper.entry.text == verdict.text:
        effect = f"It repeats {_where(keeper)}, which stays: {quote(keeper.entry.text, 200)}"
        return _pinned(other, Draft(Kind.DEL, reason=_reason(verdict, effect), other=_pinned(keeper, Draft(Kind.MOD))))
    if obstacle := _reads_otherwise(keeper, other) or _made_public(subject, keeper, other):
        return obstacle
    try:
        text = checked_text(verdict.text, keeper.entry.kind, keeper.entry.text)
    except ArchivistError as error:
        if verdict.model:  # It cannot be told to try again.
            return f"the entry that would stay cannot take the other's words ({error.message})"
        raise type(error)(f"The wording for {pair.id}: {error.message} Nothing was recorded.", error.remedy) from None
    effect = f"It merges two entries, and so also deletes {_where(other)}: {quote(other.entry.text, 1000)}"
    draft = Draft(Kind.MOD, new=text, reason=_reason(verdict, effect), other=_pinned(other, Draft(Kind.DEL)))
    return _pinned(keeper, draft)


def _obstacle(subject: Subject, keeper: Passage, other: Passage) -> str:
    """Why `other` cannot be deleted in favour of `keeper`, or an empty string."""
    if not can_stand_in(subject, keeper, other):
        return f"{other.path} is also loaded where {keeper.path} is not, so an agent would lose the rule"
    candidate = candidate_for(other)
    is_same_list = (keeper.path, keeper.entry.group) == (other.path, other.entry.group)
    if candidate and is_step(candidate) and not is_same_list:
        return f"{_where(other)} is a step of a numbered list"
    return _depended_on(other)


def _depended_on(passage: Passage) -> str:
    if passage.entry.block_end > passage.entry.end_line:
        return f"{_where(passage)} has entries nested in it"
    candidate = candidate_for(passage)
    is_lead_in = candidate is None or leads_in(candidate)  # What ends in a colon is no candidate.
    return f"{_where(passage)} introduces what follows it" if is_lead_in else ""


def _reads_otherwise(a: Passage, b: Passage) -> str:
    """Text that moves into or out of a list of bans would come to mean its opposite."""
    differs = is_inverted(a.statement) != is_inverted(b.statement)
    return f"only one of {_where(a)} and {_where(b)} stands in a list of bans" if differs else ""


def _made_public(subject: Subject, keeper: Passage, other: Passage) -> str:
    private = private_among(subject.memory.root, [keeper.path, other.path])
    is_exposed = other.path in private and keeper.path not in private
    return f"{other.path} is private, and a merge would put its words in {keeper.path}" if is_exposed else ""


def _pinned(passage: Passage, draft: Draft) -> Draft:
    return at_entry(passage.document, replace(draft, keep_wrapping=True), passage.entry)


def _reason(verdict: PairVerdict, effect: str) -> str:
    given = " ".join(verdict.reason.split())
    if verdict.model:
        return f"{BY_MODEL}guess ({verdict.model}). {effect}" + (f" Its reason: {quote(given, 300)}" if given else "")
    return f"{effect} Why: {given}" if given else effect


def _where(passage: Passage) -> str:
    return f"{passage.path}:{passage.entry.line}"
