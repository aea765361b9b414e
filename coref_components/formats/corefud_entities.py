"""CorefUD's `Entity=` annotation: mentions with heads, gaps and empty nodes."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import unquote

from coref_components.common.errors import InputError
from coref_components.document import Span
from coref_components.formats.brackets import OpenBrackets

OWN_TYPE = "mention_type:"  # in the field `other`, where it is not the entity's

_BRACKET = re.compile(r"\(([^()]++)(\))?|([^()]++)\)")
_PART = re.compile(r"(.+)\[(\d{1,9})/(\d{1,9})\]")
_STANZA_ITEM = re.compile(r"(start|middle|end|unit)-(?:repr-)?id(\d+)")
_STANZA_BRACKETS = {"end": "{})", "start": "({}", "unit": "({})"}


class Node(NamedTuple):
    """A word has `empty` 0. An empty node has the index of the word before it, and counts up."""

    word: int
    empty: int = 0


@dataclass(frozen=True)
class EntityMention:
    """A mention as CorefUD has it: one run of nodes, or several if it has gaps."""

    parts: tuple[tuple[Node, ...], ...]
    head: Node | None  # None when the file gives none
    entity_type: str | None = None

    @property
    def nodes(self) -> tuple[Node, ...]:
        """The nodes of all parts, in order."""
        return tuple(node for part in self.parts for node in part)

    def has_head(self, parents: Sequence[int | None]) -> bool:
        """Whether `head_in` rests on evidence."""
        words = [node.word for node in self.nodes if not node.empty]
        return self.head is not None or len(words) < 2 or parents[words[0]] is not None

    def head_in(self, parents: Sequence[int | None]) -> Node:
        """The given head, else the first word whose parent is outside the mention."""
        if self.head is not None:
            return self.head
        words = {node.word for node in self.nodes if not node.empty}
        tops = [word for word in words if parents[word] not in words]
        return Node(min(tops)) if tops else self.nodes[0]

    def span(self, parents: Sequence[int | None]) -> Span | None:
        """The words of the part that holds the head. None when there are only empty nodes."""
        parts = list(self.parts)
        if len(parts) > 1:
            head = self.head_in(parents)
            parts.sort(key=lambda part: head not in part)
        for part in parts:
            if words := [node.word for node in part if not node.empty]:
                return words[0], words[-1]
        return None


def from_stanza(chains: str) -> str | None:
    """The `Entity=` value that means the same as Stanza's `coref_chains=`, if it needs one."""
    found = defaultdict(list)
    for item in chains.split(","):
        if not (match := _STANZA_ITEM.fullmatch(item)):
            raise InputError(f"coref_chains={chains:.60} is not a list such as start-id0,unit-id1")
        found[match[1]].append(match[2])
    brackets = (form.format(n) for place, form in _STANZA_BRACKETS.items() for n in found[place])
    return "".join(brackets) or None


class EntityParser:
    """Takes the nodes of one document in order, and collects its mentions by entity."""

    def __init__(self) -> None:
        self._nodes: list[Node] = []
        self._open = OpenBrackets[tuple[int, dict[str, str]]]()  # the first node, and the fields
        self._unfinished: dict[str, list[tuple[int, list[tuple[Node, ...]]]]] = defaultdict(list)
        self._entities: dict[str, list[EntityMention]] = defaultdict(list)

    def add(self, node: Node, annotation: str | None, fields: Sequence[str], line: int) -> None:
        """Takes the next node, with the value of its `Entity=` and the declared `fields`."""
        self._nodes.append(node)
        if annotation is None:
            return
        if not annotation or _BRACKET.sub("", annotation):
            raise InputError(f"Entity={annotation:.60} is not a run of brackets such as (e1 or e1)")
        for opening, closes, closing in _BRACKET.findall(annotation):
            name = closing
            if opening:
                values = dict(zip(fields, opening.split("-"), strict=False))
                name = values.get("eid") or values.get("grp") or opening.split("-")[0]
                self._open.open(name, line, (len(self._nodes) - 1, values))
            if closes or closing:
                self._close(name, line)

    def _close(self, name: str, line: int) -> None:
        first, values = self._open.close(name)
        parts = [tuple(self._nodes[first:])]
        if numbered := _PART.fullmatch(name):
            name, number, total = numbered[1], int(numbered[2]), int(numbered[3])
            if number > 1:
                parts = self._earlier_parts(name, number) + parts
            if number < total:
                self._unfinished[name].append((line, parts))
                return
        nodes = [node for part in parts for node in part]
        head = values.get("head")
        if head and not (head.isdecimal() and len(head) < 10 and 1 <= int(head) <= len(nodes)):
            raise InputError(f"a mention of {name} has {len(nodes)} node(s), but head {head:.20}")
        # Older releases of GUM call the type `entity`.
        written = values.get("etype") or values.get("entity") or ""
        if (other := values.get("other", "")).startswith(OWN_TYPE):
            written = other.removeprefix(OWN_TYPE)
        entity_type = unquote(written) or None
        mention = EntityMention(tuple(parts), nodes[int(head) - 1] if head else None, entity_type)
        self._entities[name].append(mention)

    def _earlier_parts(self, name: str, number: int) -> list[tuple[Node, ...]]:
        waiting = self._unfinished[name]
        for index in reversed(range(len(waiting))):
            if len(waiting[index][1]) == number - 1:
                return waiting.pop(index)[1]
        raise InputError(f"part {number} of a mention of {name} has no part {number - 1} before it")

    def finish(self) -> dict[str, list[EntityMention]]:
        """Each entity's mentions, by its id. Raises `InputError` if one is unfinished."""
        self._open.check_all_closed()
        for name, waiting in self._unfinished.items():
            if waiting:
                raise InputError(f"line {waiting[0][0]}: a mention of {name} lacks its last part")
        return dict(self._entities)
