"""Gives text and offsets to documents that have only words."""

from collections.abc import Sequence
from dataclasses import replace

from coref_components.document import Document

_QUOTES = {"“": "``", "”": "''", "``": "``", "''": "''", "‘": "("}


def with_text(document: Document) -> Document:
    """`document` with a text made from its words, unless it has one.

    nltk only decides where spaces go, so `text[start:end]` is each word as it was given.
    """
    if document.text is not None:
        return document
    parts, offsets = [], []
    length = 0
    stand_ins = _stand_ins(document.words)
    for start, stop in document.sentence_bounds:
        for index, spaced in enumerate(_spaces_before(stand_ins[start:stop]), start):
            gap = _gap_before(document, index, spaced)
            parts += [gap, document.words[index]]
            offsets.append((length + len(gap), length + len(gap) + len(document.words[index])))
            length = offsets[-1][1]
    return replace(document, text="".join(parts), offsets=tuple(offsets))


def _gap_before(document: Document, index: int, spaced: bool) -> str:
    if index == 0:
        return ""
    if document.speakers and document.speakers[index] != document.speakers[index - 1]:
        return "\n"
    return " " if spaced else ""


def _stand_ins(words: Sequence[str]) -> list[str]:
    """The words in Treebank style, which tells opening quotation marks from closing ones."""
    stand_ins = []
    in_quotation = False
    for word in words:
        if word == '"':
            in_quotation = not in_quotation
            word = "``" if in_quotation else "''"
        stand_ins.append(_QUOTES.get(word) or "".join(word.replace("’", "'").split()) or "x")
    return stand_ins


def _spaces_before(words: list[str]) -> list[bool]:
    from nltk.tokenize.treebank import TreebankWordDetokenizer

    text = TreebankWordDetokenizer().detokenize(words)
    spaces = []
    place = 0
    for word in words:
        spaces.append(not place or text.startswith(" ", place))
        while text.startswith(" ", place):
            place += 1
        forms = [word, '"'] if word in ("``", "''") else [word]
        form = next((form for form in forms if text.startswith(form, place)), None)
        if form is None:  # nltk rewrote a word
            return [True] * len(words)
        place += len(form)
    # nltk leaves a space before a full stop that is not the last word.
    return [
        index == 0 or (space and word not in (".", ","))
        for index, (word, space) in enumerate(zip(words, spaces, strict=True))
    ]
