// The first stage of `fast`. docs/model_card.md says how to run the stages.
(import '../c2f.jsonnet') + (import '../open_data.libsonnet') + {
  default_encoder:: 'sentence-transformers/all-MiniLM-L6-v2',
  // An encoder this small learns no common sense, which is all that WinoGrande teaches as it is.
  passes+:: { winogrande: 0 },

  model+: {
    encoder+: { capitalisation: true },
    antecedent_pruner+: { max_antecedents: 30 },
  },
  trainer+: { num_epochs: 5 },
}
