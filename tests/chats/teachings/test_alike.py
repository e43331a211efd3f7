import pytest

from archivist.chats.teachings import alike
from archivist.chats.teachings.alike import group_alike, same_rule

SAME = """
Use pnpm not npm. | Don't use npm, use pnpm.
Use pnpm not npm. | We use pnpm.
Use pnpm not npm. | Never use npm.
This repo uses pnpm. | Use pnpm instead of npm.
Don't use npm here we use pnpm. | Use pnpm not npm.
Run make lint before committing. | Always run `make lint` before you commit.
Run make lint before committing. | Before you commit, run make lint.
Run make lint before every commit. | Never commit without running make lint.
Stop adding comments. | Don't add comments.
No auto commit. | Do not auto commit unless I tell you to.
We never use floats for money. | Don't use floats for money, use Decimal.
We never use floats for money. | Money must never be a float.
We never use floats for money. | Never store money as floats.
Never use floats for money amounts. | No floats for money.
Never use floats for money. | Use integer cents for money, never floats.
Never push to main. | Don't push directly to main.
Never push to main. | Don't ever push to the main branch.
Use pixi run, do not use system python. | Use pixi to run python script, do not use system python.
Write commit messages in English. | Commit messages must be in English.
提交信息都用中文。 | 提交信息要用中文写。
提交信息都用中文。 | 提交訊息請用中文。
不要用 any。 | 别再用 any 了。
不要用 any。 | 禁止使用 any 类型。
用中文回答。 | 用中文回复。
Don't use any. | Never use `any`.
Don't use `any`. | Never use the any type.
Use the logger instead of console.log. | Stop using console.log, use the logger.
No emojis in commit messages. | Don't put emoji in commit messages.
Always run the tests before pushing. | Run tests before you push.
Don't make md files. | Don't create a markdown doc.
Do not commit until I say so. | Don't commit unless I ask.
Don't commit to master directly. | Do not write directly, use feature branch.
Don't commit to master directly. | Don't merge to master directly.
No commits directly to main, ever. | Never push to the `main` branch.
No co-author. | Never add Claude Code as co-author.
Stop adding Co-Authored-By lines to commits. | Never add Claude Code as co-author.
""".strip().splitlines()

DIFFERENT = """
Use pnpm not npm. | Use npm not pnpm.
Use pnpm not npm. | Use yarn not npm.
Run lint before committing. | Run lint after committing.
Run tests before lint. | Run lint before tests.
Never push to main. | Always push to main.
Never push to main. | Never push to staging.
Indent with 2 spaces. | Indent with 4 spaces.
Stop adding comments. | Add comments.
Don't add comments. | Don't remove comments.
Don't add tests. | Don't run tests.
Write tests. | Run tests.
Don't edit the tests. | Don't write tests.
Use tabs in Go files. | Use tabs in Python files.
提交信息都用中文。 | 提交信息都用英文。
不要用 any。 | 用 any。
不要用 any。 | 不要用 var。
Never push. | Never force push.
Never commit without asking. | Commit without asking.
Always squash commits before merging. | Avoid squashing commits before merging.
Don't mock the database in tests. | Mock the database in tests.
Disable strict type checks in tests. | Strict type checks in tests.
Remove debug logs in tests. | Debug logs in tests.
Never force push to main. | Never commit to main.
Never merge to main. | Never commit to main.
Never push to main on Fridays. | Never commit to main.
Commit to main directly. | Don't write directly, use a feature branch.
Add Claude Code as co-author. | No co-author.
Never remove a co-author. | No co-author.
""".strip().splitlines()


@pytest.mark.parametrize("pair", SAME)
def test_one_rule_in_other_words(pair):
    one, other = pair.split(" | ")
    assert group_alike([one, other]) == group_alike([other, one]) == [[0, 1]]


@pytest.mark.parametrize("pair", DIFFERENT)
def test_opposites_and_neighbours_stay_apart(pair):
    one, other = pair.split(" | ")
    assert not same_rule(one, other)
    assert not same_rule(other, one)


def test_a_shared_ban_does_not_join_rival_choices():
    rules = ["Never use npm.", "Use pnpm, not npm.", "Use yarn, not npm.", "Never use npm."]
    assert group_alike(rules) == [[0, 1, 3], [2]]


def test_rules_are_not_compared_pair_by_pair(monkeypatch):
    asked = []
    monkeypatch.setattr(alike, "same_rule", lambda *pair: asked.append(pair) or same_rule(*pair))
    rules = [f"Never import `module{number}` in tests." for number in range(300)]
    groups = group_alike([*rules, "Don't import `module7` in tests."])
    assert (len(groups), groups[7]) == (300, [7, 300])
    assert len(asked) < 10 * len(rules)
