import json

import pytest
import spacy

import coref_components
from coref_components import Resolver, write_documents
from tests.api.test_default_model import checked_examples
from tests.formats.test_write_back import validator_errors

pytestmark = pytest.mark.hub

SPANISH = "Marta Ruiz abrió una tienda en Sevilla. Dijo que su hermano trabaja en ella."
PRONOUNS = {
    "no": ("Kari kjøpte en ny sykkel i går. Hun syklet til byen.", "Hun [Kari]"),
    "nn": ("Kari kjøpte ein ny sykkel i går. Ho sykla til byen.", "Ho [Kari]"),
    "nl": ("Pieter kocht gisteren een fiets. Hij reed naar de stad.", "Hij [Pieter]"),
    "de": ("Anna kaufte gestern ein Fahrrad. Dann fuhr sie in die Stadt.", "sie [Anna]"),
    "fr": ("Pierre acheta un vélo hier. Puis il partit pour la ville.", "il [Pierre]"),
    "sv": ("Karin köpte en ny cykel i går. Hon cyklade till staden.", "Hon [Karin]"),
    "en": ("Sarah bought a bicycle yesterday. She rode to town.", ". Sarah rode"),
}


@pytest.fixture(scope="module")
def spanish():
    return coref_components.load("multilingual", language="es")


def test_each_language_is_resolved_also_one_that_it_has_not_seen(spanish, caplog):
    for language, (text, expected) in PRONOUNS.items():
        assert expected in Resolver(spanish._predictor, language, True).predict(text).resolved_text
    assert [own.message[-21:] for own in caplog.records] == ["less accurate in 'sv'"]


def test_a_dropped_subject_in_raw_text_becomes_a_valid_empty_node(spanish, tmp_path):
    result = spanish.predict(SPANISH)
    marta = result.entities[0]
    assert (marta.name, marta.type) == ("Marta Ruiz", "person")
    assert [own.attributes.get("zero") for own in marta.mentions[:2]] == [None, "nsubj"]
    assert "Dijo [Marta Ruiz] que" in result.resolved_text
    write_documents([result.document], path := tmp_path / "a.conllu")
    assert "\n0.1\t" in path.read_text() and validator_errors(path) == set()


def test_every_interface_takes_the_language(spanish, allennlp, tmp_path, monkeypatch):
    monkeypatch.setattr(
        "coref_components.api.resolver.load_predictor", lambda *_: spanish._predictor
    )
    expected = spanish.predict(SPANISH).resolved_text
    assert spanish.stream().add(SPANISH).resolved_text == expected
    nlp = spacy.blank("es")
    nlp.add_pipe("coref_components", config={"model": "multilingual"})
    assert nlp(SPANISH)._.resolved_text == expected
    (text := tmp_path / "a.txt").write_text(SPANISH)
    assert (
        allennlp("coref-resolve", "--model", "multilingual", "--language", "es", text) == expected
    )
    (records := tmp_path / "a.jsonl").write_text(json.dumps({"text": SPANISH}))
    options = ["--language", "es", "--resolved-text"]
    allennlp("coref-batch", "multilingual", records, tmp_path / "out", *options)
    (part,) = (tmp_path / "out").glob("part*")
    assert json.loads(part.read_text())["resolved_text"] == expected


def test_the_examples_print_what_they_show(spanish, monkeypatch):
    monkeypatch.setattr(coref_components, "load", lambda *_, **__: spanish, raising=False)
    assert checked_examples("docs/multilingual.md") == 3
