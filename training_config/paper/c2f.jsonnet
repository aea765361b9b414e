// Xu & Choi 2020 on OntoNotes: coarse-to-fine on SpanBERT. The parts' defaults are the paper's.
(import '../common.libsonnet') + {
  default_encoder:: 'SpanBERT/spanbert-large-cased',
  merger_options:: { reduction: 'max', hidden_size: 1000 },

  dataset_reader+: {
    // SpanBERT has no tokenizer of its own.
    model_name: if std.startsWith($.encoder_name, 'SpanBERT/') then 'google-bert/bert-base-cased' else $.encoder_name,
    segmenter+: { split: 'sentences', max_length: 512, boundaries: 'piece' },
  },
  data_loader+: { batch_size: 1, excerpt_segments: 3, excerpts: 'one' },
  model+: {
    extractor: { type: 'attended', hidden_size: 3000 },
    mention_pruner: { type: 'non_crossing', ratio: 0.4, max_spans: 3900 },
    antecedent_pruner: { type: 'coarse_to_fine', max_antecedents: 50 },
    scorer: { type: 'feedforward', hidden_size: 3000, max_segments: 3 },
    loss_reduction: 'sum',
  },
  trainer+: {
    num_epochs: 24,
    optimizer+: { lr: 3e-4, encoder_lr: 1e-5, betas: [0.9, 0.999], weight_decay: 0, max_norm: 1 },
    learning_rate_scheduler+: { warmup: 0, encoder_warmup: 0.1 },
  },
}
