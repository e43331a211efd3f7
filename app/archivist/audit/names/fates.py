"""What became of the names that memory has and the code lacks."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from enum import Enum, auto

from archivist.audit.commit_log import CommitLog
from archivist.audit.names.changes import LostLine, holders_before, lost_lines, successor_of
from archivist.audit.names.code import spellings
from archivist.audit.names.definitions import declares, is_import, reads, sets
from archivist.audit.names.history import Loss, Missing, NameHistory
from archivist.audit.names.mentions import is_distinctive
from archivist.audit.names.search import CodeSearch
from archivist.audit.subject import Subject
from archivist.base import git


class Sign(Enum):
    """That a name was the repo's own."""

    DEFINED = auto()
    USED = auto()  # The code read it or renamed it. A skill may still be about the library that it came from.
    NONE = auto()  # It may be a library's, or live on in a submodule.


@dataclass(frozen=True)
class Fate:
    name: str
    loss: Loss
    proof: LostLine
    sign: Sign
    successor: str = ""
    is_plain_rename: bool = False  # Its definition and its uses changed, all alike.


def missing_among(subject: Subject, names: Collection[str]) -> set[str]:
    """Those that the code has in no spelling, and that no file or folder is called by."""
    names = set(names) - subject.derived(stems)
    holders = subject.derived(CodeSearch).files_with({form for name in names for form in spellings(name)})
    return {name for name in names if not any(holders[form] for form in spellings(name))}


def stems(subject: Subject) -> set[str]:
    paths = (*subject.tree.files, *subject.tree.folders)
    return {path.rpartition("/")[2].lstrip(".").partition(".")[0] for path in paths}


def fates_of(subject: Subject, missing: Missing, is_proposed: bool) -> dict[tuple[str, str], Fate]:
    """By memory file and name. A name that the code never had while the file did has none."""
    search = subject.derived(CodeSearch)

    def existing(commit: str, names: Collection[str]) -> set[str]:
        holders = search.files_at(commit, set(map(_literal, names)))
        return {name for name in names if holders[_literal(name)]}

    search.single_out([_literal(name) for names in missing.values() for name in names])
    losses = subject.derived(NameHistory).losses(missing, existing, is_proposed)
    distinct = dict.fromkeys((name, loss) for (_, name), loss in losses.items())
    fates = {pair: fate for pair in distinct if (fate := _fate(subject, *pair))}
    gone_too = missing_among(subject, {fate.successor for fate in fates.values() if fate.successor})
    fates |= {pair: replace(fate, successor="") for pair, fate in fates.items() if fate.successor in gone_too}
    return {(path, name): fates[name, loss] for (path, name), loss in losses.items() if (name, loss) in fates}


def _literal(name: str) -> str:
    """Many programs define `--dry-run` as "dry-run"."""
    return name[2:] if name.startswith("--") and is_distinctive(name[2:]) else name


def _fate(subject: Subject, name: str, loss: Loss) -> Fate | None:
    form = _literal(name)
    lines = lost_lines(subject, form, loss)
    own = sorted((line for line in lines if _defines(name, line)), key=lambda line: line.is_local)
    heir = successor_of(form, lines)
    renamed = [line for line in own or lines if heir and line.successor == heir]
    if renamed and (own or _is_rename(subject, name, loss, lines, renamed)):
        is_plain = bool(own) and len(lines) > 1 and all(line.successor == heir for line in lines)
        return Fate(
            name, loss, renamed[0], Sign.DEFINED if own else Sign.USED, name.removesuffix(form) + heir, is_plain
        )
    if not own:
        return Fate(name, loss, lines[0], Sign.NONE) if lines and name.isidentifier() and is_distinctive(name) else None
    if _may_be_in_submodule(subject, loss):
        return Fate(name, loss, own[0], Sign.NONE)
    is_variable = name.isupper() and not any(declares(name, line.path, line.old) for line in own)
    return Fate(name, loss, own[0], Sign.USED if is_variable else Sign.DEFINED)


def _is_rename(subject: Subject, name: str, loss: Loss, lines: list[LostLine], renamed: list[LostLine]) -> bool:
    """Without a definition, a key or several uses must have taken a new name. Else one thing gave way to another."""
    if not is_distinctive(name) or (name.isidentifier() and any(is_import(line.old) for line in lines)):
        return False
    is_english = name[0].isalpha() and "-" in name  # Or a style's class.
    is_shown = (len(renamed) > 1 and not is_english) or any(sets(name, line.old) for line in renamed)
    return is_shown and not (name.isidentifier() and holders_before(subject, renamed[0].successor, loss))


def _may_be_in_submodule(subject: Subject, loss: Loss) -> bool:
    """Whether one came with the change or after it. Its code is not searched."""
    if ".gitmodules" not in subject.tree.files or not loss.cause.commit:
        return False
    changes = subject.derived(CommitLog).whole.touching(".gitmodules")
    return bool(changes) and git.is_ancestor(subject.tree.root, loss.cause.commit, changes[0].commit)


def _defines(name: str, line: LostLine) -> bool:
    return declares(name, line.path, line.old) or (is_distinctive(name) and reads(name, line.old))
