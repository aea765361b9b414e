import shutil

import pytest
import torch

from coref_components import InputError
from coref_components.archives.opening import load_predictor
from tests.support import batch_of, random_document, train


def link_scores(archive):
    predictor = load_predictor(str(archive))
    return predictor.model.score(batch_of(predictor, [random_document(0)])).ranking.scores


def test_the_written_archive_scores_the_same_without_the_encoder(encoder, allennlp, tmp_path):
    base = shutil.copytree(encoder, tmp_path / "encoder")
    adapters = {"model.encoder.adapters": {"rank": 2}}
    archive = train("c2f.jsonnet", tmp_path / "run", str(base), adapters, repeats=5)
    expected = link_scores(archive)
    for source, name in [(archive, "a.tar.gz"), (archive.parent, "b.tar.gz")]:
        allennlp("coref-fetch", source, tmp_path / name)
    shutil.rmtree(base)
    for name in ("a.tar.gz", "b.tar.gz"):
        torch.testing.assert_close(link_scores(tmp_path / name), expected)
    with pytest.raises(InputError, match="cannot load the encoder .*allennlp coref-fetch MODEL"):
        load_predictor(str(archive))


def test_a_whole_model_is_copied_and_nothing_is_replaced(archive, allennlp, tmp_path):
    allennlp("coref-fetch", archive, tmp_path / "copy.tar.gz")
    assert (tmp_path / "copy.tar.gz").read_bytes() == archive.read_bytes()
    with pytest.raises(SystemExit, match="copy.tar.gz exists"):
        allennlp("coref-fetch", archive, tmp_path / "copy.tar.gz")
