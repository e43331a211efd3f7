"""Looking at what unifying would do, and the batch that does it."""

from dataclasses import replace
from pathlib import Path

from archivist.features.unify.planning import Unification, plan_unification
from archivist.review import queue
from archivist.review.draft import Item
from archivist.review.session import open_ledger
from archivist.store.changes import Status


def look(root: Path, source: str) -> Unification:
    """Less the questions that a person has closed by keeping both."""
    found = plan_unification(root, source)
    with open_ledger(root) as ledger:
        asked = (one for one in found.questions if not (one.draft and queue.twins(ledger, one.draft, Status.REJECTED)))
        return replace(found, questions=tuple(asked))


def batch_of(unification: Unification) -> list[Item]:
    """The plan first, and then each question that a choice can settle."""
    drafts = filter(None, (unification.plan, *(one.draft for one in unification.questions)))
    return [Item(number, (draft,)) for number, draft in enumerate(drafts, 1)]
