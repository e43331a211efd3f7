"""What each agent's log yields."""

import pytest

from archivist.chats.events import INTERRUPTION, Call, Prompt, Run
from archivist.chats.finding import find_logs
from archivist.chats.reading import Reading
from archivist.chats.tail import last_turn
from tests.chats.support import AGENTS, INTERRUPT, START, Ran, write


@pytest.mark.parametrize("agent", AGENTS)
def test_every_format_gives_the_same_events(tmp_path, agent):
    steps = ["Add a cart.", Ran("python x.py", 127, "python: not found"), INTERRUPT, "Use python3.", Ran("ls")]
    path = write(tmp_path, agent, tmp_path / "shop", steps)
    (log,) = find_logs(tmp_path / "shop", {"HOME": str(tmp_path), "USERPROFILE": str(tmp_path)})
    first, failed, second, worked = reading = Reading(log)
    assert (first.text, first.at, first.follows) == ("Add a cart.", START.timestamp(), "")
    assert (failed.command, failed.status, "python: not found" in failed.output) == ("python x.py", 127, True)
    assert (second.text, second.follows) == ("Use python3.", INTERRUPTION)
    assert (worked.command, worked.status, reading.problem) == ("ls", 0, "")
    assert list(Reading(log, reading.position)) == []
    assert [type(event) for event in last_turn(str(path)).events] == [Prompt, Call, Run]
