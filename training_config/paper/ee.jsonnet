// Coarse-to-fine with entity equalization (EE). The paper kept 300 spans at most, to fit memory;
// our EE does not need that cap, so set max_spans to 3900 to lift it.
(import 'c2f.jsonnet') + {
  model+: { refiner: { type: 'entity_equalization' }, mention_pruner+: { max_spans: 300 } },
}
