"""The networks as generators from dialogue acts."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from jointnlg.acts.models.decoding import Candidate, Indices, Sentence, over_generate
from jointnlg.acts.models.inventory import Inventory
from jointnlg.acts.settings import Decoding, NeuralSettings
from jointnlg.acts.syntax import Act
from jointnlg.acts.templates import Pairs, Tokens
from jointnlg.acts.vectors import read_vectors
from jointnlg.core.weights import Arrays
from jointnlg.realisers.sclstm.learning import Epoch, learn, sentence_costs
from jointnlg.realisers.sclstm.network import Network, State, check_device, one_thread
from jointnlg.realisers.sclstm.settings import Example

_UNHINTED = 5  # one hint in this many is hidden in training


def upsampled(pairs: Pairs, rows: int) -> Pairs:
    """Repeat the rows of each abstracted act until it has at least this many."""
    sizes = Counter(act.features for act, _ in pairs)
    return [pair for pair in pairs for _ in range(max(-(-rows // sizes[pair[0].features]), 1))]


def _with_fewer_hints(pairs: Pairs) -> Pairs:
    """Hide some hints, so that the network also learns to place a value that it has never seen."""
    found = []
    for row, (act, template) in enumerate(pairs):
        hints = tuple(hint for n, hint in enumerate(act.hints, row) if n % _UNHINTED)
        found.append((act if hints == act.hints else replace(act, hints=hints), template))
    return found


class NeuralProposer:
    def __init__(self, settings: NeuralSettings, inventory: Inventory, network: Network) -> None:
        self.settings, self.inventory, self.network = settings, inventory, network

    @classmethod
    def untrained(
        cls, settings: NeuralSettings, inventory: Inventory, seed: int, device: str
    ) -> "NeuralProposer":
        check_device(device)
        vectors = read_vectors(Path(settings.vectors), inventory.words) if settings.vectors else {}
        settings = settings.changed(embedding=max(map(len, vectors.values()), default=None))
        network = Network.random(settings, inventory.design(settings), seed, device)
        for token, vector in zip(inventory.tokens(tuple(vectors)), vectors.values(), strict=True):
            network.weights["embedding"][token] = torch.tensor(vector)
        return cls(settings, inventory, network)

    @classmethod
    def restore(
        cls, settings: NeuralSettings, inventory: Inventory, arrays: Arrays, device: str
    ) -> "NeuralProposer":
        check_device(device)
        weights = {name: torch.tensor(each, device=device) for name, each in arrays.items()}
        return cls(settings, inventory, Network(settings, inventory.design(settings), weights))

    def learn(self, training: Pairs, validation: Pairs, seed: int) -> Iterator[Epoch]:
        training = _with_fewer_hints(upsampled(training, self.settings.upsample))
        examples = ([self._example(*pair) for pair in pairs] for pairs in (training, validation))
        return learn(self.network, next(examples), next(examples), seed)

    def _example(self, act: Act, template: Tokens = ()) -> Example:
        return Example(self.inventory.tokens(template), self.inventory.dimensions(act))

    def propose(
        self, acts: Sequence[Act], decoding: Decoding, rng: np.random.Generator
    ) -> list[list[Candidate]]:
        def stepper(some: Sequence[Act]) -> _Stepper:
            return _Stepper(self.network.generator(), [self._example(act) for act in some])

        def costs(pairs: Sequence[tuple[Act, Sentence]]) -> list[float]:
            examples = [Example(tokens, self.inventory.dimensions(act)) for act, tokens in pairs]
            return list(sentence_costs(self.network, examples).sum(axis=0))

        with one_thread():
            return over_generate(stepper, costs, self.inventory, acts, decoding, rng)

    def gates(self, act: Act, template: Tokens) -> dict[str, list[float]]:
        """Return each of the act's features in d, before the first word and after every word."""
        generator, example = self.network.generator(), self._example(act, template)
        batch = generator.batch([example])
        states = generator.run(batch.inputs, generator.start(batch.acts))
        return {
            self.inventory.features[number]: [state.d[0, 0, number].item() for state in states]
            for number in example.features
        }


class _Stepper:
    def __init__(self, generator: Network, examples: Sequence[Example]) -> None:
        self._generator = generator
        self._state = generator.start(generator.batch(examples).acts)

    def advance(self, parents: Indices, tokens: Indices) -> NDArray[np.floating]:
        h, c, d = self._state
        kept, words = (torch.as_tensor(each, device=d.device) for each in (parents, tokens))
        state = State([each[:, kept] for each in h], [each[:, kept] for each in c], d[:, kept])
        (self._state,) = self._generator.run(words[None, None], state)
        return self._generator.logits([self._state])[0, 0].log_softmax(-1).cpu().numpy()
