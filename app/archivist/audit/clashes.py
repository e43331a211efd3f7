"""Which entries of a repo contradict a given one."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from archivist.audit.passages import Passage
from archivist.audit.subject import Subject
from archivist.audit.together import are_written_together
from archivist.compare.claims.claim import Kind, Reading
from archivist.compare.claims.index import MOST_PER_KEY, ClaimIndex
from archivist.compare.claims.reading import LONGEST_STATEMENT, read_statement
from archivist.compare.conflicts import Clash, judge_readings
from archivist.memory.document import EntryKind
from archivist.memory.kinds import WORKING_NOTES, kind_of

if TYPE_CHECKING:
    from archivist.memory.reach import Reaches


@dataclass(frozen=True)
class Opposition:
    passage: Passage
    clash: Clash  # Its second claim is this passage's.


class Rulebook:
    """The entries that can hold a rule, read as claims."""

    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._known = (subject.origin or subject).derived(_readings_so_far)
        self._alike: dict[tuple[str, str], bool] = {}
        self.passages = [passage for passage in subject.passages if self._takes_part(passage)]
        self._readings = {passage: self._read(passage) for passage in self.passages}
        self._index = ClaimIndex(self._readings.values())

    @cached_property
    def reach(self) -> "Reaches":
        """Asked for only once entries of two files clash, which spares most batches loading it."""
        from archivist.audit.agent_loading import reaches

        return self._subject.derived(reaches)

    def opposing(self, passage: Passage, before: int | None = None) -> list[Opposition]:
        """The surest first. `before` is a position in `passages`, and leaves out the entries from there on."""
        if not self._takes_part(passage):
            return []
        reading = self._readings.get(passage) or self._read(passage)
        positions, is_complete = self._index.rivals(reading)
        if not is_complete:
            self._subject.could_not_check(
                f"Where over {MOST_PER_KEY} entries are about one thing, only the first were searched for conflicts."
            )
        others = (self.passages[position] for position in positions if before is None or position < before)
        found = [
            Opposition(other, self._weighed(clash, passage, other))
            for other in others
            if (clash := judge_readings(reading, self._readings[other]))
            and _stand_apart(passage, other)
            and self._bind_alike(passage.path, other.path)
        ]
        return sorted(found, key=lambda opposition: not opposition.clash.is_certain)

    def _weighed(self, clash: Clash, a: Passage, b: Passage) -> Clash:
        """A ban, and a narrower order that was written beside it, are a rule and its exception."""
        one, other = clash.first, clash.second
        is_narrower = one.kind is Kind.ACT and one.terms != other.terms and "running" not in (one.topic, other.topic)
        if clash.is_certain and is_narrower and are_written_together(self._subject, a, b):
            return replace(clash, is_certain=False)
        return clash

    def _takes_part(self, passage: Passage) -> bool:
        return _can_hold_a_rule(passage) and not self._subject.memory.is_on_demand(passage.path)

    def _read(self, passage: Passage) -> Reading:
        if len(passage.entry.text) > LONGEST_STATEMENT:
            self._subject.could_not_check(
                f"Only the first {LONGEST_STATEMENT:,} characters of an entry were searched for conflicts."
            )
        reading = self._known.get(passage) or read_statement(passage.statement, self._subject.memory.settings.choices)
        if not passage.is_proposed:
            self._known[passage] = reading
        return reading

    def _bind_alike(self, a: str, b: str) -> bool:
        """Whether an agent loads both files, and neither is there to override the other."""
        if a != b and (a, b) not in self._alike:
            reach = self.reach
            self._alike[a, b] = bool(reach.together(a, b)) and not (reach.is_narrower(a, b) or reach.is_narrower(b, a))
        return a == b or self._alike[a, b]


def _readings_so_far(_: Subject) -> dict[Passage, Reading]:
    """Shared with the subject's variants, so that trying out a batch does not read every entry again."""
    return {}


def _can_hold_a_rule(passage: Passage) -> bool:
    return passage.entry.kind in (EntryKind.ITEM, EntryKind.PARAGRAPH) and kind_of(passage.path) not in WORKING_NOTES


def _stand_apart(a: Passage, b: Passage) -> bool:
    """An item refines what introduces it."""
    return a.path != b.path or not (a is b or _introduces(a, b) or _introduces(b, a))


def _introduces(a: Passage, b: Passage) -> bool:
    text = a.entry.text
    return text in b.statement.parents or (text == b.statement.lead_in and text.endswith((":", "：")))
