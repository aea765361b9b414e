"""Several corpora in one run: their shares, and what each one teaches."""

from collections import Counter
from copy import deepcopy
from dataclasses import replace

import pytest
import torch
from allennlp.common import Params
from allennlp.common.checks import ConfigurationError
from allennlp.data import DataLoader

from coref_components import Document, InputError, write_documents
from coref_components.data.corpora import Corpus
from coref_components.testing.tiny import tiny_config
from tests.support import build, random_document


@pytest.fixture
def predictor(encoder):
    return build(tiny_config(encoder, mention_loss_weight=1))


@pytest.fixture
def corpus(tmp_path):
    def write(name, documents):
        write_documents(documents, tmp_path / f"{name}.jsonl")
        return str(tmp_path / f"{name}.jsonl")

    return write


def named(prefix, count, words=40):
    return [replace(random_document(i, words), id=f"{prefix}-{i}") for i in range(count)]


def loader_of(predictor, path, **options):
    params = Params({"type": "coref_batches", **deepcopy(options)})
    loader = DataLoader.from_params(params, reader=predictor.reader, data_path=path)
    loader.index_with(predictor.model.vocab)
    return loader


def documents_in(loader):
    return [item.document for batch in loader for item in batch["metadata"]]


def test_a_share_counts_words_and_epochs_go_on_where_the_last_stopped(predictor, corpus):
    others = [
        {"path": corpus("short", named("short", 16, words=10)), "share": 0.25},
        {"path": corpus("twice", named("twice", 1)), "passes": 2},
    ]
    loader = loader_of(predictor, corpus("own", named("own", 4)), corpora=others)
    first, second = documents_in(loader), documents_in(loader)
    words = Counter()
    for document in first:
        words[document.id.split("-")[0]] += len(document.words)
    assert words == {"own": 160, "twice": 80, "short": 80}
    assert len({d.id for d in first + second if d.id.startswith("short")}) == 16


def test_linking_data_path_is_shorthand_for_a_corpus(predictor, corpus):
    own, other = corpus("own", named("own", 2)), corpus("other", named("other", 6))
    entry = {"path": other, "teaches": ["links"], "genre": "linking", "passes": 0.5}
    short = loader_of(predictor, own, linking_data_path=other, linking_share=0.5, shuffle=True)
    assert documents_in(short) == documents_in(
        loader_of(predictor, own, corpora=[entry], shuffle=True)
    )


def test_one_corpus_gives_the_mentions_and_another_the_links(predictor, corpus):
    words = [["Orla", "fed", "her", "goat", "hay"]]
    links = Document.from_sentences("d", words, clusters=[[(0, 0), (2, 2)]])
    types = {"entity_type": {(0, 0): "person", (2, 3): "animal"}}
    mentions = replace(links, clusters=[[(0, 0)], [(2, 3), (4, 4)]], attributes=types)
    entry = {"mentions_path": corpus("mentions", [mentions])}
    (joined,) = documents_in(loader_of(predictor, corpus("links", [links]), corpora=[entry]))
    assert joined.clusters == (((0, 0), (2, 2)), ((2, 3),), ((4, 4),))
    assert joined.attributes == types

    other_words = replace(mentions, words=["Orla", "fed", "her", "goats", "hay"])
    entry = {"mentions_path": corpus("wrong", [other_words])}
    with pytest.raises(InputError, match="wrong.jsonl, document d: word 3 is 'goats'"):
        loader_of(predictor, corpus("links", [links]), corpora=[entry])


def losses(predictor, path, teaches):
    model = predictor.model.eval()
    (batch,) = loader_of(predictor, path, corpora=[{"teaches": teaches}])
    with torch.no_grad():
        model(**batch)
    metrics = model.get_metrics(reset=True)
    return metrics["marginal_loss"], metrics["mention_loss"]


def test_what_a_corpus_does_not_teach_gives_no_loss(predictor, corpus):
    path = corpus("own", named("own", 1))
    marginal, mention = losses(predictor, path, None)
    assert marginal > 0 and mention > 0
    assert losses(predictor, path, ["mentions"]) == (0, mention)
    only_links, no_mention = losses(predictor, path, ["links"])
    assert only_links > 0 and no_mention == 0


def test_anaphors_teach_one_pronoun_s_link_and_nothing_of_the_other_mentions(predictor, corpus):
    words = [["Orla", "and", "Tamsin", "she"]]
    item = Document.from_sentences("d", words, clusters=[[(0, 0)], [(2, 2), (3, 3)]])
    batch = predictor.model.collate(
        [predictor.reader.text_to_instance(replace(item, mentions=[(0, 0), (2, 2), (3, 3)]))]
    )
    ranking = predictor.model.eval().score(batch).ranking
    of_she = ranking.probabilities()[2][ranking.choices()[2] == 1].sum()
    marginal, _ = losses(predictor, corpus("item", [item]), ["anaphors"])
    assert marginal == pytest.approx(-of_she.log().item(), rel=1e-5)
    assert losses(predictor, corpus("item", [item]), ["links"])[0] > marginal


@pytest.mark.parametrize(
    ("corpora", "fault", "message"),
    [
        ([{"teaches": ["xpos"]}], InputError, "to teach 'xpos', but has no such column"),
        ([{"teaches": []}], ConfigurationError, "must teach something"),
        ([{"share": 0.5}], ConfigurationError, "add up to 0.5, and not to 1"),
        ([{"share": 0.5, "passes": 1}], ConfigurationError, "not both"),
        ([{}, {}], ConfigurationError, "only one of the `corpora` may lack a path"),
    ],
)
def test_a_faulty_list_of_corpora_says_why(predictor, corpus, corpora, fault, message):
    with pytest.raises(fault, match=message):
        loader_of(predictor, corpus("own", named("own", 1)), corpora=corpora)


def test_gold_mentions_are_given_on_any_corpus(encoder):
    config = tiny_config(encoder)
    config["dataset_reader"]["gold_mentions"] = True
    predictor, document = build(config), random_document(1)
    (prediction,) = predictor.predict_documents([document])
    gold = sorted(span for cluster in document.clusters for span in cluster)
    assert [decision.span for decision in prediction.decisions] == gold
    with pytest.raises(InputError, match='no "clusters" to take gold mentions from'):
        predictor.predict_documents([replace(document, clusters=None)])


def test_augmentations_are_drawn_in_each_epoch_and_follow_the_seed(predictor, corpus):
    path = corpus("own", named("own", 12))
    options = {"augmentations": [{"type": "lower_case", "probability": 0.5}]}
    loader = loader_of(predictor, path, **options)
    first, second = documents_in(loader), documents_in(loader)
    assert first != second
    assert 0 < sum(" ".join(document.words).islower() for document in first) < 12
    assert documents_in(loader_of(predictor, path, **options)) == first


def test_a_corpus_with_a_batch_size_is_batched_apart_and_its_steps_are_mixed_in(predictor, corpus):
    others = [{"path": corpus("short", named("short", 20, words=10)), "batch_size": 3}]
    loader = loader_of(predictor, corpus("own", named("own", 9)), corpora=others, shuffle=True)
    steps = [[item.document.id.split("-")[0] for item in batch["metadata"]] for batch in loader]
    assert sorted(steps) == [["own"]] * 9 + [["short"] * 2] + [["short"] * 3] * 6
    assert steps != sorted(steps, key=lambda step: step[0])


def test_sentence_runs_hold_every_word_once_and_move_between_epochs(predictor, corpus):
    (document,) = named("own", 1, words=300)
    loader = loader_of(predictor, corpus("own", [document]), corpora=[{"excerpt_sentences": 3}])
    first, second = documents_in(loader), documents_in(loader)
    assert [sentence for run in first for sentence in run.sentences] == document.sentences
    assert {len(run.sentences) for run in first} == {1, 2, 3}
    assert [run.words for run in first] != [run.words for run in second]


def test_one_string_is_one_name(predictor, corpus):
    news, story = (replace(own, genre=own.id) for own in named("genre", 2))
    options = {"corpora": [{"skip_genres": news.genre, "teaches": "links"}]}
    loader = loader_of(predictor, corpus("a", [news, story]), **options)
    assert [document.id for document in documents_in(loader)] == [story.id]
    with pytest.raises(InputError, match="skip_genres must be a string or a list of strings"):
        Corpus(skip_genres=3)


def test_the_loader_takes_one_genre_to_skip(predictor, corpus):
    news, story = (replace(own, genre=own.id) for own in named("genre", 2))
    loader = loader_of(predictor, corpus("a", [news, story]), skip_genres=news.genre)
    assert [document.id for document in documents_in(loader)] == [story.id]


def test_part_words_cuts_long_documents_at_sentence_ends_and_loses_no_word():
    long, short = random_document(0, words=200), random_document(1, words=60)
    *parts, whole = Corpus(part_words=50).read(lambda _: [long, short], "path")
    assert whole == short and len(parts) == 4
    assert [own for part in parts for own in part.sentences] == long.sentences
