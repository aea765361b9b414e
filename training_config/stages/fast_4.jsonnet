// The last stage of `fast` is mostly OntoGUM, so that its conventions win.
(import 'fast_3.jsonnet') + {
  passes+:: { labels: 0.1, winogrande: 0, short: 0.2 },
  encoder_lr:: 1e-4,
  pytorch_seed: 15,

  // These change no weight, and were chosen on dev after training.
  model+: { link_threshold: -0.5, calibration: [0.88, -0.09] },
  trainer+: { num_epochs: 1, optimizer+: { lr: 2.5e-4 } },
}
