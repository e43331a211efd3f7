"""From what was said in many chats to lessons, each one rule, the best first."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from archivist.chats.events import Prompt
from archivist.chats.records import digest
from archivist.chats.teachings import teachings_in
from archivist.chats.teachings.alike import group_alike
from archivist.compare.claims.index import ClaimIndex
from archivist.compare.claims.reading import read_statement
from archivist.compare.conflicts import judge_readings
from archivist.compare.display import counted
from archivist.compare.gist import gist_of
from archivist.compare.secrets import MASK, mask
from archivist.compare.statement import Statement
from archivist.features.learn.quotes import Quote
from archivist.features.learn.wording import as_entry

_LONGEST_QUOTE = 600
_LONGEST_RETYPED = 1000
_OPENING = 60
_SHOWN_QUOTES = 5
_VARIANT_TERMS = 4
_MOST_COMPARED = 100  # Of the lessons that have one term.


@dataclass(frozen=True)
class Saying:
    """One teaching, on one occasion."""

    rule: str
    quote: Quote
    is_standing: bool
    is_repeat: bool
    prompt: str  # Equal for the copies of a prompt that a resumed chat starts with.
    is_plain: bool


@dataclass(frozen=True)
class Lesson:
    rule: str
    reason: str  # It goes wherever the proposal goes, so it quotes nothing.
    quotes: tuple[Quote, ...]  # The latest first.
    wordings: tuple[str, ...] = ()  # The person's own, the best first, by which it is known again.
    is_standing: bool = True
    is_repeat: bool = False
    commands: tuple[str, ...] = ()  # Of a lesson about a command: the one that failed, and the one that worked.
    is_plain: bool = True

    def reworded(self, rule: str, reason: str) -> "Lesson":
        """It is still known by the person's own words. A wording that is no entry changes nothing."""
        entry = as_entry(rule)
        return replace(self, rule=entry, reason=reason, wordings=tuple(self.texts)) if entry else self

    @property
    def is_command(self) -> bool:
        return bool(self.commands)

    @property
    def texts(self) -> list[str]:
        return list(dict.fromkeys((self.rule, *self.wordings)))

    @property
    def chats(self) -> int:
        return len({quote.chat for quote in self.quotes})

    @property
    def agents(self) -> list[str]:
        """The one that was told most often first."""
        return [agent for agent, _ in Counter(quote.agent for quote in self.quotes).most_common()]

    @property
    def shown(self) -> list[Quote]:
        """The latest few, from as many chats as there are."""
        of_chats = set({quote.chat: quote for quote in reversed(self.quotes)}.values())
        chosen = set(sorted(self.quotes, key=lambda quote: quote not in of_chats)[:_SHOWN_QUOTES])
        return [quote for quote in dict.fromkeys(self.quotes) if quote in chosen]

    @property
    def last_said(self) -> str:
        return self.quotes[0].at

    @property
    def is_worth_proposing(self) -> bool:
        return self.is_standing or self.chats > 1


def sayings_in(whole: Quote, prompt: Prompt) -> list[Saying]:
    """Less any that holds a secret. The prompt is masked whole, since the cue for one may be in another sentence."""
    teachings = teachings_in(whole.text, after_a_stop=bool(prompt.follows))
    if teachings and (masked := mask(whole.text)) != whole.text:
        teachings = teachings_in(masked, after_a_stop=bool(prompt.follows))
    occasion = _occasion(whole, prompt) if teachings else ""
    sayings = []
    for teaching in teachings:
        quote = mask(" ".join(teaching.quote.split()))
        if MASK.strip("[]") not in quote and (rule := as_entry(teaching.rule)):
            said = replace(whole, text=quote[:_LONGEST_QUOTE])
            sayings.append(Saying(rule, said, teaching.is_standing, teaching.is_repeat, occasion, teaching.is_plain))
    return sayings


def _occasion(whole: Quote, prompt: Prompt) -> str:
    """A long prompt that comes again was pasted again, and a task that starts alike on one day was tried again."""
    if len(whole.text) > _LONGEST_RETYPED:
        return digest(whole.text)
    return digest(whole.day, whole.text[:_OPENING]) if len(whole.text) > 2 * _OPENING else prompt.key


def lessons_of(sayings: Iterable[Saying]) -> list[Lesson]:
    occasions: dict[tuple[str, str], Saying] = {}
    for saying in sorted(sayings, key=lambda saying: (saying.quote.at, saying.quote.chat)):
        occasions.setdefault((saying.prompt, saying.rule), saying)
    by_rule: dict[str, list[Saying]] = {}
    for saying in occasions.values():
        by_rule.setdefault(saying.rule, []).append(saying)
    rules = list(by_rule)
    return [_lesson([saying for at in group for saying in by_rule[rules[at]]]) for group in group_alike(rules)]


def _lesson(sayings: Sequence[Saying]) -> Lesson:
    latest = sorted(sayings, key=lambda saying: saying.quote.at, reverse=True)
    counts = Counter(saying.rule for saying in latest)
    # What was said as a rule, and calmly, reads best in a file.
    best = max(latest, key=lambda saying: (saying.is_standing, counts[saying.rule], not saying.is_repeat))
    quotes = tuple(saying.quote for saying in latest)
    chats = counted(len({quote.chat for quote in quotes}), "chat")
    agents = " and ".join(sorted({quote.agent_name for quote in quotes}))
    wordings = tuple(dict.fromkeys((best.rule, *(rule for rule, _ in counts.most_common()))))
    is_repeat = any(saying.is_repeat for saying in latest)
    reason, is_plain = f"Said in {chats} with {agents}", any(saying.is_plain for saying in latest)
    return Lesson(best.rule, reason, quotes, wordings, best.is_standing, is_repeat, is_plain=is_plain)


def ranked(lessons: Iterable[Lesson]) -> list[Lesson]:
    """What the person said in several chats comes before all else."""
    return sorted(
        lessons,
        key=lambda one: (
            *(one.chats > 1, not one.is_command, one.chats),
            *(one.is_repeat, len(one.quotes), one.is_plain, one.last_said),
        ),
        reverse=True,
    )


def said_once_among(best_first: Sequence[Lesson]) -> set[Lesson]:
    """Nothing shows that they outlive their task. In one chat, a variant of a better lesson counts as said once too."""
    having: dict[str, list[int]] = defaultdict(list)
    said_once = set()
    for at, lesson in enumerate(best_first):
        terms = gist_of(lesson.rule).terms
        shared = Counter(other for term in terms for other in having[term][:_MOST_COMPARED])
        is_variant = max(shared.values(), default=0) >= max(_VARIANT_TERMS, len(terms) / 2)
        is_said_again = len(lesson.quotes) > 1 or (lesson.is_repeat and lesson.is_plain)
        if lesson.chats == 1 and not lesson.is_command and (is_variant or not is_said_again):
            said_once.add(lesson)
        for term in terms:
            having[term].append(at)
    return said_once


def still_meant(lessons: Sequence[Lesson]) -> list[Lesson]:
    """Less those that the person has since contradicted."""
    readings = [read_statement(Statement(lesson.rule)) for lesson in lessons]
    index = ClaimIndex(readings)

    def is_overruled(at: int) -> bool:
        rivals = (other for other in index.rivals(readings[at])[0] if not lessons[other].is_command)
        later = (other for other in rivals if lessons[other].last_said > lessons[at].last_said)
        return any((clash := judge_readings(readings[at], readings[other])) and clash.is_certain for other in later)

    return [lesson for at, lesson in enumerate(lessons) if not is_overruled(at)]
