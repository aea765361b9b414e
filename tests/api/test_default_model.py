import ast
import json
import re
import runpy
import socket
import tarfile

import pytest
import spacy
from spacy.tokens import Doc, DocBin

import coref_components
from coref_components import spacy_pipe
from coref_components.common.paths import DEFAULT_MODEL, find_archive, shipped_models
from tests.support import ROOT, TINY, cases, marked

EVERYDAY = [
    "[Sarah]1 opened [the window]2 because [she]1 was hot. The wind slammed [it]2 shut.",
    "[John]1 told [Mary]2 that [he]1 would help [her]2.",
    "[The cat]1 sat on the mat. [It]1 was tired.",
    "[Angela]1 lives in [Boston]2. [She]1 is happy in [that city]2.",
    "[The children]1 found [a puppy]2. [They]1 took [it]2 home and [their]1 mother fed [it]2.",
    "[Tom Reed]1 was appointed chief executive. [He]1 starts in May.",
    "It rained all day.",
]
KNOWN_FAULTS = {
    "rewrite-markdown-link": "the model's link is wrong, also in plain text",
    "query-this-one": "it is linked to the thing asked for, and not to the one that was named",
    "query-that": "it is linked to a verb, and so stays unresolved",
}


@pytest.fixture(scope="module")
def model():
    return coref_components.load()


def expect_known_fault(case, request):
    if reason := KNOWN_FAULTS.get(case["id"]):
        request.applymarker(pytest.mark.xfail(reason=reason, raises=AssertionError))


@pytest.mark.parametrize("name", shipped_models())
def test_it_is_small_and_its_config_is_the_shipped_one(name):
    packaging = runpy.run_path(str(ROOT / "build_support" / "package_model.py"))
    packaging["check_size"](name, shipped_models()[name].stat().st_size)
    with tarfile.open(shipped_models()[name]) as tar:
        stored = json.load(tar.extractfile("config.json"))
        is_roberta = "roberta" in stored["model"]["encoder"]["model_name"]
        assert ("tokenizer/LICENSE.txt" in tar.getnames()) == is_roberta
    packaging["check_recipe"](name, stored)


def test_a_model_of_that_name_in_the_working_folder_comes_first(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "default").mkdir()
    assert find_archive("default") == str(DEFAULT_MODEL)
    (tmp_path / "default" / "config.json").touch()
    assert find_archive("default") == "default"


@pytest.mark.hub
@pytest.mark.parametrize("example", EVERYDAY)
def test_everyday_sentences(example, model):
    text, clusters = marked(example)
    assert model.predict(text).char_clusters == clusters


@pytest.mark.hub
@pytest.mark.parametrize("case", cases("rewrite"))
def test_user_cases(case, model, request):
    expect_known_fault(case, request)
    assert (
        model.predict(case["text"], format=case.get("format", "text")).resolved_text
        in case["allowed"]
    )


@pytest.mark.hub
@pytest.mark.parametrize("case", cases("apart"))
def test_two_people_stay_apart(case, model):
    mentions = [own for cluster in model.predict(case["text"]).clusters for own in cluster]
    by_end = {own.end: own.entity for own in sorted(mentions, key=lambda own: own.start)}
    (_, first), (_, second) = case["spans"]
    assert by_end.get(first) != by_end[second]


@pytest.mark.hub
@pytest.mark.parametrize("case", cases("query"))
def test_user_queries(case, model, request):
    expect_known_fault(case, request)
    assert model.rewrite_query(case["messages"]).text in case["allowed"]


@pytest.mark.hub
def test_every_interface_resolves_by_the_same_syntax_and_probabilities(model):
    text = "A man in a grey hat came in. He lost his way. It is not simple to find the pier."
    resolved = model.predict(text).resolved_text
    assert "lost the man's way. It is not simple" in resolved
    assert model._predictor.coref_resolved(text) == resolved
    assert model.stream().add(text).resolved_text == resolved
    nlp = spacy.blank("en")
    result = model.predict(spacy_pipe._document(doc := nlp(text), list(doc)))
    spacy_pipe._annotate(doc, list(doc), result)
    stored = DocBin(docs=[Doc.from_docs([nlp("Well. "), doc])], store_user_data=True).to_bytes()
    (joined,) = DocBin(store_user_data=True).from_bytes(stored).get_docs(nlp.vocab)
    assert spacy_pipe.resolved_text_of(joined) == f"Well. {resolved}"


@pytest.mark.hub
def test_allennlp_takes_the_word_and_then_needs_no_network(model, allennlp, monkeypatch, tmp_path):
    attempts = []
    monkeypatch.setattr(socket.socket, "connect", lambda *args: attempts.append(args))
    allennlp("evaluate", "default", TINY, "--output-file", tmp_path / "scores.json")
    assert json.loads((tmp_path / "scores.json").read_text())["conll_f1"] > 0.7 and not attempts


@pytest.mark.hub
@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        *(f"docs/{own}.md" for own in ("python", "resolved_text", "retrieval", "entities")),
    ],
)
def test_the_examples_print_what_they_show(page, model, monkeypatch):
    monkeypatch.setattr(coref_components, "load", lambda: model, raising=False)
    assert checked_examples(page)


def checked_examples(page):
    """Runs the page's Python, and counts the results that are as its comments show."""
    names, checked = {}, 0
    for block in re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL):
        for statement in ast.parse(block).body if "register" not in block else ():
            code = ast.get_source_segment(block, statement)
            shown = block.splitlines()[statement.end_lineno - 1].partition("  # ")[2]
            if shown[:1] in ("[", "'", '"') and "…" not in shown:
                assert repr(eval(code, names)) == shown
                checked += 1
            else:
                exec(code, names)
    return checked
