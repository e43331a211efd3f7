"""Claude Code's `history.jsonl`: what was typed in every project, kept after the transcripts are deleted."""

from collections.abc import Callable, Iterator

from archivist.base.json_types import Json, text_at
from archivist.chats.events import Event
from archivist.chats.finding import Log
from archivist.chats.records import Parser, digest, ends, parse, seconds

_SLACK_SECONDS = 60
_COMPARED_CHARACTERS = 40


class HistoryParser(Parser):
    """Gives only the prompts that no transcript holds. `said_in` lists those of a transcript."""

    def __init__(self, log: Log, state: Json | None, said_in: Callable[[Log], Iterator[str]]) -> None:
        super().__init__(log.chat, "", state)
        self._log = log
        self._said_in = said_in
        self._chats = {transcript.chat for transcript in log.transcripts}
        self._openings: dict[str, set[str]] = {}

    def feed(self, line: bytes) -> Iterator[Event]:
        record = parse(line)
        text, project = text_at(record, "display").strip(), text_at(record, "project")
        self.state["heard" if project and "display" in record else "unexplained"] = True
        chat, at = text_at(record, "sessionId"), seconds(record.get("timestamp"))
        if not text or text.startswith(("/", "!")) or chat in self._chats or project not in self._log.places:
            return
        if not any(self._holds(transcript, text, at) for transcript in self._log.transcripts):
            self.move_to({"cwd": project})
            # Older releases name no chat, so there a day counts as one.
            yield self.prompt(text, at, at)._replace(chat=ends(chat, 50) or f"day-{at // 86400:.0f}")

    def _holds(self, transcript: Log, text: str, at: float) -> bool:
        """A fork keeps the prompts of a chat whose own transcript is gone."""
        if not transcript.started - _SLACK_SECONDS <= at <= transcript.modified + _SLACK_SECONDS:
            return False
        if transcript.chat not in self._openings:
            self._openings[transcript.chat] = set(map(_opening, self._said_in(transcript)))
        return _opening(text) in self._openings[transcript.chat]


def _opening(text: str) -> str:
    """Only the start is compared, since the history has a placeholder where text was pasted."""
    return digest(" ".join(text[:1000].split())[:_COMPARED_CHARACTERS])
