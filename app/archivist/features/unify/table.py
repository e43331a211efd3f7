"""Which agent gets which rule at the start of a chat in the repo's root."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from archivist.audit.passages import passages_of
from archivist.base.json_types import Json
from archivist.compare.gist import plain_text
from archivist.compare.secrets import mask
from archivist.compare.setting import is_inverted
from archivist.memory.delivery.leads import Way, direct_leads
from archivist.memory.delivery.pieces import Piece
from archivist.memory.delivery.state import State
from archivist.memory.document import estimate_tokens
from archivist.memory.loading.result import AGENT_NAMES
from archivist.memory.sharing import personal_among


@dataclass(frozen=True)
class Column:
    agent: str
    tokens: int
    files: tuple[str, ...]

    @property
    def name(self) -> str:
        return AGENT_NAMES[self.agent]


@dataclass(frozen=True)
class Group:
    """The rules that just these agents get."""

    agents: tuple[str, ...]
    rules: tuple[Piece, ...]

    @property
    def tokens(self) -> int:
        return sum(estimate_tokens(rule.text) for rule in self.rules)

    @property
    def files(self) -> list[str]:
        return list(dict.fromkeys(rule.path for rule in self.rules))


@dataclass(frozen=True)
class Table:
    columns: tuple[Column, ...]
    groups: tuple[Group, ...]  # The most widely shared first.

    def tokens_of(self, agent: str) -> int:
        return sum(column.tokens for column in self.columns if column.agent == agent)


def table_of(state: State, agents: Collection[str]) -> Table:
    """Only the team's files count, since the table is the same for everyone."""
    leads = {agent: direct_leads(state, agent, "") for agent in AGENT_NAMES if agent in agents}
    private = personal_among(state.root, (path for found in leads.values() for path in found))
    columns = []
    rules: dict[tuple[str, bool], Piece] = {}
    readers: dict[tuple[str, bool], dict[str, None]] = defaultdict(dict)
    for agent, found in leads.items():
        loaded = {path: lead for path, lead in found.items() if lead.way is Way.ALWAYS and path not in private}
        tokens = sum(item.tokens for item in state.context(agent).items if item.source.real in loaded)
        columns.append(Column(agent, tokens, tuple(loaded)))
        for lead in loaded.values():
            passages = passages_of(lead.source.document) if lead.source.document else ()
            bans = {passage.entry.line for passage in passages if is_inverted(passage.statement)}
            imports = {found.line for found in lead.source.imports}
            for piece in lead.pieces:
                if piece.is_entry and not (piece.line in imports and len(piece.text.split()) == 1):
                    key = (plain_text(piece.key), piece.line in bans)
                    rules.setdefault(key, piece)
                    readers[key][agent] = None
    grouped = defaultdict(list)
    for key, piece in rules.items():
        grouped[tuple(readers[key])].append(piece)
    groups = (Group(names, tuple(pieces)) for names, pieces in grouped.items())
    return Table(tuple(columns), tuple(sorted(groups, key=lambda group: -len(group.agents))))


def group_json(group: Group) -> Json:
    rules = [{"path": mask(rule.path), "line": rule.line, "text": mask(rule.text)} for rule in group.rules]
    return {"agents": list(group.agents), "tokens": group.tokens, "rules": rules}
