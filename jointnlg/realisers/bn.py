"""The Bayesian network of the 2012 paper's section 3 and Figure 2, fitted with pgmpy."""

import math
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any, Literal

import numpy as np
from pydantic import Field

from jointnlg.core.errors import SettingsError
from jointnlg.core.settings import suggest
from jointnlg.core.storage import Json
from jointnlg.language.grammar import DETAILS, Grammar, InstructionType, Wording
from jointnlg.realisers.compiled import GIVEN, NEED, CompiledRealiser, CompiledSettings, quiet
from jointnlg.realisers.protocol import NEEDS
from jointnlg.realisers.sample import Array, Labels, Sample, Weights, by_need, unigram, with_assumed

PREVIOUS = "previous"
MAX_ROWS = 20_000  # in one constituent's table
_NO_YES = ("no", "yes")


class BNSettings(CompiledSettings):
    kind: Literal["bn"] = "bn"
    smoothing: float = Field(10.0, gt=0, description="pseudo-counts in each row of a table")
    parents: tuple[Literal["previous", "need", "given"], ...] = Field(
        ("previous", "need", "given"), description="of every constituent not under `structure`"
    )
    structure: dict[str, dict[str, tuple[str, ...]]] = Field(
        {}, description="by type and constituent: parents, which may be earlier constituents"
    )
    assumed_wording: float = Field(1.0, ge=0, description="scales what the corpus lacks")

    def fit(
        self, sample: Sample, grammar: Grammar, labels: Labels | None = None
    ) -> CompiledRealiser:
        if unknown := self.structure.keys() - grammar.types.keys():
            name = min(unknown)
            raise SettingsError(f"structure: unknown type {name!r}. {suggest(name, grammar.types)}")
        graphs = {name: self.graph(kind) for name, kind in grammar.types.items()}
        sample = with_assumed(sample, grammar, self.assumed_wording)
        types = {
            name: Network(kind, graphs[name], sample[name], self.smoothing, labels).compile()
            for name, kind in grammar.types.items()
        }
        return CompiledRealiser(grammar, types)

    def graph(self, kind: InstructionType) -> dict[str, list[str]]:
        """Return the parents of each constituent."""
        names = [part.name for part in kind.constituents]
        sizes = {part.name: len(part.variants) for part in kind.constituents}
        own = self.structure.get(kind.name, {})
        if unknown := own.keys() - set(names):
            name = min(unknown)
            raise SettingsError(
                f"structure.{kind.name}: unknown constituent {name!r}. {suggest(name, names)}"
            )
        graph = {}
        for position, name in enumerate(names):
            place, wanted = f"structure.{kind.name}.{name}", set(own.get(name, self.parents))
            possible = [*names[:position], NEED, GIVEN]
            if unknown := wanted - {PREVIOUS, *possible}:
                raise SettingsError(
                    f"{place}: {min(unknown)!r} cannot be a parent. "
                    f"Choose from: {', '.join([PREVIOUS, *possible])}."
                )
            if position and PREVIOUS in wanted:
                wanted.add(names[position - 1])
            graph[name] = [p for p in possible if p in wanted and (position or p != GIVEN)]
            if math.prod(sizes.get(parent, 2) for parent in graph[name]) > MAX_ROWS:
                raise SettingsError(f"{place}: more than {MAX_ROWS} rows. Give it fewer parents.")
        return graph


class Network:
    """The network of one instruction type.

    Besides the need and the constituents, it has a node before each constituent but the first
    that says whether the detail has been given yet.
    """

    def __init__(
        self,
        kind: InstructionType,
        graph: Mapping[str, Sequence[str]],
        weights: Weights,
        smoothing: float,
        labels: Labels | None = None,
    ) -> None:
        import pandas as pd
        from pgmpy.models import DiscreteBayesianNetwork
        from pgmpy.parameter_estimator import DiscreteBayesianEstimator

        self.kind, self.graph = kind, graph
        self.states: dict[str, list[str]] = {NEED: list(NEEDS)}
        self.model = DiscreteBayesianNetwork()
        self.model.add_node(NEED)
        for position, part in enumerate(kind.constituents):
            self.states[part.name] = list(part.variants)
            self.model.add_node(part.name)
            self.model.add_edges_from((node, part.name) for node in self._parents(position))
            if position:
                self.states[_given(position)] = list(_NO_YES)
                self.model.add_edges_from((n, _given(position)) for n in self._sources(position))
        counts = by_need(kind, weights, labels)
        cases = [(self.case(wording) | {NEED: need}, n) for (wording, need), n in counts.items()]
        priors = {
            node: np.full((len(states), len(self._combinations(node))), smoothing / len(states))
            for node, states in self.states.items()
        }
        for position, part in enumerate(kind.constituents):
            priors[part.name] = smoothing * self._backoff(position, cases, weights, smoothing)
        estimator = DiscreteBayesianEstimator(
            state_names=self.states, prior_type="dirichlet", pseudo_counts=priors
        )
        with quiet("pgmpy"):
            self.model.fit(
                pd.DataFrame([case for case, _ in cases]),
                estimator=estimator,
                sample_weight=np.array([*counts.values()]),
            )
            self.model.add_cpds(*map(self._definition, range(1, len(kind.constituents))))

    def case(self, wording: Wording) -> dict[str, str]:
        """Return the value of every node but the need."""
        values = {
            part.name: name for part, name in zip(self.kind.constituents, wording, strict=True)
        }
        for position in range(1, len(wording)):
            values[_given(position)] = _NO_YES[self.kind.is_detailed(wording[:position])]
        return values

    def _parents(self, position: int) -> list[str]:
        parents = self.graph[self.kind.constituents[position].name]
        return [_given(position) if parent == GIVEN else parent for parent in parents]

    def _sources(self, position: int) -> list[str]:
        before = self.kind.constituents[position - 1].name
        return [before, _given(position - 1)] if position > 1 else [before]

    def _combinations(self, node: str) -> list[dict[str, str]]:
        """Return the parents' values in each column of the node's table, in pgmpy's order."""
        parents = sorted(self.model.get_parents(node))
        values = product(*(self.states[parent] for parent in parents))
        return [dict(zip(parents, each, strict=True)) for each in values]

    def _backoff(
        self,
        position: int,
        cases: Sequence[tuple[Mapping[str, str], float]],
        weights: Weights,
        smoothing: float,
    ) -> Array:
        """Return the table's prior: the counts pooled over needs, smoothed with the unigram."""
        node = self.kind.constituents[position].name
        columns, common = self._combinations(node), unigram(self.kind, position, weights)
        others = [parent for parent in self._parents(position) if parent != NEED]
        pooled = {tuple(column[p] for p in others): smoothing * common for column in columns}
        if NEED in self._parents(position):
            for case, weight in cases:
                pooled[tuple(case[p] for p in others)][self.states[node].index(case[node])] += (
                    weight
                )
        table = np.array([pooled[tuple(column[p] for p in others)] for column in columns]).T
        return np.asarray(table / table.sum(axis=0))

    def _definition(self, position: int) -> Any:
        """Build the table of a "given" node, which follows from its parents and is not fitted."""
        from pgmpy.factors.discrete import TabularCPD

        node, before = _given(position), self.kind.constituents[position - 1]
        parents = sorted(self._sources(position))
        yes = [
            column.get(_given(position - 1)) == "yes"
            or not DETAILS.isdisjoint(before.variants[column[before.name]].gives)
            for column in self._combinations(node)
        ]
        return TabularCPD(
            node,
            2,
            [[float(not each) for each in yes], [float(each) for each in yes]],
            evidence=parents,
            evidence_card=[len(self.states[parent]) for parent in parents],
            state_names={name: self.states[name] for name in (node, *parents)},
        )

    def compile(self) -> Json:
        tables = {}
        for position, part in enumerate(self.kind.constituents):
            cpd, parents = self.model.get_cpds(part.name), self._parents(position)
            values = cpd.values.transpose([cpd.variables.index(n) for n in (*parents, part.name)])
            keys = map("|".join, product(*(self.states[parent] for parent in parents)))
            rows = values.reshape(-1, len(part.variants)).tolist()
            tables[part.name] = {
                "parents": list(self.graph[part.name]),
                "variants": list(part.variants),
                "rows": dict(zip(keys, rows, strict=True)),
            }
        prior = dict(zip(NEEDS, self.model.get_cpds(NEED).values.tolist(), strict=True))
        return {NEED: prior if self.model.out_degree(NEED) else {}, "constituents": tables}


def _given(position: int) -> str:
    return f"{GIVEN} {position}"
