"""The changes that make AllenNLP 2.10.1 run on current libraries, as exact replacements."""

from typing import NamedTuple


class Edit(NamedTuple):
    """In AllenNLP's file `path`, `old` occurs `matches` times, and each becomes `new`."""

    path: str
    old: str
    new: str
    matches: int = 1


_ARCHIVAL = "models/archival.py"
_CACHED_TRANSFORMERS = "common/cached_transformers.py"
_CHECKPOINTER = "training/checkpointer.py"
_EVALUATE_OVERRIDES = 'json.loads(evaluate_snippet("", serialized_overrides, ext_vars=ext_vars))'
_FILE_UTILS = "common/file_utils.py"
_FROM_PARAMS = "common/from_params.py"
_OPTIMIZERS = "training/optimizers.py"
_PLUGINS = "common/plugins.py"
_PREDICT = "commands/predict.py"
_SCHEDULERS = "training/learning_rate_schedulers/learning_rate_scheduler.py"
_SCHEDULES = (
    "get_constant_schedule",
    "get_constant_schedule_with_warmup",
    "get_cosine_schedule_with_warmup",
    "get_cosine_with_hard_restarts_schedule_with_warmup",
)
_SPEARMAN = "training/metrics/spearman_correlation.py"
_TOKENIZER = "data/tokenizers/pretrained_transformer_tokenizer.py"
_TRAINER = "training/gradient_descent_trainer.py"
_UTIL = "common/util.py"
_WANDB = "training/callbacks/wandb.py"

# Every command imports nearly all of AllenNLP, so these must not be needed until they are used.
OPTIONAL_PACKAGES = frozenset(
    [
        "torchvision",
        "fairscale",
        "h5py",
        "lmdb",
        "sklearn",
        "scipy",
        "tensorboardX",
        "spacy",
        "nltk",
    ]
)

_COMPATIBILITY = [
    Edit("__init__.py", "transformers, spacy, torch", "transformers, torch"),
    # cached-path caps huggingface-hub below the version that transformers needs.
    Edit(
        _FILE_UTILS,
        "import cached_path as _cached_path",
        "from allennlp import _compat as _cached_path",
    ),
    *(
        Edit(_FILE_UTILS, f"from cached_path{module} import", "from allennlp._compat import")
        for module in ("", ".cache_file", ".common", ".file_lock", ".meta")
    ),
    Edit(
        "common/push_to_hf.py",
        "from huggingface_hub import HfApi, HfFolder, Repository",
        "from allennlp._compat import missing\n\n"
        "HfApi = HfFolder = Repository = missing('huggingface_hub<1')",
    ),
    Edit(
        _OPTIMIZERS, "import transformers\n", "import transformers\nfrom allennlp import _compat\n"
    ),
    Edit(_OPTIMIZERS, "transformers.AdamW", "_compat.AdamW"),
    Edit(_TOKENIZER, "self._model_name, add_special_tokens=False, ", "self._model_name, "),
    Edit(_TOKENIZER, "model_name, add_special_tokens=True, ", "model_name, "),
    Edit(_TOKENIZER, ".encode_plus(", "(", 4),
    Edit(
        "data/token_indexers/pretrained_transformer_indexer.py",
        "self._tokenizer.build_inputs_with_special_tokens(segment)",
        "[t.text_id for t in self._allennlp_tokenizer.single_sequence_start_tokens] + segment"
        " + [t.text_id for t in self._allennlp_tokenizer.single_sequence_end_tokens]",
    ),
    Edit(
        "modules/token_embedders/pretrained_transformer_embedder.py",
        'self.transformer_model.config.update({"gradient_checkpointing": gradient_checkpointing})',
        "if gradient_checkpointing:\n"
        "                self.transformer_model.gradient_checkpointing_enable("
        "{'use_reentrant': False})",
    ),
    Edit(
        "training/learning_rate_schedulers/pytorch_lr_schedulers.py",
        "            verbose=verbose,\n",
        "",
    ),
    Edit("data/data_loaders/multiprocess_data_loader.py", "mp.RLock()", "ctx.RLock()", 2),
    Edit(_TRAINER, "= amp.GradScaler()", "= torch.amp.GradScaler('cuda')"),
    Edit(
        _TRAINER, "amp.autocast(self._use_amp)", "torch.autocast('cuda', enabled=self._use_amp)", 2
    ),
]

_ARCHIVES = [
    Edit(
        "tools/archive_surgery.py",
        'with tarfile.open(archive_file, "r:gz") as archive:\n        archive.extractall(tempdir)',
        "from allennlp._compat import unpack\n\n    unpack(archive_file, tempdir)",
    ),
    Edit(
        _ARCHIVAL,
        'with tarfile.open(resolved_archive_file, "r:gz") as archive:\n'
        "            archive.extractall(tempdir)",
        "_compat.unpack(resolved_archive_file, tempdir)",
    ),
    # An archive's config is JSON. Read as Jsonnet, it could import any local file.
    Edit(
        _ARCHIVAL,
        "Params.from_file(os.path.join(serialization_dir, CONFIG_NAME), overrides)",
        "_compat.archived_params(os.path.join(serialization_dir, CONFIG_NAME), overrides)",
    ),
    Edit(_ARCHIVAL, "import tarfile\n", "import tarfile\nfrom allennlp import _compat\n"),
    Edit(_ARCHIVAL, "def load_archive(", "@_compat.distrusting()\ndef load_archive("),
    Edit(
        "common/registrable.py",
        "            class_name = parts[-1]\n",
        "            class_name = parts[-1]\n"
        "            from allennlp._compat import check_class_path\n\n"
        "            check_class_path(cls, submodule, class_name)\n",
    ),
    # Weights hardly compress, and the default level takes several times as long.
    # The archive appears only when it is whole.
    Edit(
        _ARCHIVAL,
        'tarfile.open(archive_file, "w:gz")',
        "_compat.CacheFile(archive_file, suffix=f'.{os.getpid()}.tmp') as file, "
        'tarfile.open(archive_file, "w:gz", file, compresslevel=1)',
    ),
    Edit(
        _ARCHIVAL,
        "        if include_in_archive is not None:\n            for archival_target",
        "        include_in_archive = [*_compat.ALWAYS_ARCHIVED, *(include_in_archive or [])]\n"
        "        if include_in_archive:\n            for archival_target",
    ),
]

# The working folder gives only the modules that the user names, and a model brings no Python.
_FOREIGN_CODE = [
    *(
        Edit(path, "import logging\n", "import logging\nfrom allennlp import _foreign_code\n")
        for path in (
            *(_UTIL, _PLUGINS, _CACHED_TRANSFORMERS, "common/registrable.py"),
            "modules/transformer/transformer_module.py",
        )
    ),
    # `walk_packages` imports each subpackage by its bare name, from wherever that is found.
    Edit(_UTIL, "pkgutil.walk_packages(path):", "pkgutil.iter_modules(path):"),
    Edit(
        _UTIL,
        "    try:\n        import checklist  # noqa\n    except ImportError:\n",
        "    if package_name.endswith('.task_checklists') "
        "and not _foreign_code.is_installed('checklist'):\n",
    ),
    # `if True` keeps the block below as it is indented.
    Edit(_UTIL, '    with push_python_path("."):\n', "    if True:\n"),
    Edit(
        _UTIL, "importlib.import_module(package_name)", "_foreign_code.import_named(package_name)"
    ),
    Edit(_PLUGINS, 'with push_python_path("."):\n', "if True:\n"),
    Edit(
        _PLUGINS,
        "    # Workaround for a presumed Python issue where spawned processes can't find modules "
        "in the current directory.\n"
        "    cwd = os.getcwd()\n    if cwd not in sys.path:\n        sys.path.append(cwd)\n\n",
        "",
    ),
    Edit(_PLUGINS, "in DEFAULT_PLUGINS:", "in filter(importlib.util.find_spec, DEFAULT_PLUGINS):"),
    Edit(_PLUGINS, "importlib.import_module(", "_foreign_code.import_named("),
    Edit("common/registrable.py", "importlib.import_module(", "_foreign_code.import_named("),
    *(
        Edit(_CACHED_TRANSFORMERS, line, f"@_foreign_code.refusing_remote_code()\n{line}")
        for line in ("def get(", "def get_tokenizer(")
    ),
    Edit(
        "modules/transformer/transformer_module.py",
        "        config = AutoConfig.from_pretrained(",
        "        with _foreign_code.refusing_remote_code():\n"
        "            config = AutoConfig.from_pretrained(",
    ),
]

# A kill at any moment must leave only whole checkpoints.
_CHECKPOINTS = [
    Edit(_CHECKPOINTER, "import torch\n", "import torch\nfrom allennlp import _compat\n"),
    Edit(_CHECKPOINTER, "torch.save(", "_compat.save_atomically(", 2),
    Edit(_TRAINER, "import torch\n", "import torch\nfrom allennlp import _compat\n"),
    Edit(_TRAINER, "torch.save(", "_compat.save_atomically(", 3),
    Edit(
        _CHECKPOINTER,
        "            else:\n                checkpoints.add(point_in_time)",
        "            elif os.path.exists(self._training_state_path(*point_in_time)):\n"
        "                checkpoints.add(point_in_time)",
    ),
    # Removing the checkpoint of batch 12 also removed the newer one of batch 120.
    Edit(_CHECKPOINTER, "{batches_in_epoch_completed}*.th", "{batches_in_epoch_completed}[._]*th"),
]

_COMMAND_LINE = [
    # `python -m allennlp` runs whatever is installed as the `allennlp` script.
    Edit(
        "__main__.py",
        '"__main__":\n    run()',
        '"__main__":\n    from importlib.metadata import entry_points\n\n'
        '    entry_points(group="console_scripts")["allennlp"].load()()',
    ),
    # Jsonnet has no default for an unset variable.
    Edit(
        "common/params.py",
        "    return {key: value for key, value in os.environ.items() if _is_encodable(value)}",
        "    from allennlp._compat import CONFIG_DEFAULTS\n\n"
        "    found = {key: value for key, value in os.environ.items() if _is_encodable(value)}\n"
        "    return {**CONFIG_DEFAULTS, **found}",
    ),
    # Line-buffered, so that a fault further on loses no finished prediction.
    Edit(
        _PREDICT,
        '        self._output_file = None if output_file is None else open(output_file, "w")',
        "        self._output_file = output_file and open(output_file, 'w', 1, 'utf-8')",
    ),
    # A predictor that reads the whole input can name the file and line of a fault.
    Edit(
        _PREDICT,
        "Iterator[JsonDict]:\n        if self._input_file",
        "Iterator[JsonDict]:\n"
        "        if hasattr(self._predictor, 'load_file'):\n"
        "            yield from self._predictor.load_file(self._input_file)\n"
        "        elif self._input_file",
    ),
    Edit(
        "commands/build_vocab.py",
        "from_file(args.param_path)",
        "from_file(args.param_path, args.overrides)",
    ),
    Edit(
        "common/params.py",
        f"return {_EVALUATE_OVERRIDES}",
        f"found = {_EVALUATE_OVERRIDES}\n"
        "        if not isinstance(found, dict):\n"
        "            raise ValueError(f'expected a JSON object, not {serialized_overrides}')\n"
        "        return found",
    ),
    # A value of the wrong type is a fault of the config, and is reported as one.
    Edit(_FROM_PARAMS, "raise TypeError(", "raise _WrongType(", 4),
    Edit(
        _FROM_PARAMS,
        "logger = logging.getLogger(__name__)\n",
        "logger = logging.getLogger(__name__)\n\n\n"
        "class _WrongType(ConfigurationError, TypeError):\n    pass\n\n",
    ),
]

_TOOLS = [
    # A name that is not registered may have a better explanation than a missing import.
    Edit(
        "common/params.py",
        "            key_str = self.history + key\n",
        "            from allennlp._compat import explain_unknown\n\n"
        "            explain_unknown(str(value))\n"
        "            key_str = self.history + key\n",
    ),
    Edit(
        "common/registrable.py",
        "            # is not a qualified class name\n",
        "            from allennlp._compat import explain_unknown\n\n"
        "            explain_unknown(name)\n",
    ),
    # `capture_model_internals` records what each module returns, and ours return dataclasses.
    Edit(
        _UTIL,
        "        return x.to_json()\n",
        "        return x.to_json()\n"
        "    elif hasattr(x, '__dataclass_fields__'):\n"
        "        from allennlp._compat import public_fields\n\n"
        "        return sanitize(public_fields(x))\n",
    ),
    # `ModelTestCase` compares batches and outputs, and ours hold dataclasses with arrays in them.
    Edit(
        "common/testing/model_test_case.py",
        "        elif isinstance(field1, dict):\n",
        "        elif isinstance(field1, numpy.ndarray):\n"
        "            assert_allclose(field1, field2, rtol=tolerance, err_msg=name)\n"
        "        elif hasattr(field1, '__dataclass_fields__'):\n"
        "            from allennlp._compat import public_fields\n\n"
        "            fields = public_fields(field1), public_fields(field2)\n"
        "            self.assert_fields_equal(*fields, name, tolerance)\n"
        "        elif isinstance(field1, dict):\n",
    ),
    # wandb has dropped `generate_id` and anonymous accounts.
    Edit(_WANDB, "self.wandb.util.generate_id()", "secrets.token_hex(4)"),
    Edit(_WANDB, "import os\n", "import os\nimport secrets\n"),
    Edit(_WANDB, '            anonymous="allow",\n', ""),
]

# `cuda_device` may also be a torch.device that has no number, such as Apple's mps.
_DEVICES = [
    Edit("common/checks.py", 'if device != torch.device("cpu"):', 'if device.type == "cuda":'),
    Edit(
        _ARCHIVAL,
        "serialization_dir, cuda_device):\n    return Model.load(",
        "serialization_dir, cuda_device):\n"
        "    if not isinstance(cuda_device, int):\n"
        "        return _load_model(config, weights_path, serialization_dir, -1).to(cuda_device)\n"
        "    return Model.load(",
    ),
]

# nltk and transformers.optimization take a second each to import, and prediction needs neither.
_START_UP = [
    Edit("training/metrics/evalb_bracketing_scorer.py", "from nltk import Tree", "Tree = object"),
    # SciPy imports a subpackage when it is first used.
    Edit(_SPEARMAN, "import scipy.stats as stats", "import scipy"),
    Edit(_SPEARMAN, "= stats.spearmanr(", "= scipy.stats.spearmanr("),
    Edit(
        _OPTIMIZERS,
        "(Optimizer, transformers.Adafactor):\n",
        "(Optimizer):\n"
        "    def __new__(cls, model_parameters, parameter_groups=None, **options):\n"
        "        groups = make_parameter_groups(model_parameters, parameter_groups)\n"
        "        return transformers.Adafactor(groups, **options)\n\n",
    ),
    Edit(
        _SCHEDULERS,
        "from transformers.optimization import (\n"
        + "".join(f"    {name},\n" for name in _SCHEDULES)
        + ")",
        "import transformers",
    ),
    *(Edit(_SCHEDULERS, f"= {name}(", f"= transformers.{name}(") for name in _SCHEDULES),
]

EDITS = [
    *(_COMPATIBILITY + _ARCHIVES + _FOREIGN_CODE + _CHECKPOINTS),
    *(_COMMAND_LINE + _TOOLS + _DEVICES + _START_UP),
]
