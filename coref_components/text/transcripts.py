"""Finds the turns of a pasted "Name: text" transcript."""

import re
from typing import NamedTuple

_TIME = r"[\[(]?\d{1,2}:\d\d(?::\d\d)?(?: ?[AaPp][Mm])?[\])]?"
_NAME = r"[^\W\d_][\w.'’-]{0,30}(?: (?![a-z])\w[\w.'’-]{0,30}){0,3}"
# A time may stand before or after the name, and Markdown may make it bold.
_LABEL = re.compile(
    rf"^[ \t]*+(?:{_TIME} +)?(?:\*\*)?({_NAME})(?: {_TIME})?(?::\*\*|\*\*:|:)(?!\S)", re.MULTILINE
)


class TurnRange(NamedTuple):
    """What `speaker` says runs from the character `start` up to `end`, after the label."""

    speaker: str
    start: int
    end: int


def find_turns(text: str) -> list[TurnRange]:
    """The turns of `text`, or none if it has no label. A line with no label goes on with a turn.

    What stands before the first label is a turn of the unknown speaker "".
    """
    labels = list(_LABEL.finditer(text))
    if not labels:
        return []
    ends = [*(label.start() for label in labels), len(text)]
    turns = [TurnRange(own[1], own.end(), end) for own, end in zip(labels, ends[1:], strict=True)]
    return [TurnRange("", 0, ends[0]), *turns] if text[: ends[0]].strip() else turns


def without_labels(text: str) -> str:
    """`text` with spaces in place of its labels, so that offsets stay as they are."""
    return _LABEL.sub(lambda label: " " * len(label[0]), text)
