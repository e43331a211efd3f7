from dataclasses import replace

import pytest

from archivist.audit.finding import Severity
from archivist.audit.passages import passages_of
from archivist.audit.rules.duplicate import RULE
from archivist.audit.subject import Subject
from archivist.audit.tree import Tree
from archivist.memory.discovery import discover
from archivist.memory.parse import parse_document
from tests.support import read

PIN = "- Always pin image tags.\n"
RELEASE = f"{PIN}- Sign every release.\n- Never ship on a Friday.\n"
CHAPTERS = f"## Release\n\n{RELEASE}\n## Checks\n\nRun them with:\n\n```sh\nmake check\n```\n"


def twice(text):
    return {"AGENTS.md": text, "api/AGENTS.md": text}


@pytest.fixture
def subject(make_repo):
    def make(files, links=None):
        root = make_repo({"AGENTS.md": files} if isinstance(files, str) else files, links=links, with_git=False)
        return Subject(discover(root), Tree(root))

    return make


def deletions(finding, choice=0):
    return [(draft.path, draft.line) for draft in finding.fixes[choice].drafts]


def vet(subject, text, path="AGENTS.md"):
    [passage] = passages_of(parse_document(path, f"- {text}\n".encode()))
    return list(RULE.vet(subject, replace(passage, is_proposed=True)))


def test_a_cluster_is_one_finding_whose_fix_keeps_one_entry(subject):
    [found] = RULE.check(subject(f"{PIN}- Sign releases.\n{PIN}- Image tags must be pinned.\n"))
    assert (found.severity, found.line, [place.line for place in found.related]) == (Severity.WARNING, 3, [1, 4])
    assert deletions(found) == [("AGENTS.md", 3), ("AGENTS.md", 4)]
    assert not found.fixes[0].safe


def test_an_exact_copy_in_the_same_list_is_safe_to_delete(subject):
    [found] = RULE.check(subject(PIN * 2))
    assert "word for word" in found.message
    assert found.fixes[0].safe


@pytest.mark.parametrize("fuller", ["- Always pin image tags. Floating ones broke us.\n", f"{PIN}  - Digests too\n"])
def test_the_entry_with_detail_or_children_is_the_one_kept(subject, fuller):
    [found] = RULE.check(subject(PIN + fuller))
    assert deletions(found) == [("AGENTS.md", 1)]


def test_there_is_no_fix_when_each_has_children(subject):
    [found] = RULE.check(subject(f"{PIN}  - Digests too\n{PIN}  - Even in examples\n"))
    assert not found.fixes
    assert "nested" in found.advice


def test_there_is_no_fix_when_a_further_word_may_narrow_the_rule(subject):
    [found] = RULE.check(subject("- Always pin registry image tags.\n- Always pin upstream registry image tags.\n"))
    assert not found.fixes


def test_nested_files_lose_their_copies_of_a_root_rule(subject):
    [found] = RULE.check(subject({"AGENTS.md": PIN, "api/AGENTS.md": PIN, "shop/AGENTS.md": PIN}))
    assert deletions(found) == [("api/AGENTS.md", 1), ("shop/AGENTS.md", 1)]


def test_the_copy_that_more_agents_load_is_kept(subject):
    [found] = RULE.check(subject({"CLAUDE.md": f"@AGENTS.md\n\n{PIN}", "AGENTS.md": PIN}))
    assert deletions(found) == [("CLAUDE.md", 3)]
    assert "claude" in found.evidence


def test_either_copy_can_be_the_one_kept(subject):
    [found] = RULE.check(subject({"CLAUDE.md": PIN, ".claude/rules/images.md": PIN}))
    assert [deletions(found, choice) for choice in (0, 1)] == [[(".claude/rules/images.md", 1)], [("CLAUDE.md", 1)]]


@pytest.mark.parametrize(
    "files",
    [
        {"api/AGENTS.md": PIN, "shop/AGENTS.md": PIN},
        {"AGENTS.md": PIN, "CLAUDE.md": PIN, "GEMINI.md": PIN, ".github/copilot-instructions.md": PIN},
        {"AGENTS.md": f"{PIN}- Sign releases.\n", ".cursor/rules/all.mdc": f"{PIN}- Sign releases.\n"},
        {"AGENTS.md": PIN, "HANDOFF.md": PIN * 2},
        {"AGENTS.md": PIN, "api/AGENTS.md": "- Always pin image tags. Use the digest from the registry.\n"},
        f"## Frontend\n{PIN}## Backend\n{PIN}",
        f"## Billing\n### Images\n{PIN}## Search\n### Images\n{PIN}",
        f"- Billing\n  {PIN}- Search\n  {PIN}",
        f"## Do\n- Cache responses\n## Don't\n- Cache responses\n{PIN}- Never pin image tags.\n",
        "**Example:**\n\n```\nmake\n```\n\n**Example:**\n\n```\nmake\n```\n",
        "1. Run the tests\n2. Change the code\n3. Run the tests\n",
        {"AGENTS.md": PIN, ".agents/skills/ship/SKILL.md": PIN, ".claude/commands/ship.md": PIN},
        twice("- Read [the fare guide](docs/fares.md) for the details.\n"),
        twice('- Read <a href="docs/fares">the fare guide</a> for the details.\n'),
        twice("- Follow `docs/fares.md` for rounding and refunds.\n"),
        twice("- [ ] Run the ferry simulator against staging data.\n"),
        twice("Example commit subjects:\n\n- Add night sailings to the winter timetable.\n"),
        twice("This file provides guidance to coding agents when working in this repository.\n"),
        f"## Billing\n### Release\n{RELEASE}## Search\n### Release\n{RELEASE}",
    ],
)
def test_repetition_with_a_reason_is_left_alone(subject, files):
    assert list(RULE.check(subject(files))) == []


def test_a_symlink_is_not_a_copy(subject):
    assert list(RULE.check(subject(PIN, links={"CLAUDE.md": "AGENTS.md"}))) == []


def scoped(globs):
    return f"---\npaths: {globs}\n---\n{PIN}"


@pytest.mark.parametrize(
    "files",
    [
        twice("The booking service talks to the harbour database through a queue.\n"),
        twice(f"<!-- tool:start -->\n{RELEASE}<!-- tool:end -->\n"),
        {"AGENTS.md": PIN, ".cursor/rules/all.mdc": f"---\nalwaysApply: true\n---\n{PIN}"},
        f"## Images\n{PIN}## Summary\n- Image tags must be pinned.\n",
        twice(PIN) | {"api/package.json": "{}"},
        {"AGENTS.md": PIN, "api/AGENTS.md": "- Image tags must be pinned.\n"},
        {".claude/rules/api.md": scoped("api/**"), ".claude/rules/yaml.md": scoped("'**/*.yml'")},
        {"AGENTS.md": PIN, ".cursor/rules/images.mdc": f"---\ndescription: Images\n---\n{PIN}"},
    ],
)
def test_what_is_no_rule_or_is_not_always_loaded_twice_is_a_hint(subject, files):
    assert [found.severity for found in RULE.check(subject(files))] == [Severity.HINT]


def test_a_copied_file_is_one_finding_and_either_can_be_kept(subject):
    [found] = RULE.check(subject({"CLAUDE.md": f"# Ferry\n\n{CHAPTERS}", ".claude/rules/old.md": CHAPTERS}))
    assert (found.severity, found.path, found.line) == (Severity.WARNING, ".claude/rules/old.md", 3)
    assert found.message == "This file is a copy: 5 entries repeat word for word, as at CLAUDE.md:5."
    assert deletions(found) == [(".claude/rules/old.md", line) for line in (3, 4, 5, 9, 11)]
    assert {path for path, _ in deletions(found, 1)} == {"CLAUDE.md"}


def test_a_section_that_many_packages_copied_is_one_finding(subject):
    own = f"## Release\n{RELEASE}- Warm the cache.\n"
    [found] = RULE.check(subject({"AGENTS.md": CHAPTERS, "api/AGENTS.md": own, "shop/AGENTS.md": own}))
    assert deletions(found) == [(f"{package}/AGENTS.md", line) for package in ("api", "shop") for line in (2, 3, 4)]


def test_text_pasted_twice_into_one_file_is_one_finding(subject):
    [found] = RULE.check(subject(CHAPTERS * 2))
    assert [line for _, line in deletions(found)] == [16, 17, 18, 22, 24]


def test_a_pasted_section_goes_with_its_heading_though_it_holds_no_rule(make_repo, cli):
    pasted = "## History\n\nA run returns its history.\n\n```py\nrun()\n```\n\n### Fields\n\nSee the class.\n\n"
    end = "## Limits\n\n- Never run two at once.\n"
    root = make_repo({"AGENTS.md": f"# Ferry\n\n{pasted}{pasted}{end}"})
    cli("--repo", root, "audit", "--propose", "--fail-on", "never")
    cli("--repo", root, "apply", "all")
    assert read(root) == f"# Ferry\n\n{pasted}{end}"


def test_a_copied_heading_stays_while_it_has_a_subsection_of_its_own(make_repo, cli):
    own = "### Cache\n\n- Warm it.\n"
    root = make_repo({"AGENTS.md": CHAPTERS, "api/AGENTS.md": f"## Release\n\n{RELEASE}\n{own}"})
    cli("--repo", root, "audit", "--propose", "--fail-on", "never")
    cli("--repo", root, "apply", "all")
    assert read(root, "api/AGENTS.md") == f"## Release\n\n\n{own}"


@pytest.mark.parametrize(
    "frame", ["## Billing\n{0}## Search\n{0}", "The slow queue, which runs at night.\n\n{0}\nThe fast one.\n\n{0}"]
)
def test_a_rule_under_two_topics_is_a_hint_without_a_fix(subject, frame):
    [found] = RULE.check(subject(frame.format("- Never log request bodies in production.\n")))
    assert (found.severity, found.fixes) == (Severity.HINT, ())


def test_a_copied_procedure_with_a_step_of_its_own_is_not_cut_up(subject):
    steps = "## Release\n1. Always pin image tags.\n2. Sign it.\n3. Upload it.\n"
    [found] = RULE.check(subject({"AGENTS.md": f"{steps}4. Tag it.\n", "api/AGENTS.md": f"{steps}4. Wait.\n"}))
    assert (found.fixes, "by hand" in found.advice) == ((), True)


def test_giving_up_is_said(subject):
    audited = subject("1. Run the tests\n" * 400)
    assert list(RULE.check(audited)) == []
    assert "not looked for" in audited.unchecked[0]


def test_a_shortened_copy_is_vetted_as_already_covered(subject):
    audited = subject({"GEMINI.md": "## Memories\n\n- Be brief.\n- Do not start the emulator. I launch it by hand.\n"})
    [found] = vet(audited, "Do not start the emulator.", "GEMINI.md")
    assert (found.severity, found.message) == (Severity.WARNING, "This is already covered by line 4.")
    assert [place.line for place in found.related] == [4]
    assert vet(audited, "Do not start the profiler.", "GEMINI.md") == []


def test_a_proposal_that_adds_to_an_entry_is_a_hint_to_change_it(subject):
    [found] = vet(subject(PIN), "Always pin image tags. Floating ones broke us.")
    assert found.severity is Severity.HINT
    assert "changing that entry" in found.advice


def test_a_proposal_is_not_compared_with_itself(subject):
    audited = subject(PIN)
    assert list(RULE.vet(audited, replace(audited.passages[0], is_proposed=True))) == []


@pytest.mark.parametrize(("excluded", "count"), [("other.md", 1), ("pin.md", 0)])
@pytest.mark.parametrize("name", ["settings.json", "settings.local.json"])
def test_a_file_that_claude_excludes_repeats_nothing(subject, excluded, count, name):
    settings = f'{{"claudeMdExcludes": ["**/{excluded}"]}}'
    files = {"CLAUDE.md": PIN, ".claude/rules/pin.md": PIN, f".claude/{name}": settings}
    assert len(list(RULE.check(subject(files)))) == count


def test_the_first_fix_leaves_no_heading_empty(subject):
    [finding] = RULE.check(subject(f"## Rules\n\n{PIN}- Sign releases.\n\n## Always pin\n\n{PIN}"))
    assert deletions(finding, 0) == [("AGENTS.md", 3)]
