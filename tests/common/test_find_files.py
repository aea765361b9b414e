import logging
import os

import pytest

from coref_components import InputError
from coref_components.common.files import find_files


def find(source):
    return find_files(source, lambda path: path.suffix == ".a", ".a", logging.WARNING)


@pytest.mark.skipif(os.name != "posix", reason="needs symbolic links")
def test_links_are_followed_and_each_file_comes_once(tmp_path, caplog):
    for name in ("top/z.a", "top/notes.b", "top/.hidden/x.a", "elsewhere/y.a"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "top/linked").symlink_to("../elsewhere")
    (tmp_path / "top/loop").symlink_to(".")
    assert find(tmp_path / "top") == [tmp_path / "top/linked/y.a", tmp_path / "top/z.a"]
    assert "skipped 1 other file(s), such as notes.b" in caplog.text
    assert find(tmp_path / "top/*.b") == [tmp_path / "top/notes.b"]
    assert find(tmp_path / "e*/**") == [tmp_path / "elsewhere/y.a"]


def test_finding_nothing_is_an_error(tmp_path):
    with pytest.raises(InputError, match="the folder has no .a file"):
        find(tmp_path)
    with pytest.raises(InputError, match="no such file or folder"):
        find(tmp_path / "*.a")
