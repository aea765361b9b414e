"""Results as text, Markdown, LaTeX or one HTML page."""
