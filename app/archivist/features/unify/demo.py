"""A repo for the demo in which three agents' files have grown apart."""

from collections.abc import Callable
from pathlib import Path

_FILES = {
    "AGENTS.md": """\
# Tool library

## Loans

- A loan lasts 14 days.
- Never lend a tool that is marked for repair.
""",
    "CLAUDE.md": """\
# CLAUDE.md

## Loans

- A loan lasts 21 days.
- Never lend a tool that is marked for repair.
- Send the reminder two days before a tool is due.

## Catalogue

| Column | Holds |
|---|---|
| tool | The name on the label |
| shelf | A letter and a number, such as B4 |

- Sort the catalogue by shelf, and then by tool.
- Keep the row of a tool that was lost, and leave its shelf empty.

## Claude Code

- Use plan mode before changing the columns of the catalogue.
""",
    ".github/copilot-instructions.md": """\
# Copilot instructions

## Catalogue

- Always sort the catalogue by shelf, and then by tool.
- Write a tool's name in the singular, without its brand.

## Members

- Never print a member's address on a receipt.
- Ask for a deposit for any power tool.
""",
}


def furnish(root: Path, commit: Callable[..., None]) -> None:
    for name, text in _FILES.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text.encode())
    commit("Write instructions for each agent")
