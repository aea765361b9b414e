"""Small cases whose values are worked out here, for a clone that has no scorer's test suite."""

import json
from fractions import Fraction as F

import pytest

from coref_components import Document, write_documents


@pytest.fixture
def score(allennlp, tmp_path):
    """Scores two CoNLL-U texts, or two lists of clusters in which each letter is a word."""

    def run(key, response, *options):
        paths = []
        for name, side in {"key": key, "response": response}.items():
            paths.append(tmp_path / f"{name}.{'conllu' if isinstance(side, str) else 'conll'}")
            if isinstance(side, str):
                paths[-1].write_text(side)
            else:
                clusters = [[("abcdefgh".index(word),) * 2 for word in own] for own in side]
                write_documents([Document("d", [*"abcdefgh"], [0], clusters=clusters)], paths[-1])
        found = json.loads(allennlp("coref-score", *paths, "--json", *options))
        return {
            name: pytest.approx((own["recall"], own["precision"]))
            for name, own in found.items()
            if isinstance(own, dict) and "recall" in own
        }

    return run


def test_a_split_a_merge_a_miss_and_an_invention(score):
    # The overlaps: abcd with ab is 2, abcd with cdeh is 2, and ef with cdeh is 1.
    assert score(["abcd", "ef", "g"], ["ab", "cdeh"]) == {
        "mentions": (F(5, 7), F(5, 6)),
        # a-b and c-d, of 3 + 1 links in the key and 1 + 3 in the response.
        "muc": (F(2, 4), F(2, 4)),
        "b_cubed": ((F(4, 4) + F(4, 4) + F(1, 2)) / 7, (F(4, 2) + F(4, 4) + F(1, 4)) / 6),
        # abcd goes with ab, and ef with cdeh.
        "ceaf_m": (F(3, 7), F(3, 6)),
        "ceaf_e": ((F(4, 6) + F(2, 6)) / 3, (F(4, 6) + F(2, 6)) / 2),
        # abcd keeps 2 of its 6 links; ab keeps its one, and cdeh 1 of 6.
        "lea": (4 * F(2, 6) / 7, (2 + 4 * F(1, 6)) / 6),
        # Links: 2 shared, of 7 and 7. Non-links: a-e and b-e, of 14 and 8.
        "blanc": ((F(2, 7) + F(2, 14)) / 2, (F(2, 7) + F(2, 8)) / 2),
    }


def test_ceaf_gives_up_the_largest_overlap_for_a_better_total(score):
    # abcde overlaps abcfg most (3), but de and fg together give 2 + 2.
    found = score(["abcde", "fg"], ["abcfg", "de"])
    assert found["ceaf_m"] == (F(4, 7), F(4, 7))
    assert found["ceaf_e"] == ((F(4, 7) + F(4, 7)) / 2,) * 2


def test_singletons_count_unless_dropped(score):
    key, response = ["ab", "c", "d"], ["ab", "c"]
    found = score(key, response)
    assert found["muc"] == (1, 1) and found["ceaf_e"] == (F(2, 3), 1)
    assert found["b_cubed"] == (F(3, 4), 1) and found["lea"] == (F(3, 4), 1)
    assert score(key, response, "--drop-singletons")["ceaf_e"] == (1, 1)


def test_blanc_with_one_kind_of_link_in_the_key(score):
    # The key has no non-link, so only links count: 1 shared, of 3 and 1.
    assert score(["abc"], ["ab", "c"])["blanc"] == (F(1, 3), 1)


def test_an_empty_response_scores_zero(score):
    assert all(values == (0, 0) for values in score(["ab"], []).values())


def conllu(*sentences):
    """Each row is `ID`, `ID ENTITY` or `ID ENTITY DEPS`."""
    lines = ["# newdoc id = d", "# global.Entity = eid-etype-head"]
    for sentence in sentences:
        for row in sentence:
            id, entity, deps = [*row.split(), "_", "_"][:3]
            misc = "_" if entity == "_" else f"Entity={entity}"
            lines.append("\t".join([id, "w", *"______", deps, misc]))
        lines.append("")
    return "\n".join(lines)


@pytest.mark.parametrize(
    ("rows", "matches"),
    [
        (["1 (e1--3", "2", "3", "4 e1)"], {"exact", "head", "partial"}),
        (["1 (e1--1", "2", "3", "4 e1)"], {"exact", "partial"}),  # another head
        (["1", "2 (e1--2", "3 e1)", "4"], {"head", "partial"}),
        (["1 (e1--2", "2 e1)", "3", "4"], set()),  # inside, but without the head
        (["1 (e1[1/2]--2)", "2", "3 (e1[2/2]--2", "4 e1[2/2])"], {"head", "partial"}),  # a gap
    ],
)
def test_the_three_matchings(rows, matches, score):
    key = conllu(["1 (e1--3", "2", "3", "4 e1)", "5 (e1--1)"])
    for match in ("exact", "head", "partial"):
        found = score(key, conllu([*rows, "5 (e1--1)"]), "--match", match)
        assert found["muc"] == (match in matches,) * 2, match


NAMES = ["1 (e1--1)", "2 (e2--1)"]
ZEROS = conllu(NAMES, ["0.1 (e1--1) 1:nsubj", "1", "1.1 (e2--1) 1:obj", "2"])


@pytest.mark.parametrize(
    ("rows", "dependent", "linear"),
    [
        (["0.1 (e1--1) 1:nsubj", "1", "1.1 (e2--1) 1:obj", "2"], 1, 1),
        # Both stand elsewhere.
        (["1", "2", "2.1 (e2--1) 1:obj", "2.2 (e1--1) 1:nsubj"], 1, 0),
        # They stand right, with each other's relation, which outweighs the place.
        (["0.1 (e1--1) 1:obj", "1", "1.1 (e2--1) 1:nsubj", "2"], 0, 1),
        # The parent alone is enough.
        (["0.1 (e1--1) 1:nsubj", "1", "2", "2.1 (e2--1) 1:iobj"], 1, 0.5),
        # With no parent in common, the place decides.
        (["0.1 (e1--1) 2:nsubj", "1", "2", "2.1 (e2--1) 2:obj"], 0.5, 0.5),
    ],
)
def test_zeros_match_by_their_dependencies_or_by_their_place(rows, dependent, linear, score):
    response = conllu(NAMES, rows)
    assert score(ZEROS, response)["muc"] == (dependent,) * 2
    assert score(ZEROS, response, "--zero-match", "linear")["muc"] == (linear,) * 2


def test_a_zero_belongs_to_its_own_sentence(score):
    # It follows the same word as the key's 0.1, and names a parent with the same number.
    response = conllu([*NAMES, "2.1 (e1--1) 1:nsubj"], ["1", "1.1 (e2--1) 1:obj", "2"])
    assert score(ZEROS, response)["muc"] == (0.5, 0.5)


@pytest.mark.parametrize("match", ["exact", "head"])
@pytest.mark.parametrize("suffix", ["conllu", "jsonl"])
def test_a_response_with_no_zeros_misses_them_unless_they_are_dropped(
    match, suffix, allennlp, tmp_path
):
    key, response = tmp_path / "key.conllu", tmp_path / f"response.{suffix}"
    key.write_text(ZEROS)
    allennlp("coref-convert", key, response)
    command = ["coref-score", key, response, "--json", "--match", match]
    kept, dropped = (json.loads(allennlp(*command, *more)) for more in ([], ["--drop-zeros"]))
    assert (kept["mentions"]["recall"], dropped["mentions"]["recall"]) == (0.5, 1)
    assert kept["zero_mentions_left_out"] == {"key": 0, "response": 0}
    assert dropped["zero_mentions_left_out"] == {"key": 2, "response": 0}


def test_a_treebank_is_no_key_but_may_be_a_response(score):
    treebank = conllu(["1", "2"], ["1", "2"]).replace("# global.Entity", "# note")
    assert score(ZEROS, treebank)["mentions"] == (0, 0)
    with pytest.raises(SystemExit, match="key.conllu has no coreference layer"):
        score(treebank, ZEROS)
