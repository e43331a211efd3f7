"""The program that a command really runs, behind `uv run`, `npx` and their like."""

from collections.abc import Sequence
from functools import cache

from archivist.audit.commands.shell import Word
from archivist.audit.manifests.formats import known, table_at, texts_at, tool_table


def launched(words: Sequence[Word]) -> tuple[Sequence[Word], bool]:
    """The words from that program on, and whether it is looked for among the project's dependencies."""
    for kind, launcher in _launchers():
        if words and words[0].text == launcher[0] and [word.text for word in words[: len(launcher)]] == launcher:
            rest, own = words[len(launcher) :], []
            while rest and rest[0].text.startswith("-"):
                own.append(rest[0].text)
                rest = rest[2 if rest[0].text in known("takes-value", launcher[0]) else 1 :]
            if rest:
                return launched(rest)[0], kind == "installed" and "--with" not in own
    return words, False


def is_fetched(words: Sequence[Word]) -> bool:
    """Whether the program is fetched for the purpose, whatever the project has."""
    typed = " ".join(word.text for word in words[:3])
    return any(typed.startswith(f"{launcher} ") for launcher in texts_at(tool_table(), "launchers", "fetched"))


@cache
def _launchers() -> list[tuple[str, list[str]]]:
    kinds = table_at(tool_table(), "launchers")
    return [(kind, one.split()) for kind in kinds for one in texts_at(kinds, kind)]
