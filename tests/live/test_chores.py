from archivist.live.chores import Chores
from tests.server import eventually


def test_work_goes_on_after_a_job_has_failed(caplog):
    done = []
    chores = Chores("dividing", lambda jobs: done.extend(6 // job for job in jobs))
    chores.add({"key": 0})
    eventually(lambda: "dividing failed" in caplog.text)
    chores.add({"key": 2})
    assert eventually(lambda: done) == [3]
