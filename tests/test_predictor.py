"""The predictor, as someone who comes from allennlp-models uses it."""

import json

import pytest
from allennlp.common.checks import ConfigurationError
from allennlp.models.archival import load_archive
from allennlp.predictors import Predictor

import coref_components
from tests.api.test_python_interface import TEXT
from tests.support import ROOT, TINY, read_jsonl


@pytest.fixture(scope="module")
def predictor(archive):
    return Predictor.from_path(archive)


def test_text_and_words_give_the_clusters(predictor):
    record = read_jsonl(TINY)[0]
    words = [word for sentence in record["sentences"] for word in sentence]
    text = "Orla mended the kettle. She sold it to her neighbour."
    for output in (predictor.predict(document=text), predictor.predict_tokenized(words)):
        assert (output["document"], output["clusters"]) == (words, record["clusters"])
        assert output["sentences"] == record["sentences"]
    with pytest.raises(coref_components.InputError, match="takes a list of words"):
        predictor.predict_tokenized(text)


def test_coref_resolved_is_the_resolved_text(predictor, archive):
    expected = coref_components.load(archive).predict(TEXT).resolved_text
    assert predictor.coref_resolved(TEXT) == expected != TEXT
    assert predictor.coref_resolved("") == ""


def test_the_internals_can_be_captured_as_json(predictor):
    with predictor.capture_model_internals() as internals:
        output = predictor.predict(TEXT)
    assert output == predictor.predict(TEXT)
    by_class = {own["name"].split("(")[0]: own["output"] for own in internals.values()}
    assert json.loads(json.dumps(by_class)).keys() == by_class.keys()
    tokens, pairs = by_class["TransformerEncoder"], by_class["CoarseToFine"]
    assert len(tokens["vectors"]) == len(tokens["word"]) and len(tokens["vectors"][0]) == 32
    assert len(pairs["prior"]) == len(pairs["antecedents"]) > 0


def test_an_old_config_points_to_the_table(allennlp, archive, tmp_path):
    config = {
        "dataset_reader": {"type": "coref", "max_span_width": 30},
        "model": {"type": "coref", "spans_per_word": 0.4},
        "train_data_path": str(TINY),
        "data_loader": {"batch_size": 1},
        "trainer": {"optimizer": "adam"},
    }
    (tmp_path / "config.json").write_text(json.dumps(config))
    (tmp_path / "vocabulary").mkdir()
    for command in (
        ["train", tmp_path / "config.json", "-s", tmp_path / "run"],
        ["coref-resolve", "--model", tmp_path, TINY],
        ["predict", archive, TINY, "--predictor", "coreference_resolution"],
    ):
        with pytest.raises(SystemExit, match='"From allennlp-models" in docs/importing.md'):
            allennlp(*command)
    with pytest.raises(ConfigurationError, match="name from allennlp-models"):
        load_archive(archive, overrides={"model.type": "coref"})
    assert "\n## From allennlp-models\n" in (ROOT / "docs" / "importing.md").read_text()
