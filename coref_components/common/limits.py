"""Sizes far above real use, past which input is refused. docs/data.md lists them."""

FILE_BYTES = 2 << 30  # once unpacked, of a file that is read whole
LINE_CHARACTERS = 100_000_000
DOCUMENT_WORDS = 10_000_000
RUN_CHARACTERS = 200  # with no space; a longer run is not refused, but split by a simpler rule
OPEN_MENTIONS = 200  # at one word
