"""Checks of a run's stored parts. Each raises a ValueError for what no training could write."""

import math
from collections.abc import Collection
from itertools import product
from typing import Any

from jointnlg.agents.episodes import Outcome
from jointnlg.corpora.annotation import FEATURES
from jointnlg.language.grammar import Grammar
from jointnlg.realisers.bn import BNSettings
from jointnlg.realisers.compiled import GIVEN, NEED
from jointnlg.realisers.fitting import RealiserSettings
from jointnlg.realisers.protocol import NEEDS
from jointnlg.storage import Json


def require_numbers(what: str, *numbers: Any, low: float = 0, high: float = math.inf) -> None:
    for number in numbers:
        if not (math.isfinite(number) and low <= number <= high):
            raise ValueError(f"{what} cannot be {number}")


def require_counts(*counts: Any) -> None:
    for count in counts:
        if type(count) is not int or not 0 <= count < 2**63:
            raise ValueError(f"a count cannot be {count!r}")


def _require_distributions(*rows: Collection[float]) -> None:
    for row in rows:
        require_numbers("a probability", *row)
        require_numbers("a sum of probabilities", sum(row), low=0.9999, high=1.0001)


def _require_same(what: str, found: Collection[str], wanted: Collection[str]) -> None:
    if odd := sorted({*found} ^ {*wanted}):
        raise ValueError(f"the {what} {odd[0]!r} is missing or unknown, going by the run's space")


def check_corpus(corpus: Json) -> None:
    if not corpus["speakers"]:
        raise ValueError("it has no speakers")
    for speaker in (*corpus["speakers"].values(), corpus.get("borrowed", {})):
        require_counts(*(count for table in speaker.values() for count in table.values()))


def check_outcome(outcome: Outcome) -> None:
    require_numbers("a reward", outcome.reward, low=-math.inf)
    require_numbers("success or satisfaction", outcome.success, outcome.satisfaction, high=1.0001)
    require_counts(outcome.success, outcome.turns, *outcome[-3:])


def check_realiser(body: Json, settings: RealiserSettings, grammar: Grammar) -> None:
    """The tables must be complete, and have the parents that this kind of realiser gives them."""
    if settings.kind == "custom":
        return _require_same("key", body, ())
    if settings.kind not in ("bn", "hmm", "sclstm"):  # Any other is checked as it is restored.
        return None
    _require_same("type", body["needs" if settings.kind == "sclstm" else "types"], grammar.types)
    for name, kind in grammar.types.items():
        if settings.kind == "sclstm":
            require_numbers("a need's weight", *(body["needs"][name][n] for n in NEEDS), low=1)
            continue
        prior, tables = body["types"][name][NEED], body["types"][name]["constituents"]
        values = {part.name: list(part.variants) for part in kind.constituents}
        chain = {part: list(values)[:n][-1:] for n, part in enumerate(values)}
        graph = settings.graph(kind) if isinstance(settings, BNSettings) else chain
        if [(part, table["parents"]) for part, table in tables.items()] != list(graph.items()):
            raise ValueError(f"it is not the {settings.kind} of this run's settings and space")
        if prior or any(NEED in parents for parents in graph.values()):
            _require_same("need", prior, NEEDS)
            _require_distributions(prior.values())
        values |= {NEED: list(NEEDS), GIVEN: ["no", "yes"]}
        for part, table in tables.items():
            keys = product(*(values[parent] for parent in graph[part]))
            _require_same("row", table["rows"], list(map("|".join, keys)))
            _require_same("variant", table["variants"], values[part])
            _require_distributions(*table["rows"].values())
    return None


def check_follower(body: Json, grammar: Grammar) -> None:
    keys = product(grammar.types, *FEATURES.values())
    _require_same("row", body["table"], list(map("|".join, keys)))
    _require_distributions(*(row.values() for row in (body["prior"], *body["table"].values())))


def check_hierarchy(body: Json, episodes: int) -> None:
    rows = [row for subtask in body["subtasks"].values() for row in subtask["rows"]]
    if episodes and not rows:
        raise ValueError(f"it has no rows after {episodes} episodes")
    for row in rows:
        values, counts = zip(*row["actions"].values(), strict=True)
        require_numbers("a Q-value", row["mean"], *values, low=-math.inf)
        require_counts(*counts)
