// The second stage of `default` adds the other open corpora.
(import '../default.jsonnet') + (import '../open_data.libsonnet') + (import 'next_stage.libsonnet') + {
  passes+:: { tne: 0.15, litbank: 0.15, winogrande: 0 },

  data_loader+: { linking_data_path: null },
  model+: {
    // Cluster merging gains nothing on dev, and its time grows with the singletons.
    merger: null,
    reset_weights: ['merger', 'classifiers', 'scorer.features.tables.form', 'scorer.ffnn.features'],
  },
  trainer+: { num_epochs: 3 },
}
