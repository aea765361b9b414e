import pytest
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoTokenizer

from coref_components import Document
from coref_components.data.pieces import PieceTokenizer
from coref_components.data.segmenter import Segmenter
from tests.support import random_document


@pytest.fixture(scope="module")
def tokenizer(encoder):
    return AutoTokenizer.from_pretrained(encoder)


def segment(tokenizer, sentences, speakers=None, **options):
    document = Document.from_sentences("d", [s.split() for s in sentences], speakers=speakers)
    result = Segmenter(PieceTokenizer(tokenizer), **options)(document)
    return result, " ".join(tokenizer.convert_ids_to_tokens(result.pieces.tolist()))


def test_segments_end_at_sentences_or_else_at_words(tokenizer):
    result, pieces = segment(tokenizer, ["Orla /.", "She sold it to ox", "Rain"], max_length=7)
    assert pieces == "[CLS] orla . [SEP] [CLS] she sold it to [SEP] [CLS] o ##x rain [SEP]"
    assert result.segment_lengths == (4, 6, 5)
    assert result.word.tolist() == [-1, 0, 1, -1, -1, 2, 3, 4, 5, -1, -1, 6, 6, 7, -1]
    assert result.reach.tolist() == [-1, 1, 0, -1, -1, 7, 6, 5, 4, -1, -1, 1, -1, 0, -1]
    assert result.can_end.nonzero()[0].tolist() == [1, 2, 5, 6, 7, 8, 12, 13]


def test_special_pieces_join_the_next_sentence_and_have_their_own_speaker(tokenizer):
    result, _ = segment(
        tokenizer, ["Orla .", "Rain"], list("AAB"), max_length=4, boundaries="piece"
    )
    assert result.reach.tolist() == [2, 1, 0, 2, 1, 0, 0]
    assert result.speaker.tolist() == [0, 1, 1, 0, 0, 2, 0]


def test_slices_with_speaker_markers(tokenizer):
    options = {
        "split": "slices",
        "speaker_markers": True,
        "cross_sentences": True,
        "max_length": 10,
    }
    result, pieces = segment(tokenizer, ["I fed", "it"], list("AAB"), **options)
    assert pieces == "[CLS] # # # # # a # # # i fed # # # # # b # # # it [SEP]"
    assert result.segment_lengths == (10, 10, 3)
    assert result.to_pieces([(0, 2)]).tolist() == [[10, 21]]
    assert segment(tokenizer, ["I fed"], **options)[1] == "[CLS] i fed [SEP]"


def test_odd_words(tokenizer, caplog):
    assert segment(tokenizer, ["\u200b it"])[1] == "[CLS] [UNK] it [SEP]"
    assert segment(tokenizer, ["[SEP]"])[1] == "[CLS] [ s ##e ##p ] [SEP]"
    assert segment(tokenizer, ["it qqqqqq"], max_length=4)[1] == "[CLS] it [SEP] [CLS] q ##q [SEP]"
    assert "only the start of word(s) [1]" in caplog.text


@given(
    seed=st.integers(0, 999), length=st.integers(4, 60), markers=st.booleans(), slices=st.booleans()
)
def test_every_word_maps_to_pieces_and_back(tokenizer, seed, length, markers, slices):
    document = random_document(seed)
    split = "slices" if slices else "sentences"
    result = Segmenter(
        PieceTokenizer(tokenizer), split=split, max_length=length, speaker_markers=markers
    )(document)
    spans = [(index, index) for index in range(len(document.words))]
    assert result.to_words(result.to_pieces(spans)) == spans
    assert max(result.segment_lengths) <= length and sum(result.segment_lengths) == len(result)


@pytest.mark.hub
@pytest.mark.parametrize(
    "name",
    [
        "distilbert/distilroberta-base",
        "answerdotai/ModernBERT-base",
        "FacebookAI/xlm-roberta-base",
        "google-bert/bert-base-cased",
    ],
)
def test_words_get_the_pieces_of_running_text(name):
    tokenizer = AutoTokenizer.from_pretrained(name)
    assert (
        segment(tokenizer, ["Alice saw him"])[0].pieces.tolist()
        == tokenizer(" Alice saw him").input_ids
    )
