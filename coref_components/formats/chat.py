"""A dialogue's turns, given as pairs or as chat messages."""

from collections.abc import Mapping

from coref_components.common.errors import InputError


def turns_of(turns: object) -> list[tuple[str, str]]:
    """The speaker and the text of each of a list of turns, as `turn_of` reads them."""
    if not isinstance(turns, list | tuple):
        raise InputError(f'"turns" must be a list or a transcript, not {turns!r:.60}')
    return [turn_of(turn, f"turn {index}") for index, turn in enumerate(turns)]


def turn_of(turn: object, name: str = "a turn") -> tuple[str, str]:
    """The speaker ("" if unknown) and the text of a pair, of an object, or of a chat message.

    `name` is for the error about anything else.
    """
    if isinstance(turn, Mapping) and "role" in turn and "text" not in turn:
        turn = (turn.get("name") or turn["role"], _content(turn))
    elif isinstance(turn, Mapping):
        turn = (turn.get("speaker", turn.get("role")), turn.get("text"))
    if not (isinstance(turn, list | tuple) and len(turn) == 2 and isinstance(turn[1], str)):
        raise InputError(
            f'{name} must be [speaker, text], have those two keys, or have "role" and "content"'
        )
    return "" if turn[0] is None else str(turn[0]), turn[1]


def _content(message: Mapping[str, object]) -> object:
    """A call of a tool has no text, and of a list of parts only some are text."""
    content = message.get("content")
    if content is None:
        return "" if "content" in message or "tool_calls" in message else None
    if not isinstance(content, list) or not all(isinstance(part, Mapping) for part in content):
        return content
    return "\n".join(part["text"] for part in content if isinstance(part.get("text"), str))
