"""A stream's state as bytes: tensors and JSON in one safetensors file, so that it runs no code."""

import json
import zlib
from typing import Any

import safetensors.torch
import torch
from safetensors import SafetensorError

from coref_components.common.errors import InputError
from coref_components.document import Document
from coref_components.model.coref_model import CorefModel
from coref_components.model.dialogue import Candidate, Dialogue
from coref_components.model.dialogue_entities import Member, Said
from coref_components.model.entity_store import EntityStore

# Raise it, with a migration in `from_bytes`, when the record changes its meaning.
_VERSION = 1


def to_bytes(dialogue: Dialogue, model: CorefModel) -> bytes:
    """All of `dialogue`, marked as `model`'s."""
    store, store_tensors = dialogue.store.state()
    record = {
        "version": _VERSION,
        "model": _fingerprint(model),
        "turns": [[speaker, vars(turn)] for speaker, turn in dialogue.turns],
        "entities": dialogue.entities.members,
        "speakers": dialogue.speakers,
        "store": store,
        "stored": list(dialogue.stored.items()),
        "recent": dialogue.recent,
        "pieces_read": dialogue.pieces_read,
    }
    tensors = {
        "record": torch.frombuffer(bytearray(json.dumps(record), "ascii"), dtype=torch.uint8)
    }
    for group, own in (("store", store_tensors), ("recent", dialogue.recent_tensors)):
        tensors |= {f"{group}.{name}": tensor.cpu().contiguous() for name, tensor in own.items()}
    return safetensors.torch.save(tensors)


def from_bytes(state: bytes, model: CorefModel) -> Dialogue:
    """What `to_bytes` was given, on the device of `model`, which must be the same one."""
    try:
        tensors = safetensors.torch.load(state)
        record = json.loads(tensors.pop("record").numpy().tobytes())
        version, fingerprint = record["version"], record["model"]
    except (SafetensorError, TypeError, KeyError, ValueError):
        raise InputError("the state is not the whole bytes that `Stream.save` gave") from None
    if version != _VERSION:
        raise InputError(f"the state has format version {version}, and needs a newer release")
    if fingerprint != _fingerprint(model):
        raise InputError("the state was saved with another model; add the turns to a new stream")

    device = next(model.parameters()).device
    groups: dict[str, dict[str, torch.Tensor]] = {"store": {}, "recent": {}}
    for key, tensor in tensors.items():
        group, name = key.split(".")
        groups[group][name] = tensor.to(device)
    dialogue = Dialogue(
        turns=[(speaker, Document(**turn)) for speaker, turn in record["turns"]],
        speakers=record["speakers"],
        stored={number: _member(member) for number, member in record["stored"]},
        recent=[Candidate(_member(member), tuple(words)) for member, words in record["recent"]],
        recent_tensors=groups["recent"],
        pieces_read=record["pieces_read"],
    )
    places = [dialogue.place(member.said) for member in dialogue.stored.values()]
    dialogue.store = EntityStore.from_state(record["store"], groups["store"], places)
    for entity, (first, *later) in enumerate(record["entities"]):
        dialogue.entities.add(_member(first))
        for member in later:
            dialogue.entities.add(_member(member), entity)
    return dialogue


def _member(fields: list[Any]) -> Member:
    said, attributes, probability = fields
    return Member(Said(*said), attributes, probability)


def _fingerprint(model: CorefModel) -> int:
    """The stored vectors come from the extractor, and mean nothing to another one."""
    checksum = 0
    for weight in model.extractor.parameters():
        checksum = zlib.crc32(weight.detach().cpu().float().numpy().tobytes(), checksum)
    return checksum
