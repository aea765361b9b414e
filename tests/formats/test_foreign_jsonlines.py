"""Other tools' jsonlines, and the limits on any file."""

import gzip
import io
import json
import random

import pytest

from coref_components import InputError, read_documents
from coref_components.common import limits
from coref_components.common.files import stream_lines
from coref_components.formats import jsonlines
from tests.support import write_jsonl

WORDS = ["The", "lighthouse", "shone", ".", "I", "saw", "it", "."]
SPEAKERS = ["Bram"] * 4 + ["Ilka"] * 4
CLUSTERS = [[[0, 1], [6, 6]]]
COREF_HOI = {
    "doc_key": "nw/a_0",
    "sentences": [
        ["[CLS]", "The", "light", "##house", "shone", ".", "[SEP]"],
        ["[CLS]", "I", "saw", "it", ".", "[SEP]"],
    ],
    "speakers": [
        ["[SPL]", "Bram", "Bram", "[PAD]", "Bram", "Bram", "[SPL]"],
        ["[SPL]", *["Ilka"] * 4, "[SPL]"],
    ],
    "subtoken_map": [0, 0, 1, 1, 2, 3, 3, 3, 4, 5, 6, 7, 7],
    "sentence_map": [0] * 7 + [1] * 6,
    "clusters": [[[1, 3], [10, 10]]],
}
WL_COREF = {
    "document_id": "nw/a",
    "part_id": 0,
    "cased_words": WORDS,
    "sent_id": [0] * 4 + [1] * 4,
    "speaker": SPEAKERS,
}
HUB = {
    "document_id": "nw/a",
    "sentences": [
        {"part_id": 0, "words": WORDS[:4], "speaker": "Bram", "coref_spans": [[7, 0, 1]]},
        {"part_id": 0, "words": WORDS[4:], "speaker": "Ilka", "coref_spans": [[7, 2, 2]]},
    ],
}
FASTCOREF = {"doc_key": "nw/a_0", "tokens": WORDS, "speakers": SPEAKERS, "clusters": CLUSTERS}
PRECO = {
    "id": "nw/a_0",
    "sentences": [WORDS[:4], WORDS[4:]],
    "speakers": ["Bram", "Ilka"],
    "mention_clusters": [[[0, 0, 2], [1, 2, 3]]],
}
LAYOUTS = {
    "coref-hoi": COREF_HOI,
    "coref-hoi-with-words": COREF_HOI | {"tokens": WORDS},
    "wl-coref": WL_COREF | {"clusters": [[[0, 2], [6, 7]]]},
    "wl-coref-heads": WL_COREF | {"span_clusters": [[[0, 2], [6, 7]]], "word_clusters": [[1, 6]]},
    "hub": HUB,
    "fastcoref": FASTCOREF,
    "fastcoref-nested-speakers": FASTCOREF | {"speakers": [SPEAKERS[:4], SPEAKERS[4:]]},
    "fastcoref-one-list-of-speakers": FASTCOREF | {"speakers": [SPEAKERS]},
    "preco": PRECO,
    "fastcoref-with-text": FASTCOREF | {"text": "The lighthouse shone. I saw it."},
}


def read(tmp_path, *records):
    return list(read_documents(write_jsonl(tmp_path / "a.jsonl", records)))


@pytest.mark.parametrize("case", [str, str.upper])
@pytest.mark.parametrize("name", LAYOUTS)
def test_each_layout_gives_the_same_document(name, case, tmp_path):
    (document,) = read(tmp_path, {case(key): value for key, value in LAYOUTS[name].items()})
    assert (document.id, document.genre) == ("nw/a_0", "nw")
    assert document.sentences == [WORDS[:4], WORDS[4:]] and list(document.speakers) == SPEAKERS
    assert document.clusters == (((0, 1), (6, 6)),)


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_layout_has_the_same_id_and_words_as_input_for_prediction(name):
    document = jsonlines.to_document(LAYOUTS[name], "unnamed", annotated=False)
    assert (document.id, list(document.words), document.clusters) == ("nw/a_0", WORDS, None)


@pytest.mark.parametrize(
    ("record", "genre"),
    [
        (COREF_HOI | {"doc_key": "bc"}, "bc"),
        (COREF_HOI | {"doc_key": "wbpost7"}, "wb"),
        (COREF_HOI | {"doc_key": "kettle"}, None),
        (COREF_HOI | {"doc_key": "bc", "genre": "story"}, "story"),
        (FASTCOREF | {"doc_key": "tc_12"}, "tc"),
        (FASTCOREF | {"doc_key": "ptarmigan"}, None),
    ],
)
def test_a_genre_is_the_start_of_an_id(record, genre, tmp_path):
    assert read(tmp_path, record)[0].genre == genre


def test_an_empty_cluster_is_a_placeholder(tmp_path):
    assert read(tmp_path, COREF_HOI | {"clusters": [[]]})[0].clusters == ()


def test_wl_coref_s_tags_and_trees(tmp_path):
    labels = {"pos": ["X"] * 8, "head": [1, 2, None, 2, 5, None, 5, 5]}
    assert read(tmp_path, WL_COREF | labels)[0].columns == {
        "xpos": ("X",) * 8,
        "head": (1, 2, -1, 2, 5, -1, 5, 5),
    }


def test_each_part_of_a_hub_row_is_a_document(tmp_path):
    later = [{k.upper(): v for k, v in (own | {"part_id": 1}).items()} for own in HUB["sentences"]]
    first, second = read(tmp_path, {"document_id": "nw/a", "Sentences": HUB["sentences"] + later})
    assert (first.id, second.id) == ("nw/a_0", "nw/a_1") and first.clusters == second.clusters


@pytest.mark.parametrize(
    ("record", "message"),
    [
        (WL_COREF | {"clusters": [[[0, 1], [6, 6]]]}, r"ends are exclusive, so \[6, 6\]"),
        (WL_COREF | {"sentences": [WORDS]}, "inclusive or exclusive"),
        (WL_COREF | {"sent_id": [0]}, '"sent_id" has 1 entries, where 8'),
        (COREF_HOI | {"clusters": [[[0, 1]]]}, "count word pieces"),
        (COREF_HOI | {"tokens": WORDS[:3]}, "count the words upwards"),
        ({"text": "a b c", "tokens": list("abc"), "clusters": [[[0, 1]]]}, "they fit both"),
        (WL_COREF | {"mentions": [[0, 1]]}, "not clear what they count"),
        (PRECO | {"mention_clusters": [[[1, 2, 2]]]}, r"exclusive end\], not \[1, 2, 2\]"),
        (PRECO | {"clusters": CLUSTERS}, "not clear which holds"),
        ({"text": "a", "Text": "b"}, '"text" is there twice'),
    ],
)
def test_what_is_ambiguous_or_wrong_is_named(record, message, tmp_path):
    with pytest.raises(InputError, match=f"a.jsonl, line 1: .*{message}"):
        read(tmp_path, record)


def mutate(value, rng):
    if isinstance(value, list | dict) and value and rng.random() < 0.8:
        key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value[key] = mutate(value[key], rng)
        return value
    return rng.choice([None, -1, 99, 1.5, True, "", "x", [], {}, [[]], [None], [{}], [1, "a"]])


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_mutated_record_reads_or_raises_our_error(name, tmp_path):
    rng, refused = random.Random(name), 0
    for _ in range(300):
        try:
            read(tmp_path, mutate(json.loads(json.dumps(LAYOUTS[name])), rng))
        except InputError:
            refused += 1
    assert 100 < refused < 300


@pytest.mark.parametrize(
    ("limit", "content", "message"),
    [
        ("LINE_CHARACTERS", b'\n{"text": "a long line"}', "line 2: it is over 5 characters"),
        ("DOCUMENT_WORDS", b'{"tokens": ["a", "b", "c", "d", "e", "f"]}', "more than 5 words"),
        ("OPEN_MENTIONS", b"a\t(1\n" * 6 + b"a\t1)\n" * 6, "line 6: more than 5 mentions are open"),
        ("FILE_BYTES", gzip.compress(b" " * 99, mtime=0), "it holds over"),
    ],
    ids=["line", "words", "nesting", "unpacked"],
)
def test_limits(limit, content, message, tmp_path, monkeypatch):
    (tmp_path / "a").write_bytes(content)
    list(read_documents(tmp_path / "a"))
    monkeypatch.setattr(limits, limit, 5)
    with pytest.raises(InputError, match=message):
        list(read_documents(tmp_path / "a"))


@pytest.mark.parametrize("pack", [bytes, gzip.compress], ids=["plain", "gzip"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_a_stream_of_lines_takes_any_encoding_and_survives_a_long_line(encoding, pack, monkeypatch):
    monkeypatch.setattr(limits, "LINE_CHARACTERS", 5)
    data = pack(f"café’\r\n{'x' * 23}\nend".encode(encoding))
    first, long, last = stream_lines(io.BufferedReader(io.BytesIO(data)), "a")
    assert (first, str(long), last) == ("café’\n", "a, line 2: it is over 5 characters", "end")
