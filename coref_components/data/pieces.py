"""Words to word-piece ids."""

from collections.abc import Sequence

from tokenizers import Tokenizer
from transformers import PreTrainedTokenizerBase

from coref_components.common.errors import InputError
from coref_components.text.tokenize import without_surrogates

_ONTONOTES_ESCAPES = {"/.": ".", "/?": "?"}
_CACHED_WORDS = 200_000


class PieceTokenizer:
    """Splits each word by itself, with any Hugging Face tokenizer."""

    def __init__(self, tokenizer: PreTrainedTokenizerBase) -> None:
        if not hasattr(tokenizer, "backend_tokenizer"):
            raise InputError(f"{tokenizer.name_or_path} has no fast tokenizer (tokenizer.json)")
        self._backend = Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
        self._backend.no_padding()
        self._backend.no_truncation()
        sample = self._backend.encode("a")
        first, last = sample.word_to_tokens(0) or (0, len(sample))
        self.prefix: list[int] = sample.ids[:first]
        self.suffix: list[int] = sample.ids[last:]
        self._unknown: int = next(
            id for id in (tokenizer.unk_token_id, tokenizer.pad_token_id, 0) if id is not None
        )
        self._cache: dict[str, list[int]] = {}
        self._backend.encode_special_tokens = True  # "[SEP]" in a text is text

    def __setstate__(self, state: dict[str, object]) -> None:
        """Pickling loses the setting, and a call cannot make it: another thread may be encoding."""
        vars(self).update(state)
        self._backend.encode_special_tokens = True

    def __call__(self, words: Sequence[str]) -> list[list[int]]:
        """Every word gets at least one piece."""
        if len(self._cache) > _CACHED_WORDS:
            self._cache = {}
        known = self._cache
        new = list(set(words).difference(known))
        # Byte-level tokenizers mark the start of a word only if a space stands before it.
        texts = [" " + without_surrogates(_ONTONOTES_ESCAPES.get(word, word)) for word in new]
        encodings = self._backend.encode_batch_fast(texts, add_special_tokens=False)
        for word, encoding in zip(new, encodings, strict=True):
            known[word] = encoding.ids or [self._unknown]
        return [known[word] for word in words]
