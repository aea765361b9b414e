// The second stage of `large` has OntoGUM alone, so that its conventions win.
(import 'large_1.jsonnet') + (import 'next_stage.libsonnet') + {
  passes+:: { tne: 0, litbank: 0 },
  encoder_lr:: 3e-4,

  data_loader+: { excerpt_segments: 2 },
  model+: {
    // These change no weight, and were chosen on dev after training.
    decoder: 'constrained',
    link_threshold: -0.5,
    antecedent_pruner+: { min_score: -5 },
    calibration: [0.84, 0.25],
  },
  trainer+: { num_epochs: 2, optimizer+: { lr: 4e-4 } },
}
