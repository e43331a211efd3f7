"""Whatever is asked through `world` is in the fingerprint."""

import errno
import os
import time
from types import SimpleNamespace

import pytest

from archivist.base import world
from archivist.base.encoding import read_bytes
from archivist.base.fingerprint import Fingerprint
from tests.support import write

pytestmark = pytest.mark.skipif(os.name != "posix", reason="It makes links")

SECOND = 10**9
LOOKS = {
    "exists": lambda folder: world.exists(folder / "new.md"),
    "lexists": lambda folder: world.lexists(folder / "new.md"),
    "isdir": lambda folder: world.isdir(folder / "new.md"),
    "islink": lambda folder: world.islink(folder / "new.md"),
    "realpath": lambda folder: world.realpath(folder / "new.md/below"),
    "through a link": lambda folder: world.isfile(folder / "link"),
    "listdir": world.listdir,
    "read": lambda folder: read_bytes(folder / "new.md", ""),
    "spellings": lambda folder: world.other_spellings(folder / "NEW.md"),
}


def recorded(look):
    time.sleep(0.04)  # So that statuses are trusted.
    with world.recording(record := Fingerprint()):
        look()
    assert record.is_current()
    return record


@pytest.mark.parametrize("look", LOOKS)
def test_any_way_of_looking_is_noted(tmp_path, look):
    (tmp_path / "link").symlink_to("new.md")
    record = recorded(lambda: LOOKS[look](tmp_path))
    assert Fingerprint(record.answers).is_current()
    write(tmp_path, {"new.md": ""})
    assert not record.is_current()
    assert not Fingerprint(record.answers).is_current()


@pytest.mark.parametrize("path", ["new", "absent/new", "folder/new", "folder/absent/new", "link", "link/new"])
def test_a_listing_spares_only_the_questions_that_it_answers(tmp_path, path):
    write(tmp_path, {"repo/folder/file": ""})
    (tmp_path / "repo/link").symlink_to("../outside")
    record = recorded(lambda: (world.listdir(tmp_path / "repo"), world.exists(tmp_path / "repo" / path)))
    assert len(record.questions) == 1 + path.startswith(("folder", "link"))
    (tmp_path / "repo" / path).resolve().mkdir(parents=True)
    assert not record.is_current()


def test_a_link_that_leads_nowhere_is_missed_when_it_goes(tmp_path):
    (tmp_path / "link").symlink_to("nowhere")
    record = recorded(lambda: world.lexists(tmp_path / "link"))
    (tmp_path / "link").unlink()
    assert not record.is_current()


def test_a_save_that_changes_no_answer_leaves_it_current(tmp_path):
    write(tmp_path, {"read": "same", "unread": "one"})
    record = recorded(lambda: (world.listdir(tmp_path), read_bytes(tmp_path / "read", "")))
    for name, text in (("read", "same"), ("unread", "two")):
        write(tmp_path, {"saved": text})
        (tmp_path / "saved").replace(tmp_path / name)
    assert record.is_current()


def test_a_file_that_comes_and_goes_during_the_work_outdates_it(tmp_path):
    time.sleep(0.04)
    with world.recording(record := Fingerprint()):
        assert world.listdir(tmp_path) == []
        (tmp_path / "brief").mkdir()
        assert world.listdir(tmp_path) == ["brief"]
        (tmp_path / "brief").rmdir()
    assert not record.is_current()


def test_a_passing_failure_casts_doubt(tmp_path, monkeypatch):
    def scandir(_):
        raise OSError(errno.EMFILE, "Too many open files")

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", scandir)
        with world.recording(record := Fingerprint()), pytest.raises(OSError, match="Too many"):
            world.listdir(tmp_path)
    assert "Too many" in record.doubt


def sees_edit(folder, monkeypatch, changed, is_stored=False):
    """At second 11, on a disk where every file always seems to have changed at that nanosecond."""

    def lstat(path, real=os.lstat):
        return SimpleNamespace(
            st_mode=real(path).st_mode, st_ctime_ns=changed, st_mtime_ns=changed, st_size=3, st_ino=1
        )

    write(folder, {"a": "one"})
    with monkeypatch.context() as patch:
        patch.setattr(os, "lstat", lstat)
        patch.setattr(time, "time_ns", lambda: 11 * SECOND)
        record = recorded(lambda: read_bytes(folder / "a", ""))
        assert record.is_current()
        write(folder, {"a": "two"})
        return not (Fingerprint(record.answers) if is_stored else record).is_current()


@pytest.mark.parametrize(("changed", "is_stored"), [(11 * SECOND - 1, False), (1, True)])
def test_bytes_tell_an_edit_that_times_do_not(tmp_path, monkeypatch, changed, is_stored):
    """As within one tick of the clock or, for a stored fingerprint, on a disk that keeps no true times."""
    assert sees_edit(tmp_path, monkeypatch, changed, is_stored)


def test_times_in_whole_seconds_take_longer_to_be_trusted(tmp_path, monkeypatch):
    assert sees_edit(tmp_path, monkeypatch, 10 * SECOND)
    assert not sees_edit(tmp_path, monkeypatch, 10 * SECOND + 1)
