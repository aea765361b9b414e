"""Keeps cuDNN out of an encoder's attention."""

from contextlib import AbstractContextManager, nullcontext

import torch


class WithoutCudnn(AbstractContextManager):
    """In this context, attention takes one of torch's own kernels.

    In 16 bits torch prefers cuDNN on some GPUs. That plans afresh for each shape, and segments come
    in hundreds of lengths.
    """

    def __enter__(self) -> None:
        self._was_enabled = torch.backends.cuda.cudnn_sdp_enabled()
        torch.backends.cuda.enable_cudnn_sdp(False)

    def __exit__(self, *_: object) -> None:
        torch.backends.cuda.enable_cudnn_sdp(self._was_enabled)


def checkpoint_contexts() -> tuple[AbstractContextManager, AbstractContextManager]:
    """A checkpoint's `context_fn`: the pass that is repeated must take the first one's kernel."""
    return nullcontext(), WithoutCudnn()
