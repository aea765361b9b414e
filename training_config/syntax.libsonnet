// Mixed in after open_data.libsonnet, it mends OntoGUM's training chains from GUM's own,
// and teaches each word's relation and number and each mention's head from GUM's trees.
local labels = import 'labels.libsonnet';
local from_gum = { mend_chains: true, derive_syntax: true };

{
  data_loader+: {
    corpora: [
      if std.get(corpus, 'mentions_path') != null then from_gum + corpus else corpus
      for corpus in super.corpora
    ],
  },
  model+: {
    classifiers+: {
      // The weights are low, so that the encoder still serves the links first.
      xpos+: { weight: 0.2, last_piece: true },
      deprel: labels.deprel { weight: 0.2, optional: true, last_piece: true },
      number: labels.number { weight: 0.1, optional: true, last_piece: true },
      head: labels.head { weight: 0.15, optional: true },
    },
  },
}
