import torch

from coref_components.nn.pair_feedforward import PairFeedForward


def test_training_equals_plain_dropout_under_the_same_mask():
    torch.manual_seed(0)
    net = PairFeedForward(5, 2, 16, None, dropout=0.3).double()
    vectors = torch.randn(6, 5, dtype=torch.float64, requires_grad=True)
    features = torch.randn(9, 2, dtype=torch.float64)
    x, y = torch.randint(6, (2, 9))

    torch.manual_seed(1)
    found = net(net.left_side(vectors), net.right_side(vectors), x, y, features)
    torch.manual_seed(1)
    mask = torch.empty(9, 16, dtype=torch.float64).bernoulli_(0.7)
    hidden = net.left(vectors[x]) + net.right(vectors[y]) + net.features(features)
    hidden = hidden + net.product(vectors[x] * vectors[y])
    expected = net.output(hidden.relu() * mask / 0.7).squeeze(1)

    inputs = [vectors, *net.parameters()]
    torch.testing.assert_close(found, expected)
    torch.testing.assert_close(
        *(torch.autograd.grad(scores.square().sum(), inputs) for scores in (found, expected))
    )
