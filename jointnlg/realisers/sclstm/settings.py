"""The network's shape and how it is trained. This module imports no torch."""

from typing import Literal

from pydantic import Field

from jointnlg.extras import require
from jointnlg.settings import Settings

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
