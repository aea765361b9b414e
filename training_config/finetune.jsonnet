// Goes on training the model archive that COREF_ARCHIVE names, whatever its system.
local archive = std.extVar('COREF_ARCHIVE');
local parent = if archive == '' then error 'set COREF_ARCHIVE to a model archive'
else std.parseJson(std.extVar('COREF_ARCHIVE_CONFIG'));
local adapted = std.objectHas(parent.model.encoder, 'adapters') && parent.model.encoder.adapters != null;

(import 'common.libsonnet') + {
  dataset_reader: parent.dataset_reader { model_name: archive },
  vocabulary: { type: 'extend', directory: archive },
  data_loader+: { batch_size: 1, excerpt_segments: 2, genre_dropout: 0.3, speaker_dropout: 0.15 },
  model: parent.model {
    // Adapters go on over the same encoder, which the archive does not hold.
    encoder+: if adapted then {} else { model_name: archive, load_weights: false },
    initial_weights: archive,
    reset_weights: null,
  },
  trainer+: {
    num_epochs: 3,
    optimizer+: { lr: 1e-4, encoder_lr: if adapted then 1e-4 else 1e-5, max_norm: 1 },
  },
}
