import re

from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from archivist.features.forges import markdown

PIECES = [
    *"`` `@#![]()<>*_~|\\&:/\n\r\t“”\"'.-a1",
    "```",
    "@all",
    "#1",
    "GH-1",
    "www.example.com",
    "<!--",
    "/merge",
    "规",
]
UNTRUSTED = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)
PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


@given(UNTRUSTED, UNTRUSTED)
def test_text_is_only_words_and_code_and_its_words_name_nothing(one, other):
    _, inline, _ = PARSER.parse(f"Said {markdown.text(one)} and {markdown.text(other)} too")
    assert {part.type for part in inline.children} <= {"text", "code_inline"}
    assert not any(re.search(r"[@#`<]|!\d|GH-1|www\.", part.content) for part in inline.children if part.type == "text")
    kept = "".join(part.content for part in inline.children)
    assert re.sub(r"[`\s]", "", kept) == re.sub(r"[`\s]", "", markdown.shown(f"Said {one} and {other} too"))


@given(st.lists(UNTRUSTED, max_size=4))
def test_nothing_breaks_out_of_a_diff(lines):
    block = markdown.diff_block([f" {line}" for line in lines])
    assert [token.type for token in PARSER.parse(f"{block}\n\n---")] == ["fence", "hr"]
    assert not re.search("^/", block, re.MULTILINE)


def test_ordinary_text_reads_as_it_was_written():
    assert markdown.text("`src/a b.py` is gone (see @core, #12). Fix: it!") == (
        "`src/a b.py` is gone (see `@core`, `#12`). Fix: it!"
    )
    assert markdown.text("word " * 9, 10) == "word word…"
