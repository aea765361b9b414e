"""Maverick, written out plainly for one document."""

import torch

from tests.reference.model import NEVER, PlainModel, Result, binary_loss, bucket


class PlainMaverick(PlainModel):
    def end_score(self, x, start, end):
        inputs = [self.mlp("extractor.start", x[start]), self.mlp("extractor.end", x[end])]
        if self.option("extractor", "product"):
            inputs.append(inputs[0] * inputs[1])
        if self.option("extractor", "feature_size"):
            inputs.append(self.table("extractor.width", bucket(end - start)))
        return self.ffnn("extractor.end_score", torch.cat(inputs))

    def __call__(self, batch, training=False):
        self.weights = dict(self.model.named_parameters())
        (segmentation,) = batch.metadata
        tokens = self.model.encoder(batch, 1)
        x, pieces = tokens.vectors, segmentation.word_pieces.tolist()
        ends_of = {
            pieces[word][0]: [last for _, last in pieces[word:stop]]
            for first, stop in segmentation.document.sentence_bounds
            for word in range(first, stop)
        }
        as_start = {start: self.ffnn("extractor.start_score", x[start]) for start in ends_of}
        as_end = {(a, b): self.end_score(x, a, b) for a in ends_of for b in ends_of[a]}

        entity = {(start, end): cluster for start, end, cluster in batch.gold.tolist()}
        gold_starts = {start for start, _ in entity}
        from_gold_starts = {span: own for span, own in as_end.items() if span[0] in gold_starts}
        loss = 0
        for found, gold in [(as_start, gold_starts), (from_gold_starts, entity)]:
            truths = torch.tensor([key in gold for key in found])
            loss = loss + binary_loss(torch.stack(list(found.values())), truths)

        if training:
            spans = [span for span in as_end if span in entity]
        else:
            spans = [span for span in as_end if as_start[span[0]] > 0 and as_end[span] > 0]
        self.describe(batch, tokens, spans)
        g = torch.cat([x[self.starts], x[self.ends]], dim=1)
        prior, category, shared, experts, _, final = self.link(g, mention=x.new_zeros(len(g)))

        judged = [shared]
        if experts:
            judged.append(torch.stack(experts).gather(0, category[None])[0])
        if self.config.get("merger"):
            judged.append(final)
        ids = torch.tensor([entity.get(span, -1) for span in spans])
        corefer, earlier = (ids[:, None] == ids) & (ids >= 0), prior > NEVER
        pair_losses = [binary_loss(scores[earlier], corefer[earlier]) for scores in judged]
        return Result(spans, final, loss + sum(pair_losses) / len(judged))
