"""Platitudes, diary lines and rules about one folder, by their wording alone."""

import pytest

from archivist.compare.habits import folder_limiting, is_diary_line, is_platitude
from archivist.compare.statement import Statement

PLATITUDES = """\
Write clean code
Always follow best practices.
**Keep it simple**
Write readable, maintainable code
Use meaningful variable names
Handle errors properly
Don't introduce bugs
Ensure proper error handling throughout the codebase.
Test changes thoroughly before committing
注意代码质量，编写清晰的注释
编写干净的代码
保持代码简洁、可读。
遵循最佳实践"""

DIARY = """\
Fixed the login bug today
Fixed login bug
Today I refactored the cart
2026-03-04: Updated the README
We added rate limiting to the API
Implemented dark mode toggle
Moved the helpers yesterday
Successfully migrated the backend to Hono; all 42 tests now pass.
Deployed to staging today
Fixed the cart and all tests pass
已完成接口的重构，测试全部通过
I'm currently working on the checkout page
今天修复了登录问题
修复了登录 bug
已解决支付超时问题"""

RULES = """\
Clean
Run `make clean` before a release
Keep functions under 40 lines
Follow Clean Architecture
Write tests for new code
Be careful with migrations
Code quality:
Clean before committing
All tests pass
Tested with Deno 2.1 and Node 22
Deployed on Fly.io via GitHub Actions
Released under the MIT licence
Updated automatically on each build
Reviewed every quarter
Successfully processed jobs get deleted
Successfully merged branches get deleted
Rebase, and all tests pass
已修复的问题要补回归测试
已完成的任务移到归档
Fixed width layout on the admin page
Fixed timestep is 16 ms
Merged branches get deleted
Updated snapshots must be committed
Completed work goes to the archive
Added the index because scans timed out
Fixed the flaky test today: always await the server
We moved to pnpm
2026-03-04: Chose Postgres over MySQL
Today's date comes from the clock module
函数不要超过 40 行
修复了问题后运行测试
更新了依赖就重新生成锁文件
今天起统一使用 pnpm"""


@pytest.mark.parametrize(
    ("texts", "verdict"), [(PLATITUDES, (True, False)), (DIARY, (False, True)), (RULES, (False, False))]
)
def test_what_a_line_is(texts, verdict):
    found = {text: (is_platitude(text), is_diary_line(Statement(text))) for text in texts.splitlines()}
    assert found == dict.fromkeys(found, verdict)


@pytest.mark.parametrize("heading", ["Decisions", "Recent changes", "变更记录"])
def test_a_section_for_reports_may_hold_them(heading):
    assert not is_diary_line(Statement("Fixed the login bug today", ("Shop", heading)))


@pytest.mark.parametrize(
    "text",
    [
        "In `web/`, use named exports",
        "In web/ use tabs",
        "In the web folder, never call the database",
        "For files under `./web/**`: indent with tabs",
        "**Style:** Components in `web/` must be functions",
        "Indent with tabs when working in `web/`.",
        "Use Tailwind in `web/`",
        "Never use floats in web/",
        "在 `web/` 目录下使用具名导出",
        "web/ 中的组件必须使用函数写法",
    ],
)
def test_a_rule_that_limits_itself_to_a_folder(text):
    assert folder_limiting(text) == "web"


@pytest.mark.parametrize(
    "text",
    [
        "Components live in `web/`",
        "Put new pages in `web/`",
        "Use the helpers in `web/`",
        "Use components in `web/`",
        "Run `npm test` in `web/`",
        "In `web/`, run `npm test`",
        "Never edit files in `web/`",
        "Files in `web/` must not be edited by hand",
        "In `web/`, use tabs, and spaces elsewhere",
        "When working in `web/`, read web/README.md",
        "In tests, use fakes",
        "修改 `web/` 下的类型后，在根目录运行 make",
        "组件放在 `web/` 目录下",
        "`web/` 下的文件不要修改",
    ],
)
def test_a_rule_that_only_mentions_one(text):
    assert folder_limiting(text) == ""
