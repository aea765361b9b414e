"""Zeros that stand on their verbs, and the empty nodes that they are in CoNLL-U."""

import random
from dataclasses import replace

import pytest

from coref_components import Document, read_documents, write_documents, write_predictions
from coref_components.document import zeros_on_verbs
from coref_components.formats.zeros import as_empty_nodes, onto_verbs
from coref_components.metrics.corpus_scores import score_files
from tests.formats.test_write_back import udapi_mentions, validator_errors
from tests.support import DATA, needs_shared, random_document

ROWS = """\
# newdoc id = barca
# global.Entity = eid-etype-head-other
# sent_id = 1
# text = Ana dijo que hoy vende la barca
1 Ana Ana PROPN _ _ 2 nsubj 2:nsubj Entity=(e1--1)
2 dijo decir VERB _ _ 0 root 0:root _
3 que que SCONJ _ _ 5 mark 5:mark _
3.1 _ _ PRON _ _ _ _ 5:nsubj Entity=(e1--1)
4 hoy hoy ADV _ _ 5 advmod 5:advmod _
5 vende vender VERB _ _ 2 ccomp 2:ccomp _
6 la el DET _ _ 7 det 7:det Entity=(e2--2
7 barca barca NOUN _ _ 5 obj 5:obj Entity=e2)

# sent_id = 2
# text = Véndela
0.1 _ _ PRON _ _ _ _ 1:nsubj Entity=(e1--1)
1-2 Véndela _ _ _ _ _ _ _ _
1 Vende vender VERB _ _ 0 root 0:root _
2 la él PRON _ _ 1 obj 1:obj Entity=(e2--1)

"""
CONLLU = "".join(
    line if line.startswith("#") else line.replace(" ", "\t") for line in ROWS.splitlines(True)
)


def on_verbs(path):
    return [onto_verbs(own)[0] for own in read_documents(path, empty_nodes=True)]


def f1(key, response):
    return score_files(key, response, True, "head")["conll_f1"]


@pytest.fixture
def key(tmp_path):
    (path := tmp_path / "key.conllu").write_text(CONLLU)
    return path


def test_a_zero_moves_to_the_word_that_it_depends_on(key):
    (document,) = on_verbs(key)
    assert document.sentences[1] == ["Vende", "la"] and document.column("head")[3] == 4
    assert document.clusters == (((0, 0), (4, 4), (7, 7)), ((5, 6), (8, 8)))
    assert zeros_on_verbs(document) == {4: "nsubj", 7: "nsubj"}
    assert document.attribute("zero")[5, 6] == "none" and document.attribute("head")[5, 6] == 6


@pytest.mark.parametrize(
    ("old", "new"), [("2:ccomp\t_", "2:ccomp\tEntity=(e3--1)"), ("\t5:nsubj", "\t0:root")]
)
def test_a_zero_with_no_free_verb_is_counted_as_lost(old, new, key):
    key.write_text(CONLLU.replace(old, new))
    document, lost = onto_verbs(next(read_documents(key, empty_nodes=True)))
    assert lost == 1 and zeros_on_verbs(document) == {7: "nsubj"}


@pytest.mark.parametrize("seed", range(20))
def test_the_two_forms_lose_nothing(seed):
    document, rng = random_document(seed), random.Random(seed)
    spans = [span for cluster in document.clusters for span in cluster]
    kinds = {(a, b): rng.choice(["none", "nsubj", "obj"]) if a == b else "none" for a, b in spans}
    heads = {span: rng.randint(*span) for span in spans}
    document = replace(document, attributes={"zero": kinds, "head": heads})
    nodes = as_empty_nodes(document)
    assert len(nodes.words) == len(document.words) + len(zeros_on_verbs(document))
    back, lost = onto_verbs(nodes)
    assert replace(back, columns=None) == document and not lost


def test_raw_text_gets_valid_empty_nodes_and_a_word_of_its_placeholder_tree(tmp_path, caplog):
    document = Document.from_sentences(
        "barca",
        [["Ana", "rema", "."], ["Dice", "que", "vuelve", "."]],
        clusters=[[(0, 0), (3, 3), (5, 5)]],
        columns={"upos": ["PROPN", "VERB", "PUNCT", "VERB", "SCONJ", "VERB", "PUNCT"]},
        attributes={
            "zero": {(3, 3): "nsubj", (5, 5): "nsubj"},
            "head": {(0, 0): 0, (3, 3): 3, (5, 5): 5},
        },
    )
    write_documents([document], path := tmp_path / "a.conllu")
    assert "0.1\t_\t_\tPRON\t_\t_\t_\t_\t1:nsubj\tEntity=(e1--1)\n1\tDice" in path.read_text()
    assert validator_errors(path) == set() and "placeholder" in caplog.text
    assert [own.head.ord for own in udapi_mentions(path.read_text())] == [1, 0.1, 2.1]
    assert on_verbs(path)[0].clusters == document.clusters


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_writing_back_adds_the_nodes_that_the_file_lacks_and_their_graph(line_end, key, tmp_path):
    rows = [line.split("\t") for line in CONLLU.split("\n") if ".1\t" not in line]
    bare = ["\t".join([*row[:8], "_", "_"]) if len(row) > 1 else row[0] for row in rows]
    (source := tmp_path / "input.conllu").write_bytes(line_end.join(bare).encode())
    write_predictions(on_verbs(key), source, copy := tmp_path / "copy.conllu")
    text = copy.read_bytes().decode()
    assert text.count("\n") == text.count(line_end) == CONLLU.count("\n")
    assert f"4.1\t_\t_\tPRON\t_\t_\t_\t_\t5:nsubj\tEntity=(e1--1){line_end}5\tvende" in text
    assert f"1:nsubj\tEntity=(e1--1){line_end}1-2\t" in text and f1(key, copy) == 1
    copy.write_text(copy.read_text())
    assert validator_errors(copy) == set()


def test_writing_back_takes_the_nodes_that_the_file_has(key, tmp_path):
    write_predictions(on_verbs(key), key, copy := tmp_path / "copy.conllu")
    assert copy.read_text() == CONLLU


def test_jsonlines_with_zeros_on_verbs_are_scored_as_empty_nodes(key, tmp_path):
    (document,) = on_verbs(key)
    write_documents([document], right := tmp_path / "right.jsonl")
    write_documents([replace(document, attributes=None)], verbs := tmp_path / "verbs.jsonl")
    assert f1(key, right) == 1 > f1(key, verbs)


@needs_shared
@pytest.mark.slow
def test_ancora_comes_back_from_its_verbs(tmp_path):
    key = DATA / "multilingual" / "es-ancora" / "dev.conllu.gz"
    documents = on_verbs(key)
    assert sum(len(zeros_on_verbs(own)) for own in documents) > 770
    write_documents(documents, copy := tmp_path / "copy.conllu")
    assert f1(key, copy) > 0.995
