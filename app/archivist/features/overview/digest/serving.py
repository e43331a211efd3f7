"""The digest on a server, where history is read by a process of its own, so that no page slows down."""

from collections.abc import Callable, Sequence
from contextlib import closing
from datetime import datetime
from functools import partial
from pathlib import Path

from archivist.features.overview.digest.gathering import News, gather
from archivist.features.overview.digest.markup import Message
from archivist.features.overview.digest.wording import digest
from archivist.features.overview.exports.rows import served_rows
from archivist.features.overview.pages import COSTS
from archivist.features.overview.rows import RepoFilter, Row
from archivist.features.overview.trends.keeping import PASTS
from archivist.live.repos import Workspace
from archivist.live.workers import messages_from


def served_digest(workspace: Workspace, rows: Sequence[Row], since: datetime, patience: float, most: int) -> Message:
    """`patience` is in seconds. What cannot be worked out in that time is said to be not known."""
    current = served_rows(workspace, rows, COSTS, RepoFilter())
    states = [row.repo for row in current]
    PASTS.pasts(workspace, states)  # They are measured meanwhile.
    with closing(messages_from(partial(_send_news, current, since, workspace.user_home, patience))) as messages:
        news: list[News] = [*messages]
    news += gather(current[len(news) :], since, None, patience=-1)  # The process may have died.
    return digest(news, PASTS.pasts(workspace, states, patience), since, most)


def _send_news(
    rows: Sequence[Row], since: datetime, home: Path | None, patience: float, send: Callable[[News], None]
) -> None:
    for news in gather(rows, since, home, patience):
        send(news)
