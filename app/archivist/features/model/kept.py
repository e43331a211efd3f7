"""A model's verdicts on one repo. They are the person's own and not in the ledger, so they hide nothing from others."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from archivist.base.errors import UnreadableError
from archivist.features.model import settings
from archivist.inbox.verdicts import Relation
from archivist.review.queue import repo_key

_MOST = 10_000  # The oldest go. Those whose entries are gone stay till then, as another branch may have them.


class Verdict(BaseModel, frozen=True):
    model: str
    relation: Relation | None  # None if the answer was dropped.
    reason: str = ""
    is_closed: bool = False  # The person has proposed or dismissed it.

    @property
    def is_a_find(self) -> bool:
        return self.relation in (Relation.CONFLICT, Relation.DUPLICATE)


class _Kept(BaseModel):
    version: Literal[1] = 1
    verdicts: dict[str, Verdict] = {}  # By the pair's id, which changes with either entry. The oldest first.


def _path(home: Path, root: Path) -> Path:
    return home / settings.FOLDER / f"verdicts-{repo_key(root)}.json"


def load(home: Path, root: Path) -> dict[str, Verdict]:
    try:
        return _Kept.model_validate_json(_path(home, root).read_bytes()).verdicts
    except FileNotFoundError:
        return {}
    except (OSError, ValueError):
        raise UnreadableError(
            f"{_path(home, root)} is damaged, or is from a newer Archivist.",
            f"Run `archivist model forget` in {root}, and ask again.",
        ) from None


def keep(home: Path, root: Path, verdicts: Mapping[str, Verdict]) -> None:
    with settings.locked(home):
        others = [(pair, verdict) for pair, verdict in load(home, root).items() if pair not in verdicts]
        settings.save(_path(home, root), _Kept(verdicts=dict([*others, *verdicts.items()][-_MOST:])))


def forget(home: Path, root: Path) -> None:
    with settings.locked(home):
        _path(home, root).unlink(missing_ok=True)
