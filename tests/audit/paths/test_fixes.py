import pytest

from tests.audit.paths.support import audit, code, fixed, move, remove
from tests.support import commit, git, write


def fenced(diagram):
    return f"```\n{diagram}\n```\n"


def titles(root):
    return [[fix.title for fix in finding.fixes] for finding in audit(root)]


def test_a_folder_that_was_copied_and_later_deleted_has_a_successor(make_repo):
    text = "## Specs in `spec/fast/`\n\n- `spec/fast/` - Quick ones\n\n" + fenced("spec/\n├── fast/\n└── slow/")
    names = ("fast/tax.py", "slow/mail.py")
    copies = {f"{top}/{name}": name for top in ("spec", "tests/specs") for name in names}
    root = make_repo({"AGENTS.md": text, **copies})
    remove(root, "spec")
    item, *rows, heading = audit(root)
    assert (fixed(item), item.fixes[0].safe) == ("`tests/specs/fast/` - Quick ones", False)
    assert [fixed(row) for row in rows] == ["tests/specs/\n├── fast/\n└── slow/"] * 3
    assert "“Specs in `tests/specs/fast/`”" in heading.advice


def test_a_sibling_package_is_no_successor_even_with_the_same_contents(make_repo):
    text = "- `fax/src/` - Faxes\n- Read `fax/src/send.py`\n"
    root = make_repo({"AGENTS.md": text, "fax/src/send.py": "same", "sms/src/send.py": "same"})
    remove(root, "fax")
    assert titles(root) == [[], []]


def test_nothing_is_deleted(make_repo):
    text = "- `lib/fax.py` - Sends faxes\n- Be brief\n\n" + fenced("lib/\n├── fax.py\n└── tax.py")
    root = make_repo({"AGENTS.md": text, **code("lib/fax.py", "lib/tax.py")})
    remove(root, "lib/fax.py")
    assert titles(root) == [[], []]


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("a.py", "├── a.py      # One\n└── vat.py    # Two"),
        ("shopping_cart.py", "├── shopping_cart.py  # One\n└── vat.py            # Two"),
    ],
)
def test_comments_stay_aligned(make_repo, name, rows):
    diagram = "lib/\n├── cart.py   # One\n└── vat.py    # Two"
    root = make_repo({"AGENTS.md": fenced(diagram), **code("lib/cart.py", "lib/vat.py")})
    move(root, "lib/cart.py", f"lib/{name}")
    assert [(fixed(finding), finding.fixes[0].safe) for finding in audit(root)] == [(f"lib/\n{rows}", True)]


def test_a_row_that_moved_out_of_its_folder_is_left_to_a_person(make_repo):
    root = make_repo({"AGENTS.md": fenced("lib/\n├── a.py\n└── b.py"), **code("lib/a.py", "lib/b.py")})
    move(root, "lib/a.py", "tools/a.py")
    [finding] = audit(root)
    assert (finding.fixes, finding.advice) == ((), "Redraw the diagram to show `tools/a.py`.")


def test_a_folder_is_not_renamed_over_a_dead_row(make_repo):
    root = make_repo({"AGENTS.md": fenced("lib/\n├── a.py\n└── b.py"), **code("lib/a.py", "lib/b.py", "lib/c.py")})
    remove(root, "lib/b.py")
    move(root, "lib", "core")
    assert titles(root) == [[]] * 3


def test_a_folder_follows_all_that_is_drawn_in_it(make_repo):
    diagram = "lib/\n├── a.py\n└── b.py"
    root = make_repo({"AGENTS.md": fenced(diagram), **code("lib/a.py", "lib/b.py", "lib/c.py")})
    move(root, "lib/a.py", "lib/core/a.py")
    move(root, "lib/b.py", "lib/core/b.py")
    assert [fixed(finding) for finding in audit(root)] == [diagram.replace("lib/", "lib/core/")] * 2


def test_a_namesake_with_other_contents_is_advice_and_no_fix(make_repo):
    root = make_repo({"AGENTS.md": "- `lib/tax.js` - Taxes\n- See `lib/fax.js`\n", **code("lib/tax.js", "lib/fax.js")})
    git(root, "rm", "-r", "--quiet", "lib")
    write(root, {"lib/tax.ts": "new", "web/old/fax.js": "other"})
    commit(root)
    assert [(finding.fixes, finding.advice.split("`")[1]) for finding in audit(root)] == [
        ((), "lib/tax.ts"),
        ((), "web/old/fax.js"),
    ]


def test_an_empty_file_is_not_followed(make_repo):
    root = make_repo({"AGENTS.md": "- See `fax/__init__.py`\n", "fax/__init__.py": ""})
    move(root, "fax/__init__.py", "mail/__init__.py")
    assert titles(root) == [[]]


def test_a_file_that_was_split_points_to_its_folder(make_repo):
    text = "- Types are in `api/v2.rs`\n- Try `rustc api/v2.rs`\n- See `api/v2.rs:12`\n"
    root = make_repo({"AGENTS.md": text, **code("api/v2.rs")})
    write(root, code("api/v2/mod.rs"))
    move(root, "api/v2.rs", "api/v2/fares.rs")
    types, command, line = audit(root)
    assert (types.message, fixed(types)) == ("`api/v2.rs` is now the folder `api/v2/`.", "Types are in `api/v2/`")
    assert (types.fixes[0].safe, command.fixes, line.fixes) == (False, (), ())


def test_one_fix_mends_every_mention_but_an_account_of_the_past(make_repo):
    text = (
        "- See `lib/a.py`\n- Read [it](./lib/a.py) and lib/a.py\n\n"
        "```sh\npython lib/a.py\nruff lib/a.py\n```\n\n```yaml\nentry: lib/a.py\nother: web/lib/a.py\n```\n"
    )
    root = make_repo({"AGENTS.md": text, **code("lib/a.py")})
    move(root, "lib/a.py", "lib/b.py")
    write(root, {"AGENTS.md": f"{text}\nIt was called `lib/a.py` at first.\n"})
    mended = {
        "See `lib/b.py`",
        "Read [it](./lib/b.py) and lib/b.py",
        "python lib/b.py\nruff lib/b.py",
        "entry: lib/b.py\nother: web/lib/a.py",
    }
    assert [{draft.new for draft in finding.fixes[0].drafts} for finding in audit(root)] == [mended] * 4


def test_a_folder_that_was_dealt_out_does_not_become_its_parent(make_repo):
    root = make_repo({"AGENTS.md": "- Add ports to `lib/ports/`\n", **code(*(f"lib/ports/{n}/a.py" for n in "xyz"))})
    git(root, "mv", "lib/ports/x", "lib/ports/y", "lib")
    remove(root, "lib/ports")
    assert titles(root) == [[]]


def test_a_script_that_others_still_run_is_only_a_hint(make_repo):
    files = {"AGENTS.md": "- Run `sh bin/ship.sh`, then `sh bin/tag.sh`\n", "Makefile": "ship:\n\tsh bin/ship.sh\n"}
    root = make_repo({**files, **code("bin/ship.sh", "bin/tag.sh")})
    remove(root, "bin")
    assert [finding.severity for finding in audit(root)] == ["hint", "warning"]


def test_output_follows_the_folder_above_it(make_repo):
    text = "- Try `./cli/out/ferry --help`\n- Never open `cli/cache/a.db`\n"
    root = make_repo({"AGENTS.md": text, ".gitignore": "out/\n", **code("cli/a.go", "cli/b.go")})
    move(root, "cli", "apps/cli")
    assert [fixed(finding) for finding in audit(root)] == [
        "Try `./apps/cli/out/ferry --help`",
        "Never open `apps/cli/cache/a.db`",
    ]


@pytest.mark.parametrize(("moved", "expected"), [(9, ["Crews are in `lib/crews/`"]), (4, [])])
def test_a_stray_file_does_not_keep_a_folder_alive(make_repo, moved, expected):
    root = make_repo(
        {"AGENTS.md": "- Crews are in `lib/teams/`\n", **code(*(f"lib/teams/{n}.go" for n in range(moved)))}
    )
    git(root, "mv", "lib/teams", "lib/crews")
    write(root, code("lib/teams/stray.go"))
    commit(root)
    assert [fixed(finding) for finding in audit(root)] == expected


def test_a_package_goes_where_its_manifest_went(make_repo):
    root = make_repo({"AGENTS.md": "- The app is in `site/`\n", **code("site/package.json", "site/a.js", "site/b.js")})
    git(root, "rm", "--quiet", "site/a.js", "site/b.js")
    move(root, "site", "apps/web")
    assert [(fixed(found), found.fixes[0].safe) for found in audit(root)] == [("The app is in `apps/web/`", False)]


def test_one_piece_of_boilerplate_moves_no_folder(make_repo):
    text = code("version")["version"]
    root = make_repo({"AGENTS.md": "- See `lib/core/`\n", "lib/core/version.rb": text})
    git(root, "rm", "-r", "--quiet", "lib")
    write(root, {f"lib/{name}/version.rb": text + name for name in ("cli", "sdk")})
    commit(root)
    assert titles(root) == [[]]


def test_a_statement_written_after_the_change_is_not_held_to_an_earlier_one(make_repo):
    root = make_repo({"AGENTS.md": "- Crates are in `crates/fx_*/`\n", **code("crates/fx_a/a.rs", "crates/b/b.rs")})
    remove(root, "crates/fx_a")
    write(root, {"AGENTS.md": "- List crates with the script, since `crates/fx_*/` matches nothing\n"})
    commit(root)
    assert audit(root) == []


def test_a_line_that_the_deleting_commit_wrote_is_meant(make_repo):
    root = make_repo({"AGENTS.md": "- Trials are in `lib/trials/`.\n", **code("lib/trials/a.py", "lib/b.py")})
    write(root, {"AGENTS.md": "- Trials are in `lib/trials/`. Empty for now.\n"})
    remove(root, "lib/trials")
    assert audit(root) == []


def test_a_scoped_package_is_no_import(make_repo):
    root = make_repo({"AGENTS.md": "- We use @ferry/fares.js and follow @guides/style.md\n"})
    assert [finding.about for finding in audit(root)] == ["guides/style.md"]


def test_data_that_was_renamed_with_another_path_is_not_spared(make_repo):
    files = {"AGENTS.md": "- Edit `a.py` and `b.txt`\n", "build.sh": "cp deps/b.txt b.txt\n"}
    root = make_repo({**files, **code("a.py", "b.txt")})
    git(root, "mv", "a.py", "c.py")
    move(root, "b.txt", "d.txt")
    assert [finding.severity for finding in audit(root)] == ["warning", "warning"]


def test_a_file_that_moved_with_its_package_keeps_its_way_of_writing_paths(make_repo):
    root = make_repo({"AGENTS.md": "- See `src/a.py`\n", **code("src/a.py", "src/c.py")})
    (root / "app").mkdir()
    git(root, "mv", "AGENTS.md", "src", "app")
    move(root, "app/src/a.py", "app/src/b.py")
    assert [fixed(finding) for finding in audit(root)] == ["See `src/b.py`"]


def test_a_folder_whose_path_the_code_joins_is_made_at_run_time(make_repo):
    files = {"AGENTS.md": "- Bills are in `public/bills/`\n", "a.js": "mkdir(join(root, 'public', 'bills'))\n"}
    root = make_repo({**files, "public/bills/1.pdf": "bill", "public/a.css": ""})
    remove(root, "public/bills")
    assert [finding.severity for finding in audit(root)] == ["hint"]


def test_a_clone_makes_the_folder_that_is_entered(make_repo):
    block = "```sh\ngit clone https://example.com/ferry.git\ncd ferry\n```\n"
    root = make_repo({"AGENTS.md": block, **code("ferry/a.py")})
    remove(root, "ferry/a.py")
    assert audit(root) == []


def test_a_made_up_file_in_a_skill_does_not_follow_its_folder(make_repo):
    text = "- Report it as `lib/routes/orders.ts`\n"
    root = make_repo({"AGENTS.md": text, ".claude/commands/review.md": text, **code("lib/routes/a.ts")})
    move(root, "lib/routes", "lib/paths")
    assert [finding.path for finding in audit(root)] == ["AGENTS.md"]


def test_a_cursor_link_is_missed_from_the_project(make_repo):
    root = make_repo({"web/.cursor/rules/a.mdc": "- See [it](mdc:compose.yml)\n", **code("web/a.ts")})
    [finding] = audit(root)
    assert finding.evidence.startswith("`web/` has no `compose.yml`")


def test_a_pattern_for_untracked_files_follows_the_folder_above_it(make_repo):
    root = make_repo({"AGENTS.md": "- Publish `site/static/gifs/{dark,light}/`\n", **code("site/static/app.js")})
    move(root, "site/static", "site/public")
    assert [fixed(finding) for finding in audit(root)] == ["Publish `site/public/gifs/{dark,light}/`"]
