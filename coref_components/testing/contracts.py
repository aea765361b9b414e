"""What each interface promises, checked on one call of a part."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor

from coref_components.structures import Mentions, Pairs, Ranking, Tokens


@dataclass(frozen=True)
class Inputs:
    """What the parts of a working model pass to one another."""

    tokens: Tokens
    mentions: Mentions
    ranking: Ranking


def require(condition: Any, advice: str) -> None:
    if not condition:
        raise AssertionError(advice)


def close(first: Tensor, second: Tensor) -> bool:
    return first.shape == second.shape and torch.allclose(
        first.double(), second.double(), atol=1e-6
    )


def _shaped(value: Any, shape: tuple[int, ...], method: str, letters: str) -> Tensor:
    found = list(value.shape) if isinstance(value, Tensor) else type(value).__name__
    require(
        found == list(shape), f"{method} must return {letters}, here {list(shape)}, not {found}"
    )
    return value


def _finite(values: Tensor, method: str) -> None:
    require(
        values.isfinite().all(),
        f"{method} returned NaN or infinity. Masked scores are -inf, and a row may have no live "
        "slot: use pairs.mask or ranking.probabilities(), and guard divisions and logarithms",
    )


def _other_masked_slots(pairs: Pairs, size: int) -> Pairs:
    antecedents = torch.where(pairs.mask, pairs.antecedents, (pairs.antecedents + 3) % size)
    return replace(pairs, antecedents=antecedents, prior=pairs.prior + 7 * ~pairs.mask)


_IGNORE_MASKED = (
    "the result changes with what masked slots hold; apply pairs.mask before using them"
)


def _pairwise(part: Any, inputs: Inputs) -> Tensor:
    """The live values of a scorer or a router."""
    pairs, state = inputs.ranking.pairs, part.prepare(inputs.mentions)
    values = _shaped(part(state, pairs), pairs.mask.shape, "forward", "[R, c]")[pairs.mask]
    _finite(values, "forward")
    disturbed = part(state, _other_masked_slots(pairs, len(inputs.mentions)))
    require(close(values, disturbed[pairs.mask]), _IGNORE_MASKED)
    advice = (
        "forward gets a chunk of the rows, and its result must not depend on the chunk size; "
        "index per-mention values with pairs.rows, and do not pool over rows"
    )
    for size in (1, 5):
        try:
            chunks = [part(state, chunk) for chunk in pairs.chunks(size)]
        except (RuntimeError, IndexError) as error:
            raise AssertionError(f"{advice} ({error})") from error
        joined = torch.cat(chunks)
        require(joined.shape == pairs.mask.shape and close(values, joined[pairs.mask]), advice)
    return values


def _router(part: Any, inputs: Inputs) -> None:
    labels = _pairwise(part, inputs)
    require(labels.dtype == torch.long, f"forward returned {labels.dtype}; end it with .long()")
    require(
        labels.min() >= 0 and labels.max() < len(part.categories),
        f"forward returned categories from {labels.min()} to {labels.max()}, but `categories` "
        f"names {len(part.categories)}; they count from 0",
    )


def _with_other_masked_slots(inputs: Inputs) -> Ranking:
    pairs = _other_masked_slots(inputs.ranking.pairs, len(inputs.mentions))
    return replace(inputs.ranking, pairs=pairs)


def _refiner(part: Any, inputs: Inputs) -> None:
    mentions = inputs.mentions
    summary = part.summarize(mentions, inputs.ranking)
    _finite(_shaped(summary, mentions.vectors.shape, "summarize", "[K, D]"), "summarize")
    require(
        close(summary, part.summarize(mentions, _with_other_masked_slots(inputs))), _IGNORE_MASKED
    )


def _merger(part: Any, inputs: Inputs) -> None:
    mask = inputs.ranking.pairs.mask
    values = _shaped(part(inputs.mentions, inputs.ranking), mask.shape, "forward", "[K, c]")[mask]
    _finite(values, "forward")
    disturbed = part(inputs.mentions, _with_other_masked_slots(inputs))
    require(close(values, disturbed[mask]), _IGNORE_MASKED)


def _legal_spans(tokens: Tokens) -> Tensor:
    starts, widths = tokens.valid.nonzero().unbind(1)
    return torch.stack([starts, starts + widths], dim=1)


def _extractor(part: Any, inputs: Inputs) -> None:
    tokens, spans = inputs.tokens, _legal_spans(inputs.tokens)
    output = part(tokens, spans)
    require(isinstance(output, tuple) and len(output) == 2, "forward must return (vectors, scores)")
    shape = (len(spans), part.get_output_dim())
    _finite(_shaped(output[0], shape, "forward", "vectors [S, get_output_dim()]"), "forward")
    _finite(_shaped(output[1], shape[:1], "forward", "scores [S]"), "forward")
    require(
        all(
            close(few, many[3:5])
            for few, many in zip(part(tokens, spans[3:5]), output, strict=True)
        ),
        "a span's vector and score must not depend on the other spans in the call",
    )
    band = _shaped(part.score_band(tokens), tokens.valid.shape, "score_band", "[N, W]")
    require(close(band[tokens.valid], output[1]), "score_band must give the scores of forward")
    require(close(part.score(tokens, spans), output[1]), "score must give the scores of forward")
    require(close(part.embed(tokens, spans), output[0]), "embed must give the vectors of forward")


def _mention_pruner(part: Any, inputs: Inputs) -> None:
    valid = inputs.tokens.valid
    spans = part(torch.randn(valid.shape).masked_fill(~valid, -torch.inf), inputs.tokens)
    kept = list(map(tuple, _shaped(spans, (len(spans), 2), "forward", "[K, 2]").tolist()))
    require(len(set(kept)) == len(kept), "forward must return each span only once")
    require(
        set(kept) <= set(map(tuple, _legal_spans(inputs.tokens).tolist())),
        "forward must return (start, end) of legal spans only: the others score -inf in the band",
    )


def _antecedent_pruner(part: Any, inputs: Inputs) -> None:
    mentions, pairs = inputs.mentions, part(inputs.mentions)
    require(isinstance(pairs, Pairs), "forward must return Pairs")
    require(pairs.rows.tolist() == list(range(len(mentions))), "pairs.rows must be 0 to K - 1")
    for name in ("antecedents", "mask", "prior"):
        _shaped(
            getattr(pairs, name), (len(mentions), pairs.mask.shape[-1]), "forward", f"{name} [K, c]"
        )
    require(
        ((pairs.antecedents >= 0) & (pairs.antecedents < len(mentions))).all(),
        "every slot must hold a mention's index, masked slots too",
    )
    distance = (pairs.rows[:, None] - pairs.antecedents)[pairs.mask]
    reach = mentions.position[:, None].expand_as(pairs.mask)[pairs.mask]
    require(
        ((distance > 0) & (distance <= reach)).all(),
        "a live antecedent must be earlier than its row and in the same document; mask the others",
    )
    _finite(pairs.prior, "forward")


CONTRACTS: dict[str, Callable[[Any, Inputs], Any]] = {
    "extractor": _extractor,
    "mention_pruner": _mention_pruner,
    "antecedent_pruner": _antecedent_pruner,
    "scorer": _pairwise,
    "router": _router,
    "refiner": _refiner,
    "merger": _merger,
}
