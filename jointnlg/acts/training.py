"""Training a model of dialogue acts."""

import os
import sys
from contextlib import nullcontext
from importlib.metadata import version
from pathlib import Path

from jointnlg.acts.data import read_data
from jointnlg.acts.folders import Learnt, write_model
from jointnlg.acts.inventory import Inventory
from jointnlg.acts.model import Model
from jointnlg.acts.readers import ActCorpus
from jointnlg.acts.retrieval import handcrafted_sentences, training_sentences
from jointnlg.acts.settings import ModelSettings, NeuralSettings, model_settings
from jointnlg.acts.style import Style
from jointnlg.errors import SettingsError
from jointnlg.realisers.sclstm.settings import require_torch
from jointnlg.settings import Source
from jointnlg.storage import Json, claim_empty


def train(
    data: str | os.PathLike[str],
    model: Source = "sclstm",
    *,
    split: str = "standard",
    epochs: int | None = None,
    seed: int = 0,
    device: str = "cpu",
    out: str | os.PathLike[str] | None = None,
    progress: bool = False,
) -> Model:
    """Train on a domain of an RNNLG clone, or on a table with the columns ``act`` and ``text``.

    ``model`` is a name, a settings file or a dictionary of settings. ``split="unseen"`` holds out
    whole acts. The model is saved only if ``out`` is given.
    """
    settings = model_settings(model)
    if not 0 <= seed < 2**63:
        raise SettingsError(f"the seed must be between 0 and 2**63, not {seed}.")
    if isinstance(settings, NeuralSettings):
        require_torch()
        settings = settings.changed(epochs=epochs)
    corpus = read_data(data, split)
    origin = {
        "seed": seed,
        "corpus": corpus.name,
        "checksum": corpus.checksum("train"),
        "split": split,
        "jointnlg": version("jointnlg"),
    }
    with nullcontext() if out is None else claim_empty(Path(out)):
        if isinstance(settings, NeuralSettings):
            parts = _learn(settings, corpus, origin, device, progress)
        else:
            parts = _remember(settings, corpus, origin)
        if out is not None:
            write_model(parts, Path(out))
    return Model(parts, parts.proposer(device))


def _remember(settings: ModelSettings, corpus: ActCorpus, origin: Json) -> Learnt:
    sentences = handcrafted_sentences if settings.kind == "handcrafted" else training_sentences
    return Learnt(
        settings, origin, Inventory.of(corpus), Style.of(corpus), sentences(corpus), {}, []
    )


def _learn(
    settings: NeuralSettings, corpus: ActCorpus, origin: Json, device: str, progress: bool
) -> Learnt:
    from jointnlg.acts.neural import NeuralProposer

    inventory, history = Inventory.of(corpus), []
    learner = NeuralProposer.untrained(settings, inventory, origin["seed"], device)
    for epoch in learner.learn(corpus.pairs("train"), corpus.pairs("valid"), origin["seed"]):
        history.append(epoch)
        if progress:
            costs = f"{epoch.training_cost:.2f} in training, {epoch.validation_cost:.2f} validating"
            print(f"Epoch {len(history)}: a sentence costs {costs}", file=sys.stderr)
    origin = origin | {"torch": version("torch")}
    arrays = learner.network.arrays()
    return Learnt(learner.settings, origin, inventory, Style.of(corpus), {}, arrays, history)
