// The first stage of `large`. docs/model_card.md says how to run the stages.
(import '../c2f.jsonnet') + (import '../open_data.libsonnet') + {
  default_encoder:: 'FacebookAI/roberta-large',
  encoder_lr:: 4e-4,
  passes+:: { tne: 0.05, litbank: 0.05, winogrande: 0 },

  dataset_reader+: { segmenter+: { max_length: 384 } },
  // The head starts from nothing and needs many steps, so each is a single segment.
  data_loader+: { excerpt_segments: 1 },
  model+: {
    encoder+: {
      revision: if $.encoder_name == $.default_encoder then '722cf37b1afa9454edce342e7895e588b6ff1d59',
      frozen_layers: 12,
      adapters: { rank: 16, alpha: 32 },
    },
  },
  trainer+: { num_epochs: 2, optimizer+: { lr: 8e-4 } },
}
