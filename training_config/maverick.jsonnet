// Maverick: starts, then their ends, and LingMess's scorers on the mentions that this finds.
(import 'lingmess.jsonnet') + {
  model+: {
    // So wide that in practice only its sentence limits a span.
    max_span_width: 512,
    extractor: {
      type: 'start_then_end',
      hidden_size: 256,
      product: true,
      feature_size: 32,
      score_bias: -2,
      dropout: $.dropout,
    },
    mention_pruner: { type: 'threshold' },
    antecedent_pruner+: { mention_scores: false },
    // The extractor brings the losses of starts and ends, and `pairwise` covers every scorer.
    losses: { marginal: null, pairwise: { scorers_apart: true } },
    mention_loss_weight: 0,
    task_loss: false,
    dual_loss: false,
  },
}
