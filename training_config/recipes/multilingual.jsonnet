// Adapters on xlm-roberta-base, for six languages: about 3 million words.
local labels = import '../labels.libsonnet';
local steps = import 'steps.libsonnet';
local corpus(path) = steps.corpora + '/' + path;
local split(name, part) = corpus('multilingual/%s/%s.*' % [name, part]);

// The corpora differ in what they link, so each is a genre.
local languages = { nb: 'no-narc', es: 'es-ancora', nl: 'nl-openboek', de: 'de-gerdracor', fr: 'fr-litbank', en: 'ontogum' };
local training(language, passes, more=[]) = {
  path: split(languages[language], 'train'),
  genre: languages[language],
  passes: passes,
  part_words: 1500,
  teaches: ['mentions', 'links', 'zero'] + more,
};
// In pieces as short as a user's first try.
local short = { passes: 0.015, excerpt_sentences: 3, batch_size: 8 };

// `passes` says how often an epoch goes through each language's corpus, and through the teacher's labels.
local mix(passes) =
  local english = {
    genre: languages.en,
    passes: passes.en,
    skip_genres: ['essay', 'fiction', 'letter', 'podcast', 'whow'],  // non-commercial
    mentions_path: corpus('gum-mentions/train'),
    mend_chains: true,
    derive_syntax: true,
  };
  // NARC's heads are placeholders. The German and Dutch tags and types are automatic.
  local norwegian = training('nb', passes.nb, ['upos']);
  local spanish = training('es', passes.es, ['upos', 'head', 'entity_type']);
  local labelled = { path: { step: 'labels' }, genre: languages.en, passes: passes.labels };
  [english, norwegian, norwegian + short, spanish, spanish + short]
  + [training(code, passes[code]) for code in ['nl', 'de', 'fr']]
  + (if 'labels' in passes then [labelled] else []);

// Two mentions are no more alike for sharing one of these.
local stop_words = std.split(std.join(' ', [
  "the a an of in to and for on 's that this",
  'el la los las un una de del a al en y que por con para',
  'en ei et ein eit den det dei i på til av og som for med',
  'de het een van in op en die dat te',
  'der die das des dem den ein eine einen einem einer von zu und mit',
  "le la les l' l’ un une de d' d’ du des à au aux et qui que",
  ', . - " ( ) « »',
]), ' ');

local system(passes) = (import '../c2f.jsonnet') + {
  demonstration:: false,
  default_encoder:: 'FacebookAI/xlm-roberta-base',
  encoder_lr:: 5e-4,
  train_data_path: corpus('ontogum/train'),
  validation_data_path: null,
  dataset_reader+: {
    segmenter+: { max_length: 320 },
    zeros_on_verbs: true,
    languages: languages { nn: self.nb, no: self.nb },
  },
  data_loader+: {
    speaker_dropout: 0.3,
    corpora: mix(passes),
    augmentations: [
      { type: 'contractions', forms: { 'de el': 'del', 'a el': 'al' }, probability: 0.5 },
      { type: 'lower_case', probability: 0.03 },
    ],
  },
  model+: {
    language: 'xx',
    encoder+: {
      revision: if self.model_name == 'FacebookAI/xlm-roberta-base' then 'e73636d4f797dec63c3081bb6ed5c7b0bb3f2089',
      frozen_layers: 4,
      adapters: { rank: 16, alpha: 32 },
      compile: true,
    },
    // Relative clauses are inside the mention in most of these corpora.
    max_span_width: 45,
    mention_pruner+: { ratio: 0.45 },
    antecedent_pruner+: { mention_term: 'log_probability', min_score: -5, stop_words: stop_words },
    scorer+: { features+: ['spelling'], stop_words: stop_words },
    classifiers: {
      upos: labels.upos { weight: 0.2, optional: true, last_piece: true },
      entity_type: labels.entity_type { weight: 0.2, optional: true },
      head: labels.head { weight: 0.15, optional: true },
      zero: labels.zero { weight: 0.5, optional: true },
    },
    drop_singletons: true,
  },
  trainer+: { moving_average: { type: 'coref_average', decay: 0.998 } },
};

// Longer excerpts teach the links that hold a character together through a book.
local later(step, passes) = system(passes) + steps.after(step) + { data_loader+: { excerpt_segments: 4 } };
local later_passes = { en: 0.2, nb: 0.17, es: 0.2, nl: 0.28, de: 0.065, fr: 0.16 };

{
  steps: {
    annotated: {
      train: system({ en: 0.25, nb: 0.17, es: 0.14, nl: 0.28, de: 0.065, fr: 0.1 }) + { trainer+: { num_epochs: 6 } },
    },
    longer: {
      // Another seed draws other documents.
      train: later('annotated', later_passes) + { pytorch_seed: 14, trainer+: { num_epochs: 5 } },
    },
    labels: { label: steps.plain_text_labels(corpus('ontogum/dev')) + { words: 100000 } },
    taught: {
      train: later('longer', later_passes { en: 0.4, labels: 1 }) + {
        pytorch_seed: 15,
        encoder_lr:: 2e-4,
        trainer+: { num_epochs: 1, optimizer+: { lr: 2e-4 } },
      },
    },
    model: {
      finish: {
        model: { step: 'taught' },
        dev_sets: [
          { language: code, path: if code == 'en' then corpus('ontogum/dev') else split(languages[code], 'dev') }
          for code in std.objectFields(languages)
        ],
        dev_words: 10000,
      },
    },
  },
}
