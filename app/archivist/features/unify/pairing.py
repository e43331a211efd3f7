"""Which part of the source each part of another file corresponds to."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from archivist.compare.duplicates import judge_duplicate
from archivist.features.unify.outline import Node, Role
from archivist.features.unify.topics import title_key, topic_named
from archivist.memory.document import EntryKind

_MOST_COPIES = 20


class Pairing:
    """An entry's partner says the same. A section, list or table has the one that its further text belongs in."""

    def __init__(self, known: Iterable[Node]) -> None:
        self.partners: dict[Node, Node] = {}
        self._by_key: dict[str, list[Node]] = defaultdict(list)
        for node in known:
            self._by_key[node.key].append(node)

    def pair(self, node: Node, partner: Node | None) -> None:
        """Pairs `node`, and then all that is under it."""
        if partner:
            self.partners[node] = partner
        others = partner.children if partner else []
        by_key = {(other.role, other.key, other.is_ban): other for other in reversed(others)}
        for child in node.children:
            if child.role is Role.SECTION:
                self.pair(child, _section_named_like(child, others) or self._holder_of_most(child))
            elif child.role in (Role.LIST, Role.TABLE):
                self.pair(child, _run_like(child, others) or self._holder_of_most(child))
            else:
                self.pair(child, by_key.get((child.role, child.key, child.is_ban)) or self.free_copy(child))
        for child in node.children:
            # "For example:" is the same text only where it introduces the same thing.
            paired = self.partners.get(child)
            if child.leads and paired and not _is_led_to(child.leads, paired, self.partners):
                del self.partners[child]

    def copy_of(self, node: Node) -> Node | None:
        """An entry with the same text, under headings and lead-ins that give it the same reach."""
        copies = self._by_key.get(node.key, [])[:_MOST_COPIES]
        return next((copy for copy in copies if _reach_alike(node, copy)), None)

    def free_copy(self, node: Node) -> Node | None:
        """Steps, rows, nested items and code with a lead-in mean something only where they stand."""
        is_bound = node.is_step or node.is_nested or node.kind is EntryKind.ROW or node.lead_in
        return None if is_bound or node.role is not Role.ENTRY else self.copy_of(node)

    def _holder_of_most(self, node: Node) -> Node | None:
        """The section, list or table that has at least half of this one's own entries, wherever it is."""
        own = [entry for child in node.children if child.role is not Role.SECTION for entry in child.entries()]
        holders = Counter(_enclosing(copy, node.role) for entry in own if (copy := self.copy_of(entry)))
        for holder, count in holders.most_common(1):
            is_most = count == len(own) or (count > 1 and 2 * count >= len(own))
            if holder and is_most and holder.parent and _can_take(holder, node):
                return holder
        return None


def _is_led_to(follower: Node, lead_in: Node, partners: dict[Node, Node]) -> bool:
    is_sentence = len(lead_in.text.split()) > 3
    return is_sentence or (lead_in.leads is not None and partners.get(follower) is lead_in.leads)


def _reach_alike(node: Node, copy: Node) -> bool:
    is_code = [one.kind is EntryKind.CODE for one in (node, copy)]
    return is_code[0] == is_code[1] and judge_duplicate(node.statement, copy.statement) is not None


def _enclosing(node: Node | None, role: Role) -> Node | None:
    while node and node.role is not role:
        node = node.parent
    return node


def _can_take(holder: Node, node: Node) -> bool:
    return holder.role is node.role and (node.role is not Role.TABLE or holder.key == node.key)


def _section_named_like(section: Node, others: Sequence[Node]) -> Node | None:
    assert section.heading
    for name_of in (title_key, topic_named):
        name = name_of(section.heading.title)
        if found := next((one for one in others if name and one.heading and name_of(one.heading.title) == name), None):
            return found
    return None


def _run_like(run: Node, others: Sequence[Node]) -> Node | None:
    """A list or table under the same heading: one with the same lead-in, or else with many of the same entries."""
    keys = {(child.key, child.is_ban) for child in run.children}
    candidates = [other for other in others if _can_take(other, run)]
    shared = {other: len(keys & {(child.key, child.is_ban) for child in other.children}) for other in candidates}
    for other in sorted(candidates, key=lambda other: -shared[other]):
        if _introduction(other) == _introduction(run) and run.children[0].is_step == other.children[0].is_step:
            return other
    best = max(shared, key=lambda other: shared[other], default=None)
    return best if best and 2 * shared[best] >= min(len(keys), len(best.children)) else None


def _introduction(run: Node) -> str:
    return run.lead_in.key if run.lead_in else ""
