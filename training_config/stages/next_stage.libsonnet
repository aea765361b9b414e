// Mixed into a stage, it goes on from the archive of the stage before, which COREF_ARCHIVE names.
local archive = std.extVar('COREF_ARCHIVE');

{
  vocabulary: { type: 'extend', directory: archive },
  model+: {
    initial_weights: if archive == '' then error 'set COREF_ARCHIVE to the archive of the stage before' else archive,
  },
}
