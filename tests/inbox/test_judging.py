import json

import pytest

from archivist.base.errors import BadInputError, OutdatedError, RefusedError
from archivist.inbox import deciding, judging, log, proposals
from archivist.inbox.verdicts import parse_verdicts
from archivist.review.decisions import Decision
from archivist.review.intake import parse_batch
from archivist.store.changes import Status
from tests.inbox.pairs import AT_ONCE, MONDAY, MOTIVE, PAIRED, WHY, pair_about
from tests.support import PERSON, read, snapshot, write

pytestmark = pytest.mark.slow

MERGED = "Explain why in each commit message, for later readers"


@pytest.fixture
def root(make_repo):
    return make_repo({"AGENTS.md": PAIRED})


def judge(root, words, verdict, **fields):
    given = {"pair": pair_about(root, words).id, "verdict": verdict, **fields}
    return judging.judge(root, parse_verdicts(json.dumps([given])), "tester")


def is_asked(root, words):
    return any(words in pair.a.entry.text and words in pair.b.entry.text for pair in judging.docket(root).pairs)


def without(text):
    return PAIRED.replace(f"- {text}\n", "")


def test_listing_is_bounded_and_leaves_no_trace(root):
    before = snapshot(root)
    docket = judging.docket(root, limit=2)
    assert (len(docket.pairs), docket.more_pairs) == (2, 1)
    assert snapshot(root) == before


def test_what_the_rules_decide_is_a_finding_and_no_pair(make_repo):
    docket = judging.docket(make_repo({"AGENTS.md": "- Install packages with npm\n- Install packages with pnpm\n"}))
    assert ([result.finding.rule for result in docket.findings], docket.pairs) == (["conflict"], ())


@pytest.mark.parametrize("paths", [("a/AGENTS.md", "b/AGENTS.md"), ("CLAUDE.md", "CLAUDE.local.md")])
def test_files_that_stand_apart_make_no_pair(make_repo, paths):
    assert not judging.docket(make_repo({paths[0]: f"- {MONDAY}\n", paths[1]: f"- {AT_ONCE}\n"})).pairs


def test_a_pair_is_not_asked_again_until_an_entry_changes(root):
    verdicts = parse_verdicts(json.dumps({"pair": pair_about(root, "cache").id, "verdict": "Compatible"}))
    assert judging.judge(root, verdicts, "tester").batch is None
    write(root, {"AGENTS.md": "Some words on top.\n" + PAIRED})
    assert not is_asked(root, "image cache")
    assert "already judged" in judging.judge(root, verdicts, "tester").judged[0].note
    write(root, {"AGENTS.md": PAIRED.replace("an upgrade", "an update")})
    assert is_asked(root, "image cache")


@pytest.mark.parametrize(
    ("status", "text", "expected"),
    [
        (Status.REJECTED, None, without(AT_ONCE)),
        (Status.ACCEPTED, None, without(MONDAY)),
        (Status.ACCEPTED, MONDAY, without(AT_ONCE)),
        (Status.ACCEPTED, AT_ONCE, without(MONDAY)),
        (Status.ACCEPTED, "Release on Fridays", without(AT_ONCE).replace(MONDAY, "Release on Fridays")),
    ],
    ids=["keep", "replace", "typed-first", "typed-second", "own"],
)
def test_any_choice_leaves_one_side_of_a_conflict(root, status, text, expected):
    batch = judge(root, "release", "conflict").batch
    for _ in range(2):
        deciding.resolve(root, 1, status, PERSON, batch=batch, text=text)
        assert read(root) == expected
    log.undo(root, None, PERSON)
    assert read(root) == PAIRED


def test_no_bulk_answer_settles_a_conflict(root):
    batch = judge(root, "release", "conflict").batch
    assert deciding.apply(root, "all", PERSON, batch=batch).skipped
    assert deciding.apply(root, "none", PERSON, batch=batch, reject_rest=True).skipped
    assert deciding.reject(root, "all", PERSON, batch=batch).skipped
    assert read(root) == PAIRED


def test_a_false_conflict_can_be_closed_with_both_entries_kept(root):
    token = judge(root, "release", "conflict").reviews[0].proposal.token
    deciding.decide({root: [Decision(token, Status.REJECTED, keep_both=True)]}, PERSON)
    assert (read(root), proposals.show_pending(root)) == (PAIRED, [])


@pytest.mark.parametrize("gone", [MONDAY, AT_ONCE])
def test_the_last_side_of_a_conflict_is_never_deleted(root, gone):
    batch = judge(root, "release", "conflict").batch
    write(root, {"AGENTS.md": without(gone)})
    with pytest.raises(OutdatedError):
        deciding.resolve(root, 1, Status.ACCEPTED, PERSON, batch=batch)
    closed = deciding.resolve(root, 1, Status.REJECTED, PERSON, batch=batch)
    assert "deleted neither" in closed.outcome.changes.summary
    assert read(root) == without(gone)


def test_across_files_the_winner_reaches_every_agent(make_repo):
    root = make_repo({"AGENTS.md": f"- {MONDAY}\n", "CLAUDE.md": f"@AGENTS.md\n\n- {AT_ONCE}\n- Be brief\n"})
    deciding.resolve(root, 1, Status.ACCEPTED, PERSON, batch=judge(root, "release", "conflict").batch)
    assert (read(root), read(root, "CLAUDE.md")) == (f"- {AT_ONCE}\n", "@AGENTS.md\n\n- Be brief\n")


@pytest.mark.parametrize(
    ("text", "expected"),
    [(MERGED, without(MOTIVE).replace(WHY, MERGED)), (WHY, without(MOTIVE)), (MOTIVE, without(WHY))],
    ids=["new", "first", "second"],
)
def test_a_merge_is_one_proposal(root, text, expected):
    judgement = judge(root, "commit", "duplicate", text=text)
    assert (len(judgement.reviews), read(root)) == (1, PAIRED)
    deciding.apply(root, "all", PERSON, batch=judgement.batch)
    assert read(root) == expected


def test_a_merge_keeps_the_file_that_more_agents_load(make_repo):
    root = make_repo({"AGENTS.md": f"- {WHY}\n", "CLAUDE.md": f"@AGENTS.md\n\n- {MOTIVE}\n"})
    deciding.apply(root, "1", PERSON, batch=judge(root, "commit", "duplicate", text=MOTIVE).batch)
    assert read(root) == f"- {MOTIVE}\n"
    assert MOTIVE not in read(root, "CLAUDE.md")


def test_a_merge_and_a_deletion_cannot_take_both_entries(root):
    merge = judge(root, "commit", "duplicate", text=WHY).reviews[0]
    deletion = proposals.propose(root, parse_batch(f"[DEL] Shipping: {WHY}"), "tester")[0]
    with pytest.raises(RefusedError, match="would also delete"):
        deciding.decide({root: [Decision(each.proposal.token, Status.ACCEPTED) for each in (merge, deletion)]}, PERSON)
    assert read(root) == PAIRED


def scoped(glob, text):
    return f"---\npaths: ['{glob}']\n---\n- {text}\n"


@pytest.mark.parametrize(
    ("files", "verdict", "why"),
    [
        (
            {".claude/rules/a.md": scoped("src/**", MONDAY), ".claude/rules/b.md": scoped("**/*.py", AT_ONCE)},
            "duplicate",
            "would lose the rule",
        ),
        ({"AGENTS.md": f"- {MONDAY}\n", "web/AGENTS.md": f"- {AT_ONCE}\n"}, "conflict", "may override"),
        ({"AGENTS.md": f"- {MONDAY}\n  - Ask support\n- {AT_ONCE}\n"}, "conflict", "nested"),
    ],
)
def test_an_unsafe_change_is_explained_and_not_proposed(make_repo, files, verdict, why):
    judgement = judge(make_repo(files), "release", verdict, text="Release when ready")
    assert judgement.batch is None
    assert why in judgement.judged[0].note


@pytest.mark.parametrize("frame", ["```json\r\n{}\r\n```\r\n", "\ufeff~~~\n{}\n~~~", "````\n{}````"])
def test_verdicts_may_come_in_any_fence(frame):
    text = '{"pair": "0123456789-abcdef0123", "verdict": "conflict", "reason": "```"}'
    assert parse_verdicts(frame.format(text)) == parse_verdicts(text)


def test_a_refused_or_stale_verdict_leaves_no_trace(root):
    before = snapshot(root)
    with pytest.raises(RefusedError, match="line break"):
        judge(root, "commit", "duplicate", text="One\n# Two")
    stale = parse_verdicts('```json\n[{"pair": "0123456789-abcdef0123", "verdict": "conflict"}]\n```')
    assert judging.judge(root, stale, "tester").judged[0].fate == "skipped"
    assert snapshot(root) == before


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("yes", "not valid JSON"),
        ("[1]", "not a JSON object"),
        ('[{"pair": 1}]', "must be text"),
        ('[{"pair": "1", "verdict": "conflict"}]', "must be an ID"),
        ('[{"pair": "ID", "verdict": "maybe"}]', "conflict, duplicate or compatible"),
        ('[{"pair": "ID", "verdict": "duplicate"}]', 'needs "text"'),
        ('[{"pair": "ID", "verdict": "conflict"}, {"pair": "ID", "verdict": "compatible"}]', "two different"),
    ],
)
def test_bad_verdicts_name_their_fault(text, cause):
    with pytest.raises(BadInputError, match=cause):
        parse_verdicts(text.replace("ID", "0123456789-abcdef0123"))
