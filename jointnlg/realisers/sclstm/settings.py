"""The network's settings, its inputs and the shapes of its weights. No torch is imported here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from pydantic import Field

from jointnlg.core.extras import require
from jointnlg.core.settings import Settings
from jointnlg.core.validation import DamageError

Cell = Literal["lstm", "rnn"]
Gate = Literal["learnt", "heuristic", "none"]

BOUNDARY = 0  # the token that begins and ends every sentence


def require_torch() -> None:
    require("neural", "a neural model", "torch", "safetensors")


class NetworkSettings(Settings):
    hidden: int = Field(80, ge=1, le=4096, description="units in each layer")
    embedding: int = Field(80, ge=1, le=4096, description="the size of a word's vector")
    layers: int = Field(1, ge=1, le=8, description="stacked cells, with skip connections")
    dropout: float = Field(0.25, ge=0, lt=1, description="on connections that leave a layer")
    alpha: float = Field(0.5, ge=0, description="key phrases against keywords, in equation 12")
    biases: bool = Field(True, description="the paper's equations have none")
    eta: float = Field(1e-4, ge=0, description="scales the third term of equation 13")
    xi: float = Field(100.0, ge=1, le=1e4, description="the base of that term")
    optimiser: Literal["adam", "sgd"] = Field("adam", description="the paper has sgd")
    learning_rate: float = Field(5e-3, gt=0, description="halved when validation stalls")
    batch: int = Field(32, ge=1, description="sentences in a step")
    l2: float = Field(1e-5, ge=0, description="added to the cost once in 10 sentences")
    epochs: int = Field(40, ge=1, description="at most")
    patience: int = Field(4, ge=1, description="stalls on the validation split before stopping")


class Example(NamedTuple):
    tokens: Sequence[int]  # without boundaries
    features: Sequence[int]  # the ones in d_0
    weight: float = 1.0


@dataclass(frozen=True)
class Design:
    """The sizes and the kind of cell, which are fixed by the data and by the kind of model."""

    words: int
    features: int
    directions: int = 1
    cell: Cell = "lstm"
    gate: Gate = "learnt"
    silences: Sequence[tuple[int, int]] = ()  # for heuristic gates: a token, and a feature it says


def shapes(settings: NetworkSettings, design: Design) -> dict[str, tuple[int, ...]]:
    """Return each weight's shape. ``W_w`` and ``W_h`` join input, forget, output and proposal."""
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
        raise DamageError("the weights do not have the network's shapes")
