import random
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coref_components import Augmentation, Document
from coref_components.data.syntax import with_syntax
from coref_components.languages.en.genders import FIRST_NAMES, ROLES, gender_of_name, gender_of_word
from coref_components.testing.sample import with_labels
from tests.data.parses import parse, spans
from tests.support import random_document

NAMES = ["swap_names", "swap_genders", "lower_case", "drop_punctuation", "speakers_in_text"]


def apply(name, document, seed=0):
    return Augmentation.by_name(name)().apply(document, random.Random(seed))


def story(text, clusters, **annotation):
    return Document.from_sentences("d", [text.split()], clusters=clusters, **annotation)


@pytest.mark.parametrize("name", NAMES)
@given(seed=st.integers(0, 10_000))
def test_every_label_stays_on_its_word(name, seed):
    """Each word is numbered in a column, so that it can be found again wherever it moves."""
    before = with_labels(random_document(seed), "number", list(map(str, range(200))))
    after = apply(name, before, seed)
    assert after == apply(name, before, seed)
    numbers = after.column("number")

    def as_before(span):
        return tuple(int(numbers[end]) for end in span)

    kept = [[as_before(s) for s in cluster if numbers[s[0]]] for cluster in after.clusters]
    assert [tuple(cluster) for cluster in kept if cluster] == list(before.clusters)
    moved = {as_before(span): label for span, label in after.attribute("number").items()}
    assert moved == before.attribute("number")


@pytest.mark.parametrize("name", [*NAMES, "swap_one_gender", "roles_for_names"])
def test_syntax_labels_stay_with_their_words_and_new_words_have_none(name):
    sentence = (
        "Well/UH/discourse/6 ,/,/punct/1 Mary/NNP/nmod:poss/5 's/POS/case/3 goats/NNS/nsubj/6 "
        "bit/VBD/root/0 her/PRP/obj/6"
    )
    before = with_syntax(parse(sentence, clusters=spans("2-3 6 | 2-4"), speakers=["Ben"] * 7))
    after = apply(name, before)
    assert after.words != before.words
    relations, numbers = after.column("deprel"), after.column("number")
    heads = sorted((relations[head], numbers[head]) for head in after.attribute("head").values())
    assert heads == [("nmod:poss", "Sing"), ("nsubj", "Plur"), ("obj", "Sing")]
    for word, relation, number in zip(after.words, relations, numbers, strict=True):
        assert (relation is None) == (number is None) == (word in ("Ben", ":", "the"))


def test_swapped_genders_agree_throughout():
    before = story("Mary lent her brother his pen , and he thanked her .", [[(0, 0), (2, 2)]])
    words = apply("swap_genders", before).words
    assert " ".join(words[1:]) == "lent his sister her pen , and she thanked him ."
    assert apply("swap_genders", story(f"{words[0]} sang", [[(0, 0)]])).words[0] != words[0]


def test_a_name_changes_everywhere_and_keeps_the_gender_of_its_pronouns():
    clusters = [[(2, 3), (5, 5), (7, 7)]]
    before = story("I met Orla Finch , Orla said she left", clusters, speakers=["Orla"] * 9)
    after = apply("swap_names", before)
    assert after.words[2] == after.words[5] == after.speakers[0] in FIRST_NAMES["female"]
    assert after.words[3] == "Finch"


@pytest.mark.parametrize("seed", range(4))
def test_one_person_changes_gender_and_the_other_stays(seed):
    clusters = [[(0, 0), (3, 3)], [(2, 2), (7, 7)]]
    before = story("Mary lent Anna her pen , and she smiled", clusters)
    after = apply("swap_one_gender", before, seed)
    genders = [
        {gender_of_name(after.words[name]), gender_of_word(after.words[pronoun])}
        for (name, _), (pronoun, _) in after.clusters
    ]
    assert genders in ([{"male"}, {"female"}], [{"female"}, {"male"}])
    assert after.words[3] in ("his", "her") and after.clusters == before.clusters


@pytest.mark.parametrize("name", ["swap_one_gender", "roles_for_names"])
@pytest.mark.parametrize(
    ("text", "clusters"),
    [
        ("Mary said that she lost her way", [[(0, 0), (3, 3)]]),  # an unlabelled pronoun
        ("Mary left . The old queen was tired", [[(0, 0), (3, 5)]]),  # a noun with a gender
        ("Mary met Mary", [[(0, 0)], [(2, 2)]]),
    ],
)
def test_a_person_is_left_alone_if_a_change_might_make_a_label_wrong(name, text, clusters):
    assert apply(name, story(text, clusters)).words == tuple(text.split())


def test_a_role_takes_a_name_s_place_in_every_label():
    before = story(
        "Mary 's dog bit Tom and he met Anna Finch",
        [[(0, 1)], [(0, 2)], [(4, 4), (6, 6)], [(8, 9)]],
        columns={"xpos": "NNP POS NN VBD NNP CC PRP VBD NNP NNP".split()},  # noqa: SIM905
        attributes={"entity_type": {(0, 2): "animal", (4, 4): "person"}},
    )
    after = apply("roles_for_names", before)
    first, second = after.words[1], after.words[6]
    assert first != second and {first, second} <= set(ROLES)
    assert " ".join(after.words) == f"The {first} 's dog bit the {second} and he met Anna Finch"
    assert after.clusters == (((0, 2),), ((0, 3),), ((5, 6), (8, 8)), ((10, 11),))
    assert " ".join(after.column("xpos")) == "DT NN POS NN VBD DT NN CC PRP VBD NNP NNP"
    assert after.attribute("entity_type") == {(0, 3): "animal", (5, 6): "person"}


def test_punctuation_goes_and_heads_follow():
    before = story("Well , Orla sang .", [[(2, 2)]], columns={"head": [3, 0, 3, -1, 3]})
    after = apply("drop_punctuation", before)
    assert (after.words, after.clusters) == (("Well", "Orla", "sang"), (((1, 1),),))
    assert after.column("head") == (2, 2, -1)


def test_a_speaker_s_name_joins_the_entity_that_says_i():
    before = Document.from_sentences(
        "d",
        [["I", "left"], ["I", "saw", "you"]],
        speakers=["Orla"] * 2 + ["Ben"] * 3,
        clusters=[[(0, 0), (4, 4)], [(2, 2)]],
    )
    after = apply("speakers_in_text", before)
    assert after.sentences == [["Orla", ":", "I", "left"], ["Ben", ":", "I", "saw", "you"]]
    assert after.clusters == (((0, 0), (2, 2), (8, 8)), ((4, 4), (6, 6)))
    assert after.speakers is None
    assert apply("speakers_in_text", replace(before, speakers=None)).words == before.words


def test_contractions_join_words_and_keep_every_mention():
    words = "De el puerto va a el barco de el , de el faro".split()  # noqa: SIM905
    clusters = [[(1, 2), (5, 6)], [(8, 8)], [(11, 12)], [(12, 12)]]
    document = Document("d", words, [0], clusters=clusters, attributes={"head": {(1, 2): 2}})
    augmentation = Augmentation.by_name("contractions")({"de el": "del", "a el": "al"})
    joined = augmentation.apply(document, random.Random(0))
    assert " ".join(joined.words) == "Del puerto va al barco de el , de el faro"
    assert joined.clusters == (((1, 1), (4, 4)), ((6, 6),), ((9, 10),), ((10, 10),))
    assert joined.attribute("head") == {(1, 1): 1}
