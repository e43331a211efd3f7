"""Names that an entry places in a file or a type, and that have left it. A namesake elsewhere does not bear it out."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

from archivist.audit.names.claims import Claim, claim_of, is_in_path
from archivist.audit.names.code import is_about_tests, whole
from archivist.audit.names.definitions import declares
from archivist.audit.names.fates import Fate, defines_in, defining_files, fate_of, stems
from archivist.audit.names.history import Loss, NameHistory, Place
from archivist.audit.names.mentions import Mention, Use, is_distinctive
from archivist.audit.names.search import CodeSearch
from archivist.audit.passages import Passage
from archivist.audit.paths.extract import references_in
from archivist.audit.paths.judge import shorthand_for
from archivist.audit.paths.reference import Reference, is_code
from archivist.audit.paths.repo_paths import Ground
from archivist.audit.subject import Subject
from archivist.audit.witness import Witness
from archivist.base import git
from archivist.memory.document import EntryKind

_MOST_HOMES = 12
_OWNER = re.compile(r"(?<![\w/-])(\w{3,80})(?:\.|::|#)$")
_PASSES_ALL_ON = re.compile(r"^\s*(?:export \*|from \S+ import \*|pub\S* use .*\*|include!|(?:source|\.) \S)", re.M)


def displaced_names(subject: Subject, uses: Mapping[tuple[str, str], list[Use]]) -> Iterator[tuple[Fate, list[Use]]]:
    """`uses` are by memory file and name, of names that the code still has somewhere."""
    search = subject.derived(CodeSearch)
    names = {name for _, name in uses if name.isidentifier() and is_distinctive(name)}
    holders = search.files_with(names - subject.derived(stems))  # All were searched for, so no code is read again.
    places: dict[Place, list[Use]] = defaultdict(list)
    watched: set[str] = set()
    for (path, name), its in uses.items():
        for use in its if holders.get(name) else ():
            homes = _homes_of(subject, *use, holders)
            watched.update(homes)
            if homes and set(homes).isdisjoint(holders[name]) and claim_of(*use, is_renamed=False) is Claim.PLAIN:
                for home in homes:
                    places[Place(path, name, home)].append(use)
    search.watch(watched)
    told: set[Use] = set()
    for place, loss in (subject.derived(NameHistory).losses_in(places) if places else {}).items():
        fate = _fate(subject, place, loss)
        if fate and (its := [use for use in places[place] if use not in told and _is_untrue(subject, fate, *use)]):
            told.update(its)
            yield fate, its


# Where an entry says that a name is.


def _homes_of(subject: Subject, passage: Passage, mention: Mention, holders: Mapping[str, list[str]]) -> list[str]:
    """The files of which one should have the name."""
    now, search = subject.derived(Ground).now, subject.derived(CodeSearch)
    if owner := _owner(mention):
        homes = holders.get(owner) or now.with_stem(owner)
        homes = [path for path in homes if not is_about_tests(path)]
    else:
        homes = [path for one in references_beside(passage, mention) for path in shorthand_for(now, one)]
        if any(holder.startswith(f"{home}/") for home in homes for holder in holders[mention.name]):
            return []
    homes = [path for path in dict.fromkeys(homes) if path in now.files and is_code(path) and search.is_code(path)]
    return homes if homes and len(homes) <= _MOST_HOMES and not is_in_path(mention) else []


def _owner(mention: Mention) -> str:
    """`Cart` in `Cart.add_item`."""
    found = _OWNER.search(mention.before[-90:]) if mention.before.endswith((".", "::", "#")) else None
    return found[1] if found else ""


def references_beside(passage: Passage, mention: Mention) -> list[Reference]:
    """The paths in its sentence, or on its line of a block."""
    if passage.entry.kind is EntryKind.CODE:
        return [one for one in references_in(passage) if one.line == mention.line]
    near = (one for one in references_in(passage) if abs(one.line - mention.line) <= 1)
    return [one for one in near if mention.name in one.before or mention.name in one.after]


# What became of it there.


def _fate(subject: Subject, place: Place, loss: Loss) -> Fate | None:
    fate, text = fate_of(subject, place.name, loss), subject.tree.read_text(place.home) or ""
    if not fate or fate.proof.is_local or not declares(place.name, place.home, fate.proof.old):
        return None
    if _PASSES_ALL_ON.search(text):
        return None
    gainers = _gainers(subject, place.name, loss)
    is_renamed = fate.is_renamed and not gainers and whole(fate.successor).search(text)
    successor = fate.successor if is_renamed else ""
    return replace(fate, successor=successor, is_plain_rename=False, home=place.home, new_homes=tuple(gainers))


def _gainers(subject: Subject, name: str, loss: Loss) -> list[str]:
    """The files that define it today, and did not before the change."""
    files = defining_files(subject, name)
    olds = git.read_blobs(subject.tree.root, [subject.derived(Witness).just_before(loss.cause)], files)
    had = {path for (_, path), old in olds.items() if defines_in(name, path, old)}
    return [path for path in files if path not in had and not is_about_tests(path)]


def _is_untrue(subject: Subject, fate: Fate, passage: Passage, mention: Mention) -> bool:
    """A type may keep a member that moved to another file, or that it now inherits."""
    if not (owner := _owner(mention)):
        return True
    lines = (subject.tree.read_text(fate.home) or "").splitlines()
    declared = [line for line in filter(whole(owner).search, lines) if declares(owner, fate.home, line)]
    is_its_file = bool(declared) or fate.home in subject.derived(Ground).now.with_stem(owner)
    has_parent = any(re.search(rf"{owner}\S*(?:\(\w|\s*: \w| < | extends )", line) for line in declared)
    return is_its_file and not fate.new_homes and (bool(fate.successor) or not has_parent)
