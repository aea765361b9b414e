"""Corpus files to and from `Document`s."""

from coref_components.formats.corpus import read_documents, write_documents

__all__ = ["read_documents", "write_documents"]
