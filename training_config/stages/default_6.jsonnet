// The last stage of `default` teaches only the classifiers for syntax, so its links stay as they are.
local weights = { deprel: 0.5, head: 0.3, number: 0.2, xpos: 0.5 };
local taught = std.objectFields(weights);
local syntax_alone = { teaches: taught, mend_chains: false };

(import 'default_5.jsonnet') + (import '../syntax.libsonnet') + {
  passes+:: { labels: 0, winogrande: 0, short: 0.4 },
  corpus_options:: { ontogum: syntax_alone { passes: 0.6 }, short: syntax_alone { batch_size: 4 } },
  pytorch_seed: 16,

  data_loader+: { excerpt_segments: 1 },
  model+: { classifiers+: { [name]+: { weight: weights[name] } for name in taught } },
  trainer+: {
    num_epochs: 3,
    // The classifiers are numbered in the order of their names, and 1 is `entity_type`.
    no_grad: ['^(?!classifiers\\.[0234]\\.)'],
    optimizer+: { lr: 3e-3, parameter_groups: [[['^classifiers\\.4\\.'], { lr: 5e-4 }]] },
  },
}
