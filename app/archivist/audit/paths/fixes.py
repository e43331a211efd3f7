"""Correcting a path in the style in which it was written. No fix deletes: what a file did may live on elsewhere."""

import posixpath
import re
from urllib.parse import quote

from archivist.audit.finding import Fix
from archivist.audit.paths.base_folders import Setting
from archivist.audit.paths.reference import Form, is_file_name
from archivist.audit.paths.repo_paths import joined
from archivist.audit.paths.verdict import PathVerdict
from archivist.memory.document import EntryKind

# A file's name is untrusted, and must not bring markup or a second command into the entry.
HARMLESS = re.compile(r"[\w./\\@+*%{},\[\]()$-]+")


def correction_for(setting: Setting, verdict: PathVerdict) -> Fix | None:
    passage, new = setting.passage, _spelling(setting, verdict)
    if not (new and HARMLESS.fullmatch(new)) or (text := _replaced(setting, verdict, new)) == passage.entry.text:
        return None
    is_sure = is_read_surely(setting, verdict) or _all_readings_agree(setting, verdict, new)
    return Fix(f"Use {new}", (passage.reworded(text),), safe=verdict.is_certain and is_sure)


def is_read_surely(setting: Setting, verdict: PathVerdict) -> bool:
    """Whether the old path was found from the file's own place, and not by its end alone."""
    return any(joined(home, verdict.reference.path) == verdict.path for home in setting.homes)


def _all_readings_agree(setting: Setting, verdict: PathVerdict, new: str) -> bool:
    """Whether each file that the shorthand could mean here has only changed its extension, and to the same one."""
    ground, path = setting.ground, verdict.reference.path
    olds = [old for old in ground.history.gone.ending_with(path) if below(setting.scope, old)]
    if not olds or posixpath.splitext(new)[0] != posixpath.splitext(path)[0] or ground.now.ending_with(path):
        return False
    fates = map(ground.history.fate, olds)
    return all(f"/{steps[-1].new}".endswith(f"/{new}") and all(s.is_certain for s in steps) for steps in fates)


def _spelling(setting: Setting, verdict: PathVerdict) -> str | None:
    reference, target = verdict.reference, verdict.successor
    if target is None:
        return None
    if became_folder(setting, verdict) and not _can_name_folder(setting, verdict):
        return None
    written = reference.written.replace("\\", "/")
    new = _from_base(setting, verdict, target)
    if new is None:
        return None
    start = "/" if written.startswith("/") else "./" if written.startswith("./") and not new.startswith("../") else ""
    new = start + new + ("/" if reference.is_folder or became_folder(setting, verdict) else "")
    if reference.form is Form.LINK:
        return quote(new) if "%" in written or re.search(r"[ ()]", new) else new
    return new.replace("/", "\\") if "\\" in reference.written else new


def became_folder(setting: Setting, verdict: PathVerdict) -> bool:
    return is_file_name(verdict.path) and verdict.successor in setting.ground.now.folders


def _can_name_folder(setting: Setting, verdict: PathVerdict) -> bool:
    """A program that was given a file will not take a folder, and a folder has no lines."""
    reference = verdict.reference
    has_place = re.search(rf"{re.escape(reference.written)}[:#]\S", setting.passage.entry.text)
    return reference.form not in (Form.SHELL, Form.IMPORT) and not has_place


def _from_base(setting: Setting, verdict: PathVerdict, target: str) -> str | None:
    reference = verdict.reference
    base = next((b for b in setting.bases(reference) if joined(b, reference.path) == verdict.path), verdict.base)
    if reference.form in (Form.LINK, Form.IMPORT) or reference.path.startswith("../") or reference.cwd:
        return posixpath.relpath(f"/{target}", f"/{base}")
    in_scope = below(setting.scope, target)
    if in_scope and in_scope.partition("/")[0] == reference.path.partition("/")[0]:
        return in_scope  # The memory file has moved with it.
    return below(base, target) or in_scope or target


def below(folder: str, path: str) -> str | None:
    return path.removeprefix(f"{folder}/") if not folder or path.startswith(f"{folder}/") else None


def mention_of(path: str, is_start: bool = False) -> re.Pattern[str]:
    """Matches it, but not as a part of some longer path, unless it is the start of one."""
    end = "" if is_start else r"(?![A-Za-z0-9_/-]|\.[A-Za-z0-9])"
    return re.compile(rf"(?<![A-Za-z0-9_./\\-]){re.escape(path)}{end}")


def _replaced(setting: Setting, verdict: PathVerdict, new: str) -> str:
    """In prose every mention changes, such as a link's label. In code the same name can mean another file."""
    reference, passage = verdict.reference, setting.passage
    mention = mention_of(reference.written, is_start=reference.is_stem)
    if reference.form is Form.SHELL and not re.search(r"[./\\]", reference.written):
        mention = re.compile(rf"(?:(?<=cd )|(?<=pushd )|(?<=-C )){mention.pattern}")  # Elsewhere it is just a word.
    if passage.entry.kind is not EntryKind.CODE:
        text = mention.sub(lambda _: new, passage.entry.text)
        if reference.form is Form.LINK and reference.path.startswith("../"):  # Its label may be from the root.
            label = re.compile(rf"(\[`?){re.escape(verdict.path)}(`?\]\({re.escape(new)})")
            text = label.sub(lambda found: f"{found[1]}{verdict.successor}{found[2]}", text)
        return text
    lines = (mention.sub(lambda _: new, line) if n == reference.line else line for n, line in passage.lines)
    return "\n".join(lines)
