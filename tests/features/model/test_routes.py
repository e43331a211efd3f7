"""Each way to a model, when it works and when it does not."""

import json
import os
import tempfile
from itertools import pairwise
from pathlib import Path

import pytest

from tests.features.model.standins import HANGS, Command, chat_server, completion
from tests.features.model.support import is_running
from tests.inbox.pairs import MONDAY
from tests.server import eventually


def following(arguments, flag):
    return [value for name, value in pairwise(arguments) if name == flag]


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_a_command_runs_in_an_empty_folder_and_reads_its_prompt(repo, programs, use, ask, monkeypatch, name):
    command = Command(programs, name)
    monkeypatch.setenv("PATH", f".:{repo / 'bin'}:{programs}")
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(repo))
    use(name, "--name", "small")
    assert [(hint["verdict"], hint["model"]) for hint in ask()["hints"]] == [("conflict", f"{name} small")]
    (call,) = command.calls
    arguments, folder = call["arguments"], Path(call["folder"])
    assert (call["files"], folder.is_relative_to(repo), folder.exists()) == ([], False, False)
    assert (MONDAY in call["prompt"], MONDAY in str(arguments)) == (True, False)
    assert call["variables"]["PATH"] == str(programs)
    assert str(repo) not in str(call["variables"])
    assert following(arguments, "--model") == ["small"]
    if name == "claude":
        assert following(arguments, "--tools") == [""]
        assert {"-p", "--safe-mode", "--strict-mcp-config", "--no-session-persistence"} <= set(arguments)
        assert json.loads(*following(arguments, "--json-schema"))["required"] == ["answers"]
    else:
        assert {"features.shell_tool=false", "features.hooks=false"} <= set(following(arguments, "-c"))
        assert (following(arguments, "--sandbox"), call["schema"]["required"]) == (["read-only"], ["answers"])


def test_a_program_from_the_repo_is_never_run(cli, repo, programs, ask, monkeypatch):
    planted = Command(repo / "bin", "claude")
    (programs / "claude").symlink_to(planted.path)
    monkeypatch.setenv("PATH", f"bin::{repo / 'bin'}:{programs}")
    cli("model", "use", "claude")
    assert ("not installed" in ask()["error"], planted.calls) == (True, [])


def test_a_scratch_folder_in_the_repo_is_refused(repo, programs, use, ask, monkeypatch):
    command = Command(programs, "claude")
    use("claude")
    monkeypatch.setattr(tempfile, "tempdir", str(repo))
    assert ("TMPDIR" in ask()["error"], command.calls) == (True, [])


@pytest.mark.parametrize(
    ("name", "ending", "said"),
    [
        ("claude", 'print(json.dumps(dict(subtype="success", is_error=True, result="Not logged in")))', "Not logged"),
        ("claude", 'print(json.dumps([{}, dict(subtype="error_max_turns")]))', "error_max_turns"),
        ("claude", "sys.exit(\"error: unknown option '--safe-mode'\")", "up to date"),
        ("claude", 'print("Hello")', "did not answer in the JSON"),
        ("codex", 'sys.exit("ERROR: 401 Unauthorized\\ntokens used: 0")', "401 Unauthorized"),
        ("codex", "sys.exit(3)", "exit status 3"),
        ("codex", 'while True: print("y" * 1000); time.sleep(0.0001)', "more than 1 MiB"),
    ],
)
def test_a_failing_command_is_explained_and_the_audit_stands(cli, repo, programs, use, name, ending, said):
    Command(programs, name, ending)
    use(name)
    result = cli("audit", "--ask-model")
    assert (said in result.stderr, "audit stands" in result.stderr, "Checked" in result.stdout) == (True, True, True)


def test_a_program_that_cannot_start_is_explained(repo, programs, use, ask):
    Command(programs, "codex").path.write_text("#!/nowhere\n")
    use("codex")
    assert "could not be started" in ask()["error"]


@pytest.mark.slow
def test_a_slow_command_is_ended_with_all_that_it_started(repo, programs, use, ask):
    command = Command(programs, "claude", HANGS)
    seconds = 1
    while not command.ids:  # A busy machine may need longer to start it.
        use("claude", "--seconds", seconds := 2 * seconds)
        assert f"no answer within {seconds} s" in ask()["error"]
    eventually(lambda: not any(map(is_running, command.ids)))


@pytest.mark.slow
def test_a_slow_server_is_given_up_on(repo, server, use, ask):
    server.may_answer.clear()
    use("server", "--name", "tiny", "--url", server.url, "--seconds", "1")
    assert "no answer within 1 s" in ask()["error"]


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        ((404, '{"error": {"message": "model not found"}}'), "answered 404: “model not found”. Check the model's"),
        ((400, '{"error": "no"}'), "answered 400: “no”"),
        ((500, "Oops"), "answered 500."),
        ((200, "<html>"), "does not answer as an OpenAI-compatible"),
        ((200, completion('{"answers": [', "length")), "cut off"),
        ((200, completion(None)), "did not answer in the JSON"),
        ((200, completion("[" * 100_000)), "did not answer in the JSON"),
        ((200, " " * 2_000_000), "more than 1 MiB"),
        ((200, "{", ("Content-Length", "9")), "Check that the server is running"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_failing_server_is_explained(repo, server, ask, reply, said):
    server.reply = lambda _: reply
    assert said in ask()["error"]


def test_an_answer_may_come_after_thoughts_and_in_a_fence(repo, server, ask):
    def wrapped(request):
        content = json.loads(server.answers(request)[1])["choices"][0]["message"]["content"]
        return 200, completion(f"<think>{{hm}}</think>\n```json\n{content}\n```")

    server.reply = wrapped
    assert len(ask()["hints"]) == 2


def test_a_server_that_refuses_the_tuning_is_asked_plainly(repo, server, ask):
    server.reply = lambda request: (400, "") if "max_tokens" in request else server.answers(request)
    assert len(ask()["hints"]) == 2
    assert set(server.requests[-1]) == {"model", "messages", "response_format"}


def test_the_key_goes_only_to_the_server(cli, repo, server, use, ask, home, monkeypatch):
    use("server", "--name", "tiny", "--url", server.url, "--key-variable", "LLM_KEY")
    assert ("LLM_KEY holds no key" in ask()["error"], server.requests) == (True, [])
    monkeypatch.setenv("LLM_KEY", "opensesame")
    with chat_server() as other:
        for name in [name for name in os.environ if name.lower() == "no_proxy"]:
            monkeypatch.delenv(name)
        for name in ("http_proxy", "HTTP_PROXY", "ALL_PROXY"):
            monkeypatch.setenv(name, other.url.removesuffix("/v1"))
        server.reply = lambda _: (307, "", ("Location", f"{other.url}/chat/completions"))
        assert "redirects" in ask()["error"]
        assert (server.headers[0]["Authorization"], other.requests) == ("Bearer opensesame", [])
    server.reply = lambda _: (401, '{"error": "opensesame is wrong"}')
    error = ask()["error"]
    assert "is wrong" in error
    assert "opensesame" not in error + (home / "archivist/model/settings.json").read_text()
