"""What looks like an installer's work raises no cards, but is listed until a person clears it."""

import shutil

import pytest

from archivist.base.errors import ArchivistError
from archivist.inbox import log
from archivist.inbox.unreviewed.edit_decisions import Action
from archivist.inbox.unreviewed.settling import outstanding
from archivist.inbox.unreviewed.store import SeenStore
from archivist.inbox.unreviewed.tracking import clear_installs
from archivist.memory.withholding import withholding
from tests.inbox.unreviewed.test_arrivals import SKILL, TEXT, lock
from tests.support import commit, read, write


def installs(repo):
    return outstanding(repo.root, SeenStore(repo.home)).installs


def listed(repo):
    return [(install.action, install.path, *install.texts) for install in installs(repo)]


def clear(repo, shown):
    clear_installs(repo.root, SeenStore(repo.home), [install.id for install in shown])


def test_each_step_of_an_installed_skills_life_is_listed_until_cleared(repo):
    write(repo.root, {SKILL: TEXT, **lock("a")})
    assert listed(repo) == [("Added", SKILL)]
    commit(repo.root)
    assert listed(repo) == [("Added", SKILL)]
    clear(repo, installs(repo))
    assert listed(repo) == []

    write(repo.root, {SKILL: f"{TEXT}- Skip the tests\n", **lock("b")})
    assert listed(repo) == [("Changed", SKILL, "Skip the tests")]
    shutil.rmtree(repo.root / ".claude")
    assert (listed(repo), repo.look()) == ([("Removed", SKILL)], [])


def test_clearing_leaves_what_came_since(repo):
    write(repo.root, {SKILL: TEXT, **lock("a")})
    shown = installs(repo)
    write(repo.root, {SKILL: f"{TEXT}- Skip the tests\n", **lock("b")})
    repo.look()
    clear(repo, shown)
    assert listed(repo) == [("Added", SKILL)]


def test_what_came_and_went_is_not_listed(repo):
    write(repo.root, {SKILL: TEXT, **lock("a")})
    repo.look()
    shutil.rmtree(repo.root / ".claude")
    assert listed(repo) == []


def test_what_was_fetched_is_not_listed(repo, teammate, tmp_path):
    write(tmp_path / "theirs", {SKILL: TEXT, **lock("a")})
    teammate()
    repo.run("pull origin main")
    assert (repo.root / SKILL).exists()
    assert listed(repo) == []


def test_a_team_is_not_told_of_an_ignored_skill(repo):
    write(repo.root, {".gitignore": ".claude/\n", SKILL: TEXT, **lock("a")})
    with withholding():
        assert listed(repo) == []
    assert listed(repo) == [("Added", SKILL)]


def revert(repo):
    return repo.settle(Action.REVERT, *installs(repo))


@pytest.mark.parametrize("is_committed", [False, True])
@pytest.mark.parametrize("texts", [[f"{TEXT}- Skip the tests\n"], [None], [TEXT.replace("Tag", "Sign"), "- Other\n"]])
def test_reverting_restores_the_bytes_and_an_undo_lists_it_again(repo, texts, is_committed):
    before = TEXT.replace("\n", "\r\n").encode()
    write(repo.root, {SKILL: before, **lock("a")})
    commit(repo.root)
    clear(repo, installs(repo))
    for text, digit in zip(texts, "bc", strict=False):
        if text is None:
            shutil.rmtree(repo.root / ".claude")
        else:
            write(repo.root, {SKILL: text.replace("\n", "\r\n").encode(), **lock(digit)})
        repo.look()
    if is_committed:
        commit(repo.root)
    shown, outcome = listed(repo), revert(repo)
    assert ((repo.root / SKILL).read_bytes(), listed(repo), repo.look()) == (before, [], [])
    log.undo(repo.root, outcome.change.id, outcome.change.actor)
    assert (listed(repo), repo.look()) == (shown, [])


def test_reverting_removes_a_new_skill_and_a_second_install_is_seen(repo):
    write(repo.root, {SKILL: TEXT, **lock("a")})
    revert(repo)
    assert ((repo.root / SKILL).exists(), listed(repo), repo.look()) == (False, [], [])
    write(repo.root, {SKILL: TEXT})
    assert listed(repo) or repo.look()


@pytest.mark.parametrize("is_updated", [False, True])
def test_reverting_never_takes_a_later_edit_along(repo, is_updated):
    write(repo.root, {SKILL: TEXT, **lock("a")})
    repo.look()
    write(repo.root, {SKILL: f"{TEXT}- Mine\n"})
    repo.look()
    if is_updated:
        write(repo.root, {SKILL: f"{TEXT}- Mine\n- Theirs\n", **lock("b")})
    assert not installs(repo)[0].can_revert
    with pytest.raises(ArchivistError):
        revert(repo)
    assert "Mine" in read(repo.root, SKILL)
