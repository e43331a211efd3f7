import pytest

from archivist.inbox import judging
from archivist.inbox.verdicts import PairVerdict, Relation
from tests.inbox.pairs import AT_ONCE, MONDAY, PAIRED
from tests.support import git, write

pytestmark = pytest.mark.slow

THINGS = ["invoice", "pallet", "basket", "coupon", "parcel", "refund", "crate", "supplier", "warehouse", "voucher"]
BY_HAND, BY_BOT = "Write the release notes by hand", "A bot generates the changelog, so leave it alone"
INVENTORY = "".join(
    f"## The {thing} service\n\n- `{thing}/api.py`: {thing} routes\n- `{thing}/db.py`: {thing} tables\n"
    f"- **Owner**: the {thing} team\n\n"
    for thing in THINGS
)


def texts(root, limit=20):
    return [{pair.a.entry.text, pair.b.entry.text} for pair in judging.docket(root, limit).pairs]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_contradiction_in_other_words_comes_before_what_is_merely_alike(make_repo, ending):
    text = f"## Habits\n\n- {BY_HAND}\n\n{INVENTORY}## Notes\n\n- {BY_BOT}\n"
    assert texts(make_repo({"AGENTS.md": text.replace("\n", ending)}))[0] == {BY_HAND, BY_BOT}


def test_a_reworded_duplicate_gets_a_place_among_many_rivals(make_repo):
    one, other = (
        "Zebra fixtures, seeded from archived stripes",
        "Zebra fixtures, seeded from archived stripes, scripts, depot dumps, like other data",
    )
    habits = "".join(f"- Approve each {thing} by hand\n" for thing in THINGS)
    notes = "".join(f"- A bot deals with the {thing} as it comes in\n" for thing in THINGS)
    found = texts(
        make_repo({"AGENTS.md": f"## Habits\n\n{habits}\n## Notes\n\n{notes}\n## Zebras\n\n{one}\n\n{other}\n"})
    )
    assert found.index({one, other}) == 6


def test_an_entry_can_be_in_two_pairs(make_repo):
    friday = "Never ship a release on a Friday"
    found = texts(make_repo({"AGENTS.md": f"{PAIRED}\n## Weekends\n\n- {friday}\n"}))
    assert {AT_ONCE, MONDAY} in found
    assert {AT_ONCE, friday} in found


@pytest.mark.parametrize("is_committed", [True, False])
def test_of_equal_pairs_the_one_with_a_later_entry_is_first(make_repo, is_committed):
    habits = "".join(f"- Approve each {thing} by hand\n" for thing in THINGS)
    *notes, last = (f"A bot deals with the {thing} as it comes in" for thing in THINGS)
    old = f"## Habits\n\n{habits}\n## Notes\n\n" + "".join(f"- {note}\n" for note in notes)
    new = {"AGENTS.md": f"{old}- {last}\n"}
    assert last not in texts(make_repo(new, "at-once"))[0]
    root = make_repo({"AGENTS.md": old})
    write(root, new)
    if is_committed:
        git(root, "commit", "-am", "Add a note")
    assert texts(root)[0] == {f"Approve each {THINGS[-1]} by hand", last}


def test_a_rule_that_leads_into_an_example_is_paired_but_never_deleted(make_repo):
    lead_in = f"{BY_HAND}, like this:"
    root = make_repo({"AGENTS.md": f"## Habits\n\n{lead_in}\n\n```\nFixed: a crash\n```\n\n## Notes\n\n- {BY_BOT}\n"})
    assert texts(root) == [{lead_in, BY_BOT}]
    assert "AGENTS.md:3 introduces what follows it" in note_on_conflict(root)


def test_a_generated_rule_is_paired_only_with_one_that_can_be_changed(make_repo):
    block = "<!-- BEGIN GENERATED -->\n{}<!-- END GENERATED -->\n"
    habits, notes = f"## Habits\n\n- {BY_HAND}\n\n", f"## Notes\n\n- {BY_BOT}\n\n"
    assert texts(make_repo({"AGENTS.md": block.format(habits + notes)}, "both")) == []
    root = make_repo({"AGENTS.md": habits + block.format(notes)})
    assert texts(root) == [{BY_HAND, BY_BOT}]
    assert "AGENTS.md:8 is protected" in note_on_conflict(root)


def note_on_conflict(root):
    verdict = PairVerdict(judging.docket(root).pairs[0].id, Relation.CONFLICT)
    (judged,) = judging.judge(root, [verdict], "an agent").judged
    assert judged.fate is judging.Fate.RECORDED
    return judged.note


def test_a_persons_notes_are_not_paired(make_repo):
    text = f'## Habits\n\n- {BY_HAND}\n\n## 2026-03-01 — User — "Notes"\n\n- {BY_BOT}\n'
    assert texts(make_repo({"AGENTS.md": "@THOUGHTS.md\n", "THOUGHTS.md": text})) == []
