"""Two English constructions that say what a pronoun means. Positions count in a text's words."""

from collections.abc import Sequence

from coref_components.text.mention_forms import form_of

# The possessives that can refer to what a relative pronoun does.
_AGREEING = {"who": ("his", "her", "their"), "which": ("its", "their")}
_LONGEST_VERB_PHRASE = 4  # words, as in "who had just lost all his"
_BEFORE_OBJECT_CLAUSES = frozenset(["of", "in", "on", "at", "for", "from", "with", "to", "by"])


def relative_clause_noun(words: Sequence[str], possessive: int) -> int | None:
    """Where the noun stands in "the man who lost his hat", given the position of "his".

    None unless the relative pronoun is the clause's subject, and no other candidate lies between.
    """
    relatives = [word for word, own in _AGREEING.items() if words[possessive] in own]
    for position in range(possessive - 1, max(possessive - _LONGEST_VERB_PHRASE - 2, 0), -1):
        word = words[position]
        if word in _AGREEING:
            noun = position - (2 if words[position - 1] == "," else 1)
            is_subject = position < possessive - 1 and words[noun] not in _BEFORE_OBJECT_CLAUSES
            return noun if word in relatives and is_subject and noun >= 0 else None
        if not word.isalpha() or form_of([word]) != "bare":
            return None
    return None


def is_role(words: Sequence[str], first: int, last: int, pronoun: int) -> bool:
    """Whether the phrase from `first` to `last` is the role in "as a student, she left"."""
    opening = [word.lower() for word in words[max(first - 1, 0) : first + 1]]
    compares = first > 1 and words[first - 2] in ("such", "well")
    adjacent = pronoun == last + 1 or (pronoun == last + 2 and words[last + 1] == ",")
    return opening in (["as", "a"], ["as", "an"]) and adjacent and not compares
