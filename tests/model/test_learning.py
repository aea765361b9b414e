"""Losses, metrics, classifiers and learned routers, as a config wires them."""

import json
from dataclasses import replace

import pytest
import torch
from allennlp.common.checks import ConfigurationError

from coref_components import (
    Decoder,
    Encoder,
    ExpertRouter,
    InputError,
    Loss,
    load,
    read_documents,
    write_documents,
)
from coref_components.archives.configs import read_config
from coref_components.archives.opening import load_predictor
from coref_components.testing.sample import with_labels
from coref_components.testing.tiny import tiny_config
from tests.support import CONFIGS, TINY, batch_of, build, dense, random_document, train

MERGER = {"type": "sequential", "hidden_size": 8}


@Loss.register("test_squared_scores")
class SquaredScores(Loss):
    def forward(self, scores):
        return scores.mentions.scores.square().sum()


@ExpertRouter.register("test_sentences")
class SentenceRouter(ExpertRouter):
    """As labels, or as weights that give the label's category the share `sure`."""

    categories = ("apart", "together")

    def __init__(self, sure: float = 0.0):
        super().__init__()
        self.sure = sure

    def forward(self, mentions, pairs):
        sentence = pairs.rows.new_tensor([place.sentence for place in mentions.places])
        labels = (sentence[pairs.rows, None] == sentence[pairs.antecedents]).long()
        one_hot = torch.nn.functional.one_hot(labels, 2).double()
        return self.sure * one_hot + (1 - self.sure) * (1 - one_hot) if self.sure else labels


@Decoder.register("test_last_piece")
class LastPiece(Decoder):
    """A mention's last piece stands for it, and every mention is two pieces wide."""

    def forward(self, mentions, ranking):
        return ranking.links()

    def anchors(self, tokens, spans):
        return spans[:, [1, 1]]

    def spans(self, tokens, anchors):
        return anchors - anchors.new_tensor([1, 0])


@Encoder.register("test_wrapped")
class Wrapped(Encoder):
    def __init__(self, inner: Encoder):
        super().__init__()
        self.inner = inner

    def encode(self, tokens):
        return self.inner.encode(tokens).tanh()

    def get_output_dim(self):
        return self.inner.get_output_dim()


def evaluated(encoder, documents=None, **keys):
    predictor = build(tiny_config(encoder, **keys))
    with torch.no_grad():
        loss = predictor.model(**vars(batch_of(predictor, documents or [random_document(1)])))
    return loss["loss"].item(), predictor.model.get_metrics(reset=True)


def test_the_old_keys_are_shorthand_for_terms(encoder):
    parts = {"router": "lingmess", "merger": MERGER}
    short = evaluated(encoder, task_loss=True, dual_loss=True, mention_loss_weight=2, **parts)
    terms = {"task": {}, "dual": "dual", "mention": {"weight": 2}}
    assert evaluated(encoder, losses=terms, **parts) == short
    loss, metrics = short
    names = ("marginal", "task", "dual", "mention")
    assert loss == pytest.approx(sum(metrics[f"{name}_loss"] for name in names))


def test_a_config_weighs_adds_and_removes_terms(encoder):
    marginal, _ = evaluated(encoder)
    alone, metrics = evaluated(encoder, losses={"marginal": None, "mine": "test_squared_scores"})
    assert "marginal_loss" not in metrics and metrics["mine_loss"] == pytest.approx(alone)
    terms = {"marginal": {"weight": 3}, "mine": {"type": "test_squared_scores", "weight": 0.5}}
    assert evaluated(encoder, losses=terms)[0] == pytest.approx(3 * marginal + alone / 2)
    with pytest.raises(ConfigurationError, match="weight of the loss marginal is not a number"):
        evaluated(encoder, losses={"marginal": {"weight": "high"}})


def test_a_config_chooses_its_metrics(encoder):
    _, usual = evaluated(encoder)
    _, chosen = evaluated(encoder, metrics={"coref": None, "mine": "coref_scores"})
    assert "conll_f1" not in chosen and chosen["mine_conll_f1"] == usual["conll_f1"]


@pytest.mark.parametrize("scorer", ["feedforward", "bilinear"])
def test_a_router_s_weights_mix_the_experts_scores(encoder, scorer):
    def scores(sure):
        router = {"type": "test_sentences", "sure": sure}
        config = tiny_config(encoder, router=router, scorer={"type": scorer, "hidden_size": 8})
        predictor = build(config)
        ranking = predictor.model.double().score(batch_of(predictor, [random_document(2)])).ranking
        return dense(ranking).nan_to_num(neginf=0)

    labelled, opposite = scores(0), scores(1e-30)
    assert not torch.allclose(labelled, opposite)
    torch.testing.assert_close(scores(1), labelled)
    torch.testing.assert_close(scores(0.75), 0.75 * labelled + 0.25 * opposite)


def test_a_router_whose_weights_cannot_learn_warns_in_training(encoder):
    predictor = build(tiny_config(encoder, router="test_sentences"))
    predictor.model.router.gate = torch.nn.Linear(2, 2)
    with pytest.warns(UserWarning, match="SentenceRouter has weights, but returns labels"):
        predictor.model.train()(**vars(batch_of(predictor, [random_document(1)])))


@pytest.mark.parametrize("max_window", [None, 40])
def test_a_part_finds_each_mention_s_words_and_columns_also_in_windows(encoder, max_window):
    predictor = build(tiny_config(encoder, router="test_sentences", max_window=max_window))
    document = with_labels(random_document(3, 90), "number", range(90))
    seen = []
    predictor.model.router.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0]))
    predictor.predict_documents([document])
    assert (len(seen) > 1) == bool(max_window)
    for mentions in seen:
        for words, place in zip(mentions.words, mentions.places, strict=True):
            assert tuple(document.words[number] for number in place.column("number")) == words


def test_a_decoder_s_candidates_may_only_stand_for_mentions(encoder):
    predictor = build(tiny_config(encoder, decoder="test_last_piece", max_span_width=1))
    (document, *_) = read_documents(TINY)
    batch = batch_of(predictor, [document])
    gold = predictor.model.score(batch).gold
    assert torch.equal(gold.clusters(batch.gold[:, [1, 1]]) >= 0, batch.gold[:, 2] >= 0)
    (prediction,) = predictor.predict_documents([document])
    assert {end - start for start, end in (d.span for d in prediction.decisions)} == {1}


def tagged(document):
    capitals = ["upper" if word.istitle() else "lower" for word in document.words]
    spans = [span for cluster in document.clusters for span in cluster]
    widths = {span: "word" if span[0] == span[1] else "phrase" for span in spans}
    return replace(document, columns={"case": capitals}, attributes={"width": widths})


CLASSIFIERS = {
    "case": {"type": "word", "labels": ["upper", "lower"]},
    "width": {"type": "mention", "labels": ["word", "phrase"]},
}


def test_classifiers_learn_beside_coreference_and_come_out_in_results(encoder, tmp_path, allennlp):
    documents = list(map(tagged, read_documents(TINY)))
    write_documents(documents * 80, tmp_path / "tagged.jsonl")
    wrapped = {"type": "test_wrapped", "inner": {"model_name": encoder, "capitalisation": True}}
    overrides = {"model.classifiers": CLASSIFIERS, "model.encoder": wrapped}
    archive = train(
        "c2f.jsonnet", tmp_path / "run", encoder, overrides, train_data=tmp_path / "tagged.jsonl"
    )
    metrics = json.loads((tmp_path / "run" / "metrics.json").read_text())
    assert metrics["training_case_accuracy"] > 0.8 and metrics["training_width_loss"] > 0

    plain = replace(documents[0], columns=None, attributes=None)
    result = load(archive).predict(plain)
    assert result.columns == documents[0].columns
    mentions = [mention for cluster in result.clusters for mention in cluster]
    widths = ["phrase" if " " in mention.text else "word" for mention in mentions]
    assert mentions and [mention.attributes["width"] for mention in mentions] == widths
    assert result.to_json()["entities"][0][0]["width"] == widths[0]

    # Its predictions are a corpus for a student, with all labels.
    labels, singletons = tmp_path / "labels.jsonl", '{"model.predict_singletons": true}'
    allennlp("predict", archive, TINY, "--output-file", labels, "-o", singletons)
    taught = next(read_documents(labels))
    assert taught.columns == documents[0].columns
    assert taught.attribute("width").keys() == {span for own in taught.clusters for span in own}
    speakers = [document.speakers for document in read_documents(labels)]
    assert speakers == [document.speakers for document in documents]
    assert any(len(set(own or ())) > 1 for own in speakers)


def test_a_long_text_gets_one_tag_for_each_word(encoder):
    config = tiny_config(encoder, classifiers=CLASSIFIERS, max_window=None)
    config["dataset_reader"]["segmenter"]["split"] = "slices"  # so that windows cut words
    predictor, document = build(config), random_document(4, 90)
    (whole,) = predictor.predict_documents([document])
    predictor.model.max_window = 24
    (windowed,) = predictor.predict_documents([document])
    assert len(set(whole.columns["case"])) == 2 and windowed.columns == whole.columns


@pytest.mark.parametrize(
    ("columns", "message"),
    [(None, "lacks the column 'case'"), ({"case": ["odd"] * 40}, "'odd' is not among the labels")],
)
def test_training_names_a_label_that_is_missing_unless_it_is_optional(encoder, columns, message):
    def loss(**options):
        predictor = build(tiny_config(encoder, classifiers={"case": CLASSIFIERS["case"] | options}))
        batch = batch_of(predictor, [replace(random_document(1), columns=columns)])
        predictor.model.train()(**vars(batch))
        return predictor.model.get_metrics(reset=True)

    with pytest.raises(InputError, match=message):
        loss()
    assert "case_loss" not in loss(optional=True)


def test_calibration_moves_the_log_odds_of_links_and_changes_no_link(encoder):
    def decisions(**keys):
        predictor = build(tiny_config(encoder, link_threshold=-3, **keys))
        predictor.model.double()
        (prediction,) = predictor.predict_documents([random_document(1)])
        linked = [decision for decision in prediction.decisions if decision.antecedent]
        return prediction.clusters, torch.tensor([d.probability for d in linked]).double()

    (clusters, raw), (same, calibrated) = decisions(), decisions(calibration=[0.5, -1])
    assert clusters and clusters == same
    expected = (0.5 * raw.logit(eps=1e-6) - 1).sigmoid()
    torch.testing.assert_close(calibrated, expected, atol=1e-3, rtol=0)


ZEROS = """# newdoc id = d
# global.Entity = eid-etype-head-other
# sent_id = 1
1 Orla _ _ _ _ 2 _ _ Entity=(e1--1)
2 came _ _ _ _ 0 _ _ _

# sent_id = 2
0.1 #PersPron _ _ _ _ _ _ 1:nsubj Entity=(e1--1)
1 Sang _ _ _ _ 0 _ _ _

"""


def zeros_file(folder):
    lines = [line if line[:2] == "# " else line.replace(" ", "\t") for line in ZEROS.split("\n")]
    (folder / "zeros.conllu").write_text("\n".join(lines))
    return folder / "zeros.conllu"


def test_a_model_learns_zero_mentions_and_writes_them_where_they_stood(encoder, tmp_path, allennlp):
    source, many = zeros_file(tmp_path), tmp_path / "many.conllu"
    many.write_text("".join(source.read_text().replace("id = d", f"id = d{n}") for n in range(90)))
    overrides = {"dataset_reader.empty_nodes": True, "validation_data_path": str(source)}
    archive = train("c2f.jsonnet", tmp_path / "run", encoder, overrides, train_data=many)
    assert json.loads((tmp_path / "run" / "metrics.json").read_text())["validation_conll_f1"] == 1

    written = allennlp("coref-resolve", source, "--model", archive, "--format", "conllu")
    marked = [line.split("\t")[0] for line in written.splitlines() if "Entity=(" in line]
    assert marked == ["1", "0.1"]
    (record,) = load_predictor(str(archive)).load_file(str(source))
    assert record["sentences"][1] == ["#PersPron", "Sang"]


def test_a_study_scores_the_zero_mentions_of_a_system_that_reads_them(encoder, tmp_path, allennlp):
    variables = {"COREF_TRAIN": str(zeros_file(tmp_path)), "COREF_ENCODER": encoder}
    config = read_config(str(CONFIGS / "c2f.jsonnet"), '{"trainer.num_epochs": 1}', **variables)
    config = config.as_dict(quiet=True)
    config["dataset_reader"]["empty_nodes"] = True
    study = {"test_data": variables["COREF_TRAIN"], "systems": [{"name": "a", "config": config}]}
    (tmp_path / "study.json").write_text(json.dumps(study))
    allennlp("coref-study", tmp_path / "study.json", "-s", tmp_path / "study")
    (analysis,) = (tmp_path / "study").rglob("analysis.json")
    first_step, *_ = json.loads(analysis.read_text())["pruning"].values()
    assert first_step["gold"] == 2
