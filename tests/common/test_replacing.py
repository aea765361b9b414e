import os
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from coref_components import InputError
from coref_components.common.files import replacing, write_text

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files")


def test_an_error_leaves_the_old_file_and_nothing_else(tmp_path):
    (path := tmp_path / "out").write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as scratch:
        scratch.write_text("new")
        raise KeyboardInterrupt
    assert path.read_text() == "old" and os.listdir(tmp_path) == ["out"]


def test_a_folder_replaces_a_folder_whole(tmp_path):
    (folder := tmp_path / "old").mkdir()
    (folder / "stale").touch()
    with replacing(folder) as scratch:
        scratch.mkdir()
        (scratch / "fresh").touch()
    assert os.listdir(folder) == ["fresh"] and os.listdir(tmp_path) == ["old"]


def test_a_file_never_replaces_a_folder(tmp_path):
    (folder := tmp_path / "out").mkdir()
    (folder / "kept").touch()
    with pytest.raises(InputError, match="out: cannot write it"):
        write_text(folder, ["new"])
    assert os.listdir(folder) == ["kept"]


@posix
def test_a_link_and_a_mode_are_kept(tmp_path):
    (real := tmp_path / "real").write_text("old")
    real.chmod(0o600)
    (link := tmp_path / "link").symlink_to("real")
    write_text(link, ["new"])
    assert link.is_symlink() and real.read_text() == "new"
    assert stat.S_IMODE(real.stat().st_mode) == 0o600


@posix
def test_a_pipe_is_written_to(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with ThreadPoolExecutor() as pool:
        received = pool.submit(pipe.read_text)
        write_text(pipe, ["new"])
    assert received.result() == "new" and pipe.is_fifo()


@posix
def test_an_open_descriptor_is_added_to(tmp_path):
    (log := tmp_path / "log").write_text("old ")
    with log.open("a") as file:
        write_text(tmp_path / f"/dev/fd/{file.fileno()}", ["new"])
    assert log.read_text() == "old new"
