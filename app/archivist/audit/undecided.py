"""Closely related entries that an agent loads together, and that no rule could call a conflict or a duplicate."""

from collections import deque
from dataclasses import dataclass
from functools import cache, partial
from itertools import combinations

from archivist.audit.agent_loading import can_stand_in
from archivist.audit.finding import Report, Severity
from archivist.audit.newness import Newness
from archivist.audit.passages import Passage
from archivist.audit.repeats.index import RuleIndex
from archivist.audit.subject import Subject
from archivist.compare.rivals.ranking import Placed, Weighing, weigh_pairs
from archivist.compare.secrets import mask
from archivist.compare.words import words
from archivist.memory.document import Entry, EntryKind
from archivist.memory.kinds import is_personal
from archivist.review.draft import digest
from archivist.review.locate import loose

MOST_ENTRIES = 3000
LONGEST_ENTRY = 1000
_SHORTEST_LEAD_IN = 6  # Words.
_LEAST_SCORE = 1
_LEAST_SAMENESS = 0.25
_REPEAT_EVERY = 7

_Place = tuple[str, int]
_Two = tuple[int, int]  # Positions among the rules, the lower first.


@dataclass(frozen=True)
class Pair:
    a: Passage  # Where the files differ, the one that every reader of `b` loads too, if there is such a one.
    b: Passage
    agents: tuple[str, ...]  # Those that load both.
    is_narrower: bool  # `b` applies to only a part of what `a` applies to, and so may override it.

    @property
    def id(self) -> str:
        """It outlives edits elsewhere, and changes with either entry."""
        return "-".join(sorted((_key(self.a), _key(self.b))))


def _key(passage: Passage) -> str:
    statement = passage.statement
    parts = (passage.path, *statement.headings, *statement.parents, statement.text)
    return digest("\n".join(" ".join(mask(part).split()) for part in parts))[:10]


def _place(passage: Passage) -> _Place:
    return passage.path, passage.entry.line


def _rules(subject: Subject) -> dict[str, Passage]:
    """The entries that can be put to a judge, by key. Of equal ones in one place, the first stands for all."""
    index = subject.derived(RuleIndex)
    candidates = {candidate.passage for candidate in index.candidates}
    rules: dict[str, Passage] = {}
    for passage in index.passages:
        entry = passage.entry
        is_rule = passage in candidates or _is_rule_and_lead_in(entry)
        if is_rule and len(entry.text) <= LONGEST_ENTRY:
            rules.setdefault(_key(passage), passage)
    return rules


def _is_rule_and_lead_in(entry: Entry) -> bool:
    """A sentence before an example, such as "Never commit to main. Make a branch:", is more than a label."""
    is_prose = entry.kind in (EntryKind.ITEM, EntryKind.PARAGRAPH)
    return is_prose and entry.text.rstrip("*_ ").endswith((":", "：")) and len(words(entry.text)) >= _SHORTEST_LEAD_IN


def find_pair(subject: Subject, pair_id: str) -> Pair | None:
    """None if either entry has changed, or they are no longer loaded together."""
    rules = subject.derived(_rules)
    first, _, second = pair_id.partition("-")
    return _pair(subject, rules[first], rules[second]) if first in rules and second in rules else None


def _pair(subject: Subject, one: Passage, other: Passage) -> Pair | None:
    index = subject.derived(RuleIndex)
    a, b = sorted((one, other), key=_place)
    is_nested = a.path == b.path and b.entry.line <= a.entry.block_end
    if is_nested or _are_both_protected(a, b) or not _are_comparable(index, a.path, b.path):
        return None
    reaches = index.reaches
    if not can_stand_in(subject, a, b) and (can_stand_in(subject, b, a) or reaches.is_narrower(a.path, b.path)):
        a, b = b, a
    return Pair(a, b, tuple(sorted(reaches.together(a.path, b.path))), reaches.is_narrower(b.path, a.path))


def _are_both_protected(a: Passage, b: Passage) -> bool:
    """A rule can contradict a tool's block, and then the rule can be changed."""
    return bool(a.entry.protection and b.entry.protection)


def _are_comparable(index: RuleIndex, a: str, b: str) -> bool:
    """One person's own file is never merged with the team's."""
    return is_personal(a) == is_personal(b) and index.are_loaded_together(a, b)


def undecided_pairs(subject: Subject, report: Report) -> list[Pair]:
    """The likeliest contradictions first, with a likely duplicate at every few places."""
    rules = sorted(subject.derived(_rules).values(), key=lambda rule: bool(rule.entry.protection))  # Cut those first.
    if len(rules) > MOST_ENTRIES:
        subject.could_not_check(f"Only the first {MOST_ENTRIES:,} of {len(rules):,} rules were searched for pairs.")
    decided, suspected = _reported(report, rules)
    weighed = _weigh(subject, rules[:MOST_ENTRIES])
    by_text = {two: weighing.signals.score for two, weighing in weighed.items()}
    newness = Newness(subject.tree, rules, (rules[position].path for two in _best_first(by_text) for position in two))
    scores = {(a, b): score + newness.bonus(rules[a], rules[b]) for (a, b), score in by_text.items()}
    rivals = _best_first({two: score for two, score in scores.items() if score >= _LEAST_SCORE})
    repeats = _best_first({two: each.sameness for two, each in weighed.items() if each.sameness >= _LEAST_SAMENESS})
    queues = (
        [two for two in dict.fromkeys(queue) if two not in decided]
        for queue in (suspected["conflict"] + rivals, suspected["duplicate"] + repeats)
    )
    return [pair for a, b in _interleaved(*queues) if (pair := _pair(subject, rules[a], rules[b]))]


def _best_first(scores: dict[_Two, float]) -> list[_Two]:
    return sorted(scores, key=lambda two: (-scores[two], two))


def _interleaved(rivals: list[_Two], repeats: list[_Two]) -> list[_Two]:
    """A duplicate only costs tokens, and long files have many, so they get a share of the places and no more."""
    ranked: dict[_Two, None] = {}
    common, rare = deque(rivals), deque(repeats)
    while common or rare:
        is_turn = (len(ranked) + 1) % _REPEAT_EVERY == 0
        ranked[(rare if rare and (is_turn or not common) else common).popleft()] = None
    return list(ranked)


def _reported(report: Report, rules: list[Passage]) -> tuple[set[_Two], dict[str, list[_Two]]]:
    """The pairs that the rules or the team have decided, and by rule those that have only a hint."""
    positions = {_place(passage): position for position, passage in enumerate(rules)}
    decided: set[_Two] = set()
    suspected: dict[str, list[_Two]] = {"conflict": [], "duplicate": []}
    for result in report.results:
        finding = result.finding
        if finding.rule not in suspected:
            continue
        own = positions.get((finding.path, finding.line))
        others = sorted({positions[at] for other in finding.related if (at := (other.path, other.line)) in positions})
        found = [(min(own, other), max(own, other)) for other in others if own is not None and own != other]
        if finding.severity is Severity.HINT and result.dismissed is None:
            suspected[finding.rule] += found
        else:
            decided.update(found, combinations(others[:100], 2) if finding.rule == "duplicate" else ())
    return decided, suspected


def _weigh(subject: Subject, rules: list[Passage]) -> dict[_Two, Weighing]:
    are_comparable = cache(partial(_are_comparable, subject.derived(RuleIndex)))
    paths, wordings = [rule.path for rule in rules], [loose(rule.entry.text) for rule in rules]

    def admits(a: int, b: int) -> bool:
        """Asked beforehand, or copies would take up every place. The same words are the duplicate rule's to judge."""
        is_open = wordings[a] != wordings[b] and not _are_both_protected(rules[a], rules[b])
        return is_open and are_comparable(paths[a], paths[b])

    placed = [
        Placed(rule.statement, (rule.path, rule.statement.headings), (rule.path, rule.entry.group)) for rule in rules
    ]
    return weigh_pairs(placed, admits)
