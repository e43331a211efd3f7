"""Deciding what becomes of each part of an agent's file: it moves to the source, is there already, or stays."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from archivist.compare.claims.options import ExtraChoices
from archivist.compare.setting import limits_of
from archivist.features.unify.audience import Audience
from archivist.features.unify.outline import Node, Role
from archivist.features.unify.pairing import Pairing
from archivist.features.unify.rivals import Rivalry, Rivals, reworded_in_place
from archivist.memory.document import EntryKind


@dataclass
class Fates:
    """Of one file's nodes. A heading or a parent item can both move and stay."""

    root: Node
    moved: list[Node] = field(default_factory=list)
    equal: list[Node] = field(default_factory=list)
    own: list[Node] = field(default_factory=list)  # For its agent alone, with what cannot be parted from that.
    staying: set[Node] = field(default_factory=set)
    rivalries: list[Rivalry] = field(default_factory=list)


def merge(
    source: Node, donor: Node, audience: Audience, choices: ExtraChoices, *, above: Sequence[Node] = (), moves: bool
) -> Fates:
    """Adds to the tree of `source` what only `donor` has. `above` are the entries of the folders above."""
    known = source.entries()
    pairing = Pairing([*known, *above])
    pairing.pair(donor, source)
    merger = _Merger(Fates(donor), pairing, set(source.walk()))
    unpaired = [node for node in donor.entries() if node not in pairing.partners]
    for node in donor.walk():
        if node is not donor and (node.role is Role.SECTION or node not in pairing.partners) and audience.is_own(node):
            for part in audience.passage_of(node):
                merger.hold(part)
    merger.fates.own = [node for node in unpaired if node in merger.held]
    merger.find_rivals([node for node in unpaired if node not in merger.held], Rivals(known, choices))
    if not moves:
        merger.hold(donor)
    merger.place(donor)
    return merger.fates


def give_up_copies(fates: Fates, pairing: Pairing) -> None:
    """Even text that stays gives up what its agent will get from the source, whichever file brought it there."""
    for node in reversed([*fates.root.walk()]):
        if node not in fates.staying or node.is_protected:
            continue
        if node.role is Role.ENTRY and not (node.children or node.leads or node.is_step) and pairing.copy_of(node):
            fates.equal.append(node)
            fates.staying.remove(node)
        elif node.role is not Role.ENTRY and node.children and fates.staying.isdisjoint(node.children):
            fates.staying.remove(node)
    fates.own = [node for node in fates.own if node in fates.staying]
    equal = set(fates.equal)
    fates.rivalries = [rivalry for rivalry in fates.rivalries if rivalry.theirs not in equal]


@dataclass
class _Merger:
    fates: Fates
    pairing: Pairing
    in_source: set[Node]
    held: set[Node] = field(default_factory=set)  # What may not move.
    asked: dict[Node, Node] = field(default_factory=dict)  # What stays until a person chooses, with its rival.
    beside: dict[Node, Node] = field(default_factory=dict)  # What cannot stay alone, and so goes next to its rival.

    def hold(self, node: Node) -> None:
        """With all that it cannot be parted from, unless the source has that already."""
        while node.parent and node.parent not in self.pairing.partners and _needs_parent(node):
            node = node.parent
        group = (node, node.leads, node.lead_in if node.lead_in not in self.pairing.partners else None)
        self.held.update(part for one in group if one for part in one.walk())

    def find_rivals(self, nodes: Sequence[Node], rivals: Rivals) -> None:
        agreed = set(self.pairing.partners.values())
        nodes = [node for node in nodes if node.is_one_entry]
        found = [rivalry for node in nodes if (rivalry := rivals.contradicted(node, agreed))]
        for rivalry in found:
            self.hold(rivalry.theirs)
        free = [node for node in nodes if node not in self.held and self._stands_alone(node)]
        for rivalry in rivals.reworded(free, agreed):
            if not rivalry.theirs.children or rivalry.ours.kind is EntryKind.ITEM:
                found.append(rivalry)
                self.asked[rivalry.theirs] = rivalry.ours
                self.pairing.pair(rivalry.theirs, rivalry.ours)
        for node in self.asked:
            for companion in (one for one in (node.leads, node.lead_in) if one and one not in self.pairing.partners):
                self.held.update(companion.walk())
        for node, partner in self.pairing.partners.items():
            if partner not in self.in_source:
                continue
            ours = [one for one in partner.children if one.is_one_entry and not one.children and one not in agreed]
            theirs = [one for one in node.children if one.is_one_entry and not one.children and self._is_bound(one)]
            for rivalry in reworded_in_place(ours, theirs):
                found.append(rivalry)
                self.beside[rivalry.theirs] = rivalry.ours
        procedures = [*self._part_procedures()]
        found = [one for one in found if one.contradicts or one.theirs in self.asked or one.theirs in self.beside]
        self.fates.rivalries = sorted([*found, *procedures], key=lambda rivalry: rivalry.theirs.line)

    def _part_procedures(self) -> Iterator[Rivalry]:
        """Steps merge only if one list has all of the other's, in order. Any other mix is nobody's procedure."""
        partners = self.pairing.partners
        for node, partner in [*partners.items()]:
            ours, theirs = ([child for child in one.children if child.is_step] for one in (partner, node))
            shared = {step: other for step in theirs if (other := partners.get(step) or self.beside.get(step)) in ours}
            is_in_order = [*shared.values()] == [step for step in ours if step in shared.values()]
            if node not in partners or (is_in_order and len(shared) in (len(ours), len(theirs))):
                continue
            for part in (part for one in (*theirs, node.lead_in) if one for part in one.walk()):
                for decided in (partners, self.asked, self.beside):
                    decided.pop(part, None)
                self.held.add(part)
            pairs = zip(ours, theirs, strict=False)
            first = next((pair for pair in pairs if pair[0].key != pair[1].key), (ours[0], theirs[0]))
            yield Rivalry(*first, is_of_procedures=True)

    def _is_bound(self, node: Node) -> bool:
        return not (node in self.pairing.partners or node in self.held or self._stands_alone(node))

    def _stands_alone(self, node: Node) -> bool:
        """Whether it can stay behind by itself, and leave no gap in what moves."""
        assert node.parent
        if node.is_step:
            return not node.is_nested and (node.parent in self.pairing.partners or len(node.parent.children) == 1)
        return not _needs_parent(node)

    def place(self, node: Node) -> Node | None:
        """Settles the node and all under it. Returns its copy, if that still needs a place in the source."""
        partners, fates = self.pairing.partners, self.fates
        partner = partners.get(node)
        is_open = partner in self.in_source and not (partner and partner.is_protected)
        copies = {child: copy for child in node.children if (copy := self.place(child))}
        for copy in copies.values():
            copy.leads, copy.lead_in = (
                one and (copies.get(one) or partners.get(one)) for one in (copy.leads, copy.lead_in)
            )
        if partner and is_open:
            self._insert(node, copies, partner)
            copies = {}
        is_text = node.role in (Role.ENTRY, Role.MARKUP) or not (node.children or node is fates.root)
        if node.is_protected or node in self.asked or (is_text and node in self.held and not partner):
            fates.staying.add(node)
        elif is_text and node.role is Role.ENTRY:
            (fates.equal if partner else fates.moved).append(node)
        self._keep_context(node)
        if copies or (is_text and not partner and node not in self.held):
            copy = replace(node, children=[])
            for child in copies.values():
                copy.add(child)
            return copy
        return None

    def _keep_context(self, node: Node) -> None:
        staying = self.fates.staying
        for child in (child for child in node.children if child in staying):
            staying.add(node)
            if child.lead_in and child.lead_in in self.pairing.partners and _is_narrowing(child.lead_in):
                staying.add(child.lead_in)

    def _insert(self, node: Node, copies: dict[Node, Node], target: Node) -> None:
        """Between the same neighbours as in its own file, or else at the end."""
        following: Node | None = None
        for child in reversed(node.children):
            partner = self.pairing.partners.get(child)
            if copy := copies.get(child):
                if rival := self.beside.get(child):
                    _put(copy, target, target.children.index(rival) + 1)
                    continue
                following = _put(copy, target, _index_for(copy, target, following))
            elif partner and partner.parent is target:
                following = partner


def _needs_parent(node: Node) -> bool:
    """A list needs its lead-in, but a plain item does not need its list."""
    lead_in = node.parent and node.parent.lead_in
    return node.is_nested or node.is_step or node.kind is EntryKind.ROW or bool(lead_in and _is_narrowing(lead_in))


def _is_narrowing(lead_in: Node) -> bool:
    assert lead_in.leads
    led = lead_in.leads.entries()[0]
    return led.is_ban or limits_of(led.statement) != limits_of(lead_in.statement)


def _index_for(copy: Node, target: Node, following: Node | None) -> int:
    siblings = target.children
    blocks = sum(sibling.role is not Role.SECTION for sibling in siblings)
    first, last = (blocks, len(siblings)) if copy.role is Role.SECTION else (0, blocks)
    index = min(max(siblings.index(following), first), last) if following else last
    while index > first and (siblings[index - 1].is_protected or siblings[index - 1].leads):
        index -= 1
    if copy.role is Role.LIST and not copy.lead_in and _ends_in_led_list(siblings[:index]):
        return first  # It would read as more of that list.
    return index


def _ends_in_led_list(nodes: Iterable[Node]) -> bool:
    return any(node.role is Role.LIST and node.lead_in for node in [*nodes][-1:])


def _put(copy: Node, target: Node, index: int) -> Node:
    copy.parent = target
    target.children.insert(index, copy)
    return copy
