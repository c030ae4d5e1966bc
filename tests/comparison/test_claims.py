import pytest

from jointnlg.comparison.analysis import analyse
from jointnlg.comparison.conditions import plan_conditions

CONDITIONS = plan_conditions(["bn", "hmm"], ["hsmq"], "navigate", None, None, None)
NOISE = [-1, 1, 0.5, -0.5, 0.2, -0.2, 0.7, -0.7, 0, 0]


def analysed(changes, noise=0.001):
    """Made-up trials that are alike but for the changes, with noise that differs by condition."""
    usual = dict.fromkeys(("success", "turns", "satisfaction", "kl", "human_kl", "kl_ratio"), 1.0)
    usual |= {"reward": -100.0, "kl_ratio_all": 1.0, "words_per_instruction": 5.0}
    trials = {
        each.name: {
            seed: {"signature": ""}
            | {
                m: v * (1 + noise * NOISE[(seed + n) % 10])
                for m, v in (usual | changes.get(each.name, {})).items()
            }
            for seed in range(10)
        }
        for n, each in enumerate(CONDITIONS)
    }
    return analyse(CONDITIONS, trials)


def verdicts(results):
    return [claim["verdict"] for claim in results["claims"]]


def test_the_papers_own_figures_reproduce_every_claim():
    results = analysed(
        {
            "bn joint": {"reward": -11.53, "kl_ratio": 2.83 / 1.77},
            "bn isolated": {"reward": -11.53},
            "hmm joint": {"reward": -11.64, "kl_ratio": 2.80 / 1.77},
            "hmm isolated": {"reward": -12.12},
            "bn greedy": {"reward": -12.3},
            "hmm greedy": {"reward": -12.3},
        }
    )
    assert verdicts(results) == ["reproduced"] * 8
    assert results["claims"][4]["percent"] == pytest.approx(-100 * 0.48 / 11.64)


def test_opposite_figures_reproduce_none():
    changes = {
        "bn joint": {"satisfaction": 0.9, "kl_ratio": 0.7},
        "hmm joint": {"kl_ratio": 0.9},
        "bn isolated": {"reward": -110},
    }
    assert verdicts(analysed(changes)) == ["not reproduced"] * 8


def test_noise_is_inconclusive_and_never_taken_for_equivalence():
    assert verdicts(analysed({}, noise=0.5)) == ["inconclusive"] * 8


def test_reward_is_never_tested_across_realisers():
    tests = analysed({})["tests"]
    across = {test["measure"] for test in tests if test["other"] == "hmm joint"}
    assert across == {"success", "turns", "satisfaction", "kl_ratio"}
    assert all(test["p_holm"] >= test["p"] for test in tests)


def test_the_preset_sets_what_the_paper_states():
    joint, isolated, greedy, *_ = plan_conditions(
        ["bn"], ["hsmq"], "navigate", "paper-2012", None, None
    )
    assert (joint.agent.policy, joint.env.reward.probability, joint.env.reward.weight) == (
        "argmax",
        "raw",
        1,
    )
    assert isolated.agent == joint.agent.changed(mode="isolated")
    assert greedy.agent == joint.agent.changed(policy="greedy")
    assert joint.env == isolated.env == greedy.env
