// The plan of `default`, `fast` and `large`: learn from a mix, anneal, average the two or anneal again, and tune.
// A recipe sets the hidden (::) fields.
local steps = import 'steps.libsonnet';
local corpus(path) = steps.corpora + '/' + path;
local dev = steps.either(steps.dev, corpus('ontogum/dev'));
local labelling = steps.plain_text_labels(dev);

local base = (import '../c2f.jsonnet') + (import '../open_data.libsonnet') + (import '../syntax.libsonnet') + {
  demonstration:: false,
  train_data_path: corpus('ontogum/train'),
  validation_data_path: dev,
  corpus_options:: {
    labels: { path: { step: 'labels' } },
    tne: { path: { convert: 'tne', path: corpus('tne/train*.jsonl.gz') } },
    winogrande: { path: { convert: 'winogrande', path: corpus('winogrande/train_l.jsonl') } },
  },
  data_loader+: {
    // These come first, because they find names by their capitals.
    augmentations: [
      { type: 'pronouns_for_repeats', probability: 0.3 },
      { type: 'swap_one_gender', probability: 0.4 },
      { type: 'roles_for_names', probability: 0.25 },
    ] + super.augmentations,
  },
  model+: { decoder: 'constrained', antecedent_pruner+: { min_score: -5 } },
  trainer+: { moving_average: { type: 'coref_average', decay: 0.998 } },
};

{
  // Each is mixed into a training config: `system` into both, and the others into their own.
  system:: {},
  mixed:: {},
  // It should leave out TNE and LitBank, whose conventions the encoder applies to any text that is like theirs.
  annealed:: {},
  // Unless it is null, more annealing takes the place of the mean, which served `default` and `large` less well.
  reannealed:: null,
  // With none, there is no labelled text.
  teachers:: labelling.teachers,

  steps: {
    labels: if $.teachers != [] then { label: labelling { teachers: $.teachers } },
    mixed: { train: base + $.system + $.mixed },
    annealed: {
      train: base + $.system + steps.after('mixed') + {
        // Another seed draws other documents from the corpora that are taken in part.
        pytorch_seed: 14,
        // With shorter excerpts, a model makes false links across long documents.
        data_loader+: { excerpt_segments: 4 },
        trainer+: { num_epochs: 2, optimizer+: { lr: 2.5e-4 } },
      } + $.annealed,
    },
    reannealed: if $.reannealed != null then {
      train: $.steps.annealed.train + steps.after('annealed') + { pytorch_seed: 15, trainer+: { num_epochs: 3 } } + $.reannealed,
    },
    mean: if $.reannealed == null then { average: { models: [{ step: 'mixed' }, { step: 'annealed' }] } },
    model: { finish: { model: { step: if $.reannealed == null then 'mean' else 'reannealed' }, dev_path: dev } },
  },
}
