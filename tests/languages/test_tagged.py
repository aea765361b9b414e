"""Names and resolved text in a language of which only the parts of speech are known."""

import re
from dataclasses import replace

import pytest

from coref_components import InputError, Result
from tests.rewriting.results import result


def tagged(example, **options):
    """Each word is `word/UPOS`, and a verb that stands for its dropped subject is `word/ZERO`."""
    tags = re.findall(r"/([A-Z]+)", example)
    plain = result(re.sub(r"/[A-Z]+", "", example), **options)
    zeros = {(word, word): "nsubj" for word, tag in enumerate(tags) if tag == "ZERO"}
    columns = {"upos": [tag.replace("ZERO", "VERB") for tag in tags]}
    document = replace(plain.document, columns=columns, attributes={"zero": zeros})
    return replace(plain, document=document, language="xx")


@pytest.mark.parametrize(
    ("mention", "name", "is_named"),
    [
        ("el/DET alcalde/NOUN nuevo/ADJ Luis/PROPN Paz/PROPN", "Luis Paz", True),
        ("Ana/PROPN ,/PUNCT que/PRON rema/VERB ,/PUNCT", "Ana", True),
        ("el/DET Banco/PROPN de/ADP Soria/PROPN", "Banco de Soria", True),
        ("(/PUNCT BDS/PROPN )/PUNCT", "BDS", True),
        ("el/DET alcalde/NOUN de/ADP Soria/PROPN", "el alcalde de Soria", False),
        ("Karis/PROPN båt/NOUN", "Karis båt", False),
        ("Ana/PROPN y/CCONJ Luis/PROPN", "Ana y Luis", False),
        ("la/DET casa/NOUN en/ADP la/DET que/PRON vive/VERB", "la casa", False),
        ("der/DET Mann/NOUN ,/PUNCT der/PRON rudert/VERB", "der Mann", False),
        (
            "la/DET venta/NOUN " + "de/ADP la/DET red/NOUN " * 2 + "de/ADP Soria/PROPN",
            "la venta de la red de la red",
            False,
        ),
    ],
)
def test_an_entity_is_called_by_its_name_or_its_noun_phrase(mention, name, is_named):
    example = f"[Su/DET]1 suerte/NOUN [cambió/ZERO]1 ./PUNCT [{mention}]1 ./PUNCT"
    (entity,) = tagged(example).entities
    assert (entity.name, entity.is_named) == (name, is_named)


def test_pronouns_possessives_and_zeros_get_a_note_and_no_word_changes():
    found = tagged(
        "[Ana/PROPN]1 vio/VERB [la/DET barca/NOUN]2 ./PUNCT Hoy/ADV [la/PRON]2 [vende/ZERO]1 "
        "a/ADP [su/DET]1 tío/NOUN ./PUNCT"
    )
    expected = "Ana vio la barca . Hoy la [la barca] vende [Ana] a su [Ana] tío ."
    assert found.resolved_text == found.resolve(style="annotate").text == expected
    assert Result.from_json(found.to_json()).resolved_text == expected
    assert found.resolve(19, once=True, names={0: "A. Paz"}).text.count("[A. Paz]") == 1


@pytest.mark.parametrize(
    "example",
    [
        "[Hans/PROPN]1 ,/PUNCT [der/PRON]1 rudert/VERB",
        "[Luis/PROPN]1 [se/PRON]1 lava/VERB",
        "[el/DET hombre/NOUN con/ADP [su/DET]1 perro/NOUN]1",
        "[Er/PRON]1 sagt/VERB ,/PUNCT [er/PRON]1 rudert/VERB",
        "[Ana/PROPN]1 ríe/VERB ./PUNCT [He/AUX]1 visto/VERB",  # no English pronoun
    ],
)
def test_a_note_that_would_say_nothing_is_left_out(example):
    assert tagged(example).replacements == []


def test_a_doubtful_link_gets_no_note_and_a_noun_gets_one_on_request():
    example = "[Ana/PROPN]1 ríe/VERB ./PUNCT [Ella/PRON]1 rema/VERB ./PUNCT [La/DET tía/NOUN]1"
    found = tagged(example, beliefs=[None, 0.5, 0.9])
    assert found.replacements == []
    resolved = found.resolve(min_probability=0, pronouns_only=False).text
    assert resolved == "Ana ríe . Ella [Ana] rema . La tía [Ana]"


@pytest.mark.parametrize("wish", [{"style": "replace"}, {"speakers": True}])
def test_asking_for_replacement_says_why_not(wish):
    with pytest.raises(InputError, match="needs the grammar of the text's language.*only English"):
        tagged("[Ana/PROPN]1 ríe/VERB ./PUNCT [Ella/PRON]1 rema/VERB").resolve(**wish)
