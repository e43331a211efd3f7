"""Modules that an entry names by their address, as `shop.carts` or `shop::carts`, and whose file is gone."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterator

from archivist.audit.names.changes import LostLine
from archivist.audit.names.fates import Fate, Sign
from archivist.audit.names.history import Loss
from archivist.audit.names.mentions import Mention, Use
from archivist.audit.names.search import CodeSearch
from archivist.audit.paths.index import PathIndex
from archivist.audit.paths.reference import extension, is_file_name
from archivist.audit.paths.repo_paths import Ground
from archivist.audit.subject import Subject

_ADDRESS = re.compile(r"[a-z]\w*+(?P<joint>\.|::)\w++(?:(?P=joint)\w++){0,12}", re.ASCII)
_LANGUAGES = {".": ("py", "java", "kt", "scala"), "::": ("rs",)}  # Those in which an address follows the folders.


def lost_modules(subject: Subject, starts: Collection[Use]) -> Iterator[tuple[Fate, list[Use]]]:
    """`starts` are mentions of any name, some of which begin an address."""
    ground = subject.derived(Ground)
    uses: dict[tuple[str, str], list[Use]] = defaultdict(list)
    for passage, mention in starts:
        if module := _missing_module(ground.now, mention):
            whole = Mention(module, mention.line, mention.text, mention.start, mention.start + len(module), True)
            uses[passage.path, module].append((passage, whole))
    fates = {module: fate for module in {module for _, module in uses} if (fate := _fate(ground, module))}
    # A package may pass on what was once a module of its own, and then the code still has the address.
    holders = subject.derived(CodeSearch).files_with(fates)
    yield from ((fates[module], its) for (_, module), its in uses.items() if module in fates and not holders[module])


def _missing_module(now: PathIndex, mention: Mention) -> str:
    """The address, as far as its first part that is no folder or file. Its start must be a folder."""
    found = _ADDRESS.match(mention.text, mention.start) if mention.is_quoted else None
    if not found or mention.before.endswith((".", ":", "/")) or is_file_name(found[0]):
        return ""
    joint, parts = found["joint"], found[0].split(found["joint"])
    folders = [path for path in now.named(parts[0]) if path in now.folders]
    for count, part in enumerate(parts[1:] if folders else (), 2):
        places = [f"{folder}/{part}" for folder in folders]
        if not any(map(now.has_stem, places)):
            return joint.join(parts[:count])
        if not (folders := [place for place in places if place in now.folders]):
            break
    return ""


def _fate(ground: Ground, module: str) -> Fate | None:
    joint, history = "::" if "::" in module else ".", ground.history
    path, endings = module.replace(joint, "/"), _LANGUAGES[joint]
    files = (old for ending in endings for old in history.gone.ending_with(f"{path}.{ending}"))
    folders = (
        old
        for old in history.gone.ending_with(path)
        if any(extension(inside) in endings for inside in history.gone.starting_with(f"{old}/"))
    )
    if not (old := min((*files, *folders), key=history.last_seen, default="")):
        return None
    steps = history.fate(old)
    # Git sees no rename where the file was also written anew.
    rewrites = [new for new in history.came_with(steps[-1]) if posixpath.basename(new) == posixpath.basename(old)]
    heir = steps[-1].new or (rewrites[0] if len(rewrites) == 1 else "")
    root, new = posixpath.splitext(old)[0].removesuffix(path), posixpath.splitext(heir)[0]
    parts = new.removeprefix(root).split("/") if new.startswith(root) else []
    successor = joint.join(parts) if parts[:1] == path.split("/")[:1] and all(map(str.isidentifier, parts)) else ""
    return Fate(module, Loss(steps[0].cause, (old,)), LostLine(old, ""), Sign.DEFINED, successor)
