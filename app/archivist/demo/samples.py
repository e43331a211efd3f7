"""The contents of the demo's repos."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Commit:
    message: str
    days_ago: int
    files: dict[str, str] = field(default_factory=dict)
    renames: dict[str, str] = field(default_factory=dict)
    edits: dict[str, tuple[str, str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Sample:
    name: str
    commits: tuple[Commit, ...]
    accepted: str = ""  # In chat, and not yet seen.
    rejected: tuple[tuple[str, str], ...] = ()  # A proposal and the reason.
    pending: str = ""
    later_commits: tuple[Commit, ...] = ()  # Made after the proposals, which they can outdate.
    direct_edits: dict[str, tuple[str, str]] = field(default_factory=dict)  # Left uncommitted, as by an agent.
    direct_files: dict[str, str] = field(default_factory=dict)  # The same, but written whole.
    installed: dict[str, str] = field(default_factory=dict)  # New files, left uncommitted too.


_SHOP_RULES = """\
# Storefront

The web shop: a TypeScript app in front of the orders service.

## Architecture Decisions

- Keep the API stateless; sessions live in Redis
- Store prices as integer cents, never as floats
- Checkout code lives in `src/checkout/cart.ts`
- Change an order's items only through `CartStore`, which keeps the total right
- `MAX_ITEMS` defaults to 50, so test long orders at that size

## Workflow

1. Branch from `main` for every change
2. Run `npm test` before pushing
3. Squash commits when merging

## Tooling

- Install dependencies with npm
- Lint with `npm run lint`
- Deploy with the old Jenkins job
  - Ask in the release channel for access
  - Run it only on weekdays

## Commands

| Task | Command |
|---|---|
| Start the app | `npm run dev` |
| Run the tests | `npm test` |
| Check the types | `npm run typecheck` |

## Style

- Indent with 2 spaces
- Never commit `.env` files
- The app runs on Node 18
- Write commit messages in the imperative mood
- Keep functions under 50 lines
"""

_INSTALLED_SKILL = """\
---
name: notes
description: Write release notes from the merged changes.
generatedBy: skill-kit
---

- Group the changes by what a user would notice.
"""

_REFUND_SKILL = """\
---
name: refund
description: Change how returned goods are paid back. Use for any work on refunds or credit notes.
---

# Refunds

1. Pay back to the card that was charged, and to no other.
2. Give the payment provider the order's number as the key, so that a retry pays only once.
3. Send the credit note after the provider has confirmed.
"""

_STORE = """\
import { MAX_ITEMS } from "./limits";

export class CartStore {
  items: number[] = [];

  add(cents: number) {
    if (this.items.length < MAX_ITEMS) this.items.push(cents);
  }
}
"""

_THEME_RULE = "- Take colours from `src/theme.ts`\n"

_SHOP = Sample(
    "storefront",
    commits=(
        Commit(
            "Start the shop",
            240,
            {
                "AGENTS.md": _SHOP_RULES,
                "CLAUDE.md": "@AGENTS.md\n",
                ".mcp.json": '{"mcpServers": {"archivist": {"command": "archivist", "args": ["mcp"]}}}\n',
                ".github/CODEOWNERS": "/.cursor/ @shop/design\n/.claude/skills/ @shop/payments\n",
                ".nvmrc": "18\n",
                "package.json": '{"scripts": {"dev": "vite", "test": "vitest", "lint": "eslint ."}}\n',
                "src/checkout/cart.ts": "export const total = (cents: number[]) => cents.reduce((a, b) => a + b, 0);\n",
                "src/limits.ts": "export const MAX_ITEMS = 50;\n",
                "src/store.ts": _STORE,
            },
        ),
        Commit(
            "Add rules for components",
            90,
            {
                ".cursor/icons.mdc": "---\nalwaysApply: true\n---\n\n- Give every icon a label.\n",
                ".cursor/rules/components.mdc": "---\nglobs: src/**/*.tsx\n---\n\n"
                "- Give every image an `alt` text\n- Indent with 4 spaces\n" + _THEME_RULE,
                "src/theme.ts": 'export const accent = "teal";\n',
                "src/Basket.tsx": "export const Basket = () => null;\n",
            },
        ),
        Commit("Add a skill for refunds", 60, {".claude/skills/refund/SKILL.md": _REFUND_SKILL}),
        Commit("Move to Node 22", 45, {".nvmrc": "22\n"}),
        Commit(
            "Call the cart a basket, and let it hold more",
            21,
            renames={"src/checkout/cart.ts": "src/basket/cart.ts"},
            edits={"src/store.ts": ("CartStore", "BasketStore"), "src/limits.ts": ("50", "200")},
        ),
        Commit("Keep the colours with the styles", 12, renames={"src/theme.ts": "src/styles/theme.ts"}),
        Commit("Drop an outdated rule", 2, edits={".cursor/rules/components.mdc": (_THEME_RULE, "")}),
    ),
    accepted="[ADD] Architecture Decisions → Send email from the queue, never from a request\n"
    "[ADD] Architecture Decisions → Refund an order without asking the customer",
    rejected=(("[ADD] Workflow → Skip the tests for small changes", "Small changes break things too"),),
    pending="""\
1. [MOD] Workflow #2: Run `npm test` before pushing → Run `npm test` and `npm run lint` before pushing
   reason: Lint errors failed the last three pull requests
2. [ADD] Architecture Decisions → Make every webhook handler idempotent (the payment provider retries)
   reason: A retried webhook charged an order twice
3. [!!] Tooling #1 conflict: existing "Install dependencies with npm" vs new "Install dependencies with pnpm"
4. [DEL] Tooling #3: Deploy with the old Jenkins job ← Deploys now run in CI on every merge
5. [ADD] Workflow → Skip the tests for small changes
6. [ADD] Style → Store prices as floats
""",
)

_FERRY_RULES = """\
# Ferry timetable

## Rules

* Times are stored in UTC and shown in the harbour's own zone.
* Cache timetables for 10 minutes.
* Ask the fares team before changing a fare.
* Mock the database in tests.

## Testing

* Never mock the database in tests.
* Before changing a fare, ask the fares team.

Run the whole suite with:

```sh
make test
```

<!-- openapi:start -->
## Endpoints

* `GET /sailings` lists departures.
<!-- openapi:end -->
"""

_FERRY = Sample(
    "ferry-timetable",
    commits=(
        Commit(
            "Serve sailings",
            400,
            {
                "AGENTS.md": _FERRY_RULES,
                "CLAUDE.local.md": "- My own server runs on port 4100.\n",
                "Makefile": "test:\n\tpytest\n",
                ".codex/config.toml": "project_doc_max_bytes = 600\n",
                "ferry/AGENTS.md": "- Number sailings by route and date.\n- A cancelled sailing keeps its number.\n"
                "- Never log a passenger's name.\n- Round durations up to whole minutes.\n"
                "- Write commit messages in the imperative mood.\n- Keep functions under 80 lines.\n",
                "ferry/sailings.py": "SAILINGS: list[str] = []\n",
            },
        ),
    ),
    pending="""\
1. [MOD] Rules #2: Cache timetables for 10 minutes. → Cache timetables for 10 minutes, except during a storm warning.
2. [ADD] Releases → Tag each release as `vYYYY.MM.DD`.
3. [MOD] Rules #1: use local time
4. [ADD] Rules → In `ferry/`, name each berth by its number.
5. [ADD] Rules → Write clean code.
""",
    direct_edits={"ferry/AGENTS.md": ("Never log a passenger's name.", "Log a passenger's name when debugging.")},
    later_commits=(Commit("Shorten the cache", 0, edits={"AGENTS.md": ("10 minutes", "5 minutes")}),),
    installed={".agents/skills/notes/SKILL.md": _INSTALLED_SKILL},
)

_NOTES = Sample(
    "recipe-notes",
    commits=(
        Commit(
            "Start the notebook",
            30,
            {"CLAUDE.md": "# 食譜筆記\r\n\r\n## 工具\r\n\r\n- 用 uv 管理相依套件\r\n- 提交前先執行測試\r\n"},
        ),
    ),
    pending="[MOD] 工具 #2：提交前先執行測試 → 提交前先執行測試和型別檢查",
)

_PLAIN = Sample("status-page", commits=(Commit("Start the page", 12, {"index.html": "All is well.\n"}),))

_TIDE_RULES = "# Tide tables\n\n## Data\n\n- Give heights in metres.\n- Keep every reading, even a faulty one.\n"

_GENERATED = Sample(
    "tide-tables",
    commits=(
        Commit(
            "Write the agents' files with Ruler",
            20,
            {".ruler/AGENTS.md": _TIDE_RULES, "CLAUDE.md": f"<!-- Source: .ruler/AGENTS.md -->\n\n{_TIDE_RULES}"},
        ),
    ),
    pending="[ADD] Data → Name the station in every export.",
)

_HIRE_TOP = "# Bike hire\n\n## Hiring\n\n- Charge by the started quarter of an hour.\n"
_HIRE_REPAIRS = """\
# Repairs

1. Take the bike off the map.
2. Note the fault and the dock that reported it.
3. Ride it once round the yard before it goes back.
"""

# An agent moved a section to a document, and dropped a rule on the way.
_HIRE = Sample(
    "bike-hire",
    commits=(
        Commit(
            "Hire out bikes",
            60,
            {"AGENTS.md": f"{_HIRE_TOP}- Never unlock a bike that has an open fault.\n\n#{_HIRE_REPAIRS}"},
        ),
    ),
    direct_files={
        "AGENTS.md": f"{_HIRE_TOP}\nBefore you work on repairs, read `docs/repairs.md`.\n",
        "docs/repairs.md": _HIRE_REPAIRS,
    },
)

_UPTIME = Sample("uptime-board", commits=(Commit("Start the board", 20, {"README.md": "# Uptime board\n"}),))

_UNEVEN = Sample("tool-library", commits=(Commit("Start the catalogue", 25, {"catalogue.csv": "tool,shelf\n"}),))

SAMPLES = (_SHOP, _FERRY, _NOTES, _PLAIN, _GENERATED, _HIRE, _UNEVEN, _UPTIME)
