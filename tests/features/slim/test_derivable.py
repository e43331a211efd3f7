"""The offer to delete what the code already shows."""

import json

import pytest

from tests.features.slim.samples import guide, slim
from tests.support import read

NAMES = ("build", "lint", "test", "start")
CODE = {"package.json": json.dumps({"scripts": dict.fromkeys(NAMES, "true")}), "src/a.js": "", "src/b.js": ""}
TREE = "The files:\n\n```\nshop/\n├── package.json\n└── src/\n    ├── a.js  # Prices\n    └── b.js\n```\n"
SCRIPTS = "".join(f"- `npm run {name}` - {name} it\n" for name in NAMES)
BLOCK = "```sh\n# Daily\n" + "".join(f"npm run {name}\n" for name in NAMES) + "```\n"


@pytest.mark.parametrize("listing", [TREE, SCRIPTS, BLOCK])
def test_a_listing_that_the_code_bears_out_can_be_deleted(enter, cli, listing):
    root = enter({"AGENTS.md": guide(("Listing", listing), ("Rules", "- Use tabs.\n")), **CODE})
    assert slim(cli)["proposals"] == []
    assert "an agent can" in cli("slim", "--delete-derivable").output
    cli("apply", "all")
    assert read(root) == guide(("Rules", "- Use tabs.\n"))


def test_several_are_deleted_together(enter, cli):
    root = enter({"AGENTS.md": guide(("Layout", TREE), ("Scripts", SCRIPTS), ("Rules", "- Use tabs.\n")), **CODE})
    assert len(slim(cli, "--delete-derivable")) == 2
    cli("apply", "all")
    assert read(root) == guide(("Rules", "- Use tabs.\n"))


@pytest.mark.parametrize(
    "listing",
    [
        TREE.replace("b.js", "gone.js"),
        "```\ngone.js\npackage.json\nsrc/\n├── a.js\n└── b.js\n```\n",
        TREE.replace("Prices", "Never edit it"),
        TREE.replace("Prices", "Prices, which the nightly import of the warehouse also reads and rounds"),
        SCRIPTS + "- `npm run deploy`\n",
        SCRIPTS + "- `npm run test -- --watch`\n",
        SCRIPTS.replace("lint it", "always before a commit"),
        SCRIPTS + "- Ask first.\n",
        BLOCK.replace("# Daily", "docker compose up"),
    ],
)
def test_a_listing_that_says_more_is_not_offered(enter, cli, listing):
    enter({"AGENTS.md": guide(("Listing", listing)), **CODE})
    assert "has no tree or list of scripts" in cli("slim", "--delete-derivable").output


def test_it_takes_no_budget(enter, cli):
    enter({"AGENTS.md": guide()})
    assert "either" in cli("slim", "--delete-derivable", "--budget", 9, status=1).output
