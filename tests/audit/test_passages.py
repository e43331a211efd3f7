from archivist.audit.passages import read_once
from archivist.audit.subject import open_for_comparing, open_subject
from tests.support import write


def test_the_next_audit_reads_only_the_skills_that_changed(make_repo):
    root = make_repo({f".claude/skills/{name}/SKILL.md": f"Do {name}.\n" for name in ("this", "that")}, with_git=False)
    texts = []

    @read_once
    def words_in(passage):
        texts.append(passage.entry.text)
        yield from passage.entry.text.split()

    def audit():
        return sorted(words_in(passage) for passage in open_subject(root).passages)

    assert audit() == [("Do", "that."), ("Do", "this.")]
    assert open_for_comparing(root).passages == ()
    write(root, {".claude/skills/this/SKILL.md": "Do more.\n"})
    assert audit() == [("Do", "more."), ("Do", "that.")]
    assert texts == ["Do that.", "Do this.", "Do more."]
