"""Finding the repo and the files that an event is about."""

import os
from collections.abc import Iterator
from glob import iglob
from itertools import islice
from pathlib import Path

from archivist.base.folders import enclosing_repo

_MOST_MATCHES = 100


def repos_around(folders: list[str]) -> Iterator[Path]:
    return filter(None, map(_repo_around, folders))


def _repo_around(folder: str) -> Path | None:
    """The repo that a command run in `folder` means, or None where there is neither a repo nor any memory."""
    root = enclosing_repo(Path(os.path.realpath(folder)))
    if str(root) == os.path.realpath(os.path.expanduser("~")):
        return None  # No project, even with dotfiles in git: the agents keep their own notes there.
    if os.path.lexists(root / ".git"):
        return root
    from archivist.memory.repos import holds_memory

    return root if holds_memory(root) else None


def paths_named(path: str, here: str | None, is_pattern: bool) -> list[str]:
    """What a word of a script means in the folder `here`. Nothing, if that depends on what is unknown."""
    for name, value in (("PWD", here), ("HOME", os.path.expanduser("~"))):
        if value and "$" in path:
            path = path.replace(f"${{{name}}}/", f"{value}/").replace(f"${name}/", f"{value}/")
    if not path or "$" in path or "`" in path or (here is None and not os.path.isabs(path)):
        return []
    matches = islice(iglob(path, root_dir=here or None), _MOST_MATCHES) if is_pattern else [path]
    return [os.path.join(here or "", match) for match in matches]
