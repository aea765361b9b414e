// The fourth stage of `default` adds WinoGrande and very short texts, with more kinds of people.
(import 'default_3.jsonnet') + (import 'varied_people.libsonnet') + {
  passes+:: { winogrande: 0.5, short: 0.2 },
  corpus_options:: { ontogum: { passes: 0.6 } },
  encoder_lr:: 3.5e-4,
  // Another seed draws other documents from the corpora that are taken in part.
  pytorch_seed: 14,

  data_loader+: { excerpt_segments: 2 },
  trainer+: { num_epochs: 1 },
}
