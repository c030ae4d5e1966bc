"""The baselines without a network: look-up, kNN, handcrafted sentences and class n-grams."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from jointnlg.acts.alignment import reusable, unworded, worded
from jointnlg.acts.corpus import PARTS, ActCorpus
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


def handcrafted_sentences(corpus: ActCorpus) -> Memory:
    """Take each act's first handcrafted sentence. Nothing is learnt, so any split may give it."""
    memory: Memory = {}
    for row in (row for part in reversed(PARTS) for row in corpus.parts[part]):
        if row.handcrafted:
            act, template = corpus.align(row.act, row.handcrafted)
            if corpus.lists_its_slots:
                act = row.act
            else:
                act, template = reusable(corpus.tokeniser, act, row.handcrafted, template, ())
            memory.setdefault(act.features, Counter([template]))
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
    """Repeats the templates that are stored for an act, by frequency or at random.

    A template that has its own words for a value serves only that value. An act that has no
    templates gets those of the nearest act by cosine, marked with the features that differ.
    """

    def __init__(self, memory: Memory, inventory: Inventory, at_random: bool) -> None:
        self._memory, self._inventory, self._at_random = memory, inventory, at_random
        self._by_slots: dict[frozenset[str], list[Features]] = defaultdict(list)
        for features in memory:
            self._by_slots[_slots(features)].append(features)
        self._nearest = lru_cache(maxsize=None)(self._by_cosine)

    def _by_cosine(self, features: Features) -> Features:
        """Return the nearest stored act. Ties go to the same name, then to the most sentences."""
        wanted = set(features)
        return max(
            self._memory,
            key=lambda other: (
                len(wanted.intersection(other)) ** 2 / len(other),
                other[0] == features[0],
                self._memory[other].total(),
            ),
        )

    def _meaning(self, features: Features) -> set[str]:
        """Leave out hints, the lengths of lists, and slots that never vary."""
        return {
            each
            for each in features
            if not _is_hint(each) and slot_token(each) not in self._inventory.constants
            if not ("#" in each and each.partition("#")[0] in self._inventory.lexicon.lists)
        }

    def _matches(self, planned: Act) -> Iterator[tuple[Features, Act, int]]:
        """Yield stored acts, each with the act as it would fill them, and what they differ in."""
        plain, wanted = unworded(planned), {*planned.features}
        alike = self._by_slots.get(_slots(planned.features), [])
        pairs = [(x, worded(plain, x)) for x in sorted(alike, key=lambda x: len(wanted ^ {*x}))]
        same = [(x, act) for x, act in pairs if self._meaning(x) == self._meaning(act.features)]
        for stored, act in same or [(self._nearest(planned.features), planned)]:
            yield stored, act, len(self._meaning(stored) ^ self._meaning(act.features))

    def propose(
        self, acts: Sequence[Act], decoding: Decoding, rng: np.random.Generator
    ) -> list[list[Candidate]]:
        found, lists = [], self._inventory.lexicon.lists
        for planned in acts:
            some: list[Candidate] = []
            for stored, act, omits in self._matches(planned):
                for template in in_order(self._memory[stored], rng if self._at_random else None):
                    for key in sorted(lists.keys() & act.values.keys()):
                        items = len(act.values[key])
                        template = lists[key].resized(template, slot_token(key), items)
                    some.append(Candidate(template, len(some) / decoding.candidates, act, omits))
            found.append(some[: decoding.candidates])
        return found


def _is_hint(feature: str) -> bool:
    return "~" in feature.partition("=")[0]


def _slots(features: Features) -> frozenset[str]:
    """Return an abstracted act's names and the keys of its slots."""
    return frozenset(re.split("[=#]", x)[0] for x in features if not _is_hint(x))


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
