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
    SECTION = "SECTION"  # Whole runs of lines, as its `transfer` says. Made by `review/sections.py` alone, like a PLAN.
    PLAN = "PLAN"  # Its drafts are in `also`, and hold only for the files that its `plan` names.
    RECORDS = "RECORDS"  # Whole files, planned by a `docs` verb. No patch file or request can name this kind.
    REQUEST = "REQUEST"  # Whole files too: an undo or the like, which needs a second reviewer. See `requests`.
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


class SpanKind(StrEnum):
    SECTION = "section"  # A heading, its text and its subsections.
    BODY = "body"  # A heading's own text.
    OPENING = "opening"  # The text above the first heading.
    BLOCKS = "blocks"
    LINES = "lines"  # Exactly these, for a plan that lays out the file itself. They can only be removed.


@dataclass(frozen=True)
class SpanPin:
    """The lines that a draft meant. See `spans`."""

    kind: SpanKind
    line: int
    end_line: int
    trail: tuple[str, ...]
    digest: str
    title: str
    tokens: int


@dataclass(frozen=True)
class Destination:
    path: str
    section: str = ""  # The heading to go under, which is made if it is missing.
    front_matter: tuple[str, ...] = ()  # Without its fences. Like the title, it is only for a new file.
    title: str = ""
    with_parents: bool = False  # A subsection goes under copies of the headings above it.
    after: int | None = None  # For new lines that go exactly as they are below this line.


@dataclass(frozen=True)
class Transfer:
    """A span goes to each destination, and `lines` take its place. With no span, `lines` go to the destination."""

    span: SpanPin | None = None
    to: tuple[Destination, ...] = ()
    lines: tuple[str, ...] = ()
    at_top: bool = False
    heir: str = ""  # For a span that goes nowhere, the file that says the same.
    linked_from: tuple[str, ...] = ()  # Other files whose links to the span's headings follow them.

    @property
    def paths(self) -> list[str]:
        return [*(one.path for one in self.to), *filter(None, [self.heir]), *self.linked_from]

    @classmethod
    def from_fields(cls, fields: dict[str, Any]) -> "Transfer":
        span = fields["span"]
        span = span and SpanPin(**{**span, "kind": SpanKind(span["kind"]), "trail": tuple(span["trail"])})
        to = tuple(Destination(**{**one, "front_matter": tuple(one["front_matter"])}) for one in fields["to"])
        return cls(span, to, tuple(fields["lines"]), fields["at_top"], fields["heir"], tuple(fields["linked_from"]))


@dataclass(frozen=True)
class Plan:
    title: str
    basis: tuple[tuple[str, str], ...]  # Each file that it was made from, with a digest of its bytes.
    maker: str = ""  # The service that can make it afresh,
    options: str = "{}"  # and the JSON that it needs for that.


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
    bundle: str = ""  # Of a RECORDS or REQUEST draft, whose `new` is only a summary: see `bundles`.
    also: "tuple[Draft, ...]" = ()  # The rest of a fix that mends several entries. They are decided with this one.
    takes_heading: bool = False  # A deletion that leaves its section empty takes the heading along.
    transfer: Transfer = Transfer()
    plan: Plan | None = None

    @property
    def with_also(self) -> "tuple[Draft, ...]":
        return (self, *self.also)

    @property
    def paths(self) -> list[str]:
        drafts = [each for draft in self.with_also for each in (draft, draft.other) if each]
        return [path for each in drafts for path in (each.path, *each.transfer.paths)]

    @property
    def is_rearrangement(self) -> bool:
        """Whether it is about whole runs of lines, and so has no entry or wording of its own."""
        return self.kind in (Kind.SECTION, Kind.PLAN)

    @property
    def is_bundle(self) -> bool:
        return self.kind in (Kind.RECORDS, Kind.REQUEST)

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
        if self.is_rearrangement:
            other = [json.dumps(asdict(self.plan or self.transfer))]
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
        _drop_unused(fields)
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
        if "transfer" in fields:
            fields["transfer"] = Transfer.from_fields(fields["transfer"])
        if plan := fields.get("plan"):
            fields["plan"] = Plan(**{**plan, "basis": tuple(map(tuple, plan["basis"]))})
        pin = pin and Pin(**{**pin, "trail": tuple(pin["trail"])})
        return cls(**{**fields, "kind": Kind(fields["kind"])}, pin=pin, other=other and cls._from_fields(other))


def _drop_unused(fields: dict[str, Any]) -> None:
    """A draft's JSON is its revision, which a field that it does not use must not change."""
    for name, kind in (("transfer", Kind.SECTION), ("plan", Kind.PLAN)):
        if fields["kind"] is not kind:
            del fields[name]
    if not fields["takes_heading"]:
        del fields["takes_heading"]
    for each in filter(None, (fields.get("other"), *fields.get("also", ()))):
        _drop_unused(each)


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
