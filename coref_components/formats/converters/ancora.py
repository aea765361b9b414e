"""AnCora's XML (Recasens and Martí 2010): phrase structure, with entities on the phrases.

Words are as in raw text, so *del* and *verlo* stay whole. An elliptic subject goes onto its verb.
"""

import logging
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, parse

from coref_components.common.errors import InputError
from coref_components.document import ZERO, Document, Span, merge_overlapping

logger = logging.getLogger(__name__)

_TAG_OF_KIND = {
    "proper": "PROPN",
    "auxiliary": "AUX",
    "semiauxiliary": "AUX",
    "subordinating": "SCONJ",
}
_TAG_OF_LEAF = {
    "n": "NOUN",
    "w": "NOUN",
    "p": "PRON",
    "d": "DET",
    "z": "NUM",
    "a": "ADJ",
    "r": "ADV",
    "v": "VERB",
    "s": "ADP",
    "c": "CCONJ",
    "i": "INTJ",
    "f": "PUNCT",
}
_TYPES = {"location": "place", "date": "time"}
_VERB_GROUPS = ("grup.verb", "infinitiu", "gerundi", "participi")
_NOMINALS = ("grup.nom", "n", "p", "w", "z", "relatiu")
# Universal Dependencies hang a subject on the verb after these, and not on them.
_HELPING_VERBS = ("estar", "poder", "deber")


def convert(path: Path) -> Document:
    """The article in one file, with `upos`, and each mention's `head` and `entity_type`."""
    try:
        root = parse(path).getroot()
    except ParseError as error:
        raise InputError(f"{path}: it is not XML ({error})") from None
    words: list[str] = []
    tags: list[str | None] = []
    starts, spans = [], {}
    for sentence in root.iter("sentence"):
        starts.append(len(words))
        for leaf in _leaves(sentence):
            parts = leaf.attrib["wd"].replace("_", " ").split() or ["_"]
            spans[leaf] = len(words), len(words) + len(parts) - 1
            words += parts
            tags += _tags(leaf, parts)
    if not words:
        raise InputError(f"{path}: it has no <sentence> with words, as AnCora's files have")
    entities: dict[str, list[Span]] = defaultdict(list)
    types: dict[str, str] = {}
    heads, zeros = {}, {}
    marked = list(_mentions(root))
    # Phrases come first, since a verb that is a mention itself cannot stand for a zero.
    for phrase, parent in sorted(marked, key=lambda own: not _leaves(own[0])):
        if leaves := _leaves(phrase):
            span = spans[leaves[0]][0], spans[leaves[-1]][1]
            heads[span] = spans[_head(phrase)][0]
        elif (verb := _verb(parent)) is not None and (spans[verb][0],) * 2 not in heads:
            span = spans[verb][0], spans[verb][0]
            heads[span], zeros[span] = span[0], "nsubj"
        else:
            logger.warning("%s: left out an elliptic subject that has no verb of its own", path)
            continue
        entities[entity := phrase.attrib["entity"]].append(span)
        if kind := phrase.get("ne"):
            types.setdefault(entity, _TYPES.get(kind, kind))
    typed = {span: kind for entity, kind in types.items() for span in entities[entity]}
    return Document(
        f"{path.parent.name}-{path.name.partition('.')[0]}",
        tuple(words),
        tuple(dict.fromkeys(start for start in starts if start < len(words))),
        clusters=tuple(merge_overlapping(map(tuple, entities.values()))),
        columns={"upos": tuple(tags)},
        attributes={"entity_type": typed, "head": heads, ZERO: zeros},
    )


def _leaves(phrase: Element) -> list[Element]:
    return [node for node in phrase.iter() if node.get("wd")]


def _mentions(root: Element) -> Iterator[tuple[Element, Element]]:
    """Each with its parent. What nothing else refers to is called `singleton…`."""
    for parent in root.iter():
        yield from ((own, parent) for own in parent if own.get("entity", "").startswith("entity"))


def _tags(leaf: Element, parts: list[str]) -> list[str | None]:
    """The corpus tags a multiword only as a whole, which says nothing of most of its words."""
    tag = _TAG_OF_KIND.get(leaf.get("postype", "")) or _TAG_OF_LEAF.get(leaf.tag)
    if len(parts) == 1:
        return [tag]
    return [tag if tag == "PROPN" and part[0].isupper() else None for part in parts]


def _verb(clause: Element) -> Element | None:
    group = next((own for own in clause if own.tag in _VERB_GROUPS), None)
    verbs = [] if group is None else [own for own in _leaves(group) if own.tag in ("v", "a")]
    for verb in verbs:
        if verb.get("postype") not in _TAG_OF_KIND and verb.get("lem") not in _HELPING_VERBS:
            return verb
    return verbs[-1] if verbs else None


def _head(phrase: Element) -> Element:
    """A clause's verb, or else the first noun, or else the first word that is no mark."""
    if phrase.get("wd"):
        return phrase
    if (verb := _verb(phrase)) is not None:
        return verb
    children = [own for own in phrase if _leaves(own)]
    return _head(min(children, key=lambda own: (own.tag not in _NOMINALS, own.tag == "f")))
