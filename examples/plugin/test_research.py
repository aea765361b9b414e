"""Entity memory, soft distillation and an ensemble, on tiny encoders."""

import json
from dataclasses import replace
from pathlib import Path

import coref_example_plugin
import pytest
from allennlp.models import load_archive
from coref_example_plugin.ensemble import predict_together
from test_learning import train

from coref_components import Document, Loss, load
from coref_components.testing import check_component
from coref_components.testing.sample import sample_documents

DOCUMENTS = sample_documents()
STORY = DOCUMENTS[0]
BY_HEART = {
    "trainer.num_epochs": 1,
    "data_loader.corpora": [{"passes": 80}],
    "data_loader.batch_size": 3,
    "model.extractor.score_bias": 0,
    "trainer.optimizer.lr": 1.5e-2,
    "trainer.optimizer.encoder_lr": 1.5e-2,
    "model.extractor.hidden_size": 32,
    "model.extractor.output_size": 32,
    "model.max_span_width": 5,
}


@pytest.fixture(scope="module")
def teacher(tmp_path_factory):
    folder = tmp_path_factory.mktemp("teacher")
    train("../../training_config/c2f.jsonnet", folder, **BY_HEART)
    return str(folder / "run")


@pytest.fixture(scope="module")
def student(teacher, tmp_path_factory):
    folder = tmp_path_factory.mktemp("student")
    losses = {"model.losses.marginal": None, "model.losses.soft_distillation.teacher": teacher}
    train("distillation.jsonnet", folder, **BY_HEART, **losses)
    return str(folder / "run")


@pytest.mark.parametrize("name", ["entity_memory", "distillation", "ensemble"])
def test_each_is_short_and_uses_only_public_names(name):
    source = Path(coref_example_plugin.__file__).with_name(f"{name}.py").read_text()
    assert len(source.splitlines()) < 50 and "coref_components." not in source


def test_the_memory_learns_to_link_alone(tmp_path):
    model, metrics = train("memory.jsonnet", tmp_path, **BY_HEART | {"data_loader.batch_size": 1})
    assert model.antecedent_pruner is model.scorer is None
    assert metrics["best_validation_conll_f1"] > 0.7
    memory = load(tmp_path / "run")
    links = [own for cluster in memory.predict(STORY).clusters for own in cluster[1:]]
    assert links and all(0.1 < own.probability <= 1 for own in links)
    assert memory.predict(STORY, threshold=1 - 1e-15).clusters == []

    overrides = {"model.max_window": 64, "model.join_names": False}
    windowed = load(
        tmp_path / "run", overrides=overrides | {"dataset_reader.segmenter.max_length": 64}
    )
    long = Document.from_sentences("long", STORY.sentences * 6)
    (everything,) = windowed.predict(long, threshold=1e-300).document.clusters
    assert everything[-1][0] - everything[0][0] > 128

    archive = load_archive(tmp_path / "run")
    scores = archive.model.score(
        archive.model.collate([archive.dataset_reader.text_to_instance(STORY)])
    )
    settled = replace(scores.mentions, settled=(0, 1, 0, 1))
    links, _ = archive.model.decoder.links_with_probabilities(settled, scores.ranking, 1e4)
    assert links.tolist() == [0, 1, 0, 1, *range(4, len(links))]


def test_the_student_learns_its_links_from_the_teacher_alone(student):
    metrics = json.loads(Path(student, "metrics.json").read_text())
    assert "training_marginal_loss" not in metrics and metrics["best_validation_conll_f1"] > 0.7


def test_the_student_predicts_without_the_plugin(student, monkeypatch):
    expected = load(student).predict(STORY)
    monkeypatch.delitem(Loss._registry[Loss], "soft_distillation")
    assert expected.clusters and load(student).predict(STORY) == expected


def test_a_teacher_has_nothing_to_learn_from_itself(teacher, student):
    def divergence(run):
        losses = {"soft_distillation": {"teacher": teacher, "temperature": 2}}
        archive = load_archive(run, overrides={"model.losses": losses})
        archive.model.forward_on_instances(
            list(map(archive.dataset_reader.text_to_instance, DOCUMENTS))
        )
        return archive.model.get_metrics(reset=True)["soft_distillation_loss"]

    assert abs(divergence(teacher)) < 1e-4 < divergence(student)


def test_the_distillation_loss_conforms(teacher):
    check_component(Loss, {"type": "soft_distillation", "teacher": teacher, "temperature": 2})


def test_the_ensemble_takes_the_spans_of_both_models_and_the_mean_belief(teacher, student):
    whole, other = load(teacher), load(student)
    expected = whole.predict(STORY).document.clusters
    assert expected and predict_together([whole, whole], STORY).clusters == expected
    # By itself, a model that keeps one span has nothing to link.
    narrow = load(student, overrides={"model.mention_pruner.max_spans": 1})
    assert predict_together([narrow], STORY).clusters == ()
    together = predict_together([narrow, whole], STORY).clusters
    assert together and together == predict_together([whole, narrow], STORY).clusters
    spans = sorted({*whole.scores(STORY).spans, *narrow.scores(STORY).spans})
    total = sum(own.scores(STORY, spans).distributions() for own in (whole, other))
    entity = {span: cluster for cluster in together for span in cluster}
    for span, link in zip(spans, total.argmax(dim=1).tolist(), strict=True):
        assert spans[link] in entity.get(span, [span])
