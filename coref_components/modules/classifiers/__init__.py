"""Labels for words and mentions, learned beside coreference."""

from coref_components.modules.classifiers import mention, word
from coref_components.modules.classifiers.base import Classifier

__all__ = ["Classifier", "mention", "word"]
