"""Per-word columns and per-mention attributes, through every format."""

from dataclasses import replace

import pytest
import spacy
from spacy.tokens import Doc

from coref_components import Document, InputError, read_documents, spacy_pipe, write_documents
from coref_components.formats import jsonlines
from tests.formats.test_reading import read
from tests.support import DATA, FIXTURES, needs_shared, read_jsonl

SENTENCES = [["Her", "goat", "ran"], ["It", "hid", "-"]]
COLUMNS = {
    "lemma": ("she", "goat", "run", "it", "hide", "-"),
    "upos": ("PRON", "NOUN", "VERB", "PRON", "VERB", "PUNCT"),
    "xpos": ("PRP$", "NN", "VBD", "PRP", None, "HYPH"),
    "feats": ("Poss=Yes|Person=3", None, None, None, "Tense=Past", None),
    "head": (1, 2, -1, 4, -1, 4),
    "deprel": ("nmod:poss", "nsubj", "root", "nsubj", "root", "punct"),
}
TYPES = {(0, 0): "person", (0, 1): "farm-animal (pet)", (3, 3): "animal"}
GOAT = Document.from_sentences(
    "goat_0",
    SENTENCES,
    clusters=[[(0, 0)], [(0, 1), (3, 3)]],
    columns=COLUMNS,
    attributes={"entity_type": TYPES, "head": {(0, 1): 1, (3, 3): 3}},
)


def through(document, path):
    write_documents([document], path)
    return next(read_documents(path))


@pytest.mark.parametrize("extension", [".conllu", ".jsonl"])
def test_the_standard_labels_round_trip(extension, tmp_path, caplog):
    assert through(GOAT, tmp_path / f"a{extension}") == GOAT and not caplog.text


def test_conllu_counts_heads_within_the_sentence_and_the_mention(tmp_path):
    through(GOAT, tmp_path / "a.conllu")
    lines = (tmp_path / "a.conllu").read_text().splitlines()
    assert lines[4].endswith("Entity=(e2-farm%2Danimal%20%28pet%29-2(e1-person)")
    assert lines[10].startswith("1\tIt\tit\tPRON\tPRP\t_\t2\tnsubj\t_\tEntity=(e2-farm")
    assert lines[10].endswith("-1-mention_type:animal)")


def test_conll_2012_keeps_what_it_has_columns_for_and_names_the_rest(tmp_path, caplog):
    back = through(GOAT, tmp_path / "a.conll")
    assert back.columns == {name: COLUMNS[name] for name in ("lemma", "xpos")}
    assert back.attributes == {"entity_type": TYPES}
    assert "no place for the attribute 'head', the column 'deprel', the column" in caplog.text


def test_ontonotes_tags_lemmas_and_names():
    document = next(read_documents(FIXTURES / "harbour.v4_gold_conll"))
    assert document.column("xpos") == ("NNP", "VBD", "PRP$", "NN", ".", "PRP", "VBD")
    assert document.column("lemma") == (None, "sell", *[None] * 5)
    assert document.attribute("entity_type") == {(0, 0): "PERSON"}


def test_conllu_columns_before_brackets(tmp_path):
    rows = [
        "1-2 Orla's _ _ _ _ _ _ _ _ -",
        "1 Orla Orla PROPN NNP _ 0 root _ _ (0",
        "2 's 's PART POS _ 1 case _ _ 0)",
    ]
    (document,) = read(tmp_path, "\n".join(["#begin document (d)", *rows, "#end document"]))
    assert (document.words, document.speakers) == (("Orla", "'s"), None)
    assert (document.column("upos"), document.column("head")) == (("PROPN", "PART"), (-1, 0))


def test_gum_s_brackets_carry_types(tmp_path):
    rows = "0\tHer\t(animal-2(person-1-Orla_Varn)\n1\tgoat\tanimal-2)\n"
    (document,) = read(tmp_path, f"# begin document GUM_yard\n{rows}# end document\n")
    assert document.id == "GUM_yard"
    assert document.attribute("entity_type") == {(0, 0): "person", (0, 1): "animal"}


def test_a_head_beyond_its_sentence_is_left_out_aloud(tmp_path, caplog):
    rows = "1\ta\t_\t_\t_\t_\t0\t_\t_\t_\n2\tb\t_\t_\t_\t_\t3\t_\t_\t_\n"
    assert read(tmp_path, rows)[0].column("head") == (-1, None)
    assert "left out 1 head(s)" in caplog.text


@pytest.mark.parametrize("annotated", [True, False])
def test_any_list_with_a_value_for_each_word_is_a_column(annotated):
    record = {"sentences": SENTENCES, "pitch": [[1, 2, None], [4, 5, 6]], "upos": ["X"] * 6}
    others = {"topics": ["goats"], "document": [*SENTENCES[0], *SENTENCES[1]], "head": "A title"}
    document = jsonlines.to_document(record | others, "d", annotated=annotated)
    assert document.columns == {"pitch": (1, 2, None, 4, 5, 6), "upos": ("X",) * 6}


def test_jsonlines_holds_any_name_and_any_value(tmp_path):
    columns = {"upos": COLUMNS["upos"], "NER": ["O"] * 6, "text": ["x"] * 6, "box": [[0, 1]] * 6}
    document = replace(GOAT, columns=columns, attributes={"salience": {(1, 4): 0.5}})
    assert through(document, tmp_path / "a.jsonl") == document
    (record,) = read_jsonl(tmp_path / "a.jsonl")
    assert record["upos"] == [["PRON", "NOUN", "VERB"], ["PRON", "VERB", "PUNCT"]]
    assert record["span_attributes"] == {"salience": [[1, 4, 0.5]]}


@pytest.mark.parametrize("labels", [{"upos": [3] * 6}, {"head": [2, 3, 0, 2, 0, 2]}])
def test_a_standard_name_in_another_convention_is_left_out_aloud(labels, caplog):
    assert jsonlines.to_document({"sentences": SENTENCES} | labels, "d").columns is None
    assert f'document d: left out "{next(iter(labels))}"' in caplog.text


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({"sentences": SENTENCES, "xpos": ["NN"]}, '"xpos" needs a value for each of the 6 words'),
        ({"sentences": SENTENCES, "span_attributes": {"a": [[0, 1]]}}, r"\[start, end, value\]"),
        ({"sentences": SENTENCES, "span_attributes": {"a": [[0, 6, "x"]]}}, "outside"),
        ({"sentences": SENTENCES, "word_columns": []}, "must be an object"),
        ({"text": "Her goat", "span_attributes": {}}, 'needs "sentences"'),
    ],
)
def test_labels_that_do_not_fit_are_refused(record, message):
    with pytest.raises(InputError, match=message):
        jsonlines.to_document(record, "d")


def test_a_spacy_doc_brings_its_tags_and_parse():
    vocab, words = spacy.blank("en").vocab, ["Goats", "\n", "climb"]
    parse = {"heads": [2, 0, 2], "deps": ["nsubj", "dep", "ROOT"]}
    doc = Doc(vocab, words, tags=["NNS", "_SP", "VBP"], morphs=["Number=Plur", "", ""], **parse)
    assert spacy_pipe._document(doc, [doc[0], doc[2]]).columns == {
        "xpos": ("NNS", "VBP"),
        "feats": ("Number=Plur", None),
        "deprel": ("nsubj", "ROOT"),
        "head": (1, -1),
    }
    plain = Doc(vocab, words)
    assert spacy_pipe._document(plain, [plain[0], plain[2]]).columns is None


@needs_shared
def test_gum_s_mentions_line_up_with_ontogum():
    own, linked = (
        list(read_documents(DATA / name / "dev")) for name in ("gum-mentions", "ontogum")
    )
    assert [(d.id, len(d.words)) for d in own] == [(d.id, len(d.words)) for d in linked]
    assert sum(len(cluster) for d in own for cluster in d.clusters) == 7897
    for document in own:
        mentions = {span for cluster in document.clusters for span in cluster}
        assert document.attribute("entity_type").keys() == mentions
