// Adapters on most of roberta-large, the teacher of the others: about 2.5 million words, all from annotated corpora.
(import 'english.libsonnet') + {
  teachers:: [],
  system:: {
    default_encoder:: 'FacebookAI/roberta-large',
    dataset_reader+: { segmenter+: { max_length: 384 } },
    model+: {
      encoder+: {
        revision: if self.model_name == 'FacebookAI/roberta-large' then '722cf37b1afa9454edce342e7895e588b6ff1d59',
        // The last layers serve the pretraining task more than this one.
        layers: 20,
        frozen_layers: 6,
        adapters: { rank: 16, alpha: 32 },
        compile: true,
      },
      // Validation takes a third of the time.
      int8: true,
    },
  },
  mixed:: {
    passes:: { tne: 0.06, litbank: 0.1, winogrande: 0.15, short: 0.1 },
    encoder_lr:: 2.5e-4,
    trainer+: { num_epochs: 8 },
  },
  annealed:: {
    passes:: { winogrande: 0.08, short: 0.1 },
    encoder_lr:: 2e-4,
  },
  reannealed:: {},
}
