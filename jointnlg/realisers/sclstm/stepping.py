"""The forward cell for one token at a time, in numpy. At that size torch is ten times as slow."""

import numpy as np

from jointnlg.realisers.sample import Array
from jointnlg.realisers.sclstm.settings import NetworkSettings
from jointnlg.weights import Arrays

_HALF = np.array(0.5)  # which numpy need not convert at each use
State = tuple[Array, tuple[Array, ...], Array]  # every layer's h side by side, c by layer, and d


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
