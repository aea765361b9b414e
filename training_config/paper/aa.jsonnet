// Coarse-to-fine with attended antecedent (AA).
(import 'c2f.jsonnet') + { model+: { refiner: { type: 'attended_antecedent' } } }
