"""CoNLL-U files with `Entity=` brackets: CorefUD, GUM and OntoGUM."""

import logging
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

from coref_components.common.errors import InputError, located
from coref_components.document import ROOT, Attributes, Document, Span, sorted_clusters
from coref_components.formats import (
    cells,
    cluster_names,
    conllu_columns,
    conllu_zeros,
    corefud_relations,
)
from coref_components.formats.brackets import brackets_by_word
from coref_components.formats.conllu_columns import EMPTY_NODE
from coref_components.formats.corefud_entities import (
    OWN_TYPE,
    EntityMention,
    EntityParser,
    Node,
    from_stanza,
)
from coref_components.formats.file_ids import file_id

logger = logging.getLogger(__name__)

FIELDS = "eid-etype-head-other"
DECLARATION = re.compile(r"[\s\ufeff]*#\s*global\.entity\b", re.IGNORECASE)
_MENTION = re.compile(r"[\t |](?:entity|coref_chains)=[^\t]*\s*$", re.IGNORECASE)
_OTHER_NOTATION = re.compile(r"[\t|](cluster_?id|mentionspan|coref\w*)=[^\t]*$", re.IGNORECASE)
_ATTRIBUTES = ("entity_type", "head")
_COLUMNS = 10
_NODE_ID = re.compile(r"(\d{1,9})(?:([.-])(\d{1,9}))?")


class EmptyNode(NamedTuple):
    """An empty node's `id` and enhanced dependencies, such as 3.1 and 4:obj, and its whole row."""

    id: str
    deps: str
    cells: list[str]


@dataclass(frozen=True)
class AnnotatedDocument:
    """A `Document`, with what its word spans cannot hold."""

    document: Document
    entities: list[list[EntityMention]]
    parents: list[int | None]  # each word's syntactic parent: -1 for a root, None if not given
    lines: dict[Node, int]  # where each word and empty node stands, in order
    empty_nodes: dict[Node, EmptyNode]
    entity_ids: list[str]
    links: list[corefud_relations.Item]  # bridging and split antecedents

    def links_beyond(self, document: Document) -> int:
        """How many of the file's links are no relations of `document`."""
        return len(set(self.links)) - len(document.relations or ())


def coreference(
    entities: Mapping[str, Sequence[EntityMention]],
    links: Sequence[corefud_relations.Item],
    span_of: Callable[[EntityMention], Span | None],
) -> dict[str, Any]:
    """A `Document`'s clusters, ids and relations, with each mention where `span_of` puts it."""
    clusters = sorted_clusters({id: map(span_of, own) for id, own in entities.items()})
    return clusters | {"relations": corefud_relations.read(links, entities, span_of)}


def entities_of(document: Document | AnnotatedDocument) -> list[list[EntityMention]]:
    """Each entity's mentions as nodes, also for a document from another format."""
    if isinstance(document, AnnotatedDocument):
        return document.entities
    return [
        [EntityMention((tuple(map(Node, range(start, end + 1))),), None) for start, end in cluster]
        for cluster in document.clusters or ()
    ]


class _Builder:
    def __init__(self, id: str) -> None:
        self.id = id
        self.genre: str | None = None
        self.sentence_speaker = ""
        self.words: list[str] = []
        self._starts: list[int] = []
        self._speakers: list[str] = []
        self._rows: list[list[str]] = []  # the cells of each word
        self._is_stanza = False
        self._entities = EntityParser()
        self._lines: dict[Node, int] = {}
        self._empty_cells: dict[Node, EmptyNode] = {}
        self._links: list[corefud_relations.Item] = []
        self._sentence_start = 0
        self._empty_nodes = 0  # since the last word

    def end_sentence(self) -> None:
        """Closes the current sentence, if it has any words."""
        if len(self.words) > self._sentence_start:
            self._starts.append(self._sentence_start)
            self._sentence_start = len(self.words)
            self.sentence_speaker = ""

    def add_row(self, line: str, number: int, fields: list[str]) -> None:
        """Takes line `number`: a word, an empty node or a multiword token."""
        row = _split(line)
        node_id = _NODE_ID.fullmatch(row[0])
        if not node_id:
            raise InputError(f"{row[0]!r:.40} is not a node id such as 3, 3-4 or 3.1")
        misc = {
            key.lower(): value
            for key, _, value in (item.partition("=") for item in row[-1].split("|"))
        }
        if node_id[2] == "-":
            if "entity" in misc:
                raise InputError("a multiword token cannot carry Entity=; put it on its words")
            return
        if node_id[2] == ".":
            self._empty_nodes += 1
        else:
            self._add_word(int(node_id[1]), row, misc)
        node = Node(len(self.words) - 1, self._empty_nodes)
        self._lines[node] = number
        if node.empty:
            self._empty_cells[node] = EmptyNode(row[0], row[8], row)
        brackets = misc.get("entity")
        if brackets is None and "coref_chains" in misc:
            brackets, self._is_stanza = from_stanza(misc["coref_chains"]), True
        self._entities.add(node, brackets, fields, number)
        self._links += corefud_relations.items_in(misc, node)

    def _add_word(self, position: int, row: list[str], misc: dict[str, str]) -> None:
        if position == 1:
            self.end_sentence()
        expected = len(self.words) - self._sentence_start + 1
        if position != expected:
            raise InputError(f"expected word {expected} of the sentence, found word {position}")
        self._empty_nodes = 0
        self.words.append(row[1])
        speaker = misc.get("speaker")
        name = self.sentence_speaker if speaker is None else unquote(speaker)
        self._speakers.append("" if name == "-" else name)
        self._rows.append(row)

    def finish(self, path: Path) -> AnnotatedDocument:
        """The document, once all its rows are in. `path` is for messages."""
        self.end_sentence()
        where = f"{path}, document {self.id}"
        with located(where):
            by_id = self._entities.finish()
        entities = list(by_id.values())
        bounds = pairwise([*self._starts, len(self.words)])
        columns = dict(conllu_columns.read([self._rows[a:b] for a, b in bounds], where))
        if self._is_stanza and "deprel" not in columns:
            columns.pop("head", None)  # with no parser, Stanza hangs each word on the one before
        parents = list(columns.get("head", [None] * len(self.words)))
        document = Document(
            self.id,
            tuple(self.words),
            tuple(self._starts),
            speakers=tuple(self._speakers),
            genre=self.genre,
            **coreference(by_id, self._links, lambda mention: mention.span(parents)),
            columns=columns,
            attributes=_attributes(entities, parents),
        )
        return AnnotatedDocument(
            document, entities, parents, self._lines, self._empty_cells, list(by_id), self._links
        )


def _attributes(entities: list[list[EntityMention]], parents: list[int | None]) -> Attributes:
    types, heads = {}, {}
    for mention in (mention for entity in entities for mention in entity):
        if span := mention.span(parents):
            if mention.entity_type:
                types[span] = mention.entity_type
            if mention.head and not mention.head.empty:
                heads[span] = mention.head.word
    found: Attributes = {"entity_type": types, "head": heads}
    return {name: values for name, values in found.items() if values}


def _split(line: str) -> list[str]:
    content = line.strip(" \t")
    row = content.split("\t") if "\t" in content else re.split(" +", content)
    if len(row) != _COLUMNS:
        raise InputError(f"a CoNLL-U row has {_COLUMNS} columns, but this one has {len(row)}")
    return [cell.strip(" ") for cell in row] if " " in content else row


def read_annotated(lines: Sequence[str], path: Path) -> Iterator[AnnotatedDocument]:
    """Like `read`, for scoring. A file with no mentions has empty clusters."""
    _check_notation(lines, path)
    return parse(lines, path)


def parse(lines: Sequence[str], path: Path) -> Iterator[AnnotatedDocument]:
    """Each document with its nodes and their lines, whether or not anything in it corefers."""
    default_id = file_id(path)
    fields = FIELDS.split("-")
    builder = _Builder(default_id)
    declared = 0
    for number, line in enumerate(lines, 1):
        content = line.strip(" \t\ufeff")
        if not content:
            continue  # word 1 starts a sentence, so stray blank lines do no harm
        if not content.startswith("#"):
            try:
                builder.add_row(line, number, fields)
            except InputError as error:
                raise InputError(f"{path}, document {builder.id}, line {number}: {error}") from None
            continue
        key, _, value = content[1:].partition("=")
        key, value = " ".join(key.lower().split()), value.strip()
        if key in ("newdoc", "newdoc id", "newdoc_id"):
            if declared or builder.words:
                yield builder.finish(path)
            declared += 1
            builder = _Builder(
                value or (f"{default_id}-{declared}" if declared > 1 else default_id)
            )
        elif key == "global.entity":
            fields = value.lower().split("-")
        elif key in ("meta::genre", "genre"):
            builder.genre = value or None
        elif key == "speaker":
            builder.end_sentence()
            builder.sentence_speaker = value
    if declared or builder.words:
        yield builder.finish(path)


def read(lines: Sequence[str], path: Path) -> Iterator[Document]:
    """Each document of the file at `path`. With no coreference layer, its `clusters` are None."""
    zeros = gapped = lost = 0
    has_layer = has_coreference(lines)
    for annotated in parse(lines, path):
        mentions = [mention for entity in annotated.entities for mention in entity]
        zeros += sum(mention.span(annotated.parents) is None for mention in mentions)
        gapped += sum(len(mention.parts) > 1 for mention in mentions)
        lost += annotated.links_beyond(annotated.document)
        yield annotated.document if has_layer else replace(annotated.document, clusters=None)
    if zeros:
        logger.warning("%s: left out %d zero mention(s), which have no words", path, zeros)
    warn_of_losses(path, gapped, lost)


def warn_of_losses(path: Path, gapped: int, links: int) -> None:
    """Tells how many mentions lost their gaps, and how many `links` made no relation."""
    if gapped:
        logger.warning("%s: cut %d discontinuous mention(s) to the head's part", path, gapped)
    if links:
        message = "%s: left out %d Bridge or SplitAnte link(s) that do not join two known mentions"
        logger.warning(message, path, links)


def has_coreference(lines: Iterable[str]) -> bool:
    """Whether a file declares a coreference layer, or has a mention in a notation that we know."""
    return any(DECLARATION.match(line) or _MENTION.search(line) for line in lines)


def _check_notation(lines: Sequence[str], path: Path) -> None:
    """Refuses a file whose only coreference is in a notation that would read as no mentions."""
    if not any(map(_MENTION.search, lines)):
        for number, line in enumerate(lines, 1):
            if match := _OTHER_NOTATION.search(line):
                raise InputError(
                    f"{path}, line {number}: coreference given as {match[1]}= is not read; "
                    "convert it to CorefUD 1.0's Entity="
                )


def write(documents: Iterable[Document], cross_document: bool = False) -> Iterator[str]:
    """The lines of a file in CorefUD's notation."""
    sentences = 0  # CorefUD wants their ids unique in the file
    left_out: set[str] = set()
    annotated = set()
    corpus, has_zeros = conllu_zeros.with_nodes(list(documents))
    for document, names in zip(
        corpus, cluster_names.in_conllu(corpus, cross_document), strict=True
    ):
        cells.check_writable(document, conllu_columns.TAG_PLACES)
        links, inexpressible = corefud_relations.write(document, names)
        left_out |= _left_out(document) | inexpressible
        annotated.add(document.clusters is not None)
        brackets = brackets_by_word(document, names, _fields(document).__getitem__)
        speakers = document.speakers or ("",) * len(document.words)
        ids = conllu_columns.node_ids(document)
        tags = conllu_columns.write(document, ids, enhanced=has_zeros)
        yield f"# newdoc id = {document.id}"
        if document.clusters is not None:
            yield f"# global.Entity = {FIELDS}"
        if document.genre:
            yield f"# meta::genre = {document.genre}"
        for start, stop in document.sentence_bounds:
            if start == stop:
                continue
            sentences += 1
            yield f"# sent_id = {sentences}"
            if speakers[start]:
                yield f"# speaker = {speakers[start]}"
            surface = (document.words[i] for i in range(start, stop) if ids[i].isdecimal())
            yield f"# text = {' '.join(surface)}"
            for index in range(start, stop):
                misc = [f"Entity={''.join(brackets[index])}"] if index in brackets else []
                misc += links.get(index, ())
                if speakers[index] != speakers[start]:
                    misc.append(f"Speaker={quote(speakers[index])}")
                row = [ids[index], document.words[index], *tags[index]]
                yield "\t".join([*row, "|".join(sorted(misc)) or "_"])
            yield ""
    if len(annotated) > 1:
        left_out.add("the difference between no annotation and no clusters")
    cells.warn_left_out("CoNLL-U", left_out)


def _fields(document: Document) -> dict[Span, str]:
    """For each mention, such as `-person-2` for a person whose head is the second word.

    CorefUD gives an entity one type. So that is the commonest, and a mention's own goes into the
    last field if it differs. Only a mention with a head can have that field.
    """
    types, heads = ((document.attributes or {}).get(name, {}) for name in _ATTRIBUTES)
    fields = {}
    for cluster in document.clusters or ():
        escaped = {
            span: quote(types.get(span) or "", safe="").replace("-", "%2D") for span in cluster
        }
        votes = Counter(filter(None, escaped.values()))
        commonest = max(votes, key=votes.__getitem__, default="")
        for span, own in escaped.items():
            if (head := heads.get(span)) is None:
                fields[span] = f"-{own}".rstrip("-")
            else:
                other = "" if own == commonest else f"-{OWN_TYPE}{own}"
                fields[span] = f"-{commonest}-{head - span[0] + 1}{other}"
    return fields


def _left_out(document: Document) -> set[str]:
    left_out = cells.labels_beyond(document, (*conllu_columns.NAMES, EMPTY_NODE), _ATTRIBUTES)
    mentions = {span for cluster in document.clusters or () for span in cluster}
    if any((document.attributes or {}).get(name, {}).keys() - mentions for name in _ATTRIBUTES):
        left_out.add("the attributes of spans that are no mentions")
    heads = (document.columns or {}).get("head", ())
    for start, stop in document.sentence_bounds:
        if any(head not in (None, ROOT) and not start <= head < stop for head in heads[start:stop]):
            left_out.add("heads in another sentence")
    return left_out
