"""The hidden Markov model of the 2012 paper's section 3, fitted with hmmlearn.

States are phrases and observations are semantic symbols (the constituents' names). A phrase that
can realise two constituents is one state, which may emit either.
"""

import math
from itertools import pairwise
from typing import Literal

import numpy as np
from pydantic import Field

from jointnlg.core.storage import Json
from jointnlg.language.grammar import ABSENT, Grammar, InstructionType, Wording
from jointnlg.realisers.compiled import NEED, CompiledRealiser, CompiledSettings, quiet
from jointnlg.realisers.sample import Array, Labels, Sample, Weights, unigram, with_assumed

_END = "<end>"


class HMMSettings(CompiledSettings):
    kind: Literal["hmm"] = "hmm"
    smoothing: float = Field(10.0, gt=0, description="pseudo-counts in each row of transitions")
    iterations: int = Field(10, ge=0, le=1000, description="of Baum-Welch; 0 keeps the counts")
    prior_weight: float = Field(
        10.0, gt=0, description="of the annotated counts, against Baum-Welch's expected counts"
    )
    assumed_wording: float = Field(1.0, ge=0, description="scales what the corpus lacks")

    def fit(
        self, sample: Sample, grammar: Grammar, labels: Labels | None = None
    ) -> CompiledRealiser:
        sample = with_assumed(sample, grammar, self.assumed_wording)
        models = {name: PhraseHMM(kind, sample[name], self) for name, kind in grammar.types.items()}
        return CompiledRealiser(grammar, {name: model.compile() for name, model in models.items()})


class PhraseHMM:
    """The model of one instruction type."""

    def __init__(self, kind: InstructionType, weights: Weights, settings: HMMSettings) -> None:
        from hmmlearn.hmm import CategoricalHMM

        self.kind = kind
        index: dict[str, int] = {}
        # For each observation, the end included, the states that can emit it.
        self.states = [
            {
                name: index.setdefault(f"no {part.name}" if name == ABSENT else name, len(index))
                for name in part.variants
            }
            for part in kind.constituents
        ] + [{_END: len(index)}]
        self.symbols = np.arange(len(self.states)).reshape(-1, 1)
        start, transitions, emissions = self._count(weights, settings.smoothing, len(index) + 1)
        # Every instruction of a type has the same observations. So Baum-Welch on one of them, with
        # the counts divided by their number, is Baum-Welch on all. The counts stay as priors,
        # which ties each state to its phrase; to hmmlearn, a prior of 1 is none.
        size = max(sum(weights.values()), 1) / settings.prior_weight
        self.model = CategoricalHMM(
            n_components=len(start),
            n_features=len(self.states),
            startprob_prior=start / size + 1,
            transmat_prior=transitions / size + 1,
            emissionprob_prior=emissions / size + 1,
            init_params="",
            n_iter=settings.iterations,
            tol=-math.inf,
        )
        self.model.startprob_ = start / start.sum()
        self.model.transmat_ = transitions / transitions.sum(axis=1, keepdims=True)
        self.model.emissionprob_ = emissions / emissions.sum(axis=1, keepdims=True)
        if settings.iterations:
            # hmmlearn would warn of more parameters than observations: it overlooks the priors.
            with quiet("hmmlearn"):
                self.model.fit(self.symbols)

    def _count(self, weights: Weights, smoothing: float, size: int) -> tuple[Array, Array, Array]:
        start, transitions = np.zeros(size), np.zeros((size, size))
        emissions = np.zeros((size, len(self.states)))
        for wording, weight in weights.items():
            path = self.path(wording)
            start[path[0]] += weight
            np.add.at(transitions, (path[:-1], path[1:]), weight)
            emissions[path, self.symbols[:, 0]] += weight
        columns = [list(states.values()) for states in self.states]
        backoff = [smoothing * unigram(self.kind, n, weights) for n in range(len(columns) - 1)]
        backoff.append(np.array([smoothing]))
        start[columns[0]] += backoff[0]
        for position, (before, after) in enumerate(pairwise(columns), 1):
            transitions[np.ix_(before, after)] += backoff[position]
        for position, column in enumerate(columns):
            emissions[column, position] += backoff[position]
        transitions[-1, -1] = 1
        return start, transitions, emissions

    def path(self, wording: Wording) -> list[int]:
        return [states[name] for states, name in zip(self.states, (*wording, _END), strict=True)]

    def compile(self) -> Json:
        """Tabulate P(phrase | the phrase before, all the symbols) from the backward messages."""
        transitions, emissions = self.model.transmat_, self.model.emissionprob_
        parts = self.kind.constituents
        ahead = emissions[:, -1]  # P(the symbols from here on | state)
        tables: Json = {}
        for position in reversed(range(len(parts))):
            ahead = emissions[:, position] * (transitions @ ahead)
            columns = list(self.states[position].values())
            sources = {"": self.model.startprob_}
            if position:
                sources = {name: transitions[n] for name, n in self.states[position - 1].items()}
            rows = {name: (row * ahead)[columns] for name, row in sources.items()}
            tables[parts[position].name] = {
                "parents": [parts[position - 1].name] if position else [],
                "variants": list(parts[position].variants),
                "rows": {name: (row / row.sum()).tolist() for name, row in rows.items()},
            }
        return {NEED: {}, "constituents": dict(reversed(tables.items()))}
