"""Equations 1 to 13 of the 2015 paper, and the baselines' cells.

The first dimension of a weight or a state is the direction. The forward generator and the backward
reranker advance together, so that they cost hardly more than one network.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, embedding

from jointnlg.core.errors import SettingsError
from jointnlg.core.weights import Arrays
from jointnlg.realisers.sclstm.settings import (
    BOUNDARY,
    Design,
    Example,
    NetworkSettings,
    check_shapes,
    shapes,
)

_SHARED = ("embedding", "W_wr")  # between the directions (sections 3.3 and 3.4)
_OPEN = 3.0  # the reading gate's first bias: it forgets little until it learns what to forget


class Batch(NamedTuple):
    inputs: Tensor  # by direction, step and sentence
    targets: Tensor
    lengths: Tensor  # steps of each sentence
    acts: Tensor  # d_0
    weights: Tensor


class State(NamedTuple):
    h: list[Tensor]  # by layer
    c: list[Tensor]
    d: Tensor


class Network:
    def __init__(
        self, settings: NetworkSettings, design: Design, weights: dict[str, Tensor]
    ) -> None:
        check_shapes(weights, settings, design)
        self.settings, self.design = settings, design
        self.weights = dict(sorted(weights.items()))
        self._silences = weights["embedding"].new_zeros(design.words, design.features)
        for token, feature in design.silences:
            self._silences[token, feature] = 1
        self.noise: torch.Generator | None = None  # dropout applies while this is set

    @classmethod
    def random(
        cls, settings: NetworkSettings, design: Design, seed: int, device: str = "cpu"
    ) -> "Network":
        generator, weights = torch.Generator().manual_seed(seed), {}
        for name, shape in shapes(settings, design).items():
            reach = 0.3 if name == "embedding" else settings.hidden**-0.5
            weights[name] = torch.empty(shape).uniform_(-reach, reach, generator=generator)
            if name[0] == "b":
                weights[name].fill_(_OPEN if name == "b_r" else 0.0)
        return cls(settings, design, {name: each.to(device) for name, each in weights.items()})

    def arrays(self) -> Arrays:
        return {name: each.detach().cpu().numpy() for name, each in self.weights.items()}

    def generator(self) -> "Network":
        """Return a network that has only the forward direction."""
        weights = {n: each if n in _SHARED else each[:1] for n, each in self.weights.items()}
        return Network(self.settings, replace(self.design, directions=1), weights)

    def batch(self, examples: Sequence[Example]) -> Batch:
        like, steps = self.weights["embedding"], 1 + max(len(each.tokens) for each in examples)
        rows = [
            [[BOUNDARY, *e.tokens[::way], *[BOUNDARY] * (steps - len(e.tokens))] for e in examples]
            for way in (1, -1)[: self.design.directions]
        ]
        tokens = torch.tensor(rows, device=like.device).transpose(1, 2)
        acts = like.new_zeros(len(examples), self.design.features)
        acts[
            [row for row, each in enumerate(examples) for _ in each.features],
            [feature for each in examples for feature in each.features],
        ] = 1
        lengths = torch.tensor([1 + len(each.tokens) for each in examples], device=like.device)
        weights = like.new_tensor([each.weight for each in examples])
        return Batch(tokens[:, :-1], tokens[:, 1:], lengths, acts, weights)

    def start(self, acts: Tensor) -> State:
        zeros = [acts.new_zeros(self.design.directions, len(acts), self.settings.hidden)]
        layers = self.settings.layers
        return State(zeros * layers, zeros * layers, acts.expand(self.design.directions, -1, -1))

    def run(self, inputs: Tensor, state: State) -> list[State]:
        """Return the state after each step. What depends on the words alone is computed at once."""
        ways, steps, size = inputs.shape
        words = embedding(inputs.reshape(ways, -1), self.weights["embedding"])

        def by_step(weight: str, bias: str) -> tuple[Tensor, ...]:
            product = words @ self.weights[weight] + self.weights.get(bias, 0)
            return product.view(ways, steps, size, -1).unbind(1)

        learnt = self.design.gate == "learnt"
        keywords = by_step("W_wr", "b_r") if learnt else self._silences[inputs].unbind(1)
        layers = [by_step(f"W_w{n}", f"b_{n}") for n in range(self.settings.layers)]
        states = []
        for keyword, *heard in zip(keywords, *layers, strict=True):
            state = self._cells(heard, state, self._read(keyword, state))
            states.append(state)
        return states

    def _read(self, keyword: Tensor, state: State) -> Tensor:
        """Apply the reading gate, and return the act cell's next value."""
        if self.design.gate == "learnt":
            h = state.h[0] if len(state.h) == 1 else torch.cat(state.h, -1)
            r = torch.baddbmm(keyword, h, self.weights["W_hr"], alpha=self.settings.alpha)
            return torch.sigmoid(r) * state.d  # (7) or (12), and (8)
        if self.design.gate == "heuristic":  # a slot's token turns off one of its features
            said = keyword * state.d
            return state.d - said * (said.cumsum(-1) == 1)
        return state.d

    def _cells(self, heard: Sequence[Tensor], state: State, d: Tensor) -> State:
        size, weights, new = self.settings.hidden, self.weights, State([], [], d)
        for layer, (word, h, c) in enumerate(zip(heard, state.h, state.c, strict=True)):
            total = torch.baddbmm(word, h, weights[f"W_h{layer}"])
            if layer:
                total = torch.baddbmm(total, self._drop(new.h[-1]), weights[f"W_below{layer}"])
            act = torch.bmm(d, weights[f"W_dc{layer}"])
            if self.design.cell == "rnn":
                h = torch.tanh(total + act)
            else:
                gates, proposed = torch.split(total, [3 * size, size], -1)
                i, f, o = torch.sigmoid(gates).chunk(3, -1)  # (1) to (3)
                c = torch.tanh(act).addcmul(f, c).addcmul(i, torch.tanh(proposed))  # (4), (9)
                h = o * torch.tanh(c)  # (6)
            new.h.append(h)
            new.c.append(c)
        return new

    def logits(self, states: Sequence[State]) -> Tensor:
        """Return equation 10 before the softmax, by direction, step and sentence."""
        layers = [torch.stack(h, 1) for h in zip(*(state.h for state in states), strict=True)]
        h = self._drop(torch.cat(layers, -1))
        product = h.flatten(1, 2) @ self.weights["W_ho"] + self.weights.get("b_o", 0)
        return product.view(*h.shape[:3], -1)

    def costs(self, batch: Batch) -> Tensor:
        """Return the three terms of equation 13, by term, direction and sentence."""
        first = self.start(batch.acts)
        states = self.run(batch.inputs, first)
        step = torch.arange(1, len(states) + 1, device=batch.lengths.device)[:, None]
        within = step <= batch.lengths
        entropy = cross_entropy(
            self.logits(states).flatten(0, 2), batch.targets.flatten(), reduction="none"
        )
        entropy = (entropy.view(batch.targets.shape) * within).sum(1)
        if self.design.gate != "learnt":
            return torch.stack([entropy, 0 * entropy, 0 * entropy])
        d = torch.stack([state.d for state in (first, *states)], 1)
        unsaid = (d[:, 1:].norm(dim=-1) * (step == batch.lengths)).sum(1)
        haste = self.settings.eta * self.settings.xi ** d.diff(dim=1).norm(dim=-1)
        return torch.stack([entropy, unsaid, (haste * within).sum(1)])

    def _drop(self, h: Tensor) -> Tensor:
        rate = self.settings.dropout
        if self.noise is None or not rate:
            return h
        kept = torch.rand(h.shape, generator=self.noise, device=h.device) >= rate
        return h * (kept / (1 - rate))


def check_device(device: str) -> None:
    try:
        torch.zeros(1, device=device).item()
    except (AssertionError, ImportError, RuntimeError) as error:
        reason = str(error).splitlines()[0].split(". ")[0]
        raise SettingsError(
            f"torch cannot use the device {device!r} ({reason}). Try cpu."
        ) from None


@contextmanager
def one_thread() -> Iterator[None]:
    """Keep torch to one thread. More gain nothing here, and make sums depend on the machine."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)
