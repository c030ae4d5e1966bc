"""The compiled tables against the libraries, brute force and cases worked by hand."""

import math
from itertools import product

import numpy as np
import pytest
from likelihoods import log_likelihood
from pgmpy.inference import VariableElimination

from jointnlg.core.errors import SettingsError
from jointnlg.corpora.tables import builtin_tables
from jointnlg.language.grammar import Grammar, builtin_grammar
from jointnlg.realisers.bn import BNSettings, Network
from jointnlg.realisers.hmm import HMMSettings, PhraseHMM
from jointnlg.realisers.protocol import Context
from jointnlg.realisers.sample import observed

TINY = Grammar(
    {
        "nouns": {kind: [] for kind in builtin_grammar().nouns},
        "assumed": {},
        "remarks": {},
        "hunt": [],
        "types": {
            "t": {
                "verb": [{"say": ["go", "walk"]}],
                "extent": [{"say": ["none"]}, {"say": ["far"], "gives": "extent"}],
            }
        },
    }
)
COUNTS = {"t": {("go", "far"): 6, ("go", "none"): 2, ("walk", "none"): 2}}


@pytest.fixture(scope="module")
def sample(grammar):
    tables = builtin_tables("scout")
    return observed(tables.pooled(tables.fitting), grammar)


def forward(hmm):
    """Return the probability of the semantic symbols, by hmmlearn's forward algorithm."""
    return np.exp(hmm.model.score(hmm.symbols))


def path_probability(hmm, wording):
    model, path = hmm.model, hmm.path(wording)
    joint = model.startprob_[path[0]] * model.transmat_[path[:-1], path[1:]].prod()
    return joint * model.emissionprob_[path, hmm.symbols[:, 0]].prod() / forward(hmm)


def viterbi(hmm):
    path = hmm.model.decode(hmm.symbols, algorithm="viterbi")[1]
    return tuple(
        next(name for name, state in states.items() if state == chosen)
        for states, chosen in zip(hmm.states[:-1], path[:-1], strict=True)
    )


def every_wording(kind):
    return list(product(*(part.variants for part in kind.constituents)))


@pytest.mark.parametrize("settings", [HMMSettings(smoothing=1e-9), BNSettings(smoothing=1e-9)])
def test_without_smoothing_they_give_relative_frequencies(settings):
    realiser = settings.fit(COUNTS, TINY)
    for wording, count in COUNTS["t"].items():
        assert realiser.probability("t", wording, Context()) == pytest.approx(count / 10)


def test_the_network_gives_detail_where_need_is_high_and_the_hmm_ignores_need():
    bn, hmm = (kind(smoothing=1e-9).fit(COUNTS, TINY) for kind in (BNSettings, HMMSettings))
    assert bn.probability("t", ("go", "far"), Context("high")) == pytest.approx(1)
    assert bn.probability("t", ("go", "none"), Context("low")) == pytest.approx(0.5)
    assert hmm.probability("t", ("go", "far"), Context("low")) == pytest.approx(0.6)


def test_a_need_without_examples_backs_off_to_the_pooled_table():
    bare = {"t": {("go", "none"): 900, ("walk", "none"): 100}}
    row = BNSettings(smoothing=1).fit(bare, TINY).next_distribution("t", (), Context("high"))
    assert row["go"] == pytest.approx(0.9, abs=0.001)


def test_the_hmm_agrees_with_hmmlearn_and_brute_force(grammar, sample):
    kind, settings = grammar.types["orientation"], HMMSettings(assumed_wording=0)
    hmm, compiled = PhraseHMM(kind, sample["orientation"], settings), settings.fit(sample, grammar)
    start, moves, emits = hmm.model.startprob_, hmm.model.transmat_, hmm.model.emissionprob_
    joint = {}
    for wording in every_wording(kind):
        path = [states[name] for states, name in zip(hmm.states, (*wording, "<end>"), strict=True)]
        joint[wording] = start[path[0]] * emits[path[0], 0]
        for time in range(1, len(path)):
            joint[wording] *= moves[path[time - 1], path[time]] * emits[path[time], time]
    # The forward probability is one number for all wordings, so it cannot be P(words).
    assert sum(joint.values()) == pytest.approx(forward(hmm))
    assert forward(hmm) < 0.99
    for wording, probability in joint.items():
        assert path_probability(hmm, wording) == pytest.approx(probability / forward(hmm))
        assert compiled.probability("orientation", wording, Context()) == pytest.approx(
            path_probability(hmm, wording)
        )
    assert viterbi(hmm) == max(joint, key=joint.get)


def test_baum_welch_keeps_each_state_to_its_phrase(grammar, sample):
    kind = grammar.types["straight"]
    before, after = (
        PhraseHMM(kind, sample["straight"], HMMSettings(iterations=n)) for n in (0, 10)
    )
    assert forward(after) > forward(before)
    assert np.array_equal(after.model.emissionprob_ > 0, before.model.emissionprob_ > 0)
    assert viterbi(after) == viterbi(before)


def test_the_priors_keep_baum_welch_from_losing_held_out_likelihood(grammar, sample):
    tables = builtin_tables("scout")
    held_out = observed(tables.pooled(tables.held_out), grammar)
    counts, kept, dropped = (
        log_likelihood(settings.fit(sample, grammar), held_out)
        for settings in (HMMSettings(iterations=0), HMMSettings(), HMMSettings(prior_weight=0.01))
    )
    assert kept > counts - 0.1
    assert dropped < counts - 1


def test_the_network_agrees_with_pgmpy(grammar, sample):
    kind, settings = grammar.types["straight"], BNSettings(assumed_wording=0)
    network = Network(kind, settings.graph(kind), sample["straight"], settings.smoothing)
    assert network.model.check_model()
    compiled, inference = settings.fit(sample, grammar), VariableElimination(network.model)
    names = [part.name for part in kind.constituents]
    for wording in every_wording(kind)[::997]:
        for position, need in product(range(len(names)), ("low", "high", None)):
            evidence = dict(zip(names, wording[:position], strict=False)) | (
                {"need": need} if need else {}
            )
            answer = inference.query([names[position]], evidence, show_progress=False)
            ours = compiled.next_distribution("straight", wording[:position], Context(need))
            assert [ours[name] for name in answer.state_names[names[position]]] == pytest.approx(
                answer.values
            )


def test_the_networks_estimates_are_the_corpus_frequencies(grammar, sample):
    kind = grammar.types["straight"]
    realiser = BNSettings(smoothing=1e-9, assumed_wording=0).fit(sample, grammar)
    cases = {
        w: n
        for w, n in sample["straight"].items()
        if w[:2] == ("move", "none") and kind.is_detailed(w)
    }
    same = {w: n for w, n in sample["straight"].items() if w[1] == "none" and kind.is_detailed(w)}
    expected = sum(n for w, n in same.items() if w[2] == "forward") / sum(same.values())
    row = realiser.next_distribution("straight", next(iter(cases))[:2], Context("high"))
    assert math.isclose(row["forward"], expected, rel_tol=1e-6)


@pytest.mark.parametrize(
    ("structure", "message"),
    [
        ({"pth": {}}, "Did you mean 'path'"),
        ({"path": {"relatm": []}}, "Did you mean 'relatum'"),
        ({"path": {"verb": ["relatum"]}}, "cannot be a parent"),
        (
            {"path": {"modifier": ["verb", "direction", "preposition", "determiner", "relatum"]}},
            "fewer parents",
        ),
    ],
)
def test_a_wrong_structure_is_named(grammar, sample, structure, message):
    with pytest.raises(SettingsError, match=message):
        BNSettings(structure=structure).fit(sample, grammar)
