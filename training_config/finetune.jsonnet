// Goes on training the model archive that COREF_ARCHIVE names, whatever its system.
local archive = std.extVar('COREF_ARCHIVE');
local parent = if archive == '' then error 'set COREF_ARCHIVE to a model archive'
else std.parseJson(std.extVar('COREF_ARCHIVE_CONFIG'));

(import 'common.libsonnet') + {
  dataset_reader: parent.dataset_reader { model_name: archive },
  vocabulary: { type: 'extend', directory: archive },
  data_loader+: { batch_size: 1, excerpt_segments: 2, genre_dropout: 0.3, speaker_dropout: 0.15 },
  model: parent.model {
    encoder+: { model_name: archive, load_weights: false },
    initial_weights: archive,
  },
  trainer+: {
    num_epochs: 3,
    optimizer+: { lr: 1e-4, encoder_lr: 1e-5, max_norm: 1 },
  },
}
