"""Deciding whether a path is stale. Most missing paths are fine, so a warning needs history or a link's syntax."""

import posixpath
import re
from dataclasses import replace

from archivist.audit.finding import Severity
from archivist.audit.paths import wording
from archivist.audit.paths.base_folders import Setting
from archivist.audit.paths.index import PathIndex, folders_above, is_commonplace
from archivist.audit.paths.reference import Form, Reference, extension, is_code, is_file_name
from archivist.audit.paths.repo_paths import Ground, joined
from archivist.audit.paths.verdict import PathVerdict

_KIND_OF_FILE = re.compile(r"(?:\*\*/)?\*+(?:\.[\w{},*]+)*")


def missing_places(setting: Setting, reference: Reference) -> list[str]:
    """Where the path could have been, likeliest first. Empty if it is there, or is no concern of this repo's."""
    ground = setting.ground
    if _KIND_OF_FILE.fullmatch(reference.path):
        return []
    if reference.is_glob and reference.is_bare and not reference.is_plain:
        return []  # It could be a group of settings, such as `log.*`.
    if any(ground.lists(joined(home, reference.path) or "") for home in setting.homes_of(reference)):
        return []
    readings = [joined(base, reference.path) for base in setting.bases(reference)]
    places = list(dict.fromkeys(place for place in readings if place is not None))
    if any(ground.has(place) or _lacks_only_extension(ground.now, reference, place) for place in places):
        return []
    return places


def judge(setting: Setting, reference: Reference, places: list[str]) -> PathVerdict | None:
    """`places` are its `missing_places`. It does not ask whether git ignores them."""
    ground = setting.ground
    if not places:
        return _left_behind(setting, reference)
    if reference.cwd and _was_left(setting, reference):
        return None
    if wording.holds_without_it(reference, setting.passage.statement) and not reference.is_exact:
        return None
    if setting.passage.is_proposed and wording.is_forbidden(reference):
        return None
    namesakes = [] if reference.is_exact else shorthand_for(ground.now, reference)
    for place in places:
        if olds := ground.had(place) or _with_extension(ground.history.gone, reference, place):
            return _once_there(setting, gone(ground, reference, place, olds), namesakes)
    if reference.written.startswith("/") and reference.form is not Form.LINK:
        return None  # A route, a slash command or a system file.
    if verdict := _once_somewhere(setting, reference, namesakes):
        return verdict
    if namesakes:
        return None
    return _in_moved_folder(setting, reference, places) or _never_there(setting, reference, places)


# Reading a reference, in the same way against today's files and those that are gone.


def _with_extension(index: PathIndex, reference: Reference, place: str) -> list[str]:
    """The files that it names as an import would."""
    if reference.is_plain or reference.is_bare or reference.is_exact:
        return []
    return [other for other in index.with_stem(posixpath.basename(place)) if posixpath.splitext(other)[0] == place]


def _lacks_only_extension(index: PathIndex, reference: Reference, place: str) -> bool:
    """As in an import, or in `pkg/cart.Total`, which names a symbol."""
    stems = () if reference.is_plain else {place, posixpath.splitext(place)[0]}
    return any(map(index.has_stem, stems))


def shorthand_for(index: PathIndex, reference: Reference) -> list[str]:
    """The paths of which the reference could be just the end."""
    path = re.sub(r"^(?:\.\./)+", "", reference.path)
    found = index.ending_with(path)
    if found or reference.is_plain:
        return found
    others = index.with_stem(posixpath.basename(path))
    return [other for other in others if f"/{posixpath.splitext(other)[0]}".endswith(f"/{path}")]


def _was_left(setting: Setting, reference: Reference) -> bool:
    """Whether a `cd` led to a folder that this repo never had."""
    folders = (joined(base, reference.cwd) for base in (*setting.named, *setting.homes))
    return not any(folder is not None and setting.ground.ever_had(folder) for folder in folders)


# Paths that git once tracked.


def gone(ground: Ground, reference: Reference, place: str, olds: list[str]) -> PathVerdict:
    """What became of `olds`, which the reference named. The last of them to go broke it."""
    old = min(olds, key=ground.history.last_seen)
    steps = ground.history.fate(old)
    successor = steps[-1].new
    if successor and reference.is_glob:
        changed = f"{posixpath.splitext(place)[0]}.{extension(successor)}"
        successor = changed if successor in ground.now.at(changed) else None
    elif successor and old != place and successor in ground.now.files:
        successor = posixpath.splitext(successor)[0]  # It was written without its extension.
    return PathVerdict(reference, None, place, steps, successor)


def witnessed(setting: Setting, verdict: PathVerdict, is_as_named: bool) -> PathVerdict:
    """With the severity that history supports. `is_as_named` says that no other thing can be meant."""
    reference, statement, cause = verdict.reference, setting.passage.statement, verdict.steps[0].cause
    if reference.is_exact:
        is_sure = True
    elif setting.stood_before(cause, reference.written):
        if wording.is_forbidden(reference) and not verdict.successor:
            return verdict  # A ban on what is gone holds, while one on what moved must follow it.
        if _may_tell_of_change(setting, verdict):
            return replace(verdict, successor=None)
        is_sure = not _may_be_any(setting, verdict)
    elif is_as_named and wording.is_plain_use(reference, statement):
        # A skill that is newer than the change may well describe some other project.
        is_sure = not (setting.is_on_demand or _may_be_any(setting, verdict))
    else:
        return replace(verdict, successor=None)
    return replace(verdict, severity=Severity.WARNING if is_sure else setting.doubt)


def _may_tell_of_change(setting: Setting, verdict: PathVerdict) -> bool:
    """Only a line that was edited since can. The more of it is new, the less it takes."""
    reference, statement, cause = verdict.reference, setting.passage.statement, verdict.steps[0].cause
    if setting.is_older_than(cause, reference.line):
        return False
    if wording.is_forbidden(reference) or _names_successor(setting, verdict):
        return True
    is_place = (reference.is_folder or reference.is_glob) and not verdict.successor
    if is_place and setting.was_written_by(cause, reference.line):
        return True  # Whoever emptied the place saw this line, and kept it.
    is_denial = wording.is_negative(reference, statement) and not setting.was_said_before(cause, reference)
    return is_denial or wording.may_tell_of_removal(reference, statement)


def _names_successor(setting: Setting, verdict: PathVerdict) -> bool:
    name = f"/{posixpath.basename(verdict.successor or '')}"
    return name not in f"/{verdict.reference.written}" and name in setting.passage.entry.text


def _may_be_any(setting: Setting, verdict: PathVerdict) -> bool:
    """Whether the entry could mean any file of that name, of which the repo only happened to have one."""
    reference = verdict.reference
    if reference.form is Form.COMMENT:
        return True  # Sample code.
    is_made, is_name = wording.may_be_made(reference), reference.is_bare and not reference.is_stem
    is_any_of_kind = reference.is_template or (reference.is_glob and setting.is_on_demand)
    if (is_made or is_any_of_kind) and not verdict.successor:
        return True  # The reader can make it again.
    if is_name and (is_made or wording.may_be_example(reference, setting.passage.statement)):
        return True
    is_whole = any(joined(base, reference.path) == verdict.path for base in setting.bases(reference))
    if setting.ground.was_code(verdict.steps[0].old) or (is_whole and not reference.is_bare):
        return False
    # Documents and data are made wherever a program or a skill runs.
    if setting.is_on_demand:
        return not verdict.steps[0].old.startswith(f"{setting.homes[0]}/")
    return not is_whole and (reference.is_data or reference.is_folder)


def _once_there(setting: Setting, verdict: PathVerdict, namesakes: list[str]) -> PathVerdict | None:
    """History has the very path."""
    reference = verdict.reference
    is_placed = bool(verdict.base) and not any(other.startswith(f"{verdict.base}/") for other in namesakes)
    if namesakes and not is_placed:
        # It reads as shorthand now. That is wrong only where it was a whole path, and to one place.
        is_whole = reference.form is Form.SHELL or not reference.is_bare
        if not is_whole or (len(namesakes) > 1 and not verdict.successor):
            return None
    if reference.is_bare and not (reference.is_plain or reference.is_exact) and reference.written.startswith("/"):
        return None  # A route or a slash command.
    if verdict.successor in namesakes and not setting.is_older_than(verdict.steps[0].cause, reference.line):
        return None  # It only moved into a folder, and whoever wrote this line afterwards left that folder out.
    is_as_named = not namesakes and _is_distinct(reference) and (reference.is_plain or reference.form is not Form.PROSE)
    return witnessed(setting, verdict, is_as_named)


def _once_somewhere(setting: Setting, reference: Reference, namesakes: list[str]) -> PathVerdict | None:
    """History has a path that ends with it. A namesake in another package does not excuse a package's own file."""
    ground, scope = setting.ground, f"{setting.scope}/"
    if reference.is_exact or not reference.is_plain:
        return None
    if namesakes and (not setting.scope or any(other.startswith(scope) for other in namesakes)):
        return None
    olds = [old for old in ground.history.gone.ending_with(reference.path) if old not in ground.now]
    near = [old for old in olds if old.startswith(scope)] or ([] if namesakes else olds)
    if not near or wording.may_be_elsewhere(reference, setting.passage.statement):
        return None
    old = min(near, key=ground.history.last_seen)
    verdict = gone(ground, reference, reference.path if reference.is_glob else old, near)
    if verdict.successor in namesakes or ground.is_ignored([old]):
        return None
    return witnessed(setting, verdict, len(olds) == 1 and not namesakes and _is_distinct(reference))


def _in_moved_folder(setting: Setting, reference: Reference, places: list[str]) -> PathVerdict | None:
    """Git need not know a file, such as a build's output, to know that a folder above it has moved."""
    ground, written = setting.ground, reference.written.rstrip("/")
    is_whole = not reference.parent and written.endswith(reference.path)
    if not is_whole or reference.is_exact or reference.form is Form.COMMENT or wording.is_made_up(reference.path):
        return None
    if setting.is_on_demand and is_code(reference.path):
        return None  # Source that git never had is a skill's made-up sample.
    bases = setting.bases(reference)
    lost = [above for above in folders_above(reference.path) if all(joined(b, above) not in ground.now for b in bases)]
    if not lost:
        return None
    inner = reference.path.removeprefix(f"{lost[-1]}/")
    start = replace(reference, written=written.removesuffix(inner), path=lost[-1], is_stem=True)
    folders = (place.removesuffix(f"/{inner}") for place in places)
    folder = next((folder for folder in folders if folder in ground.had(folder)), None)
    return _if_followed(setting, start, folder) if folder else None


def _left_behind(setting: Setting, reference: Reference) -> PathVerdict | None:
    """A folder can outlive its move by a stray file or two."""
    ground = setting.ground
    if setting.passage.is_proposed or (reference.is_bare and not reference.is_folder):
        return None
    places = (joined(home, reference.path) for home in setting.homes_of(reference))
    place = next((place for place in places if place in ground.now.folders), None)
    if not (place and ground.history.is_remnant(place)):
        return None
    readings = {joined(base, reference.path) for base in setting.bases(reference)}
    return _if_followed(setting, reference, place) if readings & ground.now.folders == {place} else None


def _if_followed(setting: Setting, reference: Reference, folder: str) -> PathVerdict | None:
    """A warning where the folder moved under a statement that stood, and otherwise nothing."""
    verdict = gone(setting.ground, reference, folder, [folder])
    if not (verdict.successor and setting.was_said_before(verdict.steps[0].cause, reference)):
        return None
    verdict = witnessed(setting, verdict, is_as_named=False)
    return verdict if verdict.severity is Severity.WARNING else None


def _is_distinct(reference: Reference) -> bool:
    """Whether the name is unlikely to match something in history by chance."""
    if not reference.is_bare:
        return True
    return is_file_name(reference.path) and not (reference.is_data or is_commonplace(reference.path))


# Paths that git has no record of.


def _never_there(setting: Setting, reference: Reference, places: list[str]) -> PathVerdict | None:
    ground, statement = setting.ground, setting.passage.statement
    first = reference.path.partition("/")[0]
    # A path is rooted if its first folder exists, which sets it apart from `and/or`, a package or a branch.
    rooted = [p for p in places if p.removesuffix(reference.path) + first in ground.now.folders]
    place = max(rooted, key=lambda place: posixpath.dirname(place) in ground.now, default=places[0])
    if ground.is_untracked_kind(place) or reference.is_stem or reference.form is Form.COMMENT:
        return None
    if not (reference.is_plain or rooted):
        return None
    is_real = not (reference.is_glob or wording.is_made_up(reference.path))
    if reference.is_exact and is_real and not reference.written.startswith("/") and ".local." not in place:
        if reference.form is Form.IMPORT and (setting.is_on_demand or ground.now.ending_with(reference.path)):
            return None  # It may only mention a file. `broken-import` knows where an agent must load one.
        if reference.form is Form.IMPORT and reference.path.count("/") == 1 and is_code(place) and not rooted:
            return None  # A scoped package, such as `@solana/web3.js`.
        is_sure = not wording.may_be_example(reference, statement)
        return PathVerdict(reference, Severity.WARNING if is_sure else setting.doubt, places[0])
    if reference.form is Form.PROSE and (reference.is_bare or not reference.is_plain):
        return None  # Such as Node.js.
    is_likely = is_real and rooted and reference.is_plain and wording.is_plain_use(reference, statement)
    return PathVerdict(reference, setting.doubt if is_likely else None, place)
