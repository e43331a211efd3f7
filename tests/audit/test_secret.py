import pytest

from archivist.audit.finding import Severity
from archivist.audit.rules.secret import RULE
from archivist.audit.subject import open_subject
from archivist.compare.secrets import MASK, mask
from tests.support import write

BODY = "k3Jd8sLq0ZpX7vB2nM5cR9tY1wE4uI6oA8fG"


def found_in(root, text, path="AGENTS.md"):
    write(root, {path: f"- {text}\n"})
    return list(RULE.check(open_subject(root)))


@pytest.mark.parametrize(
    "text",
    [
        "It checks the token's `FerryV2Capabilities`.",
        "Sign in with the password: GPT-5.6",
        "Set API_KEY=Llama3.1-70B-Instruct",
        "Set SIGNING_KEY=ZmVycnktdGVzdC1rZXktMzItYnl0ZXM=",
        "Set DB_PASS=Str0ngP@ssw0rd",
        "Use sk-" + "proj-NOT_A_REAL_KEY_ZmVycnlib2F0cw9",
        "Use sk-" + "proj-abcdefghijklmnopqrstuvwxyz42",
        "Use ghp_" + "a1b2c3d4e5f6" * 3,
        "Use ghp_" + "0" * 36,
        "Use postgres://ferry:" + BODY[:12] + "@localhost/ferry",
    ],
)
def test_a_guess_is_masked_but_is_only_a_hint(tmp_path, text):
    [finding] = found_in(tmp_path, text)
    assert (finding.severity, finding.default_fix) == (Severity.HINT, None)
    assert MASK in mask(text)


@pytest.mark.parametrize(
    ("text", "live", "archived"),
    [
        (f"Use ghp_{BODY}", Severity.ERROR, Severity.ERROR),
        (f"Set DB_PASS={BODY[:12]}", Severity.WARNING, Severity.HINT),
        ("Set FERRY_TOKEN=7c9e66f1-7425-40de-944b-e07fc1f90ae7", Severity.WARNING, Severity.HINT),
    ],
)
def test_a_random_value_is_a_witness(tmp_path, text, live, archived):
    found_in(tmp_path, text, "archive/a/AGENTS.md")
    severities = {finding.path: finding.severity for finding in found_in(tmp_path, text)}
    assert severities == {"AGENTS.md": live, "archive/a/AGENTS.md": archived}
