"""Puts new clusters into a CoNLL-2012 or CoNLL-U file, and changes nothing else.

The one exception is a predicted zero, which needs an empty node and the enhanced dependencies.
"""

import logging
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from os import PathLike
from pathlib import Path
from types import ModuleType

from coref_components.common.errors import InputError
from coref_components.common.files import LINE_END, read_text, split_lines, write_text
from coref_components.document import Document, Span, zeros_on_verbs
from coref_components.formats import (
    cells,
    cluster_names,
    conll2012,
    conllu_zeros,
    corefud,
    corefud_relations,
    corpus,
    zeros,
)
from coref_components.formats.arguments import as_documents, as_path
from coref_components.formats.brackets import brackets_by_word, without_crossing
from coref_components.formats.corefud_entities import EntityMention, Node
from coref_components.formats.empty_nodes import with_empty_nodes

logger = logging.getLogger(__name__)

_Named = Iterator[tuple[Document, list[str]]]  # each document, with its clusters' names
_LAST_CELL = re.compile(r"[^ \t]*(?=[ \t]*$)")
# Bridging and split antecedents name the old entities.
_OLD_ANNOTATION = re.compile(r"(entity|bridge|splitante|split|coref_chains)=", re.IGNORECASE)
_NEW_DOCUMENT = re.compile(r"\s*#\s*newdoc", re.IGNORECASE)


def write_predictions(
    documents: Iterable[Document], source: str | PathLike, path: str | PathLike
) -> None:
    """Writes a copy of a CoNLL-U or CoNLL-2012 corpus in which only the coreference is new.

    Args:
        documents: The source's documents, in its order, each with its new clusters.
        source: The file, folder or glob that they were read from.
        path: The one file to write. It must not be one of the source's.

    Examples:
        >>> from coref_components import Document, load
        >>> from coref_components import read_documents, write_documents, write_predictions
        >>> words = ["Orla", "said", "she", "was", "late", "."]
        >>> write_documents([Document("note", words, [0], clusters=[])], "corpus.conllu")
        >>> results = load("fast").predict(read_documents("corpus.conllu"))
        >>> documents = [result.document for result in results]
        >>> write_predictions(documents, "corpus.conllu", "predicted.conllu")
        >>> [document.clusters for document in read_documents("predicted.conllu")]
        [(((0, 0), (2, 2)),)]
    """
    predicted, target = list(as_documents(documents)), as_path("path", path)
    files, formats = [], set()
    expected: list[list[Document]] = []  # each document, as it may have been read
    for file, lines, reader in corpus.open_corpus(as_path("source", source)):
        formats.add(reader)
        if reader not in (conll2012, corefud) or len(formats) > 1:
            raise InputError(
                f"{file}: the source must be all CoNLL-U or all CoNLL-2012; use write_documents"
            )
        if target.exists() and target.samefile(file):
            raise InputError(f"{target}: the copy would replace its source")
        files.append((file, read_text(file)))
        if reader is corefud:
            expected += (
                [own.document, with_empty_nodes(own)] for own in corefud.parse(lines, file)
            )
        else:
            expected += ([document] for document in conll2012.read(lines, file))
    if len(predicted) != len(expected):
        raise InputError(f"{source} has {len(expected)} document(s), not {len(predicted)}")
    for document, readings in zip(predicted, expected, strict=True):
        if document.clusters is None or document.words not in (own.words for own in readings):
            raise InputError(
                f"document {document.id} needs clusters, and the words of {readings[0].id}, "
                f"which has its place in {source}"
            )
    write_text(target, rewrite(formats.pop(), files, predicted))


def rewrite(
    format: ModuleType, files: Sequence[tuple[Path, str]], predicted: Iterable[Document]
) -> Iterator[str]:
    """Each file's new text, fit to follow the one before. `predicted` has all their documents."""
    whole = list(map(without_crossing, predicted))
    naming = cluster_names.in_conll2012 if format is conll2012 else cluster_names.in_conllu
    documents = zip(whole, naming(whole), strict=True)
    for index, (path, text) in enumerate(files, 1):
        if format is conll2012:
            text = _into_conll2012(text, path, documents)
        else:
            text = _into_corefud(text, path, documents)
        yield text if index == len(files) else _with_blank_last_line(text)


def _with_blank_last_line(text: str) -> str:
    if split_lines(text[-8:])[-2:] == ("", ""):
        return text
    return f"{text}\n" if text.endswith("\n") else f"{text}\n\n"


def _into_conll2012(text: str, path: Path, predicted: _Named) -> str:
    lines = list(split_lines(text))
    left_out: set[str] = set()
    for rows, (document, names) in zip(conll2012.word_lines(lines, path), predicted, strict=False):
        brackets = brackets_by_word(document, names)
        left_out |= cells.relations_of(document)
        for index, (number, has_cell) in enumerate(rows):
            line = lines[number - 1]
            new = "|".join(brackets.get(index, ()))
            if not has_cell:
                lines[number - 1] = line.rstrip(" \t") + f"\t{new}" if new else line
            elif cell := _LAST_CELL.search(line):
                none = cell[0] if cell[0] in ("-", "_") else "-"
                lines[number - 1] = line[: cell.start()] + (new or none) + line[cell.end() :]
    cells.warn_left_out("CoNLL-2012", left_out)
    return "".join(line + end for line, end in zip(lines, _line_ends(text), strict=True))


def _into_corefud(text: str, path: Path, predicted: _Named) -> str:
    """Mentions get their heads from the file's own trees, or else from the model."""
    files = list(corefud.parse(split_lines(text), path))
    named = list(islice(predicted, len(files)))
    if any(zeros_on_verbs(document) for document, _ in named):
        text = _with_nodes_for_zeros(text, files, [document for document, _ in named])
        files = list(corefud.parse(split_lines(text), path))
    lines, ends = split_lines(text), _line_ends(text)
    annotation: dict[int, list[str]] = {}
    left_out: set[str] = set()
    replaced = 0
    for old, (document, names) in zip(files, named, strict=False):
        nodes, document = _nodes_with_zeros(document, old, lines), zeros.as_empty_nodes(document)
        heads = _Heads(old, nodes, (document.attributes or {}).get("head", {}))
        brackets = brackets_by_word(document, names, heads.field)
        links, inexpressible = corefud_relations.write(document, names)
        for word, marks in brackets.items():
            annotation[old.lines[nodes[word]]] = [f"Entity={''.join(marks)}", *links.get(word, ())]
        left_out |= inexpressible
        replaced += max(old.links_beyond(document), 0)
    cells.warn_left_out("CoNLL-U", left_out)
    if replaced:
        message = "%s: the copy lacks %d Bridge or SplitAnte link(s), which named the old entities"
        logger.warning(message, path, replaced)

    declaration = f"# global.Entity = {corefud.FIELDS}" + (ends[0] or "\n")
    written, declared = [], False
    for number, (line, end) in enumerate(zip(lines, ends, strict=True), 1):
        content = line.strip(" \t\ufeff")
        if corefud.DECLARATION.match(content):
            continue
        if _NEW_DOCUMENT.match(content):
            written += [line + end, declaration]
            declared = True
            continue
        if content and not content.startswith("#"):
            if not declared:
                written.insert(0, declaration)
                declared = True
            line = _with_entity(line, annotation.get(number, ()))
        written.append(line + end)
    return "".join(written)


def _nodes_of(document: Document, old: corefud.AnnotatedDocument) -> list[Node]:
    # The document has more words than the file if it was read with the empty nodes.
    has_all = len(document.words) > len(old.document.words)
    return [node for node in old.lines if has_all or not node.empty]


def _with_nodes_for_zeros(
    text: str, files: Sequence[corefud.AnnotatedDocument], documents: Sequence[Document]
) -> str:
    wanted: dict[int, str] = {}
    for old, document in zip(files, documents, strict=True):
        nodes = _nodes_of(document, old)
        wanted |= {old.lines[nodes[verb]]: own for verb, own in zeros_on_verbs(document).items()}
    groups, ends = conllu_zeros.with_new_nodes(split_lines(text), wanted), _line_ends(text)
    return "".join((end or ends[0]).join(own) + end for own, end in zip(groups, ends, strict=True))


def _nodes_with_zeros(
    document: Document, old: corefud.AnnotatedDocument, lines: Sequence[str]
) -> list[Node]:
    """The file's node for each word that `document` has once its zeros are empty nodes."""
    nodes = _nodes_of(document, old)
    on_line = {number: node for node, number in old.lines.items()}
    for verb, relation in sorted(zeros_on_verbs(document).items(), reverse=True):
        number = conllu_zeros.find_node(lines, old.lines[nodes[verb]], relation)
        nodes.insert(verb, on_line[number or 0])
    return nodes


class _Heads:
    def __init__(
        self,
        annotated: corefud.AnnotatedDocument,
        nodes: Sequence[Node],
        predicted: Mapping[Span, int],
    ) -> None:
        self._parents, self._nodes, self._predicted = annotated.parents, nodes, predicted
        self._has_trees = any(parent is not None for parent in self._parents)
        self._place = {node: place for place, node in enumerate(annotated.lines)}

    def field(self, span: Span) -> str:
        """`--2` for the second node. Empty nodes between the words count."""
        nodes = tuple(self._nodes[span[0] : span[1] + 1])
        mention = EntityMention((nodes,), None)
        if self._has_trees and mention.has_head(self._parents):
            head = mention.head_in(self._parents)
        elif span in self._predicted:
            head = self._nodes[self._predicted[span]]
        else:
            return ""
        return f"--{self._place[head] - self._place[nodes[0]] + 1}"


def _with_entity(line: str, annotation: Iterable[str]) -> str:
    content = line.rstrip(" \t")
    start = content.rfind("\t" if "\t" in content else " ") + 1
    old = [] if content[start:] == "_" else content[start:].split("|")
    items = [item for item in old if not _OLD_ANNOTATION.match(item.strip())]
    for new in annotation:
        key = new.partition("=")[0].lower()
        items.insert(sum(item.lower() < key for item in items), new)
    return content[:start] + ("|".join(items) or "_") + line[len(content) :]


def _line_ends(text: str) -> list[str]:
    return [*LINE_END.findall(text), ""]
