// Goes on from the first stage of `default`, which COREF_ARCHIVE names, with the other open corpora.
local archive = std.extVar('COREF_ARCHIVE');

(import 'default.jsonnet') + (import 'open_data.libsonnet') + {
  passes+:: { tne: 0.15, litbank: 0.15, winogrande: 0 },

  vocabulary: { type: 'extend', directory: archive },
  data_loader+: { linking_data_path: null },
  model+: {
    // Cluster merging gains nothing on dev, and its time grows with the singletons.
    merger: null,
    initial_weights: if archive == '' then error 'set COREF_ARCHIVE to the archive of the stage before' else archive,
    reset_weights: ['merger', 'classifiers', 'scorer.features.tables.form', 'scorer.ffnn.features'],
  },
  trainer+: { num_epochs: 3 },
}
