"""Trains, loads and runs a model of dialogue acts."""

import dataclasses
import logging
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
from jointnlg.acts.models.reranking import Ranked, search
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
from jointnlg.acts.splicing import splices
from jointnlg.acts.style import Style
from jointnlg.acts.syntax import Act, parse_act
from jointnlg.acts.templates import SLOT, Tokens, with_values
from jointnlg.core.arguments import FilePath, checked
from jointnlg.core.errors import ActError, CorpusError, SettingsError
from jointnlg.core.outputs import check_output
from jointnlg.core.settings import Source, resolve
from jointnlg.core.storage import Json, write_atomically
from jointnlg.realisers.sclstm.settings import require_torch

_WORDED = 300  # the most values of one slot that a network learns words for
_UNLIKELY = 2.5  # how much more than the best a sentence with a worded value may cost
_AT_ONCE = 2000  # acts that are read together by a lexicon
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
            Different sentences in ordinary text, best first.
        """
        if top < 1:
            raise SettingsError(f"top must be at least 1, not {top}.")
        ranked = self._valid(act, top, seed, decoding)
        if doubts := {each.partition("=")[0] or "the kind of act" for each in ranked[0].doubts}:
            logging.getLogger("jointnlg").warning(
                "Check the sentences: they may leave out, or be wrong about, %s.",
                ", ".join(sorted(doubts)),
            )
        return list(dict.fromkeys(map(self._text, ranked)))[:top]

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
        template, parsed, *_ = self._valid(act, 1, seed, decoding)[0]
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
        if corpus.is_rnnlg:
            said = [*zip(acts, self._outputs(corpus, acts, settings, seed), strict=True)]
        else:
            distinct = list(dict.fromkeys(acts))
            texts = dict(
                zip(distinct, self._outputs(corpus, distinct, settings, seed), strict=True)
            )
            said = [(act, texts[act]) for act in acts]
        if outputs is not None:
            write_atomically(Path(outputs), outputs_file(corpus.parts[part], said, corpus.is_rnnlg))
        scores = measure(corpus, part, split, said)
        by = _reranked_by(settings, self._parts.inventory.lexicon is not None)
        how = f"|model:{self._parts.settings.kind}|reranked-by:{by}"
        return dataclasses.replace(scores, signature=scores.signature + how)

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

    def _outputs(
        self, corpus: ActCorpus, acts: Sequence[Act], decoding: Decoding, seed: int
    ) -> list[list[str]]:
        """Return each act's best sentences: for RNNLG as its tokens, and else as ordinary text."""
        inventory, found = self._parts.inventory, []
        for ranked in self._ranked([*map(inventory.planned, acts)], decoding, seed):
            if ranked and not corpus.is_rnnlg and inventory.unsaid(ranked[0].act, inventory.words):
                ranked = []
            texts: dict[str, None] = {}
            for each in ranked:
                if corpus.is_rnnlg:
                    texts[" ".join(corpus.tokeniser.fill(each.template, each.act))] = None
                else:
                    texts[self._text(each)] = None
                if len(texts) == TOP:
                    break
            found.append(list(texts) or [""])
        return found

    def _text(self, ranked: Ranked) -> str:
        template = agreed(ranked.template, ranked.act, self._parts.alternations)
        return self._parts.style.write(template, ranked.act)

    def _ranked(self, acts: Sequence[Act], decoding: Decoding, seed: int) -> Iterator[list[Ranked]]:
        if seed < 0:
            raise SettingsError(f"the seed must be at least 0, not {seed}.")
        inventory, rng = self._parts.inventory, np.random.default_rng(seed)
        size = _AT_ONCE if inventory.lexicon else len(acts)
        for start in range(0, len(acts), size):
            for some in search(
                self._proposer, acts[start : start + size], inventory, decoding, rng
            ):
                yield [each._replace(template=self._with_constants(*each[:2])) for each in some]

    def _with_constants(self, template: Tokens, act: Act) -> Tokens:
        constants = self._parts.inventory.constants
        if constants.keys().isdisjoint(template):
            return template
        filled = zip(template, with_values(template, act), strict=True)
        return tuple(
            token if quoted else constants.get(token, token) for token, (_, quoted) in filled
        )

    def _valid(self, written: str, top: int, seed: int, changes: _Overrides) -> list[Ranked]:
        """Return the ranked templates that say the act's values and no others."""
        inventory, settings = self._parts.inventory, self._parts.settings
        act = inventory.planned(parse_act(written))
        decoding = settings.decoding.changed(**changes or {})
        inventory.refuse_unknown(act)
        # A lexicon's reader rejects some of the candidates.
        wanted = min(2 * top, MOST_CANDIDATES) if inventory.lexicon else top
        decoding = decoding.changed(candidates=max(decoding.candidates, top, wanted))
        stored = not isinstance(settings, NeuralSettings | ClassLMSettings)
        # Without a lexicon, nothing else has checked that a stored sentence has its keywords.
        check = inventory.check("corpus" if stored and not inventory.lexicon else "none")
        valid = [
            each
            for each in next(self._ranked([act], decoding, seed))
            if not each.faults
            and not inventory.unsaid(each.act, each.template)
            and not check.count(each.template, each.act)[0]
            and all(
                quoted or not word.startswith(SLOT)
                for word, quoted in with_values(each.template, each.act)
            )
        ]
        if not valid:
            remedy = "Use the model sclstm" if stored else "Train on more acts like it"
            raise ActError(
                f"{settings.kind} has no sentence with just the slots and values of {written!r}. "
                + remedy
                + ("." if stored or decoding.enforce_values else ", or set enforce_values.")
            )
        fewest = min(each.errors for each in valid)
        valid = [each for each in valid if each.errors == fewest]
        if any(slot.is_worded for slot in act.slots):  # no copy vouches for an unlikely sentence
            return [each for each in valid if each.cost <= valid[0].cost + _UNLIKELY]
        return valid


def _reranked_by(decoding: Decoding, has_reader: bool) -> str:
    if not decoding.slot_penalty:
        return "nothing"
    if decoding.keywords == "none":
        return "values"
    return f"values+{decoding.keywords}-keywords" + "+reader" * has_reader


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
    lexicon, generates = None, isinstance(settings, NeuralSettings | ClassLMSettings)
    if corpus.lists_its_slots:
        alternations = learn_alternations(corpus.pairs("train"))
    else:
        alternations = learn_alternations(corpus.reusable("train"))
        forms = {form for each in alternations for form in each.forms}
        lexicon = Lexicon.of(corpus, forms, _WORDED if generates else None)
    if isinstance(settings, NeuralSettings):
        memory = {}
    elif settings.kind == "handcrafted":
        memory = handcrafted_sentences(corpus, lexicon)
    elif lexicon and not generates:
        pairs = corpus.reusable("train")
        memory = training_sentences([(lexicon.with_hints(act), words) for act, words in pairs])
    else:
        memory = training_sentences(learnt_pairs(corpus, "train", lexicon))
    inventory = Inventory.of(corpus, lexicon)
    rows = RowHashes.of(corpus, origin["split"])
    return ModelParts(settings, origin, inventory, Style.of(corpus), alternations, memory, rows)


def _with_network(
    parts: ModelParts, settings: NeuralSettings, corpus: ActCorpus, device: str, progress: bool
) -> ModelParts:
    from jointnlg.acts.models.neural import NeuralProposer

    seed, history = parts.origin["seed"], []
    learner = NeuralProposer.untrained(settings, parts.inventory, seed, device)
    training, validation = (learnt_pairs(corpus, x, parts.inventory.lexicon) for x in PARTS[:2])
    validation = validation or training
    if lexicon := parts.inventory.lexicon:
        training = [*training, *splices(training, lexicon.is_about_value, seed)]
    for epoch in learner.learn(training, validation, seed):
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
