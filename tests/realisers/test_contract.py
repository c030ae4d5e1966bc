"""One suite for every realiser."""

import math
from copy import deepcopy
from dataclasses import replace
from itertools import product

import pytest
from likelihoods import log_likelihood

from jointnlg.core.errors import SettingsError
from jointnlg.corpora.tables import builtin_tables
from jointnlg.realisers.custom import check_contract
from jointnlg.realisers.fitting import fit_realiser, realiser_settings
from jointnlg.realisers.lookup import Lookup
from jointnlg.realisers.protocol import Context
from jointnlg.realisers.sample import observed

KINDS = [
    "bn",
    "hmm",
    "sclstm",
    {"kind": "bn", "structure": {"direction": {"extent": ["verb", "angle"]}}},
]


@pytest.fixture(params=KINDS, ids=str)
def settings(request):
    return realiser_settings(request.param)


@pytest.fixture
def realiser(settings, grammar):
    return fit_realiser(settings, builtin_tables("r2r"), grammar)


def test_it_keeps_the_contract(realiser, grammar):
    check_contract(realiser, grammar)


@pytest.mark.parametrize("need", ["low", "high", None])
def test_all_wordings_sum_to_one(realiser, grammar, need):
    for name in ("straight", "orientation"):
        wordings = product(*(part.variants for part in grammar.types[name].constituents))
        total = sum(realiser.probability(name, wording, Context(need)) for wording in wordings)
        assert total == pytest.approx(1)


def test_unseen_words_and_contexts_get_a_small_probability(realiser):
    unseen = ("move", "another {angle}", "towards the {side}", "by {angle}", "at the {thing}")
    for wording in (unseen, ("pirouette", "none", "{side}", "none", "none")):
        for need in ("low", "high", "dire"):
            assert 0 < realiser.probability("direction", wording, Context(need)) < 1e-4


def test_it_beats_a_uniform_model_on_unseen_speakers(realiser, grammar):
    tables = builtin_tables("r2r")
    sample = observed(tables.pooled(tables.held_out), grammar)
    for name in ("straight", "orientation"):
        uniform = math.log2(len(list(grammar.types[name].wordings())))
        assert log_likelihood(realiser, {name: sample[name]}) > 2 - uniform


def test_held_out_speakers_do_not_touch_the_fit(realiser, settings, grammar):
    tables = builtin_tables("r2r")
    without = replace(tables, speakers={name: tables.speakers[name] for name in tables.fitting})
    assert fit_realiser(settings, without, grammar).stored() == realiser.stored()


def test_it_is_the_same_after_storing_and_copying(realiser, settings, grammar):
    wording = next(iter(grammar.types["path"].wordings()))
    for copy in (settings.restore(realiser.stored(), grammar), deepcopy(realiser)):
        for context in (Context("high"), Context()):
            expected = realiser.probability("path", wording, context)
            assert copy.probability("path", wording, context) == expected


@pytest.mark.parametrize("detail", [None, "extent", "none"])
def test_the_likeliest_true_wording_is_found(realiser, grammar, detail):
    kind, facts = (
        grammar.types["straight"],
        frozenset({"can_go_on", "has_one_end", "distance", "compass"}),
    )
    true = [
        w
        for w in kind.wordings(facts)
        if detail is None or kind.is_detailed(w) == (detail == "extent")
    ]
    best = max(true, key=lambda wording: realiser.probability("straight", wording, Context("low")))
    assert Lookup(realiser).likeliest(kind, (), "low", facts, detail) == best


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda row: {name: 2 * p for name, p in row.items()}, "sum to"),
        (lambda row: dict.fromkeys(row, 0.0), "above 0"),
        (lambda row: dict(list(row.items())[1:]), "each variant"),
        (lambda row: dict.fromkeys(row, 1 / len(row)), "multiply to"),
    ],
)
def test_the_check_catches_a_breach(env, grammar, spoil, message):
    sound = env.simulation.lookup.realiser

    class Broken:
        probability = sound.probability

        def next_distribution(self, *question):
            return spoil(sound.next_distribution(*question))

    with pytest.raises(SettingsError, match=message):
        check_contract(Broken(), grammar)
