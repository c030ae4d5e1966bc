"""Baselines that repeat stored sentences: the look-up, kNN and the handcrafted generator."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from jointnlg.acts.proposing import Candidate
from jointnlg.acts.readers import PARTS, ActCorpus
from jointnlg.acts.settings import Decoding
from jointnlg.acts.syntax import Act
from jointnlg.acts.templates import Tokens
from jointnlg.errors import CorpusError

Features = tuple[str, ...]
Memory = dict[Features, Counter[Tokens]]  # by abstracted act, how often each template was said


def training_sentences(corpus: ActCorpus) -> Memory:
    memory: Memory = defaultdict(Counter)
    for act, template in corpus.pairs("train"):
        memory[act.features][template] += 1
    return {features: _typical_first(counts) for features, counts in memory.items()}


def _typical_first(counts: Counter[Tokens]) -> Counter[Tokens]:
    """Most sentences occur once. Among equals, one whose pairs of words are common comes first."""
    pairs = {template: set(pairwise(("", *template, ""))) for template in counts}
    common = Counter(pair for template in counts.elements() for pair in pairs[template])
    merit = {each: sum(common[pair] for pair in pairs[each]) / (len(each) + 1) for each in counts}
    return Counter({each: counts[each] for each in sorted(counts, key=lambda each: -merit[each])})


def handcrafted_sentences(corpus: ActCorpus) -> Memory:
    """The first of each act. That generator learns nothing, so every split's may be used."""
    memory: Memory = {}
    for row in (row for part in reversed(PARTS) for row in corpus.parts[part]):
        if row.handcrafted and row.act.features not in memory:
            template = corpus.tokeniser.template(row.handcrafted, row.act)
            memory[row.act.features] = Counter([template])
    if not memory:
        raise CorpusError(f"{corpus.name} has no column 'handcrafted'. Choose another model.")
    return memory


def memory_to_json(memory: Memory) -> list[Any]:
    return [[features, list(counts.items())] for features, counts in memory.items()]


def memory_from_json(stored: Iterable[Any]) -> Memory:
    return {
        tuple(features): Counter({tuple(words): int(count) for words, count in counts})
        for features, counts in stored
    }


class Retriever:
    """Templates of the stored act that is nearest by cosine: the commonest, or any at random."""

    def __init__(self, memory: Memory, at_random: bool) -> None:
        self._memory, self._at_random = memory, at_random

    def nearest(self, features: Features) -> Features:
        """Among equals, one with the same name, and then the one with the most sentences."""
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
            counts = self._memory[nearest[act.features]]
            templates = [template for template, _ in counts.most_common()]
            if self._at_random:
                said = list(counts.elements())
                templates = list(dict.fromkeys(said[n] for n in rng.permutation(len(said))))
            ranked = enumerate(templates[: decoding.candidates])
            found.append([Candidate(each, rank / decoding.candidates) for rank, each in ranked])
        return found
