import json
import os

from tests.support import read

ALL = "--agent codex --agent claude --agent gemini --agent cursor --agent copilot --agent antigravity"


def tree(root):
    """Every folder, link and file with its mode, except git's and Archivist's own state."""
    found = {}
    for path in root.rglob("*"):
        name = path.relative_to(root)
        if name.parts[0] not in (".git", ".archivist", "archivist"):
            content = os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes()
            found[name.as_posix()] = (content, path.lstat().st_mode)
    return found


def load(root, name):
    return json.loads(read(root, name))
