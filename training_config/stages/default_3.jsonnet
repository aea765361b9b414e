// The third stage of `default` has OntoGUM alone, so that its conventions win.
(import 'default_2.jsonnet') + {
  passes+:: { tne: 0, litbank: 0 },
  encoder_lr:: 2.5e-4,

  data_loader+: { excerpt_segments: 3 },
  model+: {
    reset_weights: null,
    // These change no weight, and were chosen on dev after training.
    decoder: 'constrained',
    link_threshold: -1,
    antecedent_pruner+: { min_score: -5 },
    calibration: [0.77, 0.1],
  },
  trainer+: { num_epochs: 2, optimizer+: { lr: 3e-4 } },
}
