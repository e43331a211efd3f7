"""The demo's long AGENTS.md, with a section for each kind of place."""

from collections.abc import Callable
from pathlib import Path

_RULES = """\
# Uptime board

A static page that says whether our services are up.

## Rules

- Never show a customer's name in an incident.
- Give every time in UTC.
- Keep the page readable without JavaScript.

## Layout

```text
index.html
checks/
├── http.py
├── dns.py
└── certificates.py
widget/
├── package.json
└── badge.js
```

## Feed API

| Path | Returns |
|---|---|
| `/feed/current.json` | The state of each service, with the time of its last check |
| `/feed/incidents.json` | The incidents of the last 90 days, newest first |
| `/feed/maintenance.json` | Planned work, with its start, its end and the services that it touches |
| `/feed/uptime.json` | For each service and day, the share of checks that passed |
| `/feed/history.atom` | Incidents and their updates, for feed readers |

Do not rename a field of the feed: customers' dashboards read it.

## The widget (`widget/`)

- Keep the bundle under 4 kB, since customers embed it in their own pages.
- Use the shadow DOM for all styles, so that the host page cannot change them.
- Fetch the feed once a minute at most, and stop while the tab is hidden.
- Show the last known state, with its age, when the feed cannot be reached.
- Take colours from CSS variables, with a default for each.
- Give the badge a text label as well as a colour.

## Adding a service

1. Write its check in `checks/`, with a function that returns the time taken.
2. Run the check against staging for a day, and note how often it fails for no cause.
3. Set its threshold to three times the slowest good answer of that day.
4. Add a row for it to `index.html`, in the order in which customers meet the services.
5. Ask the service's owner to read the wording of its row.
6. Announce it in the feed as planned work, a day before it appears.
"""
_FILES = {
    "AGENTS.md": _RULES,
    "index.html": "All is well.\n",
    "CLAUDE.md": "@AGENTS.md\n",
    **{f"checks/{name}.py": "TIMEOUT_SECONDS = 5\n" for name in ("http", "dns", "certificates")},
    "widget/package.json": '{"name": "widget"}\n',
    "widget/badge.js": "export const POLL_SECONDS = 60;\n",
}


def furnish(root: Path, commit: Callable[..., None]) -> None:
    for name, text in _FILES.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text.encode())
    commit("Tell agents about the page")
