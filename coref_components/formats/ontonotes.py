"""OntoNotes' conventions for document names."""

import re

_GENRE_PREFIX = re.compile(r"([a-z]{2})/")


def genre_of(document_id: str) -> str | None:
    """`bc/cctv/00/cctv_0000_0` has the genre `bc`."""
    match = _GENRE_PREFIX.match(document_id)
    return match[1] if match else None


def part_id(name: str, part: int | str) -> str:
    return f"{name}_{int(part)}"
