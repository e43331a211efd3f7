"""One of the repo's agents gets far less of its instructions than another."""

from collections.abc import Iterator

from archivist.audit.agent_loading import context_in, is_counterpart, never_arrive, reaches
from archivist.audit.finding import Finding, Location, Severity
from archivist.audit.repeats.copies import counterparts
from archivist.audit.subject import Rule, Subject
from archivist.memory.document import Document, Entry, estimate_tokens
from archivist.memory.loading.result import AGENT_NAMES, Context
from archivist.memory.pointers import pointers_in
from archivist.memory.sharing import personal_among

_LEAST_TOKENS = 150  # Less can well be a note for one agent.


def check(subject: Subject) -> Iterator[Finding]:
    if len(used := _agents_with_files(subject)) < 2:
        return
    contexts = [context_in(subject, agent, "") for agent in AGENT_NAMES if agent in used]
    files = {item.source.real for context in contexts for item in context.items if item.is_loaded}
    files = {path for path in files if subject.memory.file(path)}
    if all(files <= _loaded(context) for context in contexts):
        return
    files -= personal_among(subject.memory.root, files)
    documents = [subject.memory.by_name[path].document for path in sorted(files)]
    costs = {context.agent_name: _tokens(context, files) for context in contexts}
    gaps = ((context, _missed(subject, context, documents)) for context in contexts if costs[context.agent_name])
    context, missed = max(gaps, key=lambda gap: _size(gap[1]), default=(contexts[0], {}))
    if missed:
        yield _finding(context, missed, costs)


def _agents_with_files(subject: Subject) -> set[str]:
    """AGENTS.md is for every agent, so it shows only Codex, which has no other file."""
    found = subject.derived(reaches)
    shared = subject.memory.file("AGENTS.md")
    own = (file.path for file in subject.memory.files if file is not shared and found.is_always_loaded(file.path))
    agents = {agent for path in own for agent in found.agents(path)} & found.in_use
    return (agents | {"codex"} if shared else agents) & AGENT_NAMES.keys()


def _loaded(context: Context) -> set[str]:
    return {item.source.real for item in context.items if item.is_loaded}


def _tokens(context: Context, files: set[str]) -> int:
    return sum(item.tokens for item in context.items if item.source.real in files)


def _size(entries: dict[str, list[Entry]]) -> int:
    return sum(estimate_tokens(entry.text) for some in entries.values() for entry in some)


def _missed(subject: Subject, context: Context, documents: list[Document]) -> dict[str, list[Entry]]:
    """By file, what the agent goes without. Nothing, unless that is more than all that it gets."""
    loaded = _loaded(context)
    explained = {
        item.source.real
        for item in context.items
        if item.hidden_by and not is_counterpart(item.hidden_by.size, item.source.size)
    }
    for pair in subject.derived(counterparts):
        if pair.is_partial_copy and not loaded.isdisjoint(both := (pair.original.path, pair.copy.path)):
            explained.update(both)
    if not _beyond(documents, loaded, explained):
        return {}
    pointers = (one for each in documents if each.path in loaded for one in pointers_in(each, each.path))
    led_to = (subject.memory.file(place) for pointer in pointers for place in pointer.places)
    return _beyond(documents, loaded | {file.path for file in led_to if file}, explained)


def _beyond(documents: list[Document], had: set[str], explained: set[str]) -> dict[str, list[Entry]]:
    own = {document.path: list(document.entries) for document in documents if document.path in had}
    known = {entry.text for entries in own.values() for entry in entries}
    missed = {}
    for document in (document for document in documents if document.path not in had | explained):
        if entries := [entry for entry in document.entries if entry.text not in known and not entry.protection]:
            missed[document.path] = entries
            known.update(entry.text for entry in entries)
    return missed if _size(missed) > max(_size(own), _LEAST_TOKENS) else {}


def _finding(context: Context, missed: dict[str, list[Entry]], costs: dict[str, int]) -> Finding:
    path, *others = sorted(missed, key=lambda path: -_size({path: missed[path]}))
    figures = ", ".join(f"{name} {tokens:,}" for name, tokens in costs.items())
    return Finding(
        RULE.id,
        Severity.HINT,
        path,
        1,
        f"This repo's agents get very different instructions: {context.agent_name} never sees `{path}`.",
        f"Tokens at the start of a chat: {figures}. {never_arrive(missed[path])}",
        about=context.agent,
        related=tuple(Location(other, 1) for other in others),
        advice="Run `archivist unify` to see which agent gets which rule, and to give them all one source.",
    )


RULE = Rule(
    "uneven-agents",
    "The repo's agents get very different instructions",
    """\
Each agent has its own instruction file, and rules tend to be added to just one. Then Claude Code knows how the tests
are run and what must never be edited, and Codex knows only what a short `AGENTS.md` said a year ago.

The rule speaks when the instructions that one agent never sees are longer than all that it gets. It counts only agents
that the repo keeps an always-loaded file for, with `AGENTS.md` standing for Codex. A file that the agent is told to
read counts as one that it gets.

It leaves alone private files, generated text, scoped and nested rules, and what `drifted-copy` or `hidden-file`
reports.

`archivist unify` shows which agent gets which rule, and proposes one source for them all.
""",
    check,
)
