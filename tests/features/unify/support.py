from archivist.features.unify.actions import look

COPILOT = ".github/copilot-instructions.md"


def texts_after(root, source="AGENTS.md"):
    """The files that the plan changes, and the plan."""
    found = look(root, source)
    return {change.path: change.after.decode() for change in found.changes}, found


def snapshot(root):
    paths = (path for path in root.rglob("*") if not {".git", ".archivist"} & {*path.relative_to(root).parts})
    return {path: path.read_bytes() if path.is_file() else None for path in paths}
