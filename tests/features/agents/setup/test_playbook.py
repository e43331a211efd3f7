"""The workflow skills: they come only when asked for, and every command that they quote works."""

import re
import shlex
import shutil

import pytest
import yaml

from archivist.features.agents.setup.clients import Scope
from archivist.features.agents.setup.skills import PLAYBOOK, SOURCE, shipped_skills
from archivist.features.agents.setup.status import connections_in
from archivist.memory.document import estimate_tokens
from tests.features.agents.quotes import commands_in, text_of
from tests.features.agents.setup.trees import tree
from tests.features.records.milestone_texts import through
from tests.features.records.support import SETTINGS, record
from tests.support import read, write

SIX = ["create-milestones", "docs", "project-foundation", "ship-milestone", "simplify", "sync-and-commit"]
QUOTED = {line: text for page in sorted(PLAYBOOK.rglob("*.md")) for line, text in commands_in(page)}


def installed(repo, folder=".claude/skills"):
    return [name for name in SIX if (repo / folder / name / "SKILL.md").exists()]


def shows_playbook(repo):
    return [each.agent for each in connections_in(Scope(repo)) if "playbook" in each.parts]


def test_they_come_when_asked_stay_and_go_with_remove(repo, setup):
    before = tree(repo)
    setup("--agent claude")
    assert (installed(repo), shows_playbook(repo)) == ([], [])
    assert not PLAYBOOK.is_relative_to(SOURCE)
    assert "takes the place of Claude Code's own /simplify" in setup("--agent claude --playbook")["notes"][0]
    assert (installed(repo), shows_playbook(repo)) == (SIX, ["claude"])
    assert "`archivist docs check" in read(repo, ".claude/skills/docs/SKILL.md")
    shutil.rmtree(repo / ".claude/skills/simplify")
    assert setup()["files"] == []
    setup("--remove")
    assert tree(repo) == before


def test_a_skill_of_the_same_name_is_never_touched(repo, setup):
    write(repo, {".claude/skills/docs/SKILL.md": "Theirs.\n", ".claude/skills/docs/references/cli.md": "Too.\n"})
    before = tree(repo)
    (warning,) = setup("--agent claude --playbook")["warnings"]
    assert ".claude/skills/docs holds a skill" in warning
    assert setup()["warnings"] == []
    setup("--remove")
    assert tree(repo) == before


def test_in_a_shared_folder_they_stay_until_the_last_agent_goes(repo, setup):
    setup("--agent codex --playbook")
    setup("--agent gemini")
    setup("--agent codex --remove")
    assert (installed(repo, ".agents/skills"), shows_playbook(repo)) == (SIX, ["gemini"])
    setup("--remove")
    assert not (repo / ".agents").exists()


def test_each_is_short_and_valid():
    assert shipped_skills(PLAYBOOK) == SIX
    for name in SIX:
        text = text_of(PLAYBOOK / name / "SKILL.md")
        _, front, body = text.split("---\n", 2)
        fields = yaml.safe_load(front)
        assert (list(fields), fields["name"]) == (["name", "description"], name)
        assert len(fields["description"]) <= 1024
        assert estimate_tokens(text) < 500
        linked = {PLAYBOOK / name / target for target in re.findall(r"\]\((references/[^)]+)\)", body)}
        assert linked == set((PLAYBOOK / name).glob("references/*"))


@pytest.mark.parametrize("line", QUOTED)
def test_a_quoted_command_runs(line, repo, cli):
    words = shlex.split(line)
    if "migrate" in words:
        write(repo, {"FOLDER/notes.md": "# Notes\n"})
    elif "init" not in words:
        done = 10 if "finish" in words else int(words[words.index("--phase") + 1]) - 1 if "--phase" in words else 4
        named = {word: record() for word in words if re.fullmatch(r"[\w-]+\.md", word)}
        write(repo, {**SETTINGS, **named, **through(done, "\n## Risk Level\n\nHigh\n"), ".docsignore": "AGENTS.md\n"})
    if words == ["undo"]:
        cli("docs", "index")
    assert cli(*words, input=QUOTED[line]).output
