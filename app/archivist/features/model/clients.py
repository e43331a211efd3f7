"""Asking through Claude Code or Codex, with their tools, hooks, memory and saved chats switched off."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from archivist.compare.display import quote
from archivist.features.model import programs
from archivist.features.model.questions import ModelError, Question, json_in
from archivist.features.model.settings import Choice, Route

_CLAUDE = (
    *("-p", "--safe-mode", "--tools", "", "--strict-mcp-config", "--no-session-persistence"),
    *("--system-prompt", "You compare and word rules. Answer only in the JSON that is asked for."),
    *("--output-format", "json"),
)
# Codex has no switch for all tools. It passes over the name of a feature that it lacks.
_CODEX_FEATURES = (
    *("shell_tool", "unified_exec", "apply_patch_freeform", "view_image", "image_generation", "code_mode", "js_repl"),
    *("browser_use", "computer_use", "apps", "plugins", "multi_agent", "hooks", "memories"),
)
_CODEX_SETTINGS = (
    *(f"features.{name}=false" for name in _CODEX_FEATURES),
    'web_search="disabled"',
    "project_doc_max_bytes=0",
)
_CODEX = (
    *("exec", "--ephemeral", "--skip-git-repo-check", "--ignore-user-config", "--ignore-rules"),
    *("--sandbox", "read-only"),
    *(part for setting in _CODEX_SETTINGS for part in ("-c", setting)),
)


@dataclass(frozen=True)
class Client:
    choice: Choice
    program: str
    repos: Sequence[Path]

    def ask(self, question: Question, stop: Event) -> object:
        return (self._ask_claude if self.choice.route is Route.CLAUDE else self._ask_codex)(question, stop)

    def _ask_claude(self, question: Question, stop: Event) -> object:
        done = self._run([*_CLAUDE, "--json-schema", json.dumps(question.schema), *self._named()], question, stop)
        result = json_in(done.output)
        if isinstance(result, list) and result:  # In verbose mode, every message comes, and the result last.
            result = result[-1]
        result = result if isinstance(result, dict) else {}
        if done.status or result.get("is_error") or result.get("subtype", "success") != "success":
            raise self._failure(done, str(result.get("result") or result.get("subtype") or ""))
        return result.get("structured_output") or json_in(str(result.get("result")))

    def _ask_codex(self, question: Question, stop: Event) -> object:
        with programs.scratch_folder(self.repos) as folder:
            schema = folder / "schema.json"
            schema.write_text(json.dumps(question.schema), encoding="utf-8")
            done = self._run([*_CODEX, "--output-schema", str(schema), *self._named(), "-"], question, stop)
        if done.status:
            raise self._failure(done)
        return json_in(done.output)

    def _named(self) -> list[str]:
        return ["--model", self.choice.name] if self.choice.name else []

    def _run(self, arguments: Sequence[str], question: Question, stop: Event) -> programs.Finished:
        prompt = f"{question.instructions}\n\n{question.material}\n"
        return programs.run([self.program, *arguments], prompt, self.repos, self.choice.seconds, stop)

    def _failure(self, done: programs.Finished, said: str = "") -> ModelError:
        lines = [line for line in (done.errors.strip() or done.output).splitlines() if line.strip()]
        errors = [line for line in lines if line.lower().startswith("error")]
        said = said or next(reversed(errors or lines), "")
        route = self.choice.route
        return ModelError(
            f"`{route}` failed: {quote(said, 200) if said else f'exit status {done.status}'}.",
            f"Run `{route}` yourself, to check that it is signed in and up to date.",
        )
