"""Lets a program train a model and keep its own logging."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout


@contextmanager
def own_logging() -> Iterator[None]:
    """AllenNLP's training takes over the loggers and standard output. This gives them back."""
    root, progress = logging.getLogger(), logging.getLogger("tqdm")
    saved = root.handlers[:], progress.handlers[:], sys.excepthook
    level = root.level
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        root.handlers[:], progress.handlers[:], sys.excepthook = saved
        root.setLevel(level)
