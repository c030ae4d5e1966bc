"""The network against the paper's equations, worked here one gate at a time."""

import itertools

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit, log_softmax

import jointnlg
from jointnlg.corpora.tables import builtin_tables
from jointnlg.realisers.fitting import fit_realiser, realiser_settings
from jointnlg.realisers.protocol import Context
from jointnlg.realisers.sclstm.learning import learn, sentence_costs
from jointnlg.realisers.sclstm.navigation import NeuralRealiser, SCLSTMSettings
from jointnlg.realisers.sclstm.network import Network
from jointnlg.realisers.sclstm.settings import Design, Example, NetworkSettings

EXAMPLES = [Example([1, 2, 3, 4], [0, 2]), Example([5], [1]), Example([4, 4, 2], [0, 1, 2])]


def small(design=None, **changes):
    values = NetworkSettings(hidden=5, embedding=4, **changes)
    return Network.random(values, design or Design(6, 3, 2), seed=1)


def by_hand(network, example, way):
    """The three terms of equation 13, and h and d after each step."""
    arrays, layers = network.arrays(), range(network.settings.layers)
    w = {name: each[way] if each.ndim == 3 else each for name, each in arrays.items()}
    tokens = [0, *(example.tokens[::-1] if way else example.tokens), 0]
    h, c = [np.zeros(5) for _ in layers], [np.zeros(5) for _ in layers]
    d, entropy, haste, steps = np.isin(range(3), example.features) * 1.0, 0, 0, []
    for token, following in itertools.pairwise(tokens):
        word = w["embedding"][token]
        phrases = sum(0.5 * h[n] @ w["W_hr"][5 * n : 5 * n + 5] for n in layers)
        before, d = d, expit(word @ w["W_wr"] + phrases) * d
        for n in layers:
            i, f, o, proposed = (
                word @ w[f"W_w{n}"][:, gate]
                + h[n] @ w[f"W_h{n}"][:, gate]
                + (h[n - 1] @ w[f"W_below{n}"][:, gate] if n else 0)
                for gate in np.arange(20).reshape(4, 5)
            )
            c[n] = expit(f) * c[n] + expit(i) * np.tanh(proposed) + np.tanh(d @ w[f"W_dc{n}"])
            h[n] = expit(o) * np.tanh(c[n])
        entropy -= log_softmax(np.concatenate(h) @ w["W_ho"])[following]
        haste += 1e-4 * 100 ** np.sqrt(((d - before) ** 2).sum())
        steps.append((np.concatenate(h), d))
    return (entropy, np.sqrt((d**2).sum()), haste), steps


@pytest.mark.parametrize("layers", [1, 2])
@pytest.mark.parametrize("way", [0, 1])
def test_each_step_and_each_term_of_the_cost_follow_the_equations(layers, way):
    network = small(layers=layers, biases=False)
    terms, steps = by_hand(network, EXAMPLES[0], way)
    batch = network.batch(EXAMPLES)
    for (h, d), state in zip(
        steps, network.run(batch.inputs, network.start(batch.acts)), strict=True
    ):
        assert torch.cat(state.h, -1)[way, 0].numpy() == pytest.approx(h, abs=1e-6)
        assert state.d[way, 0].numpy() == pytest.approx(d, abs=1e-6)
    assert network.costs(batch)[:, way, 0].numpy() == pytest.approx(terms, rel=1e-5)


@settings(max_examples=15)
@given(st.lists(st.lists(st.integers(1, 5), max_size=9), min_size=2, max_size=4))
def test_padding_changes_no_loss(sentences):
    network, examples = small(layers=2), [Example(each, [0, 2]) for each in sentences]
    alone = torch.cat([network.costs(network.batch([each])) for each in examples], -1)
    assert torch.allclose(network.costs(network.batch(examples)), alone, rtol=1e-5)


def test_the_directions_share_embeddings_and_keyword_weights_and_nothing_else():
    network, reached = small(), []
    for way in (0, 1):
        weights = [each.requires_grad_() for each in network.weights.values()]
        found = torch.autograd.grad(network.costs(network.batch(EXAMPLES))[:, way].sum(), weights)
        reached.append([each != 0 for each in found])
    both = [(one & other).any() for one, other in zip(*reached, strict=True)]
    assert [n for n, tied in zip(network.weights, both, strict=True) if tied] == [
        "W_wr",
        "embedding",
    ]


@pytest.mark.parametrize(
    ("gate", "expected"), [("heuristic", [3, 2, 2, 1, 1]), ("none", [3, 3, 3, 3, 3])]
)
@pytest.mark.parametrize("cell", ["rnn", "lstm"])
def test_a_heuristic_gate_turns_off_one_feature_for_each_slot_token(cell, gate, expected):
    network = small(Design(6, 3, 1, cell, gate, [(4, 1), (4, 2)]))
    batch = network.batch([Example([4, 2, 4, 4], [0, 1, 2])])
    states = network.run(batch.inputs, network.start(batch.acts))
    assert [state.d.sum().item() for state in states] == expected


def test_training_stops_early_and_keeps_the_weights_that_validated_best():
    network, other = small(batch=2, learning_rate=0.05, patience=2), [Example([3, 1], [0, 2])]
    epochs = list(learn(network, EXAMPLES, other, seed=0))
    best = min(epoch.validation_cost for epoch in epochs)
    assert len(epochs) < network.settings.epochs
    assert epochs[-1].learning_rate == 0.025
    assert epochs[-1].training_cost < epochs[0].training_cost
    assert epochs[-1].validation_cost > best == pytest.approx(sentence_costs(network, other).mean())


@pytest.mark.parametrize("batch", [1, 5])
def test_l2_is_applied_once_in_ten_sentences(batch):
    values = {"optimiser": "sgd", "learning_rate": 0.1, "l2": 0.5, "epochs": 1, "batch": batch}
    network = small(Design(7, 3), **values)
    before = network.weights["embedding"][6].clone()  # of a word that no sentence has
    list(learn(network, EXAMPLES[:1], EXAMPLES, seed=0))
    shrunk = before * (1 - 0.1 * 2 * 0.5 / batch) ** (20 * batch // 10)
    assert torch.allclose(network.weights["embedding"][6], shrunk)


def test_dropout_is_for_training_alone():
    network = small(layers=2, dropout=0.5)
    batch = network.batch(EXAMPLES)
    assert torch.equal(network.costs(batch), network.costs(batch))
    network.noise = torch.Generator().manual_seed(0)
    assert not torch.equal(network.costs(batch), network.costs(batch))


@pytest.mark.parametrize("changes", [{}, {"layers": 2, "biases": False}])
def test_the_navigation_realiser_gives_torchs_own_answers(grammar, changes):
    fitted = fit_realiser(realiser_settings("sclstm"), builtin_tables("r2r"), grammar)
    values, code = SCLSTMSettings(**changes), fitted.code
    network = Network.random(values, code.design, seed=2)
    if not changes:
        network = Network(
            values, code.design, {n: torch.tensor(a) for n, a in fitted.arrays.items()}
        )
    realiser = NeuralRealiser(values, grammar, fitted.stored().body["needs"], network.arrays())
    wording, tokens = list(grammar.types["direction"].wordings())[7], code.tokens["direction"]
    said = [tokens[position][name] for position, name in enumerate(wording)]
    batch = network.batch([Example(said, code.features("direction", "low"))])
    logits = network.logits(network.run(batch.inputs, network.start(batch.acts)))[0, :, 0]
    for position, variants in enumerate(tokens):
        row = realiser.next_distribution("direction", wording[:position], Context("low"))
        expected = logits[position, list(variants.values())].softmax(0)
        assert list(row.values()) == pytest.approx(expected.tolist(), rel=1e-4)


def test_the_need_decides_whether_the_detail_is_given(grammar):
    realiser, kind = (
        fit_realiser(realiser_settings("sclstm"), builtin_tables("r2r"), grammar),
        "direction",
    )
    detailed = [w for w in grammar.types[kind].wordings() if grammar.types[kind].is_detailed(w)]
    low, high = (
        sum(realiser.probability(kind, w, Context(n)) for w in detailed) for n in ("low", "high")
    )
    assert low < 0.05 < 0.9 < high


def test_a_run_keeps_its_network_in_safetensors(tmp_path):
    run = jointnlg.train("sclstm", episodes=20, out=tmp_path / "run")
    assert jointnlg.load(tmp_path / "run").evaluate(20) == run.evaluate(20)
    (tmp_path / "run/realiser.safetensors").write_bytes(b"broken")
    with pytest.raises(jointnlg.JointNLGError, match="safetensors is damaged"):
        jointnlg.load(tmp_path / "run")


def test_it_joins_a_comparison(tmp_path, cli, monkeypatch):
    monkeypatch.setattr("jointnlg.evaluation.kl.SPLITS", 4)
    arguments = "--realisers sclstm --seeds 1 --episodes 3 --test-episodes 50 --jobs 1 --json"
    (hall := tmp_path / "hall.world").write_text("map:\n>..\n##*\n")
    flags = "--no-controls", "--env", hall, "--out", tmp_path / "out"
    status, out, _ = cli("compare", *flags, *arguments.split())
    assert status == 0
    assert '"realiser": "sclstm", "mode": "isolated"' in out
