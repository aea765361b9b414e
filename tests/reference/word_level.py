"""The word-level model, written out plainly for one document with a parse."""

import torch
from torch.nn import functional as F

from tests.reference.model import NEVER, PlainModel, Result, binary_loss, marginal_loss


def head(document, first, last):
    inside, parent = range(first, last + 1), document.column("head")

    def depth(word):
        return 1 + depth(parent[word]) if parent[word] in inside else 0

    conjunctions = [w for w in inside if document.column("upos")[w] == "CCONJ" and depth(w) < 2]
    if conjunctions:
        return conjunctions[0]
    tops = [word for word in inside if depth(word) == 0]
    return tops[0] if len(tops) == 1 else last


class PlainWordLevel(PlainModel):
    def word_vectors(self, part, x, pieces):
        logits = self.linear(f"{part}.word_vectors.attention", x)[:, 0]
        return torch.stack([logits[a : b + 1].softmax(0) @ x[a : b + 1] for a, b in pieces])

    def edges(self, document, v, word):
        """The start scores and the end scores, each by word."""
        (sentence,) = [range(a, b) for a, b in document.sentence_bounds if a <= word < b]
        blocks = [self.weights[f"decoder.from_{b}.weight"] for b in ("head", "word", "distance")]
        middle = self.option("decoder", "max_distance", 64)
        near = [w for w in sentence if abs(w - word) <= middle]
        inputs = torch.stack(
            [
                torch.cat([v[word], v[w], self.table("decoder.distance", middle + w - word)])
                for w in near
            ]
        )
        hidden = F.linear(inputs, torch.cat(blocks, 1), self.weights["decoder.from_head.bias"])
        scores = self.linear("decoder.output", hidden.relu()).relu().T
        for name in ("decoder.first_convolution", "decoder.second_convolution"):
            weight, bias = self.weights[f"{name}.weight"], self.weights.get(f"{name}.bias")
            scores = F.conv1d(scores, weight, bias, padding=1)
        starts = {w: score for w, score in zip(near, scores[0], strict=True) if w <= word}
        ends = {w: score for w, score in zip(near, scores[1], strict=True) if w >= word}
        return starts, ends

    def __call__(self, batch, training=False):
        self.weights = dict(self.model.named_parameters())
        (segmentation,) = batch.metadata
        document, tokens = segmentation.document, self.model.encoder(batch, 1)
        spans = list(map(tuple, segmentation.word_pieces.tolist()))
        g = self.word_vectors("extractor", tokens.vectors, spans)
        self.describe(batch, tokens, spans)
        *_, final = self.link(g, mention=g.new_zeros(len(g)))

        mentions = [
            (int(segmentation.word[start]), int(segmentation.word[end]), cluster)
            for start, end, cluster in batch.gold.tolist()
        ]
        entity = {}
        for first, last, cluster in mentions:
            entity.setdefault(head(document, first, last), cluster)
        ids = torch.tensor([entity.get(word, -1) for word in range(len(g))])
        corefer, live = (ids[:, None] == ids) & (ids >= 0), final > NEVER
        loss = marginal_loss(final, corefer) / len(g)
        weight = self.config["losses"]["pairwise"]["weight"]
        loss = loss + weight * binary_loss(final[live], corefer[live])

        v = self.word_vectors("decoder", tokens.vectors, spans)
        edges = [self.edges(document, v, word) for word in range(len(g))]
        for first, last, _ in mentions:
            for scores, gold in zip(edges[head(document, first, last)], (first, last), strict=True):
                nearest = min(scores, key=lambda word, gold=gold: abs(word - gold))
                entropy = torch.stack(list(scores.values())).logsumexp(0) - scores[nearest]
                loss = loss + entropy / (2 * len(mentions))
        self.predicted_spans = [tuple(max(own, key=own.get) for own in both) for both in edges]
        return Result(spans, final, loss)
