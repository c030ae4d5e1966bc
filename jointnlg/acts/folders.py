"""Writes and reads the folder that holds a model of dialogue acts."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

import tomli_w

from jointnlg.acts.agreement import Alternation
from jointnlg.acts.models.baselines import ClassLM, Memory, Retriever
from jointnlg.acts.models.decoding import Proposer
from jointnlg.acts.models.inventory import Inventory
from jointnlg.acts.models.retrieval import MatchingRetriever
from jointnlg.acts.settings import KINDS, ClassLMSettings, ModelSettings, NeuralSettings
from jointnlg.acts.style import Style
from jointnlg.errors import StorageError
from jointnlg.realisers.sclstm.settings import require_torch
from jointnlg.settings import read_toml, validate
from jointnlg.storage import (
    CONFIG,
    Json,
    claim,
    claim_empty,
    contents,
    read_bytes,
    read_json,
    remove_partial,
    reporting_damage,
    stamp,
    unstamp,
    write_atomically,
    write_json,
)
from jointnlg.weights import Arrays, from_safetensors, to_safetensors

VERSION = 2  # of the folder, and of every file in it
_MODEL, _WEIGHTS, _PROGRESS = "model.json", "weights.safetensors", "progress.csv"


@dataclass(frozen=True)
class ModelParts:
    """All that a model has learnt. A network has arrays, and any other model has a memory."""

    settings: ModelSettings
    origin: Json  # the seed, the corpus, its split and the libraries' versions
    inventory: Inventory
    style: Style
    alternations: Sequence[Alternation] | None  # None, in format 1, fits no word to a value
    memory: Memory
    arrays: Arrays = field(default_factory=dict)
    history: Sequence[Sequence[float]] = ()  # by epoch

    def proposer(self, device: str) -> Proposer:
        if isinstance(self.settings, NeuralSettings):
            from jointnlg.acts.models.neural import NeuralProposer

            return NeuralProposer.restore(self.settings, self.inventory, self.arrays, device)
        if isinstance(self.settings, ClassLMSettings):
            return ClassLM(self.settings, self.inventory, self.memory)
        if self.inventory.lexicon:
            return MatchingRetriever(
                self.memory, self.inventory.lexicon, self.settings.kind == "knn"
            )
        return Retriever(self.memory, at_random=self.settings.kind == "knn")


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
    alternations = parts.alternations
    body = {
        "inventory": asdict(parts.inventory),
        "style": asdict(parts.style),
        "alternations": None if alternations is None else [asdict(each) for each in alternations],
        "memory": [[features, list(counts.items())] for features, counts in parts.memory.items()],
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
    config = unstamp(read_toml(path), "acts-model", VERSION, path)
    with reporting_damage(path):
        settings = validate(KINDS[config["model"]["kind"]], config["model"], path)
        origin = config["origin"] | {"split": str(config["origin"]["split"])}
    with reporting_damage(folder / _MODEL) as path:
        body = read_json(path, "acts-inventory", VERSION)
        inventory, style = Inventory.from_json(body["inventory"]), Style(**body["style"])
        stored = body.get("alternations")
        alternations = stored and [Alternation(**each) for each in stored]
        history = body["history"]
        memory = {
            tuple(features): Counter({tuple(words): int(count) for words, count in counts})
            for features, counts in body["memory"]
        }
    neural = isinstance(settings, NeuralSettings)
    if neural:
        require_torch()
    with reporting_damage(folder / (_WEIGHTS if neural else _MODEL)) as path:
        arrays = from_safetensors(read_bytes(path)) if neural else {}
        parts = ModelParts(
            settings, origin, inventory, style, alternations, memory, arrays, history
        )
        return parts, parts.proposer(device)
