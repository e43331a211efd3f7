"""The one check that a change takes no rule from an agent, in this checkout or in a fresh clone."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

from archivist.base.errors import RefusedError
from archivist.compare.display import quote
from archivist.memory.delivery.given import ALWAYS, Given, Rule
from archivist.memory.delivery.shifts import Shift, shifts
from archivist.memory.delivery.state import State, checkout_of, clone_of, is_within
from archivist.memory.discovery import Memory, discover
from archivist.memory.document import Document, Entry
from archivist.memory.generators import generator_of
from archivist.memory.kinds import source_at
from archivist.memory.loading.result import AGENT_NAMES
from archivist.memory.loading.run import folder_served
from archivist.memory.loading.site import Site
from archivist.memory.reach import Reaches, reach_of
from archivist.review.local import user_home
from archivist.review.plan import Edit, Reader, plan_splices
from archivist.review.splice import Splice
from archivist.review.succession import Heir, Merge, Succession


@dataclass(frozen=True)
class Loss:
    """A rule that an agent has now, and would go without."""

    agent: str
    folder: str
    rule: Rule
    heir: Heir  # Where its text would be.
    state: State  # The one in which that text does not reach the agent.

    def __str__(self) -> str:
        where = f" in {self.folder}/" if self.folder else ""
        clone = " in a fresh clone" if self.state.is_clone else ""
        return f"{name_of(self.agent)} would lose {quote(self.rule.entry.text, 60)}{where}{clone}"


def name_of(agent: str) -> str:
    if generator := generator_of(agent):
        return f"The agents that {generator} writes for"
    return AGENT_NAMES.get(agent) or agent.capitalize()


@dataclass(frozen=True)
class Trial:
    """A change, tried on one state. The state after it is worked out only if it is asked for."""

    before: State
    change: Succession

    @cached_property
    def after(self) -> State:
        return self.before.after(self.change.files)

    @cached_property
    def reroutes(self) -> bool:
        """Whether it could alter which files are loaded: by making one, or by touching an import or a scope."""
        return any(edit.draft.is_front_matter for edit in self.change.edits) or any(
            document.data is None or any("@" in line for splice in splices for line in _both_sides(document, splice))
            for document, splices in self.change.splices.items()
        )

    @cached_property
    def agents(self) -> list[str]:
        return sorted((self.after if self.reroutes else self.before).agents)

    def overflows(self, agent: str, folder: str) -> bool:
        """Whether the files could grow by more than a budget has room for."""
        if not self.growth or self.before.given(agent, "").budget is None:
            return False
        if self.growth <= self.before.least_room(agent, folder):
            return False
        given, changed = self.before.given(agent, folder), self.change.splices.items()
        growth = sum(_growth(document, _within_cut(given, document, splices)) for document, splices in changed)
        return growth > given.room

    @cached_property
    def growth(self) -> int:
        return sum(_growth(document, splices) for document, splices in self.change.splices.items())


@dataclass(frozen=True)
class Safety:
    """For one state of a repo. It remembers what each agent loads, so that many changes are cheap to check."""

    memory: Memory
    site: Site

    @cached_property
    def states(self) -> tuple[State, State]:
        checkout = checkout_of(self.memory, self.site)
        return checkout, clone_of(checkout)

    def losses(self, change: Succession) -> Iterator[Loss]:
        # A plan's question is about files that the plan made, and that are committed together with the answer.
        follows_plan = any(edit.draft.takes_heading for edit in change.edits)
        for state in self.states[:1] if follows_plan else self.states:
            yield from self.losses_in(Trial(state, change))

    def losses_in(self, trial: Trial) -> Iterator[Loss]:
        change = trial.change
        folders = self._folders_of(document.path for document in change.splices)
        places = [place for place in product(trial.agents, folders) if _is_at_risk(trial, *place)]
        for shift in shifts(trial.before, trial.after, places) if places else ():
            for rule in shift.lost:
                heir = change.heirs.get((rule.path, rule.entry.line), Heir(rule.path, rule.entry.text))
                if heir and not _still_arrives(trial.after, shift, rule, heir):
                    yield Loss(shift.agent, shift.folder, rule, heir, trial.after)

    def obstacle(self, change: Succession) -> str:
        """Why a fix or a merge may not be made, or an empty string."""
        for entry in change.lost_keepers:
            return f"One edit keeps {quote(entry.text, 60)}, which another would also delete"
        for entry in change.swept_along:
            return f"{quote(entry.text, 60)} is nested in the entry, and would go with it"
        for merge in change.merges:
            if why := self._unseen(merge):
                return why
        return str(next(self.losses(change), ""))

    def can_stand_in(self, keeper: tuple[str, Entry], other: tuple[str, Entry]) -> bool:
        """Whether every agent that gets `other` then gets `keeper` too. Each is a file and its entry."""
        merge = Merge(*other, *keeper)
        places = product(self.states, sorted(self.states[0].agents), self._folders_of([merge.path]))
        return not self._unseen(merge) and all(_is_covered(merge, *place) for place in places)

    def _unseen(self, merge: Merge) -> str:
        """A rule that no known agent gets may still be read, so it gives way only to one that is surely there."""
        if merge.path == merge.keeper_path:
            return ""
        checkout, clone = self.states
        lost = f"Whoever reads {merge.path} would lose {quote(merge.entry.text, 60)}"
        if source_at(merge.path):
            # An output holds the rule only until the generator's next run, so only another source can stand in.
            is_shared, is_kept = (clone.site.source(clone.root / path) for path in (merge.path, merge.keeper_path))
            is_covered = self._reaches.is_written_with(merge.keeper_path, merge.path)
            return "" if is_covered and (is_kept or not is_shared) else lost
        folders = self._folders_of([merge.path])
        places = product(sorted(checkout.agents), folders)
        if any(checkout.given(*place).rule_at(merge.path, merge.entry) for place in places):
            return ""
        state = clone if clone.site.source(clone.root / merge.path) else checkout
        givens = (state.given(agent, folder_served(merge.path)) for agent in state.agents)
        if any((kept := given.rule_at(merge.keeper_path, merge.keeper)) and kept.when == ALWAYS for given in givens):
            return ""
        return lost

    @cached_property
    def _reaches(self) -> Reaches:
        return reach_of(self.memory)

    def homes_of(self, paths: Iterable[str]) -> list[str]:
        """The folders that these files are for, by their own names or through a link or an import. Outermost first."""
        waiting, names = list(paths), set[str]()
        while waiting:
            if (name := waiting.pop()) not in names:
                names.add(name)
                file = self.memory.file(name)
                waiting += (*file.aliases, *file.imported_by) if file else ()
        return sorted(set(map(folder_served, names)))

    def _folders_of(self, paths: Iterable[str]) -> list[str]:
        """Those in which one of these files could be loaded."""
        tops = self.homes_of(paths)
        below = (folder for folder in self.states[0].folders if any(is_within(folder, top) for top in tops))
        return sorted({*tops, *below})


def _still_arrives(after: State, shift: Shift, rule: Rule, heir: Heir) -> bool:
    """A file that had to be asked for can still be asked for once it has a scope."""
    if rule.when.only == rule.path == heir.path:
        portion = after.given(shift.agent, shift.folder).portions.get(rule.path)
        if portion and portion.holds(heir.text):
            return True
    return after.has(shift.agent, shift.folder, heir.text, rule.when)


def _is_at_risk(trial: Trial, agent: str, folder: str) -> bool:
    """Most changes leave the same files loaded and the same rules in them, and need not be parsed to show that."""
    change = trial.change
    if trial.reroutes or trial.overflows(agent, folder) or change.moves or change.lost_keepers:
        return True
    return not all(_is_covered(merge, trial.before, agent, folder) for merge in change.merges)


def _is_covered(merge: Merge, state: State, agent: str, folder: str) -> bool:
    rule = state.given(agent, folder).rule_at(merge.path, merge.entry)
    if rule is None:
        return True
    kept = (given.rule_at(merge.keeper_path, merge.keeper) for given in state.meeting(agent, folder, rule.when))
    return any(keeper and keeper.when.covers(rule.when) for keeper in kept)


def _both_sides(document: Document, splice: Splice) -> tuple[str, ...]:
    return (*document.lines[splice.start : splice.end], *splice.lines)


def _within_cut(given: Given, document: Document, splices: Sequence[Splice]) -> list[Splice]:
    item = given.items.get(document.path)
    if item is None or not item.is_loaded:
        return []
    return [splice for splice in splices if item.cut_line is None or splice.start < item.cut_line]


def _growth(document: Document, splices: Iterable[Splice]) -> int:
    """In bytes, at most. A splice that shrinks makes no room, since it may lie below the rule that is pushed out."""

    def size(lines: Iterable[str]) -> int:
        return len("".join(lines).encode(document.encoding.codec, "replace"))

    growth = 0
    for splice in splices:
        ended = (line if line.endswith(("\r", "\n")) else f"{line}\r\n" for line in splice.lines)
        gaps = "\r\n" * 3 * (splice.start == splice.end)  # Blank lines around it, and an ending for the line above.
        growth += max(size((*ended, gaps)) - size(document.lines[splice.start : splice.end]), 0)
    return growth


def safety_of(read: Reader) -> Safety:
    """For the files as they are now, under this person's own settings."""
    return Safety(discover(read.root, with_on_demand=False), Site(read.root, user_home()))


def require_no_loss(read: Reader, edits: Sequence[Edit], safety: Safety | None = None) -> None:
    """For fixes and merges that were planned earlier, since the repo may have changed."""
    if why := (safety or read.derived(safety_of)).obstacle(Succession(read, edits, plan_splices(read, edits))):
        raise RefusedError(f"{why}.", "Audit again, or edit the file by hand.")
