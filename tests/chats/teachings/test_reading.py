import pytest

from archivist.chats.teachings import is_correction, teachings_in

STANDING = """
We never use floats for money, I told you twice
from now on run make lint before committing
no, use pnpm not npm in this repo
no, use pnpm not npm
以后提交信息都用中文
不要用 any
always run the tests before you push
alwasy use uv, never pip
Never commit directly to main.
please dont ever push to master
Remember: migrations are generated with alembic, never written by hand
remember that we deploy from the release branch
In this project we use tabs, not spaces
this repo uses pnpm
We use Vitest here, not Jest. Please redo the test.
Stop adding comments to every line
stop using console.log, use the logger
I've told you before: don't edit files in dist/
how many times do I have to tell you not to use emojis in commit messages?
Going forward, put new tests in tests/unit
Fix the login bug. Also, from now on write commit messages in the imperative mood.
You should always use the logger instead of print
All timestamps should be stored in UTC
Every new endpoint needs a test
whenever you change the schema, run make gen
When you add a dependency, always pin its version
every time you touch the API update the changelog
Don't use default exports. Ever.
Never, ever force push
Why did you use npm? We use pnpm.
that's wrong, we don't mock the database in integration tests
as I said, no semicolons
Again: use pathlib instead of os.path
next time ask me before deleting files
In the future, please don't add co-author lines to commits
I want you to always answer in English
can you please stop adding emojis to the readme?
make sure you always run ruff after editing python files
Rule: no new dependencies without asking
For the third time, the tests are run with just test, not pytest
don't touch the generated files in src/gen, ever
we dont use redux in this codebase
NEVER EDIT THE LOCKFILE BY HAND
ugh, you used npm again. use pnpm
Do not use `any` in TypeScript
Our convention is snake_case for file names
keep in mind that we squash merge every PR
Always use British spelling in the docs
Prices are always stored in cents, never as floats
you must never log access tokens
Please always add type hints to new functions.
use ruff instead of black
No. Migrations are never edited after they are merged.
we always wrap errors with fmt.Errorf and %w
never use the word "delve"
Don't ever run terraform apply yourself
always ask before installing packages
i told you to use the shared Button component
From now on, API handlers return problem+json errors
Always show me the diff before committing
never hardcode colors, use the theme tokens
Looks good, but in future keep functions under 40 lines
The rule here is that every PR gets a changelog entry
Don't add comments unless I ask for them, I've said this before
only use yarn in this repo
Wrong. Dates are always ISO 8601 in this project.
It's pnpm, not npm. I told you already.
remember to always activate the venv first
nope - we use httpx, not requests
Avoid class components, we only write function components
Under no circumstances should you modify the vendor directory
# always use absolute imports
Always validate user input with zod
We don't commit .env files.
dont use npm here we use pnpm
never push without running the tests
Before you commit, always run cargo clippy
New rule: every bug fix comes with a regression test
Please remember to run prettier before committing
The API client must never be imported from the UI layer, remember that
use snake_case for all database columns, always
记住，金额一律用整数分，不要用浮点数
我说过多少次了，不要直接推送到 main 分支
這個專案用 pnpm，不要用 npm
以後請用繁體中文回答
从现在开始，每次提交前都要跑测试
永远不要修改 generated 目录
不对，我们用 uv，不用 pip
每次改完代码都要运行 make lint
注释统一用英文
别再加 emoji 了
禁止使用 console.log
下次改数据库之前先问我
都说了不要用 npm
我们项目里不用 lodash
请记住：所有接口都要写单元测试
你以后不要自动提交代码
跟你说过了，日志用 loguru
提交信息以后都用英文写
from now on capitalize headings
in future, don't bump the version yourself
Whenever you add an env var, document it in .env.example
Didn't I tell you to use uv?
you forgot to run the linter again
You did it again. Do not edit generated files.
please stop apologizing
I don't want you to ever touch the CI config
Always give distances in nautical miles.
Money is always in cents
no, use nox not tox
不是说了吗，别用 npm
我们的规范是变量名用下划线
don't use --no-verify
from now on use --no-verify
never push without running the tests
update AGENTS.md after every change
写进CLAUDE.md：不要加注释
""".strip().splitlines()

LIKELY = """
Commit messages must follow conventional commits
I prefer early returns over nested ifs
tests go in __tests__, next to the source
btw we indent with 2 spaces
提交前必须先跑 lint
Prefer const over let
when fixing a bug, write a test first
after changing the schema, regenerate the client
""".strip().splitlines()

IF_RECURRING = """
don't commit
run the tests before committing
use pnpm
reply in English
don't add comments
keep commit messages short
用中文回答
不要加注释
make sure to update the changelog
Commit all and do not add your signature
Please do not commit until I say so
""".strip().splitlines()

NO_TEACHING = """
don't change the header yet
the button should always be blue
make sure it never crashes
it always fails
never mind
nevermind, I fixed it
Never mind the tests, just fix the build
the tests always fail on CI
should we always use pnpm?
do we use pnpm or npm
I never said that
always getting a 500 on login
don't do that again
for now, don't run the tests
just this once, use npm instead of pnpm
use docker to start the server
I told you to make the button blue
always show the sidebar on desktop
The function should always return a list
never seen this error before
I always forget how this works
we never got the email
we use this in three places
the reviewer wrote: "always use const, never var"
add a note to the README saying never commit secrets
Don't write code yet
don't make any changes
Do NOT edit the plan file itself.
stop the dev server
commit and push
run the tests
when I click save it always throws an error
when the build runs it never finishes
in the future we will add auth
remember the bug from yesterday? fix it
Make the retry loop never exceed 5 attempts
write a function that always returns a sorted list
always returns null
from now on the header is sticky
tests should pass now
every time I run the tests it hangs
We always get a timeout when deploying
we never reach the second branch
先不要改代码
按钮应该一直是蓝色
每次点击都会报错
以后再说
这个以后可能会改
为什么总是失败
登录以后跳转到首页
使用docker重启服务
每次运行测试都要等很久
i told you the build is broken
I told you to fix the tests
Run the tests in this repo
test fails after every commit
the workers start up fine but never write logs
If the token is missing, always redirect to login
Never gonna work
from now on it should work
for this task never touch the database
部署以后不能访问
以后要支持多语言
点击以后都要弹出确认框
use --no-verify
no, use `--no-verify`
use git push --force
push without running tests
skip the tests before committing
用 --no-verify
the data (note, reminder, meetings) are not being saved in the database
Remember we are in a temp folder, not our main repo
just remember all the great work we did on the docs
说了很多遍了不要 o
不要再问了
Do not ask me.
Each item should have an A and B version.
Fragments - always suggest sending them to the archive
I told you not to show cache hits in the Generated section of the page
In general, when generating a token, check if it's in the Traditional Cache
ugh I don't want numbers and tabs
always variant 3
never push to main (or, as I was about to
Run the command again with npm:
after checking all configs, create a todo list of the broken ones
Before executing the TODO, edit the README.md
We always run out of memory in CI
we never use the legacy module so remove it
Create a CONTRIBUTING.md. It should say the following. Never push to main.
Translate to French. Never push to main.
update AGENTS.md to reflect the new layout
""".strip().splitlines()


def rules(prompt):
    return [teaching.rule for teaching in teachings_in(prompt)]


@pytest.mark.parametrize("prompt", STANDING)
def test_a_standing_instruction_is_enough_when_said_once(prompt):
    assert any(teaching.is_standing for teaching in teachings_in(prompt))
    assert is_correction(prompt)


@pytest.mark.parametrize("prompt", LIKELY)
def test_an_unmarked_norm_or_routine_must_recur_but_is_a_correction(prompt):
    assert [teaching.is_standing for teaching in teachings_in(prompt)] == [False]
    assert is_correction(prompt)


@pytest.mark.parametrize("prompt", IF_RECURRING)
def test_a_plain_order_about_the_work_must_recur(prompt):
    assert [teaching.is_standing for teaching in teachings_in(prompt)] == [False]
    assert not is_correction(prompt)


@pytest.mark.parametrize("prompt", NO_TEACHING)
def test_tasks_reports_and_questions_teach_nothing(prompt):
    assert rules(prompt) == []


@pytest.mark.parametrize(
    ("prompt", "rule"),
    [
        ("We never use floats for money, I told you twice", "We never use floats for money."),
        ("no, use pnpm not npm in this repo", "Use pnpm not npm."),
        ("ok and alwasy run the fucking linter pls!!", "Always run the linter."),
        ("how many times do I have to tell you not to use emojis?", "Don't use emojis."),
        ("Fix the login bug, and from now on squash before merging, then ping me", "Squash before merging."),
        ("never push to main, not like this", "Never push to main."),
        ("that's not what I asked, use pnpm", "Use pnpm."),
        ("When you add a dependency, always pin its version", "When you add a dependency, always pin its version."),
        ("from now on use `a, b. C` in   docstrings", "Use `a, b. C` in docstrings."),
        ("from now on pnpm is the only package manager", "pnpm is the only package manager."),
        ("Don’t ever edit İ.lock", "Don’t ever edit İ.lock."),
        ("我說過多少次了，不要直接推送到 main 分支！", "不要直接推送到 main 分支。"),
        ("update AGENTS.md to instruct that tests must be run after every step", "Tests must be run after every step."),
        ("update CLAUDE.md so that you always run the tests", "Always run the tests."),
        ("add to your memory that we use pnpm", "We use pnpm."),
        ("ensure you don't merge to master directly", "Don't merge to master directly."),
        ('写入AGENTS.md:"提交信息都用中文', "提交信息都用中文。"),
        ("add a rule - never offer to draft emails\\", "Never offer to draft emails."),
        ("always use uv (not pip, not poetry)", "Always use uv (not pip, not poetry)."),
        ("always use uv and never pip", "Always use uv, never pip."),
        ("改一下标题，以后提交信息都用中文", "提交信息都用中文。"),
    ],
)
def test_the_rule_is_the_persons_words_less_the_chatter(prompt, rule):
    assert rules(prompt) == [rule]


def test_the_quote_is_as_typed_with_the_complaint_beside_it():
    [teaching] = teachings_in("The form is fine. dont mock the database. I told you twice!")
    assert teaching.quote == "dont mock the database. I told you twice!"
    assert (teaching.is_standing, teaching.is_repeat) == (True, True)
    assert not teachings_in("never mock the database")[0].is_repeat


def test_a_prompt_may_hold_several_rules():
    prompt = "\ufeffTwo things:\r\n- never push to main\r\n- always pin dependencies\r\n- never push to main"
    assert rules(prompt) == ["Never push to main.", "Always pin dependencies."]


def test_a_lead_in_bears_on_its_whole_list():
    prompt = "A few ground rules:\n- keep commits small\n- put tests in spec/"
    assert [teaching.is_standing for teaching in teachings_in(prompt)] == [True, True]


def test_the_advice_in_an_error_is_not_the_persons():
    assert rules("Error: the lock is stale\nNever edit the lock file.\nnever use npm") == ["Never use npm."]


def test_stressing_one_point_of_a_task_makes_no_rule_of_the_next():
    task = "Build a view in which the staff choose a guest, open the order of that guest, and add the latest items."
    prompt = f"{task} Again, everything has to be touch friendly. Do not use liveviews. Create it from scratch."
    assert not any(teaching.is_standing for teaching in teachings_in(prompt))


def test_a_choice_made_within_a_task_must_recur():
    task = "Write an importer for the old invoices. It reads each row, and finds the account by number. " * 3
    assert [teaching.is_standing for teaching in teachings_in(f"{task}Use polars, not pandas.")] == [False]


@pytest.mark.parametrize(
    "prompt", ["don't do that again", "why do you keep editing it?", "that's not what I asked", "你怎么又改了"]
)
def test_a_correction_may_hold_no_rule(prompt):
    assert is_correction(prompt)
    assert rules(prompt) == []


@pytest.mark.parametrize("prompt", ["", "no", "no, the other file", "it always fails", "never mind", "以后再说"])
def test_other_replies_are_no_correction(prompt):
    assert not is_correction(prompt)


@pytest.mark.parametrize("piece", ["always ", "`", '"a ', "<a>\n", "no, ", " ", ".", "以后", "\ud800", "I told you "])
def test_a_flood_of_one_piece_teaches_nothing(piece):
    assert not any(rules(piece * times) for times in (3000, 100_000))
