"""Wraps a user's own realiser or scorer of strings, and checks that it keeps the protocol."""

import math
import random
from collections.abc import Iterator, Mapping
from copy import deepcopy
from itertools import islice
from numbers import Real
from typing import Any, Protocol

from pydantic import Field

from jointnlg.core.errors import SettingsError
from jointnlg.core.plugins import Plugin
from jointnlg.core.storage import Stored
from jointnlg.language.grammar import ABSENT, Grammar, InstructionType, Wording, builtin_grammar
from jointnlg.language.speaking import example
from jointnlg.realisers.lookup import keep
from jointnlg.realisers.protocol import NEEDS, Context, Realiser
from jointnlg.realisers.sample import Labels, Sample, by_need, with_assumed

_LEAST = 1e-9  # a variant's odds against the likeliest, at the least


class Scorer(Protocol):
    def score(self, text: str, context: Context) -> float:
        """Return the log probability of an instruction's text, give or take a constant."""


class CustomSettings(Plugin):
    endings: int = Field(4, ge=1, description="of each variant, that a scorer is asked about")

    def fit(
        self, sample: Sample, grammar: Grammar, labels: Labels | None = None
    ) -> "CustomRealiser":
        made = self.make()
        if hasattr(made, "fit"):
            made = deepcopy(made) if self.ready_made else made  # the user's own stays unfitted
            made.fit(
                [
                    (example(wording), Context(need), count)
                    for name, weights in with_assumed(sample, grammar, 1.0).items()
                    for (wording, need), count in by_need(
                        grammar.types[name], weights, labels
                    ).items()
                ]
            )
        realiser = CustomRealiser(made, grammar, self.endings)
        check_contract(realiser, grammar, wordings=1)
        return realiser


class CustomRealiser:
    parameters = 0  # that are stored

    def __init__(self, made: Any, grammar: Grammar, endings: int) -> None:
        if not isinstance(made, Realiser) and not hasattr(made, "score"):
            raise SettingsError(
                f"{type(made).__name__} is no realiser. Give it score(text, context), or both "
                "probability(kind, wording, context) and next_distribution(kind, prefix, context)."
            )
        inner = made if isinstance(made, Realiser) else ScoredRealiser(made, grammar, endings)
        self.grammar, self.probability = grammar, inner.probability
        self.next_distribution = inner.next_distribution

    def stored(self) -> Stored:
        return Stored({})


class ScoredRealiser:
    """A variant's weight is the sum of the scores of its first few grammatical endings.

    With enough endings, a wording's probability is its score over the sum of all its type's.
    """

    def __init__(self, scorer: Scorer, grammar: Grammar, endings: int) -> None:
        self._scorer, self._grammar, self._endings = scorer, grammar, endings
        self._scores: dict[object, float] = {}
        self._rows: dict[object, dict[str, float]] = {}

    def probability(self, kind: str, wording: Wording, context: Context) -> float:
        rows = (self.next_distribution(kind, wording[:n], context) for n in range(len(wording)))
        return math.prod(row[name] for row, name in zip(rows, wording, strict=True))

    def next_distribution(
        self, kind: str, prefix: Wording, context: Context
    ) -> Mapping[str, float]:
        if row := self._rows.get((kind, prefix, context)):
            return row
        found = self._grammar.types[kind]
        scores: dict[str, list[float]] = {n: [] for n in found.constituents[len(prefix)].variants}
        for variant in found.allowed(len(prefix), found.tags(prefix), None):
            wordings = islice(_tersest_first(found, (*prefix, variant.name)), self._endings)
            scores[variant.name] = [self._score(example(each), context) for each in wordings]
        best = max((s for each in scores.values() for s in each if s > -math.inf), default=0.0)
        odds = {n: _LEAST + sum(math.exp(s - best) for s in each) for n, each in scores.items()}
        total = sum(odds.values())
        return keep(self._rows, (kind, prefix, context), {n: x / total for n, x in odds.items()})

    def _score(self, text: str, context: Context) -> float:
        if (text, context) in self._scores:
            return self._scores[text, context]
        score = self._scorer.score(text, context)
        if not isinstance(score, Real) or not float(score) < math.inf:
            raise SettingsError(
                f"the realiser scored {text!r} as {score!r}. Return a log probability, as a float."
            )
        return keep(self._scores, (text, context), float(score))


def _tersest_first(kind: InstructionType, prefix: Wording) -> Iterator[Wording]:
    """Yield the grammatical wordings with this prefix, trying each omission first."""
    if len(prefix) == len(kind.constituents):
        yield prefix
        return
    variants = kind.allowed(len(prefix), kind.tags(prefix), None)
    for variant in sorted(variants, key=lambda variant: variant.name != ABSENT):
        yield from _tersest_first(kind, (*prefix, variant.name))


def check_realiser(realiser: object) -> None:
    """Try a realiser of your own on wordings of every type, and raise at the first fault.

    Args:
        realiser: An object with ``score(text, context)``, or with both methods of ``Realiser``.
    """
    grammar = builtin_grammar()
    if hasattr(realiser, "score"):
        wording, context = next(grammar.types["straight"].wordings()), Context("low")
        scores = [realiser.score(example(wording), context) for _ in range(2)]
        if scores[0] != scores[1] and scores[0] == scores[0]:
            raise SettingsError(f"the realiser gave {example(wording)!r} two scores: {scores}.")
    check_contract(CustomRealiser(realiser, grammar, endings=2), grammar)


def check_contract(realiser: Realiser, grammar: Grammar, wordings: int = 20) -> None:
    """Try random wordings of every type in every context, and raise at the first breach."""
    rng = random.Random(0)
    for kind in grammar.types.values():
        for need in (*NEEDS, None):
            for _ in range(wordings):
                wording = tuple(rng.choice(list(part.variants)) for part in kind.constituents)
                if breach := _breach(realiser, kind, wording, Context(need)):
                    raise SettingsError(
                        f"the realiser breaks its contract for the {kind.name} instruction "
                        f"{wording} with the need {need}: {breach}."
                    )


def _breach(
    realiser: Realiser, kind: InstructionType, wording: Wording, context: Context
) -> str | None:
    chained = 1.0
    for position, part in enumerate(kind.constituents):
        row = dict(realiser.next_distribution(kind.name, wording[:position], context))
        if row.keys() != part.variants.keys():
            return f"next_distribution must give each variant of the {part.name}, and no other"
        if not all(value > 0 for value in row.values()):
            return f"every variant of the {part.name} needs a probability above 0"
        if not math.isclose(sum(row.values()), 1, rel_tol=1e-6):
            return f"the probabilities of the {part.name} sum to {sum(row.values())}, not to 1"
        if row != realiser.next_distribution(kind.name, wording[:position], context):
            return "next_distribution gave two answers to the same question"
        chained *= row[wording[position]]
    whole = realiser.probability(kind.name, wording, context)
    if not math.isclose(whole, chained, rel_tol=1e-6):
        return f"probability gives {whole}, but the constituents multiply to {chained}"
    return None
