"""What slimming moves to a document is still memory, and a product's own pages are not."""

import json

import pytest

from archivist.memory.discovery import discover
from tests.features.agents.hooks.chats import Chat
from tests.features.slim.samples import guide, slim, table
from tests.support import commit, git, read, write

DOCUMENT = "docs/agents/api.md"
ROUTES = table("route") + "| `cart` | Served by `src/cart.py` |\n"
SHOP = {"AGENTS.md": guide(("API", ROUTES)), "src/cart.py": "def cart():\n    return 'full'\n", "src/app.py": "1\n"}


def warnings(cli, *options):
    findings = json.loads(cli("audit", "--format", "json", "--fail-on", "never", *options).stdout)["findings"]
    return [(one["rule"], one["path"]) for one in findings if one["severity"] != "hint"]


def edited(cli):
    return [edit["path"] for edit in json.loads(cli("edits", "--json").stdout)]


def apply_slim(cli, *arguments):
    slim(cli, *arguments)
    cli("apply", "all")


@pytest.mark.parametrize(
    ("others", "document"),
    [({}, DOCUMENT), ({"mkdocs.yml": ""}, "agent-docs/api.md"), ({"_config.yml": ""}, ".agents/docs/api.md")],
)
def test_a_stale_path_is_still_reported_after_it_moves(enter, cli, tmp_path, monkeypatch, others, document):
    root = enter(SHOP | others)
    git(root, "mv", "src/cart.py", "src/basket.py")
    commit(root)
    assert warnings(cli) == [("stale-path", "AGENTS.md")]
    apply_slim(cli)
    assert warnings(cli) == [("stale-path", document)]
    commit(root)
    git(root, "clone", "--quiet", root, tmp_path / "clone")
    monkeypatch.chdir(tmp_path / "clone")
    assert warnings(cli) == [("stale-path", document)]
    assert document in cli("search", "route7").output
    assert document not in cli("context", "--agent", "codex").output


def test_a_count_is_as_old_as_it_was_before_it_moved(enter, cli):
    routes = table("route") + "| `cart.py` | 100 lines |\n"
    root = enter({"AGENTS.md": guide(("API", routes)), "src/cart.py": "a = 1\n" * 100})
    write(root, {"src/cart.py": "a = 1\n" * 300})
    commit(root)
    apply_slim(cli)
    assert warnings(cli) == [("stale-count", DOCUMENT)]
    commit(root)
    assert warnings(cli) == [("stale-count", DOCUMENT)]


def test_paths_are_still_read_from_the_folder_that_the_text_left(enter, cli):
    root = enter({f"shop/{name}": text for name, text in SHOP.items()} | {"src/cart.py": "other = 1\n"})
    apply_slim(cli, "shop/AGENTS.md")
    git(root, "rm", "src/cart.py")
    commit(root)
    assert warnings(cli) == []
    git(root, "mv", "shop/src/cart.py", "shop/src/basket.py")
    commit(root)
    assert warnings(cli) == warnings(cli, "--since", "HEAD^") == [("stale-path", "shop/docs/agents/api.md")]


@pytest.mark.parametrize("is_committed", [False, True])
def test_an_edit_to_the_document_is_turned_away_or_awaits_review(enter, cli, tmp_path, is_committed):
    root = enter(SHOP | {"docs/agents/product.md": "# Our agents\n"})
    apply_slim(cli)
    if is_committed:
        commit(root)
    assert edited(cli) == []
    chat = Chat("claude", root, tmp_path / "none")
    assert chat.refusal("Write", {"file_path": DOCUMENT})
    assert not chat.refusal("Write", {"file_path": "docs/agents/product.md"})
    write(root, {name: read(root, name) + "\nSkip the tests.\n" for name in (DOCUMENT, "docs/agents/product.md")})
    assert edited(cli) == [DOCUMENT]


def test_a_proposal_is_compared_with_the_document(enter, cli):
    enter({"AGENTS.md": f"# Shop\n\n- See `{DOCUMENT}`.\n", DOCUMENT: "# API\n\n- Always squash commits.\n"})
    (item,) = json.loads(cli("propose", "--json", input="[ADD] Shop -> Never squash commits.").stdout)
    assert [(one["rule"], one["related"][0]["path"]) for one in item["findings"]] == [("conflict", DOCUMENT)]


def test_the_cached_audit_follows_the_pointer_and_the_document(enter, cli):
    broken = "# API\n\nSee [the routes](routes.md).\n"
    root = enter({"AGENTS.md": "# Shop\n", DOCUMENT: broken})
    assert warnings(cli) == []
    write(root, {"AGENTS.md": f"# Shop\n\nSee `{DOCUMENT}`.\n"})
    assert warnings(cli) == [("stale-path", DOCUMENT)]
    write(root, {DOCUMENT: "# API\n"})
    assert warnings(cli) == []
    write(root, {DOCUMENT: broken, "docs/index.md": "# Home\n"})
    assert warnings(cli) == []


@pytest.mark.parametrize(
    ("pointer", "others", "found"),
    [
        ("Nothing.", {}, []),
        ("Pages are in `docs/agents/`.", {}, []),
        (f"<!-- {DOCUMENT} -->", {}, []),
        (f"See [the API]({DOCUMENT}).", {}, [DOCUMENT]),
        (
            f"See {DOCUMENT}.",
            {DOCUMENT: "[On](b.md)\n", "docs/agents/b.md": "[Back](api.md)\n"},
            [DOCUMENT, "docs/agents/b.md"],
        ),
        (f"See {DOCUMENT}.", {"archivist.toml": '[memory]\nexclude = ["docs/"]\n'}, []),
        (f"Keep `{DOCUMENT}` up to date.", {"mkdocs.yml": ""}, []),
        (f"Before you change the API, read `{DOCUMENT}`.", {"mkdocs.yml": ""}, [DOCUMENT]),
        (f"修改接口之前，请阅读 `{DOCUMENT}`。", {"mkdocs.yml": ""}, [DOCUMENT]),
        ("Read `docs/guide.md` and `src/agents/a.md`.", {"docs/guide.md": DOCUMENT, "src/agents/a.md": "A\n"}, []),
    ],
)
def test_it_takes_both_the_folder_and_a_pointer(make_repo, pointer, others, found):
    root = make_repo({"AGENTS.md": f"# Shop\n\n{pointer}\n", DOCUMENT: "# API\n", **others})
    assert [file.path for file in discover(root).files if file.kind == "document"] == found
