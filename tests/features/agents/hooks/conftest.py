import pytest

from archivist.features.agents.hooks.events import AGENTS
from tests.features.agents.hooks.chats import Chat
from tests.support import RULES


@pytest.fixture
def repo(make_repo):
    """Without git, which hooks never run."""
    return make_repo({"AGENTS.md": RULES}, with_git=False)


@pytest.fixture
def chat_with(repo, tmp_path):
    return lambda agent, name="chat", **more: Chat(agent, repo, tmp_path / f"{name}.jsonl", name, **more)


@pytest.fixture(params=AGENTS)
def chat(request, chat_with):
    return chat_with(request.param)
