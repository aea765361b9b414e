"""WebAnno TSV 3, which INCEpTION exports: chain layers, and relation layers over span layers."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from coref_components.common.errors import InputError, located
from coref_components.document import Document, Span
from coref_components.formats.annotation_tools import links
from coref_components.formats.annotation_tools.links import Export, Link
from coref_components.formats.annotation_tools.standoff import SNAPPED

HEADER = re.compile(r"\s*#FORMAT=WebAnno TSV", re.IGNORECASE)
_VERSION = re.compile(rf"{HEADER.pattern} 3", re.IGNORECASE)
_LAYER = re.compile(r"#T_(SP|CH|RL)=(.*)")
_ADDRESS = re.compile(r"(\d+)-\d+(\.\d+)?")
_OFFSETS = re.compile(r"(\d{1,12})-(\d{1,12})")
_STACKED = re.compile(r"(?:\\.|[^\\|])+")
_VALUE = re.compile(r"((?:\\.|[^\\\[])*+)(?:\[(\d+)\])?")
_CHAIN_LINK = re.compile(r"(.*)->(\d{1,9})-(\d{1,9})")
_SOURCE = re.compile(r"([\d.-]+)(?:\[(\d+)_(\d+)\])?")
_ESCAPED = {"t": "\t", "n": "\n", "r": "\r"}
_FIRST_LAYER_COLUMN = 3


@dataclass(frozen=True)
class _Layer:
    kind: str  # SP, CH or RL
    name: str
    features: list[str]  # a column each; a relation layer's last one names its span layer
    first_column: int


@dataclass(frozen=True)
class _Row:
    line: int
    cells: list[str]
    word: int  # a sub-token has the index of its token


def read(lines: Sequence[str], path: Path) -> Iterator[Document]:
    """The one document of the file at `path`. With no chains or relations, it is unannotated."""
    layers, rows = _parse(lines, path)
    # INCEpTION names the file after the annotator, and its folder after the document.
    in_project = path.parent.parent.name in ("annotation", "curation")
    document = _words(path.parent.name if in_project else path.name.split(".")[0], rows)
    chains = [layer for layer in layers if layer.kind == "CH"]
    relations = [own for own in layers if own.kind == "RL" and not own.name.endswith(".Dependency")]
    if not chains and not relations:
        yield document
        return
    export = Export(path)
    mentions = _Mentions(rows, path)
    for layer in chains:
        mentions.add_chains(layer)
    for layer in relations:
        base = layer.features[-1].removeprefix("BT_")
        span_layer = next((own for own in layers if own.name == base), None)
        if span_layer is None:
            raise InputError(f"{path}: the header lacks {base}, which {layer.name} links")
        # Beside chains, a span layer usually holds something other than mentions.
        mentions.add_relations(layer, span_layer, linked_only=bool(chains))
    for _ in mentions.in_sub_tokens & mentions.spans.keys():
        export.note(SNAPPED)
    with located(str(path)):
        document = export.annotate(document, mentions.spans, mentions.types, mentions.links)
    export.finish()
    yield document


def _parse(lines: Sequence[str], path: Path) -> tuple[list[_Layer], list[_Row]]:
    layers: list[_Layer] = []
    rows: list[_Row] = []
    width = _FIRST_LAYER_COLUMN
    word = -1
    for number, line in enumerate(lines, 1):
        content = line.strip(" \t\ufeff")
        if HEADER.match(content) and (rows or not _VERSION.match(content)):
            raise InputError(f"{path}, line {number}: a file holds one document, in WebAnno TSV 3")
        if match := _LAYER.fullmatch(content):
            name, *features = match[2].split("|")
            layers.append(_Layer(match[1], name, features or [""], width))
            width += len(layers[-1].features)
        elif content and not content.startswith("#"):
            cells = [cell.strip(" ") for cell in content.split("\t")]
            address = _ADDRESS.fullmatch(cells[0])
            if len(cells) != width or not address or not _OFFSETS.fullmatch(cells[1]):
                raise InputError(
                    f"{path}, line {number}: expected {width} columns between tabs, that begin "
                    f"like '1-2', '4-8' and a word, but found {content!r:.60}"
                )
            if not address[2]:
                word += 1
            rows.append(_Row(number, cells, word))
    return layers, rows


def _words(id: str, rows: list[_Row]) -> Document:
    """The text has one space wherever the offsets leave a gap."""
    words: list[str] = []
    starts, offsets, parts = [], [], []
    length = 0
    sentence = last_end = None
    for row in rows:
        if "." in row.cells[0]:
            continue
        if (number := row.cells[0].partition("-")[0]) != sentence:
            starts.append(len(words))
        start, _, end = row.cells[1].partition("-")
        gap = " " if words and start != last_end else ""
        word = _unescaped(row.cells[2])
        words.append(word)
        parts += [gap, word]
        offsets.append((length + len(gap), length + len(gap) + len(word)))
        length, sentence, last_end = offsets[-1][1], number, end
    return Document(id, tuple(words), tuple(starts), text="".join(parts), offsets=tuple(offsets))


class _Mentions:
    """Collects the spans and links of the layers that it is shown."""

    def __init__(self, rows: list[_Row], path: Path) -> None:
        self._rows, self._path = rows, path
        self.spans: dict[Hashable, Span] = {}
        self.types: dict[Hashable, str | None] = {}
        self.links: list[Link] = []
        self.in_sub_tokens: set[Hashable] = set()

    def add_chains(self, layer: _Layer) -> None:
        """Each mention has `type[chain]`, and `label->chain-place` for its link to the next."""
        if "referenceRelation" not in layer.features or "referenceType" not in layer.features:
            raise InputError(
                f"{self._path}: {layer.name} needs referenceType and referenceRelation"
            )
        chains: dict[int, dict[int, str]] = defaultdict(dict)
        for row in self._rows:
            values = self._stacked(row, layer, "referenceType", _VALUE)
            relations = self._stacked(row, layer, "referenceRelation", _CHAIN_LINK)
            for value, relation in self._paired(row, values, relations):
                chain, place = int(relation[2]), int(relation[3])
                chains[chain][place] = relation[1]
                self._extend((layer.name, chain, place), row, value[1])
        for chain, labels in chains.items():
            for place, later in pairwise(sorted(labels)):
                label = labels[place] if links.denies_identity(labels[place]) else None
                self.links.append(
                    Link(((layer.name, chain, place), (layer.name, chain, later)), label)
                )

    def add_relations(self, layer: _Layer, span_layer: _Layer, linked_only: bool) -> None:
        """A relation stands on the row of its target, with the address of its source."""
        known = set(self.spans)
        # A span with no number of its own is alone at its address.
        only_span: dict[str, Hashable] = {}
        for row in self._rows:
            for value in self._stacked(row, span_layer, span_layer.features[0], _VALUE):
                only_span[row.cells[0]] = id = f"{span_layer.name} {value[2] or row.cells[0]}"
                self._extend(id, row, value[1])

        def end(address: str, number: str | None) -> Hashable:
            if number and int(number[-9:]):
                return f"{span_layer.name} {number}"
            return only_span.get(address, f"token {address}")

        is_coreference = links.means_identity(layer.name.rpartition(".")[2])
        for row in self._rows:
            sources = self._stacked(row, layer, layer.features[-1], _SOURCE)
            values = sources
            if len(layer.features) > 1:
                values = self._stacked(row, layer, layer.features[0], _VALUE)
            for value, source in self._paired(row, values, sources):
                label = None if value is source else _label(value[1])
                if is_coreference and not links.denies_identity(label or ""):
                    label = None
                ends = (end(source[1], source[2]), end(row.cells[0], source[3]))
                self.links.append(Link(ends, label))
        if linked_only:
            known.update(*(link.ends for link in self.links if links.means_identity(link.label)))
            self.spans = {id: span for id, span in self.spans.items() if id in known}

    def _extend(self, id: Hashable, row: _Row, label: str) -> None:
        self.spans[id] = (self.spans.get(id, (row.word,))[0], row.word)
        self.types[id] = _label(label)
        if "." in row.cells[0]:
            self.in_sub_tokens.add(id)

    def _stacked(
        self, row: _Row, layer: _Layer, feature: str, pattern: re.Pattern[str]
    ) -> list[re.Match[str]]:
        """The annotations in one cell, each matched against `pattern`."""
        cell = row.cells[layer.first_column + layer.features.index(feature)]
        items = [] if cell == "_" else _STACKED.findall(cell)
        matches = list(filter(None, map(pattern.fullmatch, items)))
        if len(matches) != len(items):
            where = f"{self._path}, line {row.line}"
            raise InputError(f"{where}: {cell!r:.60} is no value of {layer.name}'s {feature}")
        return matches

    def _paired(
        self, row: _Row, first: list[re.Match[str]], second: list[re.Match[str]]
    ) -> Iterator[tuple[re.Match[str], re.Match[str]]]:
        if len(first) != len(second):
            raise InputError(
                f"{self._path}, line {row.line}: one column of a layer has {len(first)} "
                f"annotation(s), and another {len(second)}"
            )
        return zip(first, second, strict=True)


def _label(value: str) -> str | None:
    return None if value in ("*", "") else _unescaped(value)


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", lambda match: _ESCAPED.get(match[1], match[1]), text)
