"""Slimming files made at random, for any mix of agents and any budget, loses nothing."""

import itertools
import os
import random
import re

import pytest

from archivist.base.encoding import decode
from archivist.memory.delivery.leads import leads
from archivist.memory.delivery.state import state_of
from archivist.memory.loading.result import AGENT_NAMES
from tests.features.slim.samples import files_in, slim

CODE = {"web/a.vue": "", "web/package.json": "{}", "api/a.go": "", "api/b.go": "", "notes/tax.md": "Round down.\n"}
TITLES = (
    "Architecture",
    "Web",
    "Vue",
    "Adding a page",
    "Pitfalls",
    "Testing",
    "Notes",
    "Notes",
    "目录结构",
    "A > B",
    "🚀",
)
LAYOUTS = (
    ("AGENTS.md", {}, {}),
    ("CLAUDE.md", {"web/CLAUDE.md": "# Web\n\n- Use hooks.\n"}, {}),
    ("AGENTS.md", {"CLAUDE.md": "@AGENTS.md\n", "GEMINI.md": "@AGENTS.md\n"}, {}),
    ("AGENTS.md", {".cursor/rules/a.mdc": "---\nalwaysApply: true\n---\n- Be brief.\n"}, {"CLAUDE.md": "AGENTS.md"}),
    (".github/copilot-instructions.md", {"mkdocs.yml": ""}, {"AGENTS.md": ".github/copilot-instructions.md"}),
)
SAVED = (
    str.encode,
    lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    lambda text: text.rstrip("\n").encode(),
)


def random_file(chance):
    """Each line holds a mark of its own, such as `m12`."""
    marks = (f"m{number}" for number in itertools.count())

    def lines(form):
        return "".join(form.format(m=next(marks), n=n) for n in range(1, chance.randint(2, 9)))

    blocks = (
        lambda: lines("- **{m}**: the module for one of the screens of the shop\n"),
        lambda: lines("- `{m}`: a part of the shop\n  - with a child of its own\n") + lines("* Never touch {m}.\n"),
        lambda: lines("{n}. Run `make {m}` and read all of what it has to say.\n"),
        lambda: "The fields:\n\n| Name | Use |\n|---|---|\n" + lines("| {m} | One of the fields of an order |\n"),
        lambda: "```python\n" + lines("# {m} is not a heading, but a comment in a sample\n") + "```\n",
        lambda: lines("- Use {m} for the work that it was written for.\n"),
        lambda: lines("The shop has had {m} since the start, and it is still there.\n"),
        lambda: lines("> {m} 是商店的一个模块。\n"),
        lambda: f"<details>\n\n{lines('- {m}: inside a fold of the page')}\n\n</details>\n",
        lambda: f"<!-- BEGIN list -->\n{lines('- {m} is generated. ')}\n<!-- END list -->\n",
        lambda: f"Read notes/tax.md before {next(marks)}.\n",
        lambda: "---\n",
    )
    parts = chance.choice([["# Shop\n"], ["Shop\n====\n"], []])
    for index in range(chance.randint(1, 9)):
        parts += [f"{'#' * chance.choice((1, 2, 2, 2, 3, 3, 4))} {chance.choice(TITLES)}\n"] * (index > 0 or not parts)
        parts += [chance.choice(blocks)() for _ in range(chance.randint(0, 4))]
    return "\n".join(parts)


def reachable(root):
    state = state_of(root)
    texts = {agent: [lead.source.text for lead in leads(state, agent).values()] for agent in AGENT_NAMES}
    return {
        agent: {line.strip("# \ufeff") for text in own for line in text.splitlines()} for agent, own in texts.items()
    }


def marked_lines(files):
    texts = (decode(data, name)[0] for name, data in files.items() if data)
    return sorted(line.lstrip("-* ") for text in texts for line in text.splitlines() if re.search(r"\bm\d+\b", line))


@pytest.mark.parametrize("seed", range(int(os.environ.get("SLIM_SEEDS", "25"))))
def test_every_line_stays_within_reach_once_and_undo_restores_the_bytes(enter, cli, seed):
    chance = random.Random(seed)
    name, others, links = chance.choice(LAYOUTS)
    data = chance.choice(SAVED)(random_file(chance))
    root = enter({name: data, **others, **CODE}, links=links)
    files, reach = files_in(root), reachable(root)
    budget = chance.choice([None, len(data) // 6, len(data) // 8, len(data) // 12])

    plan = slim(cli, name, *([] if budget is None else ["--budget", budget]))
    if not plan["batch"]:
        assert files_in(root) == files
        return
    cli("apply", "all")

    def own(found):
        return {path: content for path, content in found.items() if path not in links}

    assert marked_lines(own(files_in(root))) == marked_lines(own(files))
    for agent, lines in reachable(root).items():
        gone = {line.lstrip("-* ") for line in reach[agent]} - {line.lstrip("-* ") for line in lines}
        assert [line for line in gone if re.search(r"\w", line)] == [], agent
    tokens = -(-len((root / name).read_bytes().removeprefix(b"\xef\xbb\xbf")) // 4)
    assert tokens == plan["tokens_after"] < plan["tokens_before"]
    assert plan["within_budget"] == (budget is None or tokens <= budget)
    cli("undo")
    assert files_in(root) == files
