"""Caches a realiser's answers, and searches it for the likeliest wording."""

import heapq
import math
from collections.abc import Mapping
from typing import Any, TypeVar

from jointnlg.language.grammar import InstructionType, Tags, Wording
from jointnlg.realisers.protocol import NEEDS, Context, Realiser

_KEPT = 20_000  # answers of each sort; beyond this the store begins again
_CONTEXTS = {need: Context(need) for need in NEEDS}
T = TypeVar("T")


def keep(store: dict[Any, T], key: object, answer: T) -> T:
    if len(store) >= _KEPT:
        store.clear()
    store[key] = answer
    return answer


class WithEvenTypes:
    """Extends a realiser with uniform distributions for the types that no corpus has."""

    def __init__(self, realiser: Realiser, even: Mapping[str, InstructionType]) -> None:
        self._realiser, self._even = realiser, even

    def probability(self, kind: str, wording: Wording, context: Context) -> float:
        if kind not in self._even:
            return self._realiser.probability(kind, wording, context)
        return 1 / math.prod(len(part.variants) for part in self._even[kind].constituents)

    def next_distribution(
        self, kind: str, prefix: Wording, context: Context
    ) -> Mapping[str, float]:
        if kind not in self._even:
            return self._realiser.next_distribution(kind, prefix, context)
        variants = self._even[kind].constituents[len(prefix)].variants
        return dict.fromkeys(variants, 1 / len(variants))


class Lookup:
    def __init__(self, realiser: Realiser) -> None:
        self.realiser = realiser
        self._priors: dict[object, tuple[float, ...]] = {}
        self._wholes: dict[object, float] = {}
        self._best: dict[object, Wording | None] = {}

    def prior(self, kind: str, prefix: Wording, need: str, choices: Wording) -> tuple[float, ...]:
        """Return the probability of each of the variants that are allowed after the prefix."""
        if found := self._priors.get(key := (kind, prefix, need, choices)):
            return found
        row = self.realiser.next_distribution(kind, prefix, _CONTEXTS[need])
        weights = [row[name] for name in choices]
        total = sum(weights)
        return keep(self._priors, key, tuple([weight / total for weight in weights]))

    def probability(self, kind: str, wording: Wording, need: str) -> float:
        key = (kind, wording, need)
        return self._wholes.get(key) or keep(
            self._wholes, key, self.realiser.probability(kind, wording, _CONTEXTS[need])
        )

    def likeliest(
        self, kind: InstructionType, prefix: Wording, need: str, facts: Tags, detail: str | None
    ) -> Wording | None:
        """Find the likeliest true wording that has the prefix, and the detail if one is named."""
        key = (kind.name, prefix, need, known := kind.known(facts), detail)
        if key in self._best:
            return self._best[key]
        frontier = [(-1.0, prefix)]
        while frontier:
            score, wording = heapq.heappop(frontier)
            position, tags = len(wording), kind.tags(wording)
            if position == len(kind.constituents):
                return keep(self._best, key, wording)
            row = self.realiser.next_distribution(kind.name, wording, _CONTEXTS[need])
            for name in kind.choices(position, tags, known, detail):
                heapq.heappush(frontier, (score * row[name], (*wording, name)))
        return keep(self._best, key, None)
