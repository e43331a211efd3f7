"""Having a model judge a repo's undecided pairs, and what a person can do with the hints that come of it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import filterfalse, islice
from math import ceil
from pathlib import Path

from archivist.audit.subject import Subject, open_for_comparing
from archivist.audit.undecided import Pair, find_pair
from archivist.base.errors import ArchivistError, NotFoundError, machine_fault
from archivist.compare.display import counted
from archivist.features.model import kept
from archivist.features.model.connecting import Run
from archivist.features.model.kept import Verdict
from archivist.features.model.pairs import item_of, question_about, verdict_from
from archivist.features.model.questions import MATERIAL_TOKENS, in_calls, size_of
from archivist.features.model.settings import Choice
from archivist.inbox import judging
from archivist.inbox.judging import Fate, Judgement
from archivist.inbox.verdicts import PairVerdict, Relation
from archivist.memory.sharing import private_among

_CLAIMS = {Relation.CONFLICT: "contradict each other", Relation.DUPLICATE: "say the same"}


@dataclass
class Tally:
    """Of the pairs of one repo."""

    judged: int = 0
    dropped: int = 0
    known: int = 0  # Judged in an earlier run.
    waiting: int = 0
    private: int = 0
    too_long: int = 0

    @property
    def is_blank(self) -> bool:
        return self == Tally()

    @property
    def summary(self) -> str:
        parts = (
            (self.dropped, f"Dropped {counted(self.dropped, 'answer')} for lack of a verdict with two true quotes."),
            (self.known, f"{counted(self.known, 'pair')} had been judged before."),
            (self.waiting, f"Ask again for {counted(self.waiting, 'more pair')}."),
            (self.private, f"Left out {counted(self.private, 'pair')} from private files."),
            (self.too_long, f"Left out {counted(self.too_long, 'pair')} too long for one call."),
        )
        is_idle = not (self.judged or self.dropped or self.waiting)
        first = "There was nothing new to ask." if is_idle else f"It judged {counted(self.judged, 'pair')}."
        return " ".join([first, *(sentence for count, sentence in parts if count)])


@dataclass
class Outcome:
    tallies: dict[Path, Tally] = field(default_factory=dict)  # Only of the repos whose turn came.
    problem: str = ""


@dataclass(frozen=True)
class Hint:
    pair: Pair
    verdict: Verdict

    @property
    def message(self) -> str:
        return f"Your model ({self.verdict.model}) thinks that these {_CLAIMS[self.relation]}."

    @property
    def relation(self) -> Relation:
        return self.verdict.relation or Relation.COMPATIBLE


def ask_about(home: Path, roots: Sequence[Path], user_home: Path | None, run: Run) -> Outcome:
    """The person must have agreed. Repos share the calls, the least asked first, or a large one would take them all."""
    outcome = Outcome()
    try:
        for done, root in enumerate(sorted(roots, key=lambda root: len(kept.load(home, root)))):
            if not run.calls_left or run.stop.is_set():
                break
            subject, share = open_for_comparing(root, user_home), ceil(run.calls_left / (len(roots) - done))
            outcome.tallies[root] = tally = Tally()
            _make_calls(home, root, [*islice(_calls_for(home, subject, run.model.choice, tally), share)], run, tally)
        run.conclude()
    except (ArchivistError, OSError) as error:
        outcome.problem = str(machine_fault(error) or error)
    return outcome


def _make_calls(home: Path, root: Path, calls: Sequence[Sequence[Pair]], run: Run, tally: Tally) -> None:
    """Verdicts are kept call by call, so a failure loses none."""
    label = run.model.choice.label
    for number, pairs in enumerate(calls, 1):
        run.tell(f"Asking {label} about {counted(len(pairs), 'pair')} in {root.name} ({number} of {len(calls)})")
        answers = run.ask(question_about(pairs))
        verdicts = {pair.id: verdict_from(answer, pair, label) for pair, answer in zip(pairs, answers, strict=True)}
        kept.keep(home, root, verdicts)
        judged = sum(verdict.relation is not None for verdict in verdicts.values())
        tally.judged += judged
        tally.dropped += len(pairs) - judged
        tally.waiting -= len(pairs)
        run.weigh(was_of_use=judged > 0)


def _calls_for(home: Path, subject: Subject, choice: Choice, tally: Tally) -> Iterator[list[Pair]]:
    """The likeliest first. Those whose answers were dropped come last, or they would hold up the rest for good."""
    root = subject.memory.root
    verdicts, pairs = kept.load(home, root), judging.open_pairs(subject)
    private = private_among(root, (side.path for pair in pairs for side in (pair.a, pair.b)))

    def is_private(pair: Pair) -> bool:
        return pair.a.path in private or pair.b.path in private

    fresh, again = list[Pair](), list[Pair]()
    for pair in pairs:
        earlier = verdicts.get(pair.id)
        # One model's "compatible" does not bind another, which may be the better reader.
        is_own = earlier is not None and earlier.model == choice.label
        if earlier and (earlier.is_a_find or (is_own and earlier.relation)):
            tally.known += 1
        elif is_private(pair) and not choice.with_private:
            tally.private += 1
        elif size_of(item_of(pair)) > MATERIAL_TOKENS:
            tally.too_long += 1
        else:
            (again if is_own else fresh).append(pair)
    turns = {pair_id: turn for turn, pair_id in enumerate(verdicts)}
    tally.waiting = len(fresh) + len(again)
    # Private pairs get calls of their own, or a reason for a shared pair could quote them, and end up in a commit.
    for group in (fresh, sorted(again, key=lambda pair: turns[pair.id])):
        yield from in_calls([*filterfalse(is_private, group)], item_of)
        yield from in_calls([*filter(is_private, group)], item_of)


def hints_for(home: Path, root: Path, get_subject: Callable[[], Subject]) -> list[Hint]:
    """Those whose entries are as they were, and that nobody has dealt with."""
    finds = {key: one for key, one in kept.load(home, root).items() if one.is_a_find and not one.is_closed}
    if not finds:
        return []
    subject, settled = get_subject(), judging.judged_pairs(root)
    pairs = ((find_pair(subject, key), verdict) for key, verdict in finds.items() if key not in settled)
    return [Hint(pair, verdict) for pair, verdict in pairs if pair]


def hint_named(pair_id: str, hints: Sequence[Hint]) -> Hint:
    if found := next((hint for hint in hints if hint.pair.id == pair_id), None):
        return found
    raise NotFoundError("There is no such hint. It may have been dealt with, or an entry has changed since.")


def propose(home: Path, subject: Subject, hints: Sequence[Hint]) -> Judgement:
    """One that can have no safe proposal stays a hint."""
    judgement = judging.propose_guesses(subject, [*map(_as_guess, hints)])
    proposed = {each.verdict.pair for each in judgement.judged if each.fate is Fate.PROPOSED}
    close(home, subject.memory.root, [hint for hint in hints if hint.pair.id in proposed])
    return judgement


def _as_guess(hint: Hint) -> PairVerdict:
    """A duplicate keeps the fuller of the two texts, so that no word of the model's can reach memory."""
    fuller = max(hint.pair.a.entry.text, hint.pair.b.entry.text, key=len)
    text = fuller if hint.relation is Relation.DUPLICATE else ""
    return PairVerdict(hint.pair.id, hint.relation, text, hint.verdict.reason, hint.verdict.model)


def close(home: Path, root: Path, hints: Sequence[Hint]) -> None:
    if hints:
        kept.keep(home, root, {hint.pair.id: hint.verdict.model_copy(update={"is_closed": True}) for hint in hints})
