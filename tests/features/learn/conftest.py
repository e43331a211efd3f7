import json
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest

from tests.chats import support as logs


@pytest.fixture
def chat(home, repo):
    """Writes a chat about the repo. Each is a day later than the last, and all are before the repo's first commit."""
    numbers = count()

    def write(*steps, agent="claude", cwd=repo, name=None, start=None):
        number = next(numbers)
        start = start or datetime(2025, 3, 2, 12, tzinfo=UTC) + timedelta(days=number)
        return logs.write(home, agent, cwd, steps, name or f"chat-{number}", start)

    return write


@pytest.fixture
def learn(cli):
    """Runs `learn` on what was said once too, and returns its report."""
    return lambda *arguments: json.loads(cli("learn", "--report", "--once", *arguments).stdout)
