"""Span vectors and mention scores."""

from coref_components.modules.extractors import (
    allennlp_adapter,
    attended,
    head_word,
    start_end,
    start_then_end,
)
from coref_components.modules.extractors.base import SpanExtractor

__all__ = [
    "SpanExtractor",
    "allennlp_adapter",
    "attended",
    "head_word",
    "start_end",
    "start_then_end",
]
