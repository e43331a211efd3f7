"""Memory files to slim."""

import json

from archivist.features.slim import demo

BOARD = demo._FILES
BAN = "Do not rename a field of the feed: customers' dashboards read it.\n"


def table(name, rows=12):
    return "| Name | Meaning |\n|---|---|\n" + "".join(
        f"| `{name}{n}` | Row {n} of the {name} |\n" for n in range(rows)
    )


def guide(*sections):
    """Each section is a title and its text."""
    opening = "# Shop\n\nThis is the code of the shop, for agents to use.\n"
    return opening + "".join(f"\n## {title}\n\n{text}" for title, text in sections)


def slim(cli, *arguments):
    return json.loads(cli("slim", *arguments, "--json").stdout)


def moves(plan):
    return {section["title"]: section["move"]["to"] for section in plan["sections"] if section["move"]}


def files_in(root):
    """With the folders, and without what Archivist and git keep."""
    paths = (path for path in root.rglob("*") if path.relative_to(root).parts[0] not in (".git", ".archivist"))
    return {path.relative_to(root).as_posix(): path.is_file() and path.read_bytes() for path in paths}
