"""It needs two states of the repo, so its findings are made in `audit/since/unloaded.py`."""

from archivist.audit.subject import Rule

RULE = Rule(
    "unloaded-rule",
    "Rules that a change left in the repo, but out of an agent's reach",
    """\
A diff shows a rule that is deleted. It does not show one that an agent no longer gets: text moved to a document that
nothing points to, an import or pointer removed, lines pushed past Codex's budget, a `CLAUDE.md` that hides `AGENTS.md`,
or a skill in another agent's folder.

It runs only with `--since` or `--staged`, for the agents that the repo keeps files for. There is one finding for each
file and cause. `archivist context --agent AGENT --since REF` lists every line.

It is a hint where the loss may be meant: an older copy of deleted text, a file that is kept for another agent or for
people, a file that git now ignores, a folder that a new line names, or a nested file that Codex loads when it starts
there. It leaves a file to `over-budget` or `hidden-file` if they report it.

To mend it, import the file or point to it from what the agent loads. If the change was meant, dismiss the finding, and
give `dismiss` the same `--since` or `--staged`.
""",
    lambda subject: (),
)
