import shutil
from pathlib import Path

from archivist.features.team.remotes import records

RELEASED = Path(__file__).parents[3] / "fixtures/0.1/home/clones/9c47d1f03fd4"


def test_the_released_files_open_and_are_saved_again_whole(tmp_path):
    folder = shutil.copytree(RELEASED, tmp_path / "clone")
    remote, progress = records.load_remote(folder), records.load_progress(folder)
    assert (remote.root, len(progress.fates), progress.has_new_default) == (folder / "site", 1, False)
    records.save_remote(remote)
    records.save_progress(folder, progress)
    assert (records.load_remote(folder), records.load_progress(folder)) == (remote, progress)
