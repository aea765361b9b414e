"""OntoNotes' conventions for document names."""

import re

GENRES = ("bc", "bn", "mz", "nw", "pt", "tc", "wb")
_GENRE_PREFIX = re.compile(rf"[a-z]{{2}}(?=/)|({'|'.join(GENRES)})(?![A-Za-z])")


def genre_of(document_id: str) -> str | None:
    """`bc/cctv/00/cctv_0000_0`, `bc_7` and `bc` have the genre `bc`."""
    match = _GENRE_PREFIX.match(document_id)
    return match[0] if match else None


def part_id(name: str, part: int | str) -> str:
    """The id of one part of the text `name`. Each part is a document."""
    return f"{name}_{int(part)}"
