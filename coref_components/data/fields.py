"""Fields that are packed into a batch instead of padded."""

import numpy as np
import torch
from allennlp.data import Field, Vocabulary
from torch import Tensor

GENRES = "genres"


class PackedField(Field[Tensor]):
    """A value for each piece. A batch joins its documents' values."""

    __slots__ = ["values"]

    def __init__(self, values: np.ndarray) -> None:
        self.values = values

    def __len__(self) -> int:
        return len(self.values)

    def get_padding_lengths(self) -> dict[str, int]:
        """None, since nothing is padded."""
        return {}

    def as_tensor(self, padding_lengths: dict[str, int]) -> Tensor:
        """The values, without a copy."""
        return torch.from_numpy(self.values)

    def batch_tensors(self, tensor_list: list[Tensor]) -> Tensor:
        """The documents' values, one after another."""
        return torch.cat(tensor_list)

    def empty_field(self) -> "PackedField":
        """The field of a document with no pieces."""
        return PackedField(self.values[:0])

    def human_readable_repr(self) -> list:
        """The values as a list."""
        return self.values.tolist()


class SpansField(PackedField):
    """Rows that begin with a piece span. A batch shifts the spans to its own piece indices."""

    __slots__ = ["pieces"]

    def __init__(self, values: np.ndarray, pieces: int) -> None:
        super().__init__(values)
        self.pieces = pieces

    def as_tensor(  # type: ignore[override]
        self, padding_lengths: dict[str, int]
    ) -> tuple[Tensor, int]:
        """A copy of the rows, and the document's number of pieces."""
        return torch.tensor(self.values), self.pieces

    def batch_tensors(  # type: ignore[override]
        self, tensor_list: list[tuple[Tensor, int]]
    ) -> Tensor:
        """All rows, each span shifted by the pieces of the documents before it."""
        offset = 0
        for rows, pieces in tensor_list:
            rows[:, :2] += offset
            offset += pieces
        return torch.cat([rows for rows, _ in tensor_list])


class GenreField(Field[Tensor]):
    """A genre that is absent, or was not seen in training, gets the id of the `fallback`.

    Without one, that is the unknown id.
    """

    __slots__ = ["genre", "_fallback", "_id"]

    def __init__(self, genre: str | None, fallback: str | None = None) -> None:
        self.genre, self._fallback = genre, fallback
        self._id = -1

    def __len__(self) -> int:
        return 1

    def count_vocab_items(self, counter: dict[str, dict[str, int]]) -> None:
        """Adds the genre to the vocabulary."""
        if self.genre:
            counter[GENRES][self.genre] += 1

    def index(self, vocab: Vocabulary) -> None:
        """Looks up the genre's id."""
        is_known = self.genre in vocab.get_token_to_index_vocabulary(GENRES)
        self._id = vocab.get_token_index((self.genre if is_known else self._fallback) or "", GENRES)

    def get_padding_lengths(self) -> dict[str, int]:
        """None, since it is one number."""
        return {}

    def as_tensor(self, padding_lengths: dict[str, int]) -> Tensor:
        """The genre's id."""
        return torch.tensor(self._id)

    def empty_field(self) -> "GenreField":
        """The field of a document with no genre."""
        return GenreField(None)

    def human_readable_repr(self) -> str | None:
        """The genre's name."""
        return self.genre
