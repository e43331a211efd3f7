import pytest

from archivist.chats.finding import find_logs
from archivist.chats.reading import Reading


@pytest.fixture
def shop(tmp_path):
    (tmp_path / "shop").mkdir()
    return tmp_path / "shop"


@pytest.fixture
def logs(tmp_path, shop):
    return lambda root=shop, **more: find_logs(root, {"HOME": str(tmp_path), "USERPROFILE": str(tmp_path), **more})


@pytest.fixture
def events(logs):
    return lambda *root, **more: [event for log in logs(*root, **more) for event in Reading(log)]
