"""What to tell someone whose config was written for allennlp-models."""

_OURS = {
    "coref": "the model `coref_components` and the reader `coref_documents`",
    "preco": "the reader `coref_documents`",
    "winobias": "the command `coref-probe`",
    "conll_coref_scores": "the metric `coref_scores`",
    "mention_recall": "the metric `coref_scores`",
    "coreference_resolution": "the predictor `coref_clusters`",
}
# By registered name. A hint shows only while no plugin has registered that name.
HINTS = {
    name: f"`{name}` is a name from allennlp-models; this package has {ours} in its place. The "
    'table "From allennlp-models" in docs/importing.md gives the new keys and names. If it is '
    "your own class, name its package in --include-package"
    for name, ours in _OURS.items()
}
