"""One way to unify a repo: what each file would gain and lose, given how far each may take part."""

import os
import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import partial
from pathlib import Path

from archivist.features.unify.audience import Audience, Subjects, agents_named, only_points_to, subjects_of
from archivist.features.unify.folders import Donor, Folder, Note
from archivist.features.unify.merging import Fates, give_up_copies, merge
from archivist.features.unify.outline import Node, Role, outline_of
from archivist.features.unify.pairing import Pairing
from archivist.features.unify.rewriting import Rewrite, rewritten
from archivist.memory.delivery.leads import Way, direct_leads
from archivist.memory.delivery.state import State, is_within
from archivist.memory.document import Document
from archivist.memory.links import LinkKind, relative_path, targets_in
from archivist.memory.loading.run import folder_served
from archivist.memory.loading.source import flattened_target
from archivist.memory.parse import parse_document
from archivist.memory.scopes import rule_home
from archivist.memory.sharing import personal_among
from archivist.review.entry_links import Route, changed
from archivist.review.safety import name_of
from archivist.review.section_links import slugs

# The agents that follow imports and do not read AGENTS.md by themselves, each with its own file.
IMPORTERS = {"claude": "CLAUDE.md", "gemini": "GEMINI.md"}


class Part(IntEnum):
    """How far a file takes part."""

    NONE = 0
    KEEPS = 1  # It gives up only what the source has already, and leads its agent there.
    GIVES = 2


@dataclass
class Share:
    """What happens to one agent's file."""

    donor: Donor
    folder: Folder
    fates: Fates
    lead: str = ""  # The import or pointer that it gains.


@dataclass
class Layout:
    shares: list[Share] = field(default_factory=list)
    rewrites: dict[str, Rewrite] = field(default_factory=dict)  # By path. Only those that change something.
    dropped: list[Node] = field(default_factory=list)  # Pointers that have nothing left to say.
    notes: list[Note] = field(default_factory=list)


def lay_out(state: State, folders: Sequence[Folder], parts: Mapping[str, Part]) -> Layout:
    planner = _Planner(state, state, folders, parts, _subjects(state, folders))
    for folder in folders:
        planner.unify(folder)
    return planner.layout


@dataclass
class _Planner:
    state: State
    linked: State  # With the sources and imports so far, which is all that decides which files an agent loads.
    folders: Sequence[Folder]
    parts: Mapping[str, Part]
    subjects: Subjects
    layout: Layout = field(default_factory=Layout)
    sources: dict[str, Node] = field(default_factory=dict)  # By folder.

    def unify(self, folder: Folder) -> None:
        path = folder.source.path
        above = [node for at, root in self.sources.items() if is_within(folder.path, at) for node in root.entries()]
        source = outline_of(folder.source)
        own = source.entries()
        shares = [self._merged(source, folder, donor, above) for donor in folder.donors if self.parts[donor.path]]
        self.layout.shares += shares
        has_source = folder.source.data is not None or bool(source.children)
        if has_source:
            self.sources[folder.path] = source
            self._link(folder, shares)
        pairing = Pairing([*source.entries(), *above])
        for share in shares:
            give_up_copies(share.fates, pairing)
            if share.lead and flattened_target(share.donor.document.text) == relative_path(share.donor.path, path):
                self.layout.dropped += share.fates.root.children  # What is left of a symlink. The import does its job.
                share.fates.staying.clear()
                share.fates.own.clear()
            gone = {node for node in share.fates.root.walk() if node not in share.fates.staying} - {share.fates.root}
            if has_source and not share.lead and self._wants_pointer(share, gone):
                share.lead = _pointer(share)
                for agent in sorted(agent for agent in share.donor.agents if not self._loads_source(agent, folder)):
                    why = f"{name_of(agent)} gets {folder.source_name} only if it follows the pointer."
                    self.layout.notes.append(Note(share.donor.path, why))
            self._write(share.fates.root, gone, path, share.lead)
        pointers = [node for node in own if only_points_to(node, [*_emptied(shares)])]
        self.layout.dropped += pointers
        gone = _with_emptied(source, {*pointers, *_repeats(own, above)})
        self._write(source, gone, path, _title(folder, shares) if has_source else "")

    def _merged(self, source: Node, folder: Folder, donor: Donor, above: Sequence[Node]) -> Share:
        names = (*donor.names, donor.path, folder.source_name, folder.source.path)
        audience = Audience(
            donor.agents,
            names,
            _import_lines(self.state, donor.document),
            self.subjects,
            _linked_lines(self.state, donor),
        )
        root = outline_of(donor.document, partial(_relinked, self.state.root, folder.source.path, donor.document))
        moves = self.parts[donor.path] is Part.GIVES
        fates = merge(source, root, audience, self.state.memory.settings.choices, above=above, moves=moves)
        return Share(donor, folder, fates)

    def _link(self, folder: Folder, shares: Sequence[Share]) -> None:
        """An import for each agent that needs one, in its own file, which is made if it has none."""
        if folder.source.data is None:
            self.linked = self.linked.after({folder.source.path: b"Rules.\n"})
        for agent, name in IMPORTERS.items():
            path = posixpath.join(folder.path, name)
            if share := next((one for one in shares if name in map(posixpath.basename, one.donor.names)), None):
                if self._loads_source(agent, folder):
                    continue
                document = share.donor.document
                share.lead = line = _import(agent, document.path, folder.source_name)
            elif self._needs_file(agent, folder) and self._may_make(agent, folder):
                document, line = parse_document(path, None), _import(agent, path, folder.source_name)
                self._write(outline_of(document), set(), path, line)
            else:
                continue
            self.linked = self.linked.after({document.path: f"{line}\n\n{document.text}".encode()})

    def _needs_file(self, agent: str, folder: Folder) -> bool:
        """Claude Code's fallback to AGENTS.md is not relied on for its own rules, since any CLAUDE.md turns it off."""
        has_own = any(agent in donor.agents for one in self.folders for donor in one.donors)
        if agent == "claude" and not folder.path and has_own:
            return True
        # A `.gemini` folder alone may be only for the reviews of Gemini Code Assist.
        signs = (IMPORTERS[agent], f".{agent}/{IMPORTERS[agent]}", f".{agent}/settings.json")
        is_in_use = any(self.linked.site.source(self.state.root / sign) for sign in signs)
        return is_in_use and not self._loads_source(agent, folder)

    def _may_make(self, agent: str, folder: Folder) -> bool:
        """Not beside a file of the agent's that is left alone, nor where git would ignore it."""
        name, root, names = IMPORTERS[agent], self.state.root, self.state.memory.by_name
        path = posixpath.join(folder.path, name)
        has_one = any(posixpath.basename(one) == name and folder_served(one) == folder.path for one in names)
        if has_one or os.path.lexists(root / path) or personal_among(root, [path]):
            return False
        if folder.path and name in names and re.search(rf"(?<![\w/]){re.escape(name)}", folder.source.text):
            why = f"{name_of(agent)} gets no import of it, since a {name} here would pass for the one that it names."
            self.layout.notes.append(Note(folder.source.path, why))
            return False
        return True

    def _wants_pointer(self, share: Share, gone: set[Node]) -> bool:
        """For an agent that has no other way to the source, and for a reader who would wonder where the rules went."""
        name, staying = posixpath.basename(share.folder.source_name), share.fates.staying
        if any(name in node.text for node in staying):
            return False
        if not all(self._loads_source(agent, share.folder) for agent in share.donor.agents):
            return True
        return any(node.lines for node in gone) and not (staying and rule_home(share.donor.path))

    def _loads_source(self, agent: str, folder: Folder) -> bool:
        lead = direct_leads(self.linked, agent, folder.path).get(folder.source.path)
        return lead is not None and lead.way is Way.ALWAYS

    def _write(self, root: Node, gone: set[Node], source: str, opening: str) -> None:
        rewrite = rewritten(root, gone, partial(_relinked, self.state.root, source), [opening] if opening else [])
        if rewrite.added or rewrite.removed:
            self.layout.rewrites[root.document.path] = rewrite


def _subjects(state: State, folders: Sequence[Folder]) -> Subjects:
    readme = state.site.source(state.root / "README.md")
    documents = (one for folder in folders for one in (folder.source, *(donor.document for donor in folder.donors)))
    return subjects_of(readme.text if readme else "", documents)


def _import_lines(state: State, document: Document) -> set[int]:
    """Those that name a file, as `@types/node` does not."""
    source = state.site.source(state.root / document.path)
    folders = (state.root / posixpath.dirname(document.path), state.root)
    return {
        found.line
        for found in (source.imports if source else ())
        if found.path.startswith(("~/", "./", "../")) or any(state.site.source(at / found.path) for at in folders)
    }


def _linked_lines(state: State, donor: Donor) -> set[int]:
    name, headings = posixpath.basename(donor.path), donor.document.headings
    others = (file.document.text for file in state.memory.files if file.path != donor.path)
    linked = {slug for text in others for slug in re.findall(rf"{re.escape(name)}#([\w-]+)", text)}
    named = zip(headings, slugs(heading.title for heading in headings), strict=True)
    return {heading.line for heading, slug in named if slug in linked}


def _relinked(root: Path, source: str, document: Document, text: str) -> str:
    """A link to a heading is left, since the heading moves too."""
    if posixpath.dirname(source) == posixpath.dirname(document.path):
        return text
    route = Route(root, document, source)
    links = (one for one in targets_in(text) if one[1] is not LinkKind.WIKI and not one[2].startswith("#"))
    return changed(text, [(at, at + len(written), route.target(kind, written)) for at, kind, written in links])


def _import(agent: str, path: str, source: str) -> str:
    way = relative_path(path, source).replace(" ", "\\ ")
    return f"@./{way}" if agent == "gemini" and not way.startswith("../") else f"@{way}"


def _pointer(share: Share) -> str:
    """Worded for its file, since one agent can load several."""
    path, source = share.donor.path, share.folder.source_name
    link = f"[{posixpath.basename(source)}]({relative_path(path, source).replace(' ', '%20')})"
    if rule_home(path):
        return f"The shared rules of `{posixpath.basename(path)}` are in {link}."
    return f"Read {link} for the rules that {name_of(min(share.donor.agents))} shares with other agents."


def _emptied(shares: Sequence[Share]) -> Iterator[str]:
    for share in shares:
        if not any(node.role is Role.ENTRY for node in share.fates.staying):
            yield from share.donor.names


def _repeats(own: Sequence[Node], above: Sequence[Node]) -> Iterator[Node]:
    """What a nested source repeats of those above it, which its agents load too."""
    pairing = Pairing(above)
    for node in own if above else ():
        is_led = node.leads or (node.parent and node.parent.lead_in)
        is_dated = re.search(r"\d{4}-\d\d-\d\d", node.text)  # As "Last updated" is, which is about its own file.
        if not (node.children or is_dated or is_led or node.is_protected or ".md" in node.text) and pairing.free_copy(
            node
        ):
            yield node


def _with_emptied(root: Node, gone: set[Node]) -> set[Node]:
    for node in reversed([*root.walk()][1:]):
        if node.children and gone.issuperset(node.children):
            gone.add(node)
    return gone


def _title(folder: Folder, shares: Sequence[Share]) -> str:
    """For a new source: that of a file that it is made from, unless that is its agent's."""
    if folder.source.data is not None:
        return ""
    titles = (heading.title for share in shares if (heading := share.fates.root.heading))
    shared = (title for title in titles if not agents_named(title) and ".md" not in title.lower())
    return f"# {next(shared, posixpath.basename(folder.source_name))}"
