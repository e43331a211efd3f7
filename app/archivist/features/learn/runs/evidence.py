"""What the commands of past chats say of a file's entries: a ban that was broken, or a command that always fails."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from archivist.audit.passages import Passage, passages_of
from archivist.base.json_types import Json
from archivist.compare.display import counted
from archivist.features.learn.runs.orders import Order, bans_in, commands_given
from archivist.features.learn.runs.outcomes import Outcome
from archivist.features.learn.runs.summary import Use, chats_in
from archivist.memory.document import Document, Entry

_LEAST_FAILURES = 2


class Evidence(NamedTuple):
    line: int
    label: str
    message: str
    last: str  # The date of the latest run.


class _Seen(NamedTuple):
    chat: int
    use: Use


def evidence_on(
    document: Document, folder: str, summaries: Iterable[Json], written: Callable[[Entry], float]
) -> Iterator[Evidence]:
    """Only runs count that were in `folder`, which the file is about, and after the entry was `written`."""
    by_word: dict[str, list[_Seen]] = defaultdict(list)
    for chat, uses in enumerate(chats_in(summaries)):
        for use in uses:
            if not folder or f"{use.folder}/".startswith(f"{folder}/"):
                for word in {use.shape.program, use.shape.head.partition(" ")[0], *use.shape.options.split()}:
                    by_word[word].append(_Seen(chat, use))
    if not by_word:
        return
    passages = list(passages_of(document))
    given = {passage: list(commands_given(passage)) for passage in passages}
    allowed = [order for orders in given.values() for order in orders]

    def runs_of(order: Order, passage: Passage) -> list[_Seen]:
        candidates = by_word.get(order.text if " " not in order.text or not order.shape else order.shape.program, ())
        covered = [seen for seen in candidates if order.covers(seen.use.shape)]
        start = written(passage.entry) if covered else 0
        return [seen for seen in covered if seen.use.at >= start]

    for passage in passages:
        line = passage.entry.line
        for ban in bans_in(passage):
            # The file may itself ask for one use of what it bans in general.
            exceptions = [order for order in allowed if order.shape and ban.covers(order.shape) and " " in order.text]
            runs = [seen for seen in runs_of(ban, passage) if not any(one.covers(seen.use.shape) for one in exceptions)]
            if runs:
                verb = "ran" if ban.shape else "passed"
                yield Evidence(line, "Not followed", f"Agents {verb} `{ban.text}` {_often(runs)}.", _last(runs))
        for order in {order.text: order for order in given[passage]}.values():
            runs = [seen for seen in runs_of(order, passage) if seen.use.outcome is not Outcome.UNKNOWN]
            place = posixpath.normpath(posixpath.join(folder, order.folder))
            failures = [seen for seen in runs if (seen.use.folder or ".") == place and _is_same(order, seen.use)]
            if len(failures) >= _LEAST_FAILURES and all(seen.use.outcome.is_failure for seen in runs):
                message = f"`{order.text}` failed whenever agents ran it: {_often(failures)}."
                yield Evidence(line, "Fails", message, _last(failures))


def _is_same(order: Order, use: Use) -> bool:
    """With other arguments, a failure counts only if it came before they mattered."""
    never_started = use.outcome in (Outcome.NO_PROGRAM, Outcome.NO_TASK)
    return (
        order.shape is not None
        and order.shape.head == use.shape.head
        and (never_started or order.shape.rest == use.shape.rest)
    )


def _often(runs: Sequence[_Seen]) -> str:
    if len(runs) == 1:
        return "once"
    times = "twice" if len(runs) == 2 else counted(len(runs), "time")
    return f"{times} in {counted(len({seen.chat for seen in runs}), 'chat')}"


def _last(runs: Sequence[_Seen]) -> str:
    return datetime.fromtimestamp(max(seen.use.at for seen in runs)).date().isoformat()
