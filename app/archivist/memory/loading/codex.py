"""Codex: one file per folder from the project's root down, all within one budget of bytes. It has no imports."""

from pathlib import Path

from archivist.memory.loading.private_folders import owner_of_worktree
from archivist.memory.loading.result import Budget, Cause, Item, Status
from archivist.memory.loading.run import ABOVE_ROOT, Run, names_for_outside
from archivist.memory.loading.settings import names_setting, setting
from archivist.memory.loading.source import Source

DEFAULT_BUDGET = 32 * 1024
SYSTEM_SETTINGS = Path("/etc/codex/config.toml")
NAMES = ("AGENTS.override.md", "AGENTS.md")


def load(run: Run) -> None:
    home = run.site.user_folder("CODEX_HOME", ".codex")
    user = run.settings(home and home / "config.toml", given=True)
    if home:
        _load_home(run, home)
    system = run.settings(SYSTEM_SETTINGS if run.site.is_this_machine else None, given=True)
    own = [system, user]
    markers = names_setting(own, "project_root_markers")
    markers = [".git"] if markers is None else markers
    folders = run.project_folders(markers)
    trust = _trust(run, own, folders[0])
    configs = [] if trust == "untrusted" else [folder / ".codex/config.toml" for folder in folders]
    project = [run.settings(path, not run.site.holds(path)) for path in configs if path.parent != home]
    # In CI and on a shared server nobody's settings tell. A team that commits settings means them to count.
    layers = [*own, *project] if trust == "trusted" or user is None else own
    fallbacks = names_setting(layers, "project_doc_fallback_filenames") or []
    outside = names_for_outside(fallbacks, names_setting(own, "project_doc_fallback_filenames"))
    limit, once_trusted = _limit(layers), _limit([*own, *project])
    if home and trust is None:
        limit = min(limit, _limit(own))  # This user has yet to answer, so a larger budget could hide a cut.
    if trust is None and once_trusted != _limit(own):
        run.notes.append(
            f"The project sets a budget of {once_trusted:,} bytes, which counts only once you trust it in Codex. "
            f"Until then the budget is {_limit(own):,}."
        )

    for folder in run.site.down_to(run.folder):
        for source in run.find(folder, NAMES) if folder not in folders else ():
            run.skip(source, ABOVE_ROOT)
    wanted = 0
    for folder in folders:
        found = run.find(folder, dict.fromkeys((*NAMES, *(fallbacks if run.site.holds(folder) else outside))))
        if found and trust == "untrusted":
            run.skip(found[0], "Your config.toml marks this project as untrusted.")
        elif found:
            wanted += _spend(run, found[0], limit, max(limit - wanted, 0))
        for source in found[1:]:
            run.hide(source, found[0], f"Codex takes one file from each folder, and {found[0].path} comes first.")
    run.budget = Budget(limit, wanted, once_trusted, (*NAMES, *fallbacks), (".codex", *markers))
    for folder in run.other_folders(run.folder):
        for source in run.find(folder, NAMES)[:1]:
            run.skip(source, "Codex does not look below the folder that it starts in.")


def _trust(run: Run, own: list[object], project: Path) -> str | None:
    """What the user told Codex of the working folder, its project, or the checkout that a worktree belongs to."""
    site = run.site
    if not setting(own, dict, "projects"):
        return None
    here, root = ((site.origin or site.root) / site.name(folder) for folder in (run.folder, project))
    places = filter(None, (here, root, owner_of_worktree(root)))
    return next(filter(None, (setting(own, str, "projects", str(place), "trust_level") for place in places)), None)


def _limit(layers: list[object]) -> int:
    limit = setting(layers, int, "project_doc_max_bytes")
    return DEFAULT_BUDGET if limit is None or limit < 0 else limit


def _load_home(run: Run, home: Path) -> None:
    chosen = None
    for source in run.find(home, NAMES, given=True):
        if chosen:
            run.hide(source, chosen, f"{chosen.path} takes its place.")
        elif source.is_blank:
            run.skip(source, "It is empty.")
        else:
            chosen = run.load(source, "Your own instructions, which spend none of the budget.").source


def _spend(run: Run, source: Source, limit: int, left: int) -> int:
    """List a project file, and return how much of the budget it asks for."""
    budget = f"budget of {limit:,} bytes (project_doc_max_bytes)"
    if source.is_blank:
        run.skip(source, "It is empty.")
        return 0
    if source.size <= left:
        run.load(source, "Project instructions.")
    elif left:
        reason = f"The {budget} runs out after {left:,} of its {source.size:,} bytes."
        run.add(Item(source, Status.CUT, reason, left, Cause.LIMIT, cut_at=left))
    else:
        run.add(Item(source, Status.NOT_LOADED, f"Nothing is left of the {budget}.", 0, Cause.LIMIT, cut_at=0))
    return source.size
