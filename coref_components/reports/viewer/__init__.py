"""Shows a text with its entities as HTML that needs no other file."""

from coref_components.reports.viewer.render import fragment, page, view

__all__ = ["fragment", "page", "view"]
