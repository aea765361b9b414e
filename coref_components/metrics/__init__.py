"""Coreference metrics. Only `coref_scores` imports AllenNLP."""
