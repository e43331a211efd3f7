"""A command that kept failing, and what worked in its place."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

from archivist.base.json_types import Json
from archivist.compare.display import counted
from archivist.features.learn.runs.outcomes import Outcome
from archivist.features.learn.runs.shapes import RUNNERS, Shape
from archivist.features.learn.runs.summary import REACH, Use, chats_in

_LEAST_FAILURES = 2
_REACH_SECONDS = 15 * 60
_PURPOSES = (
    {"test", "tests", "pytest", "unittest", "vitest", "jest", "mocha", "rspec"},
    {"lint", "eslint", "biome", "oxlint", "ruff", "flake8", "clippy"},
    {"typecheck", "types", "type", "tsc", "mypy", "pyright"},
    {"format", "fmt", "prettier", "black", "gofmt"},
    {"build", "compile"},
    {"dev", "start", "serve"},
    {"rg", "grep"},
    {"fd", "find"},
)
# A way round a safeguard is not for memory, however well it worked.
_BYPASS = re.compile(r"sudo|force|no-verify|insecure|break-system|ignore|skip|unsafe|no-sandbox|passWithNo|--help")
_CAUSES = {
    Outcome.NO_PROGRAM: ", as the program was not found",
    Outcome.NO_TASK: ", as there was no such task",
    Outcome.UNFIT: ", as something that it needs was missing",
}


@dataclass(frozen=True)
class Lesson:
    text: str
    failed: str
    worked: str
    cause: Outcome
    chats: int
    times: tuple[int, ...]  # Of the failures, the latest first.

    @property
    def reason(self) -> str:
        often = f"{counted(len(self.times), 'time')} in {counted(self.chats, 'chat')}"
        worked = f"`{self.worked}` worked in its place" if self.worked else "Commands worked without it"
        return f"`{self.failed}` failed {often}{_CAUSES.get(self.cause, '')}. {worked}."


class _Swap(NamedTuple):
    failed: str
    folder: str | None  # Where it failed, unless that is beside the point.
    worked: str
    option: str = ""  # If the two differ only in this.


def lessons(summaries: Iterable[Json], since: float = 0) -> list[Lesson]:
    """The best first, and one for each command that failed."""
    swaps: Counter[_Swap] = Counter()
    by_word: dict[str, list[tuple[int, Use]]] = defaultdict(list)
    for chat, uses in enumerate(chats_in(summaries)):
        uses = [use for use in uses if use.at >= since]
        swaps.update(swap for swap, _ in dict.fromkeys(_swaps_in(uses)))
        for use in uses:
            by_word[use.shape.head.partition(" ")[0]].append((chat, use))
    found: dict[tuple[str, str | None], Lesson] = {}
    for swap, count in swaps.most_common():
        # An option may have been added by chance, while something else was mended.
        is_sure = count > 1 or not swap.option
        if is_sure and (lesson := _lesson(swap, by_word[swap.failed.partition(" ")[0]])):
            found.setdefault((swap.failed, swap.folder), lesson)
    return sorted(found.values(), key=lambda lesson: (-lesson.chats, -len(lesson.times), lesson.text))


def _swaps_in(uses: Sequence[Use]) -> Iterator[tuple[_Swap, str]]:
    """Each with the key of the use that worked, which may follow several failures."""
    for index, failed in enumerate(uses):
        if not failed.outcome.is_failure:
            continue
        for use in uses[index + 1 : index + 1 + REACH]:
            if use.outcome is not Outcome.WORKED or use.at - failed.at > _REACH_SECONDS:
                continue
            if swap := _swap(failed, use):
                if not _BYPASS.search(swap.worked) and _is_showable(swap):
                    yield swap, use.key
                break


def _swap(failed: Use, worked: Use) -> _Swap | None:
    old, new = failed.shape, worked.shape
    if failed.outcome is Outcome.NO_PROGRAM and old.job == new.job and old.head != new.head:
        before, after = (old.head, new.head) if old.program in RUNNERS else _without_common_end(old.head, new.head)
        return _Swap(before, None, after)
    if (old.head.replace(" run ", " "), failed.folder) == (new.head.replace(" run ", " "), worked.folder):
        added = [option for option in new.options.split() if option not in old.options.split()]
        is_needed = len(added) == 1 and added[0].startswith("--") and old.names == new.names and new.is_whole
        return _Swap(old.head, failed.folder, f"{new.head} {added[0]}", added[0]) if is_needed else None
    if failed.outcome is Outcome.FAILED:
        is_stand_in = (old.job, old.rest, failed.folder) == (new.job, new.rest, worked.folder)
    elif failed.outcome is Outcome.UNFIT:
        is_stand_in = old.job == new.job and (old.head != new.head or old.rest == new.rest)
    else:
        is_stand_in = old.job == new.job or (failed.folder == worked.folder and _share_a_purpose(old, new))
    # An agent that forgot its own `cd` teaches nothing.
    if not is_stand_in or failed.folder not in ("", worked.folder):
        return None
    move = f"cd {worked.folder} && " if worked.folder != failed.folder else ""
    return _Swap(old.head, failed.folder, move + new.head)


def _without_common_end(old: str, new: str) -> tuple[str, str]:
    """From `python -m build` and `python3 -m build`, the lesson is about `python`."""
    before, after = old.split(), new.split()
    pairs = zip(reversed(before[1:]), reversed(after), strict=False)
    common = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
    return " ".join(before[: len(before) - common]), " ".join(after[: len(after) - common])


def _share_a_purpose(old: Shape, new: Shape) -> bool:
    before, after = (re.findall(r"[a-z\d]+", shape.job) for shape in (old, new))
    if new.program in ("git", "gh"):
        return False
    purposes = [purpose for purpose in _PURPOSES if purpose.intersection(before)]
    is_renamed = old.program == new.program and (set(before) < set(after) or (purposes and after == ["check"]))
    return bool(is_renamed) or any(purpose.intersection(after) for purpose in purposes)


def _is_showable(swap: _Swap) -> bool:
    """Nothing in it was hidden or masked, and nothing could end its code span."""
    return bool(re.fullmatch(r"[\w :.@/+=&-]+", f"{swap.failed} {swap.worked} {swap.folder}"))


def _lesson(swap: _Swap, candidates: Iterable[tuple[int, Use]]) -> Lesson | None:
    tried = [(chat, use) for chat, use in candidates if _is_the_failing_form(swap, use)]
    failures = [(chat, use) for chat, use in tried if use.outcome.is_failure]
    times = sorted((use.at for _, use in failures), reverse=True)
    if len(times) < _LEAST_FAILURES:
        return None
    # If it has run since it first failed, then it was mended, or something else was wrong.
    if any(use.at >= times[-1] and use.outcome in (Outcome.WORKED, Outcome.REPORTED) for _, use in tried):
        return None
    cause = Counter(use.outcome for _, use in failures).most_common(1)[0][0]
    return Lesson(_worded(swap), swap.failed, swap.worked, cause, len({chat for chat, _ in failures}), tuple(times))


def _is_the_failing_form(swap: _Swap, use: Use) -> bool:
    if swap.folder is None:
        return f"{use.shape.head} ".startswith(f"{swap.failed} ")
    return (use.shape.head, use.folder) == (swap.failed, swap.folder) and swap.option not in use.shape.options.split()


def _worded(swap: _Swap) -> str:
    if not swap.worked:
        return f"Don't use `{swap.failed}`. Run the command without it."
    return f"{f'In `{swap.folder}/`, use' if swap.folder else 'Use'} `{swap.worked}` instead of `{swap.failed}`."
