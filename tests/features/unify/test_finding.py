import pytest

from archivist.audit.runner import run_audit
from archivist.audit.subject import open_subject
from archivist.memory.document import estimate_tokens

SHORT = "# Team\n\n- Sign each release.\n"
LONG = "# Notes\n\n" + "".join(f"- Check valve {number} before the pump is started.\n" for number in range(40))
COPILOT = ".github/copilot-instructions.md"


@pytest.fixture
def findings(make_repo):
    def run(files, **options):
        report = run_audit(open_subject(make_repo(files, **options)), ["uneven-agents"])
        assert not report.error
        return [result.finding for result in report.results]

    return run


def test_it_names_the_agent_that_misses_most_with_every_figure(findings):
    (found,) = findings({"AGENTS.md": SHORT, "CLAUDE.md": "@AGENTS.md\n", COPILOT: LONG})
    assert (found.severity, found.path) == ("hint", COPILOT)
    assert "Codex never sees" in found.message
    assert f"Codex 8, Claude Code 11, Copilot {11 + estimate_tokens(LONG)}" in found.evidence
    assert "archivist unify" in found.advice


@pytest.mark.parametrize(
    "files",
    [
        {"CLAUDE.md": LONG},
        {"CLAUDE.md": LONG, ".gemini/styleguide.md": SHORT, ".codex/config.toml": ""},
        {"AGENTS.md": "See [CLAUDE.md](CLAUDE.md).\n", "CLAUDE.md": LONG},
        {"AGENTS.md": LONG, "CLAUDE.md": "@AGENTS.md\n\n- Use plan mode.\n"},
        {"AGENTS.md": LONG, "CLAUDE.md": SHORT},
        {"AGENTS.md": LONG[:600], "CLAUDE.md": LONG},
        {"AGENTS.md": SHORT, "CLAUDE.local.md": LONG},
        {"AGENTS.md": SHORT, ".cursor/rules/pumps.mdc": f"---\nglobs: pumps/**\n---\n{LONG}"},
        {"AGENTS.md": SHORT, "CLAUDE.md": f"@AGENTS.md\n\n<!-- kit:start -->\n{LONG}<!-- kit:end -->\n"},
    ],
    ids=["one", "folders", "lead", "import", "hidden-file", "drifted-copy", "private", "scoped", "generated"],
)
def test_it_is_silent(findings, files):
    assert findings(files) == []


def test_a_link_is_the_same_file(findings):
    assert findings({"CLAUDE.md": LONG}, links={"AGENTS.md": "CLAUDE.md", "GEMINI.md": "CLAUDE.md"}) == []
