"""Trains, loads and runs a model of dialogue acts."""

import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from jointnlg.acts.folders import ModelParts, read_model, write_model
from jointnlg.acts.models.baselines import handcrafted_sentences, training_sentences
from jointnlg.acts.models.decoding import Proposer, rerank
from jointnlg.acts.models.inventory import Inventory
from jointnlg.acts.readers import ActCorpus, read_data
from jointnlg.acts.scoring import TOP, Scores, measure, outputs_file
from jointnlg.acts.settings import KINDS, ClassLMSettings, Decoding, NeuralSettings, check_arguments
from jointnlg.acts.style import Style
from jointnlg.acts.syntax import Act, parse_act
from jointnlg.acts.templates import SLOT, Tokens, with_values
from jointnlg.errors import ActError, SettingsError
from jointnlg.realisers.sclstm.settings import require_torch
from jointnlg.settings import Source, resolve
from jointnlg.storage import Json, claim_empty, write_atomically

_Overrides = Mapping[str, Any] | None


class Model:
    """A trained generator of sentences from dialogue acts. ``train`` and ``load`` make one."""

    def __init__(self, parts: ModelParts, proposer: Proposer) -> None:
        self._parts, self._proposer = parts, proposer

    def generate(
        self, act: str, top: int = TOP, *, seed: int = 0, decoding: _Overrides = None
    ) -> list[str]:
        """Generate sentences for a dialogue act.

        Args:
            act: The act, as in ``inform(name='the mill';area=east)``.
            top: The most sentences to return.
            seed: The seed of any sampling.
            decoding: Decoding settings that replace the model's own for this call.

        Returns:
            Different sentences in ordinary text, best first.
        """
        check_arguments(act=act, top=top, seed=seed, decoding=decoding)
        if top < 1:
            raise SettingsError(f"top must be at least 1, not {top}.")
        parsed, templates = self._valid_templates(act, top, seed, decoding)
        texts = (self._parts.style.write(template, parsed) for template in templates)
        return list(dict.fromkeys(texts))[:top]

    def plot_gates(
        self, act: str, file: str | os.PathLike[str], *, seed: int = 0, decoding: _Overrides = None
    ) -> None:
        """Draw how the act's features are turned off along its best sentence.

        Args:
            act: The act, as for ``generate``.
            file: The picture to write. Its name ends in .png or .svg.
            seed: The seed of any sampling.
            decoding: Decoding settings that replace the model's own for this call.
        """
        check_arguments(act=act, file=file, seed=seed, decoding=decoding)
        settings, kind = self._parts.settings, Path(file).suffix.lower()[1:]
        if not isinstance(settings, NeuralSettings) or settings.gate == "none":
            raise SettingsError(f"the model {settings.kind} has no gates to plot. Train sclstm.")
        if kind not in ("png", "svg"):
            raise SettingsError(f"cannot plot to {file}. End its name in .png or .svg.")
        from jointnlg.acts.models.gates import draw_gates
        from jointnlg.acts.models.neural import NeuralProposer
        from jointnlg.plotting import image

        assert isinstance(self._proposer, NeuralProposer)
        parsed, (template, *_) = self._valid_templates(act, 1, seed, decoding)
        figure = draw_gates(act, template, self._proposer.gates(parsed, template))
        write_atomically(Path(file), image(figure, kind))

    def evaluate(
        self,
        data: str | os.PathLike[str],
        *,
        part: str = "test",
        outputs: str | os.PathLike[str] | None = None,
        seed: int = 0,
        decoding: _Overrides = None,
    ) -> Scores:
        """Generate sentences for a corpus, split as it was for training, and score them.

        Args:
            data: A domain of an RNNLG clone, or a table with the columns ``act`` and ``text``.
            part: Which rows are scored, "test" or "valid".
            outputs: A JSON Lines file to write the sentences to, if any.
            seed: The seed of any sampling.
            decoding: Decoding settings that replace the model's own for this call.

        Returns:
            The scores of the best five sentences for each row.
        """
        check_arguments(data=data, part=part, outputs=outputs, seed=seed, decoding=decoding)
        split = self._parts.origin["split"]
        settings = self._parts.settings.decoding.changed(**decoding or {})
        corpus = read_data(data, split)
        acts = [row.act for row in corpus.parts[part]]
        merged = [self._parts.inventory.merged(act) for act in acts]
        said = []
        for act, whole, templates in zip(
            acts, merged, self._ranked(merged, settings, seed), strict=True
        ):
            texts: dict[str, None] = {}
            for template in templates:
                texts[" ".join(corpus.tokeniser.fill(template, whole))] = None
                if len(texts) == TOP:
                    break
            said.append((act, list(texts) or [""]))
        if outputs is not None:
            write_atomically(Path(outputs), outputs_file(corpus, part, said))
        scores = measure(corpus, part, split, said)
        how = f"|model:{self._parts.settings.kind}|reranked-by:{_reranked_by(settings)}"
        return replace(scores, signature=scores.signature + how)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the model to disk.

        Args:
            folder: A new or empty folder.
        """
        check_arguments(folder=folder)
        with claim_empty(Path(folder)):
            write_model(self._parts, Path(folder))

    def _ranked(self, acts: Sequence[Act], decoding: Decoding, seed: int) -> list[list[Tokens]]:
        if seed < 0:
            raise SettingsError(f"the seed must be at least 0, not {seed}.")
        inventory = self._parts.inventory
        proposed = self._proposer.propose(acts, decoding, np.random.default_rng(seed))
        return [
            [self._with_constants(each, act) for each in rerank(some, act, inventory, decoding)]
            for act, some in zip(acts, proposed, strict=True)
        ]

    def _with_constants(self, template: Tokens, act: Act) -> Tokens:
        constants = self._parts.inventory.constants
        if constants.keys().isdisjoint(template):
            return template
        filled = zip(template, with_values(template, act), strict=True)
        return tuple(
            token if quoted else constants.get(token, token) for token, (_, quoted) in filled
        )

    def _valid_templates(
        self, written: str, top: int, seed: int, changes: _Overrides
    ) -> tuple[Act, list[Tokens]]:
        """Return the parsed act, and the ranked templates that quote its values and no others."""
        act, decoding = parse_act(written), self._parts.settings.decoding.changed(**changes or {})
        self._parts.inventory.refuse_unknown(act)
        act = self._parts.inventory.merged(act)
        decoding = decoding.changed(candidates=max(decoding.candidates, top))
        # A stored sentence for another act may say anything, so its keywords are checked too.
        stored = not isinstance(self._parts.settings, NeuralSettings | ClassLMSettings)
        check = self._parts.inventory.check("corpus" if stored else "none")
        templates = [
            template
            for template in self._ranked([act], decoding, seed)[0]
            if not check.count(template, act)[0]
            and all(
                quoted or not word.startswith(SLOT) for word, quoted in with_values(template, act)
            )
        ]
        if not templates:
            raise ActError(
                f"{self._parts.settings.kind} has no sentence with just the slots of {written!r}. "
                "Use the model sclstm, with enforce_values."
            )
        return act, templates


def _reranked_by(decoding: Decoding) -> str:
    if not decoding.slot_penalty:
        return "nothing"
    return "values" + ("" if decoding.keywords == "none" else f"+{decoding.keywords}-keywords")


def load(folder: str | os.PathLike[str], *, device: str = "cpu") -> Model:
    """Load a saved model. No code in its folder is run.

    Args:
        folder: A folder that ``train`` or ``Model.save`` wrote.
        device: The torch device on which a network runs.

    Returns:
        The model.
    """
    check_arguments(folder=folder, device=device)
    return Model(*read_model(Path(folder), device))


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
    """Train a model of dialogue acts.

    Args:
        data: A domain of an RNNLG clone, or a table with the columns ``act`` and ``text``.
        model: A model's name, a settings file or a dictionary of settings.
        split: "standard", or "unseen" to hold out whole acts.
        epochs: The most epochs for a network, in place of its own setting.
        seed: The seed of a network's first weights, batches and dropout.
        device: The torch device on which a network runs.
        out: A new or empty folder to save the model in. Without it, nothing is saved.
        progress: Whether to print each epoch's costs to standard error.

    Returns:
        The trained model.
    """
    check_arguments(data=data, split=split, epochs=epochs, seed=seed, device=device, out=out)
    settings = resolve(model, KINDS, "model")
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
            store = handcrafted_sentences if settings.kind == "handcrafted" else training_sentences
            parts = ModelParts(
                settings, origin, Inventory.of(corpus), Style.of(corpus), store(corpus)
            )
        if out is not None:
            write_model(parts, Path(out))
    return Model(parts, parts.proposer(device))


def _learn(
    settings: NeuralSettings, corpus: ActCorpus, origin: Json, device: str, progress: bool
) -> ModelParts:
    from jointnlg.acts.models.neural import NeuralProposer

    inventory, history = Inventory.of(corpus), []
    learner = NeuralProposer.untrained(settings, inventory, origin["seed"], device)
    for epoch in learner.learn(corpus.pairs("train"), corpus.pairs("valid"), origin["seed"]):
        history.append(epoch)
        if progress:
            costs = f"{epoch.training_cost:.2f} in training, {epoch.validation_cost:.2f} validating"
            print(f"Epoch {len(history)}: a sentence costs {costs}", file=sys.stderr)
    origin = origin | {"torch": version("torch")}
    arrays = learner.network.arrays()
    return ModelParts(learner.settings, origin, inventory, Style.of(corpus), {}, arrays, history)
