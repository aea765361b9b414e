import io
import random
import re
from dataclasses import replace

import pytest

from coref_components import (
    Document,
    InputError,
    read_documents,
    write_documents,
    write_predictions,
)
from coref_components.formats import conll2012, corefud, write_back
from coref_components.formats.brackets import without_crossing
from tests.support import DATA, needs_shared

CONLLU = """\
# newdoc id = tea
# global.Entity = GRP
# sent_id = 1
# text = Orla's old pot broke.
1-2\tOrla's\t_\t_\t_\t_\t_\t_\t_\t_
1\tOrla\t_\tPROPN\t_\t_\t4\tnmod\t4:nmod\tEntity=(7|Gloss=x
2\t's\t_\tPART\t_\t_\t1\tcase\t1:case\tEntity=7)
2.1\t_\t_\tADJ\t_\t_\t_\t_\t4:amod\tEntity=(8)
3\told\t_\tADJ\t_\t_\t4\tamod\t4:amod\t_
4\tpot\t_\tNOUN\t_\t_\t5\tnsubj\t5:nsubj\tBridge=7<8
5\tbroke\t_\tVERB\t_\t_\t0\troot\t0:root\tSpaceAfter=No
6\t.\t_\tPUNCT\t_\t_\t5\tpunct\t5:punct\t_

"""


def rewritten(format, path, clusters_of):
    documents = [replace(d, clusters=clusters_of(d)) for d in read_documents(path)]
    (text,) = write_back.rewrite(format, [(path, path.read_bytes().decode())], documents)
    return text, documents


def udapi_mentions(text):
    document = pytest.importorskip("udapi").Document()
    document.from_conllu_string(text)
    return document.coref_mentions


@pytest.mark.parametrize("end", ["\n", "\r\n"], ids=["lf", "crlf"])
def test_only_the_coreference_of_conllu_changes(end, tmp_path):
    (tmp_path / "a.conllu").write_bytes(CONLLU.replace("\n", end).encode())
    text, _ = rewritten(corefud, tmp_path / "a.conllu", lambda _: [[(0, 3), (4, 4)]])
    expected = CONLLU
    for old, new in {
        "GRP": "eid-etype-head-other",
        "(7|": "(e1--5|",
        "Entity=7)": "_",
        "Entity=(8)": "_",
        "Bridge=7<8": "Entity=e1)",
        "SpaceAfter": "Entity=(e1--1)|SpaceAfter",
    }.items():
        expected = expected.replace(old, new)
    assert text == expected.replace("\n", end)
    assert [mention.head.form for mention in udapi_mentions(expected)] == ["pot", "broke"]


def test_only_the_last_column_of_conll_changes(tmp_path):
    rows = "#begin document (a); part 000\na  0  0  Orla   NNP  {}\na  0  1  sat    VBD  {}\n\n"
    (tmp_path / "a.conll").write_text(rows.format("(4)", "_") + "#end document")
    text, _ = rewritten(conll2012, tmp_path / "a.conll", lambda _: [[(1, 1)]])
    assert text == rows.format("-", "(0)") + "#end document"


def test_several_files_follow_each_other_with_distinct_ids(tmp_path):
    (tmp_path / "a.conllu").write_text(CONLLU)
    documents = [replace(d, clusters=[[(0, 0)]]) for d in read_documents(tmp_path / "a.conllu")]
    files = [(tmp_path / "a.conllu", CONLLU.rstrip())] * 2
    text = "".join(write_back.rewrite(corefud, files, documents * 2))
    assert re.findall(r"\((e\d)", text) == ["e1", "e2"] and "_\n\n# newdoc" in text


def test_predictions_go_into_a_copy_of_their_source(tmp_path):
    (source := tmp_path / "a.conllu").write_text(CONLLU)
    text, documents = rewritten(corefud, source, lambda _: [[(0, 3), (4, 4)]])
    write_predictions(documents, source, tmp_path / "copy.conllu")
    assert (tmp_path / "copy.conllu").read_text() == text != source.read_text() == CONLLU


@pytest.mark.parametrize(
    ("change", "name", "message"),
    [
        (lambda documents: documents, "a.conllu", "would replace its source"),
        (lambda documents: documents * 2, "b.conllu", r"has 1 document\(s\), not 2"),
        (lambda documents: [documents[0].excerpt(0, 3)], "b.conllu", "the words of tea"),
    ],
)
def test_predictions_that_do_not_fit_write_nothing(change, name, message, tmp_path):
    (source := tmp_path / "a.conllu").write_text(CONLLU)
    with pytest.raises(InputError, match=message):
        write_predictions(change(list(read_documents(source))), source, tmp_path / name)
    assert [path.read_text() for path in tmp_path.iterdir()] == [CONLLU]


def validator_errors(path):
    """The kinds of error that Universal Dependencies' validator finds, with `--coref`."""
    validator = pytest.importorskip("udtools").Validator
    report = io.StringIO()
    passed = validator(lang="ud", level=2, check_coref=True, output=report).validate_files(
        [str(path)]
    )
    return (
        set() if passed else set(re.findall(r"\[L\d (?!WARNING)\w+ ([\w-]+)\]", report.getvalue()))
    )


@pytest.mark.parametrize(
    ("types", "shared"),
    [
        (["place", "person", "person"], "person"),
        (["place", "person", None], "place"),
        ([None, "person", None], "person"),
    ],
)
def test_an_entity_is_written_with_one_type_and_its_mentions_keep_theirs(types, shared, tmp_path):
    spans = [(0, 0), (2, 2), (4, 4)]
    attributes = {
        "entity_type": {span: own for span, own in zip(spans, types, strict=True) if own},
        "head": {span: span[0] for span in spans},
    }
    words = ["Orla", "said", "she", "hurt", "herself"]
    document = Document("a", words, [0], clusters=[spans], attributes=attributes)
    write_documents([document], path := tmp_path / "a.conllu")
    assert re.findall(r"\(e1-(\w+)", path.read_text()) == [shared] * 3
    assert not [own for own in validator_errors(path) if "entity" in own or "mention" in own]
    (back,) = read_documents(path)
    assert back.attributes == attributes


def test_written_back_conllu_is_valid_corefud(tmp_path):
    (path := tmp_path / "a.conllu").write_text(CONLLU)
    assert "spurious-global-entity" in validator_errors(path)
    clusters = [[(0, 3), (3, 3)], [(0, 0), (0, 1)], [(1, 1), (3, 4)], [(2, 3), (4, 4)]]
    text, _ = rewritten(corefud, path, lambda _: clusters)
    assert re.findall(r"Entity=([^|\n]+)", text) == [
        "(e1--5(e2--1(e2--1)",
        "(e3--1)e2)",
        "(e4--2",
        "e4)e1)(e3--2(e1--1)",
        "(e4--1)e3)",
    ]
    path.write_text(text)
    assert validator_errors(path) == set()


def test_stanza_s_chains_give_way_to_the_new_ones(tmp_path):
    row = "{}\tx\t_\t_\t_\t_\t_\t_\t_\t{}\n"
    (path := tmp_path / "a.conllu").write_text(
        row.format(1, "coref_chains=unit-id0") + row.format(2, "_")
    )
    text, _ = rewritten(corefud, path, lambda _: [[(1, 1)]])
    assert text.split("\n", 1)[1] == row.format(1, "_") + row.format(2, "Entity=(e1)")


def random_clusters(document):
    rng, clusters = random.Random(document.id), [[] for _ in range(9)]
    for start, stop in document.sentence_bounds:
        spans = {tuple(sorted(rng.choices(range(start, stop), k=2))) for _ in range(3)}
        for span in sorted(spans):
            rng.choice(clusters).append(span)
    return without_crossing(replace(document, clusters=list(filter(None, clusters)))).clusters


@needs_shared
@pytest.mark.parametrize(
    "name",
    [
        "ontogum/dev/GUM_news_iodine.conllu",
        "ontogum/dev/GUM_news_iodine.conll",
        "gum-sample/GUM_court_loan.conllu",
        "corefud-sample/faust_2010_07_jh_02.conllu",
        "litbank/conll/105_persuasion_brat.conll",
        "winobias/conll/dev_type1_pro_stereotype.v4_auto_conll",
    ],
)
def test_real_files_read_back_with_the_new_clusters(name, tmp_path):
    path, is_conllu = DATA / name, name.endswith("u")
    text, documents = rewritten(corefud if is_conllu else conll2012, path, random_clusters)
    (tmp_path / path.name).write_text(text)
    back = list(read_documents(tmp_path / path.name))
    assert [replace(d, attributes=None) for d in back] == [
        replace(d, clusters=sorted(d.clusters), attributes=None) for d in documents
    ]

    def other_columns(content):
        rows = [line for line in content.splitlines() if "global.Entity" not in line]
        return [re.sub(r"\t[^\t]*$| \S*$", "", row) for row in rows]

    assert other_columns(text) == other_columns(path.read_text())
    if is_conllu:
        assert validator_errors(tmp_path / path.name) == set()
        assert len(udapi_mentions(text)) == sum(len(c) for d in documents for c in d.clusters)
