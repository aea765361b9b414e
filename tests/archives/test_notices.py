import json
import tarfile
from types import SimpleNamespace

import pytest

from coref_components.archives.packing import pack
from coref_components.common.paths import shipped_models
from coref_components.storage.notices import add_notice
from coref_components.storage.pretrained import keep_copy


@pytest.mark.parametrize(("mask", "noticed"), [(50264, True), (250001, False)])
def test_a_run_keeps_the_notice_of_roberta_s_tokenizer_and_of_no_other(mask, noticed, tmp_path):
    def save(folder):
        folder.mkdir()
        pieces = {"<s>": 0, "Ġthe": 5, "<mask>": mask}
        (folder / "tokenizer.json").write_text(json.dumps({"model": {"vocab": pieces}}))

    keep_copy(SimpleNamespace(save_pretrained=save), str(tmp_path), "tokenizer")
    assert (tmp_path / "tokenizer/LICENSE.txt").exists() == noticed


def test_xlm_roberta_s_tokenizer_has_the_same_notice(tmp_path):
    pieces = [[{0: "<s>", 70: "▁the", 250001: "<mask>"}.get(n, ""), 0] for n in range(250002)]
    (tmp_path / "tokenizer.json").write_text(json.dumps({"model": {"vocab": pieces}}))
    add_notice(tmp_path)
    assert (tmp_path / "LICENSE.txt").exists()


def test_a_packed_archive_gains_the_notice(tmp_path):
    with tarfile.open(shipped_models()["default"]) as tar:
        tar.extractall(tmp_path / "old", filter="data")
    (tmp_path / "old/tokenizer/LICENSE.txt").unlink(missing_ok=True)
    pack(tmp_path / "new.tar.gz", tmp_path / "old", {}, {"config.json": {}})
    with tarfile.open(tmp_path / "new.tar.gz") as tar:
        assert b"Copyright (c) Facebook" in tar.extractfile("tokenizer/LICENSE.txt").read()
