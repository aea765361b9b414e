(import '../../training_config/c2f.jsonnet') + {
  model+: {
    extractor: { type: 'mean_pooled', hidden_size: 256 },
    scorer: { type: 'cosine', hidden_size: 128 },
    router: 'speaker',
    refiner: 'best_antecedent',
    merger: 'cluster_size',
  },
}
