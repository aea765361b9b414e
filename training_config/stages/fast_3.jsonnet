// The third stage of `fast` learns from text that `default` and the `large` of commit 51585ae have labelled.
(import 'fast_2.jsonnet') + (import 'varied_people.libsonnet') + {
  passes+:: { labels: 1, winogrande: 0.15, short: 0.15 },
  encoder_lr:: 1.6e-4,
  pytorch_seed: 14,

  trainer+: { num_epochs: 2, optimizer+: { lr: 4e-4 } },
}
