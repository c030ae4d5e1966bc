import math
from collections import Counter
from dataclasses import replace
from random import Random

import pytest
from drawn import EAST, SOUTH, decide, task
from learners import tabular

from jointnlg.agents.episodes import held_out_episodes, play
from jointnlg.agents.scripted import ScriptedInstructor
from jointnlg.agents.subtasks import subtasks
from jointnlg.envs.navigate import NavigateEnv, with_legal
from jointnlg.follower.simulated import LIMITS_OFF
from jointnlg.speaker.situation import SEVERAL

# The variables that record each stage's decisions. All others describe the situation.
DECIDED_BY = {
    "content": ("repair", "level", "type", "detail"),
    "planning": ("left", "join", "place"),
    "surface": ("given", "last_given", "last_verb", "echo"),
}


def at_the_verb(env, kind="direction", detail="none"):
    """Before a turn to the left, or before two steps straight on."""
    env.reset(
        seed=0, options={"task": task(*((2, 4, SOUTH) if kind == "direction" else (6, 4, EAST)))}
    )
    decide(env, "move:navigate", "count:1", "level:low", f"type:{kind}")
    observation, _, _, _, info = env.step(env.vocabulary.action_number[f"detail:{detail}"])
    assert not info["masked"]
    return observation, with_legal(info)


def test_an_isolated_subtask_is_blind_to_the_other_stages(env):
    """Every decision of another stage is changed in turn, in states from real dialogues."""
    agents = {mode: tabular(env, mode=mode) for mode in ("joint", "isolated")}
    noticed = {mode: set() for mode in agents}
    for seed in range(20):
        rng, (observation, info) = Random(seed), env.reset(seed=seed)
        while "is_success" not in info:
            values = observation.tolist()
            for mode, agent in agents.items():
                learner = agent.owner(values)
                others = [
                    n
                    for stage, names in DECIDED_BY.items()
                    if stage != learner.subtask.stage
                    for n in names
                ]
                for name in others:
                    changed = list(values)
                    changed[env.vocabulary.column[name]] += 1
                    if learner.state(changed) != learner.state(values):
                        noticed[mode].add(learner.subtask.name)
            observation, _, _, _, info = env.step(rng.choice(with_legal(info)["legal"]))
    assert noticed == {"isolated": set(), "joint": set(agents["joint"].learners)}


def test_contents_decision_reaches_only_a_joint_surface_agent(env):
    for mode, states in (("joint", 2), ("isolated", 1)):
        state = tabular(env, mode=mode).learners["straight"].state
        seen = [at_the_verb(env, "straight", detail)[0] for detail in ("none", "extent")]
        assert len({state(each.tolist()) for each in seen}) == states


def test_nothing_else_differs_between_the_modes(env, monkeypatch):
    """With the other stages' decisions taken out, joint training is isolated training."""
    monkeypatch.setattr(
        "jointnlg.agents.hsmq.subtasks",
        lambda *arguments: [replace(subtask, shared=()) for subtask in subtasks(*arguments)],
    )
    blinded = tabular(env, mode="joint")
    monkeypatch.undo()
    results = []
    for agent in (blinded, tabular(env, mode="isolated"), tabular(env, mode="joint")):
        results.append(([play(env, agent, 0, "train", n, True) for n in range(40)], agent.stored()))
    assert results[0] == results[1] != results[2]


def test_surface_agents_see_what_was_said_before_but_not_the_situation(env, grammar):
    states = {}
    for seed in range(30):
        agent = tabular(env)
        play(env, agent, seed, "train", 0, True)
        for row in agent.stored().body["subtasks"]["path"]["rows"]:
            for name, value in zip(agent.learners["path"].variables, row["state"], strict=True):
                states.setdefault(name, set()).add(value)
    assert states["echo"] == {"no history", "low", "half", "high"}
    assert {"go", "walk", "turn"} <= states["last_verb"]
    assert not states.keys() & {"familiar", "readings", "need", "trouble"}


def draws(agent, observation, info):
    agent.begin(Random(0), learning=False)
    return Counter(agent.act(observation, info) for _ in range(6000))


def test_anchored_draws_from_the_prior_times_exp_q(env):
    observation, info = at_the_verb(env)
    agent, favoured = tabular(env, temperature=2), info["legal"][1]
    learner = agent.learners["direction"]
    state = learner.state(observation.tolist())
    learner.table.update(state, info["legal"][0], 0)
    learner.table.rows[state].q[favoured] = 3
    weights = [
        p * math.exp(1.5 * (a == favoured))
        for a, p in zip(info["legal"], info["prior"], strict=True)
    ]
    counts = draws(agent, observation, info)
    assert [counts[a] / 6000 for a in info["legal"]] == pytest.approx(
        [w / sum(weights) for w in weights], abs=0.02
    )


def test_argmax_takes_the_best_variant_above_the_floor(env):
    observation, info = at_the_verb(env)
    info["prior"] = (0.7, 0.29, 0.01)
    agent = tabular(env, policy="argmax")
    learner = agent.learners["direction"]
    for action, value in zip(info["legal"], (-5, -1, 60), strict=True):
        for _ in range(50):
            learner.table.update(learner.state(observation.tolist()), action, value)
    assert list(draws(agent, observation, info)) == [info["legal"][1]]


@pytest.mark.parametrize("policy", ["greedy", "sampling", "random"])
def test_a_baseline_learns_content_and_plan_but_no_wording(env, policy):
    agent = tabular(env, policy=policy)
    for number in range(20):
        play(env, agent, 0, "train", number, True)
    for learner in agent.learners.values():
        assert bool(learner.table.rows) == (learner.subtask.stage != "surface")


def test_pseudo_rewards_stay_out_of_the_reported_reward(env):
    """Both agents explore at every step, so they act alike while they learn different values."""
    plain, blamed = (
        tabular(env, turn_penalty=n, contradiction_penalty=n, leg_worth=n, exploration=1e12)
        for n in (0, 50)
    )
    assert play(env, plain, 0, "train", 0, True) == play(env, blamed, 0, "train", 0, True)
    assert plain.stored() != blamed.stored()


def test_the_scripted_instructor_always_gives_the_detail():
    """A turn has none without degrees, and nor has a stop where the follower stands."""
    env = NavigateEnv("hmm", {"follower": LIMITS_OFF})
    episodes = list(held_out_episodes(env, ScriptedInstructor(env.vocabulary), 100, 0))
    said = [exchange.said for episode in episodes for exchange in episode.log]
    bare = [each for each in said if "none" in each.given]
    assert {each.instruction.type for each in bare} <= {"direction", "stop"}
    assert not any(each.readings in SEVERAL for each in bare)
    assert any(each.readings in SEVERAL for each in said)
    assert sum(episode.outcome.success for episode in episodes) >= 97


def test_running_out_of_turns_counts_the_rest_of_the_route_once():
    """With one turn and no discount, root's value is the return, whatever it expected before."""
    world = "map:\n^.t\nlegend:\nt = table"
    follower = {"custom": type("Deaf", (), {"react": lambda *_: ("help", "")})}
    env = NavigateEnv("hmm", {"map": world, "turns_per_leg": 1, "follower": follower})
    agent = tabular(env, gamma=1, turn_penalty=0)
    rows = agent.learners["root"].table.rows
    for familiar in range(2):  # the states that the turn can end in
        for last_given in range(len(env.vocabulary.variables["last_given"])):
            agent.learners["root"].table.update((3, familiar, 0, last_given), 0, -1000)
    seeded = set(rows)
    reward = play(env, agent, 0, "train", 0, True).outcome.reward
    assert [rows[state].mean for state in rows.keys() - seeded] == pytest.approx([reward])
