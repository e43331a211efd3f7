"""Repos whose commits have authors and ages."""

import os
import subprocess
import time

from tests.support import git, write

ANN, BOB = "Ann Lee <ann@example.com>", "Bob Ray <12+bobr@users.noreply.github.com>"
MENDED = "- Dates are parsed in `src/mended.py`.\n"
RULES = f"""\
# Rules

- Helpers are in `src/old.py`.
{MENDED}- Carts live in `src/new.py`.
- Prices live in `src/kept.py`.
"""


def commit_on(root, days_ago, author):
    when = f"{int(time.time()) - days_ago * 86400} +0000"
    git(root, "add", "--all")
    command = ["git", "-C", root, "commit", "--quiet", "--message=Change", f"--author={author}", f"--date={when}"]
    subprocess.run(command, check=True, env={**os.environ, "GIT_COMMITTER_DATE": when})


def repo_with_a_past(root):
    """Ann broke two entries 20 days ago. This week Bob broke a third, and one of hers was mended."""
    code = {f"src/{name}.py": f"{name} = 1\n" for name in ("old", "mended", "new", "kept", "other")}
    write(root, {"AGENTS.md": RULES, **code})
    git(root, "init", "--quiet")
    commit_on(root, 40, ANN)
    git(root, "rm", "--quiet", "src/old.py", "src/mended.py")
    commit_on(root, 20, ANN)
    git(root, "rm", "--quiet", "src/new.py")
    commit_on(root, 3, BOB)
    write(root, {"AGENTS.md": RULES.replace(MENDED, "")})
    commit_on(root, 2, ANN)
    return root.resolve()
