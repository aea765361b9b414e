"""Other names and genders for the people of an English text."""

import random
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace

from coref_components.data.augmentations.base import Augmentation, annotated_spans, reworded
from coref_components.document import Document
from coref_components.text.genders import (
    COUNTERPARTS,
    FIRST_NAMES,
    OTHER_GENDER,
    TITLES,
    gender_of_name,
    gender_of_word,
)
from coref_components.text.lexicon import POSSESSIVE_ENDINGS, STOP_WORDS

# After these, "her" is an object and "his" stands alone.
_NOT_OWNED = frozenset(
    [*STOP_WORDS, "to", "that", "with", "as", "by", "but", "if", "because", "up"]
)


@Augmentation.register("swap_names")
class SwapNames(Augmentation):
    """Gives each person another first name of the same gender. Registered as `swap_names`."""

    def apply(self, document: Document, rng: random.Random) -> Document:
        """A name changes wherever it stands, also among the speakers."""
        return _renamed(document, _first_names(document), rng)


@Augmentation.register("swap_genders")
class SwapGenders(Augmentation):
    """Swaps he and she, man and woman and so on, and first names. Registered as `swap_genders`."""

    def apply(self, document: Document, rng: random.Random) -> Document:
        """All people change at once, so those who differed in gender still do."""
        genders = {name: OTHER_GENDER[gender] for name, gender in _first_names(document).items()}
        return _renamed(reworded(document, list(_counterparts(document))), genders, rng)


def _counterparts(document: Document) -> Iterator[str]:
    words, tags = document.words, (document.columns or {}).get("xpos")
    phrase_starts = {start for start, end in annotated_spans(document) if end > start}
    for index, word in enumerate(words):
        lower = word.lower()
        if lower not in ("her", "his"):
            yield _cased_like(word, COUNTERPARTS[lower]) if lower in COUNTERPARTS else word
            continue
        if tags and tags[index]:
            owns = tags[index] == "PRP$"
        else:
            following = words[index + 1].lower() if index + 1 < len(words) else ""
            owns = index in phrase_starts or (
                following[:1].isalnum() and following not in _NOT_OWNED
            )
        as_owner, alone = ("his", "him") if lower == "her" else ("her", "hers")
        yield _cased_like(word, as_owner if owns else alone)


def _first_names(document: Document) -> dict[str, str]:
    """The gender of each first name: that of its entity's pronouns, or else its usual one."""
    genders: dict[str, str] = {}
    surnames: set[str] = set()
    for cluster in document.clusters or ():
        phrases = [document.words[start : end + 1] for start, end in cluster]
        votes = Counter(gender_of_word(phrase[0]) for phrase in phrases if len(phrase) == 1)
        del votes[None]
        for phrase in phrases:
            name = phrase[:-1] if phrase[-1] in POSSESSIVE_ENDINGS else phrase
            if not name or not all(word.istitle() for word in name):
                continue
            surnames.update(name[1:])
            first = name[0]
            gender = votes.most_common(1)[0][0] if votes else gender_of_name(first)
            if gender and (gender_of_name(first) or _could_be_a_name(first, document)):
                genders.setdefault(first, gender)
    return {name: gender for name, gender in genders.items() if name not in surnames}


def _could_be_a_name(word: str, document: Document) -> bool:
    """Any word has a capital at the start of a sentence, or in a title."""
    lower = word.lower()
    known = lower in COUNTERPARTS or lower in TITLES or lower in STOP_WORDS or gender_of_word(word)
    inside = set(range(len(document.words))) - set(document.sentence_starts)
    capitalised_inside = any(document.words[index] == word for index in inside)
    return not known and len(word) > 2 and capitalised_inside and lower not in document.words


def _renamed(document: Document, genders: Mapping[str, str], rng: random.Random) -> Document:
    taken = {*document.words, *(document.speakers or ())}
    names = {}
    for name, gender in genders.items():
        if free := [other for other in FIRST_NAMES[gender] if other not in taken]:
            names[name] = rng.choice(free)
            taken.add(names[name])
    speakers = document.speakers and tuple(names.get(name, name) for name in document.speakers)
    renamed = reworded(document, [names.get(word, word) for word in document.words])
    return replace(renamed, speakers=speakers)


def _cased_like(model: str, word: str) -> str:
    if model.isupper():
        return word.upper()
    return word.capitalize() if model[0].isupper() else word
