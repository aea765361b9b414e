"""Maverick and the word-level model: their formulas, and every way of running a model."""

import random
from dataclasses import replace

import pytest
import torch

from coref_components import Document, read_documents
from coref_components.analysis.model_analysis import analyze
from coref_components.api.streaming import Stream
from coref_components.archives.opening import load_predictor
from coref_components.modules.decoders import span_predictor
from tests.model.test_reference import LATER_SYSTEMS, gradients, small
from tests.model.test_systems import fixture_f1
from tests.reference.maverick import PlainMaverick
from tests.reference.word_level import PlainWordLevel
from tests.support import TINY, batch_of, build, dense, random_document, train

PLAIN = {"maverick": PlainMaverick, "word_level": PlainWordLevel}
MIX = {
    "router": {"type": "lingmess"},
    "refiner": {"type": "attended_antecedent"},
    "merger": {"type": "sequential", "hidden_size": 8},
}
VARIANTS = [
    *((name, changes) for name in LATER_SYSTEMS for changes in ({}, MIX)),
    ("maverick", {"extractor": {"product": False, "feature_size": None}}),
    ("word_level", {"decoder": {"max_distance": 1}}),
]
each_system = pytest.mark.parametrize("name", LATER_SYSTEMS)


def parsed_document(seed, words=40):
    """Each sentence has a random tree."""
    document, rng, parents = random_document(seed, words), random.Random(seed), {}
    for start, stop in document.sentence_bounds:
        order = rng.sample(range(start, stop), stop - start)
        parents |= {word: rng.choice(order[:i] or [-1]) for i, word in enumerate(order)}
    columns = {
        "head": [parents[word] for word in range(words)],
        "upos": ["CCONJ" if word in ("and", "of") else "X" for word in document.words],
    }
    return replace(document, columns=columns)


def system(name, encoder, changes=None):
    """A random model that keeps some spans and links some, and its config."""
    config = small(f"{name}.jsonnet", encoder, changes)
    config["model"]["max_span_width"] = 512
    predictor = build(config)
    model = predictor.model.double().requires_grad_()
    batch = batch_of(predictor, [parsed_document(0)])
    with torch.no_grad():
        if name == "maverick":
            extractor, tokens = model.extractor, model.score(batch).tokens
            starts = extractor.start_score(tokens.vectors)
            extractor.start_score.output.bias -= starts.quantile(0.4) + 1e-3
            found = tokens.valid & (extractor.start_score(tokens.vectors) > 0)[:, None]
            ends = extractor.score_band(tokens)[found]
            extractor.end_score.output.bias -= ends.quantile(0.7) + 1e-3
        else:
            best = model.score(batch).before_hoi.scores.amax(dim=1)
            model.antecedent_pruner.distance_score.bias -= best[1:].quantile(0.4) + 1e-3
    return predictor, config["model"]


def without_dropout(model):
    for module in model.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0.0
    return model


@pytest.mark.parametrize("training", [False, True])
@pytest.mark.parametrize(("name", "changes"), VARIANTS)
def test_scores_loss_and_gradients(name, changes, training, encoder, monkeypatch):
    monkeypatch.setattr(span_predictor, "_HEADS_PER_CHUNK", 7)
    predictor, config = system(name, encoder, changes)
    model = without_dropout(predictor.model).train(training)
    batch = batch_of(predictor, [parsed_document(0)])

    expected = PLAIN[name](model, config)(batch, training)
    scores, loss = model.score(batch, for_loss=True), model(**vars(batch))["loss"]
    with torch.no_grad():
        without_gradients = model.score(batch, for_loss=True)

    assert len(expected.spans) > 10 and (expected.scores.amax(dim=1) > 0).any()
    for found in (scores, without_gradients):
        assert list(map(tuple, found.mentions.spans.tolist())) == expected.spans
        torch.testing.assert_close(dense(found.ranking), expected.scores, atol=1e-9, rtol=0)
    torch.testing.assert_close(loss, expected.loss, atol=1e-8, rtol=0)
    found = gradients(model, loss)
    torch.testing.assert_close(found, gradients(model, expected.loss), atol=1e-8, rtol=1e-9)
    for part in ("extractor", "scorer", *changes.keys() - {"router"}):
        assert any(own.any() for key, own in found.items() if key.startswith(part)), part


def test_each_word_gets_the_plain_formula_s_span(encoder):
    predictor, config = system("word_level", encoder)
    model, batch = predictor.model, batch_of(predictor, [parsed_document(1)])
    plain = PlainWordLevel(model, config)
    plain(batch)
    scores = model.score(batch)
    spans = model.decoder.spans(scores.tokens, scores.mentions.spans)
    assert batch.metadata[0].to_words(spans.numpy()) == plain.predicted_spans
    assert any(first < word < last for word, (first, last) in enumerate(plain.predicted_spans))


def test_mentions_that_share_a_head_are_counted(encoder):
    predictor, _ = system("word_level", encoder)
    clusters = [[(0, 1), (4, 4)], [(0, 3), (5, 5)]]
    words = ["the", "goat", "of", "Orla", "it", "she"]
    predictor.model(**vars(batch_of(predictor, [Document("d", words, [0], clusters=clusters)])))
    assert predictor.model.get_metrics(reset=True)["distinct_heads"] == 0.75


@each_system
def test_a_batch_is_its_documents(name, encoder):
    predictor, _ = system(name, encoder)
    model = predictor.model
    documents = [parsed_document(seed, words) for seed, words in enumerate([30, 1, 55, 8])]
    documents.insert(1, Document("empty", (), (), clusters=()))
    documents.insert(3, replace(documents[0], mentions=[(0, 3), (2, 2), (9, 20)]))
    with torch.no_grad():
        together = model(**vars(batch_of(predictor, documents)))
        alone = [model(**vars(batch_of(predictor, [document]))) for document in documents]
    clusters = [prediction.clusters for prediction in together["predictions"]]
    assert any(clusters) and clusters == [own["predictions"][0].clusters for own in alone]
    torch.testing.assert_close(together["loss"], sum(own["loss"] for own in alone) / len(alone))


@each_system
def test_given_mentions_are_linked_as_they_stand_and_teach_only_links(name, encoder):
    predictor, _ = system(name, encoder)
    document = parsed_document(2)
    spans = sorted(span for cluster in document.clusters for span in cluster)
    document = replace(document, mentions=spans)
    (prediction,) = predictor.predict_documents([document], threshold=-1e3)
    assert prediction.clusters == (tuple(spans),)

    predictor.model(**vars(batch_of(predictor, [document])))
    losses = {k: v for k, v in predictor.model.get_metrics(True).items() if k.endswith("_loss")}
    taught = {key.removesuffix("_loss") for key, value in losses.items() if value}
    assert taught - {"marginal"} == {"pairwise"} and len(losses) == 3


@each_system
def test_windows_that_evict_nothing_give_the_whole_document_s_result(name, encoder):
    predictor, _ = system(name, encoder)
    model, document = predictor.model, parsed_document(0)
    batch = batch_of(predictor, [document])
    (whole,) = predictor.predict_documents([document])
    model.max_window, model.join_names = 32, False
    assert len(batch.metadata[0].window_bounds(model.max_window)) > 1
    output = model(**vars(batch))
    assert whole.clusters and output["predictions"][0].clusters == whole.clusters
    assert output["loss"].isfinite()


@each_system
def test_it_learns_with_no_parse_survives_saving_and_streams(name, encoder, tmp_path):
    archive = train(f"{name}.jsonnet", tmp_path / "run", encoder)
    assert fixture_f1(archive) > 0.95

    stream = Stream(load_predictor(str(archive)), context_turns=2, threshold=None, language="en")
    for sentence in next(read_documents(TINY)).sentences:
        stream.add(" ".join(sentence))
    entities = [[mention.text for mention in entity] for entity in stream.entities]
    assert entities == [["Orla", "She", "her"], ["the kettle", "it"]]


def test_the_analysis_counts_a_kept_head_as_its_mention(encoder):
    predictor, _ = system("word_level", encoder)
    document = replace(parsed_document(0), clusters=[[(0, 1), (9, 9)]])
    result, _ = analyze(predictor, [document])
    assert {step["recall"] for step in list(result["pruning"].values())[:3]} == {1}
