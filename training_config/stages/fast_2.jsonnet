// The model that ships as `fast`. It goes on from the first stage, which COREF_ARCHIVE names,
// with OntoGUM alone, so that its conventions win.
local archive = std.extVar('COREF_ARCHIVE');

(import 'fast_first_stage.jsonnet') + {
  passes+:: { tne: 0, litbank: 0 },
  encoder_lr:: 1.2e-4,

  vocabulary: { type: 'extend', directory: archive },
  data_loader+: { excerpt_segments: 3 },
  model+: {
    initial_weights: if archive == '' then error 'set COREF_ARCHIVE to the archive of the first stage' else archive,
    // These change no weight, and were chosen on dev after training.
    decoder: 'constrained',
    antecedent_pruner+: { min_score: -4 },
    calibration: [0.89, 0.01],
  },
  trainer+: { num_epochs: 3, optimizer+: { lr: 3e-4 } },
}
