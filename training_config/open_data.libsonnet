// Mixed into a system, it teaches from OntoGUM, GUM and other open corpora at once.
// COREF_CORPORA names their folder. docs/training.md says how to get them, and what each part of the recipe gains.
local labels = import 'labels.libsonnet';
local folder = std.extVar('COREF_CORPORA');
local gum = folder + '/gum-mentions/train';
local non_commercial = ['essay', 'fiction', 'letter', 'podcast', 'whow'];
local others(train) = {
  // A folder of unannotated text, as other models have labelled it.
  labels: { path: folder + '/labels', batch_size: 2 },
  litbank: { path: folder + '/litbank/conll', teaches: ['links'], genre: 'litbank' },
  tne: { path: folder + '/tne.jsonl', teaches: ['links'], genre: 'tne' },
  winogrande: { path: folder + '/winogrande.jsonl', teaches: ['anaphors'], batch_size: 12 },
  // OntoGUM again, in pieces as short as a user's first try.
  short: { path: train, mentions_path: gum, skip_genres: non_commercial, excerpt_sentences: 3, batch_size: 8 },
};

{
  // How often an epoch goes through each corpus, beside one pass over OntoGUM. 0 leaves it out.
  passes:: { tne: 0.2, litbank: 0.2, winogrande: 0.2, short: 0, labels: 0 },
  // Further keys for the entry of each corpus, also of `ontogum`.
  corpus_options:: {},
  local options(name) = std.get($.corpus_options, name, {}),

  data_loader+: {
    skip_genres: non_commercial,
    corpora: if folder == '' then [] else [{ mentions_path: gum } + options('ontogum')] + [
      others($.train_data_path)[name] { passes: $.passes[name] } + options(name)
      for name in std.objectFields($.passes)
      if $.passes[name] > 0
    ],
    augmentations: [
      { type: 'swap_names', probability: 0.2 },
      { type: 'swap_genders', probability: 0.25 },
      { type: 'speakers_in_text', probability: 0.2 },
      { type: 'lower_case', probability: 0.08 },
      { type: 'drop_punctuation', probability: 0.05 },
    ],
  },
  model+: {
    // Singletons double the gold mentions.
    mention_pruner+: { ratio: 0.4 },
    antecedent_pruner+: { mention_term: 'log_probability' },
    scorer+: { features+: ['form'] },
    classifiers: {
      xpos: labels.xpos { weight: 0.5, optional: true },
      entity_type: labels.entity_type { weight: 0.3, optional: true },
    },
  },
}
