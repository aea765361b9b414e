"""The licence that must go with a tokenizer into an archive."""

import json
from pathlib import Path

NOTICE_FILE = "LICENSE.txt"
_ROBERTA_LICENCE = Path(__file__).with_name("roberta_licence.txt")
# Other models use these classes with pieces of their own, so the pieces tell, and not the class.
_ROBERTA_PIECES = {"<s>": 0, "Ġthe": 5, "<mask>": 50264}
_XLM_ROBERTA_PIECES = {"<s>": 0, "▁the": 70, "<mask>": 250001}


def add_notice(folder: Path) -> None:
    """Writes fairseq's MIT notice into `folder`, if the tokenizer there is (XLM-)RoBERTa's."""
    if not (saved := folder / "tokenizer.json").is_file():
        return
    pieces = json.loads(saved.read_bytes())["model"].get("vocab") or {}
    if isinstance(pieces, list):  # a unigram model's pieces, each with its score
        pieces = {piece: number for number, (piece, _) in enumerate(pieces)}
    if any(own.items() <= pieces.items() for own in (_ROBERTA_PIECES, _XLM_ROBERTA_PIECES)):
        (folder / NOTICE_FILE).write_bytes(_ROBERTA_LICENCE.read_bytes())
