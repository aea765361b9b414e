"""The reader's fields, as the model gets them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import torch
from allennlp.data import Batch as InstanceBatch
from allennlp.data import Instance, Vocabulary
from allennlp.nn.util import move_to_device
from torch import Tensor

from coref_components.data.segmenter import Segmentation


@dataclass(frozen=True)
class Batch:
    """B documents with N pieces, packed along the first axis. `CorefReader` names the fields."""

    genre: Tensor  # [B]
    pieces: Tensor  # [N]
    word: Tensor  # [N]
    speaker: Tensor  # [N]
    reach: Tensor  # [N]
    can_end: Tensor  # [N]
    gold: Tensor  # [G, 3]: start, end, cluster; a cluster id holds within its document
    given: Tensor  # [S, 2]
    metadata: list[Segmentation]
    # What each document's corpus teaches. None, here or for a document, is everything.
    teaches: list[tuple[str, ...] | None] | None = None

    @classmethod
    def from_instances(
        cls, instances: Sequence[Instance], vocab: Vocabulary, device: torch.device
    ) -> "Batch":
        """The reader's `instances` as tensors on `device`."""
        batch = InstanceBatch(instances)
        batch.index_instances(vocab)
        return cls(**move_to_device(batch.as_tensor_dict(), device))

    @property
    def offsets(self) -> list[int]:
        """Each document's first piece, then N."""
        return list(accumulate(map(len, self.metadata), initial=0))

    @property
    def ids(self) -> list[str]:
        """The documents' ids, for messages."""
        return [segmentation.document.id for segmentation in self.metadata]

    @property
    def has_given(self) -> list[bool]:
        """For each document, whether its mentions are given and so not to be sought."""
        return [segmentation.document.mentions is not None for segmentation in self.metadata]

    @property
    def is_annotated(self) -> bool:
        """Whether every document has gold clusters."""
        return all(segmentation.document.clusters is not None for segmentation in self.metadata)

    def window(self, document: int, start: int, stop: int) -> "Batch":
        """One document's pieces from `start` up to `stop`, with the mentions wholly inside."""
        segmentation = self.metadata[document].window(start, stop)
        offset = self.offsets[document]
        start, stop = start + offset, stop + offset

        def inside(rows: Tensor) -> Tensor:
            rows = rows[(rows[:, 0] >= start) & (rows[:, 1] < stop)]
            return torch.cat([rows[:, :2] - start, rows[:, 2:]], dim=1)

        return Batch(
            genre=self.genre[document : document + 1],
            pieces=self.pieces[start:stop],
            word=self.word.new_tensor(segmentation.word),
            speaker=self.speaker[start:stop],
            reach=self.reach[start:stop],
            can_end=self.can_end[start:stop],
            gold=inside(self.gold),
            given=inside(self.given),
            metadata=[segmentation],
            teaches=self.teaches and [self.teaches[document]],
        )
