"""Training by back-propagation through time, with early stopping (the paper's section 3.4)."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch.optim.adam import adam
from torch.optim.sgd import sgd

from jointnlg.core.errors import SettingsError
from jointnlg.realisers.sclstm.network import Batch, Network, one_thread
from jointnlg.realisers.sclstm.settings import Example

_L2_EVERY = 10  # sentences
_CLIP = 5.0  # the longest gradient, for the mean sentence of a batch
_JITTER = 3.0  # sentences whose lengths differ by less than this may share a batch
_SCORED_AT_ONCE, _LOGITS_AT_ONCE = 256, 2**24  # sentences, and numbers in their output layer
_FUSING = ("cpu", "cuda")  # the devices on which torch takes all weights in one call
_FEWEST_STEPS = 20  # in an epoch, for which a small corpus is repeated
# Torch's own defaults, which its functions lack.
_ADAM: dict[str, Any] = {
    "beta1": 0.9,
    "beta2": 0.999,
    "eps": 1e-8,
    "amsgrad": False,
    "maximize": False,
}
_SGD: dict[str, Any] = {"momentum": 0, "dampening": 0, "nesterov": False, "maximize": False}


class Epoch(NamedTuple):
    learning_rate: float
    training_cost: float  # per sentence and direction
    validation_cost: float


class _Optimiser:
    """Takes steps with torch's functions. Its classes would import its compiler, for a second."""

    def __init__(self, weights: list[torch.Tensor], kind: str) -> None:
        self._weights, self._kind = weights, kind
        self._at_once = weights[0].device.type in _FUSING or None  # None leaves the choice to torch
        self._means, self._squares = ([*map(torch.zeros_like, weights)] for _ in range(2))
        self._steps = [
            torch.zeros((), device=x.device if self._at_once else "cpu") for x in weights
        ]

    @torch.no_grad()
    def step(self, rate: float, decay: float) -> None:
        """Clip the gradients, follow them, and clear them."""
        weights = self._weights
        torch.nn.utils.clip_grad_norm_(weights, _CLIP, foreach=self._at_once)
        slopes = [torch.zeros_like(x) if x.grad is None else x.grad for x in weights]
        how: dict[str, Any] = {"lr": rate, "weight_decay": decay, "fused": self._at_once}
        if self._kind == "adam":
            adam(weights, slopes, self._means, self._squares, [], self._steps, **how, **_ADAM)
        else:
            sgd(weights, slopes, [None] * len(weights), **how, **_SGD)
        for each in weights:
            each.grad = None


def learn(
    network: Network, training: Sequence[Example], validation: Sequence[Example], seed: int
) -> Iterator[Epoch]:
    """Train, and yield each epoch as it ends. The network keeps the weights that validated best."""
    settings, rng = network.settings, np.random.default_rng(seed)
    weights = [each.requires_grad_() for each in network.weights.values()]
    noise = torch.Generator(weights[0].device).manual_seed(int(rng.integers(2**62)))
    rate, optimiser = settings.learning_rate, _Optimiser(weights, settings.optimiser)
    training = [*training] * math.ceil(_FEWEST_STEPS * settings.batch / len(training))
    best, lowest, stalls = weights, math.inf, 0
    for _ in range(settings.epochs):
        network.noise, total, seen = noise, 0.0, 0
        with one_thread():
            for batch in _batches(network, training, rng):
                size = len(batch.lengths)
                cost = (network.costs(batch) * batch.weights).sum()
                (cost / settings.batch).backward()  # type: ignore[no-untyped-call]
                due = (seen + size) // _L2_EVERY - seen // _L2_EVERY
                optimiser.step(rate, decay=2 * settings.l2 * due / settings.batch)
                total, seen = total + cost.item(), seen + size
        network.noise = None
        shares = [each.weight for each in validation]
        validated = float(np.average(sentence_costs(network, validation).mean(0), weights=shares))
        if not math.isfinite(validated):
            raise SettingsError("training diverged. Lower the learning_rate.")
        mass = sum(each.weight for each in training) * network.design.directions
        yield Epoch(rate, total / mass, validated)
        if validated < lowest:
            best, lowest = [each.detach().clone() for each in weights], validated
        elif (stalls := stalls + 1) < settings.patience:
            rate /= 2
        else:
            break
    for each, kept in zip(weights, best, strict=True):
        each.requires_grad_(False).copy_(kept)


def sentence_costs(network: Network, examples: Sequence[Example]) -> NDArray[np.float64]:
    """Return the cost F of equation 13, by direction and sentence."""
    order = np.argsort([len(each.tokens) for each in examples], kind="stable")
    costs = np.zeros((network.design.directions, len(examples)))
    start, per_step = 0, network.design.directions * network.design.words
    with one_thread(), torch.no_grad():
        while len(some := order[start : start + _SCORED_AT_ONCE]):
            steps = 1 + len(examples[some[-1]].tokens)
            some = some[: max(_LOGITS_AT_ONCE // (steps * per_step), 1)]
            start += len(some)
            costs[:, some] = network.costs(network.batch([examples[n] for n in some])).sum(0).cpu()
    return costs


def _batches(
    network: Network, examples: Sequence[Example], rng: np.random.Generator
) -> Iterator[Batch]:
    """Yield batches of sentences of similar length, so that little of a batch is padding."""
    lengths = np.array([len(each.tokens) for each in examples])
    order, size = np.argsort(lengths + _JITTER * rng.random(len(lengths))), network.settings.batch
    for start in rng.permutation(range(0, len(order), size)):
        yield network.batch([examples[n] for n in order[start : start + size]])
