// The model that ships as `large`. It goes on from the first stage, which COREF_ARCHIVE names,
// with OntoGUM alone, so that its conventions win.
local archive = std.extVar('COREF_ARCHIVE');

(import 'large_first_stage.jsonnet') + {
  passes+:: { tne: 0, litbank: 0 },
  encoder_lr:: 3e-4,

  vocabulary: { type: 'extend', directory: archive },
  data_loader+: { excerpt_segments: 2 },
  model+: {
    initial_weights: if archive == '' then error 'set COREF_ARCHIVE to the archive of the first stage' else archive,
    // These change no weight, and were chosen on dev after training.
    decoder: 'constrained',
    link_threshold: -0.5,
    antecedent_pruner+: { min_score: -5 },
    calibration: [0.84, 0.25],
  },
  trainer+: { num_epochs: 2, optimizer+: { lr: 4e-4 } },
}
