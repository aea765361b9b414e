"""The analyses of both papers. docs/analysis.md defines each count."""
