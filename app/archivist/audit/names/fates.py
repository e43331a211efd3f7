"""What became of the names that memory has and the code lacks."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from enum import Enum, auto

from archivist.audit.commit_log import CommitLog
from archivist.audit.names.changes import LostLine, lost_lines, successor_of
from archivist.audit.names.code import Finder, is_code, spellings
from archivist.audit.names.definitions import declares, is_import, reads, sets
from archivist.audit.names.history import Loss, Missing, NameHistory
from archivist.audit.names.mentions import is_distinctive
from archivist.audit.names.search import CodeSearch
from archivist.audit.subject import Subject
from archivist.audit.witness import Witness
from archivist.base import cache, git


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
    literals = {(path, _literal(name)): in_tests for (path, name), in_tests in missing.items()}
    found = subject.derived(NameHistory).losses(literals, is_proposed)
    losses = {(path, name): loss for path, name in missing if (loss := found.get((path, _literal(name))))}
    distinct = dict.fromkeys((name, loss) for (_, name), loss in losses.items())
    fates = {pair: fate for pair in distinct if (fate := _fate(subject, *pair))}
    gone_too = missing_among(subject, {fate.successor for fate in fates.values() if _may_be_gone_too(subject, fate)})
    fates |= {pair: replace(fate, successor="") for pair, fate in fates.items() if fate.successor in gone_too}
    return {(path, name): fates[name, loss] for (path, name), loss in losses.items() if (name, loss) in fates}


def _may_be_gone_too(subject: Subject, fate: Fate) -> bool:
    """A look at the file that gained the successor mostly spares a search of all the code."""
    text = subject.tree.read_text(fate.proof.path) if fate.successor else None
    return bool(fate.successor) and not Finder([fate.successor]).names_in((text or "").encode(errors="replace"))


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
    return is_shown and not (name.isidentifier() and _existed_before(subject, renamed[0].successor, loss))


def _existed_before(subject: Subject, name: str, loss: Loss) -> bool:
    root, before = subject.tree.root, subject.derived(Witness).just_before(loss.cause)
    answer: bool | None = cache.load("name-existed", [before, name])
    if answer is None:
        output, _ = git.attempt(root, "grep", "-I", "-l", "-z", "-w", "-F", "--no-textconv", "-e", name, before, "--")
        answer = any(is_code(found.partition(":")[2]) for found in git.split_paths(output))
        cache.save("name-existed", [before, name], answer)
    return answer


def _may_be_in_submodule(subject: Subject, loss: Loss) -> bool:
    """Whether one came with the change or after it. Its code is not searched."""
    if ".gitmodules" not in subject.tree.files or not loss.cause.commit:
        return False
    changes = subject.derived(CommitLog).whole.touching(".gitmodules")
    return bool(changes) and git.is_ancestor(subject.tree.root, loss.cause.commit, changes[0].commit)


def _defines(name: str, line: LostLine) -> bool:
    return declares(name, line.path, line.old) or (is_distinctive(name) and reads(name, line.old))
