"""Empty nodes that are read as words go back to where they stood."""

from dataclasses import replace

import pytest

from coref_components import read_documents, write_documents, write_predictions
from coref_components.formats import corefud
from tests.formats.test_write_back import validator_errors
from tests.support import DATA, needs_shared

CONLLU = """\
# newdoc id = zero
# global.Entity = eid-etype-head-other
# sent_id = 1
# text = Ilka llegó
1\tIlka\tIlka\tPROPN\t_\t_\t2\tnsubj\t2:nsubj\tEntity=(e1--1)
2\tllegó\tllegar\tVERB\t_\t_\t0\troot\t0:root\t_

# sent_id = 2
# text = Comió pan
0.1\t_\tella\tPRON\t_\t_\t_\t_\t1:nsubj\tEntity=(e1--1)
1\tComió\tcomer\tVERB\t_\t_\t0\troot\t0:root\t_
1.1\tsu\t_\tDET\t_\t_\t_\t_\t2:det\tEntity=(e2--2(e1--1)
2\tpan\tpan\tNOUN\t_\t_\t1\tobj\t1:obj\tEntity=e2)

"""


@pytest.fixture
def source(tmp_path):
    (path := tmp_path / "zero.conllu").write_text(CONLLU)
    return path


def test_zero_mentions_are_kept(source, caplog):
    (document,) = read_documents(source, empty_nodes=True)
    assert document.sentences == [["Ilka", "llegó"], ["ella", "Comió", "su", "pan"]]
    assert document.clusters == (((0, 0), (2, 2), (4, 4)), ((4, 5),)) and not caplog.text
    assert document.column("empty_node") == (False, False, True, False, True, False)
    assert document.column("head") == (1, -1, 3, -1, 5, 3)
    assert document.attribute("head")[4, 5] == 5


@pytest.mark.parametrize("name", ["a.conllu", "a.jsonl"])
def test_they_survive_conversion(name, source):
    documents = list(read_documents(source, empty_nodes=True))
    write_documents(documents, source.with_name(name))
    assert list(read_documents(source.with_name(name), empty_nodes=True)) == documents


def test_predictions_are_written_on_them(source):
    (document,) = read_documents(source, empty_nodes=True)
    copy = source.with_name("copy.conllu")
    write_predictions([document], source, copy)
    assert copy.read_text() == CONLLU and validator_errors(copy) == set()
    write_predictions([replace(document, clusters=[[(2, 2), (5, 5)]])], source, copy)
    marked = [line.split("\t")[0] for line in copy.read_text().split("\n") if "Entity=(" in line]
    assert marked == ["0.1", "2"]


@needs_shared
def test_no_czech_mention_is_lost(tmp_path):
    source = DATA / "corefud-sample"
    documents = list(read_documents(source, empty_nodes=True))
    assert sum(len(cluster) for document in documents for cluster in document.clusters) == 260
    write_predictions(documents, source, copy := tmp_path / "a.conllu")
    back = corefud.parse(copy.read_text().split("\n"), copy)
    mentions = [mention for own in back for entity in own.entities for mention in entity]
    assert (len(mentions), sum(bool(mention.head.empty) for mention in mentions)) == (260, 109)
