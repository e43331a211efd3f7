"""Changing a file in the state folder, which several servers and commands can share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from archivist.base.errors import WriteError, remedy_for
from archivist.base.private_files import make_private_folder
from archivist.store.disk import OWNER_ONLY


@contextmanager
def locked_for_saving(lock: Path, what: str) -> Iterator[None]:
    """Read, change and save within this. If the system refuses, the error says that `what` cannot be saved."""
    try:
        make_private_folder(lock.parent)
        with FileLock(lock, mode=OWNER_ONLY):
            yield
    except OSError as error:
        raise WriteError(f"{what} cannot be saved: {error.strerror}.", remedy_for(error)) from None
