import pytest

from tests.support import commit, write


@pytest.fixture
def changed(make_repo):
    def make(memory, before, after):
        root = make_repo({"AGENTS.md": memory} | before)
        write(root, after)
        commit(root, "Change the code")
        return root

    return make
