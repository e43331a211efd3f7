"""Whether a version in memory is meant as the present one, and not as one that was tried or that brought a feature.

History shows it best: someone renewed the line for an earlier version. Failing that, the version must stand by itself,
as in a list, where there is no room for another meaning.
"""

import posixpath
import re

from archivist.audit.manifests.index import Manifests
from archivist.audit.manifests.usage import Usage
from archivist.audit.stack.wording import is_declared
from archivist.audit.subject import Subject
from archivist.audit.values.claims import Claim
from archivist.audit.values.lines import Line
from archivist.audit.values.versions import is_runtime, tells_of_that_version
from archivist.audit.values.words import plain_name
from archivist.audit.witness import Witness
from archivist.memory.kinds import folder_of

_CLAUSE_END = re.compile(r"[,:|()\[\]—–→，：、（）]|\s[-+/&]\s")
_CURRENT = re.compile(r"\b(?:current(?!ly)|latest)\b|\bcurrently\W*(?:at )?v?$|当前|最新", re.I)
_LABEL = re.compile(r"(?:^|[|(])\W*(?P<owner>(?:project|package|app) )?(?:version|版本)\W*v?$", re.I)


def means_this_release(subject: Subject, claim: Claim) -> bool:
    """For the project's own version."""
    is_current = _CURRENT.search(claim.before[-50:]) or _CURRENT.match(claim.after.lstrip(" (*"))
    is_named = is_current or _is_labelled(subject, claim) or _follows_the_name(subject, claim)
    return bool(is_named and not re.match(r"[`*]* (?!is\b)[a-z]", claim.after)) or was_renewed(subject, claim)


def means_the_version_in_use(subject: Subject, claim: Claim, manifest: str) -> bool:
    """For a dependency's version. Skills tell of other projects, and of versions that they were tried with."""
    line, name = claim.line, claim.names[0] if claim.names else claim.neighbour
    if subject.memory.is_on_demand(line.path):
        return was_renewed(subject, claim)
    if subject.derived(Usage).is_used(f"{name.rpartition(' ')[2].lower()}/v{claim.value.partition('.')[0]}"):
        return False  # Code imports that version by name, as `zod/v3`.
    if tells_of_that_version(claim.before, claim.after):
        return _says_what_the_project_is(claim) or was_renewed(subject, claim)
    clause = _CLAUSE_END.split(claim.before.rpartition(name)[0] if name else claim.before)[-1]
    return (
        not re.search(r"\w", clause)
        or posixpath.basename(manifest) in claim.before + claim.after
        or is_runtime(claim.neighbour.rpartition(" ")[2])
        or (line.passage is not None and is_declared(line.passage, clause))
        or was_renewed(subject, claim)
    )


def _says_what_the_project_is(claim: Claim) -> bool:
    """As "Ferry is a Rails 7 app" does, at the top of a file."""
    passage = claim.line.passage
    is_opening = passage is not None and passage.entry in passage.document.entries[:2]
    return is_opening and bool(re.search(r"\bis an? .{1,30}$", claim.before))


def _is_labelled(subject: Subject, claim: Claim) -> bool:
    """In a folder that is no package, a bare "Version:" may be that of anything."""
    label, folder = _LABEL.search(claim.before), folder_of(claim.line.path)
    homes = (posixpath.dirname(path) for path in subject.derived(Manifests).package_paths)
    return label is not None and bool(label["owner"] or not folder or folder in homes)


def _follows_the_name(subject: Subject, claim: Claim) -> bool:
    packages = subject.derived(Manifests).packages_around(folder_of(claim.line.path))
    names = {plain_name(package.name.rpartition("/")[2]) for package in packages} - {""}
    is_named = plain_name(claim.neighbour.rpartition("/")[2]) in names
    return is_named and not (claim.is_floor or tells_of_that_version(claim.before))


def was_renewed(subject: Subject, claim: Claim) -> bool:
    """Whether the line replaced one that differed only in its version, while what it introduces stayed."""
    line, witness = claim.line, subject.derived(Witness)
    origin = witness.since(line.path, line.number)
    if origin is None:
        return False
    start, end = re.escape(line.text[: claim.start]), re.escape(line.text[claim.end :].rstrip())
    alike = re.compile(rf"{start}(\d+(?:\.\d+)*){end}")
    old, new = ("\n".join(witness.texts_at(at, origin.path)) for at in (f"{origin.commit}^", origin.commit))
    replaced = next((found for found in alike.finditer(old) if found[0] not in new), None)
    # "Changes in 1.2" takes the place of "Changes in 1.1" along with the text below it.
    if replaced and _introduces(line):
        return _next_line(old, replaced[0]) == _next_line(new, line.text)
    return replaced is not None


def _introduces(line: Line) -> bool:
    return line.passage is None or line.text.rstrip("*_ ").endswith((":", "："))


def _next_line(text: str, words: str) -> str:
    """The first line of text below the one that has these words, less its digits."""
    below = text.partition(words)[2].partition("\n")[2]
    return re.sub(r"\d+", "", below.strip().partition("\n")[0]).strip()
