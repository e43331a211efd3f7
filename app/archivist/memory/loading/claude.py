"""Claude Code, from 2.1.277: every CLAUDE.md from the top of the disk down, with AGENTS.md as a fallback."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from archivist.base import world
from archivist.base.encoding import read_bytes
from archivist.base.errors import ArchivistError
from archivist.memory import globs
from archivist.memory.loading.importing import Dialect, follow_imports
from archivist.memory.loading.private_folders import claude_folder
from archivist.memory.loading.result import Cause, Item, Status
from archivist.memory.loading.run import Run, when_it_applies
from archivist.memory.loading.settings import names_setting, setting
from archivist.memory.loading.site import Site
from archivist.memory.loading.source import Source
from archivist.memory.scopes import Trigger, scope_of

OWN_NAMES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
FALLBACK_NAMES = ("AGENTS.md", ".claude/AGENTS.md")
FILE_BYTES = 4 * 1024 * 1024
IMPORT_DEPTH = 4
MEMORY_LINES = 200
MEMORY_BYTES = 25_000

_FALLBACK, _BOTH, _NEVER, _MANAGED = "claude-md-or-agents-md", "claude-md-and-agents-md", "claude-md", "managed-only"
_COMMENT = re.compile(r"<!--.*?(?:-->\s*|\Z)", re.DOTALL)
_DIALECT = Dialect(IMPORT_DEPTH, spellings=lambda found: [found.punctuated])


def load(run: Run) -> None:
    site = run.site
    home, managed = site.user_folder("CLAUDE_CONFIG_DIR", ".claude"), site.managed_folder
    layers = _settings(run)
    user, policy = layers[0], layers[-1]
    loader = _Loader(run, home, _excludes(layers), _mode([user, policy]))

    for source in run.find(managed, ["CLAUDE.md"], given=True) if managed else ():
        run.add(_stripped(source, "Your organisation's policy."))
        follow_imports(run, replace(_DIALECT, judge=_stripped), source)
    if home:
        for source in run.find(home, ["CLAUDE.md"], given=True):
            loader.take(source, "Your own instructions, for every project.")
        loader.take_rules(home / "rules", given=True)
    main_checkout, folders = _folders(run)
    hider = loader.take_project(folders)
    if home and has_auto_memory(run, layers):
        _load_auto_memory(run, home, setting([user, policy], str, "autoMemoryDirectory"), main_checkout)
    for folder in run.other_folders(run.folder):
        loader.defer_folder(folder, hider)


def _mode(layers: list[object]) -> str:
    """A project's own settings cannot choose it."""
    plugins = ("cc-plugin-agents-md@builtin", "agents-md@builtin")
    chosen = (setting(layers, str, "pluginConfigs", plugin, "options", "instructionFiles") for plugin in plugins)
    return next((mode for mode in chosen if mode in (_BOTH, _NEVER, _MANAGED)), _FALLBACK)


@dataclass
class _Loader:
    run: Run
    home: Path | None
    excludes: list[str]
    mode: str

    def take(self, source: Source, reason: str) -> None:
        if self.mode == _MANAGED:
            self.run.skip(source, "instructionFiles is set to managed-only.")
        elif source.real not in self.run.arrived:
            item = self.run.add(self._judge(source, reason))
            if item.is_loaded:
                follow_imports(self.run, replace(_DIALECT, judge=self._judge), source)

    def take_rules(self, folder: Path, given: bool) -> None:
        for source in self.run.site.sources_under(folder, (".md",), given):
            if condition := _condition(source):
                self._defer(source, condition)
            else:
                self.take(source, "A rule with no paths, so always on.")

    def take_project(self, folders: list[Path]) -> Source | None:
        """Returns the file that turns the fallback off, if one does."""
        own = {folder: self._own_files(folder) for folder in folders}
        hider = next((source for folder in reversed(folders) for source in own[folder]), None)
        for folder in folders:
            where = "Project instructions." if self.run.site.holds(folder) else "In a folder above the repo."
            personal = [source for source in own[folder] if source.location.name == "CLAUDE.local.md"]
            for source in own[folder]:
                if source not in personal:
                    self.take(source, where)
            for source in self.run.find(folder, FALLBACK_NAMES):
                if not self._passes_over(source, hider):
                    why = "instructionFiles loads both." if self.mode == _BOTH else "There is no CLAUDE.md to prefer."
                    self.take(source, f"{where} {why}")
            if folder / ".claude" != self.home:
                self.take_rules(folder / ".claude/rules", given=not self.run.site.holds(folder))
            for source in personal:
                self.take(source, "Your personal instructions for this project.")
        return hider

    def defer_folder(self, folder: Path, hider: Source | None) -> None:
        reason = f"When it reads a file under {self.run.site.name(folder)}/."
        own = self._own_files(folder)
        for source in own:
            self._defer(source, reason)
        supplied = {source.real for source in own} | {path for source in own for path in self._imported(source)}
        for source in self.run.find(folder, FALLBACK_NAMES):
            if source.real in supplied or not self._passes_over(source, next(iter(own), hider)):
                self._defer(source, reason)
        for source in self.run.site.sources_under(folder / ".claude/rules", (".md",)):
            self._defer(source, _condition(source) or reason)

    def _imported(self, importer: Source) -> Iterator[str]:
        found = (self.run.site.source(importer.location.parent / named.punctuated) for named in importer.imports)
        return (source.real for source in found if source)

    def _own_files(self, folder: Path) -> list[Source]:
        """The user's own ~/.claude/CLAUDE.md is no project's, even when the home folder is on the way."""
        return [source for source in self.run.find(folder, OWN_NAMES) if source.location.parent != self.home]

    def _passes_over(self, source: Source, hider: Source | None) -> bool:
        """List an AGENTS.md that is not to be loaded."""
        if self.mode == _NEVER:
            self.run.skip(source, "instructionFiles is set to claude-md.")
        elif self.mode == _FALLBACK and hider:
            reason = f"{hider.path} turns off the AGENTS.md fallback. An @AGENTS.md import would bring it back."
            self.run.hide(source, hider, reason)
        elif twin := next((i.source for i in self.run.items if i.is_loaded and i.source.data == source.data), None):
            self.run.skip(source, f"It is the same as {twin.path}.")
        else:
            return False
        return True

    def _defer(self, source: Source, reason: str) -> None:
        item = self._judge(source, reason)
        self.run.add(Item(source, Status.ON_DEMAND, reason) if item.is_loaded else item)

    def _judge(self, source: Source, reason: str) -> Item:
        if glob := _excluding(self.run.site, self.excludes, source.path):
            return Item(source, Status.NOT_LOADED, f"claudeMdExcludes has {glob}.")
        return _stripped(source, reason)


def excluded_among(site: Site, paths: Iterable[str]) -> set[str]:
    """Those that `claudeMdExcludes` keeps from a chat that starts in the root."""
    excludes = _excludes(_settings(Run("claude", site, site.root)))
    return {path for path in paths if _excluding(site, excludes, path)} if excludes else set()


def _settings(run: Run) -> list[object]:
    """The user's first, then the project's, and the organisation's policy last."""
    site = run.site
    home, managed = site.user_folder("CLAUDE_CONFIG_DIR", ".claude"), site.managed_folder
    user = run.settings(home and home / "settings.json", given=True)
    policy = run.settings(managed and managed / "managed-settings.json", given=True)
    project = [
        run.settings(folder / ".claude" / name)
        for folder in dict.fromkeys((site.root, run.folder))
        for name in ("settings.json", "settings.local.json")
    ]
    return [user, *project, policy]


def _excludes(layers: list[object]) -> list[str]:
    return [glob for layer in layers for glob in names_setting([layer], "claudeMdExcludes") or ()]


def _excluding(site: Site, excludes: list[str], path: str) -> str | None:
    absolute = ((site.origin or site.root) / path).as_posix()
    return next((glob for glob in excludes if globs.matches(glob, absolute)), None)


def _condition(rule: Source) -> str:
    """When a rule loads, or nothing for one that always does."""
    scope = scope_of(rule.document, "claude") if rule.document else None
    return when_it_applies(scope) if scope and scope.trigger is Trigger.GLOBS else ""


def _stripped(source: Source, reason: str) -> Item:
    """Comments that stand as blocks are taken out, and cost nothing."""
    if source.size > FILE_BYTES:
        return Item(source, Status.NOT_LOADED, "Claude Code skips a file over 4 MiB.", cause=Cause.LIMIT)
    removed = 0
    if document := source.document:
        for comment in document.comments:
            block = "".join(document.lines[comment.line - 1 : comment.end_line])
            removed += sum(len(text.encode(document.encoding.codec)) for text in _COMMENT.findall(block))
    note = f" Its {removed:,} bytes of HTML comments are left out." if removed else ""
    return Item(source, Status.LOADED, reason + note, source.size - removed)


def _folders(run: Run) -> tuple[Path, list[Path]]:
    """The main checkout, and the folders to load from, which leave out a main checkout around a worktree."""
    folders = [*run.site.ancestors, *run.site.down_to(run.folder)]
    checkout = run.project_folders()[0]
    main = _main_checkout(checkout)
    if main == checkout or main not in folders:
        return main, folders
    around = folders[folders.index(main) : folders.index(checkout)]
    for folder in around:
        for source in run.find(folder, (*OWN_NAMES, *FALLBACK_NAMES)):
            run.skip(source, "It belongs to the main checkout, and this folder is in a worktree.")
    return main, [folder for folder in folders if folder not in around]


def _main_checkout(checkout: Path) -> Path:
    """Judged by the text of a worktree's .git file, which is not followed."""
    with suppress(ArchivistError):
        data = None if world.islink(checkout / ".git") else read_bytes(checkout / ".git", ".git")
        target = (data or b"").decode(errors="replace").removeprefix("gitdir:").strip()
        folder = Path(os.path.normpath(checkout / target))
        if folder.parts[-3:-1] == (".git", "worktrees"):
            return folder.parents[2]
    return checkout


def has_auto_memory(run: Run, layers: list[object]) -> bool:
    """The variable overrules the setting, either way."""
    name = "CLAUDE_CODE_DISABLE_AUTO_MEMORY"
    disabled = (setting(layers, str, "env", name) or run.site.variable(name)).strip().lower()
    if disabled in ("1", "true", "yes", "on"):
        return False
    return disabled in ("0", "false", "no", "off") or setting(layers, bool, "autoMemoryEnabled") is not False


def _load_auto_memory(run: Run, home: Path, chosen: str | None, project: Path) -> None:
    folder = claude_folder(run, home, project)
    if chosen and run.site.home:
        folder = run.site.home / chosen.removeprefix("~/")
    for source in run.site.sources_under(folder, (".md",), given=True):
        if source.location == folder / "MEMORY.md":
            run.add(_index(source))
        else:
            run.defer(source, "Auto memory on one topic, read when the agent wants it.")


def _index(source: Source) -> Item:
    offset = kept = lines = 0
    for size, counts in _index_lines(source):
        if counts and (lines == MEMORY_LINES or kept + size > MEMORY_BYTES):
            part = 0 if lines == MEMORY_LINES else MEMORY_BYTES - kept
            reason = f"The index of its auto memory stops at {MEMORY_LINES} lines or {MEMORY_BYTES // 1000} kB."
            return Item(source, Status.CUT, reason, kept + part, Cause.LIMIT, cut_at=offset + part)
        offset += size
        if counts:
            kept, lines = kept + size, lines + 1
    return Item(source, Status.LOADED, "The index of its auto memory.", kept)


def _index_lines(source: Source) -> Iterator[tuple[int, bool]]:
    """Each line's bytes, and whether they count. Front matter and comments are taken out before the limits apply."""
    document = source.document
    if document is None:
        yield from ((len(line), True) for line in (source.data or b"").splitlines(keepends=True))
        return
    left_out = set(range(1, document.front_matter_lines + 1))
    for comment in document.comments:
        has_text_after = not document.lines[comment.end_line - 1].rstrip().endswith("-->")
        left_out.update(range(comment.line, comment.end_line + 1 - has_text_after))
    if document.encoding.bom:
        yield len(document.encoding.bom), False
    for number, line in enumerate(document.lines, 1):
        if number - 1 in left_out and not line.strip():
            left_out.add(number)  # The blank lines after a block go with it.
        yield len(line.encode(document.encoding.codec)), number not in left_out
