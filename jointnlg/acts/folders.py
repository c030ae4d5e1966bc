"""Writes and reads the folder that holds a model of dialogue acts."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Annotated, Literal, Self

import tomli_w
from pydantic import BaseModel, ConfigDict, Field, PositiveInt, model_validator

from jointnlg.acts.agreement import Alternation
from jointnlg.acts.heldout import RowHashes
from jointnlg.acts.models.baselines import ClassLM, Memory, Retriever
from jointnlg.acts.models.decoding import Proposer
from jointnlg.acts.models.inventory import Inventory
from jointnlg.acts.models.phrasebook import Phrasebook
from jointnlg.acts.settings import KINDS, ClassLMSettings, ModelSettings, NeuralSettings
from jointnlg.acts.style import Style
from jointnlg.core.errors import StorageError
from jointnlg.core.settings import read_toml, suggest, validate
from jointnlg.core.storage import (
    CONFIG,
    Json,
    claim,
    claim_empty,
    contents,
    read_bytes,
    read_json,
    remove_partial,
    stamp,
    unstamp,
    write_atomically,
    write_json,
)
from jointnlg.core.validation import expect, reporting_damage
from jointnlg.core.weights import Arrays, from_safetensors, to_safetensors
from jointnlg.migrations.acts import upgrade_model
from jointnlg.realisers.sclstm.settings import check_shapes, require_torch

VERSION = 4  # of the folder, and of every file in it
_MODEL, _WEIGHTS, _PROGRESS = "model.json", "weights.safetensors", "progress.csv"
_Words = Annotated[tuple[Annotated[str, Field(min_length=1)], ...], Field(min_length=1)]
_Counts = Annotated[list[tuple[tuple[str, ...], PositiveInt]], Field(min_length=1)]


@dataclass(frozen=True)
class ModelParts:
    """All that a model has learnt. A network has arrays, and any other model has a memory."""

    settings: ModelSettings
    origin: Json  # the seed, the corpus, its split and the libraries' versions
    inventory: Inventory
    phrasebook: Phrasebook
    style: Style
    alternations: Sequence[Alternation]
    memory: Memory
    rows: RowHashes | None  # None where the origin's checksum is all that is known of them
    arrays: Arrays = field(default_factory=dict)
    history: Sequence[Sequence[float]] = ()  # by epoch

    def proposer(self, device: str) -> Proposer:
        if isinstance(self.settings, NeuralSettings):
            from jointnlg.acts.models.neural import NeuralProposer

            return NeuralProposer.restore(self.settings, self.inventory, self.arrays, device)
        if isinstance(self.settings, ClassLMSettings):
            return ClassLM(self.settings, self.inventory, self.memory)
        return Retriever(self.memory, self.inventory, self.settings.kind == "knn")


class _Origin(BaseModel, extra="allow"):
    corpus: str
    checksum: str
    split: Literal["standard", "unseen"]


class _Config(BaseModel):
    """The contents of config.toml."""

    origin: _Origin
    model: Json


class _Learnt(BaseModel):
    """The contents of model.json."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    inventory: Inventory
    phrasebook: Phrasebook
    style: Style
    alternations: list[Alternation]
    memory: list[tuple[_Words, _Counts]]
    rows: RowHashes | None
    history: list[list[float]]

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        inventory = self.inventory
        if len(inventory.words) < 2 or inventory.longest < 1 or "learnt" not in inventory.keywords:
            raise ValueError("the inventory is incomplete")
        if not all(self.style.spellings.values()):
            raise ValueError("a spelling is empty")
        reader = inventory.lexicon.reader
        sizes = [len(row) for row in reader.weights]
        if not sizes or sizes != [len(reader.labels)] * len(reader.features):
            raise ValueError("the reader's weights do not fit its features and labels")
        if not all(name.strip() and slots for name, slots in reader.names.items()):
            raise ValueError("one of the reader's names is empty")
        if not all(inventory.lexicon.cues.values()):
            raise ValueError("a cue belongs to nothing")
        if not all(part.words and all(part.words) for part in self.phrasebook.parts):
            raise ValueError("a part of a sentence has no words")
        return self


@contextmanager
def claim_for_model(folder: Path) -> Iterator[None]:
    """Claim a folder that is empty, or holds only what a failed save left of a model."""
    with claim(folder), suppress(StorageError):
        if _MODEL in (found := contents(folder)) and {*found} <= {_MODEL, _WEIGHTS, _PROGRESS}:
            read_json(folder / _MODEL, "acts-inventory", VERSION)  # which proves it to be ours
            for name in (_PROGRESS, _WEIGHTS, _MODEL):
                (folder / name).unlink(missing_ok=True)
    with claim_empty(folder):
        remove_partial(folder)
        yield


def write_model(parts: ModelParts, folder: Path) -> None:
    body = {
        "inventory": asdict(parts.inventory),
        "phrasebook": vars(parts.phrasebook),
        "style": asdict(parts.style),
        "alternations": [asdict(each) for each in parts.alternations],
        "memory": [[features, list(counts.items())] for features, counts in parts.memory.items()],
        "rows": None if parts.rows is None else vars(parts.rows),
        "history": parts.history,
    }
    write_json(folder / _MODEL, "acts-inventory", VERSION, body)
    if parts.arrays:
        write_atomically(folder / _WEIGHTS, to_safetensors(parts.arrays))
        rows = (",".join(map(str, (n, *epoch))) + "\n" for n, epoch in enumerate(parts.history, 1))
        header = "epoch,learning_rate,training_cost,validation_cost\n"
        write_atomically(folder / _PROGRESS, header + "".join(rows))
    config = {"origin": parts.origin, "model": parts.settings.model_dump(mode="json")}
    write_atomically(folder / CONFIG, tomli_w.dumps(stamp("acts-model", VERSION, config)))


def read_model(folder: Path, device: str) -> tuple[ModelParts, Proposer]:
    path = folder / CONFIG
    if not path.is_file():
        raise StorageError(
            f"{folder} is not a finished model: it has no {CONFIG}. "
            "Give a folder that `jointnlg acts train` made."
        )
    with reporting_damage(path):
        config = _Config.model_validate(unstamp(read_toml(path), "acts-model", VERSION, path))
        kind = str(config.model.get("kind"))
        expect(kind in KINDS, f"the model's kind {kind!r} is unknown. {suggest(kind, KINDS)}")
    settings = validate(KINDS[kind], config.model, path)
    with reporting_damage(path := folder / _MODEL):
        learnt = _Learnt.model_validate(read_json(path, "acts-inventory", VERSION, upgrade_model))
        expect(learnt.memory or isinstance(settings, NeuralSettings), "it has no sentences")
    parts = ModelParts(
        settings,
        config.origin.model_dump(),
        learnt.inventory,
        learnt.phrasebook,
        learnt.style,
        learnt.alternations,
        {features: Counter(dict(counts)) for features, counts in learnt.memory},
        learnt.rows,
        history=learnt.history,
    )
    if isinstance(settings, NeuralSettings):
        require_torch()
        with reporting_damage(path := folder / _WEIGHTS):
            parts = replace(parts, arrays=from_safetensors(read_bytes(path)))
            check_shapes(parts.arrays, settings, parts.inventory.design(settings))
    return parts, parts.proposer(device)
