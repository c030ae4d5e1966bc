"""What goes into a network, and the shapes of its weights. This module imports no torch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from jointnlg.realisers.sclstm.settings import Cell, Gate, NetworkSettings


class Example(NamedTuple):
    tokens: Sequence[int]  # without boundaries
    features: Sequence[int]  # the ones in d_0
    weight: float = 1.0


@dataclass(frozen=True)
class Design:
    """What is fixed by the data and by the kind of model."""

    words: int
    features: int
    directions: int = 1
    cell: Cell = "lstm"
    gate: Gate = "learnt"
    silences: Sequence[tuple[int, int]] = ()  # for heuristic gates: a token, and a feature it says


def shapes(settings: NetworkSettings, design: Design) -> dict[str, tuple[int, ...]]:
    """``W_w`` and ``W_h`` hold the gates side by side: input, forget, output, proposed cell."""
    ways, size, features = design.directions, settings.hidden, design.features
    gates = size * (4 if design.cell == "lstm" else 1)
    found: dict[str, tuple[int, ...]] = {"embedding": (design.words, settings.embedding)}
    if design.gate == "learnt":
        found["W_wr"] = (settings.embedding, features)
        found["W_hr"] = (ways, settings.layers * size, features)
        found["b_r"] = (ways, 1, features)
    for layer in range(settings.layers):
        found[f"W_w{layer}"] = (ways, settings.embedding, gates)
        found[f"W_h{layer}"] = (ways, size, gates)
        found[f"W_dc{layer}"] = (ways, features, size)
        found[f"b_{layer}"] = (ways, 1, gates)
        if layer:
            found[f"W_below{layer}"] = (ways, size, gates)
    found["W_ho"] = (ways, settings.layers * size, design.words)
    found["b_o"] = (ways, 1, design.words)
    return {name: shape for name, shape in found.items() if settings.biases or name[0] != "b"}


def check_shapes(weights: Mapping[str, Any], settings: NetworkSettings, design: Design) -> None:
    if {name: tuple(each.shape) for name, each in weights.items()} != shapes(settings, design):
        raise ValueError("the weights do not have the network's shapes")
