import errno

import pytest

from archivist.audit.runs import AuditOptions, audit_repo
from archivist.live import file_events, repos, watcher
from archivist.live.pacing import Timings
from archivist.live.repos import Workspace
from tests.server import eventually
from tests.support import RULES, write, write_patch


def paths(workspace):
    return [file.path for state in workspace.repos for file in state.files]


def test_file_events_alone_bring_new_folders_files_and_proposals(make_repo, home):
    repo = make_repo({"AGENTS.md": RULES})
    workspace = Workspace([repo], home, timings=Timings(poll=3600, sweep=3600, walk=3600))
    with watcher.watching(workspace):
        eventually(lambda: paths(workspace) == ["AGENTS.md"])
        for count, rule in enumerate(("Format with black", "Pin the tools"), 1):
            write_patch(repo, f"[ADD] Tooling → {rule}")
            eventually(lambda count=count: len(workspace.repos[0].pending) == count)
        write(repo, {"saved.tmp": RULES + "- One more\n"})
        (repo / "saved.tmp").replace(repo / "AGENTS.md")
        assert eventually(lambda: workspace.repos[0].entries == 6)


def test_a_document_that_is_written_after_its_pointer_is_watched_but_costs_nothing(make_repo, home):
    repo = make_repo({"AGENTS.md": "- Read `docs/agents/b.md` and `docs/agents/a.md`\n", "docs/agents/a.md": "- One\n"})
    workspace = Workspace([repo], home, timings=Timings(poll=0.02, sweep=0.05, walk=0.05, rest_ratio=1))
    with watcher.watching(workspace):
        eventually(lambda: paths(workspace) == ["AGENTS.md", "docs/agents/a.md"])
        write(repo, {"docs/agents/b.md": RULES})
        eventually(lambda: "docs/agents/b.md" in paths(workspace))
    assert workspace.repos[0].tokens == workspace.repos[0].files[0].tokens


@pytest.fixture
def no_events(monkeypatch):
    def exhausted(*paths, **options):
        raise OSError(errno.ENOSPC, "OS file watch limit reached")

    monkeypatch.setattr(file_events.watchfiles, "watch", exhausted)


@pytest.mark.usefixtures("no_events")
def test_the_sweep_finds_what_events_miss(make_repo, home, caplog):
    repo = make_repo({"AGENTS.md": RULES})
    workspace = Workspace([repo.parent], home, timings=Timings(poll=0.01, sweep=0.02, walk=0.02, rest_ratio=1))
    with watcher.watching(workspace):
        eventually(lambda: "File events are unavailable" in caplog.text)
        write_patch(repo, "[ADD] Tooling → Format with black")
        write(repo, {"deep/down/CLAUDE.md": "- A rule\n"})
        make_repo({"GEMINI.md": "- A rule\n"}, "second")
        eventually(lambda: len(paths(workspace)) == 3 and workspace.repos[0].pending)
    assert paths(workspace) == ["AGENTS.md", "deep/down/CLAUDE.md", "GEMINI.md"]


@pytest.fixture
def backlog(make_repo, home, monkeypatch):
    monkeypatch.setattr(watcher, "_LONG_BACKLOG", 2)
    roots = [make_repo({"AGENTS.md": f"- See [the guide](guide{number}.md)\n"}, f"r{number}") for number in range(4)]
    return Workspace(roots, home)


def audit_all(workspace):
    with watcher.watching(workspace):
        eventually(lambda: all(state.audit for state in workspace.repos))
    assert all(state.audit.results for state in workspace.repos)
    assert all(state.audit == audit_repo(state.root, AuditOptions(use_cache=False)) for state in workspace.repos)


def test_workers_audit_a_long_backlog(backlog, monkeypatch):
    monkeypatch.delattr(repos, "audit")
    audit_all(backlog)


def test_the_server_audits_what_a_worker_left(backlog, monkeypatch):
    monkeypatch.setattr(watcher, "messages_from", lambda work: (message for message in ()))
    audit_all(backlog)


def test_an_audit_that_no_longer_holds_is_not_taken(backlog):
    state = backlog.repos[0]
    found = repos.audit(state.root, None)
    write(state.root, {"guide0.md": "# Guide\n"})
    assert found.report.results
    assert not backlog.audited(state.key, found=found).results
