import pytest

from archivist.inbox import judging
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
        "Seed the zebra fixtures from the archive",
        "Seed zebra fixtures from the archive with a script at the depot, like any other data",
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
