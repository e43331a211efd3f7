"""One run of `learn`: read what is new, and queue the best of what nobody has proposed yet."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from archivist.audit.subject import open_for_comparing
from archivist.features.learn.evidence import ORIGIN
from archivist.features.learn.known import Proposed
from archivist.features.learn.lessons import Lesson, ranked, said_once_among, still_meant
from archivist.features.learn.placing import Places
from archivist.features.learn.reading import Progress, Reading, read_chats
from archivist.features.learn.repeats import Remembered, Repeat
from archivist.features.learn.sources import Sources
from archivist.features.learn.store import Store, open_store
from archivist.review import batches
from archivist.review.draft import Draft, Item
from archivist.review.local import user_home
from archivist.review.queue import Proposal
from archivist.review.session import lock_for_change, open_ledger

HANDFUL = 5


@dataclass(frozen=True)
class Request:
    since: datetime | None = None
    most: int = HANDFUL
    mirror: bool = True  # Whether the proposals become the current batch.
    reword: Callable[[list[Lesson]], list[Lesson]] = list  # Given those that are about to be proposed.
    with_said_once: bool = False


@dataclass(frozen=True)
class Learned:
    reading: Reading
    proposed: tuple[tuple[Proposal, Lesson], ...]
    more: int  # Lessons for later runs.
    said_once: int  # They wait for a run that asks for them.
    repeats: tuple[Repeat, ...]
    in_memory: int
    proposed_before: int
    store_problem: str


def learn(root: Path, sources: Sources, request: Request, progress: Progress) -> Learned:
    """It never sends the batch to a team's server."""
    with open_store(sources.state, root) as store:
        reading, lessons = read_chats(root, sources, store, request.since, progress)
        lessons = ranked(lessons)
        subject = open_for_comparing(root, user_home())
        memory = Remembered(subject, {agent for lesson in lessons for agent in lesson.agents})
        found = [(lesson, memory.saying(lesson)) for lesson in lessons]
        held = [(lesson, passages) for lesson, passages in found if passages]
        worthy = still_meant([lesson for lesson in lessons if lesson.is_worth_proposing])
        meant, said_once = set(worthy), set() if request.with_said_once else said_once_among(worthy)
        unheld = [lesson for lesson, passages in found if not passages and lesson in meant]
        with open_ledger(root) as ledger:
            earlier = Proposed(ledger, store.wordings())
        if request.since is None:
            _renew_quotes(store, earlier, unheld)
        new = [lesson for lesson in unheld if not earlier.covers(lesson)]
        wanted = [lesson for lesson in new if lesson not in said_once]
        chosen, places = request.reword(wanted[: request.most]), Places(subject)
        proposed = _propose(root, store, [(lesson, places.draft_for(lesson)) for lesson in chosen], request.mirror)
        repeats = (memory.repeat_of(lesson, passages) for lesson, passages in held if not lesson.is_command)
        return Learned(
            reading,
            proposed,
            more=len(wanted[request.most :]),
            said_once=len(new) - len(wanted),
            repeats=tuple(filter(None, repeats)),
            in_memory=len(held),
            proposed_before=len(unheld) - len(new),
            store_problem=store.problem,
        )


def _renew_quotes(store: Store, earlier: Proposed, lessons: Sequence[Lesson]) -> None:
    """A proposal that waits gains what was said since. One that is decided needs no quotes."""
    by_wording = {text: lesson for lesson in lessons for text in lesson.texts}
    stored, renewed = store.wordings(), []
    for text in earlier.waiting:
        wordings = tuple(stored.get(text) or [text])
        if lesson := next(filter(None, map(by_wording.get, wordings)), None):
            renewed.append(replace(lesson, rule=text, wordings=wordings))
    store.keep_lessons(renewed)
    store.drop_quotes(earlier.texts - earlier.waiting)


def _propose(
    root: Path, store: Store, chosen: Sequence[tuple[Lesson, Draft]], mirror: bool
) -> tuple[tuple[Proposal, Lesson], ...]:
    if not chosen:  # The repo gains no ledger, and keeps its current batch.
        return ()
    with lock_for_change(root) as ledger:
        earlier = Proposed(ledger, store.wordings())  # Another run may have come first.
        fresh = [(lesson, draft) for lesson, draft in chosen if not earlier.covers(lesson)]
        # The quotes first, so that no page shows a card without them.
        store.keep_lessons(replace(lesson, rule=draft.new) for lesson, draft in fresh)
        items = [Item(number, (draft,)) for number, (_, draft) in enumerate(fresh, 1)]
        proposals = batches.submit(ledger, items, ORIGIN, mirror) if items else []
    return tuple(zip(proposals, (lesson for lesson, _ in fresh), strict=True))
