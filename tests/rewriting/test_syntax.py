"""Resolved text from predicted syntax and probabilities, on results that are made by hand."""

import math
import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coref_components import InputError
from coref_components.languages.en import certainty
from tests.rewriting.results import parsed, result


@pytest.mark.parametrize(
    ("example", "resolved"),
    [
        (
            "[The/DT/det *map/NN/nsubj]1 fell/VBD/root ././punct [*It/PRP/expl]1 is/VBZ/cop "
            "odd/JJ/root ././punct",
            "The map fell . It is odd .",
        ),
        (
            "[The/DT/det *map/NN/nsubj]1 fell/VBD/root ././punct [*It/PRP/nsubj]1 is/VBZ/cop "
            "easy/JJ/root to/TO/mark read/VB/advcl ././punct",
            "The map fell . The map is easy to read .",
        ),
        (
            "[The/DT/det *map/NN/nsubj]1 fell/VBD/root ././punct [*It/PRP/nsubj]1 is/VBZ/cop "
            "tiring/JJ/root to/TO/mark seek/VB/advcl piers/NNS/obj ././punct",
            "The map fell . It is tiring to seek piers .",
        ),
        (
            "[*She/PRP/nsubj]1 is/VBZ/cop [a/DT/det *baker/NN/root]1 ././punct [*She/PRP/nsubj]1 "
            "won/VBD/root",
            "She is a baker . She won",
        ),
        (
            "What/WP/root are/VBP/cop [*voles/NNS/nmod]1 ?/./punct Name/VB/root "
            "[*their/PRP$/nmod:poss]1 foes/NNS/obj",
            "What are voles ? Name voles' foes",
        ),
        (
            "[The/DT/det *cook/NN/nsubj ,/,/punct Bram/NNP/appos Varn/NNP/flat]1 said/VBD/root "
            "[*he/PRP/nsubj]1 won/VBD/ccomp",
            "The cook , Bram Varn said Bram Varn won",
        ),
        (
            "[The/DT/det *sheep/NNS/nsubj]1 know/VBP/root [*they/PRP/nsubj]1 are/VBP/cop "
            "late/JJ/ccomp",
            "The sheep know the sheep are late",
        ),
        (
            "[The/DT/det *crew/NN/nsubj]1 said/VBD/root [*they/PRP/nsubj]1 are/VBP/cop "
            "late/JJ/ccomp",
            "The crew said the crew is late",
        ),
        (
            "[A/DT/det *man/NN/nsubj in/IN/case a/DT/det hat/NN/nmod]1 lost/VBD/root "
            "[*his/PRP$/nmod:poss]1 way/NN/obj",
            "A man in a hat lost the man's way",
        ),
        (
            "Ilka/NNP/nsubj:pass Varn/NNP/flat was/VBD/aux:pass made/VBN/root [*chair/NN/xcomp]1 "
            "././punct [*She/PRP/nsubj]1 sang/VBD/root",
            "Ilka Varn was made chair . Ilka Varn sang",
        ),
        (
            "Sarah/NNP/nsubj joined/VBD/root Acme/NNP/obj as/IN/case [*chair/NN/obl]1 "
            "././punct [*She/PRP/nsubj]1 sang/VBD/root",
            "Sarah joined Acme as chair . Sarah sang",
        ),
        (
            "Sarah/NNP/nsubj replaced/VBD/root Mary/NNP/obj as/IN/case [*chair/NN/obl]1 "
            "././punct [*She/PRP/nsubj]1 sang/VBD/root",
            "Sarah replaced Mary as chair . She sang",
        ),
        (
            "We/PRP/nsubj [*swam/VBD/root]1 and/CC/cc liked/VBD/conj [*it/PRP/obj]1",
            "We swam and liked it",
        ),
    ],
)
def test_syntax_decides(example, resolved):
    assert parsed(example).resolved_text == resolved


CHAIN = "[Orla]1 came. [She]1 sat. [She]1 ate. [She]1 left."
beliefs = st.lists(st.floats(0.01, 0.99), min_size=3, max_size=3)


@given(beliefs)
def test_a_probability_is_calibrated_from_the_product_of_the_links(links):
    def log_odds(value):
        return math.log(max(value, 1e-3) / (1 - max(value, 1e-3)))

    found = result(CHAIN, beliefs=[None, *links]).resolve(min_probability=0).replacements
    weights = certainty.WEIGHTS
    for count, change in enumerate(found, 1):
        score = weights["bias"] + weights["name"] + weights["he_or_she"]
        score += weights["links"] * log_odds(math.prod(links[:count]))
        score += weights["last_link"] * log_odds(links[count - 1])
        assert change.probability == pytest.approx(1 / (1 + math.exp(-score)))
    assert len(found) == 3


def test_one_weak_link_puts_the_rest_of_its_chain_in_doubt():
    story = result(CHAIN, beliefs=[None, 0.99, 0.002, 0.9])
    assert story.resolved_text == "Orla came. Orla sat. She ate. She left."
    assert story.resolve(min_probability=0).text == "Orla came. Orla sat. Orla ate. Orla left."


def test_past_a_weak_link_a_nearer_phrase_is_written():
    text = "[Orla]1 came. [The baker]1 sat. [She]1 ate."
    assert result(text, beliefs=[None, 0.99, 0.99]).resolved_text.endswith("Orla ate.")
    assert result(text, beliefs=[None, 0.1, 0.99]).resolved_text.endswith("The baker ate.")


def test_a_repeated_name_starts_the_chain_anew():
    text = "[Orla Finn]1 came. [She]1 sat. [Finn]1 ate. [She]1 left."
    story = result(text, beliefs=[None, 0.01, 0.01, 0.99])
    assert story.resolved_text == "Orla Finn came. She sat. Finn ate. Orla Finn left."


def test_a_link_that_grammar_decides_is_sure():
    story = result("[Orla, who lost [her]1 hat]1, left.", beliefs=[None, 0.01])
    assert story.resolved_text == "Orla, who lost Orla's hat, left."


def test_annotating_only_adds_names():
    story = result("[Orla]1 fed [her]1 goats, as [she]1's kind. [The firm]2 said [they]2 buy hay.")
    text = story.resolve(style="annotate").text
    assert text == (
        "Orla fed her [Orla] goats, as she's [Orla] kind. The firm said they [the firm] buy hay."
    )
    assert re.sub(r" \[.*?\]", "", text) == story.text
    with pytest.raises(InputError, match="style must be 'replace' or 'annotate'"):
        story.resolve(style="gloss")


def test_syntax_that_is_incomplete_is_passed_over():
    whole = parsed("[*Orla/NNP/nsubj]1 said/VBD/root [*she/PRP/expl]1 won/VBD/ccomp")
    columns = {name: own for name, own in whole.columns.items() if name != "number"}
    partial = replace(whole, document=replace(whole.document, columns=columns))
    assert (whole.replacements, partial.resolved_text) == ([], "Orla said Orla won")


@pytest.mark.parametrize(("left", "right"), ['""', "“”", "‘’", "''"])
def test_an_owner_is_not_cut_inside_quotation_marks(left, right):
    example = (
        f"[The/DT/det {left}/``/punct *king/NN/nsubj of/IN/case soup/NN/nmod {right}/''/punct]1 "
        "lost/VBD/root [*his/PRP$/nmod:poss]1 hat/NN/obj"
    )
    assert parsed(example).resolved_text.endswith(f"lost the {left} king of soup {right}'s hat")


def test_a_long_phrase_is_not_cut_inside_quotation_marks():
    example = (
        "[The/DT/det *song/NN/nsubj about/IN/case “/``/punct rain/NN/nmod on/IN/case the/DT/det "
        "roofs/NNS/nmod of/IN/case old/JJ/amod towns/NNS/nmod ”/''/punct]1 ended/VBD/root "
        "and/CC/cc we/PRP/nsubj liked/VBD/conj [*it/PRP/obj]1"
    )
    resolved = parsed(example).resolved_text
    assert resolved.endswith("liked the song about “ rain on the roofs of old towns ”")


@pytest.mark.parametrize(
    ("phrase", "inside"),
    [("My aunt", "my aunt"), ("A baker", "the baker"), ("The Hague", "The Hague")],
)
def test_a_determiner_after_a_heading_loses_its_capital(phrase, inside):
    resolved = result(f"Early years [{phrase}]1 did well, and we liked [her]1.").resolved_text
    assert resolved.endswith(f"we liked {inside}.")
