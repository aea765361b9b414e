// The fourth stage of `default` adds what `large` has labelled, WinoGrande and very short texts.
(import 'default_3.jsonnet') + {
  passes+:: { labels: 0.5, winogrande: 0.25, short: 0.2 },
  encoder_lr:: 3e-4,
  pytorch_seed: 14,
}
