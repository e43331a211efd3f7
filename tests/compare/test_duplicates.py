import pytest
from hypothesis import given
from hypothesis import strategies as st

from archivist.compare.duplicates import Likeness, could_be_paraphrase, judge_duplicate
from archivist.compare.statement import Statement


def judge(a, b):
    return judge_duplicate(Statement(a), Statement(b))


def test_case_emphasis_and_spacing_do_not_count():
    assert judge("**Pin** image  tags.", "pin image tags").likeness is Likeness.EXACT


@pytest.mark.parametrize(
    "pair",
    [
        "Never store passwords in plain text. | Passwords must not be saved as plain text.",
        "Don't force-push to shared branches. | Force pushing to a shared branch is forbidden.",
        "Keep stylesheets under 400 lines. | Stylesheets must not exceed 400 lines.",
        "Use `rg` instead of `grep`. | Don't use `grep`; use `rg`.",
        "Ask before deleting backups. | Never delete a backup without asking first.",
        "Never leave errors unhandled. | Handle every error.",
        "Do not skip the smoke tests. | Always run the smoke tests.",
        "Tables are plural and columns are singular. | Singular for columns, plural for tables.",
        "After editing a proto file, run `buf generate`. | Run `buf generate` whenever you change a proto file.",
        "Never use relative imports. | Imports must be absolute.",
        "Only deploy when the canary passes. | Never deploy unless the canary passes.",
        "Clear the queue before upgrading. | Before an upgrade, delete the queue.",
        "Prefer queues to polling. | Avoid polling; favour queues.",
        "Keep prices out of templates. | Templates must not contain prices.",
        "Don't write long captions. | Keep captions short.",
        "Captions may not exceed 60 characters. | Caption length limit: 60.",
        "No untyped fields. | Every field must be typed.",
        "Never rewrite the ledger. | The ledger must not be rewritten.",
        "禁止硬编码密钥。 | 不要把密鑰寫死。",
        "金额一律使用整数存储。 | Store money as integers.",
    ],
)
def test_rewordings_are_duplicates(pair):
    a, b = pair.split(" | ")
    assert judge(a, b).is_sure
    assert judge(b, a).is_sure


@pytest.mark.parametrize(
    "pair",
    [
        "Cache API responses. | Do not cache API responses.",
        "Skip slow tests locally. | Never skip slow tests locally.",
        "Keep stylesheets under 400 lines. | Keep stylesheets under 600 lines.",
        "Passwords have at least 12 characters. | Passwords have at most 12 characters.",
        "Use Redis for caching. | Use Memcached for caching.",
        "Use `rg`, not `grep`. | Use `grep`, not `rg`.",
        "Use `==` for comparison. | Use `===` for comparison.",
        "Run `go test`. | Run `go test -race`.",
        "Run migrations before seeding. | Seed before running migrations.",
        "Services call repositories. | Repositories call services.",
        "Convert dates from UTC to local time. | Convert dates from local time to UTC.",
        "Use tabs for Go and spaces for Python. | Use spaces for Go and tabs for Python.",
        "Never run the migrations. | Never edit the migrations.",
        "Never deploy on Fridays. | Never deploy on Fridays unless it is a hotfix.",
        "Squash commits before merging. | You may squash commits before merging.",
        "Require a ticket and an approval to deploy. | Require a ticket or an approval to deploy.",
        "Never use absolute paths. | Never use relative paths.",
        "Use Luxon, not moment. | Use Luxon for the backend.",
        "Paginate list endpoints. | List endpoints paginate with cursors.",
        "Keep functions short. | Keep function names short.",
        "Write tests for new handlers. | Run tests for new handlers.",
        "Avoid long methods. | Avoid long method calls.",
        "Never restart workers automatically. | Restart workers.",
        "`fares.zones.map` and `fares.rates.table` | `fares.zones.map` and `fares.rates.table` are frozen and audited",
        "Use Luxon, not moment. | Use Luxon for invoices.",
        "Prefer polling to queues. | Avoid polling; favour queues.",
        "Public fields need labels. | Private fields need no labels.",
        "Store receipts in S3. | Scan receipts in S3.",
        "Module names are lowercase. | Package names are lowercase.",
        "Use Terraform. | Use Terraform modules.",
        "Disable strict type checks in tests. | Strict type checks in tests.",
        "**Statements**: 80% | **Functions**: 80%",
        "提交前必须运行测试。 | 提交后必须运行测试。",
        "函数不超过五十行。 | 函数不超过八十行。",
    ],
)
def test_near_misses_are_not(pair):
    a, b = pair.split(" | ")
    assert judge(a, b) is None
    assert judge(b, a) is None


def test_a_fuller_rule_covers_a_shorter_one():
    repeat = judge("Never restart the kiosk.", "Never restart the kiosk, because visitors may be using it.")
    assert (repeat.likeness, repeat.a_adds, repeat.b_adds) == (Likeness.COVERED, False, True)


def test_a_later_sentence_covers_only_doubtfully():
    assert not judge("Never retry uploads.", "The archive tier bills each request. Never retry uploads.").is_sure


def test_one_choice_with_its_job_in_place_of_a_rival_repeats_but_neither_can_go():
    repeat = judge("Never use moment; use Luxon.", "Use Luxon for dates.")
    assert (repeat.is_sure, repeat.a_adds, repeat.b_adds) == (True, True, True)


def test_a_list_of_bans_inverts_its_items():
    banned = Statement("Cache API responses.", ("Don't",))
    assert judge_duplicate(banned, Statement("Cache API responses.")) is None
    assert judge_duplicate(banned, Statement("Cache API responses.", lead_in="Never:"))
    assert judge_duplicate(banned, Statement("Never cache API responses."))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"headings": ("Frontend",)}, {"headings": ("Backend",)}),
        ({"parents": ("Invoices",)}, {"parents": ("Receipts",)}),
        ({"lead_in": "When the queue is full:"}, {}),
    ],
)
def test_the_same_words_in_different_scopes_are_not_duplicates(one, other):
    assert judge_duplicate(Statement("Never retry.", **one), Statement("Never retry.", **other)) is None


def test_a_model_is_not_believed_about_opposites_numbers_or_templates():
    rule = Statement("Retry failed uploads 3 times.")
    assert could_be_paraphrase(rule, Statement("Give a broken transfer 3 attempts."))
    for other in ("Never retry failed uploads 3 times.", "Retry failed uploads 5 times.", "Retry failed jobs 3 times."):
        assert not could_be_paraphrase(rule, Statement(other))


PIECES = [
    "never",
    "use",
    "`a`",
    "`",
    "before",
    "without",
    "instead of",
    "because",
    ",",
    ";",
    ".",
    "**",
    "前",
    "\0",
    "x",
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=8).map(" ".join)


@given(TEXTS, TEXTS)
def test_any_two_texts_get_the_same_verdict_either_way_round(a, b):
    assert (judge(a, b) is None) == (judge(b, a) is None)
