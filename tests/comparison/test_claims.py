"""Verdicts, controls, intervals and ranks, on made-up trials whose answer is known."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jointnlg.comparison.analysis import analyse, summary_of
from jointnlg.comparison.conditions import AGENT, plan_conditions
from jointnlg.comparison.controls import plan_controls
from jointnlg.comparison.experiment import _listed, seeds_of
from jointnlg.comparison.gaps import Gap, judge_gaps
from jointnlg.comparison.measures import MEASURES
from jointnlg.comparison.plans import Entry
from jointnlg.comparison.report_tables import claims_table
from jointnlg.dialogue.settings import EnvSettings


def planned(agent=AGENT, realisers=("bn", "hmm")):
    conditions = plan_conditions(realisers, [agent], EnvSettings(), None, None, None)
    return conditions + plan_controls(conditions)


CONDITIONS = planned()
NOISE = [-1, 1, 0.5, -0.5, 0.2, -0.2, 0.7, -0.7, 0, 0]
USUAL = dict.fromkeys(MEASURES, 0.5) | {"reward": -100.0, "turns": 4.0}
USUAL |= {"kl_ratio": 1.0, "people_ratio": 1.0}
PAPERS = {
    "bn joint": {"reward": -11.53, "kl_ratio": 2.83 / 1.77},
    "bn isolated": {"reward": -11.53},
    "hmm joint": {"reward": -11.64, "kl_ratio": 2.80 / 1.77},
    "hmm isolated": {"reward": -12.12},
    "hmm isolated-informed": {"reward": -12.12},
    "bn greedy": {"reward": -12.3},
    "hmm greedy": {"reward": -12.3},
}


def analysed(changes, noise=0.001, conditions=CONDITIONS):
    """Made-up trials that are alike but for the changes, with noise that differs by condition."""
    trials = {
        each.name: {
            seed: {
                m: v and v * (1 + noise * NOISE[(seed + n) % 10])
                for m, v in (USUAL | changes.get(each.name, {})).items()
            }
            for seed in range(10)
        }
        for n, each in enumerate(conditions)
    }
    return analyse([*map(Entry.of, conditions)], trials)


def verdicts(results, table="claims"):
    return [row["verdict"] for row in results[table]]


def test_the_papers_own_figures_reproduce_every_claim():
    results = analysed(PAPERS)
    assert verdicts(results) == ["reproduced"] * 8
    assert results["claims"][4]["percent"] == pytest.approx(-100 * 0.48 / 11.64)


def test_opposite_figures_reproduce_none():
    changes = {
        "bn joint": {"satisfaction": 0.4, "kl_ratio": 0.7},
        "hmm joint": {"kl_ratio": 0.9},
        "bn isolated": {"reward": -110},
        "bn isolated-informed": {"reward": -110},
    }
    assert verdicts(analysed(changes)) == ["not reproduced"] * 8


def test_noise_is_inconclusive_and_never_taken_for_equivalence():
    results = analysed({}, noise=0.5)
    assert verdicts(results) == ["inconclusive"] * 8
    gains = [row["verdict"] for row in results["findings"] if "people" not in row["figure"]]
    assert not {"holds", "removed"} & {*gains}


@pytest.mark.parametrize(
    ("conditions", "shown"),
    [
        (CONDITIONS, "removed by its control"),
        ([each for each in CONDITIONS if not each.control], "withheld"),
    ],
)
def test_a_loss_in_isolation_gets_no_verdict_unless_its_control_keeps_it(conditions, shown):
    changes = PAPERS | {"bn isolated": {"reward": -13}}
    changes |= {f"{r} isolated-informed": PAPERS[f"{r} joint"] for r in ("bn", "hmm")}
    results = analysed(changes, conditions=conditions)
    assert verdicts(results) == ["reproduced"] * 3 + ["inconclusive"] * 2 + ["reproduced"] * 3
    assert [row[-1] for row in claims_table(results).rows[3:5]] == [shown] * 2


def test_a_gap_that_only_the_contradiction_penalty_makes_is_removed():
    changes = {"hmm joint": {"reward": -90}}
    results = analysed(
        changes, conditions=planned({"kind": "hsmq", "contradiction_penalty": 6}, ["hmm"])
    )
    assert results["claims"][4]["control"] == "removed"
    assert "against hmm joint-no-penalty" in results["claims"][4]["control_figure"]


def test_the_mark_of_naturalness_is_what_people_get():
    marks = {"bn joint": {"kl_ratio": 0.9, "people_ratio": 0.75}}
    marks["hmm joint"] = {"kl_ratio": 1.5, "people_ratio": None}
    bn, hmm = analysed(marks)["claims"][6:]
    assert (bn["verdict"], bn["percent"]) == ("reproduced", pytest.approx(20))
    assert (hmm["verdict"], hmm["control"]) == ("inconclusive", "withheld")


GAINS = {
    "hmm isolated": {"reward": -110},
    "hmm scripted": {"reward": -150},
    "hmm greedy": {"kl_ratio": 2.0},
}
SURVIVING = {
    "hmm no-product": {"turns": 5.0},
    "hmm no-satisfaction": {"satisfaction": 0.45},
    "hmm no-probability": {"probability": 0.45},
    "hmm no-cas": {"cas": 0.45},
    "hmm isolated-informed": {"reward": -105},
    "hmm blind-wording": {"reward": -105},
    "hmm expert": {"reward": -105},
    "hmm untrained": {"kl_ratio": 1.2},
}


def test_a_finding_holds_only_if_its_control_leaves_it():
    conditions = planned(realisers=["hmm"])
    kept = analysed(GAINS | SURVIVING, conditions=conditions)
    assert verdicts(kept, "findings") == ["holds"] * 9
    assert kept["answers"]["Does the paper's reward teach anything?"] == [
        "Under hmm, yes: trained without the product, the policy needs 5.00 turns and not 4.00."
    ]
    lost = analysed(GAINS | {"hmm joint": {"auc": 0.8}}, conditions=conditions)
    no = "does not hold"
    assert verdicts(lost, "findings") == [*[no] * 4, "removed", no, *["removed"] * 3]
    bare = analysed(GAINS | SURVIVING, conditions=[c for c in conditions if not c.control])
    assert verdicts(bare, "findings") == [*["withheld"] * 6, "holds", "holds", "withheld"]


def test_each_control_changes_one_thing_and_is_scored_under_the_real_reward():
    joint, *_ = conditions = planned(realisers=["hmm"])
    controls = {each.mode: each for each in conditions if each.control}
    rewards = {
        "no-product": {"weight": 0},
        "no-satisfaction": {"factors": ("probability", "cas")},
        "no-probability": {"factors": ("satisfaction", "cas")},
        "no-cas": {"factors": ("satisfaction", "probability")},
    }
    agents = {
        "untrained": {"episodes": 0},
        "isolated-informed": {"mode": "isolated", "surface_sees_situation": True},
        "blind-wording": {"isolate": ("surface",)},
    }
    assert controls.keys() == rewards.keys() | agents.keys()
    for mode, control in controls.items():
        assert control.agent == joint.agent.changed(**agents.get(mode, {}))
        reward = joint.env.reward.changed(**rewards.get(mode, {}))
        assert control.env == joint.env.changed(reward=reward)
        assert (control.scored_in or control.env) == joint.env


def test_only_the_default_gives_some_conditions_fewer_seeds():
    fewer = {c.mode for c, n in zip(CONDITIONS, seeds_of(CONDITIONS, None), strict=True) if n < 10}
    assert fewer == {"sampling", "random"} | {c.mode for c in CONDITIONS if c.control}
    assert {*seeds_of(CONDITIONS, 10), *seeds_of(CONDITIONS[:11], None)} == {10}


def test_a_saturated_measure_ranks_nothing():
    conditions = planned(realisers=["hmm"])
    changes = {each.name: {"success": 0.99} for each in conditions}
    changes["hmm greedy"] = {"success": 0.9, "unaided": 0.7, "turns": 9.0, "auc": 0.9}
    ranking = {row["measure"]: row for row in analysed(changes, 0, conditions)["ranking"]}
    assert [name for name, row in ranking.items() if row["saturated"]] == ["success"]
    assert ranking["success"]["order"] == []
    assert [ranking[m]["order"].index("greedy") for m in ("unaided", "turns", "auc")] == [0, 6, 6]


@settings(max_examples=25)
@given(st.lists(st.tuples(st.floats(0.01, 1), st.floats(1, 30)), min_size=4, max_size=4))
def test_no_interval_holds_an_impossible_value(values):
    trials = [{"unaided": share, "turns": turns} for share, turns in values]
    two = {"a": dict(enumerate(trials[:2])), "b": dict(enumerate(trials[2:]))}
    row = summary_of(two["a"])
    low, high = row["intervals"]["unaided"]
    assert 0 <= low <= row["unaided"] <= high <= 1
    assert 1 <= row["intervals"]["turns"][0] <= row["turns"]
    assert judge_gaps([Gap("turns", "a", "b", 0)], two)[0]["low"] > -100


def test_reward_is_never_tested_across_realisers():
    tests = analysed({})["tests"]
    across = {test["measure"] for test in tests if test["other"] == "hmm joint"}
    assert across == {"success", "turns", "satisfaction", "kl_ratio", "unaided", "auc"}
    assert all(test["p_holm"] >= test["p"] for test in tests)


def test_the_preset_sets_what_the_paper_states():
    joint, isolated, greedy, *_ = plan_conditions(
        ["bn"], [AGENT], EnvSettings(), "paper-2012", None, None
    )
    assert (joint.agent.policy, joint.env.reward.probability, joint.env.reward.weight) == (
        "argmax",
        "raw",
        1,
    )
    assert isolated.agent == joint.agent.changed(mode="isolated")
    assert greedy.agent == joint.agent.changed(policy="greedy")
    assert joint.env == isolated.env == greedy.env


def learners(agents, preset=None):
    found = plan_conditions(["bn"], agents, EnvSettings(), preset, None, None)
    return {each.mode: each.agent.kind for each in found}


def test_the_preset_runs_the_papers_learner_unless_another_is_named():
    assert learners([])["joint"] == "hierarchy"
    for agents in ([], [{"gamma": 0.9}]):
        assert learners(agents, "paper-2012")["joint"] == "hsmq"
    assert learners(["hierarchy"], "paper-2012")["joint"] == "hierarchy"


def test_the_first_learner_of_subtasks_is_the_hierarchy_and_the_others_are_rows():
    kinds = learners(_listed("hierarchy,hsmq,ppo"))
    assert [kinds[mode] for mode in ("joint", "isolated")] == ["hierarchy"] * 2
    assert (kinds["hsmq"], kinds["ppo"]) == ("hsmq", "ppo")
