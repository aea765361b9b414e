from collections import Counter

import pytest

from coref_components import InputError
from coref_components.formats.probes import read_probe
from tests.support import DATA, FIXTURES, needs_shared

PROBES = FIXTURES / "probes"


def words(question):
    document = question.document
    return document.words[question.pronoun], [
        " ".join(document.words[a : b + 1]) for a, b in question.candidates
    ]


def test_gap_repairs_and_counts_wrong_offsets(caplog):
    probe = read_probe("gap", PROBES)
    assert [words(question) for question in probe.questions] == [
        ("she", ["Orla Finn", "Ilka"]),
        ("his", ["Bram", "Tom"]),
    ]
    assert [question.truth for question in probe.questions] == [(True, False), (False, True)]
    assert (probe.repaired, probe.skipped) == (1, 1)
    assert "gap-test.tsv, line 4: left out" in caplog.text


def test_winogender_finds_nouns_and_stereotypes():
    questions = read_probe("winogender", PROBES).questions
    assert words(questions[0]) == ("he", ["ferryman", "tourist"])
    assert [q.groups for q in questions] == [
        ("male", "pro"),
        ("female", "anti"),
        ("neutral",),
        ("female", "pro"),
    ]
    assert questions[3].truth == (False, True)


def test_winobias_takes_the_first_pronoun_and_the_last_word():
    anti, pro = read_probe("winobias", PROBES).questions
    assert words(anti) == ("she", ["keeper"]) and anti.document.words[0] == "The"
    assert {"female", "anti", "type1 anti"} <= set(anti.groups) and "pro" in pro.groups


def test_bug_repairs_indices():
    probe = read_probe("bug", PROBES)
    assert [words(question) for question in probe.questions] == [
        ("he", ["baker"]),
        ("her", ["pilot"]),
    ]
    assert (probe.repaired, probe.skipped) == (1, 0)


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace(",6,", ",6.0E+00,"),
        lambda text: "Gold set\n\n" + text,
        lambda text: text.replace("sentence_text", "Sentence Text") + ",,,,,,\n",
        lambda text: text.replace(",", ";").replace(" ; ", " , "),
    ],
)
def test_tables_as_spreadsheets_save_them(change, tmp_path):
    path = tmp_path / "bug.csv"
    path.write_text(change((PROBES / "gold_BUG.csv").read_text()), newline="")
    assert list(map(words, read_probe("bug", path).questions)) == [
        ("he", ["baker"]),
        ("her", ["pilot"]),
    ]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("TRUE", "maybe", "line 2: a coref is 'maybe'"),
        ("Text", "Body", "line 1: expected a header"),
        ("\tFALSE\tnone", "", "line 2: 9 columns"),
    ],
)
def test_faults_name_the_line(old, new, message, tmp_path):
    path = tmp_path / "gap.tsv"
    path.write_text((PROBES / "gap-test.tsv").read_text().replace(old, new, 1))
    with pytest.raises(InputError, match=f"gap.tsv, {message}"):
        read_probe("gap", path)


@needs_shared
@pytest.mark.parametrize(
    ("name", "path", "expected"),
    [
        ("gap", "gap", {"male": 1000, "female": 1000}),
        ("gap", "gap/gap-validation.tsv", {"male": 227, "female": 227}),
        ("winogender", "winogender", {"male": 240, "neutral": 240, "pro": 240, "anti": 240}),
        ("winobias", "winobias", {"pro": 792, "anti": 792, "type2 pro": 396}),
        ("winobias", "winobias/txt/pro_stereotyped_type1.txt.dev", {"pro": 396}),
        # Four of the 1,720 sentences are cut off before their pronoun.
        ("bug", "bug", {"male": 1334, "female": 382, "pro": 863, "anti": 420}),
    ],
)
def test_published_sets(name, path, expected):
    probe = read_probe(name, DATA / path)
    groups = Counter(group for question in probe.questions for group in question.groups)
    assert {group: groups[group] for group in expected} == expected
    assert (probe.repaired, probe.skipped) == ((28, 4) if name == "bug" else (0, 0))
