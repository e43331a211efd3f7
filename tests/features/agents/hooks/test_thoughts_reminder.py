import pytest

from tests.support import snapshot, write


@pytest.mark.parametrize("paths", [(), ("THOUGHTS.md",), ("docs/THOUGHTS.md",), ("THOUGHTS.md", "doc/THOUGHTS.md")])
def test_the_reminder_covers_the_one_thoughts_file(chat, paths):
    write(chat.root, dict.fromkeys(paths, "# Thoughts\n"))
    before = snapshot(chat.root)
    chat.prompt("Remember this")
    text = chat.stop()
    assert "Archivist sync" in text
    assert f"add it to {paths[0]} " in text if len(paths) == 1 else "thoughts" not in text.replace(str(chat.root), "")
    assert snapshot(chat.root) == before


def test_so_does_the_one_after_compaction(chat_with):
    chat = chat_with("claude")
    write(chat.root, {"THOUGHTS.md": "# Thoughts\n"})
    assert "thoughts append" in chat.start("compact")
