from archivist.features.agents.hooks import events
from archivist.features.agents.hooks.answer import answer
from archivist.memory import discovery
from archivist.memory.kinds import FileKind
from tests.features.agents.hooks.chats import Chat, edit_call, no_objection, shell_call
from tests.support import git, snapshot, write

FILES = {
    "AGENTS.md": "See @docs/style.md, @HANDOFF.md and `@README.md`.\n\n```\n@docs/guide.md\n```\n",
    "MEMORY.md": "@docs/guide.md\n",
    "docs/style.md": "@../docs/deep.md\n",
    "api/CLAUDE.md": "@../docs/api.md\n",
    "archivist.toml": '[memory]\ninclude = ["team/*.md"]\nexclude = ["examples/", "!examples/real/"]\n',
    **dict.fromkeys(("docs/deep.md", "docs/api.md", "docs/linked.md", "shared/a.md", "team/a.md"), "Text\n"),
    **dict.fromkeys((".cursor/rules/a.mdc", ".cursorrules", ".github/copilot-instructions.md"), "Text\n"),
    **dict.fromkeys(("README.md", "docs/guide.md", "docs/agents.md", "app.py", "examples/AGENTS.md"), "Text\n"),
    **dict.fromkeys(("HANDOFF.md", "THOUGHTS.md", ".agent/progress.md", "node_modules/a/AGENTS.md"), "Text\n"),
    ".archivist/proposed.patch.md": "",
}
LINKS = {"GEMINI.md": "docs/linked.md", "alias.txt": "AGENTS.md", ".claude/rules": "../shared", "loop": "loop"}


def test_turns_away_an_edit_and_says_how_to_propose(chat):
    before = snapshot(chat.root)
    reason = chat.refusal(*edit_call(chat.agent, chat.root / "AGENTS.md"))
    assert "archivist propose" in reason
    assert "file: AGENTS.md" in reason
    assert chat.refusal(*shell_call(chat.agent, "echo x >> AGENTS.md"))
    assert chat.refusal(*edit_call(chat.agent, "src/../new/CLAUDE.md"))
    assert not chat.refusal(*edit_call(chat.agent, "app.py"))
    assert not chat.refusal(*edit_call(chat.agent, "../AGENTS.md"))
    assert snapshot(chat.root) == before


def test_covers_each_worktree_of_the_repo_and_no_other_repo(make_repo, tmp_path):
    main, other, linked = make_repo(FILES, "main"), make_repo(FILES, "other"), tmp_path / "linked"
    git(main, "worktree", "add", linked)
    for here, there in ((main, linked), (linked, main)):
        chat = Chat("claude", here, tmp_path / "chat.jsonl")
        assert "file: docs/style.md" in chat.refusal(*edit_call("claude", there / "docs/style.md"))
        assert not chat.refusal(*edit_call("claude", there / "README.md"))
        assert not chat.refusal(*edit_call("claude", other / "AGENTS.md"))


def test_follows_the_project_when_the_agent_has_left_it(repo, tmp_path, monkeypatch):
    (elsewhere := tmp_path / "elsewhere").mkdir()
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(repo))
    chat = Chat("claude", elsewhere, tmp_path / "chat.jsonl")
    assert chat.refusal(*edit_call("claude", repo / "AGENTS.md"))
    assert not chat.refusal(*shell_call("claude", "echo x >> AGENTS.md"))
    chat.prompt("Remember this")
    assert chat.stop()


def test_the_home_folder_is_no_project(home, tmp_path):
    write(home, {"AGENTS.md": "Text\n", "notes/a.txt": ""})
    git(home, "init")
    for folder in (home, home / "notes"):
        chat = Chat("claude", folder, tmp_path / "chat.jsonl")
        assert not chat.refusal(*edit_call("claude", home / ".claude/projects/a/memory/MEMORY.md"))
        chat.prompt("Remember this")
        assert not chat.stop()


def test_is_off_unless_asked_for(chat):
    tool, arguments = edit_call(chat.agent, "AGENTS.md")
    event = chat.event(events.BEFORE_TOOL, tool_name=tool, tool_input=arguments)
    assert answer(event, chat.agent, guard=False) == no_objection(chat.agent, events.BEFORE_TOOL)
    assert answer(event, None, guard=True) == answer(event, chat.agent, guard=True) != {}
    assert event["hook_event_name"] not in dict(events.hook_entries(chat.agent, guard=False))


def test_guards_exactly_what_discovery_finds_less_working_notes(make_repo, tmp_path):
    root = make_repo(FILES, "rich", LINKS)
    notes = (FileKind.HANDOFF, FileKind.THOUGHTS, FileKind.LAYER)
    expected = {file.path for file in discovery.discover(root).files if file.kind not in notes}
    chat = Chat("claude", root / "docs", tmp_path / "none")
    guarded = {name for name in (*FILES, *LINKS) if chat.refusal("Write", {"file_path": f"../{name}"})}
    assert guarded == expected | {"GEMINI.md", "alias.txt"}
    assert {"docs/deep.md", "docs/api.md", "shared/a.md", "team/a.md"} < guarded


def test_records_and_their_verbs_pass_unless_a_record_is_imported(make_repo, tmp_path):
    files = {"AGENTS.md": "@docs/b.md\n", "docs/.docs.toml": "", "docs/a.md": "# A\n", "docs/b.md": "# B\n"}
    chat = Chat("claude", make_repo(files, with_git=False), tmp_path / "none")
    (chat.root / ".archivist").mkdir()
    assert [name for name in ("a", "b", "INDEX") if chat.refusal("Write", {"file_path": f"docs/{name}.md"})] == ["b"]
    for verb in ("mv docs/b.md docs/c.md", "touch AGENTS.md", "new spec x --body-from - <<EOF\nrm AGENTS.md\nEOF"):
        assert not chat.refusal("Bash", {"command": f"archivist docs {verb}"})


def test_checks_the_tool_itself_as_copilot_ignores_matchers(chat_with):
    chat = chat_with("claude")
    for tool in ("Read", "read_file", "Grep", "view", "mcp__archivist__propose", ""):
        assert not chat.refusal(tool, {"file_path": "AGENTS.md", "filePath": "AGENTS.md", "command": "rm AGENTS.md"})
    assert chat.refusal("replace_string_in_file", {"filePath": "AGENTS.md"})
    assert chat.refusal("multi_replace_string_in_file", {"replacements": [{"filePath": "AGENTS.md"}]})
    assert chat.refusal("apply_patch", {"input": "*** Update File: a.md\n*** Move to: CLAUDE.md\n"})
    assert not chat.refusal("apply_patch", {"input": "*** Add File: a.md\n+*** Update File: AGENTS.md\n"})


def test_copilot_clis_patch_comes_as_an_edit(chat_with):
    chat = chat_with("claude")
    patch = "*** Begin Patch\n*** Update File: app.py\n@@\n-a\n+b\n*** Update File: AGENTS.md\r\n*** End Patch"
    for arguments in (patch, {"input": patch}, {"patch": patch}, {"command": "str_replace", "path": "AGENTS.md"}):
        assert chat.refusal("Edit", arguments)
    for arguments in ({"path": "app.py", "new_str": patch}, {"command": "view", "path": "AGENTS.md"}):
        assert not chat.refusal("Edit", arguments)


WRITES = [
    "echo x>AGENTS.md",
    'make 2>&1 && printf x >> "$PWD/AGENTS.md"',
    "cat <<'EOF' > ./AGENTS.md\nit's new\nEOF",
    "cat <<EOF > notes.txt\nit's new\nEOF\necho x >| AGENTS.md",
    "echo x | tee -a log AGENTS.md",
    "sed -i 's/a/b/' AGENTS.md",
    "LC_ALL=C sed -i '' -e 's/a/b/' *.md",
    "sed -E --in-place=.bak 's/a;/b/' AGENTS.md",
    "perl -pi -e 's/a/b/' AGENTS.md",
    "cd src && echo x > ../AGENTS.md",
    "(cd /tmp && ls); echo x > AGENTS.md",
    "bash -lc 'echo x > AGENTS.md'",
    "cp /tmp/AGENTS.md .",
    "mv new.txt AGENTS.md",
    "rm -f AGENTS.md",
    "apply_patch <<'EOF'\n*** Begin Patch\n*** Delete File: AGENTS.md\n*** End Patch\nEOF",
]
READS = [
    "cat AGENTS.md > /tmp/copy.md",
    "grep -i '>' AGENTS.md 2>/dev/null",
    "wc -l < AGENTS.md",
    "sed -n '1,5p' AGENTS.md",
    "sed -i -f AGENTS.md app.py",
    "sed -i 's/x/y/' app.py; cat AGENTS.md",
    "git commit -m 'Stop echo x > AGENTS.md'",
    "ls # echo x > AGENTS.md",
    "archivist propose <<'EOF'\n[MOD] A: CLAUDE.md -> AGENTS.md\nEOF",
    "archivist propose <<< '[ADD] A -> AGENTS.md'",
    "cp AGENTS.md AGENTS.md.bak",
    "cd /tmp && echo x > AGENTS.md",
    'cd "$(mktemp -d)" && echo x > AGENTS.md',
    "cd $(mktemp -d) && echo x > AGENTS.md",
    "echo x > $OUT/AGENTS.md",
    "echo 'unclosed > AGENTS.md",
]


def test_shell_commands(chat_with):
    chat = chat_with("codex")
    write(chat.root, {"src/app.py": ""})
    assert [command for command in WRITES + READS if chat.refusal("Bash", {"command": command})] == WRITES
    assert not chat.refusal("Bash", {"command": "echo x > AGENTS.md", "workdir": "/tmp"})


POWERSHELL_WRITES = [
    "Set-Content AGENTS.md 'x'",
    r"set-content -Value (Get-Date) -Encoding utf8 -LiteralPath .\AGENTS.md",
    "(Get-Content AGENTS.md -Raw) -replace 'a', 'b' | Set-Content -NoNewline AGENTS.md",
    "@'\r\nit's new\r\n'@ | Out-File -Append -FilePath:AGENTS.md",
    'Add-Content -Value @"\nit is "new\n"@ `\n  -Path "$PWD\\AGENTS.md"',
    "'x' | ac a.txt, AGENTS.md",
    r"echo x >> src\..\AGENTS.md",
    "make 2>&1 *> AGENTS.md",
    "'x' | Tee-Object -File AGENTS.md",
    "if (Test-Path AGENTS.md) { Remove-Item -Force AGENTS.md }",
    "del '*.md'",
    "Move-Item AGENTS.md old.txt",
    "mi -Dest AGENTS.md new.txt",
    r"Copy-Item C:\temp\AGENTS.md",
    r"copy -Path C:\temp\CLAUDE.md -Destination src",
    "Rename-Item src/app.py CLAUDE.md",
    "$null = New-Item -ItemType File -Path src -Name AGENTS.md",
    "ni CLAUDE.md",
    r"Set-Location src; clc ..\AGENTS.md",
    "[System.IO.File]::WriteAllText('AGENTS.md', $text)",
]
POWERSHELL_READS = [
    "Get-Content AGENTS.md | Set-Content copy.txt",
    "Set-Content notes.txt AGENTS.md",
    "Set-Content -Value AGENTS.md -Path notes.txt",
    "Copy-Item AGENTS.md AGENTS.md.bak",
    "Remove-Item *.txt -Exclude AGENTS.md",
    "Remove-Item AGENTS.md -WhatIf",
    "Select-String '>' AGENTS.md 2>$null",
    'git commit -m "Stop `"; rm AGENTS.md"',
    "@'\n[MOD] A: CLAUDE.md -> AGENTS.md\nrm AGENTS.md\n'@ | archivist propose",
    "ls <# ; rm AGENTS.md #> # ; rm AGENTS.md",
    r"Set-Content $env:TEMP\AGENTS.md x",
    "Set-Content (Join-Path $other AGENTS.md) x",
    "cd $env:TEMP; Set-Content AGENTS.md x",
    "[IO.File]::WriteAllText('a.txt', 'AGENTS.md')",
    "[IO.File]::ReadAllText('AGENTS.md'))",
    "Set-Content AGENTS.md 'unclosed",
]


def test_powershell(chat_with):
    chat = chat_with("claude")
    write(chat.root, {"src/app.py": ""})
    scripts = POWERSHELL_WRITES + POWERSHELL_READS
    assert [script for script in scripts if chat.refusal("PowerShell", {"command": script})] == POWERSHELL_WRITES


def test_powershell_under_another_shells_name(chat):
    assert chat.refusal(*shell_call(chat.agent, r"'x' | Out-File .\AGENTS.md"))
    assert chat.refusal(*shell_call(chat.agent, "pwsh -NoProfile -Command 'sc AGENTS.md x'"))
    assert not chat.refusal(*shell_call(chat.agent, "cat > a.ps1 <<EOF\nSet-Content AGENTS.md x\nEOF"))
