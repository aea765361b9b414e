// Coarse-to-fine with no higher-order inference.
(import 'small_corpus.libsonnet') + {
  model+: {
    extractor: {
      type: 'attended',
      hidden_size: 256,
      endpoint_size: 128,
      output_size: 512,
      score_bias: -4,
      dropout: $.dropout,
    },
    mention_pruner+: { type: 'non_crossing' },
    antecedent_pruner: {
      type: 'coarse_to_fine',
      max_antecedents: 50,
      scaled: true,
      distance_penalty: 0.5,
      overlap_bonus: 3,
      dropout: $.dropout,
    },
    scorer: {
      type: 'feedforward',
      hidden_size: 128,
      product_size: 128,
      features: ['distance', 'lexical', 'nested', 'genre'],
      feature_size: 32,
      feature_std: 1,
      dropout: $.dropout,
    },
  },
}
