import pytest

from archivist.chats.teachings import is_correction, teachings_in

RULE = "Never commit generated files."
PASTES = [
    f"```\n{RULE}\n```",
    f"look: ```text\n{RULE}\n```",
    f"> {RULE}",
    f"    {RULE}",
    f"<file name='notes'>\n{RULE}\n</file>",
    f"warning: unused import. {RULE}",
    f"src/app.py:12: {RULE}",
    f"4:10  error  {RULE}",
    f"## Rules\n\n- {RULE}",
    f"**Git**: be careful\n{RULE}",
    f"Hi team,\n\n{RULE}\n\nRegards",
    f"The reviewer wrote:\n{RULE}",
    f"Here is our old guide:\n\n{RULE}",
    f'It shows "All done. {RULE} Bye"',
    f"You are a senior engineer.\n{RULE}",
    f"同事说：\n{RULE}",
    "".join(f"{number}. Step\n" for number in range(1, 9)) + f"9. {RULE}",
    "A line of a long specification.\n" * 60 + RULE,
]


def rules(prompt):
    return [teaching.rule for teaching in teachings_in(prompt)]


@pytest.mark.parametrize("paste", PASTES)
def test_pasted_text_teaches_nothing(paste):
    assert rules(paste) == []
    assert not is_correction(f"What do you make of it?\n{paste}")


@pytest.mark.parametrize("paste", PASTES)
def test_the_persons_words_around_a_paste_count(paste):
    prompt = f"Never push to main.\n{paste}\n\nAlso, always pin dependencies"
    assert rules(prompt) == ["Never push to main.", "Always pin dependencies."]


def test_a_placeholder_is_no_part_of_a_rule():
    assert rules("[Pasted text #1 +40 lines] never push to main") == ["Never push to main."]


def test_a_fence_left_open_hides_the_rest():
    assert rules(f"```\n{RULE}") == []


def test_a_block_is_all_that_its_lead_in_hands_over():
    assert rules("here is the error:\n```\nnpm ERR! 404\n```\nstop using npm") == ["Stop using npm."]
