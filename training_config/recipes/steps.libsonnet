// What a recipe is written with. docs/recipes.md explains the steps.
local given(name) = if std.extVar(name) != '' then std.extVar(name);
local teachers = std.parseJson(std.extVar('COREF_TEACHERS'));

{
  // The options of `coref-recipe`, or null where one is not given.
  corpora: std.extVar('COREF_CORPORA'),
  text: given('COREF_TEXT'),
  dev: given('COREF_DEV'),
  student: given('COREF_ARCHIVE'),
  teachers: if teachers != [] then teachers,
  either(option, default): if option == null then default else option,

  // The options of a step `label` for the plain text, less what overlaps `dev` or a test set.
  plain_text_labels(dev): {
    teachers: $.either($.teachers, ['large']),
    text_path: $.either($.text, $.corpora + '/plain-text'),
    exclude_paths: [dev, $.corpora + '/ontogum/test', $.corpora + '/gap/gap-*.tsv'],
  },

  // Mixed into a training config, it starts from the weights of an earlier step.
  after(step): {
    vocabulary: { type: 'extend', directory: { step: step } },
    model+: { initial_weights: { step: step } },
  },
}
