"""Whatever the files hold: no rule is lost, none is loaded twice, a second run is idle, and undo restores the bytes."""

import os
import random
from collections import Counter

import pytest

from archivist.features.unify.actions import batch_of, look
from archivist.inbox import deciding, log, proposals
from archivist.memory.delivery.state import state_of
from archivist.memory.loading.result import AGENT_NAMES
from archivist.store.changes import Actor, Channel
from tests.features.unify.support import COPILOT, snapshot

SEEDS = int(os.environ.get("UNIFY_SEEDS", "20"))
PERSON = Actor("Ada", Channel.TERMINAL)
FILES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md", COPILOT, ".cursorrules", ".claude/rules/more.md")
TITLES = ("Testing", "Sacks", "Doors", "倉庫")
BLOCKS = (
    *("{bullet} Keep {0} dry.\n",) * 4,
    "{bullet} Mend {0} first\n  and tell the miller.\n",
    "{bullet} About {0}\n{indent}{bullet} Count {1}.\n",
    "\nThe store holds {0}.\n\n",
    "\nTo grind {0}:\n\n```sh\n# quietly\nmill {1}\n```\n\n",
    "\n| {0} | Use |\n|---|---|\n| {1} | bread |\n\n",
    "\n1. Open {0}.\n2. Close {1}.\n\n",
    "\n> Mind {0}.\n\n",
    "{bullet} Ask a subagent about {0}.\n",
)
OWN = f"x{len(BLOCKS) - 1}xa"


def text_of(dice):
    """Each block has words of its own, so that counting them tells how often it arrives."""
    style = {"bullet": dice.choice("-*"), "indent": dice.choice(("  ", "    ", "\t"))}
    parts = [dice.choice(("", "# Mill\n\n", "Mill\n====\n\n"))]
    for title in dice.sample(TITLES, dice.randint(1, 3)):
        parts.append(f"\n## {title}\n\n")
        for index in dice.sample(range(len(BLOCKS)), dice.randint(1, 5)):
            name = f"zq{TITLES.index(title)}x{index}x"
            parts.append(BLOCKS[index].format(f"{name}a", f"{name}b", **style))
        parts.append(dice.choice(("", "", "\n---\n")))
    text = "".join(parts).replace("\n\n\n", "\n\n").strip() + dice.choice(("\n", "\n", ""))
    return (dice.choice(("", "", "\ufeff")) + text.replace("\n", dice.choice(("\n", "\n", "\r\n")))).encode()


def marks_by_agent(root):
    state = state_of(root)
    loaded = {agent: [item for item in state.context(agent).items if item.is_loaded] for agent in AGENT_NAMES}
    words = {
        agent: " ".join(item.source.text for item in items).replace(".", " ").replace(":", " ").split()
        for agent, items in loaded.items()
    }
    return {agent: Counter(word for word in words[agent] if word.startswith("zq")) for agent in words}


@pytest.mark.parametrize("seed", range(SEEDS))
def test_unifying(make_repo, seed):
    dice = random.Random(seed)
    root = make_repo({name: text_of(dice) for name in dice.sample(FILES, dice.randint(2, 4))}, with_git=False)
    files, before, found = snapshot(root), marks_by_agent(root), look(root, "AGENTS.md")
    assert found.notes == ()
    proposals.propose(root, batch_of(found), "test")
    answer = deciding.apply(root, "all", PERSON)
    assert answer.warnings == ()
    after = marks_by_agent(root)
    for agent, marks in before.items():
        assert marks.keys() <= after[agent].keys()
        # Only text for one agent can still be in two of its files.
        assert all(count == 1 or (mark.endswith(OWN) and count <= marks[mark]) for mark, count in after[agent].items())
    assert look(root, "AGENTS.md").steps == ()
    log.undo(root, answer.outcome.change.id, PERSON)
    assert snapshot(root) == files
