"""From one prompt to its teachings: the clauses that tell the agent what to do, and make sense without the chat."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from archivist.chats.teachings.clauses import Clause, clauses_of, folded, form_of
from archivist.chats.teachings.language import Form, Language, Marker, is_chinese, is_japanese, language_of
from archivist.chats.teachings.strength import Strength, strength_of
from archivist.chats.teachings.typed import typed_sentences

_LONGEST_RULE = 240
_LONGEST_REMARK = 180  # In bytes, which weighs Chinese fairly. A longer prompt sets out a task.
_GENERAL = frozenset({Marker.REPEAT, Marker.LASTING})


class Teaching(NamedTuple):
    quote: str  # As typed, so it may hold a secret.
    rule: str  # One line for a memory file.
    is_standing: bool  # Said to hold beyond this task. Otherwise it counts only if said in several chats.
    is_repeat: bool  # The person says that they have said it before.
    sounds_lasting: bool  # Enough to remind an agent, which knows the chat. True of all that are standing.
    is_plain: bool  # Standing, and beyond much doubt.


class _Sentence(NamedTuple):
    text: str
    language: Language
    clauses: Sequence[Clause]

    @property
    def markers(self) -> set[Marker]:
        return {marker for clause in self.clauses for marker in clause.markers}

    @property
    def is_bare(self) -> bool:
        """Whether it is only markers, as "I told you twice." is, which then bear on its neighbour."""
        return not any(clause.text for clause in self.clauses)


def teachings_in(prompt: str, *, after_a_stop: bool = False) -> list[Teaching]:
    """To interrupt the agent, or to refuse what it asked to do, is as good as to open with "no"."""
    return list({teaching.rule: teaching for teaching in _teachings(_read(prompt), after_a_stop)}.values())


def is_correction(prompt: str) -> bool:
    """Whether the person corrects how the agent works or lays down a rule, even one that needs the chat."""
    sentences = _read(prompt)
    return any(map(_is_rebuke, sentences)) or any(teaching.sounds_lasting for teaching in _teachings(sentences))


def _read(prompt: str) -> list[_Sentence]:
    languages = [(text, language_of(text)) for text in typed_sentences(prompt) if not is_japanese(text)]
    return [_Sentence(text, language, clauses_of(text, language)) for text, language in languages]


def _is_rebuke(sentence: _Sentence) -> bool:
    return _finds_fault(sentence) or (not _GENERAL.isdisjoint(sentence.markers) and not _is_question(sentence))


def _finds_fault(sentence: _Sentence) -> bool:
    return any(sentence.language.rebuke.search(clause.folded) for clause in sentence.clauses)


def _objects(sentence: _Sentence, is_remark: bool) -> bool:
    """Whether it makes a correction of the next. In a long task, "again, …" stresses only its own point."""
    return _is_rebuke(sentence) if is_remark or sentence.is_bare else _finds_fault(sentence)


def _is_question(sentence: _Sentence) -> bool:
    """Not so "how many times must I tell you to…?" or "can you please always…?"."""
    if not sentence.text.endswith(("?", "？")):
        return False
    first = next((clause for clause in sentence.clauses if clause.text), None)
    asks = any(sentence.language.question.search(clause.folded) for clause in sentence.clauses)
    return first is not None and (asks or sentence.markers.isdisjoint({*_GENERAL, Marker.REQUEST}))


def _teachings(sentences: Sequence[_Sentence], after_a_stop: bool = False) -> Iterator[Teaching]:
    is_remark = sum(len(sentence.text.encode(errors="replace")) for sentence in sentences) <= _LONGEST_REMARK
    announced: set[Marker] = set()  # "From now on:" bears on all that follows.
    for index, sentence in enumerate(sentences):
        if sentence.is_bare and sentence.text.endswith((":", "：")):
            announced = sentence.markers
        if _is_question(sentence):
            continue
        near = [one for one in sentences[max(index - 1, 0) : index + 2] if one is sentence or one.is_bare]
        beside = announced.union(*(one.markers for one in near if one is not sentence))
        if _objects(sentences[index - 1], is_remark) if index else after_a_stop:
            beside.add(Marker.OBJECTION)
        quote = " ".join(one.text for one in near)
        for rule, markers, strength in _rules(sentence, beside, is_remark):
            is_plain, sounds_lasting = strength is Strength.PLAIN, strength is not Strength.IF_RECURRING
            is_standing = is_plain or strength is Strength.STANDING
            yield Teaching(quote, rule, is_standing, Marker.REPEAT in markers, sounds_lasting, is_plain)


def _rules(sentence: _Sentence, beside: set[Marker], is_remark: bool) -> Iterator[tuple[str, set[Marker], Strength]]:
    clauses, language = sentence.clauses, sentence.language
    if _is_for_now(clauses, language):
        return
    done = 0
    for at, clause in enumerate(clauses):
        if at < done or not clause.text or (at and _shares_a_subject(clauses[at - 1], clause)):
            continue
        start, end = _extent(clauses, at, done, language)
        markers = beside.union(*(part.markers for part in _with_bare_neighbours(clauses, start, end)))
        rule = clauses[start].text + "".join(map(_joined_on, clauses[start + 1 : end]))
        form = _form(clause, rule, markers, language)
        if form is None or not _stands_alone(rule, clauses[start : at + 1], language):
            continue
        if any(language.rebuke.search(part.folded) for part in clauses[:start]):
            markers.add(Marker.OBJECTION)
        is_the_point = Marker.OBJECTION in markers or (is_remark and not any(part.form for part in clauses[done:start]))
        if strength := strength_of(rule, form, markers, language, is_the_point):
            yield _as_a_line(rule, language), markers, strength
            done = end


def _joined_on(clause: Clause) -> str:
    """A comma takes the place of the "and" or "but" that it lost as a filler."""
    return (", " if clause.lead == " " and not is_chinese(clause.text) else clause.lead) + clause.text


def _form(clause: Clause, rule: str, markers: set[Marker], language: Language) -> Form | None:
    """That of the main clause, or of the whole rule if that is surer."""
    if clause.form is not None:
        return min(clause.form, form_of(folded(rule), language) or clause.form)
    # No list holds every verb, and after "from now on" an order is to be expected.
    return Form.ERRAND if Marker.LASTING in markers and language.any_order.match(clause.folded) else None


def _stands_alone(rule: str, opening: Sequence[Clause], language: Language) -> bool:
    """Whether it makes sense in a file. Its `opening` is its conditions and its main clause."""
    return not (
        len(rule) > _LONGEST_RULE
        or folded(rule).count("(") != folded(rule).count(")")
        or language.question.search(opening[-1].folded)
        or language.passing.search(folded(rule))
        or language.pronoun.search(opening[0].folded)
        or any(language.pointing.search(part.folded) for part in opening)
    )


def _shares_a_subject(before: Clause, clause: Clause) -> bool:
    """In "they load but never stop", the second part only looks like an order."""
    is_joined = clause.lead == " " and clause.markers == {Marker.FILLER} and not is_chinese(clause.text)
    return is_joined and len(before.text.split()) > 2 and before.form in (None, Form.STATEMENT)


def _extent(clauses: Sequence[Clause], at: int, earliest: int, language: Language) -> tuple[int, int]:
    """The clauses that make one rule with this one: its conditions, and what goes on from it."""
    start, end = at, at + 1
    while start > earliest and language.condition.match(clauses[start - 1].folded):
        start -= 1
    while end < len(clauses) and language.sequel.match(clauses[end].folded):
        if language.pointing.search(clauses[end].folded) or language.question.search(clauses[end].folded):
            break
        end += 1
    return start, end


def _with_bare_neighbours(clauses: Sequence[Clause], start: int, end: int) -> Sequence[Clause]:
    """Markers between two clauses belong to the later one."""
    while start and not clauses[start - 1].text:
        start -= 1
    return clauses[start:end] if any(clause.text for clause in clauses[end:]) else clauses[start:]


def _is_for_now(clauses: Sequence[Clause], language: Language) -> bool:
    """A clause such as "for now" or "just this once" limits its whole sentence."""
    return any(clause.form is None and language.passing.search(clause.folded) for clause in clauses)


def _as_a_line(rule: str, language: Language) -> str:
    if rule.count('"') == 1:
        rule = rule.strip('"')
    rule = re.sub(r"(?i)^not to ", "Don't ", rule)
    rule = re.sub(
        r"(?i)^(?:you (?=always|never|don't|do not)|(?:remember|make sure|be sure|don't forget) to )", "", rule
    )
    rule = re.sub(r"(?i)(?<!ever) again$", "", rule)
    if is_chinese(rule):
        return f"{rule}。"
    first = rule.split()[0]
    is_word = first.replace("'", "").isalpha() and first.islower() and not language.tool.match(first)
    return f"{rule[0].upper() if is_word else rule[0]}{rule[1:]}."
