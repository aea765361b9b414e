// Cluster merging with adapters on roberta-base. The model `default` is made by recipes/default.jsonnet.
(import 'cm.jsonnet') + {
  default_encoder:: 'FacebookAI/roberta-base',
  encoder_lr:: 4e-4,

  dataset_reader+: { segmenter+: { max_length: 384 } },
  data_loader+: {
    // OntoGUM's texts of these genres are for non-commercial use only.
    skip_genres: ['essay', 'fiction', 'letter', 'podcast', 'whow'],
    linking_data_path: if std.extVar('COREF_LINKING') != '' then std.extVar('COREF_LINKING'),
    linking_share: 1 / 6,
  },
  model+: {
    encoder+: {
      revision: if $.encoder_name == $.default_encoder then 'e2da8e2f811d1448a5b465c236feacd80ffbac7b',
      frozen_layers: 3,
      adapters: { rank: 16, alpha: 32 },
    },
  },
  trainer+: { num_epochs: 6 },
}
