// Coarse-to-fine with span clustering (SC).
(import 'c2f.jsonnet') + { model+: { refiner: { type: 'span_clustering' } } }
