"""Gemini CLI: GEMINI.md and each file named in `context.fileName`, from the git root down, with its imports."""

import re
from collections.abc import Iterator
from pathlib import Path

from archivist.base.encoding import split_lines
from archivist.memory.imports import Import
from archivist.memory.loading.importing import Dialect, follow_imports, names_a_file
from archivist.memory.loading.run import ABOVE_ROOT, Run, names_for_outside
from archivist.memory.loading.settings import names_setting, setting
from archivist.memory.loading.source import Source

DEFAULT_NAME = "GEMINI.md"
IMPORT_DEPTH = 5
_IMPORT = re.compile(r"(?<!\S)@([./A-Za-z]\S*)")


def file_names(layers: list[object]) -> list[str]:
    """The setting adds to GEMINI.md, and cannot take it away."""
    chosen = names_setting(layers, "context", "fileName") or names_setting(layers, "contextFileName") or []
    return list(dict.fromkeys([*chosen, DEFAULT_NAME]))


def find_imports(text: str) -> Iterator[Import]:
    """Only backticks protect an `@word`: not comments, nor fences of tildes."""
    for number, line in enumerate(split_lines(_without_code(text)), 1):
        yield from (Import(found[1], number) for found in _IMPORT.finditer(line))


def _without_code(text: str) -> str:
    """Gemini CLI knows no fences. It pairs equal runs of backticks, wherever in the file they stand."""
    parts = re.split(r"(`+)", text)  # Runs of backticks are at the odd places.
    last = {parts[index]: index for index in range(1, len(parts), 2)}
    opener = ""
    for index, part in enumerate(parts):
        if index % 2 and (part == opener or (not opener and last[part] > index)):
            opener = "" if opener else part
        elif opener:
            parts[index] = re.sub(r"[^\r\n]+", "`", part)
    return "".join(parts)


_DIALECT = Dialect(
    IMPORT_DEPTH, lambda source: find_imports(source.text), lambda found: [found.target], repeats=True, confined=True
)


def load(run: Run) -> None:
    base = run.site.user_folder("GEMINI_CLI_HOME", "")
    home = base and base / ".gemini"
    user = run.settings(home and home / "settings.json", given=True)
    project = [run.settings(folder / ".gemini/settings.json") for folder in dict.fromkeys((run.site.root, run.folder))]
    names = file_names([user, *project])
    outside = names_for_outside(names, file_names([user]))
    markers = names_setting([user, *project], "context", "memoryBoundaryMarkers")
    # A repo's settings must not learn which files exist above it.
    own_markers = {".git", *(names_setting([user], "context", "memoryBoundaryMarkers") or ())}
    folders = run.project_folders((".git",) if markers is None else markers, own_markers)
    if home:
        _load_home(run, home, outside, run.project_folders()[0])
    found = [source for at in folders for source in run.find(at, names if run.site.holds(at) else outside)]
    taken = set(run.arrived)
    for source in sorted(found, key=lambda source: str(source.location)):  # As text, so not always parent first.
        if source.real not in taken:
            taken.add(source.real)
            _take(run, source, "Project instructions, if you have trusted the folder.")
    for folder in run.site.down_to(run.folder):
        for source in run.find(folder, ["AGENTS.md"]) if "AGENTS.md" not in names else ():
            run.skip(source, "It is not listed in context.fileName.")
        for source in run.find(folder, names) if folder not in folders else ():
            run.skip(source, ABOVE_ROOT)
    for folder in run.other_folders(run.folder):
        for source in run.find(folder, names):
            run.defer(source, f"When a tool touches a path under {run.site.name(folder)}/.")


def _load_home(run: Run, home: Path, names: list[str], project: Path) -> None:
    for source in run.find(home, names, given=True):
        _take(run, source, "Your own instructions, for every project.")
    if slug := setting([run.settings(home / "projects.json", given=True)], str, "projects", str(project)):
        private = home / "tmp" / slug / "memory"
        for source in run.find(private, ["MEMORY.md"], given=True) or run.find(private, names, given=True):
            _take(run, source, "Your private memory for this project.")
    for extension in run.site.listing(home / "extensions", given=True):
        folder = home / "extensions" / extension
        if manifest := run.settings(folder / "gemini-extension.json", given=True):
            for source in run.find(folder, names_setting([manifest], "contextFileName") or [DEFAULT_NAME], given=True):
                _take(run, source, f"From the extension {extension}, if it is enabled.")


def _take(run: Run, source: Source, reason: str) -> None:
    if not run.load(source, reason).is_loaded:
        return
    before = len(run.items)
    follow_imports(run, _DIALECT, source)
    followed = {item.import_line for item in run.items[before:] if item.importer is source}
    words = [found for found in find_imports(source.text) if found.line not in followed and not names_a_file(found)]
    if words:
        run.notes.append(
            f"Gemini CLI takes @{words[0].target[:60]} at {source.path}:{words[0].line} for an import, and puts an "
            "error in its place. Backticks prevent that."
        )
