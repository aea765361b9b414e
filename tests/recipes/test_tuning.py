import pytest
import torch

from coref_components import Document, read_documents
from coref_components.archives.opening import load_predictor
from coref_components.prediction import Link, Prediction
from coref_components.recipes import tuning
from tests.data.parses import spans
from tests.support import TINY, random_document


def test_the_fit_finds_the_line_that_made_the_links():
    generator = torch.Generator().manual_seed(0)
    log_odds = 2 * torch.randn(20_000, generator=generator)
    right = (0.6 * log_odds - 0.4).sigmoid().bernoulli(generator=generator)
    assert tuning.fit_calibration(log_odds.sigmoid(), right) == pytest.approx((0.6, -0.4), abs=0.04)


@pytest.mark.parametrize("right", [[], [1, 1], [0, 0], [0, 1], [1, 0, 1, 0, 0]])
def test_links_with_no_rising_best_line_give_no_calibration(right):
    belief = torch.linspace(0.2, 0.9, len(right))
    assert tuning.fit_calibration(belief, torch.tensor(right).float()) is None


def test_a_link_is_right_if_any_earlier_mate_is():
    document = Document("d", list("abcd"), [0], clusters=spans("0 2 | 1"))
    links = [Link((i, i), max(i - 1, 0), i / 4, False) for i in range(4)]
    belief, right = tuning.judged_links([Prediction.from_links(document, links)])
    assert (belief.tolist(), right.tolist()) == ([0.25, 0.5, 0.75], [0, 1, 0])


def test_remembered_encodings_change_no_prediction(archive):
    documents, predictor = list(read_documents(TINY)), load_predictor(str(archive))
    plain = {own: predictor.predict_documents(documents, own) for own in (0.0, 1e3)}
    assert tuning.by_threshold(predictor, documents, list(plain)) == plain
    assert tuning.conll_f1(plain[0]) > tuning.conll_f1(plain[1e3])


@pytest.mark.parametrize(("words", "sizes"), [(None, [40, 40]), (40, [40]), (55, [40, 15])])
def test_dev_words_takes_a_set_s_opening(words, sizes):
    documents = tuning.opening(map(random_document, range(2)), words)
    assert [len(document.words) for document in documents] == sizes
