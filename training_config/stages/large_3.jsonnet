// The third stage of `large` has every gold corpus.
(import 'large_2.jsonnet') + {
  passes+:: { tne: 0.06, litbank: 0.05, winogrande: 0.2, short: 0.08 },
  // One of TNE's documents is a third as long as an excerpt, and would otherwise weigh as much.
  corpus_options:: { tne: { batch_size: 3 } },
  encoder_lr:: 4e-4,
  // Another seed draws other documents from the corpora that are taken in part.
  pytorch_seed: 14,

  trainer+: { num_epochs: 2, optimizer+: { lr: 5e-4 } },
}
