// Adapters on roberta-base, which see all the labelled text once: about 5 million words in all.
(import 'english.libsonnet') + {
  system:: {
    default_encoder:: 'FacebookAI/roberta-base',
    dataset_reader+: { segmenter+: { max_length: 384 } },
    model+: {
      encoder+: {
        revision: if self.model_name == 'FacebookAI/roberta-base' then 'e2da8e2f811d1448a5b465c236feacd80ffbac7b',
        frozen_layers: 3,
        adapters: { rank: 16, alpha: 32 },
        compile: true,
      },
    },
  },
  mixed:: {
    passes:: { labels: 0.1, tne: 0.05, litbank: 0.05, winogrande: 0.15, short: 0.1 },
    corpus_options+:: { ontogum: { passes: 0.7 } },
    encoder_lr:: 4e-4,
    trainer+: { num_epochs: 10 },
  },
  annealed:: {
    passes:: { labels: 0.015, winogrande: 0.1, short: 0.15 },
    encoder_lr:: 2e-4,
  },
  reannealed:: { passes+:: { labels: 0.03 } },
}
