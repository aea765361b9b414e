"""The tags and trees in CoNLL-U's columns 3 to 8, which some CoNLL-2012 files have too."""

import logging
from collections.abc import Sequence

from coref_components.common.errors import printable
from coref_components.document import ROOT, Columns, Document
from coref_components.formats import cells

logger = logging.getLogger(__name__)

TAG_PLACES = {"lemma": 2, "upos": 3, "xpos": 4, "feats": 5, "deprel": 7}
HEAD_PLACE = 6
EMPTY_NODE = "empty_node"  # the column that is True for an empty node that is read as a word
NAMES = ("lemma", "upos", "xpos", "feats", "head", "deprel")


def read(sentences: Sequence[Sequence[Sequence[str]]], where: str) -> Columns:
    """The columns that hold anything. `sentences` has the cells of each word."""
    rows = [row for sentence in sentences for row in sentence]
    tags = {name: [row[place] for row in rows] for name, place in TAG_PLACES.items()}
    columns = dict(cells.read_columns(tags, [row[1] for row in rows], blanks=("_", "")))
    heads: list[int | None] = []
    strays = 0
    for sentence in sentences:
        places = {str(number): len(heads) + number - 1 for number in range(1, len(sentence) + 1)}
        places["0"] = ROOT
        heads += [places.get(row[HEAD_PLACE]) for row in sentence]
        strays += sum(row[HEAD_PLACE] not in places and row[HEAD_PLACE] != "_" for row in sentence)
    if strays:
        message = "%s: left out %d head(s) that are no word of their sentence"
        logger.warning(message, printable(where), strays)
    if any(head is not None for head in heads):
        columns["head"] = tuple(heads)
    return {name: columns[name] for name in NAMES if name in columns}


def node_ids(document: Document) -> list[str]:
    """Each word's number in its sentence: `3`, or `3.1` for an empty node after it."""
    is_empty = (document.columns or {}).get(EMPTY_NODE, (False,) * len(document.words))
    ids = []
    for start, stop in document.sentence_bounds:
        word = empty = 0
        for index in range(start, stop):
            word, empty = (word, empty + 1) if is_empty[index] else (word + 1, 0)
            ids.append(f"{word}.{empty}" if empty else str(word))
    return ids


def write(document: Document, ids: Sequence[str], enhanced: bool = False) -> list[tuple[str, ...]]:
    """Each word's cells from LEMMA to DEPS, given the `ids`. A head elsewhere is blank.

    With `enhanced`, DEPS repeats the tree.
    """
    written = {name: cells.written_column(document, name, "_") for name in TAG_PLACES}
    written["head"] = ["_"] * len(document.words)
    if heads := (document.columns or {}).get("head"):
        for start, stop in document.sentence_bounds:
            for index, head in enumerate(heads[start:stop], start):
                if head == ROOT:
                    written["head"][index] = "0"
                elif head is not None and start <= head < stop:
                    written["head"][index] = ids[head]
    rows = []
    for id, *tags, head, deprel in zip(ids, *(written[name] for name in NAMES), strict=True):
        deps = "_" if head == "_" else f"{head}:{deprel}"
        if id.isdecimal():
            rows.append((*tags, head, deprel, deps if enhanced else "_"))
        else:  # an empty node is only in the enhanced graph
            rows.append((*tags, "_", "_", deps))
    return rows
