"""What a CoNLL-U file needs before it can hold predicted zeros: empty nodes, and their graph."""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import takewhile

from coref_components.document import ROOT, Document, zeros_on_verbs
from coref_components.formats.conllu_columns import EMPTY_NODE, HEAD_PLACE
from coref_components.formats.zeros import BLANK, TAG, as_empty_nodes

logger = logging.getLogger(__name__)

_RELATION_PLACE, _DEPS_PLACE = 7, 8
_WORD_ROW = re.compile(r"\d+\t")
_ANY_ROW = re.compile(r"\s*\d")
_TOKEN_ROW = re.compile(r"\s*\d+-\d+\s")


def with_nodes(documents: list[Document]) -> tuple[list[Document], bool]:
    """The `documents` with an empty node for each zero on a verb, and whether there was any."""
    has_zeros = any(map(zeros_on_verbs, documents))
    if has_zeros and any(own.words and "head" not in (own.columns or {}) for own in documents):
        logger.warning(
            "CoNLL-U's empty nodes need a tree, so a sentence without one gets a placeholder: "
            "every word hangs on the first, as `dep`"
        )
    documents = list(map(as_empty_nodes, documents))
    return list(map(_with_some_tree, documents)) if has_zeros else documents, has_zeros


def _with_some_tree(document: Document) -> Document:
    columns = dict(document.columns or {})
    size = len(document.words)
    is_empty = columns.get(EMPTY_NODE, [False] * size)
    heads, relations = (list(columns.get(name, [None] * size)) for name in ("head", "deprel"))
    for start, stop in document.sentence_bounds:
        words = [index for index in range(start, stop) if not is_empty[index]]
        if all(heads[word] is None for word in words):
            for word in words:
                is_first = word == words[0]
                heads[word], relations[word] = (ROOT, "root") if is_first else (words[0], "dep")
    return replace(document, columns=columns | {"head": tuple(heads), "deprel": tuple(relations)})


def with_new_nodes(lines: Sequence[str], wanted: Mapping[int, str]) -> list[list[str]]:
    """Each of a file's `lines`, after any empty node that has to go before it.

    `wanted` has a relation by the number of a word's line. An empty node that already depends on
    that word in that way is not added again.
    """
    added: list[list[str]] = [[] for _ in lines]
    for number, relation in wanted.items():
        word = int(lines[number - 1].split()[0])
        if find_node(lines, number, relation) is None:
            place = number - 1 - (number > 1 and bool(_TOKEN_ROW.match(lines[number - 2])))
            before = re.match(rf"\s*{word - 1}\.(\d+)\s", lines[place - 1]) if place else None
            id = f"{word - 1}.{int(before[1]) + 1 if before else 1}"
            cells = [id, BLANK, "_", TAG, "_", "_", "_", "_", f"{word}:{relation}", "_"]
            added[place].append("\t".join(cells))
    if any(added):
        lines = list(_with_graph(lines))
    return [[*new, line] for new, line in zip(added, lines, strict=True)]


def find_node(lines: Sequence[str], number: int, relation: str) -> int | None:
    """The line of an empty node that has that `relation` to the word on line `number`."""
    wanted = f"{lines[number - 1].split()[0]}:{relation}"
    for side in (range(number - 1, 0, -1), range(number + 1, len(lines) + 1)):
        for own in takewhile(lambda own: _ANY_ROW.match(lines[own - 1]), side):
            cells = lines[own - 1].split()
            if "." in cells[0] and wanted in cells[-2].split("|"):
                return own
    return None


def _with_graph(lines: Sequence[str]) -> Iterator[str]:
    """`lines` in which each word that has a tree and no enhanced dependencies gets its tree's."""
    for line in lines:
        cells = line.split("\t") if _WORD_ROW.match(line) else []
        if len(cells) > _DEPS_PLACE and cells[_DEPS_PLACE] == "_" != cells[HEAD_PLACE]:
            cells[_DEPS_PLACE] = f"{cells[HEAD_PLACE]}:{cells[_RELATION_PLACE]}"
            line = "\t".join(cells)
        yield line
