"""The numbers and defaults that a line of memory states, with the names and words that could tie each to the code."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from archivist.audit.commands.wording import SENTENCE_END
from archivist.audit.names.code import whole
from archivist.audit.names.mentions import is_distinctive
from archivist.audit.values.lines import Line
from archivist.audit.values.words import words_of

_REACH = 100
_NUMBER = re.compile(
    r"(?<![\w.#/$§-])(?<!\d[,:])(?!0\d)v?(?P<number>\d{1,3}(?:,\d{3})+|\d{1,12}(?:\.\d{1,6}){0,3})(?!\d|[.,:]\d|-\d|-(?:alpha|beta|rc))"
    r"(?:[ -]?(?P<unit>ms|s|secs?|seconds?|m|mins?|minutes?|h|hours?|days?|[KMG]i?B|[kK])\b|(?!\w))",
    re.ASCII,
)
# What one of a unit comes to in the smaller units that code counts in.
_SCALES = {
    **dict.fromkeys(("s", "sec", "second"), (1000,)),
    **dict.fromkeys(("m", "min", "minute"), (60, 60_000)),
    **dict.fromkeys(("h", "hour"), (60, 3600, 3_600_000)),
    "day": (24, 86_400, 86_400_000),
    **dict.fromkeys(("k", "kb", "kib"), (1000, 2**10)),
    **dict.fromkeys(("mb", "mib"), (10**6, 2**20)),
    **dict.fromkeys(("gb", "gib"), (10**9, 2**30)),
}
# In "Step 2" or "Vue 3", the number belongs to the word before it.
_LABEL = re.compile(r"\b(?!Default|Max|Min|Limit|Port)(?:[A-Z][A-Za-z.]+|step|phase) v?$")
_NEIGHBOUR = re.compile(
    r"((?:[A-Z]\w+ )?@?[A-Za-z][\w./-]*)(?:[ *`\"':：|()@^~>=≥]|(?<= )-(?= )|\bversion\b){1,12}v?$", re.ASCII
)
_PORT = re.compile(
    r"(?:\b(?:port|PORT)\b[^\d,.]{0,20}|\w_PORT\b\D{0,30}|端口\W{0,4}|(?:localhost|\.0\.0\.[01]|[\s(`]):)$", re.I
)
_NOT_NOW = re.compile(
    r"\b(?:since|from|before|after|until|prior to|as of|pre|post|instead of)\b\W*(?:[\w@/.-]+\W+){0,2}v?$|\bnot\W*v?$"
    r"|\b(?:was|were|used to|previously|formerly|originally|old|legacy|added|introduced|fixed|removed|released"
    r"|upgraded|migrated|bumped|raised|lowered|e\.g|examples?|such as|like|say|try)\b|例如",
    re.I,
)
_BECOMES = re.compile(r"\W{0,3}(?:→|->|=>|–|to )\W{0,3}v?\d")
_FLOOR_BEFORE = re.compile(r"(?:>=?|≥|\bat least|\bminimum\b\D{0,30})[ `*v]*$", re.I)
_FLOOR_AFTER = re.compile(r"(?:\.x)?[`*]{0,2}(?:\+| (?:or|and) (?:later|newer|higher|above|greater|up|more)|及?以上)")
_BOUND = re.compile(r"`\W*(?:\w+ )?(?:at (?:least|most)|above|below|under|over|than|exceeds?|[<>≤≥]=?)\W*$")
_WORD = re.compile(r"`[\"']?([A-Za-z][\w./:-]{0,60})[\"']?`")
_GIVES_DEFAULT = re.compile(r"(?:\bdefaults?(?: to| is| value)?|默认值?为?|`DEFAULT_\w+` is)\W{0,5}$|\|\W{0,3}$", re.I)
_SETTING = re.compile(r"(?:--[\w-]+[ =]|\b[A-Z][A-Z0-9_]+=|\w\([^()]*[=:] ?)[\"']?$")
_OTHER_NUMBER = re.compile(r"(?<![\w.-])\d", re.ASCII)
_DEFAULT = re.compile(r"default|默认", re.I)


@dataclass(frozen=True, eq=False)
class Claim:
    line: Line
    start: int
    end: int
    unit: str
    before: str  # The rest of its sentence on either side.
    after: str
    mentions: tuple[str, ...]  # The names on its line and the one above.

    @property
    def written(self) -> str:
        return self.line.text[self.start : self.end]

    @cached_property
    def value(self) -> str:
        return self.written.replace(",", "")

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Those with no other number in between, unless this one is said to be the default."""
        before = self.before if self.is_default else _OTHER_NUMBER.split(self.before)[-1]
        after = _OTHER_NUMBER.split(self.after[:40])[0]
        # One plain word could mean anything, unless it is given a default.
        names = [name for name in self.mentions if is_distinctive(name) or (self.is_default and f"`{name}`" in before)]
        earlier, later = (tuple(name for name in names if whole(name).search(side)) for side in (before, after))
        return earlier or later if self.is_quantity else ()

    @property
    def is_word(self) -> bool:
        return not _NUMBER.fullmatch(self.written)

    @property
    def is_default(self) -> bool:
        near = _OTHER_NUMBER.split(self.before[-25:])[-1] + self.line.column_head(self.start)
        return self.is_word or bool(_DEFAULT.search(near))

    @property
    def is_quantity(self) -> bool:
        """Code is full of 0 and 1, so either says little. "Keep `SIZE` at least 10" allows any value that obeys it."""
        if _BOUND.search(self.before):
            return False
        return self.is_default or not (self.value in ("0", "1") or (not self.unit and _LABEL.search(self.before)))

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(words_of(f"{self.before[-60:]} {self.after[:40]}") if self.is_quantity else ())

    @cached_property
    def neighbour(self) -> str:
        """What it would be the version of: the name just before it."""
        found = None if self.unit else _NEIGHBOUR.search(self.before[-70:])
        return found[1] if found else ""

    @cached_property
    def is_port(self) -> bool:
        return self.written.isdigit() and 1024 <= int(self.written) < 2**16 and bool(_PORT.search(self.before[-45:]))

    @property
    def is_floor(self) -> bool:
        return bool(_FLOOR_BEFORE.search(self.before) or _FLOOR_AFTER.match(self.after))

    @property
    def is_sample(self) -> bool:
        """Whether it shows how to set a value, and so does not say what the value is."""
        is_setting = _SETTING.search(self.before) and not _DEFAULT.search(self.before + self.after)
        is_argument = self.line.is_code and not re.search(r"#|//|[│├└←\[]", self.line.text[: self.start])
        return self.line.is_sample or bool(is_setting) or (is_argument and not self.is_port)

    @property
    def quote(self) -> str:
        """Just the words that make the claim, so that rewording the rest of the line changes nothing."""
        text = self.line.text
        last = re.match(r"[\w-]*", text[self.end :], re.ASCII)
        return " ".join(text[: self.end].split(" ")[-4:]).lstrip() + (last[0] if last else "")

    def scale_to(self, value: str) -> int | None:
        """The factor by which this is a value in the code: 1000 for "30s" and 30000. None if they differ."""
        if value.count(".") > 1 or self.value.count(".") > 1:
            return 1 if value == self.value else None
        scales = (1, *_SCALES.get(self.unit.lower(), _SCALES.get(self.unit.lower().removesuffix("s"), ())))
        scales = (1,) if self.unit == "ms" else scales
        return next((scale for scale in scales if Decimal(self.value) * scale == Decimal(value)), None)


def _worded_defaults(line: Line) -> Iterator[tuple[int, int, str]]:
    """Any other code span may be one value among several."""
    for found in _WORD.finditer(line.text):
        lead = _GIVES_DEFAULT.search(line.text[max(0, found.start() - 60) : found.start()])
        if lead and _DEFAULT.search(lead[0] + line.column_head(found.start())) and not _NUMBER.fullmatch(found[1]):
            yield *found.span(1), ""


def claims_on(line: Line, mentions: tuple[str, ...]) -> Iterator[Claim]:
    """Less accounts of the past, and examples in running text."""
    numbers = ((*found.span("number"), found["unit"] or "") for found in _NUMBER.finditer(line.text))
    for start, end, unit in (*numbers, *_worded_defaults(line)):
        before = SENTENCE_END.split((line.above[-_REACH:] + line.text[max(0, start - _REACH) : start])[-_REACH:])[-1]
        after = SENTENCE_END.split(line.text[end : end + _REACH])[0]
        is_now = not (_NOT_NOW.search(before) or _NOT_NOW.search(line.column_head(start)) or _BECOMES.match(after))
        if before.strip() and is_now:
            yield Claim(line, start, end, unit, before, after, mentions)
