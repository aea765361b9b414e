// The fifth stage of `default` also learns from text that the `large` of commit 51585ae has labelled.
(import 'default_4.jsonnet') + {
  passes+:: { labels: 0.75, winogrande: 0.2, short: 0.12 },
  corpus_options:: { labels: { path: std.extVar('COREF_CORPORA') + '/labels/large.jsonl' } },
  encoder_lr:: 3e-4,
  pytorch_seed: 15,

  data_loader+: { excerpt_segments: 3 },
  trainer+: { num_epochs: 2 },
}
