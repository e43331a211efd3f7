"""A script as its simple commands, each with the folder that it runs in."""

import os
import re
from typing import NamedTuple

_HERE_DOCUMENT = re.compile(r"""<<-? ?["']?(\w+)["']?([^\n]*)(?:\n.*?^\s*\1\s*$|.*)""", re.DOTALL | re.MULTILINE)
_TOKEN = re.compile(
    r"""\#.*|\\\n|(?:\d?>[>&]?|&>>?|<+) *[^\s;&|()]*"""  # None of these is a word.
    r"""|(?P<joint>&&|\|\||[;&|()\n])"""
    r"""|(?P<word>(?:'[^']*+'|"(?:[^"\\]|\\[\s\S])*+"|\$\([^()]*+\)|`[^`]*+`|\\.|[^\s;&|()<>\\])++)"""
)
_GRAMMAR = frozenset({"do", "then", "else", "{", "}", "$", "time", "env", "exec", "nohup"})
_ACTIVATION = re.compile(r"(?:source|\.) (?:\S*/)?(\.?\w*env[\w.]*/bin/activate)|((?:conda|mamba) activate [\w.-]+)")


class Step(NamedTuple):
    words: tuple[str, ...]  # Still quoted.
    folder: str | None  # From where the script starts. None after a `cd` that cannot be followed.
    before: str  # What joins it to the command before, such as `&&`.
    after: str
    setting: str  # The command that activated an environment for it.


def steps_in(script: str) -> list[Step]:
    steps, words = list[Step](), list[str]()
    folders: list[str | None] = [""]  # One for each open subshell.
    before = setting = ""
    for token in _TOKEN.finditer(_HERE_DOCUMENT.sub(r"\2", script) + "\n"):
        if token["word"] and (words or token["word"] not in _GRAMMAR):
            words.append(token["word"])
        elif joint := token["joint"]:
            if words and words[0] in ("cd", "pushd", "popd", "Set-Location"):
                folders[-1] = _moved(folders[-1], words[1].strip("\"'") if words[1:] else "~")
            elif found := _ACTIVATION.fullmatch(" ".join(words)):
                setting = found[2] or f"source {found[1]}"
            elif words:
                steps.append(Step(tuple(words), folders[-1], before, joint, setting))
            before, words = joint if words or joint not in "(\n" else before, []
            if joint == "(":
                folders.append(folders[-1])
            elif joint == ")" and folders[1:]:
                folders.pop()
    return steps


def _moved(folder: str | None, target: str) -> str | None:
    if re.search(r"^[~-]|[$`*]", target) or (folder is None and not os.path.isabs(target)):
        return None
    return os.path.join(folder or "", target)
