"""The baselines without a network: look-up, kNN, handcrafted sentences and class n-grams."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from jointnlg.acts.alignment import reusable
from jointnlg.acts.corpus import PARTS, ActCorpus
from jointnlg.acts.lexicon import Lexicon
from jointnlg.acts.models.decoding import Candidate, Indices, Sentence, over_generate
from jointnlg.acts.models.inventory import Inventory
from jointnlg.acts.settings import ClassLMSettings, Decoding
from jointnlg.acts.syntax import Act
from jointnlg.acts.templates import Pairs, Tokens, slot_token
from jointnlg.core.errors import CorpusError
from jointnlg.realisers.sclstm.settings import BOUNDARY

Features = tuple[str, ...]
Memory = dict[Features, Counter[Tokens]]  # by abstracted act, how often each template was said
_LEVELS = ("name", "unquoted", "act")
Class = tuple[str, ...]


def training_sentences(pairs: Pairs) -> Memory:
    """Count the templates of each abstracted act."""
    memory: Memory = defaultdict(Counter)
    for act, template in pairs:
        memory[act.features][template] += 1
    return {features: _typical_first(counts) for features, counts in memory.items()}


def _typical_first(counts: Counter[Tokens]) -> Counter[Tokens]:
    """Order templates by how common their bigrams are, to break ties between equal counts."""
    pairs = {template: set(pairwise(("", *template, ""))) for template in counts}
    common = Counter(pair for template in counts.elements() for pair in pairs[template])
    merit = {each: sum(common[pair] for pair in pairs[each]) / (len(each) + 1) for each in counts}
    return Counter({each: counts[each] for each in sorted(counts, key=lambda each: -merit[each])})


def handcrafted_sentences(corpus: ActCorpus, lexicon: Lexicon | None) -> Memory:
    """Take each act's first handcrafted sentence. Nothing is learnt, so any split may give it."""
    memory: Memory = {}
    for row in (row for part in reversed(PARTS) for row in corpus.parts[part]):
        if row.handcrafted and (lexicon or row.act.features not in memory):
            act, template = corpus.align(row.act, row.handcrafted)
            if lexicon:
                act, template = reusable(corpus.tokeniser, act, row.handcrafted, template, ())
            memory.setdefault((act if lexicon else row.act).features, Counter([template]))
    if not memory:
        raise CorpusError(f"{corpus.name} has no column 'handcrafted'. Choose another model.")
    return memory


def in_order(counts: Counter[Tokens], rng: np.random.Generator | None) -> list[Tokens]:
    """Return the templates from the commonest, or else drawn at random by their frequency."""
    if rng is None:
        return [template for template, _ in counts.most_common()]
    said = list(counts.elements())
    return list(dict.fromkeys(said[n] for n in rng.permutation(len(said))))


class Retriever:
    """Repeats templates of the stored act that is nearest by cosine, by frequency or at random.

    Each feature in which that act differs is a fault, unless it is a slot that never varies.
    """

    def __init__(self, memory: Memory, constants: Collection[str], at_random: bool) -> None:
        self._memory, self._constants, self._at_random = memory, constants, at_random

    def nearest(self, features: Features) -> Features:
        """Return the nearest stored act. Ties go to the same name, then to the most sentences."""
        if features in self._memory:
            return features
        wanted = set(features)
        return max(
            self._memory,
            key=lambda other: (
                len(wanted.intersection(other)) ** 2 / len(other),
                other[0] == features[0],
                self._memory[other].total(),
            ),
        )

    def propose(
        self, acts: Sequence[Act], decoding: Decoding, rng: np.random.Generator
    ) -> list[list[Candidate]]:
        nearest = {features: self.nearest(features) for features in {a.features for a in acts}}
        found = []
        for act in acts:
            stored = nearest[act.features]
            differences = {*stored} ^ {*act.features}
            faults = sum(slot_token(each) not in self._constants for each in differences)
            templates = in_order(self._memory[stored], rng if self._at_random else None)
            ranked = enumerate(templates[: decoding.candidates])
            found.append([Candidate(x, n / decoding.candidates, None, faults) for n, x in ranked])
        return found


class ClassLM:
    """Oh and Rudnicky's (2000) generator, with a Witten-Bell n-gram model for each act class."""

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
        """Return the act's classes, from the one that holds all sentences to the finest."""
        names = tuple(each for each in features if each.endswith("()"))
        levels = names, (*names, *(each for each in features if "=" in each)), features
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
