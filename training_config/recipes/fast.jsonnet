// All of MiniLM-L6, which sees the labelled text two and a half times: about 8 million words in all.
(import 'english.libsonnet') + {
  system:: {
    default_encoder:: 'sentence-transformers/all-MiniLM-L6-v2',
    model+: {
      encoder+: { capitalisation: true },
      antecedent_pruner+: { max_antecedents: 30, min_score: -4 },
    },
  },
  mixed:: {
    passes:: { labels: 0.2, tne: 0.1, litbank: 0.1, winogrande: 0.05, short: 0.15 },
    encoder_lr:: 2e-4,
    trainer+: { num_epochs: 12 },
  },
  annealed:: {
    passes:: { labels: 0.02, short: 0.2 },
    encoder_lr:: 1e-4,
  },
}
