"""Going on from a stored position, and logs that are damaged, huge or unknown."""

import json
import os
import random
import sys
import tracemalloc

import pytest

from archivist.chats import reading
from archivist.chats.files import LINE_BYTES
from archivist.chats.reading import NOT_UNDERSTOOD, Reading
from archivist.chats.tail import last_turn
from tests.chats.support import AGENTS, INTERRUPT, Ran, as_lines, claude, records, write

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

STEPS = ["Add a cart.", Ran("pytest", 127, "pytest: not found"), INTERRUPT, "用 uv。", Ran("uv run pytest"), "Thanks."]


class Follower:
    """Keeps what a log has held, as a caller does."""

    def __init__(self, logs):
        self.logs, self.positions, self.events = logs, {}, []

    def read(self):
        (log,), told = self.logs(), []
        self.last = Reading(log, self.positions.get(log.key), told.append)
        new = list(self.last)
        self.events = new if self.last.from_start else self.events + new
        self.positions[log.key] = json.loads(json.dumps(self.last.position))
        assert sum(told) == self.last.unread
        return new


@pytest.mark.parametrize("agent", AGENTS)
def test_a_log_read_as_it_grows_gives_what_it_gives_whole(tmp_path, shop, logs, events, agent):
    path = write(tmp_path, agent, shop, STEPS)
    data, whole, follower = path.read_bytes(), events(), Follower(logs)
    for end in [*range(data.index(b"\n"), len(data), 37), len(data)]:
        path.write_bytes(data[:end])
        follower.read()
        assert follower.last.problem == "" or not follower.events
    assert follower.events == whole
    assert (follower.read(), follower.last.unread, follower.last.from_start) == ([], 0, False)


@pytest.mark.parametrize("steps", [["New."], ["New.", *STEPS, *STEPS]])
def test_a_log_that_was_cut_or_rewritten_is_read_afresh(tmp_path, shop, logs, steps):
    write(tmp_path, "codex", shop, STEPS)
    follower = Follower(logs)
    follower.read()
    write(tmp_path, "codex", shop, steps)
    assert (follower.read()[0].text, follower.last.from_start) == ("New.", True)


def test_a_rollout_that_was_archived_and_compressed_is_not_read_twice(tmp_path, shop, logs):
    write(tmp_path, "codex", shop, STEPS)
    follower = Follower(logs)
    follower.read()
    path = write(tmp_path, "codex", shop, [*STEPS, "More."])
    archived = tmp_path / ".codex/archived_sessions" / f"{path.name}.zst"
    archived.parent.mkdir()
    archived.write_bytes(zstd.compress(path.read_bytes()))
    path.unlink()
    assert [event.text for event in follower.read()] == ["More."]


def test_damaged_compression_is_reported(tmp_path, shop, logs):
    path = write(tmp_path, "codex", shop, [Ran("ls", 0, random.Random(1).randbytes(999).hex())] * 200)
    path.with_suffix(".jsonl.zst").write_bytes(zstd.compress(path.read_bytes())[:-9])
    path.unlink()
    follower = Follower(logs)
    for _ in range(2):
        follower.read()
        assert (follower.last.problem, follower.last.from_start) == (
            "it could not be read: its compression is damaged",
            True,
        )


def test_a_position_holds_no_secret(tmp_path, shop, logs):
    token = "ghp_" + "a1B2c3" * 6
    call = records("claude", shop, [Ran(f"gh auth login --with-token {token}")])[0]
    write(tmp_path, "claude", shop, [call, {"type": "queue-operation", "operation": "enqueue", "content": token}])
    follower = Follower(logs)
    follower.read()
    assert "gh auth" in str(follower.positions)
    assert token not in str(follower.positions)


@pytest.mark.parametrize("agent", AGENTS)
def test_an_unknown_format_is_reported_but_an_unknown_record_is_not(tmp_path, shop, logs, agent):
    strange = {"kind": "turn", "folder": str(shop), "words": "Never push."}
    path = write(tmp_path, agent, shop, [strange, "Hello.", strange])
    follower = Follower(logs)
    assert (len(follower.read()), follower.last.problem) == (1, "")
    path.write_text(as_lines([strange] * 3))
    for _ in range(2):
        assert (follower.read(), follower.last.problem) == ([], NOT_UNDERSTOOD)


def test_a_log_with_only_labels_is_understood(tmp_path, shop, logs):
    write(tmp_path, "claude", shop, [{"type": "summary"}, {"type": "new-label", "sessionId": "one"}])
    follower = Follower(logs)
    assert (follower.read(), follower.last.problem) == ([], "")


def test_a_huge_line_is_passed_over_in_bounded_memory(tmp_path, shop, events):
    path = write(tmp_path, "claude", shop, ["Before."])
    os.truncate(path, 25 * LINE_BYTES)
    with path.open("a") as file:
        file.write("\n" + as_lines([claude("user", "After.")]))
    tracemalloc.start()
    found, peak = events(), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert [event.text for event in found] == ["Before.", "After."]
    assert peak < 4 * LINE_BYTES


def test_a_huge_document_is_reported(tmp_path, shop, logs):
    path = write(tmp_path, "gemini", shop, [])
    os.truncate(path.rename(path.with_suffix(".json")), reading.DOCUMENT_BYTES + 1)
    follower = Follower(logs)
    assert (follower.read(), "more than 32 MiB" in follower.last.problem) == ([], True)


def spoiled(value, chance):
    if chance.random() < 0.06:
        return chance.choice([None, True, 10**400, float("nan"), "", "\ud800\0", [], {}, [[1]], {"type": []}, "//a/b"])
    if isinstance(value, dict):
        return {name: spoiled(one, chance) for name, one in value.items()}
    return [spoiled(one, chance) for one in value] if isinstance(value, list) else value


@pytest.mark.parametrize("agent", AGENTS)
def test_records_of_any_shape_do_no_harm(tmp_path, shop, logs, agent):
    chance = random.Random(agent)
    spoilt = [spoiled(record, chance) for _ in range(300) for record in records(agent, shop, STEPS)]
    path = write(tmp_path, agent, shop, ["Hello.", *(record for record in spoilt if isinstance(record, dict))])
    with path.open("ab") as file:
        file.write(
            b"[" * 99_999 + b"\n\xff\xfe\n\r\n" + as_lines(records(agent, shop, ["Last \udc00"], "end")).encode()
        )
    found = Follower(logs).read()
    assert json.dumps(found, ensure_ascii=False, allow_nan=False).encode()
    assert last_turn(str(path)).events[0].text == "Last \ufffd"
