"""LingMess's ablation: categories with no meaning."""

from torch import Tensor

from coref_components.common.options import positive
from coref_components.modules.routers.base import ExpertRouter
from coref_components.structures import Mentions, Pairs


@ExpertRouter.register("random")
class RandomRouter(ExpertRouter):
    """The sum of the two last characters' codes, modulo `count`. Registered as `random`."""

    def __init__(self, *, count: int = 6) -> None:
        super().__init__()
        positive(count=count)
        self.categories = tuple(f"random_{index}" for index in range(count))

    def prepare(self, mentions: Mentions) -> Tensor:
        """[K], the code of each mention's last character."""
        return mentions.spans.new_tensor(
            [ord("".join(words)[-1:] or "\0") for words in mentions.words]
        )

    def forward(self, codes: Tensor, pairs: Pairs) -> Tensor:
        """[R, c], indices into `categories`."""
        return (codes[pairs.rows, None] + codes[pairs.antecedents]) % len(self.categories)
