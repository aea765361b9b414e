// Xu & Choi's BERT baseline.
(import 'c2f.jsonnet') + {
  default_encoder:: 'google-bert/bert-large-cased',
  dataset_reader+: { segmenter+: { max_length: 384 } },
  trainer+: { optimizer+: { lr: 2e-4 } },
}
