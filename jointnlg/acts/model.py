"""Trains, loads and runs a model of dialogue acts."""

import dataclasses
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from jointnlg.acts.agreement import agreed, learn_alternations
from jointnlg.acts.corpus import PARTS, ActCorpus
from jointnlg.acts.folders import ModelParts, claim_for_model, read_model, write_model
from jointnlg.acts.heldout import RowHashes, for_testing
from jointnlg.acts.lexicon import Lexicon
from jointnlg.acts.models.baselines import handcrafted_sentences, training_sentences
from jointnlg.acts.models.decoding import Proposer
from jointnlg.acts.models.inventory import Inventory, learnt_pairs
from jointnlg.acts.models.phrasebook import Phrasebook
from jointnlg.acts.models.reranking import Said, search
from jointnlg.acts.outputs import OUTPUTS, TOP, outputs_file
from jointnlg.acts.readers import divided, read_for_training, read_published
from jointnlg.acts.scoring import Scores, measure
from jointnlg.acts.settings import (
    KINDS,
    MOST_CANDIDATES,
    ClassLMSettings,
    Decoding,
    ModelSettings,
    NeuralSettings,
    check_part,
)
from jointnlg.acts.style import Style
from jointnlg.acts.syntax import Act, parse_act
from jointnlg.acts.templates import Tokens, with_values
from jointnlg.core.arguments import FilePath, checked
from jointnlg.core.errors import ActError, CorpusError, SettingsError
from jointnlg.core.outputs import check_output
from jointnlg.core.settings import Source, resolve
from jointnlg.core.storage import Json, write_atomically
from jointnlg.realisers.sclstm.settings import require_torch

_WORDED = 300  # the most values of one slot that a network learns words for
_AT_ONCE = 2000  # acts that are searched together
_Overrides = Mapping[str, Any] | None


class Model:
    """A trained generator of sentences from dialogue acts. ``train`` and ``load`` make one."""

    def __init__(self, parts: ModelParts, proposer: Proposer, folder: Path | None = None) -> None:
        self._parts, self._proposer, self._folder = parts, proposer, folder

    @checked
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
            Different sentences in ordinary text, best first. There may be fewer than ``top``,
            since each must be judged to say just what the act says.
        """
        if top < 1:
            raise SettingsError(f"top must be at least 1, not {top}.")
        return list(dict.fromkeys(map(self._text, self._said(act, top, seed, decoding))))[:top]

    @checked
    def plot_gates(
        self,
        act: str,
        file: FilePath,
        *,
        seed: int = 0,
        decoding: _Overrides = None,
        replace: bool = False,
    ) -> None:
        """Draw how the act's features are turned off along its best sentence.

        Args:
            act: The act, as for ``generate``.
            file: The picture to write. Its name ends in .png or .svg.
            seed: The seed of any sampling.
            decoding: Decoding settings that replace the model's own for this call.
            replace: Whether to write over a file that is not an earlier output.
        """
        settings, kind = self._parts.settings, Path(file).suffix.lower()[1:]
        if not isinstance(settings, NeuralSettings) or settings.gate == "none":
            raise SettingsError(f"the model {settings.kind} has no gates to plot. Train sclstm.")
        if kind not in ("png", "svg"):
            raise SettingsError(f"cannot plot to {file}. End its name in .png or .svg.")
        check_output(file, "gates", replace, [self._folder])
        from jointnlg.acts.models.gates import draw_gates
        from jointnlg.acts.models.neural import NeuralProposer
        from jointnlg.core.plotting import image

        assert isinstance(self._proposer, NeuralProposer)
        template, parsed, *_ = self._said(act, 1, seed, decoding)[0]
        figure = draw_gates(act, template, self._proposer.gates(parsed, template))
        write_atomically(Path(file), image(figure, kind, "gates"))

    @checked
    def evaluate(
        self,
        data: FilePath,
        *,
        part: str = "test",
        outputs: FilePath | None = None,
        seed: int = 0,
        decoding: _Overrides = None,
        replace: bool = False,
        encoding: str | None = None,
    ) -> Scores:
        """Generate sentences for the rows of a corpus that training held out, and score them.

        Args:
            data: A table of acts and sentences, or a folder with a file for each split.
            part: Which rows are scored, "test" or "valid".
            outputs: A JSON Lines file to write the sentences to, if any.
            seed: The seed of any sampling.
            decoding: Decoding settings that replace the model's own for this call.
            replace: Whether ``outputs`` may replace a file that is not an earlier output.
            encoding: The encoding of text files that are not Unicode, in place of a guess.

        Returns:
            The scores of the sentences.
        """
        check_part(part)
        split = self._parts.origin["split"]
        settings = self._parts.settings.decoding.changed(**decoding or {})
        check_output(outputs, OUTPUTS, replace, [data, self._folder])
        published = read_published(Path(data))
        corpus = for_testing(self._row_hashes(published), published, split, part)
        acts = [row.act for row in corpus.parts[part]]
        if corpus.is_rnnlg:  # Its protocol scores each row's five best candidates, true or not.
            settings = settings.changed(verify=False).changed(**decoding or {})
        asked = acts if corpus.is_rnnlg else list(dict.fromkeys(acts))
        found = list(self._search(asked, settings, seed))
        texts = [self._outputs(corpus, some) for some in found]
        by_act = dict(zip(asked, texts, strict=True))
        said = [*zip(acts, texts if asked is acts else map(by_act.__getitem__, acts), strict=True)]
        if outputs is not None:
            write_atomically(Path(outputs), outputs_file(corpus.parts[part], said, corpus.is_rnnlg))
        scores = measure(corpus, part, split, said)
        composed = {act for act, x in zip(asked, found, strict=True) if x and x[0].is_composed}
        how = f"|model:{self._parts.settings.kind}|reranked-by:{_reranked_by(settings)}"
        return dataclasses.replace(
            scores, signature=scores.signature + how, composed=sum(x in composed for x in acts)
        )

    @checked
    def save(self, folder: FilePath) -> None:
        """Write the model to disk.

        Args:
            folder: A new or empty folder.
        """
        with claim_for_model(Path(folder)):
            write_model(self._parts, Path(folder))

    def _row_hashes(self, published: ActCorpus) -> RowHashes:
        """Return the model's hashes. One without any gets them from its own, unchanged table."""
        if self._parts.rows is not None:
            return self._parts.rows
        origin = self._parts.origin
        with suppress(CorpusError):  # A table that cannot be divided is not the model's.
            corpus = divided(published, origin["split"])
            if corpus.checksum("train") == origin["checksum"]:
                return RowHashes.of(corpus, origin["split"])
        raise CorpusError(
            f"{published.name} differs from the {origin['corpus']} that the model was trained on "
            "(the checksum is another), and a model of an earlier release cannot tell which rows "
            "it has seen. Give that table unchanged, or train the model again."
        )

    def _outputs(self, corpus: ActCorpus, ranked: Sequence[Said]) -> list[str]:
        """Return an act's best sentences: for RNNLG as its tokens, and else as ordinary text."""
        texts: dict[str, None] = {}
        for each in ranked:
            if corpus.is_rnnlg:
                texts[" ".join(corpus.tokeniser.fill(self._with_constants(each), each.act))] = None
            else:
                texts[self._text(each)] = None
            if len(texts) == TOP:
                break
        return list(texts) or [""]

    def _text(self, said: Said) -> str:
        parts, template = self._parts, self._with_constants(said)
        template = agreed(template, said.act, parts.alternations, parts.inventory.numbers)
        return parts.style.write(template, said.act)

    def _with_constants(self, said: Said) -> Tokens:
        constants = self._parts.inventory.constants
        filled = zip(said.template, with_values(said.template, said.act), strict=True)
        return tuple(x if is_value else constants.get(x, x) for x, (_, is_value) in filled)

    def _search(self, acts: Sequence[Act], decoding: Decoding, seed: int) -> Iterator[list[Said]]:
        """Yield each act's templates. With ``verify``, an act that must be refused has none."""
        if seed < 0:
            raise SettingsError(f"the seed must be at least 0, not {seed}.")
        inventory, phrasebook = self._parts.inventory, self._parts.phrasebook
        rng = np.random.default_rng(seed)
        for start in range(0, len(acts), _AT_ONCE):
            planned = [*map(inventory.planned, acts[start : start + _AT_ONCE])]
            refused = {act for act in planned if decoding.verify and not inventory.knows(act)}
            asked = [act for act in planned if act not in refused]
            found = iter(search(self._proposer, asked, inventory, phrasebook, decoding, rng))
            yield from ([] if act in refused else next(found) for act in planned)

    def _said(self, written: str, top: int, seed: int, changes: _Overrides) -> list[Said]:
        """Return an act's templates, best first, or refuse it with the reason."""
        inventory, settings = self._parts.inventory, self._parts.settings
        act = parse_act(written)
        decoding = settings.decoding.changed(**changes or {})
        inventory.refuse_unknown(inventory.planned(act))
        wanted = min(2 * top, MOST_CANDIDATES)  # since some will be rejected
        decoding = decoding.changed(candidates=max(decoding.candidates, wanted))
        if found := next(self._search([act], decoding, seed)):
            return found
        raise ActError(
            f"{settings.kind} has no sentence with just the slots and values of {written!r}. "
            "Train it again, with more acts like this one."
        )


def _reranked_by(decoding: Decoding) -> str:
    checks = ["values"] if decoding.slot_penalty or decoding.verify else []
    if checks and decoding.keywords != "none":
        checks += [f"{decoding.keywords}-keywords", *["reader"] * decoding.verify]
    return "+".join(checks) or "nothing"


@checked
def load(folder: FilePath, *, device: str = "cpu") -> Model:
    """Load a saved model. No code in its folder is run.

    Args:
        folder: A folder that ``train`` or ``Model.save`` wrote.
        device: The torch device on which a network runs.

    Returns:
        The model.
    """
    return Model(*read_model(Path(folder), device), Path(folder))


@checked
def train(
    data: FilePath,
    model: Source = "sclstm",
    *,
    split: str = "standard",
    epochs: int | None = None,
    seed: int = 0,
    device: str = "cpu",
    out: FilePath | None = None,
    progress: bool = False,
    encoding: str | None = None,
) -> Model:
    """Train a model of dialogue acts.

    Args:
        data: A table of acts and sentences, or a folder with a file for each split.
        model: A model's name, a settings file or a dictionary of settings.
        split: "standard", or "unseen" to hold out whole acts.
        epochs: The most epochs for a network, in place of its own setting.
        seed: The seed of a network's first weights, batches and dropout.
        device: The torch device on which a network runs.
        out: A new or empty folder to save the model in. Without it, nothing is saved.
        progress: Whether to print each epoch's costs to standard error.
        encoding: The encoding of text files that are not Unicode, in place of a guess.

    Returns:
        The trained model.
    """
    settings = resolve(model, KINDS, "model")
    if not 0 <= seed < 2**63:
        raise SettingsError(f"the seed must be between 0 and 2**63, not {seed}.")
    if isinstance(settings, NeuralSettings):
        require_torch()
        settings = settings.changed(epochs=epochs)
    corpus = read_for_training(data, split)
    origin = {
        "seed": seed,
        "corpus": corpus.name,
        "checksum": corpus.checksum("train"),
        "split": split,
        "jointnlg": version("jointnlg"),
    }
    with nullcontext() if out is None else claim_for_model(Path(out)):
        parts = _counted(settings, corpus, origin)
        if isinstance(settings, NeuralSettings):
            parts = _with_network(parts, settings, corpus, device, progress)
        if out is not None:
            write_model(parts, Path(out))
    return Model(parts, parts.proposer(device), None if out is None else Path(out))


def _counted(settings: ModelSettings, corpus: ActCorpus, origin: Json) -> ModelParts:
    """Learn all that a model needs but a network's weights."""
    generates = isinstance(settings, NeuralSettings | ClassLMSettings)
    pairs = corpus.reusable("train")
    alternations = learn_alternations(pairs)
    forms = {"a", "an", *(form for each in alternations for form in each.forms)}
    lexicon = Lexicon.of(corpus, forms, _WORDED if generates else None)
    if isinstance(settings, NeuralSettings):
        memory = {}
    elif settings.kind == "handcrafted":
        memory = handcrafted_sentences(corpus)
    elif generates:
        memory = training_sentences(learnt_pairs(corpus, "train", lexicon))
    else:
        memory = training_sentences([(lexicon.with_hints(act), words) for act, words in pairs])
    inventory = Inventory.of(corpus, lexicon, generates)
    phrasebook = Phrasebook.of(pairs, lexicon, inventory.is_true)
    style, rows = Style.of(corpus), RowHashes.of(corpus, origin["split"])
    return ModelParts(settings, origin, inventory, phrasebook, style, alternations, memory, rows)


def _with_network(
    parts: ModelParts, settings: NeuralSettings, corpus: ActCorpus, device: str, progress: bool
) -> ModelParts:
    from jointnlg.acts.models.neural import NeuralProposer

    seed, history = parts.origin["seed"], []
    learner = NeuralProposer.untrained(settings, parts.inventory, seed, device)
    training, validation = (learnt_pairs(corpus, x, parts.inventory.lexicon) for x in PARTS[:2])
    for epoch in learner.learn(training, validation or training, seed):
        history.append(epoch)
        if progress:
            costs = f"{epoch.training_cost:.2f} in training, {epoch.validation_cost:.2f} validating"
            print(f"Epoch {len(history)}: a sentence costs {costs}", file=sys.stderr)
    return dataclasses.replace(
        parts,
        settings=learner.settings,
        origin=parts.origin | {"torch": version("torch")},
        arrays=learner.network.arrays(),
        history=history,
    )
