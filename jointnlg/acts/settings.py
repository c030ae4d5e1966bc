"""The models by name, and their settings."""

from typing import ClassVar, Literal

from pydantic import Field

from jointnlg.core.errors import SettingsError
from jointnlg.core.settings import Settings
from jointnlg.realisers.sclstm.settings import Cell, Gate, NetworkSettings

MOST_CANDIDATES = 1000


class Decoding(Settings):
    search: Literal["beam", "sample"] = Field("beam", description="how to over-generate")
    candidates: int = Field(20, ge=1, le=MOST_CANDIDATES, description="over-generated for each act")
    verify: bool = Field(True, description="say only what is judged true, or else compose")
    widen: int = Field(10, ge=1, description="times the candidates, where none is judged true")
    enforce_values: bool = Field(True, description="search only sentences with each value once")
    normalise: float = Field(0.5, ge=0, le=2, description="costs are over length to this power")
    slot_penalty: float = Field(100.0, ge=0, description="lambda in equation 14")
    keywords: Literal["corpus", "learnt", "none"] = Field(
        "corpus", description="by which the reranker finds yes/no slots"
    )


class ModelSettings(Settings):
    kind: str
    decoding: Decoding = Decoding()


class NeuralSettings(NetworkSettings, ModelSettings):
    cell: ClassVar[Cell] = "lstm"
    gate: ClassVar[Gate] = "learnt"

    kind: str = "sclstm"
    backward: bool = Field(True, description="train the backward reranker")
    upsample: int = Field(0, ge=0, le=1000, description="repeat rarer acts to this many rows")
    vectors: str = Field("", description="a GloVe-format file, which also sets `embedding`")


class Deep(NeuralSettings):
    kind: str = "deep"
    layers: int = Field(2, ge=1, le=8)
    dropout: float = Field(0.5, ge=0, lt=1)


class LSTM(NeuralSettings):
    gate = "none"
    kind: str = "lstm"


class GatedLSTM(NeuralSettings):
    gate = "heuristic"
    kind: str = "lstm-gated"


class RNN(LSTM):
    cell = "rnn"
    kind: str = "rnn"


class GatedRNN(GatedLSTM):
    cell = "rnn"
    kind: str = "rnn-gated"


class ClassLMSettings(ModelSettings):
    kind: str = "classlm"
    decoding: Decoding = Decoding(enforce_values=False)  # it would ramble until it has to stop
    order: int = Field(5, ge=1, le=20, description="the n of its n-grams")
    classes: Literal["name", "unquoted", "act"] = Field(
        "act", description="the finest class: an act's name, with its unquoted slots, or with all"
    )


class LookupSettings(ModelSettings):
    kind: str = "lookup"


class KNNSettings(ModelSettings):
    kind: str = "knn"
    decoding: Decoding = Decoding(slot_penalty=0)


class HandcraftedSettings(ModelSettings):
    kind: str = "handcrafted"


KINDS: dict[str, type[ModelSettings]] = {
    settings().kind: settings
    for settings in (
        NeuralSettings,
        Deep,
        LSTM,
        GatedLSTM,
        RNN,
        GatedRNN,
        ClassLMSettings,
        LookupSettings,
        KNNSettings,
        HandcraftedSettings,
    )
}


def check_part(part: str) -> None:
    if part not in ("valid", "test"):
        raise SettingsError(f"unknown part {part!r}. Choose valid or test.")
