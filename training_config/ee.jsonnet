// Coarse-to-fine with entity equalization (EE).
(import 'c2f.jsonnet') + { model+: { refiner: { type: 'entity_equalization' } } }
