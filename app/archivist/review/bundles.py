"""A proposal of whole files, as a `docs` verb plans them. Its draft holds only the digest of what is stored here."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from archivist.base import limits
from archivist.base.errors import BadInputError, LimitError
from archivist.base.features import service
from archivist.review.draft import Draft
from archivist.review.preview import Preview
from archivist.store import history
from archivist.store.changes import FileChange
from archivist.store.ledger import Ledger
from archivist.store.seals import has_seal, make_seal


@dataclass(frozen=True)
class Bundle:
    tree: str  # From the repo to the tree's root: empty, or ending in a slash.
    files: tuple[FileChange, ...]  # By their real paths in the repo.
    exclude: tuple[str, ...] = ()  # What the command left out of the tree.
    passed_over: tuple[str, ...] = ()  # Records that link to a file which goes, and that the command left as they are.
    request: str = ""  # The rest of a requested change, as JSON: see `requests`.


def store_bundle(ledger: Ledger, bundle: Bundle) -> str:
    """Returns its digest, which covers every byte."""
    with ledger.db as db:
        files = [
            [file.path, history.keep(db, file.before), history.keep(db, file.after), file.mode] for file in bundle.files
        ]
        fields = {"tree": bundle.tree, "files": files, "exclude": bundle.exclude, "passed_over": bundle.passed_over}
        manifest = json.dumps(fields | ({"request": bundle.request} if bundle.request else {})).encode()
        if len(manifest) > limits.FILE_BYTES:
            raise LimitError(f"A change to {len(files):,} files is too large to propose.", "Ask a person to make it.")
        name = history.keep(db, manifest)
    assert name is not None
    make_seal(["bundle", name])
    return name


def load_bundle(ledger: Ledger, name: str) -> Bundle:
    try:
        fields = json.loads(history.fetch(ledger, _text(name)) or b"")
        files = tuple(_file(ledger, *values) for values in fields["files"])
        exclude, passed_over = (tuple(map(_text, fields[key])) for key in ("exclude", "passed_over"))
        return Bundle(_text(fields["tree"]), files, exclude, passed_over, _text(fields.get("request", "")))
    except (ValueError, TypeError, KeyError, RecursionError):
        raise BadInputError("This proposal is damaged, and cannot be read.", "Reject it.") from None


def is_sealed(ledger: Ledger, name: str) -> bool:
    """Whether it is proven to have been proposed on this machine. A seal of format 0.1 names the repo's folder too."""
    return has_seal(["bundle", name]) or has_seal([str(ledger.root), "bundle", name])


def _file(ledger: Ledger, path: object, before: object, after: object, mode: object) -> FileChange:
    if not (mode is None or isinstance(mode, int)):
        raise TypeError(mode)
    old, new = (None if name is None else history.fetch(ledger, _text(name)) for name in (before, after))
    return FileChange(_text(path), old, new, mode)


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(value)
    return value.encode().decode()  # Raises for half of a surrogate pair.


class BundlePlanner(Protocol):
    """What the feature that makes bundles provides, since only it can check one."""

    def settings_files(self, ledger: Ledger, drafts: Sequence[Draft]) -> list[str]: ...

    def plan_bundles(
        self, ledger: Ledger, drafts: Sequence[Draft], earlier: Sequence[FileChange]
    ) -> tuple[FileChange, ...]: ...

    def preview_bundle(self, ledger: Ledger, draft: Draft) -> Preview: ...


def bundle_planner() -> BundlePlanner:
    planner: BundlePlanner = service("bundles")
    return planner
