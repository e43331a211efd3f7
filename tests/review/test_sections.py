import pytest

from archivist.base.errors import ArchivistError, OutdatedError, RefusedError
from archivist.review.draft import Destination, Draft, Kind, SpanKind
from archivist.review.plan import Reader
from archivist.review.sections import (
    as_plan,
    draft_lines,
    draft_removal,
    draft_section,
    planned_files,
    scoped_fields,
    skill_fields,
)
from archivist.review.spans import blocks_between, blocks_of, body_of, lines_between, section_of, spans_of
from tests.support import write

GUIDE = """\
# Guide

Read [the tests](#testing) first.

## Style

- Use tabs
- Keep lines short

## Testing

Run them as [the manual](docs/manual.md) says, in [this style](#style).

### Fixtures

| Name | Use |
|---|---|
| repo | [A repo](#fixtures) |

```sh
# Not a heading, nor [a link](docs/manual.md)
pytest
```

## Release

1. Tag it
"""
DOC = Destination("docs/testing.md")


@pytest.fixture
def reading(make_repo):
    def reading(text=GUIDE, **others):
        files = {name.replace("__", "/") + ".md": data for name, data in others.items()}
        return Reader(make_repo({"AGENTS.md": text, "docs/manual.md": "# Manual\n", **files}, with_git=False))

    return reading


def span(read, title, path="AGENTS.md", of=section_of):
    return of(read(path), next(heading for heading in read(path).headings if heading.title == title))


def texts(read, *drafts):
    stored = (Draft.from_json(draft.to_json()) for draft in drafts)
    return {path: data.decode() for path, data in planned_files(read, *stored).items()}


def moved(read, title, *to, pointer=""):
    return texts(read, draft_section(read, span(read, title), *(to or [DOC]), pointer=pointer))


def test_spans_are_listed_in_order(reading):
    document = reading("---\na: b\n---\nHello\n\n" + GUIDE + "\n---\n")("AGENTS.md")
    assert [(one.kind, one.title, one.line, one.end_line) for one in spans_of(document)] == [
        (SpanKind.OPENING, "The opening", 4, 4),
        (SpanKind.SECTION, "Guide", 6, 32),
        (SpanKind.BODY, "Guide", 8, 8),
        (SpanKind.SECTION, "Style", 10, 13),
        (SpanKind.SECTION, "Testing", 15, 28),
        (SpanKind.BODY, "Testing", 17, 17),
        (SpanKind.SECTION, "Fixtures", 19, 28),
        (SpanKind.SECTION, "Release", 30, 32),
    ]
    assert [one.title for one in blocks_of(document)][2:] == [
        "Use tabs",
        "Keep lines short",
        "Run them as [the manual](docs/manual.md) says, in [this sty…",
        "A table in Fixtures",
        "A code block in Fixtures",
        "Tag it",
    ]


def test_a_section_becomes_a_document_with_its_links_and_levels_adjusted(reading):
    after = moved(reading(), "Testing", pointer="Before testing, read docs/testing.md.")
    assert after["docs/testing.md"] == (
        "# Testing\n\nRun them as [the manual](manual.md) says, in [this style](../AGENTS.md#style).\n\n"
        "## Fixtures\n\n| Name | Use |\n|---|---|\n| repo | [A repo](#fixtures) |\n\n"
        "```sh\n# Not a heading, nor [a link](docs/manual.md)\npytest\n```\n"
    )
    assert after["AGENTS.md"] == (
        "# Guide\n\nRead [the tests](docs/testing.md#testing) first.\n\n## Style\n\n- Use tabs\n- Keep lines short\n\n"
        "## Testing\n\nBefore testing, read docs/testing.md.\n\n## Release\n\n1. Tag it\n"
    )


def test_a_main_section_merges_with_its_namesake_and_joins_its_list(reading):
    read = reading(CLAUDE="# Notes\r\n\r\n## Style\r\n\r\n* Be kind\r\n\r\n## Other\r\n\r\nText")
    after = moved(read, "Style", Destination("CLAUDE.md"))
    assert after["CLAUDE.md"] == (
        "# Notes\r\n\r\n## Style\r\n\r\n* Be kind\r\n* Use tabs\r\n* Keep lines short\r\n\r\n## Other\r\n\r\nText"
    )
    assert "first.\n\n## Testing\n" in after["AGENTS.md"]
    assert "(CLAUDE.md#style)" in after["AGENTS.md"]


def test_a_section_goes_under_another_in_the_same_file(reading):
    after = moved(reading(), "Release", Destination("AGENTS.md", "Style"))["AGENTS.md"]
    assert "short\n\n### Release\n\n1. Tag it\n\n## Testing" in after
    assert after.endswith("pytest\n```\n")


def test_a_section_cannot_go_into_itself(reading):
    with pytest.raises(ArchivistError, match="itself leaving"):
        moved(reading(), "Testing", Destination("AGENTS.md", "Fixtures"))


def test_each_destination_gets_a_copy_with_its_own_front_matter(reading):
    rule, skill = ".cursor/rules/release.mdc", ".claude/skills/release/SKILL.md"
    after = moved(
        reading(),
        "Release",
        Destination(rule, front_matter=scoped_fields(rule, ["ci/**"])),
        Destination(skill, front_matter=skill_fields("release", "Use when: releasing")),
        Destination("ci/AGENTS.md"),
        Destination(".github/instructions/release.instructions.md"),
    )
    assert after[rule] == "---\nglobs: ci/**\nalwaysApply: false\n---\n\n# Release\n\n1. Tag it\n"
    assert after[skill] == "---\nname: release\ndescription: 'Use when: releasing'\n---\n\n# Release\n\n1. Tag it\n"
    assert after["ci/AGENTS.md"] == "# AGENTS.md\n\n## Release\n\n1. Tag it\n"
    assert after[".github/instructions/release.instructions.md"].startswith('---\napplyTo: "**"\n---\n\n# Release')


def test_several_spans_go_to_one_file_and_a_subsection_stays_under_its_parent(reading):
    read, to = reading(), Destination("docs/all.md", title="All")
    spans = (span(read, "Testing", of=body_of), span(read, "Fixtures"), span(read, "Release"))
    after = texts(read, as_plan(read, [draft_section(read, one, to) for one in spans], "Slim"))
    headings = [line for line in after["docs/all.md"].splitlines() if line.startswith("#") and "Not" not in line]
    assert headings == ["# All", "## Testing", "### Fixtures", "## Release"]
    assert after["AGENTS.md"].endswith("(docs/all.md#testing) first.\n\n## Style\n\n- Use tabs\n- Keep lines short\n")


def test_a_code_block_moves_alone_under_a_heading_like_its_own(reading):
    read = reading()
    after = texts(read, draft_section(read, blocks_between(read("AGENTS.md"), 22, 22), DOC, pointer="See the sample."))
    assert after[DOC.path] == "# Fixtures\n\n```sh\n# Not a heading, nor [a link](docs/manual.md)\npytest\n```\n"
    assert "|\n\nSee the sample.\n\n## Release" in after["AGENTS.md"]


def test_a_file_becomes_only_an_import(reading):
    read = reading(CLAUDE="# Claude\n\n## Style\n\n- Use tabs\n")
    removal = draft_removal(read, span(read, "Claude", "CLAUDE.md"), heir="AGENTS.md")
    imports = [draft_lines(read, Destination(path), ["@AGENTS.md"], at_top=True) for path in ("CLAUDE.md", "GEMINI.md")]
    assert texts(read, removal, *imports) == {"CLAUDE.md": "@AGENTS.md\n", "GEMINI.md": "@AGENTS.md\n"}


def test_exact_lines_come_and_go_as_given(reading):
    read = reading("# A\n\n- One\n  - Nested\n- Two\n\n## B\n\nText\n")
    document = read("AGENTS.md")
    drafts = [draft_removal(read, lines_between(document, *lines)) for lines in ((4, 4), (7, 8))]
    drafts.append(draft_lines(read, Destination("AGENTS.md", after=5), ["  - Under two", "", "## C"]))
    assert texts(read, *drafts) == {"AGENTS.md": "# A\n\n- One\n- Two\n  - Under two\n\n## C\n\nText\n"}
    with pytest.raises(RefusedError, match="how “Two”"):
        texts(read, draft_lines(read, Destination("AGENTS.md", after=5), ["and more"]))


def test_definitions_and_footnotes_follow_the_text_that_uses_them(reading):
    read = reading(
        "# A\n\nSee [the end][e].\n\n## B\n\nUse [the manual][m].[^1] `[e]`\n\n[e]: https://e.example\n\n"
        "## C\n\n[m]: docs/manual.md\n\n[^1]: It is long,\n    very long.\n"
    )
    after = moved(read, "B")
    assert after[DOC.path].endswith("[e]: https://e.example\n\n[m]: manual.md\n\n[^1]: It is long,\n    very long.\n")
    assert after["AGENTS.md"].endswith("very long.\n\n[e]: https://e.example\n")


def test_a_label_that_means_something_else_there_is_refused(reading):
    read = reading("# A\n\n## B\n\nSee [m].\n\n[m]: one.md\n", docs__testing="# T\n\n[m]: two.md\n")
    with pytest.raises(RefusedError, match="two different definitions"):
        moved(read, "B")


def test_imports_html_anchors_and_underlined_headings_are_adjusted(reading):
    read = reading(
        'A\n=\n\n[Go](#here)\n\nB\n-\n\n@docs/manual.md and @alice\n\n<a id="here"></a>\n\n    [code](x.md)\n'
    )
    after = moved(read, "B")
    assert after[DOC.path] == '# B\n\n@manual.md and @alice\n\n<a id="here"></a>\n\n    [code](x.md)\n'
    assert after["AGENTS.md"] == "A\n=\n\n[Go](docs/testing.md#here)\n"


@pytest.mark.parametrize(
    ("title", "pointer", "left"),
    [
        ("B", "", "# A\n\n---\n\n## C\n\nc\n"),
        ("C", "", "# A\n\n---\n\n## B\n\nb\n"),
        ("B", "See it.", "# A\n\n---\n\n## B\n\nSee it.\n\n---\n\n## C\n\nc\n"),
    ],
)
def test_one_rule_stays_between_two_sections(reading, title, pointer, left):
    after = moved(reading("# A\n\n---\n\n## B\n\nb\n\n---\n\n## C\n\nc\n"), title, pointer=pointer)
    assert after == {"AGENTS.md": left, DOC.path: f"# {title}\n\n{title.lower()}\n"}


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("<<<<<<< HEAD\n- a\n=======\n- b\n>>>>>>> other\n", "merge conflict"),
        ("<!-- nx:start -->\n- a\n<!-- nx:end -->\n", "is generated"),
        ("<details>\n\n- a\n\n## C\n\n</details>\n", "would part “<details>”"),
        ("```\ncode\n", "never closed"),
    ],
)
def test_what_cannot_move_says_why(reading, text, why):
    read = reading(f"# A\n\n## First\n\n## B\n\n{text}")
    assert why in span(read, "B").obstacle
    with pytest.raises(RefusedError, match=why):
        moved(read, "B")


@pytest.mark.parametrize(
    ("to", "pointer", "why"),
    [
        (Destination("run.sh"), "", "neither Markdown"),
        (Destination("../out.md"), "", "outside"),
        (Destination(" "), "", "No file"),
        (Destination("made.md"), "", "is generated"),
        (Destination(".claude/skills/x/SKILL.md"), "", "no front matter"),
        (DOC, "## Heading", "one plain line"),
        (DOC, "One\nTwo", "line break"),
    ],
)
def test_a_bad_destination_or_pointer_is_refused(reading, to, pointer, why):
    with pytest.raises(ArchivistError, match=why):
        moved(reading(made="<!-- Generated by a tool. Do not edit. -->\n"), "Style", to, pointer=pointer)


def test_private_text_stays_private(reading):
    read = reading(**{"CLAUDE.local": "# Mine\n\n## Keys\n\n- In my drawer\n"})
    with pytest.raises(RefusedError, match="is private"):
        draft_section(read, span(read, "Keys", "CLAUDE.local.md"), DOC)


def test_spans_may_not_share_lines_with_each_other_or_with_another_edit(reading):
    read = reading()
    testing, fixtures, style = (draft_section(read, span(read, one), DOC) for one in ("Testing", "Fixtures", "Style"))
    with pytest.raises(RefusedError, match="share lines"):
        texts(read, testing, fixtures)
    rewording = Draft(Kind.MOD, "AGENTS.md", old="Use tabs", new="Use spaces")
    with pytest.raises(RefusedError, match="same lines"):
        texts(read, style, rewording)
    assert "- Use spaces" in texts(read, testing, rewording)["AGENTS.md"]


def test_a_long_section_with_a_secret_moves_whole_and_is_not_stored(reading):
    body = "- Token: ghp_" + "aB3dE5gH7j" * 3 + "kL9mN1\n" + "".join(f"- Rule number {n}\n" for n in range(3000))
    read = reading(f"# A\n\n## B\n\n{body}")
    draft = draft_section(read, span(read, "B"), DOC)
    assert len(draft.to_json()) < 1000
    assert texts(read, draft)[DOC.path] == f"# B\n\n{body}"


def test_a_move_follows_its_section_but_a_plan_holds_only_for_its_files(reading):
    read = reading()
    move = draft_section(read, span(read, "Release"), DOC)
    plan = as_plan(read, [move], "Slim")
    write(read.root, {"AGENTS.md": GUIDE.replace("- Use tabs\n", "")})
    assert DOC.path in texts(Reader(read.root), move)
    with pytest.raises(OutdatedError, match=r"AGENTS\.md has changed since the plan"):
        texts(Reader(read.root), plan)
    write(read.root, {"AGENTS.md": GUIDE + "2. Push it\n"})
    with pytest.raises(OutdatedError, match="“Release” has changed"):
        texts(Reader(read.root), move)


def test_subsections_of_one_name_keep_their_parents_apart(reading):
    read = reading(
        "# A\n\n## Web\n\nw\n\n### Tests\n\nJest\n\n### Lint\n\nESLint\n\n## API\n\na\n\n### Tests\n\nPytest\n"
    )
    document, to = read("AGENTS.md"), Destination(DOC.path, title="Checks", with_parents=True)
    drafts = [draft_section(read, section_of(document, one), to) for one in document.headings if one.level == 3]
    assert texts(read, *drafts) == {
        "AGENTS.md": "# A\n\n## Web\n\nw\n\n## API\n\na\n",
        DOC.path: "# Checks\n\n## Web\n\n### Tests\n\nJest\n\n### Lint\n\nESLint\n\n## API\n\n### Tests\n\nPytest\n",
    }


def test_links_from_other_memory_files_follow_a_heading_unless_they_are_private(reading):
    link = "- See [fixtures](%sAGENTS.md#fixtures) and [style](%sAGENTS.md#style)\n"
    read = reading(api__AGENTS=link % ("../", "../"), **{"CLAUDE.local": link % ("", "")})
    after = moved(read, "Testing")
    assert after["api/AGENTS.md"] == "- See [fixtures](../docs/testing.md#fixtures) and [style](../AGENTS.md#style)\n"
    assert "CLAUDE.local.md" not in after


def test_a_copy_gives_way_to_a_pointer(reading):
    read = reading(CLAUDE=GUIDE)
    removal = draft_removal(read, span(read, "Release", "CLAUDE.md"), DOC.path, pointer="See docs/testing.md.")
    after = texts(read, draft_section(read, span(read, "Release"), DOC), removal)
    assert after["CLAUDE.md"].endswith("## Release\n\nSee docs/testing.md.\n")
