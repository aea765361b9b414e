"""CoNLL-U files with `Entity=` brackets: CorefUD, GUM and OntoGUM."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote

from coref_components.common.errors import InputError, located
from coref_components.document import Document
from coref_components.formats.brackets import brackets_by_word, check_writable
from coref_components.formats.corefud_entities import EntityMention, EntityParser, Node

logger = logging.getLogger(__name__)

FIELDS = "eid-etype-head-other"
_COLUMNS = 10
_NODE_ID = re.compile(r"(\d{1,9})(?:([.-])(\d{1,9}))?")


@dataclass(frozen=True)
class AnnotatedDocument:
    """A `Document`, with what its word spans cannot hold."""

    document: Document
    entities: list[list[EntityMention]]
    parents: list[int | None]  # each word's syntactic parent: -1 for a root, None if not given
    lines: dict[Node, int]  # where each word and empty node stands, in order


def entities_of(document: Document | AnnotatedDocument) -> list[list[EntityMention]]:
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
        self._parents: list[int | None] = []
        self._entities = EntityParser()
        self._lines: dict[Node, int] = {}
        self._sentence_start = 0
        self._empty_nodes = 0  # since the last word

    def end_sentence(self) -> None:
        if len(self.words) > self._sentence_start:
            self._starts.append(self._sentence_start)
            self._sentence_start = len(self.words)
            self.sentence_speaker = ""

    def add_row(self, line: str, number: int, fields: list[str]) -> None:
        cells = _split(line)
        node_id = _NODE_ID.fullmatch(cells[0])
        if not node_id:
            raise InputError(f"{cells[0]!r:.40} is not a node id such as 3, 3-4 or 3.1")
        misc = {
            key.lower(): value
            for key, _, value in (item.partition("=") for item in cells[-1].split("|"))
        }
        if node_id[2] == "-":
            if "entity" in misc:
                raise InputError("a multiword token cannot carry Entity=; put it on its words")
            return
        if node_id[2] == ".":
            self._empty_nodes += 1
        else:
            self._add_word(int(node_id[1]), cells, misc)
        node = Node(len(self.words) - 1, self._empty_nodes)
        self._lines[node] = number
        self._entities.add(node, misc.get("entity"), fields, number)

    def _add_word(self, position: int, cells: list[str], misc: dict[str, str]) -> None:
        if position == 1:
            self.end_sentence()
        expected = len(self.words) - self._sentence_start + 1
        if position != expected:
            raise InputError(f"expected word {expected} of the sentence, found word {position}")
        self._empty_nodes = 0
        self.words.append(cells[1])
        speaker = misc.get("speaker")
        self._speakers.append(self.sentence_speaker if speaker is None else unquote(speaker))
        parent = int(cells[6]) if cells[6].isdecimal() and len(cells[6]) < 10 else None
        self._parents.append(-1 if parent == 0 else parent and self._sentence_start + parent - 1)

    def finish(self, path: Path) -> AnnotatedDocument:
        self.end_sentence()
        with located(f"{path}, document {self.id}"):
            entities = self._entities.finish()
        spans = [{mention.span(self._parents) for mention in entity} for entity in entities]
        clusters = [sorted(span for span in cluster if span) for cluster in spans]
        document = Document(
            self.id,
            tuple(self.words),
            tuple(self._starts),
            speakers=tuple(self._speakers),
            genre=self.genre,
            clusters=tuple(sorted(tuple(cluster) for cluster in clusters if cluster)),
        )
        return AnnotatedDocument(document, entities, self._parents, self._lines)


def _split(line: str) -> list[str]:
    content = line.strip(" \t")
    cells = content.split("\t") if "\t" in content else re.split(" +", content)
    if len(cells) != _COLUMNS:
        raise InputError(f"a CoNLL-U row has {_COLUMNS} columns, but this one has {len(cells)}")
    return [cell.strip(" ") for cell in cells] if " " in content else cells


def read_annotated(lines: Sequence[str], path: Path) -> Iterator[AnnotatedDocument]:
    default_id = path.name.split(".")[0]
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
    zeros = gapped = 0
    for annotated in read_annotated(lines, path):
        mentions = [mention for entity in annotated.entities for mention in entity]
        zeros += sum(mention.span(annotated.parents) is None for mention in mentions)
        gapped += sum(len(mention.parts) > 1 for mention in mentions)
        yield annotated.document
    if zeros:
        logger.warning("%s: left out %d zero mention(s), which have no words", path, zeros)
    if gapped:
        logger.warning("%s: cut %d discontinuous mention(s) to the head's part", path, gapped)


def write(documents: Iterable[Document]) -> Iterator[str]:
    entities = sentences = 0  # CorefUD wants both kinds of id unique in the file
    for document in documents:
        check_writable(document)
        brackets = brackets_by_word(document, "e", entities + 1)
        entities += len(document.clusters or ())
        speakers = document.speakers or ("",) * len(document.words)
        yield f"# newdoc id = {document.id}"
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
            yield f"# text = {' '.join(document.words[start:stop])}"
            for index in range(start, stop):
                misc = [f"Entity={''.join(brackets[index])}"] if index in brackets else []
                if speakers[index] != speakers[start]:
                    misc.append(f"Speaker={quote(speakers[index])}")
                cells = [str(index - start + 1), document.words[index], *"_" * 7]
                yield "\t".join([*cells, "|".join(misc) or "_"])
            yield ""
