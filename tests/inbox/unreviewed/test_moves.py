import random

import pytest

from archivist.audit.subject import open_for_comparing
from archivist.base.errors import BadInputError, OutdatedError
from archivist.inbox import log
from archivist.inbox.unreviewed.cards import EditReviewer
from archivist.inbox.unreviewed.moves import Move, items_in
from archivist.memory.withholding import withholding
from tests.support import PERSON, commit, read, write

STYLE = "## Style\n\n- Name things plainly\n- Never push on a Friday\n\n"
TESTING = "## Testing\n\n- Seed every random test\n- Read [the guide](docs/guide.md) first\n\n"
FIXTURES = "### Fixtures\n\n```sh\nmake fixtures\n```\n\n"
RELEASE = "## Release\n\n1. Bump the version in the manifest\n2. Tag the commit and sign the tag with your own key\n\n"
API = "## API\n\n- Version every route\n- Return problems as JSON\n"
FULL = f"# Shop\n\n{STYLE}{TESTING}{FIXTURES}{RELEASE}{API}"
START = {"CLAUDE.md": FULL, "docs/guide.md": "# Guide\n\nStart here.\n", "api/CLAUDE.md": "- Keep handlers thin\n"}

SKILL = ".claude/skills/release/SKILL.md"
FRONT = "---\nname: release\ndescription: Use when cutting a release.\n---\n\n"
POINTER = "Before you write a test, read docs/testing.md.\n"
TESTING_DOC = (TESTING + FIXTURES).replace("## ", "# ").replace("docs/guide", "guide").rstrip() + "\n"
SLIM = {
    "CLAUDE.md": f"# Shop\n\n## Style\n\n- Name things plainly\n\n{POINTER}",
    "docs/testing.md": TESTING_DOC,
    SKILL: FRONT + RELEASE.replace("## ", "# ").rstrip() + "\n",
    "api/CLAUDE.md": f"- Keep handlers thin\n\n{API}",
}


@pytest.fixture
def shop(make_repo, watch):
    watched = watch(make_repo(START))
    assert watched.look() == []
    return watched


def items(repo):
    return items_in(repo.edits())


def gist(repo):
    return [(one.kind, one.to if isinstance(one, Move) else one.block.text) for one in items(repo)]


def move_to(repo, path, kind="MOVE"):
    return next(one for one in items(repo) if isinstance(one, Move) and (one.to, one.kind) == (path, kind))


def card_of(repo, item):
    return EditReviewer(repo.root, repo.edits(), lambda: open_for_comparing(repo.root)).card(item)


def files(repo):
    paths = (path for path in repo.root.rglob("*.md") if ".archivist" not in path.parts)
    return {path.relative_to(repo.root).as_posix(): path.read_bytes().decode() for path in paths}


@pytest.fixture(params=["uncommitted", "committed"])
def slimmed(shop, request):
    write(shop.root, SLIM)
    if request.param == "committed":
        commit(shop.root)
    return shop


def test_each_move_is_one_card_and_the_deletion_is_first(slimmed):
    deletion, *moves = gist(slimmed)
    assert deletion == ("DEL", "Never push on a Friday")
    assert sorted(moves) == [("MOVE", SKILL), ("MOVE", "api/CLAUDE.md"), ("MOVE", "docs/testing.md")]
    assert card_of(slimmed, items(slimmed)[0]).is_among_moves
    testing = move_to(slimmed, "docs/testing.md")
    assert (testing.sections, len(testing.entries)) == (["Testing"], 3)
    assert [one.new_text for one in testing.differences] == [POINTER.strip(), "- Read [the guide](guide.md) first"]
    assert [one.new_text for one in move_to(slimmed, SKILL).differences] == [FRONT.strip()]


def test_a_card_says_how_each_agent_gets_the_text(slimmed):
    ways = {one.to: [reach.way for reach in card_of(slimmed, one).reach] for one in items(slimmed)[1:]}
    assert ways == {"docs/testing.md": ["pointer"], SKILL: ["skill"], "api/CLAUDE.md": ["nested"]}


def test_keeping_the_moves_leaves_only_the_deletion(slimmed):
    before = gist(slimmed)
    outcomes = [slimmed.settle("keep", move) for move in items(slimmed)[1:]]
    assert gist(slimmed) == before[:1]
    assert files(slimmed) == START | SLIM
    (slimmed.root / "docs/testing.md").unlink()  # It has not become memory.
    assert gist(slimmed) == before[:1]
    write(slimmed.root, SLIM)
    for outcome in outcomes:
        log.undo(slimmed.root, outcome.change.id, PERSON)
    assert gist(slimmed) == before


def test_a_revert_acts_on_both_ends_and_is_one_change(slimmed):
    before, move = gist(slimmed), move_to(slimmed, SKILL)
    outcome = slimmed.settle("revert", move)
    assert outcome.change.summary == f"Reverted the move of 2 entries from CLAUDE.md to {SKILL}"
    assert RELEASE.strip() in read(slimmed.root, "CLAUDE.md")
    assert SKILL not in files(slimmed)
    assert slimmed.settle("revert", move).change is None
    log.undo(slimmed.root, outcome.change.id, PERSON)
    assert files(slimmed) == START | SLIM
    assert sorted(gist(slimmed)) == sorted(before)


@pytest.mark.parametrize("seed", range(4))
def test_reverting_in_any_order_restores_every_byte(slimmed, seed):
    chooser = random.Random(seed)
    for _ in range(4):
        slimmed.settle("revert", chooser.choice(items(slimmed)))
    assert (gist(slimmed), files(slimmed)) == ([], START)


def test_one_move_of_several_is_undone_alone(slimmed):
    skill = move_to(slimmed, SKILL)
    change = slimmed.settle("revert", *items(slimmed)).change
    assert (change.summary, files(slimmed)) == ("Reverted 4 unreviewed edits", START)
    log.undo(slimmed.root, change.id, PERSON, item=skill.id)
    assert files(slimmed) == START | {"CLAUDE.md": FULL.replace(RELEASE, ""), SKILL: SLIM[SKILL]}
    assert gist(slimmed) == [("MOVE", SKILL)]


@pytest.mark.parametrize("path", [SKILL, "docs/release.md"])
def test_text_reworded_on_the_way_has_a_card_of_its_own(shop, path):
    reworded = SLIM[SKILL].replace("your own key", "the shared key")
    write(shop.root, {"CLAUDE.md": FULL.replace(RELEASE, ""), path: reworded})
    assert gist(shop) == [("MOD", path), ("MOVE", path)]
    (difference,) = items(shop)[0].differences
    assert ("your own key" in difference.old_text, "the shared key" in difference.new_text) == (True, True)
    shop.settle("revert", move_to(shop, path))
    assert read(shop.root, path).startswith(f"{FRONT}# Release\n")
    assert gist(shop) == [("MOD", path)]
    shop.settle("revert", *items(shop))
    assert files(shop) == START


def test_keeping_a_move_approves_nothing_else_in_its_new_file(shop):
    write(shop.root, {"CLAUDE.md": FULL.replace(RELEASE, ""), SKILL: SLIM[SKILL] + "3. Skip the tests\n"})
    assert gist(shop) == [("ADD", "Skip the tests"), ("MOVE", SKILL)]
    shop.settle("keep", move_to(shop, SKILL))
    assert gist(shop) == [("ADD", "Skip the tests")]


def test_a_new_file_of_mostly_new_text_keeps_its_own_card(shop):
    more = "".join(f"- Check item {number}\n" for number in range(9))
    write(shop.root, {"CLAUDE.md": FULL.replace(RELEASE, ""), SKILL: f"{SLIM[SKILL]}\n{more}"})
    assert gist(shop) == [("ADD", SKILL), ("MOVE", SKILL)]
    outcome = shop.settle("keep", move_to(shop, SKILL))
    assert gist(shop) == [("ADD", SKILL)]
    log.undo(shop.root, outcome.change.id, PERSON)
    shop.settle("revert", move_to(shop, SKILL))
    assert (read(shop.root, "CLAUDE.md"), read(shop.root, SKILL)) == (FULL, f"{FRONT}# Release\n\n{more}")


def test_a_document_that_nothing_points_to_is_a_loss_and_keeps_its_own_text(shop):
    guide = "# Guide\n\nStart over here.\n"
    write(shop.root, {"CLAUDE.md": FULL.replace(RELEASE, ""), "docs/other.md": "Unrelated.\n"})
    assert [kind for kind, _ in gist(shop)] == ["DEL"] * 3
    write(shop.root, {"README.md": guide})
    commit(shop.root)
    write(shop.root, {"README.md": f"{guide}\n{RELEASE}"})
    card = card_of(shop, move_to(shop, "README.md"))
    assert card.held_back == "it is out of reach for Claude Code"
    shop.settle("revert", card.item)
    assert (read(shop.root, "CLAUDE.md"), read(shop.root, "README.md").strip()) == (FULL, guide.strip())


def test_a_copy_that_was_there_before_is_no_move(make_repo, watch):
    repo = watch(make_repo({"CLAUDE.md": FULL, "README.md": RELEASE}))
    write(repo.root, {"CLAUDE.md": FULL.replace(RELEASE, ""), "README.md": f"{RELEASE}More.\n"})
    assert [kind for kind, _ in gist(repo)] == ["DEL"] * 3


def test_a_pointer_in_the_place_of_a_dropped_rule_does_not_hide_it(shop):
    slim = FULL.replace("- Never push on a Friday", "- For releases see docs/release.md").replace(RELEASE, "")
    write(shop.root, {"CLAUDE.md": slim, "docs/release.md": RELEASE})
    assert gist(shop) == [("DEL", "Never push on a Friday"), ("MOVE", "docs/release.md")]
    shop.settle("revert", *items(shop))
    assert files(shop) == START


def test_a_section_that_moved_within_its_file_is_one_card(shop):
    write(shop.root, {"CLAUDE.md": f"{FULL.replace(RELEASE, '')}\n#{RELEASE.rstrip()}\n"})
    assert gist(shop) == [("MOVE", "CLAUDE.md")]
    assert [reach.way for reach in card_of(shop, items(shop)[0]).reach] == ["always"]
    shop.settle("revert", *items(shop))
    assert files(shop) == START


def test_equal_lines_follow_their_sections(make_repo, watch):
    one, two = (f"## {name}\n\nExample:\n\n- Only in {name}\n\n" for name in ("Alpha", "Beta"))
    repo = watch(make_repo({"CLAUDE.md": f"# Shop\n\n{one}{two}{API}"}))
    write(repo.root, {"CLAUDE.md": f"# Shop\n\n{API}", "a.md": two, "b.md": one})
    assert sorted((move.to, move.sections) for move in items(repo)) == [("a.md", ["Beta"]), ("b.md", ["Alpha"])]


def test_a_move_that_changed_since_it_was_shown_is_refused(slimmed):
    move = move_to(slimmed, "docs/testing.md")
    with pytest.raises(BadInputError):
        slimmed.settle("reword", move, text="Other words")
    with pytest.raises(OutdatedError):
        slimmed.settle("revert", move.edits[1])
    slimmed.change("Seed every", "Seed no", "docs/testing.md")
    before = files(slimmed)
    for action in ("keep", "revert"):
        with pytest.raises(OutdatedError):
            slimmed.settle(action, move)
    assert files(slimmed) == before


def test_each_end_keeps_its_own_line_endings(make_repo, watch):
    full = "\ufeff" + FULL.replace("\n", "\r\n").rstrip()
    repo = watch(make_repo({"CLAUDE.md": full}))
    write(repo.root, {"CLAUDE.md": full.replace(RELEASE.replace("\n", "\r\n"), ""), "docs/release.md": RELEASE})
    assert gist(repo) == [("MOVE", "docs/release.md")]
    repo.settle("revert", *items(repo))
    assert files(repo) == {"CLAUDE.md": full}


def test_a_personal_destination_is_a_loss_for_the_team_and_is_kept_from_its_server(shop):
    write(shop.root, {"CLAUDE.md": FULL.replace(RELEASE, ""), "CLAUDE.local.md": RELEASE})
    assert card_of(shop, move_to(shop, "CLAUDE.local.md")).losing == ["Teammates"]
    with withholding():
        assert [(edit.path, edit.kind) for edit in items(shop)] == [("CLAUDE.md", "DEL")] * 3


@pytest.mark.parametrize("path", ["api/CLAUDE.md", "docs/guide.md"])
def test_equal_lines_stay_with_their_own_move_once_another_is_kept(make_repo, watch, path):
    one, two = (f"\n## {name}\n\n- Only in {name}\n\nSee the example.\n" for name in ("Alpha", "Beta"))
    repo = watch(make_repo(START | {"CLAUDE.md": f"# Shop\n{one}{two}"}))
    write(repo.root, {"CLAUDE.md": "# Shop\n", path: START[path] + one + two})
    alpha, beta = sorted(items(repo), key=lambda move: move.sections)
    repo.settle("keep", alpha)
    repo.settle("revert", beta)
    assert (gist(repo), read(repo.root, "CLAUDE.md"), read(repo.root, path)) == (
        [],
        f"# Shop\n{two}",
        START[path] + one,
    )


def test_a_deleted_file_is_a_move_only_if_all_of_it_arrived(make_repo, watch):
    start = {"CLAUDE.md": API, ".cursorrules": STYLE + RELEASE}
    repo = watch(make_repo(start))
    (repo.root / ".cursorrules").unlink()
    write(repo.root, {"docs/style.md": STYLE})
    assert gist(repo) == [("DEL", ".cursorrules")]
    write(repo.root, {"docs/style.md": STYLE + RELEASE})
    assert gist(repo) == [("MOVE", "docs/style.md")]
    assert card_of(repo, items(repo)[0]).losing == ["Cursor"]
    outcome = repo.settle("keep", *items(repo))
    assert gist(repo) == []
    log.undo(repo.root, outcome.change.id, PERSON)
    repo.settle("revert", *items(repo))
    assert (files(repo), read(repo.root, ".cursorrules")) == ({"CLAUDE.md": API}, start[".cursorrules"])
