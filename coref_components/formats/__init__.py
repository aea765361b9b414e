"""Corpus files to and from `Document`s."""

from coref_components.formats.corpus import read_documents, write_documents
from coref_components.formats.write_back import write_predictions

__all__ = ["read_documents", "write_documents", "write_predictions"]
