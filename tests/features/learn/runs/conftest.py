import json

import pytest

from archivist.chats.events import Run
from archivist.chats.places import Places
from archivist.features.learn.runs.summary import Summary
from tests.chats.support import Ran


@pytest.fixture
def summarise(tmp_path):
    """From chats, each a list of commands, to what is stored of them. A plain string is a command that worked."""

    def summary_of(number, steps):
        summary, places = Summary(), Places(tmp_path)
        for index, step in enumerate(steps):
            ran = Ran(step) if isinstance(step, str) else step
            at = 1_000_000 + number * 86400 + index
            summary.add(Run(ran.command, ran.status, ran.output, at, str(tmp_path), f"{number}-{index}-"), places)
        return json.loads(json.dumps(summary.as_json()))

    return lambda *chats: [summary_of(number, steps) for number, steps in enumerate(chats)]
