// Otmazgin et al. 2023 on OntoNotes: the start-to-end baseline on Longformer.
(import '../common.libsonnet') + {
  default_encoder:: 'allenai/longformer-large-4096',
  hidden_size:: 3072,
  merger_options:: { reduction: 'max', hidden_size: 1000 },

  dataset_reader+: {
    segmenter+: {
      split: 'slices',
      max_length: if std.length(std.findSubstr('longformer', std.asciiLower($.encoder_name))) > 0 then 4096 else 512,
      speaker_markers: true,
      boundaries: 'piece',
      cross_sentences: true,
    },
  },
  data_loader+: { max_pieces: 5000 },
  validation_data_loader+: { max_pieces: 10000 },
  model+: {
    extractor: { type: 'start_end', hidden_size: $.hidden_size },
    mention_pruner: { type: 'top_k', ratio: 0.4 },
    antecedent_pruner: { type: 'all' },
    scorer: { type: 'bilinear', hidden_size: $.hidden_size },
    loss_reduction: 'mean',
    precision: 'auto',
  },
  trainer+: {
    num_epochs: 129,
    optimizer+: { lr: 3e-4, encoder_lr: 1e-5, betas: [0.9, 0.98], weight_decay: 0.01 },
    learning_rate_scheduler+: { warmup: 0.1 },
  },
}
