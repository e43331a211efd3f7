import json
from dataclasses import replace

import pytest

from archivist.audit.manifests.tools import evidence_for
from archivist.audit.manifests.versions import parse_range
from archivist.audit.rules.stale_claim import RULE
from archivist.audit.subject import open_subject
from tests.support import commit, write


def package(dependencies, **fields):
    return json.dumps({"name": "shop", "dependencies": dependencies, **fields}, indent=2)


PROJECT = {
    "package.json": package({"react": "^19.1.0", "axios": "1.7.0", "vitest": "^3"}, engines={"node": ">=20"}),
    "pnpm-lock.yaml": "",
    ".nvmrc": "v22.3.0\n",
    "go.mod": "go 1.25.1\nrequire (\n\tgithub.com/go-chi/chi/v5 v5.0.0\n\tgo.uber.org/zap v1.0.0 // indirect\n)\n",
    "pyproject.toml": '[project]\nrequires-python = ">=3.11"\n[dependency-groups]\ndev = ["Ruff>=0.5"]\n',
    "uv.lock": "",
    "Cargo.toml": '[package]\nname = "engine"\nrust-version = "1.80"\n',
    ".tool-versions": "ruby 3.3.1\n",
    "examples/old/package.json": package({"react": "^17"}),
}


@pytest.fixture
def audit(make_repo):
    def run(text, files=PROJECT, path="AGENTS.md"):
        return list(RULE.check(open_subject(make_repo({**files, path: text}, with_git=False))))

    return run


@pytest.mark.parametrize(
    ("text", "fixed"),
    [
        ("Written in Go 1.24", "Written in Go 1.25"),
        ("**Python**: >=3.9", "**Python**: >=3.11"),
        ("Requires Node.js 18+", "Requires Node.js 20+"),
        ("Use Node 24", "Use Node 22"),
        ("MSRV: 1.75", "MSRV: 1.80"),
        ("Ruby 3.1", "Ruby 3.3"),
        ("UI: React 17 with hooks", "UI: React 19 with hooks"),
        ("需要 Python 3.8 以上", "需要 Python 3.11 以上"),
        ("Run `npm install` first", "Run `pnpm install` first"),
        ("Run `npm ci`", "Run `pnpm install --frozen-lockfile`"),
        ("Run `poetry install`", "Run `uv sync`"),
        ("Package manager: yarn", "Package manager: pnpm"),
    ],
)
def test_a_claim_that_was_never_true_is_a_hint_with_a_fix(audit, text, fixed):
    [found] = audit(f"- {text}\n")
    assert (found.severity, found.fixes[0].drafts[0].new) == ("hint", fixed)
    assert found.evidence


@pytest.fixture
def changed(make_repo):
    def run(text, before, after, later_text=None, is_committed=True):
        root = make_repo({**before, "AGENTS.md": text})
        for path in before.keys() - after.keys():
            (root / path).unlink()
        write(root, {**after, "AGENTS.md": later_text or text})
        if is_committed:
            commit(root)
        return list(RULE.check(open_subject(root)))

    return run


SCRIPTS = {"package.json": package({}, scripts={"dev": "vite", "test": "vitest"})}
TO_PNPM = {**SCRIPTS, "package-lock.json": "{}"}, {**SCRIPTS, "pnpm-lock.yaml": ""}
TO_NODE_24 = {".nvmrc": "20.11.1\n"}, {".nvmrc": "24.3.0\n"}


@pytest.mark.parametrize("is_committed", [True, False])
@pytest.mark.parametrize(
    ("text", "before", "after"),
    [
        ("Written in Go 1.24", {"go.mod": "go 1.24.1\n"}, {"go.mod": "go 1.25.0\n"}),
        ("UI: React 18", {"package.json": package({"react": "^18"})}, {"package.json": package({"react": "^19"})}),
        ("Use Node 20", *TO_NODE_24),
        ("Run `npm ci`", *TO_PNPM),
        ("Run `npm run dev`", *TO_PNPM),
        ("Use yarn", *({"package.json": package({}, packageManager=f"{name}@1")} for name in ("yarn", "pnpm"))),
    ],
)
def test_a_warning_names_the_change_that_broke_it(changed, text, before, after, is_committed):
    [found] = changed(f"- {text}\n", before, after, is_committed=is_committed)
    assert (found.severity, bool(found.cause.commit)) == ("warning", is_committed)
    assert found.cause.when in found.evidence


@pytest.mark.parametrize(
    ("text", "severities"),
    [("Runtime: Node 20", ["warning"]), ("Use Node 20 syntax", ["hint"]), ("Runtime: was Node 20", [])],
)
def test_text_that_is_newer_than_the_change_must_state_a_fact(changed, text, severities):
    assert [found.severity for found in changed("- Be brief\n", *TO_NODE_24, f"- {text}\n")] == severities


@pytest.mark.parametrize("text", ["Runtime: Node 20's test runner", "Use the test runner (Node 20+)"])
def test_a_version_that_dates_a_feature_is_no_warning(changed, text):
    before, after = ({"package.json": f'{{"engines": {{"node": ">={major}"}}}}'} for major in (20, 24))
    assert [found.severity for found in changed(f"- {text}\n", before, after)] == ["hint"]


def test_a_stray_lock_file_is_no_witness(changed):
    [found] = changed("- Run `npm install`\n", {**TO_PNPM[0], **TO_PNPM[1]}, TO_PNPM[1])
    assert found.severity == "hint"


def test_a_version_is_mended_wherever_the_file_has_it(changed):
    text = (
        "- Use Node 20.11.1\n- CI runs `node:20-alpine`, 20 at a time\n- Since Node 20, fetch is built in\n"
        "- Check that it prints v20.11.1\n\n```sh\nnvm use 20\n```\n"
    )
    assert [draft.new for draft in changed(text, *TO_NODE_24)[0].fixes[0].drafts] == [
        *("Use Node 24.3.0", "CI runs `node:24-alpine`, 20 at a time", "Check that it prints v24.3.0", "nvm use 24")
    ]


def test_a_manager_is_mended_wherever_the_file_has_it(changed):
    text = "- Package manager: npm\n- Never run `npm ci`\n\n```sh\nnpm install -g serve\nnpm install\nnpm test\n```\n"
    assert [draft.new for draft in changed(text, *TO_PNPM)[0].fixes[0].drafts] == [
        *("Package manager: pnpm", "npm install -g serve\npnpm install\npnpm run test")
    ]


def test_options_carry_over_between_managers_that_read_them_alike(changed):
    text = "- Run `yarn install --frozen-lockfile`, then `yarn test --bail`\n"
    [draft] = changed(text, {**SCRIPTS, "yarn.lock": ""}, TO_PNPM[1])[0].fixes[0].drafts
    assert draft.new == "Run `pnpm install --frozen-lockfile`, then `pnpm run test --bail`"


@pytest.mark.parametrize(
    ("text", "before", "after"),
    [
        ("- Use Node 20\n- Tested with Node 20 and 22\n", *TO_NODE_24),
        ("- Use Node 20\n- Node 20 changed how URLs are parsed\n", *TO_NODE_24),
        (
            "- Use Jest\n- Stub it by `jest.fn()`\n",
            *({"package.json": package({name: "1"})} for name in ("jest", "vitest")),
        ),
    ],
)
def test_there_is_no_fix_that_would_mend_only_half(changed, text, before, after):
    found = changed(text, before, after)[0]
    assert (found.severity, found.fixes) == ("warning", ())
    assert found.advice.endswith("at line 2.")


@pytest.mark.parametrize(
    "text",
    [
        *("Use Node 22", "Use Node 20", "Requires Node 21+", "Python 3.12", "Use Python 3", "Go 1.25", "React 19"),
        *("Uses React 18+", "In React 18, refs differ", "Do not use Python 3.8 syntax", "Python: 4 spaces"),
        *("We migrated from React 17", "If you use Node 16, upgrade", "Go 2 levels up"),
        *("Never run `npm install`", "`npm install -g pnpm`", "`npm install shop`", "`npm publish`", "`bun test`"),
        *("Never use axios in components", "Do not use `axios` directly", "Never use lodash", "Don't use `zap`"),
        "## Changelog\n\n- Use Go 1.20",
    ],
)
def test_leaves_alone(audit, text):
    assert audit(text) == []


def test_a_ban_on_a_dependency(audit):
    [found] = audit("- Never use axios; use fetch\n")
    assert (found.severity, found.evidence) == ("hint", "package.json depends on axios.")


def test_doubts_are_hints_raised_once(audit):
    files = {**PROJECT, "package.json": package({"react": "^19.1", "vitest": "3"}, scripts={"build": "", "lint": ""})}
    found = audit("- `npm run build`\n- `npm run lint`\n- Test with Jest\n- Uses React 19.0\n", files)
    assert [(each.line, each.severity) for each in found] == [(1, "hint"), (3, "hint"), (4, "hint")]


def test_a_claim_stands_if_any_package_bears_it_out(audit):
    files = {**PROJECT, "admin/package.json": package({"react": "^18"}), "admin/package-lock.json": "{}"}
    assert audit("- Uses React 18\n- Run `npm install`\n", files) == []


def test_a_nested_file_answers_to_its_own_package(audit):
    files = {**PROJECT, "admin/package.json": package({"react": "^18"})}
    [found] = audit("- Uses React 19\n", files, "admin/AGENTS.md")
    assert found.evidence == "admin/package.json depends on react ^18."


@pytest.mark.parametrize(
    ("path", "manifest", "old", "new"),
    [
        ("package.json", package({"NAME": "1"}), "Jest", "Vitest"),
        ("pyproject.toml", '[project]\ndependencies = [\n  "NAME>=1",\n]\n', "Flask", "Litestar"),
        ("go.mod", "require (\n\tgithub.com/x/NAME/v2 v2.0.0\n)\n", "Logrus", "Zerolog"),
    ],
)
def test_a_removed_library(make_repo, path, manifest, old, new):
    text = f"- We use {old} here\n- Do not bring back {old}\n"
    root = make_repo({path: manifest.replace("NAME", old.lower()), "AGENTS.md": text})
    assert list(RULE.check(open_subject(root))) == []
    write(root, {path: manifest.replace("NAME", new.lower())})
    commit(root)
    [found] = RULE.check(open_subject(root))
    assert found.evidence.startswith(f"It was removed from {path} in ")
    assert found.fixes[0].drafts[0].new == f"We use {new} here"


def test_vets_a_proposal(make_repo):
    subject = open_subject(make_repo({**PROJECT, "AGENTS.md": "- Be brief\n"}, with_git=False))
    [passage] = subject.passages
    proposed = replace(passage, entry=replace(passage.entry, text="Use Go 1.22"), is_proposed=True)
    assert [found.evidence for found in RULE.vet(subject, proposed)] == ["go.mod says go 1.25.1."]


@pytest.mark.parametrize(
    ("wanted", "inside", "outside"),
    [
        (">=20 <24", (23,), (24,)),
        ("^18 || ^20", (20, 5), (21,)),
        ("~=3.10", (3, 13), (4, 0)),
        (">=3.9,!=3.10,<3.13", (3, 12), (3, 13)),
        ("^0.4.2", (0, 4), (0, 5)),
        ("18.x", (18,), (19,)),
        ("16 - 20", (20,), (15,)),
    ],
)
def test_ranges(wanted, inside, outside):
    requirement = parse_range("package.json", "", wanted)
    assert requirement.admits(inside)
    assert not requirement.admits(outside)


def test_evidence_is_judged_from_the_memory_files_folder(make_repo):
    subject = open_subject(make_repo({**PROJECT, "site/yarn.lock": "", "biome.json": "{}"}, with_git=False))
    found = {option: evidence_for(subject, option, "AGENTS.md") for option in ("pnpm", "yarn", "ruff", "chi", "biome")}
    assert found == {
        "pnpm": "pnpm-lock.yaml is here",
        "yarn": "",
        "ruff": "pyproject.toml depends on ruff",
        "chi": "go.mod depends on github.com/go-chi/chi/v5",
        "biome": "biome.json is here",
    }
    assert evidence_for(subject, "yarn", "site/.cursor/rules/a.mdc") == "site/yarn.lock is here"


def test_a_dated_toolchain_is_not_a_version(make_repo):
    files = {"AGENTS.md": "- Use Rust 1.85\n", "rust-toolchain.toml": '[toolchain]\nchannel = "nightly-2025-12-04"\n'}
    assert list(RULE.check(open_subject(make_repo(files, with_git=False)))) == []
