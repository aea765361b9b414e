"""Reads CoNLL-U's empty nodes as words, so that zero mentions can be learned and linked."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from coref_components.document import ROOT, Attributes, Columns, Document, Span
from coref_components.formats import conllu_columns, corefud
from coref_components.formats.corefud import AnnotatedDocument, EmptyNode
from coref_components.formats.corefud_entities import EntityMention, Node


def read(lines: Sequence[str], path: Path) -> Iterator[Document]:
    """Like `corefud.read`. The column `empty_node` tells the new words from the others."""
    has_layer, gapped, lost = corefud.has_coreference(lines), 0, 0
    for annotated in corefud.parse(lines, path):
        gapped += sum(len(own.parts) > 1 for entity in annotated.entities for own in entity)
        document = with_empty_nodes(annotated)
        lost += annotated.links_beyond(document)
        yield document if has_layer else replace(document, clusters=None)
    corefud.warn_of_losses(path, gapped, lost)


def with_empty_nodes(annotated: AnnotatedDocument) -> Document:
    """The document of `annotated`, with a word for each of its empty nodes."""
    old, rows = annotated.document, annotated.empty_nodes
    if not rows:
        return old
    places = {node: place for place, node in enumerate(annotated.lines)}
    # Node 0.1 stands before the first word of its sentence, and any other after a word.
    hosts = [node.word + 1 if _opens_sentence(rows.get(node)) else node.word for node in places]
    hosts = [min(max(host, 0), len(old.words) - 1) for host in hosts]
    first_place = {host: place for place, host in reversed(list(enumerate(hosts)))}

    def span(mention: EntityMention) -> Span:
        head = mention.head_in(annotated.parents)
        part = next(part for part in mention.parts if head in part)
        return places[part[0]], places[part[-1]]

    entities = dict(zip(annotated.entity_ids, annotated.entities, strict=True))
    mentions = [mention for entity in annotated.entities for mention in entity]
    attributes: Attributes = {
        "entity_type": {span(own): own.entity_type for own in mentions if own.entity_type},
        "head": {span(own): places[own.head] for own in mentions if own.head},
    }
    document = Document(
        old.id,
        tuple(_form(rows[node]) if node.empty else old.words[node.word] for node in places),
        tuple(first_place[start] for start in old.sentence_starts) or (0,),
        speakers=old.speakers and tuple(old.speakers[host] for host in hosts),
        genre=old.genre,
        **corefud.coreference(entities, annotated.links, span),
        columns={conllu_columns.EMPTY_NODE: tuple(bool(node.empty) for node in places)},
        attributes={name: values for name, values in attributes.items() if values},
    )
    return replace(document, columns=_columns(annotated, document, places))


def as_annotated(document: Document) -> AnnotatedDocument:
    """Undoes `with_empty_nodes`."""
    # Only the tree goes through the format, which cannot hold every word or crossing mentions.
    blanks = ("_",) * len(document.words)
    bare = Document("tree", blanks, document.sentence_starts, columns=tree_of(document))
    (tree,) = corefud.parse(list(corefud.write([bare])), Path(bare.id))
    nodes = list(tree.lines)
    heads = (document.attributes or {}).get("head", {})

    def mention(span: Span) -> EntityMention:
        head = nodes[heads[span]] if span in heads else None
        return EntityMention((tuple(nodes[span[0] : span[1] + 1]),), head)

    entities = [list(map(mention, cluster)) for cluster in document.clusters or ()]
    spans = (tuple(filter(None, (own.span(tree.parents) for own in each))) for each in entities)
    surface = replace(
        tree.document,
        id=document.id,
        words=tuple(word for word, n in zip(document.words, nodes, strict=True) if not n.empty),
        genre=document.genre,
        clusters=document.clusters and tuple(filter(None, spans)),
    )
    ids = [f"e{number}" for number in range(len(entities))]
    return replace(tree, document=surface, entities=entities, entity_ids=ids)


def tree_of(document: Document) -> Columns:
    """The columns that say which words are empty nodes, and what they depend on."""
    names = (conllu_columns.EMPTY_NODE, "head", "deprel")
    return {name: own for name, own in (document.columns or {}).items() if name in names}


def _opens_sentence(row: EmptyNode | None) -> bool:
    return row is not None and row.id.startswith("0.")


def _form(row: EmptyNode) -> str:
    """Many corpora leave the form blank, and say in the lemma what is missing."""
    _, form, lemma, *_ = row.cells
    return lemma if form == "_" else form


def _columns(annotated: AnnotatedDocument, document: Document, places: dict[Node, int]) -> Columns:
    """An empty node's head and relation are the first of its enhanced dependencies."""
    old, nodes = annotated.document.columns or {}, list(places)
    ids = conllu_columns.node_ids(document)
    columns: dict[str, list[str | int | None]] = {name: [] for name in conllu_columns.NAMES}
    for start, stop in document.sentence_bounds:
        place_of = {"0": ROOT} | {ids[place]: place for place in range(start, stop)}
        for node in nodes[start:stop]:
            own: dict[str, str | int | None]
            if row := annotated.empty_nodes.get(node):
                parent, _, relation = row.deps.split("|")[0].partition(":")
                own = {name: row.cells[place] for name, place in conllu_columns.TAG_PLACES.items()}
                own |= {"head": place_of.get(parent), "deprel": relation}
                own = {name: value for name, value in own.items() if value not in ("_", "")}
            else:
                own = {name: values[node.word] for name, values in old.items()}
                if (head := annotated.parents[node.word]) is not None and head != ROOT:
                    own["head"] = places[Node(head)]
            for name, values in columns.items():
                values.append(own.get(name))
    filled = {name: tuple(own) for name, own in columns.items() if set(own) != {None}}
    return {**filled, **(document.columns or {})}
