// The frame that every config fills in. A recipe sets the hidden (::) fields.
local setting(name, default) = if std.extVar(name) == '' then default else std.extVar(name);
local folder = std.substr(std.thisFile, 0, std.length(std.thisFile) - std.length('common.libsonnet'));

{
  // With no corpus given, the sample corpus stands in.
  demonstration:: std.extVar('COREF_TRAIN') == '',
  default_encoder:: error 'a recipe must name its encoder',
  encoder_name:: setting('COREF_ENCODER', $.default_encoder),
  // Options that every part of one kind shares, so that adding a part takes one key.
  merger_options:: {},

  train_data_path: setting('COREF_TRAIN', folder + 'sample/demonstration_train.jsonl'),
  validation_data_path: setting(
    'COREF_DEV', if $.demonstration then folder + 'sample/demonstration_dev.jsonl' else null
  ),
  datasets_for_vocab_creation: ['train'],
  random_seed: 13,
  numpy_seed: 13,
  pytorch_seed: 13,

  dataset_reader: { type: 'coref_documents', model_name: $.encoder_name, segmenter: {} },
  data_loader: { type: 'coref_batches', shuffle: true },
  validation_data_loader: { type: 'coref_batches', max_pieces: 4096 },

  model: {
    type: 'coref_components',
    encoder: { model_name: $.encoder_name },
    router: null,
    refiner: null,
    merger: null,
    use_hoi: true,
    task_loss: self.router != null,
    dual_loss: self.merger != null,
  },

  trainer: {
    optimizer: { type: 'coref_adamw' },
    learning_rate_scheduler: { type: 'coref_linear' },
    validation_metric: '+conll_f1',
    checkpointer: { keep_most_recent_by_count: 1 },
    callbacks: [{ type: 'coref_recovery' }, { type: 'console_logger' }],
    // The defaults print whole input tensors, and spend a forward pass on checking biases.
    enable_default_callbacks: false,
    run_confidence_checks: false,
  },
}
