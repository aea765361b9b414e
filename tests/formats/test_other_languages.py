"""The converters of AnCora and SACR, and `coref-data` for the corpora of other languages."""

from urllib.parse import quote

import pytest

from coref_components import InputError, read_documents
from coref_components.document import zeros_on_verbs
from coref_components.downloads.multilingual import CORPORA, SplitCorpus
from coref_components.formats.converters import ancora, sacr
from coref_components.formats.zeros import onto_verbs
from tests.formats.test_zeros import CONLLU
from tests.support import DATA, needs_shared

ANCORA = """<?xml version="1.0" encoding="UTF-8"?><article lng="es">
<sentence>
  <sn entity="entity1" ne="person"><spec><d wd="La"/></spec>
    <grup.nom><s.a><a wd="joven"/></s.a><n postype="proper" wd="Ana_de_Paz"/></grup.nom></sn>
  <grup.verb><v postype="main" wd="vino"/></grup.verb>
  <sp><prep><s wd="del"/></prep>
    <sn entity="singleton1" ne="location"><grup.nom><n wd="río"/></grup.nom></sn></sp>
</sentence>
<sentence>
  <sn elliptic="yes" entity="entity1"/>
  <grup.verb><v postype="auxiliary" wd="Ha"/><v postype="main" wd="dicho"/></grup.verb>
  <S entity="entity2"><conj><c postype="subordinating" wd="que"/></conj>
    <sn elliptic="yes" entity="entity1"/><sn elliptic="yes"/>
    <grup.verb><v lem="poder" postype="main" wd="puede"/>
      <infinitiu><v postype="main" wd="darse_cuenta"/></infinitiu></grup.verb></S>
</sentence></article>"""
SACR = """#title: La barque

{T1:EN="p PER" La sœur de{T2:EN="p PER" M. Roux}}rame. {T1:EN="p PER" Elle} voit \
{T3:EN="v VEH" l’esquif}, dit{T2:EN="p PER" -il}. {T4 Ah ! Ah}
#COLOR:T1=red
"""
CONLL = """#begin document (Kahn); part 000
Kahn\t000\t0\tHans\tNE\t*\thans\tsg\t-\t\t-\t-\t-\t-\t(0)
Kahn\t000\t1\ter\tPPER\t*\ter\tsg\t-\thans\t-\t-\t-\t-\t(0)

#end document"""


def texts(document):
    return [[" ".join(document.words[a : b + 1]) for a, b in own] for own in document.clusters]


def test_ancora_s_phrases_become_mentions_and_its_zeros_go_onto_their_verbs(tmp_path):
    (path := tmp_path / "1.tbf.xml").write_text(ANCORA, encoding="utf-8")
    document = ancora.convert(path)
    assert document.sentences[0] == ["La", "joven", "Ana", "de", "Paz", "vino", "del", "río"]
    assert texts(document) == [
        ["La joven Ana de Paz", "dicho", "darse"],
        ["que puede darse cuenta"],
    ]
    assert zeros_on_verbs(document) == {9: "nsubj", 12: "nsubj"}
    assert document.column("upos")[:6] == ("DET", "ADJ", "PROPN", None, "PROPN", "VERB")
    assert document.attribute("head") == {(0, 4): 2, (9, 9): 9, (10, 13): 12, (12, 12): 12}
    assert document.attribute("entity_type") == dict.fromkeys(document.clusters[0], "person")


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\r"), ("utf-8-sig", "\n"), ("utf-16", "\r\n")]
)
def test_sacr_s_braces_become_mentions(encoding, newline, tmp_path):
    (path := tmp_path / "barque.sacr").write_text(SACR, encoding=encoding, newline=newline)
    document = sacr.convert(path, "fr")
    assert texts(document) == [
        ["La sœur de M. Roux", "Elle"],
        ["M. Roux", "-il"],
        ["l’ esquif"],
        ["Ah ! Ah"],
    ]
    assert list(document.attribute("entity_type").values()) == ["PER", "PER", "PER", "VEH", "PER"]
    assert len(document.sentences) == 3 and document.id == "barque"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a\nb}", "line 2: this brace closes no mention"),
        ("#a\n\n{T1 b", "line 3: this mention is never closed"),
        ("{ b}", "line 1: this brace is not followed by a chain's name"),
        ("<article><sentence>", "it is not XML .no element found: line 1"),
        ("<html/>", "it has no <sentence>"),
    ],
)
def test_a_faulty_file_is_named_with_its_cause(text, message, tmp_path):
    (path := tmp_path / "faulty").write_text(text)
    with pytest.raises(InputError, match=f"faulty.*{message}"):
        ancora.convert(path) if text.startswith("<") else sacr.convert(path, "fr")


@pytest.mark.parametrize(
    ("name", "published", "mentions", "zeros"),
    [
        ("no-narc", CONLLU, 5, 2),
        ("es-ancora", ANCORA, 4, 2),
        ("nl-openboek", CONLL, 2, 0),
        ("de-gerdracor", CONLL, 2, 0),
        ("fr-litbank", SACR, 6, 0),
    ],
    ids=lambda value: str(value)[:12],
)
def test_each_corpus_is_fetched_into_three_splits(
    name, published, mentions, zeros, allennlp, server, tmp_path, monkeypatch
):
    corpus, listed = CORPORA[name], SplitCorpus.files
    files = {own: listed(corpus, own)[:2] for own in ("train", "dev", "test")}
    every = [file for own in files.values() for file in own]
    monkeypatch.setattr(SplitCorpus, "files", lambda _, split=None: files.get(split, every))
    server.files = {f"/{quote(file.remote)}": published.encode() for file in every}
    assert corpus.licence[:20] in allennlp("coref-data", name, tmp_path, "--mirror", server.url)
    for split, own in files.items():
        read = read_documents(tmp_path / f"{split}{corpus.ending}", empty_nodes=True)
        documents = [onto_verbs(document)[0] for document in read]
        assert [sum(map(len, d.clusters)) for d in documents] == [mentions] * len(own)
        assert [len(zeros_on_verbs(d)) for d in documents] == [zeros] * len(own)
    assert "0 were fetched" in allennlp("coref-data", name, tmp_path, "--mirror", server.url)


@needs_shared
@pytest.mark.parametrize("name", ["nl-openboek", "fr-litbank"])
def test_the_listed_test_files_are_those_that_the_card_was_measured_on(name):
    ids = [own.id for own in read_documents(DATA / "multilingual" / name / "test.*")]
    files = CORPORA[name].files("test")
    assert all(own.removesuffix("_0") in file.local for own, file in zip(ids, files, strict=True))
