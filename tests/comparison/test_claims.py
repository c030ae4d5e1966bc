"""Verdicts, controls, intervals and ranks, on made-up trials whose answer is known."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up_trials import PAPERS, followers, made_up, planned

from jointnlg.comparison.analysis import analyse, summary_of
from jointnlg.comparison.conditions import AGENT, plan_conditions
from jointnlg.comparison.experiment import _listed, seeds_of
from jointnlg.comparison.findings import GREEDY, SETTLED
from jointnlg.comparison.gaps import Gap, measured
from jointnlg.comparison.report_tables import claims_table
from jointnlg.dialogue.settings import EnvSettings

CONDITIONS = planned()


def analysed(changes, noise=0.001, conditions=CONDITIONS):
    return analyse(*made_up(conditions, changes, noise))


def verdicts(results, table="claims"):
    return [row["verdict"] for row in results[table]]


def test_the_papers_own_figures_reproduce_every_claim():
    results = analysed(PAPERS)
    assert verdicts(results) == ["reproduced"] * 8
    assert results["claims"][4]["percent"] == pytest.approx(100 * 0.48 / 12.12)


def test_opposite_figures_reproduce_none():
    changes = {
        "bn joint": {"satisfaction": 0.4, "kl": 1.2},
        "hmm joint": {"kl": 1.6},
        "bn isolated": {"reward": -110},
        "bn isolated-informed": {"reward": -110},
    }
    assert verdicts(analysed(changes)) == ["not reproduced"] * 8


def test_noise_is_inconclusive_and_never_taken_for_equivalence():
    results = analysed({}, noise=0.5)
    assert verdicts(results) == ["inconclusive"] * 8
    assert not {"holds", "removed"} & {*verdicts(results, "findings")}


@pytest.mark.parametrize(
    ("conditions", "shown"),
    [
        (CONDITIONS, "Unclear: a control removes the gap"),
        ([each for each in CONDITIONS if not each.control], "Unclear: no control was run"),
    ],
)
def test_a_loss_in_isolation_gets_no_verdict_unless_its_control_keeps_it(conditions, shown):
    changes = PAPERS | {"bn isolated": {"reward": -13}}
    changes |= {f"{r} isolated-informed": PAPERS[f"{r} joint"] for r in ("bn", "hmm")}
    results = analysed(changes, conditions=conditions)
    assert verdicts(results)[3:] == ["inconclusive"] * 2 + ["reproduced"] * 3
    assert [row[1] for row in claims_table(results).rows[3:5]] == [shown] * 2


def test_a_gap_that_only_the_contradiction_penalty_makes_is_removed():
    changes = {"hmm joint": {"reward": -90}}
    results = analysed(
        changes, conditions=planned({"kind": "hsmq", "contradiction_penalty": 6}, ["hmm"])
    )
    assert results["claims"][4]["control"] == "removed"
    assert "hmm joint-no-penalty against" in results["claims"][4]["control_figure"]


def test_the_mark_of_naturalness_is_what_people_get():
    marks = {"bn joint": {"kl": 0.9, "human_kl": 1, "people_ratio": 0.75}}
    marks["hmm joint"] = {"kl": 3, "people_ratio": None}
    bn, hmm = analysed(marks)["claims"][6:]
    assert (bn["verdict"], bn["percent"]) == ("reproduced", pytest.approx(20, abs=0.01))
    assert (hmm["verdict"], hmm["seeds"]) == ("inconclusive", 0)


@pytest.mark.parametrize(
    ("reheard", "verdict", "answer"),
    [(-12.64, "reproduced", "Yes"), (-11.74, "inconclusive", "It depends")],
)
def test_beating_greedy_must_survive_the_other_assumption(reheard, verdict, answer):
    results = analysed(PAPERS | {"hmm greedy-reheard": {"reward": reheard}}, noise=0)
    assert verdicts(results)[1:3] == ["reproduced", verdict]
    said = results["answers"][GREEDY.text][1]
    assert said.startswith(f"Under hmm: {answer}. Joint earns -11.6 and greedy -12.3.")
    assert f"repeat unclear words, the gap is {-11.64 - reheard:+.1f}" in said


def test_strangers_decide_and_a_per_cent_of_reward_is_of_the_costs():
    """In the mean of all followers, the isolated learner is far ahead."""
    changes = {each.name: {"strangers": followers(0.5, cost=80)} for each in CONDITIONS}
    changes["hmm isolated"] = {"reward": 500, "strangers": followers(-3.5, cost=80)}
    results = analysed(changes, noise=0)
    assert (results["headline"], results["claims"][4]["percent"]) == ("strangers", 5)
    ranks = [row for row in results["ranking"] if row["measure"] == "reward"]
    assert ranks[1]["order"][-1] == "isolated"
    row = next(
        r for r in results["conditions"] if (r["realiser"], r["mode"]) == ("hmm", "isolated")
    )
    assert (row["reward"], row["strangers"]["reward"], row["familiar"]) == (500, -3.5, None)


@pytest.mark.parametrize(
    ("gaps", "place"),
    [((20, 21), "inside"), ((7, 8), "undecided"), ((-6, -5), "outside"), ((50,), "undecided")],
)
def test_the_interval_that_is_shown_is_the_test(gaps, place):
    """Two gaps that differ by 1 have an interval of 6.353 on each side."""
    trials = {"a": {n: {"turns": 100 + x} for n, x in enumerate(gaps)}}
    trials["b"] = {n: {"turns": 100} for n in range(2)}
    assert measured(Gap("turns", "a", "b", low=2.5), trials).place == place


@pytest.mark.parametrize(("gain", "verdict"), [(4, "holds"), (6, "does not hold")])
def test_training_has_settled_if_its_last_quarter_changes_little(gain, verdict):
    """Joint gains twice as much as stated and isolated nothing, in dialogues that cost 100."""
    changes = {each.name: {"strangers": followers(0, cost=100)} for each in CONDITIONS}
    for mode, own in (("joint", 2 * gain), ("isolated", 0)):
        changes[f"hmm {mode}"]["progress"] = [[0, -90], [200, -50], [300, 7], [400, 7 + own]]
    _, row = (x for x in analysed(changes, 0)["findings"] if x["question"] == SETTLED.text)
    assert (row["percent"], row["verdict"]) == (gain, verdict)


def test_each_further_finding_has_its_own_control():
    changes = {
        "hmm joint": {"kl": 2.0},
        "hmm untrained": {"kl": 2.2},
        "hmm blind-wording": {"reward": -105},
        "hmm no-product": {"turns": 5.0},
        **{f"hmm no-{factor}": {factor: 0.45} for factor in ("satisfaction", "probability", "cas")},
    }
    conditions = planned(realisers=["hmm"])
    assert verdicts(analysed(changes, 0, conditions), "findings")[6:12] == ["holds"] * 6
    assert verdicts(analysed({}, 0, conditions), "findings")[6:12] == ["does not hold"] * 6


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
    control, follower = controls.pop("greedy-reheard"), joint.env.follower
    assert (control.agent, control.scored_in) == (joint.agent.changed(policy="greedy"), None)
    assert control.env == joint.env.changed(follower=follower.changed(fresh_hearing=True))
    assert controls.keys() == rewards.keys() | agents.keys()
    for mode, control in controls.items():
        assert control.agent == joint.agent.changed(**agents.get(mode, {}))
        reward = joint.env.reward.changed(**rewards.get(mode, {}))
        assert control.env == joint.env.changed(reward=reward)
        assert (control.scored_in or control.env) == joint.env


def test_only_the_default_gives_some_conditions_fewer_seeds():
    fewer = {c.mode for c, n in zip(CONDITIONS, seeds_of(CONDITIONS, None), strict=True) if n < 10}
    assert fewer == {"sampling", "random", "matched", "scripted"} | {
        c.mode for c in CONDITIONS if c.control
    }
    assert {*seeds_of(CONDITIONS, 10), *seeds_of(CONDITIONS[:11], None)} == {10}


def test_a_saturated_measure_ranks_nothing():
    conditions = planned(realisers=["hmm"])
    changes = {each.name: {"success": 0.99} for each in conditions}
    changes["hmm greedy"] = {"success": 0.9, "unaided": 0.7, "turns": 9.0, "auc": 0.9}
    ranking = {row["measure"]: row for row in analysed(changes, 0, conditions)["ranking"]}
    assert [name for name, row in ranking.items() if row["saturated"]] == ["success"]
    assert ranking["success"]["order"] == []
    assert [ranking[m]["order"].index("greedy") for m in ("unaided", "turns", "auc")] == [0, 7, 7]


@settings(max_examples=25)
@given(st.lists(st.tuples(st.floats(0.01, 1), st.floats(1, 30)), min_size=4, max_size=4))
def test_no_interval_holds_an_impossible_value(values):
    trials = [{"unaided": share, "turns": turns} for share, turns in values]
    two = {"a": dict(enumerate(trials[:2])), "b": dict(enumerate(trials[2:]))}
    row = summary_of(two["a"])
    low, high = row["intervals"]["unaided"]
    assert 0 <= low <= row["unaided"] <= high <= 1
    assert 1 <= row["intervals"]["turns"][0] <= row["turns"]
    assert measured(Gap("turns", "a", "b", 0), two).percent[1] > -100


def test_reward_is_never_tested_across_realisers():
    tests = analysed({})["tests"]
    across = {test["measure"] for test in tests if test["other"] == "hmm joint"}
    assert across == {"success", "turns", "satisfaction", "kl", "unaided", "auc"}
    assert all(test["p_holm"] >= test["p"] for test in tests)


def test_the_test_of_a_gap_that_a_claim_names_is_not_corrected_into_another_answer():
    results = analysed(PAPERS, noise=0.03)
    tests = {(each["other"], each["measure"]): each for each in results["tests"]}
    asked, explored = tests["bn greedy", "reward"], tests["bn sampling", "reward"]
    assert asked["p_holm"] == asked["p"] < 0.05
    assert results["claims"][1]["low"] > 0
    assert explored["p_holm"] > explored["p"]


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


def test_matched_is_a_joint_learner_with_a_row_of_its_own_unless_all_are_matched():
    joint, *others = planned(realisers=["hmm"])
    matched = next(each for each in others if each.mode == "matched")
    assert matched.agent == joint.agent.changed(policy="matched")
    found = plan_conditions(["hmm"], [], EnvSettings(), None, "matched", None)
    assert [c.mode for c in found if c.agent.policy == "matched"][:2] == ["joint", "isolated"]
    assert "matched" not in [each.mode for each in found]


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
