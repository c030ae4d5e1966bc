"""The class-based n-gram generator of Oh and Rudnicky (2000)."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from jointnlg.acts.inventory import Inventory
from jointnlg.acts.proposing import Candidate, over_generate
from jointnlg.acts.retrieval import Features, Memory
from jointnlg.acts.search import Indices, Sentence
from jointnlg.acts.settings import ClassLMSettings, Decoding
from jointnlg.acts.syntax import Act
from jointnlg.realisers.sclstm.settings import BOUNDARY

_LEVELS = ("name", "unquoted", "act")
Class = tuple[str, ...]


class ClassLM:
    """A Witten-Bell model for each class. An act takes the finest class that has sentences."""

    def __init__(self, settings: ClassLMSettings, inventory: Inventory, memory: Memory) -> None:
        self._settings, self._inventory = settings, inventory
        self._counts: dict[tuple[Class, Sentence], Counter[int]] = defaultdict(Counter)
        self.distribution = lru_cache(maxsize=20_000)(self._distribution)
        for features, templates in memory.items():
            for template, count in templates.items():
                for history, token in self._events(tuple(inventory.tokens(template))):
                    for group in self._classes(features):
                        for start in range(len(history) + 1):
                            self._counts[group, history[start:]][token] += count

    def _classes(self, features: Features) -> list[Class]:
        """From all sentences together to the finest."""
        name, *slots = features
        levels = (name,), (name, *(each for each in slots if "=" in each)), features
        used = zip(_LEVELS[: _LEVELS.index(self._settings.classes) + 1], levels, strict=False)
        return [(), *((level, *names) for level, names in used)]

    def class_of(self, act: Act) -> Class:
        return [group for group in self._classes(act.features) if (group, ()) in self._counts][-1]

    def history(self, tokens: Sentence) -> Sentence:
        return tokens[max(len(tokens) + 1 - self._settings.order, 0) :]

    def _events(self, sentence: Sentence) -> list[tuple[Sentence, int]]:
        whole = (BOUNDARY, *sentence, BOUNDARY)
        return [(self.history(whole[:end]), whole[end]) for end in range(1, len(whole))]

    def _distribution(self, group: Class, history: Sentence) -> NDArray[np.float64]:
        size = len(self._inventory.words)
        lower = self.distribution(group, history[1:]) if history else np.full(size, 1 / size)
        if not (counts := self._counts.get((group, history))):
            return lower
        row = len(counts) * lower
        row[list(counts)] += list(counts.values())
        return row / (len(counts) + counts.total())

    def costs(self, pairs: Sequence[tuple[Act, Sentence]]) -> list[float]:
        return [
            -sum(np.log(self.distribution(group, h)[token]) for h, token in self._events(sentence))
            for act, sentence in pairs
            for group in [self.class_of(act)]
        ]

    def propose(
        self, acts: Sequence[Act], decoding: Decoding, rng: np.random.Generator
    ) -> list[list[Candidate]]:
        return over_generate(
            lambda some: _Stepper(self, some), self.costs, self._inventory, acts, decoding, rng
        )


class _Stepper:
    def __init__(self, model: ClassLM, acts: Sequence[Act]) -> None:
        self._model = model
        self._states: list[tuple[Class, Sentence]] = [(model.class_of(act), ()) for act in acts]

    def advance(self, parents: Indices, tokens: Indices) -> NDArray[np.floating]:
        self._states = [
            (group, self._model.history((*history, token)))
            for parent, token in zip(parents.tolist(), tokens.tolist(), strict=True)
            for group, history in [self._states[parent]]
        ]
        rows = [self._model.distribution(*state) for state in self._states]
        return np.log(np.array(rows), dtype=np.float64)
