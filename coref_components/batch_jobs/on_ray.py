"""Runs shards on Ray Data. One task reads, each actor holds a model, and the driver writes."""

import logging
import os
import pickle
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import Any
from unittest import mock

from coref_components.batch_jobs.shards import Shard
from coref_components.batch_jobs.worker import Output, Settings, Worker
from coref_components.common.errors import InputError

_LOCAL = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # Despite its name, this binds Ray to loopback on every system.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
}
# A shard that kills this many workers is not worth another.
_RETRIES = 3


class CorefActor:
    def __init__(self, settings: Settings, device: str, packages: Sequence[str]) -> None:
        import torch
        from allennlp.common.util import import_module_and_submodules

        torch.set_flush_denormal(True)
        for package in packages:
            import_module_and_submodules(package)
        self._worker = Worker(settings, device)

    def __call__(self, batch: dict[str, Any]) -> dict[str, Any]:
        outputs = [self._worker(pickle.loads(shard)) for shard in batch["shard"]]
        return {"output": list(map(pickle.dumps, outputs))}


def run_on_ray(
    shards: Callable[[], Iterator[Shard]],
    settings: Settings,
    *,
    address: str,
    workers: int | None,
    device: str | None,
    packages: Sequence[str],
) -> Iterator[Output]:
    """Outputs come in any order. There is an actor for each GPU, or else for each core."""

    def read(_: Any) -> Iterator[dict[str, Any]]:
        for shard in shards():
            yield {"shard": [pickle.dumps(shard)]}

    with _connected(address) as ray:
        resources = ray.cluster_resources()
        on_gpu = device.startswith("cuda") if device else bool(resources.get("GPU"))
        kind = "GPU" if on_gpu else "CPU"
        available = int(resources.get(kind, 0))
        if not available or (address == "local" and (workers or 0) > available):
            raise InputError(f"Ray has {available} {kind}(s), too few for {workers or 1} worker(s)")
        context = ray.data.DataContext.get_current()
        context.enable_progress_bars = context.print_on_execution_start = False
        context.target_max_block_size = context.target_min_block_size = 1  # a shard is a block
        outputs = (
            ray.data.range(1)
            .map_batches(read, batch_size=None, num_cpus=0)
            .map_batches(
                CorefActor,
                batch_size=None,
                fn_constructor_args=(settings, "cuda" if on_gpu else "cpu", packages),
                compute=ray.data.ActorPoolStrategy(size=workers or available),
                num_cpus=0 if on_gpu else 1,
                num_gpus=int(on_gpu),
                max_restarts=-1,
                max_task_retries=_RETRIES,
            )
        )
        for batch in outputs.iter_batches(batch_size=None, prefetch_batches=0):
            yield from map(pickle.loads, batch["output"])


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    local = address == "local"
    if local:
        os.environ.update(_LOCAL)  # Ray reads these as it is imported
    try:
        ray = import_module("ray")
        import_module("ray.data")
    except ImportError:
        raise InputError("--ray needs Ray; install the extra `ray`") from None
    logging.getLogger("ray.data").setLevel(logging.ERROR)
    if not local:
        try:
            ray.init(address, logging_level=logging.WARNING)
        except ConnectionError as error:
            raise InputError(f"cannot reach Ray at {address}: {error}") from None
    elif ray._private.ray_constants.ENABLE_RAY_CLUSTER:
        raise InputError("Ray was imported before it could be bound to loopback")
    else:
        # Even with usage reporting off, Ray's API server asks cloud metadata services where it is.
        with mock.patch("ray._private.node.Node.start_api_server"):
            ray.init("local", include_dashboard=False, logging_level=logging.WARNING)
    try:
        yield ray
    finally:
        ray.shutdown()
