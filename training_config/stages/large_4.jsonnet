// The fourth stage of `large` leaves out TNE and LitBank, so that OntoGUM's conventions win.
(import 'large_3.jsonnet') + {
  passes+:: { tne: 0, litbank: 0, winogrande: 0.05, short: 0.03 },
  corpus_options:: { ontogum: { passes: 0.6 } },
  encoder_lr:: 2e-4,
  pytorch_seed: 15,

  data_loader+: { excerpt_segments: 3 },
  trainer+: { num_epochs: 1, optimizer+: { lr: 2.5e-4 } },
}
