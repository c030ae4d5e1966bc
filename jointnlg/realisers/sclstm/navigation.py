"""The SC-LSTM as a realiser of navigation instructions.

A token is a variant of a constituent, and the vector holds the instruction's type and the
information need. torch fits the network, and numpy runs it.
"""

import math
from collections.abc import Mapping
from typing import Literal

import numpy as np
from pydantic import Field

from jointnlg.core.storage import Stored
from jointnlg.core.weights import Arrays, from_safetensors, to_safetensors
from jointnlg.language.grammar import Grammar, Wording
from jointnlg.realisers.compiled import NeedMixture
from jointnlg.realisers.lookup import keep
from jointnlg.realisers.protocol import NEEDS
from jointnlg.realisers.sample import Array, Labels, Sample, by_need, with_assumed
from jointnlg.realisers.sclstm.settings import (
    BOUNDARY,
    Design,
    Example,
    NetworkSettings,
    check_shapes,
    require_torch,
)

_VALIDATION = 0.1  # of the fitting speakers' instructions, for early stopping
_EPOCH = 2000  # instructions. In a larger corpus, one weighted example stands for several alike.
_HALF = np.array(0.5)  # which numpy need not convert at each use
State = tuple[Array, tuple[Array, ...], Array]  # every layer's h side by side, c by layer, and d


class SCLSTMSettings(NetworkSettings):
    kind: Literal["sclstm"] = "sclstm"
    hidden: int = Field(48, ge=1, le=4096, description="units in each layer")
    embedding: int = Field(32, ge=1, le=4096, description="the size of a variant's vector")
    learning_rate: float = Field(0.01, gt=0, description="halved when validation stalls")
    batch: int = Field(64, ge=1, description="instructions in a step")
    assumed_wording: float = Field(1.0, ge=0, description="scales what the corpus lacks")
    seed: int = Field(0, ge=0, lt=2**63, description="of the fit, which all runs share")

    def fit(
        self, sample: Sample, grammar: Grammar, labels: Labels | None = None
    ) -> "NeuralRealiser":
        require_torch()
        from jointnlg.realisers.sclstm.learning import learn
        from jointnlg.realisers.sclstm.network import Network

        code, rng = _Code(grammar), np.random.default_rng(self.seed)
        training: list[Example] = []
        validation: list[Example] = []
        priors = {kind: dict.fromkeys(NEEDS, 1.0) for kind in grammar.types}
        size = sum(sum(weights.values()) for weights in sample.values())
        thinning = max(1, size / _EPOCH)
        for kind, weights in with_assumed(sample, grammar, self.assumed_wording).items():
            for (wording, need), weight in by_need(grammar.types[kind], weights, labels).items():
                copies = math.ceil(weight)
                priors[kind][need] += weight
                tokens = [code.tokens[kind][n][name] for n, name in enumerate(wording)]
                held = rng.binomial(int(min(sample[kind].get(wording, 0), weight)), _VALIDATION)
                for part, count in ((validation, held), (training, copies - held)):
                    if kept := math.ceil(count / thinning):
                        share = weight / copies * (count / kept / thinning)
                        part.extend([Example(tokens, code.features(kind, need), share)] * kept)
        network = Network.random(self, code.design, self.seed)
        for _ in learn(network, training, validation or training, self.seed):
            pass
        return NeuralRealiser(self, grammar, priors, network.arrays())

    def restore(self, stored: Stored, grammar: Grammar) -> "NeuralRealiser":
        return NeuralRealiser(self, grammar, stored.body["needs"], from_safetensors(stored.weights))


class _Code:
    """The tokens and the features of a generation space. Types share a constituent's variants."""

    def __init__(self, grammar: Grammar) -> None:
        parts = [part for kind in grammar.types.values() for part in kind.constituents]
        names = sorted({(part.name, variant) for part in parts for variant in part.variants})
        numbers = {name: number for number, name in enumerate(names, BOUNDARY + 1)}
        self.tokens = {
            name: [{v: numbers[part.name, v] for v in part.variants} for part in kind.constituents]
            for name, kind in grammar.types.items()
        }
        self._features = [*grammar.types, *NEEDS]
        self.design = Design(len(names) + 1, len(self._features))

    def features(self, kind: str, need: str) -> list[int]:
        return [self._features.index(kind), self._features.index(need)]


class NeuralRealiser(NeedMixture):
    def __init__(
        self,
        settings: SCLSTMSettings,
        grammar: Grammar,
        needs: Mapping[str, Mapping[str, float]],
        arrays: Arrays,
    ) -> None:
        self.grammar, self.settings, self.arrays = grammar, settings, arrays
        self.code = _Code(grammar)
        check_shapes(arrays, settings, self.code.design)
        self._needs = {
            kind: {need: float(needs[kind][need]) for need in NEEDS} for kind in grammar.types
        }
        self._priors = {
            kind: {need: count / sum(counts.values()) for need, count in counts.items()}
            for kind, counts in self._needs.items()
        }
        self._stepper = Stepper(settings, arrays)
        self._outputs = {
            kind: [self._stepper.output(list(variants.values())) for variants in parts]
            for kind, parts in self.code.tokens.items()
        }
        self._known: dict[object, tuple[State, dict[str, float]]] = {}

    @property
    def parameters(self) -> int:
        return sum(each.size for each in self.arrays.values())

    def stored(self) -> Stored:
        return Stored({"needs": self._needs}, to_safetensors(self.arrays))

    def _row(self, kind: str, prefix: Wording, need: str) -> Mapping[str, float]:
        return self._after(kind, prefix, need)[1]

    def _after(self, kind: str, prefix: Wording, need: str) -> tuple[State, dict[str, float]]:
        """Return the network's state after the prefix, and its softmax over the next variants."""
        if found := self._known.get(key := (kind, prefix, need)):
            return found
        tokens, stepper = self.code.tokens[kind], self._stepper
        if prefix:
            state, _ = self._after(kind, prefix[:-1], need)
            state = stepper.step(state, tokens[len(prefix) - 1].get(prefix[-1], BOUNDARY))
        else:
            state = stepper.step(stepper.start(self.code.features(kind, need)), BOUNDARY)
        weights, bias = self._outputs[kind][len(prefix)]
        odds = np.exp(state[0].dot(weights) + bias).tolist()
        row = dict(zip(tokens[len(prefix)], map((1 / sum(odds)).__mul__, odds), strict=False))
        return keep(self._known, key, (state, row))


class Stepper:
    """All gates come from one product and one tanh, since sigmoid(x) = (1 + tanh(x / 2)) / 2."""

    def __init__(self, settings: NetworkSettings, arrays: Arrays) -> None:
        w = {
            name: (each[0] if each.ndim == 3 else each).astype(float)
            for name, each in arrays.items()
        }
        self._weights, self._size, self._layers = w, settings.hidden, range(settings.layers)
        size, self._features = settings.hidden, w["W_wr"].shape[1]
        halves = np.repeat([0.5, 1.0], [3 * size, size])
        words = [
            (w["embedding"] @ w[f"W_w{n}"] + w.get(f"b_{n}", 0)) * halves for n in self._layers
        ]
        self._words = list(np.hstack([*words, (w["embedding"] @ w["W_wr"] + w.get("b_r", 0)) / 2]))
        recurrent = np.zeros((len(words) * size, len(words) * 4 * size))
        for n in self._layers:
            recurrent[n * size : (n + 1) * size, n * 4 * size : (n + 1) * 4 * size] = (
                w[f"W_h{n}"] * halves
            )
        self._recurrent = np.hstack([recurrent, settings.alpha * w["W_hr"] / 2])
        self._below = [w[f"W_below{n}"] * halves for n in self._layers[1:]]
        self._acts = [w[f"W_dc{n}"] for n in self._layers]

    def start(self, features: list[int]) -> State:
        d = np.isin(range(self._features), features).astype(float)
        return np.zeros(len(self._recurrent)), (np.zeros(self._size),) * len(self._layers), d

    def output(self, tokens: list[int]) -> tuple[Array, Array]:
        """Return the weights and the bias of these tokens' logits, centred on zero."""
        weights = self._weights["W_ho"][:, tokens]
        bias = self._weights["b_o"][0, tokens] if "b_o" in self._weights else np.zeros(len(tokens))
        return weights - weights.mean(axis=1, keepdims=True), bias - bias.mean()

    def step(self, state: State, token: int) -> State:
        (h, cells, d), size = state, self._size
        total = h.dot(self._recurrent)
        total += self._words[token]
        gates = np.tanh(total)
        shares = gates * _HALF + _HALF
        d = d * shares[-self._features :]  # (12) and (8)
        hs: list[Array] = []
        cs: list[Array] = []
        for n, c in enumerate(cells):
            if n:
                gates = np.tanh(
                    total[n * 4 * size : (n + 1) * 4 * size] + hs[-1].dot(self._below[n - 1])
                )
                shares = gates * _HALF + _HALF
            proposed = shares[:size] * gates[3 * size : 4 * size]
            cs.append(shares[size : 2 * size] * c + proposed + np.tanh(d.dot(self._acts[n])))  # (9)
            hs.append(shares[2 * size : 3 * size] * np.tanh(cs[-1]))  # (6)
        return hs[0] if len(hs) == 1 else np.concatenate(hs), tuple(cs), d
