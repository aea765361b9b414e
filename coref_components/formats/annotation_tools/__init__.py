"""Readers for what annotation tools export: marked spans, and the links between them."""
