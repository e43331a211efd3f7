"""What became of the names that memory has and the code lacks."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto

from archivist.audit.commit_log import CommitLog
from archivist.audit.names.changes import LostLine, lost_lines, successor_of, words_of
from archivist.audit.names.code import Finder, is_about_tests, is_code, spellings, whole, without_comments
from archivist.audit.names.definitions import declares, is_import, reads, sets, spells_out
from archivist.audit.names.history import Loss, NameHistory, Sought
from archivist.audit.names.mentions import is_distinctive
from archivist.audit.names.search import CodeSearch
from archivist.audit.paths.reference import is_code as is_source_file
from archivist.audit.subject import Subject
from archivist.audit.witness import Witness
from archivist.base import cache, git

_MOST_RENAMES = 3
_FILES_FOR_A_WORD = 3  # In which a plain word must have been renamed.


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
    is_written_anew: bool = False  # Its uses took the successor, but its definition did not.
    first_successor: str = ""  # If that was renamed in turn.
    home: str = ""  # The file that lost it, where other code may still have the name.
    new_homes: tuple[str, ...] = ()  # The files that have since come to define it.
    is_left_in_tests: bool = False

    @property
    def is_renamed(self) -> bool:
        """Whether the thing itself lives on, under its successor."""
        return self.sign is Sign.DEFINED and bool(self.successor) and not self.is_written_anew


def missing_among(subject: Subject, names: Collection[str], in_any_spelling: bool = True) -> set[str]:
    """Those that the code lacks, and that no file or folder is called by."""
    names = set(names) - subject.derived(stems)
    holders = subject.derived(CodeSearch).files_with({form for name in names for form in spellings(name)})
    forms = {name: spellings(name) if in_any_spelling or name[:2] != "--" else [_literal(name)] for name in names}
    return {name for name in names if not any(holders.get(form) for form in forms[name])}


def left_in_tests(subject: Subject, names: Collection[str]) -> set[str]:
    """Those that only tests have. A test may check that a name is gone, or keep it in a mock or a fixture."""
    holders = subject.derived(CodeSearch).files_with(set(filter(is_distinctive, names)) - subject.derived(stems))
    return {name for name, paths in holders.items() if paths and all(map(is_about_tests, paths))}


def defining_files(subject: Subject, name: str) -> list[str]:
    paths = subject.derived(CodeSearch).files_with([name])[name]
    texts = ((path, subject.tree.read_text(path) or "") for path in paths)
    return [path for path, text in texts if defines_in(name, path, text.encode(errors="replace"))]


def defines_in(name: str, path: str, data: bytes) -> bool:
    lines = without_comments(data).decode(errors="replace").splitlines()
    return any(_defines(name, LostLine(path, line)) for line in filter(whole(name).search, lines))


def stems(subject: Subject) -> set[str]:
    paths = (*subject.tree.files, *subject.tree.folders)
    return {path.rpartition("/")[2].lstrip(".").partition(".")[0] for path in paths}


def fates_of(
    subject: Subject, missing: Mapping[tuple[str, str], bool], is_proposed: bool
) -> dict[tuple[str, str], Fate]:
    """By memory file and name. A name that the code never had while the file did has none.

    `missing` says of each whether to search the tests too.
    """
    sought = {Sought(path, name, _literal(name)): in_tests for (path, name), in_tests in missing.items()}
    flags = missing_among(subject, {name for _, name in missing if name.startswith("--") and "-" in name[2:]})
    sought |= {Sought(path, name, _field(name)): False for path, name in missing if name in flags}
    losses = subject.derived(NameHistory).losses(sought, is_proposed)
    distinct = dict.fromkeys((one.name, one.form, loss) for one, loss in losses.items())
    fates = {
        (name, form, loss): fate
        for name, form, loss in distinct
        if (fate := (fate_of if form == _literal(name) else _fate_of_field)(subject, name, loss))
    }
    gone = missing_among(subject, {fate.name for fate in fates.values()})
    gone_too = missing_among(subject, {fate.successor for fate in fates.values() if _may_be_gone_too(subject, fate)})
    fates |= {pair: _renamed_again(subject, fate) for pair, fate in fates.items() if fate.successor in gone_too}
    # A flag may now be derived from a field of its name, unless it took another.
    left = left_in_tests(subject, {fate.name for fate in fates.values()})
    fates = {
        pair: replace(fate, is_left_in_tests=fate.name in left)
        for pair, fate in fates.items()
        if (_is_leftover(subject, fate) if fate.name in left else fate.name in gone or fate.is_renamed)
    }
    found = ((one, fates.get((one.name, one.form, loss))) for one, loss in losses.items())
    return {(one.path, one.name): fate for one, fate in found if fate}


def _is_leftover(subject: Subject, fate: Fate) -> bool:
    """Whether the tests only mention what the rest of the code once defined."""
    is_own = fate.sign is Sign.DEFINED and not is_about_tests(fate.proof.path)
    return is_own and not defining_files(subject, fate.name)


def _renamed_again(subject: Subject, fate: Fate) -> Fate:
    """With the name that its successor, which is gone too, has today. The cause stays the change that broke memory."""
    history, last = subject.derived(NameHistory), fate
    for _ in range(_MOST_RENAMES):
        loss = history.loss_after(last.loss.cause.commit, _literal(last.successor))
        if not (loss and (later := fate_of(subject, last.successor, loss)) and later.is_renamed):
            break
        if not _may_be_gone_too(subject, last := later):
            return replace(fate, successor=last.successor, is_plain_rename=False, first_successor=fate.successor)
        if not missing_among(subject, [last.successor]):
            break  # What has that name now may be another thing.
    return replace(fate, successor="")


def _may_be_gone_too(subject: Subject, fate: Fate) -> bool:
    """A look at the file that gained the successor mostly spares a search of all the code."""
    text = subject.tree.read_text(fate.proof.path) if fate.successor else None
    return bool(fate.successor) and not Finder([fate.successor]).names_in((text or "").encode(errors="replace"))


def _literal(name: str) -> str:
    """Many programs define `--dry-run` as "dry-run"."""
    return name[2:] if name.startswith("--") and is_distinctive(name[2:]) else name


def _field(flag: str) -> str:
    return flag[2:].replace("-", "_")


def _fate_of_field(subject: Subject, flag: str, loss: Loss) -> Fate | None:
    """For a flag that the code never spelled out."""
    line = next((line for line in lost_lines(subject, _field(flag), loss) if line.is_option), None)
    if line is None:
        return None
    is_renamed = line.successor.islower() and line.is_in_place and words_of(flag) & words_of(line.successor)
    return Fate(flag, loss, line, Sign.DEFINED, f"--{line.successor.replace('_', '-')}" if is_renamed else "")


def fate_of(subject: Subject, name: str, loss: Loss) -> Fate | None:
    form = _literal(name)
    lines = lost_lines(subject, form, loss)
    own = sorted((line for line in lines if _defines(name, line)), key=lambda line: line.is_local)
    heir = successor_of(form, lines)
    renamed = [line for line in (*own, *lines) if heir and line.successor == heir]
    if renamed and (renamed[0] in own or _is_rename(subject, name, loss, lines, renamed, bool(own))):
        is_plain = bool(own) and len(lines) > 1 and all(line.successor == heir for line in lines)
        sign = Sign.DEFINED if own else Sign.USED
        is_anew = bool(own) and renamed[0] not in own
        return Fate(name, loss, renamed[0], sign, name.removesuffix(form) + heir, is_plain, is_anew)
    if not own and (given := next((line for line in lines if _gives(name, line)), None)):
        return Fate(name, loss, given, Sign.NONE if _may_be_in_submodule(subject, loss) else Sign.USED)
    if not own:
        return Fate(name, loss, lines[0], Sign.NONE) if lines and name.isidentifier() and is_distinctive(name) else None
    if _may_be_in_submodule(subject, loss):
        return Fate(name, loss, own[0], Sign.NONE)
    is_variable = name.isupper() and not any(declares(name, line.path, line.old) for line in own)
    return Fate(name, loss, own[0], Sign.USED if is_variable else Sign.DEFINED)


def _is_rename(
    subject: Subject, name: str, loss: Loss, lines: list[LostLine], renamed: list[LostLine], is_own: bool
) -> bool:
    """If not its definition, a key or several uses must have a new name. Else one thing gave way to another."""
    is_foreign = not is_own and name.isidentifier() and any(is_import(line.old) for line in lines)
    if not is_distinctive(name):
        return len({line.path for line in renamed}) >= _FILES_FOR_A_WORD and not _existed_before(
            subject, renamed[0].successor, loss
        )
    if is_foreign or (is_own and not words_of(name) & words_of(renamed[0].successor)):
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


def _gives(name: str, line: LostLine) -> bool:
    """As a string in source code or a key of settings. What a manifest depends on is for `stale-claim` to judge."""
    if not (is_distinctive(name) and name[0].isalpha()) or name.isupper():
        return False  # A variable that the code only sets is for another program to read.
    if is_source_file(line.path):
        return spells_out(name, line.old)
    return sets(name, line.old) and not re.search(r"\d\.\d|[\^~]\d|workspace|catalog:|\bpath\b|\bgit\b", line.old)


def _defines(name: str, line: LostLine) -> bool:
    return declares(name, line.path, line.old) or (is_distinctive(name) and reads(name, line.old))
