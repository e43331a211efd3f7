"""Bringing the store up to date with a repo's logs. Each log has a summary, to which a reading adds what is new."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path

from archivist import __version__
from archivist.base.json_types import Json
from archivist.chats import reading
from archivist.chats.events import Prompt
from archivist.chats.finding import HISTORY, Log, find_logs, log_folders
from archivist.compare.display import counted, some_of
from archivist.features.learn.failures import command_lessons
from archivist.features.learn.lessons import Lesson, Saying, lessons_of, sayings_in
from archivist.features.learn.quotes import Quote, time_of
from archivist.features.learn.runs.summary import Summary
from archivist.features.learn.sources import Sources
from archivist.features.learn.store import Store
from archivist.memory.loading.result import AGENT_NAMES

Progress = Callable[[int, int], None]  # Told the bytes that are read, and their total.

_MOST_SAYINGS = 2000  # Of one log.
_MOST_ALIKE = 5  # Of one rule in one chat.


@dataclass(frozen=True)
class Reading:
    chats: int
    new: int  # Of those, how many had something unread.
    passed_over: int  # Logs that ended before the period.
    places: tuple[str, ...]  # Where it looked.
    problems: tuple[str, ...]


def read_chats(
    root: Path, sources: Sources, store: Store, since: datetime | None, progress: Progress
) -> tuple[Reading, list[Lesson]]:
    """A log is read whole or not at all, whatever `since` is, so a later run without it misses nothing."""
    found = find_logs(root, sources.environ)
    if store.keep_only([log.key for log in found]):
        # The history's prompts were passed over where a transcript had them.
        store.keep_only([log.key for log in found if log.chat != HISTORY])
    logs = [log for log in found if since is None or log.modified >= since.timestamp()]
    new = _update(store, logs, progress)
    store.note_reading()
    start = since.timestamp() if since else 0
    sayings: list[Saying] = []
    chats: set[str] = set()
    runs, problems = [], defaultdict(list)
    for log in logs:
        summary = _stored(store, log)
        sayings += (saying for saying in map(_saying, summary["sayings"]) if saying.quote.at >= time_of(start))
        runs.append(summary["runs"])
        chats.update(summary["chats"])
        if summary["problem"]:
            problems[log.agent, summary["problem"]].append(log.path)
    places = tuple(map(str, log_folders(sources.environ)))
    notes = tuple(_problem(agent, problem, paths) for (agent, problem), paths in problems.items())
    lessons = [*lessons_of(sayings), *command_lessons(logs, runs, start)]
    return Reading(len(chats), len(new), len(found) - len(logs), places, notes), lessons


def _update(store: Store, logs: Sequence[Log], progress: Progress) -> set[str]:
    """Returns the chats in which there was something new."""
    done = 0

    def advance(size: int) -> None:
        nonlocal done
        done += size
        progress(done, total)

    readings = [reading.Reading(log, _stored(store, log)["position"], advance) for log in logs]
    due = [one for one in readings if one.unread or one.from_start]
    total = sum(one.unread for one in due)
    return {chat for one in due for chat in _add_to_summary(store, one)}


def _add_to_summary(store: Store, news: reading.Reading) -> set[str]:
    log = news.log
    before = _empty() if news.from_start else _stored(store, log)
    sayings = [*map(_saying, before["sayings"])]
    runs = Summary(before["runs"])
    chats = set() if log.chat == HISTORY else {log.chat}
    for event in news:
        if isinstance(event, Prompt):
            chats.add(chat := event.chat if log.chat == HISTORY else log.chat)
            whole = Quote(event.text, time_of(event.at), log.agent, chat, log.places.within(event.cwd) or "")
            sayings += sayings_in(whole, event)
            if len(sayings) > 2 * _MOST_SAYINGS:
                sayings = _thinned(sayings)
        else:
            runs.add(event, log.places)
    kept = {"sayings": [*map(asdict, _thinned(sayings))], "runs": runs.as_json()}
    summary = {"position": news.position, "problem": news.problem, "chats": sorted(chats.union(before["chats"]))}
    store.keep_summary(log.key, _reader(log), summary | kept)
    return chats


def _thinned(sayings: list[Saying]) -> list[Saying]:
    """The latest, oldest first. Neither one rule's repeats nor plain orders can crowd a standing rule out."""
    counts: Counter[object] = Counter()
    kept = []
    for saying in reversed(sayings):
        counts[alike := (saying.rule, saying.quote.chat, saying.is_standing)] += 1
        if counts[alike] <= _MOST_ALIKE:
            kept.append(saying)
    chosen = set(sorted(kept, key=lambda saying: not saying.is_standing)[:_MOST_SAYINGS])
    return [saying for saying in reversed(kept) if saying in chosen]


def _reader(log: Log) -> str:
    """All but the log itself on which its summary depends."""
    return repr((__version__, log.places.roots if log.chat == HISTORY else ()))


def _stored(store: Store, log: Log) -> Json:
    return store.summary(log.key, _reader(log)) or _empty()


def _empty() -> Json:
    return {"position": None, "problem": "", "chats": [], "sayings": [], "runs": Summary().as_json()}


def _saying(fields: Json) -> Saying:
    return Saying(**{**fields, "quote": Quote(**fields["quote"])})


def _problem(agent: str, problem: str, paths: list[str]) -> str:
    logs = counted(len(paths), "log")
    return f"Nothing may have been learned from {logs} of {AGENT_NAMES[agent]}, since {problem}: {some_of(paths)}"
