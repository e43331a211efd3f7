"""Groups of entries that say the same, each with the one to keep and those that add nothing to it."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from archivist.audit.agent_loading import can_stand_in
from archivist.audit.passages import Passage
from archivist.audit.related import meanings_of
from archivist.audit.repeats.index import Candidate, RuleIndex
from archivist.audit.repeats.matching import are_under_two_topics, is_step, leads_in, match, narrows
from archivist.audit.subject import Subject
from archivist.audit.together import are_written_together
from archivist.compare.conflicts import judge_conflict
from archivist.compare.duplicates import Likeness, Repeat, could_be_paraphrase
from archivist.memory.loading.run import folder_served

_MOST_KEEPERS = 8
_MOST_COMPARISONS = 100_000

_LEAST_SIMILARITY = 0.75
_NEIGHBOURS = 5


@dataclass(frozen=True, slots=True)
class Member:
    candidate: Candidate
    repeat: Repeat  # With the member as `a` and the keeper as `b`.
    obstacle: str  # Why it cannot simply be deleted, to follow its location in a sentence. Empty if it can.


@dataclass(frozen=True, slots=True)
class Cluster:
    keeper: Candidate
    members: tuple[Member, ...]

    @property
    def removable(self) -> tuple[Member, ...]:
        return tuple(member for member in self.members if not member.obstacle)

    @property
    def candidates(self) -> set[Candidate]:
        return {self.keeper, *(member.candidate for member in self.members)}

    @property
    def is_sure(self) -> bool:
        return all(member.repeat.is_sure for member in self.members)


def find_clusters(subject: Subject, copied: Collection[Passage]) -> Iterator[list[Cluster]]:
    """Each group with a choice of keepers, the best first. What is `copied` has been reported already.

    Each member is judged against the keeper itself, since a chain of likenesses can join unlike rules.
    """
    index, room = subject.derived(RuleIndex), _MOST_COMPARISONS
    order = {candidate: position for position, candidate in enumerate(index.candidates)}
    taken = {candidate for candidate in index.candidates if candidate.passage in copied}
    unlike = set[tuple[Candidate, Candidate]]()  # So that no pair is judged again from its other end.
    for first in index.candidates:
        if first in taken:
            continue
        near = index.near(first)
        room -= len(near)
        if room < 0:
            place = f"{first.path}:{first.passage.entry.line}"
            subject.could_not_check(f"Too many entries are alike, so duplicates were not looked for from {place} on.")
            return
        alike = [other for other in near if other not in taken and (first, other) not in unlike and match(other, first)]
        unlike.update((other, first) for other in near if order[other] > order[first] and not alike)
        group = sorted([first, *alike], key=order.__getitem__)
        options = [_around(subject, keeper, group) for keeper in group[:_MOST_KEEPERS]] if alike else []
        options = sorted((one for one in options if one.members), key=lambda one: _merit(subject, one), reverse=True)
        if options:
            taken.update(options[0].candidates)
            yield [option for option in options if option.candidates <= options[0].candidates]


def _merit(subject: Subject, cluster: Cluster) -> tuple[int, int, int]:
    needless = sum(can_stand_in(subject, cluster.keeper.passage, one.candidate.passage) for one in cluster.removable)
    fuller = sum(member.repeat.a_adds for member in cluster.members)
    return needless, len(cluster.members), -fuller


def _around(subject: Subject, keeper: Candidate, group: list[Candidate]) -> Cluster:
    index = subject.derived(RuleIndex)
    members = [
        Member(
            other,
            repeat if _is_needless(subject, other, keeper, repeat) else replace(repeat, is_sure=False),
            _obstacle(other, keeper, repeat),
        )
        for other in group
        if other is not keeper
        and index.are_loaded_together(other.path, keeper.path)
        and (repeat := match(other, keeper))
        and not _is_elaboration(index, other, keeper, repeat)
    ]
    sure = [member for member in members if member.repeat.is_sure]
    return Cluster(keeper, tuple(sure or members))


def _is_needless(subject: Subject, a: Candidate, b: Candidate, repeat: Repeat) -> bool:
    """A rule may be restated on purpose: in a summary, for one agent's use, or so that a folder's file stands alone."""
    is_exact = repeat.likeness is Likeness.EXACT
    if a.path == b.path:
        has_two_subjects = a.gist.label and b.gist.label and a.gist.label != b.gist.label
        is_near = a.statement.headings == b.statement.headings and not has_two_subjects
        return is_exact or (is_near and not are_written_together(subject, a.passage, b.passage))
    index = subject.derived(RuleIndex)
    if not is_exact or index.is_one_agents_own(a.path, b.path) or not index.is_loaded_twice(a.path, b.path):
        return False
    return folder_served(a.path) == folder_served(b.path)


def _is_elaboration(index: RuleIndex, a: Candidate, b: Candidate, repeat: Repeat) -> bool:
    """A brief rule for the whole repo, and a fuller one for a part of it, are both needed."""
    return (repeat.a_adds and index.reaches.is_narrower(a.path, b.path)) or (
        repeat.b_adds and index.reaches.is_narrower(b.path, a.path)
    )


def _obstacle(member: Candidate, keeper: Candidate, repeat: Repeat) -> str:
    entry = member.passage.entry
    if entry.protection:
        return "is protected text"
    if entry.block_end > entry.end_line:
        return "has entries nested in it"
    if repeat.a_adds:
        return "has detail of its own"
    if repeat.b_adds and repeat.likeness is Likeness.REWORDED:
        return "is worded more broadly"
    if leads_in(member):
        return "introduces what follows it"
    if is_step(member) and member.passage.entry.group != keeper.passage.entry.group:
        return "is part of a numbered list"
    if narrows(keeper, member) and not narrows(member, keeper):
        return "stands under the more general heading"
    if are_under_two_topics(keeper, member):
        return "stands under another topic"
    return ""


# Rules that a model takes to mean the same, though their words differ. They are only ever hints.


def paraphrases_of(subject: Subject, candidate: Candidate) -> Iterator[tuple[Candidate, float]]:
    meanings = meanings_of(subject)
    if meanings is None or len(candidate.keys) < 2 or is_step(candidate):
        return
    index, candidates = subject.derived(RuleIndex), subject.derived(_by_position)
    for position, similarity in meanings.nearest(candidate.statement.text, _NEIGHBOURS):
        other = candidates.get(position)
        if (
            other
            and similarity >= _LEAST_SIMILARITY
            and other.gist.plain != candidate.gist.plain
            and index.are_loaded_together(candidate.path, other.path)
            and not (is_step(other) or (narrows(candidate, other) and narrows(other, candidate)))
            and could_be_paraphrase(candidate.statement, other.statement)
            and not judge_conflict(candidate.statement, other.statement, subject.memory.settings.choices)
        ):
            yield other, similarity


def _by_position(subject: Subject) -> dict[int, Candidate]:
    positions = {passage: position for position, passage in enumerate(subject.compared)}
    return {positions[candidate.passage]: candidate for candidate in subject.derived(RuleIndex).candidates}
