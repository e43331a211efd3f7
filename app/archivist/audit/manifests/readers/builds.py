"""What one file of a build tool defines. Plugins and other machines add to it, so no list here is ever whole."""

import json
import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from archivist.audit.manifests.formats import Table, known, parse_table, table_at, text_at, texts_at, value_at
from archivist.audit.manifests.packages import bodies

ANY = "*"  # The name that a file defines if it cannot be read, or takes names from elsewhere.
_LINES_OF_BODY = 4
_MOST_EXPANSIONS = 500

_MISE_FILE_TASK = re.compile(r"(?:^|/)\.?mise[-/]tasks/(.+)")
_GRADLE_TASK = re.compile(
    r"""\b(?:register|create|task)(?:<[\w.]+>)?[ (]+["']([\w-]+)["']|^[ \t]*task (\w+)"""
    r"|\bval (\w+)(?:: [\w.<>]+)? by (?:tasks\.)?(?:registering|creating)",
    re.M,
)
_GRADLE_PLUGIN = re.compile(r"""(?:\bid[ (=]+|\bplugin: *)["'](?:[\w-]+\.)*([a-z]+)[\w-]*["']""")
_RAKE = re.compile(r"""( *)(?:(namespace)|task|multitask|[\w:]*Task\.new)[ (]+(?::?["']([\w:-]+)["']|:?(\w+))""")


class Target(NamedTuple):
    noun: str
    name: str


Defined = Iterator[tuple[Target, str]]  # Each with its body, which serves only to recognise a rename.


def _named(noun: str, table: Table | None, *keys: str) -> Defined:
    found = {ANY: ""} if table is None else bodies(table_at(table, *keys))
    return ((Target(noun, name), "" if body == "{}" else body) for name, body in found.items())


def _lines_after(text: str, place: int) -> str:
    lines = text[place : place + 400].partition("\n\n")[0].split("\n")[1 : _LINES_OF_BODY + 1]
    return "\n".join(line.strip() for line in lines)


def _json_with_comments(text: str) -> Table | None:
    bare = re.sub(r'("(?:[^"\\\n]|\\.)*+"?)|//.*|/\*(?s:.*?)(?:\*/|\Z)', lambda found: found[1] or "", text)
    return parse_table(".json", re.sub(r",(?=\s*+[}\]])", "", bare))


def read_mise(path: str, text: str) -> Defined:
    in_folder = _MISE_FILE_TASK.search(path)
    if in_folder and not path.endswith(".toml"):
        name = re.sub(r"(?:/_default)?(?:\.\w+)?$", "", in_folder[1]).replace("/", ":")
        aliases = " ".join(re.findall(r"^(?:#|//) ?\[?MISE\]? alias(?:es)? ?=(.*)", text, re.M | re.I))
        yield from ((Target("task", each), text) for each in (name, *re.findall(r"[\w:-]+", aliases)))
        return
    table = parse_table(path, text)
    if table is None or value_at(table, "task_config", "includes"):
        yield Target("task", ANY), ""
    for name, task in ((table or {}) if in_folder else table_at(table, "tasks")).items():
        body = json.dumps(value_at(task, "run") or task, default=str)
        yield from ((Target("task", each), body) for each in (name, *texts_at(task, "alias")))


def read_tox(path: str, text: str) -> Defined:
    """A name is made of factors, and tox takes any mix of those that its settings mention."""
    if path.endswith(".toml"):
        table = parse_table(path, text)
        tox = table_at(table, "tool", "tox") if path.endswith("pyproject.toml") else table_at(table)
        yield from _named("environment", None if table is None else tox, "env")
        listed = re.findall(r"[\w.-]+", json.dumps(tox.get("env_list", ""), default=str))
        yield from ((Target("environment", name), "") for name in listed if name not in table_at(tox, "env"))
        text = text_at(tox, "legacy_tox_ini")
    sections = {found[1]: _lines_after(text, found.end()) for found in re.finditer(r"^\[testenv:(.+)\]", text, re.M)}
    listed = re.findall(r"^env_?list *=(.*(?:\n[ \t].*)*)|^[ \t]+([\w,!{}-]+): ", text, re.M)
    for pattern, body in ({" ".join(map(" ".join, listed)): ""} | sections).items():
        for name in (name for word in re.findall(r"(?:[\w.-]|\{[^{}]*\})+", pattern) for name in _expanded(word)):
            yield from ((Target("environment", factor), "") for factor in name.split("-"))
            yield Target("environment", name), body


def _expanded(pattern: str) -> list[str]:
    """`a-x` and `a-y` for `a-{x,y}`."""
    names = [""]
    for part in re.split(r"(\{[^{}]*\})", pattern):
        choices = part.strip("{}").split(",")[:_MOST_EXPANSIONS]
        names = [name + choice.strip() for name in names for choice in choices][:_MOST_EXPANSIONS]
    return names


def read_turbo(path: str, text: str) -> Defined:
    table = _json_with_comments(text)
    for key in ("pipeline", "tasks"):  # Before version 2, and since.
        for target, body in _named("task", table, key):
            yield Target("task", target.name.rpartition("#")[2]), body


def read_nx(path: str, text: str) -> Defined:
    table = _json_with_comments(text)
    yield from _named("target", table, "targets")
    yield from _named("target", table, "nx", "targets")
    yield from _named("target", table, "scripts")
    if path.endswith("nx.json") and (plugins := value_at(table, "plugins")):
        named = re.findall(r'argetName": "([^"]+)', json.dumps(plugins))
        yield from ((Target("target", name), "") for name in (*named, *sorted(known("implied", "nx"))))
    folder = path.rpartition("/")[0].rpartition("/")[2] if path.endswith("project.json") else ""
    if name := text_at(table, "nx", "name") or text_at(table, "name") or folder:
        yield Target("project", name), path


def read_gradle(path: str, text: str) -> Defined:
    text = re.sub(r"^[ \t]*//.*", "", text, flags=re.M)
    for found in _GRADLE_TASK.finditer(text):
        yield Target("task", found[found.lastindex or 0]), _lines_after(text, found.end())
    yield from ((Target("plugin", name), "") for name in _GRADLE_PLUGIN.findall(text))
    for included in re.findall(r"""\binclude[ (]\s*((?:["'][\w:.-]+["'][,\s]*)+)""", text):
        names = re.findall(r"[\w.-][\w:.-]*", included) if "settings.gradle" in path else []
        for parts in (name.split(":") for name in names):  # Including `a:b` makes a project of `a` too.
            yield from ((Target("project", ":".join(parts[: at + 1])), "") for at in range(len(parts)))


def read_maven(path: str, text: str) -> Defined:
    text = re.sub(r"<!--.*?(?:-->|\Z)", "", text, flags=re.S)
    for profile in text.split("<profile>")[1:]:
        if found := re.search(r"<id>([\w.-]+)<", profile):
            yield Target("profile", found[1]), profile[found.end() :].partition("</profile>")[0][:2000]
    for name in re.findall(r"<(?:module|subproject)>([\w./-]+)<", text):
        # `-pl` takes a path from wherever Maven is run.
        yield from ((Target("module", each), "") for each in (name, posixpath.join(posixpath.dirname(path), name)))
    for group, name in re.findall(r"(?:<groupId>([\w.-]+)</groupId>\s*)?<artifactId>([\w-]+)-maven-plugin<", text):
        if group not in known("implied", "mvn"):
            yield Target("plugin", name), ""


def read_rake(path: str, text: str) -> Defined:
    namespaces: list[tuple[int, str]] = []  # Each with its indent, which shows where it ends.
    place = 0
    for line in text.split("\n"):
        if found := _RAKE.match(line.expandtabs(2)):
            indent, name = len(found[1]), found[3] or found[4]
            namespaces = [each for each in namespaces if each[0] < indent]
            if found[2]:
                namespaces.append((indent, name))
            else:
                yield Target("task", ":".join([*(outer for _, outer in namespaces), name])), _lines_after(text, place)
        place += len(line) + 1


def read_cargo(path: str, text: str) -> Defined:
    return _named("alias", parse_table(".toml", text), "alias")
