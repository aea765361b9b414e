import logging

import pytest
from allennlp.common import Params
from allennlp.data import DataLoader, DatasetReader, Vocabulary

from coref_components import InputError, write_documents
from coref_components.data.loader import CorefLoader, fill_batches
from coref_components.testing.tiny import tiny_config
from tests.support import TINY, random_document, write_jsonl

DOCUMENTS = [random_document(seed, 120) for seed in range(6)]


@pytest.fixture
def reader(encoder):
    config = tiny_config(encoder)["dataset_reader"] | {"segmenter": {"max_length": 64}}
    return DatasetReader.from_params(Params(config))


@pytest.fixture
def load(reader, tmp_path):
    def build(**options):
        write_documents(DOCUMENTS, tmp_path / "corpus.jsonl")
        loader = CorefLoader(reader, str(tmp_path / "corpus.jsonl"), **options)
        loader.index_with(Vocabulary.from_instances(loader.iter_instances()))
        return loader

    return build


def epoch(loader):
    return [item.document for batch in loader for item in batch["metadata"]]


def test_instances_have_speakers_and_genre_under_allennlps_own_loader(reader):
    loader = DataLoader.from_params(Params({"batch_size": 3}), reader=reader, data_path=str(TINY))
    vocab = Vocabulary.from_instances(loader.iter_instances())
    loader.index_with(vocab)
    (batch,) = loader
    genres = [vocab.get_token_from_index(index, "genres") for index in batch["genre"].tolist()]
    assert genres == ["story", "conversation", "news"]
    assert batch["speaker"][14:27].tolist() == [0, *[1] * 5, *[2] * 6, 0]
    assert batch["gold"][5, :2].tolist() == [15, 15]  # the second document's "I"


def test_moving_excerpts_cover_every_word_and_follow_from_the_seed(load):
    loader = load(excerpt_segments=2)
    length, first, second = len(loader), epoch(loader), epoch(loader)
    assert length == len(first) and first != second
    for excerpts in (first, second):
        assert [w for d in excerpts for w in d.words] == [w for d in DOCUMENTS for w in d.words]
    again = load(excerpt_segments=2)
    assert [epoch(again), epoch(again)] == [first, second]


def test_one_excerpt_is_drawn_once_and_the_loss_is_logged(load, caplog):
    with caplog.at_level(logging.INFO):
        loader = load(excerpt_segments=2, excerpts="one")
    first = epoch(loader)
    assert first == epoch(loader) and len(first) == 6
    unused = 720 - sum(len(document.words) for document in first)
    assert f"6 of 6 documents are cut to excerpts of 2 segments; {unused} words" in caplog.text


def test_dropout_hides_some_genres_and_speakers(load):
    excerpts = epoch(load(excerpt_segments=1, genre_dropout=1, speaker_dropout=0.5))
    assert {excerpt.genre for excerpt in excerpts} == {None}
    assert 0.3 < sum(excerpt.speakers is None for excerpt in excerpts) / len(excerpts) < 0.7


def test_batches_keep_both_limits():
    lengths = [3, 3, 9, 1, 1, 1, 1]
    assert fill_batches(range(7), lengths.__getitem__, 6, 3) == [[0, 1], [2], [3, 4, 5], [6]]


def test_unannotated_documents_are_refused(reader, tmp_path):
    path = write_jsonl(tmp_path / "raw.jsonl", [{"doc_key": "raw", "sentences": [["a"]]}])
    with pytest.raises(InputError, match="raw.jsonl, document raw"):
        CorefLoader(reader, str(path))


def epoch_documents(loader):
    return [segmentation.document for batch in loader for segmentation in batch["metadata"]]


def test_skipped_genres_are_left_out(load):
    kept = [document.id for document in DOCUMENTS if document.genre != "news"]
    assert 0 < len(kept) < len(DOCUMENTS)
    assert [document.id for document in epoch_documents(load(skip_genres=["news"]))] == kept


def test_a_linking_corpus_is_shared_out_over_the_epochs_with_its_mentions_given(load):
    loader = load(linking_data_path=str(TINY), linking_share=1 / 3)
    extra = [epoch_documents(loader)[len(DOCUMENTS) :] for _ in range(3)]
    assert sorted(document.id for (document,) in extra) == ["ferry", "goat", "kettle"]
    for (document,) in extra:
        assert document.genre == "linking"
        assert set(document.mentions) == {span for spans in document.clusters for span in spans}
