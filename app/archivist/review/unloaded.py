"""Telling a person what their own change would keep from an agent. It is theirs to weigh, so nothing is refused."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

from archivist.compare.display import counted, quote
from archivist.memory.delivery.given import ALWAYS, Given, Rule, When
from archivist.memory.delivery.state import State
from archivist.memory.globs import may_overlap
from archivist.memory.kinds import FileKind, is_personal, kind_of
from archivist.memory.loading.result import Cause, Status
from archivist.memory.sharing import personal_among
from archivist.review.draft import Draft, Kind
from archivist.review.plan import Edit, Reader, plan_splices
from archivist.review.plan_losses import Rearranged
from archivist.review.safety import Loss, Safety, Trial, name_of
from archivist.review.succession import Succession

_GLOBS_NAMED = 3
_NOT_AMONG = "is not among the files that would be loaded."


@dataclass(frozen=True)
class Notice:
    """Text that some agents would go without, all for one reason."""

    agents: tuple[str, ...]
    what: str  # The sentence, with `{}` for the agents.
    why: str
    path: str  # The file that holds the text.
    cause: Cause | None = None
    is_sure: bool = True
    in_clone: bool = False
    text: str = ""  # The change's own text, or else
    rules: tuple[Rule, ...] = ()  # those that it would put out of reach.

    @property
    def message(self) -> str:
        *others, last = map(name_of, self.agents)
        sentence = self.what.replace("{}", f"{', '.join(others)} and {last}" if others else last, 1)
        return f"In a fresh clone: {sentence}" if self.in_clone else sentence


def notices(safety: Safety, read: Reader, edits: Sequence[Edit]) -> list[Notice]:
    """What holds in this checkout is not said again of a clone."""
    change = Succession(read, edits, plan_splices(read, edits))
    if any(edit.draft.is_rearrangement for edit in edits):
        return _gathered(_out_of_reach(safety, change))
    # An import that moves into a generator's source is back after the next run, which the preview asks for.
    into_source = [move for move in change.moves if kind_of(move.path) is FileKind.SOURCE]
    if len(into_source) * 2 == len(edits):  # Each move is two edits.
        return []
    return _gathered(_of_entries(safety, change))


def _of_entries(safety: Safety, change: Succession) -> Iterator[Notice]:
    edits = change.edits
    for state in safety.states:
        trial = Trial(state, change)
        losses = list(safety.losses_in(trial))
        own = [loss for loss in losses if (loss.rule.path, loss.rule.entry.line) in change.heirs]
        others = [loss for loss in losses if (loss.rule.path, loss.rule.entry.line) not in change.heirs]
        drafts = (edit.draft for edit in edits if edit.draft.kind is not Kind.DEL and not edit.draft.is_front_matter)
        arrivals = (notice for draft in drafts for notice in _of_own_text(safety, trial, draft, own))
        yield from (*arrivals, *_of_other_rules(others))


def _out_of_reach(safety: Safety, change: Succession) -> Iterator[Notice]:
    for state in safety.states:
        tried = Rearranged(state, change)
        for loss in tried.unreachable():
            if loss.reached_from:  # Narrowing is what most moves are for.
                what = f"{{}} would load `{loss.path}` only when it starts in `{loss.reached_from}/` or below."
                yield Notice((loss.agent,), what, "", loss.path, is_sure=False, in_clone=state.is_clone)
                continue
            entries = ((piece.path, change.read(piece.path).entry_at(piece.line)) for piece in loss.pieces)
            rules = tuple(Rule(path, entry, ALWAYS) for path, entry in entries if entry)
            more = f", nor to {counted(loss.further_files, 'other file')}" if loss.further_files else ""
            what = f"Nothing would lead {{}} to {counted(len(rules), 'entry', 'entries')} in `{loss.path}`{more}."
            notice = _explained(tried.after, loss.agent, "", loss.path, what)
            is_unnamed = notice.why.endswith(_NOT_AMONG)
            why = "Leave a pointer to it, or choose a file that is loaded." if is_unnamed else notice.why
            yield replace(notice, why=why, rules=rules)


def _gathered(notices: Iterable[Notice]) -> list[Notice]:
    """Each is said once, of all the agents for which it holds."""
    found: dict[tuple[str, ...], Notice] = {}
    for notice in notices:
        key = (*notice.agents, notice.path, notice.text)
        if key not in found or (notice.is_sure and not found[key].is_sure):
            found[key] = notice
    agents: dict[Notice, list[str]] = defaultdict(list)
    for notice in found.values():
        agents[replace(notice, agents=())] += notice.agents
    return [replace(notice, agents=tuple(names)) for notice, names in agents.items()]


def _of_own_text(safety: Safety, trial: Trial, draft: Draft, losses: Sequence[Loss]) -> Iterator[Notice]:
    """An agent is named if it has the text now, or if it looks at the file and passes the text over."""
    path = trial.change.read(draft.path).path
    if kind_of(path) is FileKind.SOURCE:
        return  # Its generator takes it to the agents.
    homes = safety.homes_of([path])
    for agent in trial.agents:
        lost = [loss for loss in losses if loss.agent == agent and loss.heir.path == path]
        has_it_now = bool(lost)
        state, missing = _missing(trial, draft, agent, homes, has_it_now)
        given = state.given(agent, homes[0])
        item = given.items.get(path)
        if missing and has_it_now:
            yield _explained(state, agent, homes[0], path, "{} would no longer load this.", text=draft.new)
        elif missing and item and given.portions and item.status in (Status.NOT_LOADED, Status.CUT):
            # Text that stands in the file already is news only for where it stands.
            if draft.new != draft.old or item.cause is Cause.LIMIT:
                yield _explained(state, agent, homes[0], path, "{} would not load this.", text=draft.new)
        elif missing and draft.kind is Kind.ADD and given.portions and _is_ignored(state, agent, path):
            yield _explained(state, agent, homes[0], path, "{} would not load this.", text=draft.new)
        elif has_it_now and (where := _where(given, agent, homes[0], path)):
            # Narrowing is what most moves are for. Going where it never applied takes the rule from where it did.
            scopes = product(_scope(given.portions[path].when, homes[0]), _scopes_of(safety, lost))
            is_apart = not any(may_overlap(*pair) for pair in scopes)
            why = "That is not where it applies now." if is_apart else ""
            what = f"{{}} would load this only {where}."
            yield Notice((agent,), what, why, path, is_sure=is_apart, in_clone=state.is_clone, text=draft.new)


def _is_ignored(state: State, agent: str, path: str) -> bool:
    """Whether a clone lacks this file of the agent's for good, though its name does not make it one person's."""
    is_lacking = state.is_clone and agent in state.reaches.agents(path) and not state.site.source(state.root / path)
    return is_lacking and not is_personal(path) and bool(personal_among(state.root, [path]))


def _where(given: Given, agent: str, home: str, path: str) -> str:
    """Empty for a file that is loaded everywhere, or not at all."""
    if not (portion := given.portions.get(path)):
        return ""
    if globs := sorted(portion.when.globs):
        return (
            f"for {', '.join(f'`{glob}`' for glob in globs[:_GLOBS_NAMED])}{' and more' * (len(globs) > _GLOBS_NAMED)}"
        )
    return home and f"when it {'starts' if agent == 'codex' else 'works'} in `{home}/` or below"


def _scope(when: When, folder: str) -> frozenset[str]:
    return when.globs or frozenset({posixpath.join(folder, "**")})


def _scopes_of(safety: Safety, losses: Sequence[Loss]) -> set[str]:
    files = {(loss.rule.path, loss.rule.when) for loss in losses}
    return {glob for path, when in files for home in safety.homes_of([path]) for glob in _scope(when, home)}


def _missing(trial: Trial, draft: Draft, agent: str, homes: Sequence[str], has_it_now: bool) -> tuple[State, bool]:
    """The state that tells, and whether the draft's text fails to reach the agent even where its file is at home."""
    change, document = trial.change, trial.change.read(draft.path)
    before = [trial.before.given(agent, home) for home in homes]
    cuts = [item.cut_line for given in before if (item := given.items.get(document.path)) and item.cut_line]
    is_near_cut = any(splice.start < cut for splice in change.splices.get(document, ()) for cut in cuts)
    overflows = any(trial.overflows(agent, home) for home in homes)
    if not (trial.reroutes or has_it_now or overflows or is_near_cut or len(change.splices) > 1):
        # The same files are loaded as far as before, which spares parsing a large one for each proposal.
        is_whole = not cuts and any(document.path in given.portions for given in before)
        return trial.before, not (is_whole or any(_holds(given, draft.new) for given in before))
    texts = [entry.text for entry in change.arrivals(draft)]
    after = (trial.after.given(agent, home) for home in homes)
    return trial.after, not any(all(_holds(given, text, has_it_now) for text in texts) for given in after)


def _holds(given: Given, text: str, unasked: bool = False) -> bool:
    return any(portion.holds(text) and not (unasked and portion.when.only) for portion in given.portions.values())


def _of_other_rules(losses: Sequence[Loss]) -> Iterator[Notice]:
    groups: dict[tuple[str, str], list[Loss]] = defaultdict(list)
    for loss in losses:
        groups[loss.agent, loss.rule.path].append(loss)
    for (agent, path), group in groups.items():
        first = group[0]
        rules = tuple({loss.rule.entry.line: loss.rule for loss in group}.values())
        count, item = counted(len(rules), "entry", "entries"), first.state.given(agent, first.folder).items.get(path)
        what = f"{{}} would no longer load {count} of `{path}`."
        if item and item.hidden_by and item.hidden_by.real in first.state.site.planned:
            what = f"Creating `{item.hidden_by.path}` would hide `{path}` from {{}}."
        elif item and item.cause is Cause.LIMIT:
            what = f"This would push {count} of `{path}` past what {{}} reads."
        elif where := _where(first.state.given(agent, first.folder), agent, "", path):  # Its scope has changed.
            what = f"{{}} would load `{path}` only {where}."
            yield Notice((agent,), what, "", path, is_sure=False, in_clone=first.state.is_clone)
            continue
        yield replace(_explained(first.state, agent, first.folder, path, what), rules=rules)


def _explained(state: State, agent: str, folder: str, path: str, what: str, text: str = "") -> Notice:
    given = state.given(agent, folder)
    item = given.items.get(path)
    if item:
        why = item.reason if item.hidden_by else f"`{path}`: {item.reason}"
    elif state.is_clone and not state.site.source(state.root / path):
        why = f"`{path}` is one person's file." if is_personal(path) else f"Git does not track `{path}`."
    else:
        why = f"`{path}` {_NOT_AMONG}"
    cause = item.cause if item else None
    is_sure = cause is not Cause.LIMIT or not given.budget or given.budget.limit >= given.budget.once_trusted
    # Told in words to read a file, an agent usually does. Of a cut, it knows nothing.
    if text and cause is not Cause.LIMIT and state.site.source(state.root / path) and (pointer := _naming(given, path)):
        why, is_sure = f"{why} `{pointer}` names that file, so the agent may still open it.", False
    return Notice((agent,), what, why, path, cause, is_sure, state.is_clone, text)


def _naming(given: Given, path: str) -> str:
    """A loaded file that mentions `path`."""
    for other, portion in given.portions.items():
        spellings = "|".join(map(re.escape, (path, posixpath.relpath(f"/{path}", posixpath.dirname(f"/{other}")))))
        if other != path and re.search(rf"(?<![\w/.@-])(?:\./)?(?:{spellings})\b", portion.document.text):
            return other
    return ""


def in_words(notice: Notice) -> str:
    """For an answer about several proposals, where "this" would not say which."""
    message = notice.message.replace(" this", f" {quote(notice.text, 60)}", 1) if notice.text else notice.message
    return f"{message} {notice.why}".strip()
