from archivist.chats.teachings import is_correction, teachings_in
from archivist.chats.teachings.alike import group_alike


def test_a_rule_said_again_is_found():
    [teaching] = teachings_in("We never use floats for money, I told you twice")
    assert (teaching.rule, teaching.is_standing, teaching.is_repeat) == ("We never use floats for money.", True, True)


def test_a_correction_may_hold_no_rule():
    assert is_correction("don't do that again")
    assert not teachings_in("don't do that again")


def test_opposites_stay_apart():
    assert group_alike(["Never use tabs.", "Use tabs.", "Don't use tabs."]) == [[0, 2], [1]]
