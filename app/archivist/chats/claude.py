"""Claude Code's transcripts."""

import re
from collections.abc import Iterator

from archivist.base.json_types import Json, table, text_at
from archivist.chats.events import INTERRUPTION, REFUSAL, Call, Event, Notice, Prompt
from archivist.chats.records import PROMPT_AT_EACH_END, Parser, ends, parse, seconds, tables, texts

_SHELLS = ("Bash", "PowerShell")
_BOOKKEEPING = ("summary", "system", "progress", "file-history-snapshot")
_REFUSED = ("The user doesn't want to ", "Permission for this tool use was denied")
_MOST_QUEUED = 20
_REASON = r"(?s)(?:[Tt]he user said|reason for the rejection):\s*(.*?)(?:\n\nNote: .*)?\Z"
# What the client puts beside the person's words.
_CONTEXT = r"(?s)<(system-reminder|ide_\w+|system_instruction|user-prompt-submit-hook)>.*?(?:</\1>|\Z)"
# What it writes in their name: within a turn, and to begin one.
_ASIDES = (
    *("Stop hook feedback", "SubagentStop hook feedback", "<local-command", "<bash-", "Caveat: The messages below"),
    *("This session is being continued from a previous", "Base directory for this skill", "Operation stopped by hook"),
    "The user wants to clarify these questions",
)
_NOTICES = (
    *("<task-notification", "<teammate-message", "<agent-message", "<cross-session-message", "<channel", "<tick"),
    *("<scheduled-task", "<bash-notification", "<agent-notification", "Implement the following plan:"),
    '{"task_id"',
)


class ClaudeParser(Parser):
    def feed(self, line: bytes) -> Iterator[Event]:
        if self._is_idle(line):
            return
        record = parse(line)
        kind, content = text_at(record, "type"), table(record.get("message")).get("content")
        if record.get("isSidechain"):
            return
        self.move_to(record)
        if kind == "user" and isinstance(content, str | list):
            yield from self._user(record, content)
        elif kind == "assistant":
            self.state["unexplained"] = True
            yield from self._taken(record)
            yield from self._calls(record, tables(content))
        elif kind == "attachment":
            yield from self._queued(record, table(record.get("attachment")))
        elif kind == "queue-operation":
            self._operate(record)
        elif kind not in _BOOKKEEPING and not _is_label(record):
            self.state["unexplained"] = True

    def _is_idle(self, line: bytes) -> bool:
        """Whether it can go unparsed, as most of a log can. Within a JSON string, these quotes would be escaped."""
        if not self.state["heard"] or self.state["taken"]:
            return False
        head = line[:2000]
        if b'"tool_result"' in head:
            return not any(sign.encode() in head for sign in _REFUSED) and not self.ends_a_command(line)
        if b'"assistant"' in head and not self.with_calls:
            return b'"Bash"' not in line and b'"PowerShell"' not in line
        return b'"progress"' in head and b'"toolUseID"' in line

    def _user(self, record: Json, content: object) -> Iterator[Event]:
        results = [block for block in tables(content) if block.get("type") == "tool_result"]
        for result in results:
            yield from self._result(record, result)
        self.state["heard"] = True
        if not results:
            self._unqueue(content)
            if not any(record.get(flag) for flag in ("isMeta", "isCompactSummary", "isVisibleInTranscriptOnly")):
                yield from self.said(record, content, mid_turn=False)

    def _queued(self, record: Json, attachment: Json) -> Iterator[Prompt]:
        if attachment.get("type") == "queued_command":
            self._unqueue(attachment.get("prompt"))
            if attachment.get("commandMode", "prompt") == "prompt" and not attachment.get("isMeta"):
                yield from self._mid_turn(attachment | record, attachment.get("prompt"))

    # Some releases write no attachment, so that only the queue's own records show what was typed mid-turn.

    def _operate(self, record: Json) -> None:
        operation, queue, text = record.get("operation"), self.state["queue"], _queued_text(record.get("content"))
        if operation == "enqueue":
            self.state["queue"] = [*queue, [text, text_at(record, "timestamp")[:40]]][-_MOST_QUEUED:]
        elif operation == "popAll":  # Back into the input box.
            queue.clear()
        elif queue:
            entry = queue.pop(next((index for index, one in enumerate(queue) if text and one[0] == text), 0))
            if operation == "remove":
                self.state["taken"] = [*self.state["taken"], entry][-_MOST_QUEUED:]

    def _unqueue(self, content: object) -> None:
        """It has a record of its own after all."""
        for entry in (*self.state["queue"], *self.state["taken"]):
            if entry[0] == _queued_text(content):
                entry[0] = ""

    def _taken(self, reply: Json) -> Iterator[Prompt]:
        taken, self.state["taken"] = self.state["taken"], []
        for text, timestamp in taken:
            if not text.startswith(("/", "<")):
                yield from self._mid_turn({"timestamp": timestamp, "entrypoint": reply.get("entrypoint")}, text)

    def _mid_turn(self, record: Json, content: object) -> Iterator[Prompt]:
        return (event for event in self.said(record, content, mid_turn=True) if isinstance(event, Prompt))

    def said(self, record: Json, content: object, *, mid_turn: bool) -> Iterator[Event]:
        blocks = [re.sub(_CONTEXT, "", text).strip() if "<" in text else text.strip() for text in texts(content)]
        if blocks and blocks[0].startswith("[Request interrupted by user"):
            self.state["follows"] = self.state["follows"] or INTERRUPTION
            blocks[0] = blocks[0].partition("]")[2]
        text = "\n".join(blocks).strip()
        if text.startswith(("<command-name>", "<command-message>")):
            yield Notice(" ".join(filter(None, (_inside("command-name", text), _inside("command-args", text)))))
        elif text.startswith(_NOTICES) or (text and not _is_the_persons(record)):
            yield Notice()
        elif text and not text.startswith(_ASIDES):
            text = _inside("user-memory-input", text) if text.startswith("<user-memory-input>") else text
            at = seconds(record.get("timestamp"))
            yield self.prompt(text, at, (text_at(record, "uuid"), at or self.chat), mid_turn=mid_turn)
        elif not blocks and tables(content):  # Only a picture.
            yield Notice()

    def _calls(self, record: Json, blocks: list[Json]) -> Iterator[Event]:
        for block in blocks:
            if block.get("type") == "tool_use":
                tool, arguments = text_at(block, "name"), table(block.get("input"))
                if self.with_calls:
                    yield Call(tool, arguments)
                if tool in _SHELLS and not arguments.get("run_in_background"):
                    command, at = text_at(arguments, "command"), seconds(record.get("timestamp"))
                    self.start(text_at(block, "id"), command, at, self.state["cwd"])

    def _result(self, record: Json, result: Json) -> Iterator[Event]:
        call, output = text_at(result, "tool_use_id"), "\n".join(texts(result.get("content")))
        yield from self.end(call, _status(record, result, output), output)
        if result.get("is_error") and output.startswith(_REFUSED):
            self.state["follows"] = REFUSAL
            reason = found[1].strip() if (found := re.search(_REASON, output)) else ""
            if reason and not reason.startswith(_ASIDES) and _is_the_persons(record):
                at = seconds(record.get("timestamp"))
                # Calls that were asked for together are refused together, each with the one reason.
                identity = text_at(record, "promptId") or (call, at)
                yield self.prompt(reason, at, identity, mid_turn=True)


def own_words(prompt: str) -> str:
    """The person's part of a prompt as a hook is given it. Empty for a notification and the like."""
    events = ClaudeParser("").said({}, prompt, mid_turn=False)
    return next((event.text for event in events if isinstance(event, Prompt)), "")


def _queued_text(content: object) -> str:
    return ends("\n".join(texts(content)).strip(), PROMPT_AT_EACH_END)


def _is_label(record: Json) -> bool:
    """Such as a chat's title. New kinds come often, and a log may hold nothing else."""
    return {"type", "sessionId"} <= record.keys() and not record.keys() & {"cwd", "message", "content", "text"}


def _is_the_persons(record: Json) -> bool:
    if origin := text_at(table(record.get("origin")), "kind"):
        return origin == "human"
    return not text_at(record, "entrypoint").startswith(("sdk-", "mcp", "claude-code-github-action"))


def _status(record: Json, result: Json, output: str) -> int | None:
    details = table(record.get("toolUseResult"))
    if details.get("interrupted") or details.get("backgroundTaskId"):
        return None
    if not result.get("is_error"):
        return 0
    found = re.match(r"(?:Error: )?Exit code (\d{1,10})\b", output)
    return int(found[1]) if found else None


def _inside(tag: str, text: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()
