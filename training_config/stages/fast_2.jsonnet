// The second stage of `fast` has OntoGUM alone, so that its conventions win.
(import 'fast_1.jsonnet') + (import 'next_stage.libsonnet') + {
  passes+:: { tne: 0, litbank: 0 },
  encoder_lr:: 1.2e-4,

  data_loader+: { excerpt_segments: 3 },
  model+: {
    // These change no weight, and were chosen on dev after training.
    decoder: 'constrained',
    antecedent_pruner+: { min_score: -4 },
    calibration: [0.89, 0.01],
  },
  trainer+: { num_epochs: 3, optimizer+: { lr: 3e-4 } },
}
