"""The shapes of a run's stored parts, and the checks that those parts belong together."""

from collections.abc import Collection
from itertools import product
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from jointnlg.core.storage import CONFIG, Json
from jointnlg.core.validation import Count, Number, Shape, expect
from jointnlg.corpora.annotation import FEATURES
from jointnlg.corpora.records import REACTIONS
from jointnlg.language.extending import Words
from jointnlg.language.grammar import Grammar
from jointnlg.realisers.bn import BNSettings
from jointnlg.realisers.compiled import GIVEN, NEED
from jointnlg.realisers.fitting import RealiserSettings
from jointnlg.realisers.protocol import NEEDS


def _sums_to_one(row: Any) -> Any:
    total = sum(row.values() if isinstance(row, dict) else row)
    expect(not row or abs(total - 1) < 1e-4, f"probabilities cannot add up to {total}")
    return row


_Chance = Annotated[Number, Field(ge=0)]
_Row = Annotated[list[_Chance], AfterValidator(_sums_to_one)]
_NamedRow = Annotated[dict[str, _Chance], AfterValidator(_sums_to_one)]
_Share = Annotated[float, Field(ge=0, le=1.0001)]
_Whole = Annotated[int, Field(ge=0, lt=2**63)]
_Reward = Annotated[float, Field(allow_inf_nan=False)]


class History(Shape):
    """The fields of an ``Outcome`` for each episode, which may be given as text."""

    rows: list[
        tuple[_Reward, Annotated[_Whole, Field(le=1)], _Whole, _Share, _Whole, _Whole, _Whole]
    ]


class Space(Shape):
    """The grammar that a run was trained with."""

    variants: dict[str, dict[str, list[str]]]  # by type and constituent
    words: Words


class _Table(Shape):
    parents: list[str]
    variants: list[str]
    rows: dict[str, _Row]


class _Type(Shape):
    need: _NamedRow
    constituents: dict[str, _Table]


class _Compiled(Shape):
    types: dict[str, _Type]


class _Neural(Shape):
    needs: dict[str, dict[str, Annotated[Number, Field(ge=1)]]]


class _Automaton(Shape):
    states: list[dict[str, tuple[_Chance, Count]]]


class _Scored(Shape):
    types: dict[str, list[_Automaton]]


class _Follower(Shape):
    prior: _NamedRow
    table: dict[str, _NamedRow]


def _expect_same(what: str, found: Collection[str], wanted: Collection[str]) -> None:
    odd = min({*found} ^ {*wanted}, default=None)
    expect(odd is None, f"the {what} {odd!r} is missing or unknown, going by the run's space")


def check_realiser(body: Json, settings: RealiserSettings, grammar: Grammar) -> None:
    """Check that a stored realiser is of the settings' kind, and covers the grammar."""
    if settings.kind == "custom":
        _expect_same("key", body, ())
    elif settings.kind == "lm":
        _expect_same("type", _Scored.model_validate(body).types, grammar.types)
    elif settings.kind == "sclstm":
        needs = _Neural.model_validate(body).needs
        _expect_same("type", needs, grammar.types)
        for weights in needs.values():
            _expect_same("need", weights, NEEDS)
    else:
        _check_tables(_Compiled.model_validate(body), settings, grammar)


def _check_tables(stored: _Compiled, settings: RealiserSettings, grammar: Grammar) -> None:
    """The tables must be complete, and have the parents that this kind of realiser gives them."""
    _expect_same("type", stored.types, grammar.types)
    for name, kind in grammar.types.items():
        prior, tables = stored.types[name].need, stored.types[name].constituents
        values = grammar.variants[name]
        chain = {part: list(values)[:n][-1:] for n, part in enumerate(values)}
        graph = settings.graph(kind) if isinstance(settings, BNSettings) else chain
        parents = [(part, table.parents) for part, table in tables.items()]
        expect(
            parents == [*graph.items()], f"it is not the {settings.kind} that {CONFIG} describes"
        )
        if prior or any(NEED in each for each in graph.values()):
            _expect_same("need", prior, NEEDS)
        values |= {NEED: list(NEEDS), GIVEN: ["no", "yes"]}
        for part, table in tables.items():
            keys = product(*(values[parent] for parent in graph[part]))
            _expect_same("row", table.rows, list(map("|".join, keys)))
            _expect_same("variant", table.variants, values[part])
            lengths = {len(row) for row in table.rows.values()}
            expect(lengths == {len(table.variants)}, f"a row of the {part} is incomplete")


def check_follower(body: Json, grammar: Grammar) -> None:
    stored, keys = _Follower.model_validate(body), product(grammar.types, *FEATURES.values())
    _expect_same("row", stored.table, list(map("|".join, keys)))
    for row in (stored.prior, *stored.table.values()):
        _expect_same("reaction", row, REACTIONS)
