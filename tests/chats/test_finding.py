"""Which logs are a repo's."""

import hashlib
import json
import os
import shutil
from datetime import timedelta

import pytest

from tests.chats.support import AGENTS, START, as_lines, claude, records, write
from tests.rough.machine import linux_only
from tests.support import git


@pytest.mark.parametrize("agent", AGENTS)
def test_a_repos_chats_are_those_in_its_worktrees_and_below(tmp_path, make_repo, events, agent):
    root = make_repo({"web/a.txt": "a"})
    git(root, "worktree", "add", "-q", str(tmp_path / "beside"))
    git(root, "init", "-q", "vendor/other")
    own = [root, root / "web", tmp_path / "beside", root / ".claude/worktrees/removed"]
    others = [f"{root}-old", root / "vendor/other", root / "vendor/other/src", root.parent, "relative", root / "../x"]
    for number, folder in enumerate([*own, *others]):
        write(tmp_path, agent, folder, [str(number)], chat=f"chat{number}")
    for start in (root, tmp_path / "beside"):
        assert sorted(event.text for event in events(start)) == ["0", "1", "2", "3"]


def test_a_chat_that_leaves_the_repo_counts_only_while_it_is_there(tmp_path, shop, events):
    write(tmp_path, "claude", shop, ["Here.", claude("user", "There.", cwd=str(tmp_path)), "Back."])
    assert [event.text for event in events()] == ["Here.", "Back."]


@pytest.mark.parametrize(
    ("agent", "variable", "below"),
    [("claude", "CLAUDE_CONFIG_DIR", ".claude"), ("codex", "CODEX_HOME", ".codex"), ("gemini", "GEMINI_CLI_HOME", "")],
)
def test_a_variable_moves_an_agents_folder(tmp_path, shop, events, agent, variable, below):
    write(tmp_path, agent, shop, ["Usual."])
    write(tmp_path / "moved", agent, shop, ["Moved."])
    assert [event.text for event in events(**{variable: str(tmp_path / "moved" / below)})] == ["Moved."]


@pytest.mark.parametrize("is_listed", [True, False])
def test_geminis_folder_is_also_known_by_its_list_or_its_hash(tmp_path, shop, logs, is_listed):
    project = write(tmp_path, "gemini", shop, ["Hello."]).parent.parent
    (project / ".project_root").unlink()
    assert logs() == []
    if is_listed:
        (tmp_path / ".gemini/projects.json").write_text(json.dumps({"projects": {str(shop): project.name}}))
    else:
        project.rename(project.with_name(hashlib.sha256(bytes(shop)).hexdigest()))
    assert len(logs()) == 1


@pytest.mark.parametrize("agent", AGENTS)
def test_a_copied_prompt_keeps_its_key_and_one_said_again_does_not(tmp_path, shop, events, agent):
    write(tmp_path, agent, shop, ["Never push."])
    later = START + timedelta(days=1)
    # Codex gives the copies in a fork the time of the fork.
    copied = records(agent, shop, ["Never push."], start=later if "codex" in agent else START)
    write(tmp_path, agent, shop, [*copied, "Go on."], chat="fork", start=later)
    assert (len(events()), len({event.key for event in events()})) == (3, 2)
    write(tmp_path, agent, shop, ["Never push."], chat="other")
    assert len({event.key for event in events()}) == 3


def test_the_history_adds_only_what_no_transcript_holds(tmp_path, shop, events):
    def typed(text, chat, days, project=shop):
        at = (START + timedelta(days=days)).timestamp() * 1000
        return {"display": text, "timestamp": at, "project": str(project), "sessionId": chat}

    write(tmp_path, "claude", shop, ["Forked.", "Recent."])
    history = [typed("Old.", "gone", -60), typed("Recent.", None, -50), typed("/clear", "gone", -40)]
    history += [typed("Other.", "gone", -40, tmp_path), typed("Forked.", "parent", 0), typed("Recent.", "one", 0)]
    (tmp_path / ".claude/history.jsonl").write_text(as_lines([*history, typed("Beside.", "gone", 1)]))
    found = sorted((event.text, event.chat[:4]) for event in events())
    assert found == [("Beside.", "gone"), ("Forked.", "one"), ("Old.", "gone"), ("Recent.", "day-"), ("Recent.", "one")]


@linux_only
@pytest.mark.parametrize("agent", AGENTS)
def test_pipes_links_and_subagents_are_passed_over(tmp_path, shop, logs, agent):
    path = write(tmp_path, agent, shop, ["Hello."])
    os.mkfifo(path.with_stem(f"{path.stem}-pipe"))
    path.with_stem(f"{path.stem}-link").symlink_to(path)
    (path.parent / "loop").symlink_to(path.parent.parent)
    shutil.copy(path, path.with_name("agent-a1.jsonl"))
    assert [log.path for log in logs()] == [str(path)]
