"""Expected failures. Each names its cause and, where there is one, the remedy."""

import errno


class ArchivistError(Exception):
    """A failure that the person can act on, as opposed to a bug."""

    code = "error"

    def __init__(self, message: str, remedy: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.message} {self.remedy}".strip()


class BadInputError(ArchivistError):
    """A selection, proposal, setting or argument that makes no sense."""

    code = "bad-input"


class LimitError(ArchivistError):
    """Input past one of the bounds in `limits`."""

    code = "limit"


class NotFoundError(ArchivistError):
    """No such repo, file, batch, proposal or change."""

    code = "not-found"


class TakenError(ArchivistError):
    """Something is already where a file was to go."""

    code = "taken"


class UnreadableError(ArchivistError):
    """A file that cannot be opened or decoded."""

    code = "unreadable"


class RefusedError(ArchivistError):
    """A write that would break a promise: a secret, hidden structure, protected text or a forbidden path."""

    code = "refused"


class WaitingError(RefusedError):
    """A decision that must come after another."""


class NotSignedInError(ArchivistError):
    """A shared server does not know who is asking."""

    code = "not-signed-in"


class NotAllowedError(ArchivistError):
    """Not from this person, or not through this channel."""

    code = "not-allowed"


class OutdatedError(ArchivistError):
    """The file no longer holds what the person was shown."""

    code = "outdated"


class AmbiguousError(OutdatedError):
    """Several entries or sections fit, and nothing picks one."""

    code = "ambiguous"


class AlreadyDecidedError(ArchivistError):
    """Someone decided otherwise first."""

    code = "already-decided"


class WriteError(ArchivistError):
    """The disk, the lock or the ledger did not allow a write."""

    code = "write-failed"


class GitError(ArchivistError):
    """Git is missing, or a git command failed."""

    code = "git"


_REMEDIES = {
    **dict.fromkeys((errno.EACCES, errno.EPERM), "Check the owner and permissions of it and its folder."),
    **dict.fromkeys((errno.ENOSPC, errno.EDQUOT), "Free some space on that disk, and try again."),
    **dict.fromkeys((errno.ENOENT, errno.ESTALE), "Check that its folder is still there, and try again."),
    **dict.fromkeys((errno.EMFILE, errno.ENFILE), "Raise the limit on open files (`ulimit -n`)."),
    errno.EFBIG: "Raise the limit on a file's size (`ulimit -f`).",
    errno.EROFS: "Mount that disk for writing.",
    errno.EIO: "Check the disk.",
}


def remedy_for(error: OSError) -> str:
    """Empty unless the fault lies with the machine."""
    return _REMEDIES.get(error.errno or 0, "")


def machine_fault(error: BaseException) -> ArchivistError | None:
    """For a failure that nothing caught. A full disk or a closed folder can strike anywhere, and is not a bug."""
    if not isinstance(error, OSError) or not (remedy := remedy_for(error)):
        return None
    return ArchivistError(f"{error.filename or 'A file'} cannot be used: {error.strerror}.", remedy)
