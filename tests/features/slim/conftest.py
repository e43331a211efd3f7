import pytest


@pytest.fixture
def enter(make_repo, monkeypatch):
    """Makes a repo, which becomes the current folder."""

    def make(files, **options):
        root = make_repo(files, **options)
        monkeypatch.chdir(root)
        return root

    return make
