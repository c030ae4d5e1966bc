"""A fitted model as plain tables: fast to ask, and stored as JSON."""

import math
from collections.abc import Mapping

from jointnlg.language.space import DETAILS, Space, Wording
from jointnlg.realisers.protocol import Context, Stored
from jointnlg.settings import Settings
from jointnlg.storage import Json

NEED, GIVEN = "need", "given"  # the parents that are not constituents
UNKNOWN_WORD = 1e-9  # the probability of a variant that is outside the generation space


class CompiledRealiser:
    """A conditional table for each constituent.

    ``types`` maps a type to its ``need`` (the prior over needs; empty if nothing depends on it)
    and its ``constituents``. Each of these has ``parents``, ``variants`` and ``rows``, whose keys
    are the parents' values joined by "|".
    """

    def __init__(self, space: Space, types: Json) -> None:
        self.space = space
        self.types = types
        self._rows = {
            kind: [
                {
                    key: dict(zip(table["variants"], map(float, row), strict=True))
                    for key, row in table["rows"].items()
                }
                for table in types[kind]["constituents"].values()
            ]
            for kind in space.types
        }

    @property
    def parameters(self) -> int:
        """How many free probabilities the tables hold."""
        tables = (table for kind in self._rows.values() for table in kind)
        return sum(len(row) - 1 for table in tables for row in table.values())

    def stored(self) -> Stored:
        return Stored({"types": self.types})

    def probability(self, kind: str, wording: Wording, context: Context) -> float:
        return sum(self._weights(kind, wording, context).values())

    def next_distribution(
        self, kind: str, prefix: Wording, context: Context
    ) -> Mapping[str, float]:
        weights = self._weights(kind, prefix, context)
        total = sum(weights.values())
        rows = [(weight / total, self._row(kind, prefix, need)) for need, weight in weights.items()]
        return {name: sum(share * row[name] for share, row in rows) for name in rows[0][1]}

    def _weights(self, kind: str, prefix: Wording, context: Context) -> dict[str, float]:
        """The prefix's probability under the given need, or jointly with each if it is unknown."""
        needs: Mapping[str, float] = self.types[kind][NEED] or {"": 1.0}
        if context.need in needs:
            needs = {str(context.need): 1.0}
        return {
            need: prior
            * math.prod(
                self._row(kind, prefix[:position], need).get(name, UNKNOWN_WORD)
                for position, name in enumerate(prefix)
            )
            for need, prior in needs.items()
        }

    def _row(self, kind: str, prefix: Wording, need: str) -> Mapping[str, float]:
        parts = self.space.types[kind].constituents
        said = list(zip(parts, prefix, strict=False))
        given = any(
            name in part.variants and part.variants[name].gives & DETAILS for part, name in said
        )
        values = {part.name: name for part, name in said}
        values |= {NEED: need, GIVEN: "yes" if given else "no"}
        parents = self.types[kind]["constituents"][parts[len(prefix)].name]["parents"]
        rows = self._rows[kind][len(prefix)]
        row = rows.get("|".join(values[parent] for parent in parents))
        if row is None:  # after an unknown word
            names = next(iter(rows.values()))
            row = {name: sum(each[name] for each in rows.values()) / len(rows) for name in names}
        return row


class CompiledSettings(Settings):
    def restore(self, stored: Stored, space: Space) -> CompiledRealiser:
        return CompiledRealiser(space, stored.body["types"])
