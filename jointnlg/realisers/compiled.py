"""A fitted HMM or Bayesian network as plain tables, which are quick to read and to store."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from operator import contains, itemgetter

from jointnlg.core.settings import Settings
from jointnlg.core.storage import Json, Stored
from jointnlg.language.grammar import DETAILS, Grammar, Wording
from jointnlg.realisers.protocol import Context

NEED, GIVEN = "need", "given"  # the parents that are not constituents
_Getter = Callable[[Wording], object]
UNKNOWN_WORD = 1e-9  # the probability of a variant that is outside the generation space


def _table(constituents: Json, position: int) -> tuple[_Getter, dict[object, dict[str, float]]]:
    """Return a function that picks a row's key from (*prefix, need, given, ""), and the rows."""
    names = list(constituents)
    table, places = constituents[names[position]], [*names[:position], NEED, GIVEN]
    parents = itemgetter(*(places.index(parent) for parent in table["parents"]), -1)
    rows: dict[object, dict[str, float]] = {
        (*key.split("|"), "") if table["parents"] else "": dict(
            zip(table["variants"], map(float, row), strict=True)
        )
        for key, row in table["rows"].items()
    }
    return parents, rows


class NeedMixture(ABC):
    """A realiser that is conditioned on the information need, and sums it out if it is unknown."""

    _priors: Mapping[str, Mapping[str, float]]  # P(need) by type; empty if nothing depends on it

    @abstractmethod
    def _row(self, kind: str, prefix: Wording, need: str) -> Mapping[str, float]:
        """Return the distribution of the constituent that follows the prefix, given the need."""

    def probability(self, kind: str, wording: Wording, context: Context) -> float:
        if context.need in self._priors[kind] or not self._priors[kind]:
            return self._product(kind, wording, context.need or "")
        return sum(self._joint(kind, wording).values())

    def next_distribution(
        self, kind: str, prefix: Wording, context: Context
    ) -> Mapping[str, float]:
        if context.need in self._priors[kind] or not self._priors[kind]:
            return self._row(kind, prefix, context.need or "")
        joint = self._joint(kind, prefix)
        total = sum(joint.values())
        rows = [(weight / total, self._row(kind, prefix, need)) for need, weight in joint.items()]
        return {name: sum(share * row[name] for share, row in rows) for name in rows[0][1]}

    def _joint(self, kind: str, prefix: Wording) -> dict[str, float]:
        """Return the prefix's probability jointly with each need."""
        priors = self._priors[kind].items()
        return {need: prior * self._product(kind, prefix, need) for need, prior in priors}

    def _product(self, kind: str, prefix: Wording, need: str) -> float:
        product = 1.0
        for position, name in enumerate(prefix):
            product *= self._row(kind, prefix[:position], need).get(name, UNKNOWN_WORD)
        return product


class CompiledRealiser(NeedMixture):
    """A conditional table for each constituent.

    ``types`` maps a type to its ``need`` (the prior over needs; empty if nothing depends on it)
    and its ``constituents``. Each of these has ``parents``, ``variants`` and ``rows``, whose keys
    are the parents' values joined by "|".
    """

    def __init__(self, grammar: Grammar, types: Json) -> None:
        self.grammar = grammar
        self.types = types
        self._priors = {kind: types[kind][NEED] for kind in grammar.types}
        self._tables = {
            kind: [_table(stored, n) for n in range(len(stored))]
            for kind in grammar.types
            for stored in [types[kind]["constituents"]]
        }
        self._detailed = {
            name: [
                {each.name for each in part.variants.values() if each.gives & DETAILS}
                for part in kind.constituents
            ]
            for name, kind in grammar.types.items()
        }

    @property
    def parameters(self) -> int:
        """Count the free probabilities in the tables."""
        tables = (rows for kind in self._tables.values() for _, rows in kind)
        return sum(len(row) - 1 for rows in tables for row in rows.values())

    def stored(self) -> Stored:
        return Stored({"types": self.types})

    def _row(self, kind: str, prefix: Wording, need: str) -> Mapping[str, float]:
        parents, rows = self._tables[kind][len(prefix)]
        given = any(map(contains, self._detailed[kind], prefix))
        row = rows.get(parents((*prefix, need, "yes" if given else "no", "")))
        if row is None:  # after an unknown word
            names = next(iter(rows.values()))
            row = {name: sum(each[name] for each in rows.values()) / len(rows) for name in names}
        return row


class CompiledSettings(Settings):
    def restore(self, stored: Stored, grammar: Grammar) -> CompiledRealiser:
        return CompiledRealiser(grammar, stored.body["types"])


@contextmanager
def quiet(library: str) -> Iterator[None]:
    logger = logging.getLogger(library)
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        yield
    finally:
        logger.setLevel(level)
