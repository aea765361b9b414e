// LitBank marks singletons, so they are predicted and scored.
(import 'study.libsonnet') + {
  title: 'LitBank, with singletons',
  seeds: [1],
  systems: [
    $.system('c2f', (import '../c2f.jsonnet') + {
      default_encoder:: 'sentence-transformers/all-MiniLM-L6-v2',
      model+: { predict_singletons: true },
    }),
  ],
}
