"""Whether two entries that say the same are one rule twice, given what each is and where it stands."""

import re
from dataclasses import replace

from archivist.audit.repeats.copies import PREAMBLE
from archivist.audit.repeats.index import Candidate
from archivist.compare.duplicates import Likeness, Repeat, judge_gists
from archivist.compare.setting import introduction, topic_of
from archivist.compare.words import word_class
from archivist.memory.document import EntryKind

_INSISTS = re.compile(
    r"\b(?:must|should|always|never|don['’]t|do not|avoid|prefer)\b|必须|必須|禁止|不要|不得|一律|应该|應該",
    re.IGNORECASE,
)
_LINK = re.compile(r"\]\(|<a\s|://|\.md[cx]?\b|(?<![\w`])@[\w.~/-]+\.\w")
_LISTED_COMMAND = re.compile(r"[^`]+:[* ]+`[^`]+`\.?")
_EXAMPLES = re.compile(r"\b(?:examples?|samples?)\b|示例|範例", re.IGNORECASE)
_THIRD_PERSON = re.compile(r"[A-Za-z]+[a-rt-z]s ")  # "Applies to" describes.
_CHECKBOX = re.compile(r"\[[ xX]\] ")
_TELLING_TERMS = 4  # Fewer can recur by chance, or as a line of a template.


def match(a: Candidate, b: Candidate) -> Repeat | None:
    repeat = judge_gists(a.statement, b.statement, a.gist, b.gist)
    if repeat is None:
        return None
    if _are_neighbours(a, b):
        # A procedure may well do one thing twice.
        if _is_example(a) or (is_step(a) and is_step(b) and not _insists(a)):
            return None
        return repeat if any(one.passage.entry.kind is EntryKind.ITEM or is_rule(one) for one in (a, b)) else None
    if _recurs_freely(a) or _recurs_freely(b):
        return None
    terms = min(len(a.keys), len(b.keys))
    is_order = gives_order(a) or gives_order(b)
    if are_under_two_topics(a, b):
        # The same words may each be about their own, and only a person can tell.
        return replace(repeat, is_sure=False) if is_order and terms >= 2 and not _are_parallel(a, b) else None
    if not is_order and terms < (_TELLING_TERMS if repeat.likeness is Likeness.COVERED else 2):
        return None
    is_sure = is_rule(a) and is_rule(b) and (is_order or repeat.likeness is Likeness.EXACT)
    is_in_passing = any(is_step(one) or leads_in(one) for one in (a, b)) and repeat.likeness is not Likeness.EXACT
    # A tool puts its block in each file that it is pointed at.
    is_installed = a.path != b.path and a.passage.entry.protection and b.passage.entry.protection
    return repeat if is_sure and not (is_in_passing or is_installed) else replace(repeat, is_sure=False)


def is_rule(candidate: Candidate) -> bool:
    """An order, or a bullet that is a whole sentence, as "Fares are whole cents." is."""
    entry = candidate.passage.entry
    is_sentence = entry.kind is EntryKind.ITEM and entry.text.endswith((".", "。")) and not candidate.gist.label
    return gives_order(candidate) or (is_sentence and not _recurs_freely(candidate))


def gives_order(candidate: Candidate) -> bool:
    verbs = word_class("commands") | word_class("ordering")
    opens_with_verb = any(clause.words[0] in verbs for clause in candidate.gist.rules[:1])
    opens_with_verb &= not _THIRD_PERSON.match(candidate.statement.text)
    return (_insists(candidate) or candidate.gist.is_ban or opens_with_verb) and not _recurs_freely(candidate)


def _insists(candidate: Candidate) -> bool:
    return bool(_INSISTS.search(candidate.statement.text))


def _recurs_freely(candidate: Candidate) -> bool:
    """Examples, checklists and boilerplate belong wherever they stand. So do pointers and steps that do not insist."""
    text = candidate.statement.text
    if _is_example(candidate) or _CHECKBOX.match(text) or PREAMBLE.match(candidate.gist.plain):
        return True
    is_pointer = _LINK.search(text) or _LISTED_COMMAND.fullmatch(text)
    return bool(is_pointer or is_step(candidate) or leads_in(candidate)) and not _insists(candidate)


def _is_example(candidate: Candidate) -> bool:
    statement = candidate.statement
    labels = (*statement.headings[-1:], introduction(statement), *statement.parents)
    return any(map(_EXAMPLES.search, labels))


def are_under_two_topics(a: Candidate, b: Candidate) -> bool:
    """Any paragraph above a list can be what the list is about, if the other list has one of its own."""
    one, other = a.statement.lead_in, b.statement.lead_in
    return (narrows(a, b) and narrows(b, a)) or bool(one and other and one != other)


def narrows(a: Candidate, b: Candidate) -> bool:
    """Whether `a` stands under a topic that neither `b` nor the words around it mention."""
    return bool(topic_of(a.statement) - topic_of(b.statement) - b.gist.terms)


def is_step(candidate: Candidate) -> bool:
    return candidate.passage.entry.kind is EntryKind.ITEM and candidate.passage.entry.marker[:1].isdigit()


def leads_in(candidate: Candidate) -> bool:
    """Whether it is a paragraph that the next block, a list, table or piece of code, depends on."""
    passage = candidate.passage
    if passage.is_proposed or passage.entry.kind is not EntryKind.PARAGRAPH:
        return False
    document = passage.document
    count = document.entries_through(passage.entry.end_line)
    following = document.entries[count] if count < len(document.entries) else None
    return bool(following and following.kind is not EntryKind.PARAGRAPH and following.heading is passage.entry.heading)


def _are_neighbours(a: Candidate, b: Candidate) -> bool:
    one, other = a.statement, b.statement
    is_same_place = (one.headings, one.parents) == (other.headings, other.parents) and a.path == b.path
    return is_same_place and introduction(one) == introduction(other) and not are_under_two_topics(a, b)


def _are_parallel(a: Candidate, b: Candidate) -> bool:
    """Sections cut to one pattern, such as "Billing > Tests" and "Search > Tests", or with the same lead-in."""
    one, other = a.statement.headings, b.statement.headings
    is_same_part = len(one) == len(other) and one[-1:] == other[-1:] and one[:-1] != other[:-1]
    return is_same_part or introduction(a.statement) == introduction(b.statement) != ""
