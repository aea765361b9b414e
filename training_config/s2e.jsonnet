// Start-to-end.
(import 'small_corpus.libsonnet') + {
  dataset_reader+: { segmenter+: { speaker_markers: true } },
  model+: {
    extractor: { type: 'start_end', hidden_size: 256, scaled: true, score_bias: -4, dropout: $.dropout },
    mention_pruner+: { type: 'top_k' },
    antecedent_pruner: { type: 'all' },
    scorer: {
      type: 'bilinear',
      hidden_size: 256,
      scaled: true,
      identity_init: 0.5,
      distance: true,
      dropout: $.dropout,
    },
  },
}
