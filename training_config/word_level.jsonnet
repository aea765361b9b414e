// Word-level: coarse-to-fine links between head words, each of which then gets its span.
(import 'c2f.jsonnet') + {
  model+: {
    extractor: { type: 'head_word' },
    mention_pruner: { type: 'every_word' },
    scorer+: { features: ['distance', 'lexical', 'genre'] },
    // The decoder brings the loss of the spans.
    decoder: { type: 'span_predictor', hidden_size: 256, channels: 32, dropout: $.dropout },
    losses: { pairwise: { weight: 0.5 } },
    mention_loss_weight: 0,
    keep_gold_mentions: false,
  },
}
