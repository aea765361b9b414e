"""Each recipe of training_config/recipes/, in miniature."""

import json
import shutil
import tarfile
from pathlib import Path

import pytest
import torch

import coref_components
from coref_components.archives.opening import read_archived_config
from coref_components.downloads.multilingual import CORPORA
from coref_components.recipes.recipe import read_recipe
from coref_components.recipes.records import read_record
from coref_components.storage.weights import read_archive_weights
from tests.formats.test_other_languages import CONLL
from tests.formats.test_zeros import CONLLU
from tests.support import CONFIGS, FIXTURES, TINY


def stored_types(archive):
    with tarfile.open(archive) as tar:
        return {own.dtype for own in torch.load(tar.extractfile("weights.th")).values()}


@pytest.mark.parametrize("name", ["default", "fast", "large"])
def test_from_the_corpora_to_a_model(name, recipe, archive, server, corpora):
    trainings = ["mixed", "annealed"] + ([] if name == "fast" else ["reannealed"])
    small = {f"steps.{step}.train.trainer.num_epochs": 1 for step in trainings}
    small |= {
        f"steps.{step}.train.model.encoder.{key}": value
        for step in trainings
        for key, value in {"frozen_layers": 0, "layers": 1}.items()
    }
    teachers = {"default": [archive, FIXTURES / "format_1_c2f.tar.gz"], "fast": [archive]}
    teacher = [word for own in teachers.get(name, ()) for word in ("--teacher", own)]
    assert "out/model.tar.gz" in recipe(name, "-o", json.dumps(small), *teacher)

    made = {path.name.removesuffix(".tar.gz") for path in Path("out").glob("[!.]*")}
    others = {"default": {"labels"}, "fast": {"labels", "mean"}, "large": set()}
    assert made == {*trainings, "model", *others[name]}
    assert stored_types("out/mixed.tar.gz") == {torch.float16} and not server.requests
    before, last = (read_archive_weights(f"out/{step}.tar.gz") for step in trainings[-2:])
    assert any(not before[key].equal(last[key]) for key in before)
    if "mean" in made:
        for key, weight in read_archive_weights("out/mean.tar.gz").items():
            assert weight.equal(((before[key] + last[key]) / 2).half().float())

    config, record = read_archived_config("out/model.tar.gz"), read_record(Path("out/model.tar.gz"))
    scores = {float(threshold): f1 for threshold, f1 in record["dev_conll_f1"].items()}
    assert scores[config["model"]["link_threshold"]] == max(scores.values())
    assert config["train_data_path"] == "corpora/ontogum/train"
    assert "compile" not in config["model"]["encoder"]  # or fine-tuning would need a compiler
    assert str(corpora) not in json.dumps([config, record])
    document = coref_components.load("out/model.tar.gz").predict("Orla said she left.").document
    assert set(document.columns) == {"xpos", "deprel", "number"}
    if name == "default":  # a student with adapters and classifiers, as the shipped ones have
        options = ["--teacher", archive, "--student", "out/model.tar.gz", "--dev", TINY]
        recipe("distil", "--text", corpora / "plain-text", *options, "-s", "own")
        shutil.rmtree("out")
        distilled = coref_components.load("own/model.tar.gz").predict("Orla left.").document
        assert set(distilled.columns) == set(document.columns)


def test_the_multilingual_recipe_fetches_what_it_lacks_and_predicts_zeros(
    recipe, archive, corpora, server
):
    shutil.copytree(corpora, "own")
    for name in ("no-narc", "es-ancora", "de-gerdracor", "fr-litbank"):
        (folder := Path("own/multilingual", name)).mkdir(parents=True)
        for split in ("train", "dev"):
            (folder / f"{split}.conllu").write_text(CONLLU.replace("(e2--2", "(e2-object-2"))
    server.files = {f"/{own.remote}": CONLL.encode() for own in CORPORA["nl-openboek"].files()}
    small = {"trainer.num_epochs": 1, "model.encoder.frozen_layers": 0}
    trainings = ("annotated", "longer", "taught")
    overrides = {f"steps.{step}.train.{key}": small[key] for step in trainings for key in small}
    options = ["--corpora", Path("own").resolve(), "--teacher", archive]
    recipe("multilingual", *options, "-o", json.dumps(overrides))

    assert "the step labels" in read_record(Path("out/taught.tar.gz"))["inputs"]
    assert len(server.requests) == len(server.files)
    assert len(read_record(Path("out/model.tar.gz"))["dev_conll_f1"]) == 6
    links_all = {"model.link_threshold": -1e3, "model.antecedent_pruner.min_score": None}
    model = coref_components.load("out/model.tar.gz", language="es", overrides=links_all)
    result = model.predict("Ana dijo que hoy vende la barca.")
    assert result.language == "xx" and set(result.columns) == {"upos"} and result.clusters
    assert set(result.document.attributes.get("zero", {}).values()) <= {"nsubj"}


@pytest.mark.parametrize("name", ["default", "fast", "large"])
def test_each_teaches_what_the_plan_says(name):
    path = str(CONFIGS / "recipes" / f"{name}.jsonnet")
    steps = read_recipe(path, COREF_CORPORA="corpora", COREF_TEACHERS="[]", COREF_TEXT="")
    for config in (steps[step].options for step in ("mixed", "annealed")):
        loader = config["data_loader"]
        assert loader["corpora"][0]["mend_chains"] and loader["corpora"][0]["derive_syntax"]
        assert loader["augmentations"][0]["type"] == "pronouns_for_repeats"
        assert config["trainer"]["moving_average"] and len(loader["corpora"]) > 2
        assert name == "fast" or len(config["model"]["encoder"]["revision"]) == 40
    for step, has_other_conventions in (("mixed", True), ("annealed", False)):
        genres = {own.get("genre") for own in steps[step].options["data_loader"]["corpora"]}
        assert ("tne" in genres) == ("litbank" in genres) == has_other_conventions
    assert len(steps["mixed"].options["data_loader"]["corpora"]) > 3
    if name != "large":
        mixed = steps["mixed"].options
        (labels,) = (
            c for c in mixed["data_loader"]["corpora"] if c.get("path") == {"step": "labels"}
        )
        assert labels["passes"] * mixed["trainer"]["num_epochs"] >= 1


def test_a_student_learns_its_teacher_s_links_from_text_files(recipe, archive):
    Path("texts").mkdir()
    text = "Orla mended the kettle. She sold it to her neighbour."
    Path("texts/a.txt").write_text(text)
    Path("texts/b.txt").write_text("Rain fell.\r\nThey cheered.", encoding="utf-16")
    recipe("distil", "--text", "texts", "--teacher", archive, "--student", archive)
    teacher, student = (coref_components.load(own) for own in (archive, "out/model.tar.gz"))
    assert student.predict(text).char_clusters == teacher.predict(text).char_clusters != []
    assert read_record(Path("out/labels"))["passages"] == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["medium"], "medium is no recipe: give default, distil, fast, large, multilingual"),
        (["large", "--text", TINY], "no use for --text"),
        (["fast", "--until", "last"], "no step 'last', only labels, mixed"),
        (["distil", "--text", TINY], "give --student"),
        ([CONFIGS / "c2f.jsonnet"], "a training config goes to `train`"),
        (["fast", "--text", "absent"], "step labels: absent: no such file"),
    ],
)
def test_a_slip_is_named_before_any_work(arguments, message, recipe):
    with pytest.raises(SystemExit, match=message):
        recipe(*arguments)
    assert not list(Path("out").glob("[!.]*"))
