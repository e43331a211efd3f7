"""What a proposal asks for."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from enum import StrEnum
from functools import lru_cache
from typing import Any

from archivist.base import limits
from archivist.base.errors import BadInputError, LimitError
from archivist.compare.secrets import mask

FRONT_MATTER = "(front matter)"  # As the section of a MOD: see `field_edits`.


class Kind(StrEnum):
    ADD = "ADD"
    MOD = "MOD"
    DEL = "DEL"
    CONFLICT = "CONFLICT"
    RECORDS = "RECORDS"  # Whole files, planned by a `docs` verb. No patch file or request can name this kind.
    UNREADABLE = "UNREADABLE"  # A line that looks like an item. It can be seen and rejected, but not accepted.


@dataclass(frozen=True)
class Pin:
    """The entry or section that a draft meant when it was first shown, so that it cannot slide to another."""

    trail: tuple[str, ...]
    parent: str = ""
    rank: int = 0  # Its place among the equal texts under that heading and parent.
    siblings: int = 1  # How many such texts there were.
    twins: int = 1  # How many equal texts the whole file had.
    children: str = ""  # A digest of the lines that a deletion takes along.


@dataclass(frozen=True)
class Draft:
    kind: Kind
    path: str = ""  # Empty until aimed: the repo's default file.
    section: str = ""
    old: str = ""
    new: str = ""
    reason: str = ""
    evidence: str = ""  # A quote for the reviewer, never written to memory.
    ordinal: int | None = None  # The `#N` of the line grammar.
    line: int | None = None
    keep_wrapping: bool = False  # A small correction leaves a wrapped entry's line breaks where they are.
    pin: Pin | None = None
    # The second entry of a merge, or of a conflict between two entries. Deciding it leaves only one of the two.
    # On an ADD it is the entry that goes, which makes the proposal a move.
    other: "Draft | None" = None
    # The lines nested under a moved entry, less its indentation. Where their links change, `other` has the old ones.
    carried: tuple[str, ...] = ()
    bundle: str = ""  # Of a RECORDS draft, whose `new` is only a summary: see `bundles`.
    also: "tuple[Draft, ...]" = ()  # The rest of a fix that mends several entries. They are decided with this one.

    @property
    def with_also(self) -> "tuple[Draft, ...]":
        return (self, *self.also)

    @property
    def paths(self) -> list[str]:
        return [each.path for draft in self.with_also for each in (draft, draft.other) if each]

    @property
    def is_move(self) -> bool:
        return self.kind is Kind.ADD and self.other is not None

    @property
    def is_front_matter(self) -> bool:
        return self.kind is Kind.MOD and self.section == FRONT_MATTER

    @property
    def fingerprint(self) -> str:
        """Equal for two drafts that ask for the same thing."""
        words = [" ".join(text.split()) for text in (self.old, self.new)]
        place = (self.pin.trail, self.pin.parent, self.pin.rank) if self.pin and self.pin.twins > 1 else None
        section = self.section.casefold() if self.kind is Kind.ADD else ""
        other = [self.other.fingerprint] if self.other else [self.bundle] if self.bundle else []
        also = (draft.fingerprint for draft in self.also)
        return digest(json.dumps([self.kind, self.path, section, *words, place, *other, *self.carried, *also]))

    def masked(self) -> "Draft":
        texts = {name: mask(getattr(self, name)) for name in ("path", "section", "old", "new", "reason", "evidence")}
        carried, also = tuple(map(mask, self.carried)), tuple(draft.masked() for draft in self.also)
        return replace(self, **texts, other=self.other and self.other.masked(), carried=carried, also=also)  # type: ignore[arg-type]

    def to_json(self) -> str:
        fields = asdict(self)
        if self.other is None:
            del fields["other"]
        for each in filter(None, (fields, fields.get("other"))):
            for name in ("carried", "bundle", "also"):
                if not each[name]:
                    del each[name]
        return json.dumps(fields)

    @classmethod
    @lru_cache(maxsize=2048)  # A server reads a repo's whole queue again after each decision.
    def from_json(cls, text: str) -> "Draft":
        try:
            return cls._from_fields(json.loads(text)).masked()
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
            raise BadInputError("A stored proposal is damaged, and cannot be read.") from None

    @classmethod
    def _from_fields(cls, fields: dict[str, Any]) -> "Draft":
        pin, other = fields.pop("pin"), fields.pop("other", None)
        fields["carried"] = tuple(fields.get("carried", ()))
        fields["also"] = tuple(map(cls._from_fields, fields.get("also", ())))
        pin = pin and Pin(**{**pin, "trail": tuple(pin["trail"])})
        return cls(**{**fields, "kind": Kind(fields["kind"])}, pin=pin, other=other and cls._from_fields(other))


@dataclass(frozen=True)
class Item:
    """One numbered item of a batch. Arrows and colons inside its text can give it several readings."""

    number: int
    readings: tuple[Draft, ...]


def together(drafts: Sequence[Draft]) -> Draft:
    """One proposal of them all, so that nobody can accept a part."""
    return replace(drafts[0], also=tuple(drafts[1:]))


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:16]


def check_length(text: str, what: str) -> None:
    if len(text) > limits.PROPOSAL_CHARACTERS:
        raise LimitError(f"{what} is over the limit of {limits.PROPOSAL_CHARACTERS:,} characters.")
