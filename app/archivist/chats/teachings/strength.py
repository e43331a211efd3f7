"""How likely an order is to be meant for good.

The surer its form, the less its topic has to prove. "From now on" needs nothing more, while a plain ban must be about
how software is made, and then still has to come up in several chats.
"""

import re
from collections.abc import Set
from enum import Enum, auto
from typing import NamedTuple

from archivist.chats.teachings.clauses import folded
from archivist.chats.teachings.language import Form, Language, Marker, fold
from archivist.chats.teachings.typed import HIDDEN

_NAMED_PART = re.compile(
    r"\bthe [A-Z][a-z]+ (?:[A-Z][a-z]+|section|tab|view)\b"
)  # "The Recent Orders", of the product.


class Strength(Enum):
    PLAIN = auto()  # Standing, and beyond much doubt.
    STANDING = auto()
    LIKELY = auto()  # It sounds like a rule, but one task's details often sound the same. It too must recur.
    IF_RECURRING = auto()


class _Topic(NamedTuple):
    has_habit: bool
    has_tool: bool  # Or a habit.
    is_work: bool  # Or a tool.
    has_subject: bool  # Work, or something quoted.
    is_product: bool
    is_contrast: bool
    is_particular: bool


def strength_of(rule: str, form: Form, markers: Set[Marker], language: Language, is_the_point: bool) -> Strength | None:
    """None if it is no teaching. A rule `is_the_point` of its prompt unless it is a detail of some task."""
    if _is_leave_for_now(rule, form, markers, language):
        return None
    topic = _topic(rule, language)
    if _is_said_to_last(form, markers, topic, is_the_point):
        is_about_work = topic.has_tool if form is Form.STATEMENT else topic.has_subject
        is_standing = Marker.LASTING in markers or form is Form.ABSOLUTE or is_about_work
        return _standing(form, markers, topic) if is_standing else Strength.LIKELY
    if topic.is_product or form >= Form.ERRAND or form is Form.ABSOLUTE:
        return None
    if is_the_point and not topic.is_particular and _is_general(form, markers, topic):
        is_standing = topic.has_tool or form is Form.WEARY or bool(language.constancy.search(folded(rule)))
        return _standing(form, markers, topic) if is_standing else Strength.LIKELY
    if form is Form.CHOICE and not topic.is_contrast:
        return Strength.IF_RECURRING if topic.has_tool and not topic.is_particular else None
    return Strength.IF_RECURRING if topic.has_subject or (is_the_point and not topic.is_particular) else None


def _standing(form: Form, markers: Set[Marker], topic: _Topic) -> Strength:
    """People say "always", "remember" and "don't hardcode" of one task too, so those need more beside them."""
    is_absolute = form is Form.ABSOLUTE and (topic.is_contrast or topic.is_work)
    is_correction = form is Form.CHOICE and (topic.is_contrast or Marker.OBJECTION in markers)
    is_chosen = is_correction or form is Form.CUSTOM or Marker.REPEAT in markers
    is_plain = Marker.LASTING in markers or is_absolute or (topic.has_tool and is_chosen)
    return Strength.PLAIN if is_plain else Strength.STANDING


def _is_leave_for_now(rule: str, form: Form, markers: Set[Marker], language: Language) -> bool:
    """However often it is given, leave to pass a safeguard is no rule unless the person says that it is."""
    is_for_good = Marker.LASTING in markers or form <= Form.CUSTOM
    return not is_for_good and bool(language.waiver.match(fold(rule)))


def _is_said_to_last(form: Form, markers: Set[Marker], topic: _Topic, is_the_point: bool) -> bool:
    if Marker.LASTING in markers:
        is_doubtful = form is Form.STATEMENT or (form is Form.ERRAND and not is_the_point)
        return topic.is_work or not (topic.is_product or is_doubtful)
    if form is Form.ABSOLUTE:
        return topic.is_work or (is_the_point and not (topic.is_product or topic.is_particular))
    if topic.is_product and not (topic.is_work and form <= Form.BAN):
        return False
    is_stressed = Marker.REPEAT in markers or Marker.LOCAL in markers
    if form >= Form.ERRAND:
        is_about_work = topic.has_tool or (topic.is_work and is_the_point)
        return is_stressed and form is not Form.ERRAND and is_about_work and not topic.is_particular
    is_placed = Marker.PLACE in markers and not topic.is_particular
    return (is_stressed or is_placed) and (topic.has_subject or (is_the_point and form <= Form.BAN))


def _is_general(form: Form, markers: Set[Marker], topic: _Topic) -> bool:
    """Whether it sounds like a rule, though nothing says that it is to last."""
    if form is Form.CHOICE:
        return sum((topic.has_tool, topic.is_contrast, Marker.OBJECTION in markers)) >= 2
    if form is Form.BAN:
        return topic.has_habit
    return form <= Form.WEARY and (topic.is_work or (form is Form.CUSTOM and topic.is_contrast))


def _topic(rule: str, language: Language) -> _Topic:
    plain, with_code = folded(rule), fold(rule).replace("`", "")
    has_habit = bool(language.habit.search(with_code))
    has_tool = has_habit or bool(language.tool.search(with_code))
    names_a_part = bool(_NAMED_PART.search(rule))
    is_work = has_tool or (bool(language.work.search(plain)) and not names_a_part)
    is_product = names_a_part or bool(language.product.search(plain))
    found = (bool(pattern.search(plain)) for pattern in (language.contrast, language.particular))
    return _Topic(has_habit, has_tool, is_work, is_work or HIDDEN in plain, is_product, *found)
