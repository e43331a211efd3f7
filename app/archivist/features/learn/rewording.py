"""`learn --ask-model`. A lesson that the model does not improve keeps the person's own words."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from archivist.base.errors import ArchivistError
from archivist.compare.display import counted
from archivist.features.learn.lessons import Lesson
from archivist.features.model.connecting import Run
from archivist.features.model.consent import Topic
from archivist.features.model.lessons import Said, word
from archivist.features.model.terminal import start_run
from archivist.review.decisions import BY_MODEL
from archivist.ui.terminal.output import tell, warn


def by_model(root: Path) -> Callable[[list[Lesson]], list[Lesson]]:
    """It gets the person's agreement now, so that no question comes in the middle of the run."""
    try:
        return partial(_reword, start_run([root], Topic.LESSONS))
    except ArchivistError as error:
        _warn_of(error)
        return list


def _reword(run: Run, lessons: list[Lesson]) -> list[Lesson]:
    # A lesson about a command rests on its output, which is not sent.
    sayings = {lesson: Said(lesson.rule, _quote_behind(lesson)) for lesson in lessons if not lesson.is_command}
    found, label = word(run, list(sayings.values())), run.model.choice.label
    better = {lesson: found.better[said] for lesson, said in sayings.items() if said in found.better}
    worded = [
        lesson.reworded(better[lesson], f"{BY_MODEL}wording ({label}). {lesson.reason}") if lesson in better else lesson
        for lesson in lessons
    ]
    if found.problem:
        _warn_of(found.problem)
    elif sayings:
        dropped = f" Dropped {counted(found.dropped, 'wording')} that strayed from your words." if found.dropped else ""
        changed = sum(new is not old for new, old in zip(worded, lessons, strict=True))
        tell(f"Your model ({label}) reworded {changed} of {counted(len(sayings), 'lesson')}.{dropped}")
    return worded


def _quote_behind(lesson: Lesson) -> str:
    words = set(lesson.rule.casefold().split())
    return max((quote.text for quote in lesson.shown), key=lambda text: len(words & set(text.casefold().split())))


def _warn_of(error: ArchivistError) -> None:
    warn(f"{error} Lessons keep your own words.")
