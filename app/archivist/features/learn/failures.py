"""Lessons about commands, with the failures as their quotes."""

from collections import defaultdict
from collections.abc import Sequence

from archivist.base.json_types import Json
from archivist.chats.finding import Log
from archivist.features.learn.lessons import Lesson
from archivist.features.learn.quotes import Quote, time_of
from archivist.features.learn.runs.lessons import lessons
from archivist.features.learn.runs.summary import chats_in
from archivist.features.learn.wording import as_entry


def command_lessons(logs: Sequence[Log], summaries: Sequence[Json], since: float) -> list[Lesson]:
    failures = defaultdict(list)
    for log, uses in zip(logs, chats_in(summaries), strict=True):
        for use in (use for use in uses if use.outcome.is_failure):
            failures[use.at].append(Quote(use.shape.head, time_of(use.at), log.agent, log.chat))
    found = []
    for lesson in lessons(summaries, since):
        at_those_times = (quote for at in dict.fromkeys(lesson.times) for quote in failures[at])
        quotes = tuple(quote for quote in at_those_times if quote.text.startswith(lesson.failed))
        if quotes and (rule := as_entry(lesson.text)):
            found.append(Lesson(rule, lesson.reason.rstrip("."), quotes, commands=(lesson.failed, lesson.worked)))
    return found
