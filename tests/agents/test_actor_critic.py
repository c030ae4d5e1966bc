"""The default learner and the expert, in whole dialogues."""

import json
from collections import Counter
from random import Random

import pytest

from jointnlg.agents.episodes import held_out_episodes, play, score
from jointnlg.agents.expert import Expert
from jointnlg.agents.learning import make_agent
from jointnlg.agents.scripted import ScriptedInstructor
from jointnlg.agents.settings import agent_settings
from jointnlg.core.errors import SettingsError, StorageError
from jointnlg.core.storage import Stored
from jointnlg.core.validation import reporting_damage
from jointnlg.envs.navigate import NavigateEnv, with_legal
from jointnlg.language.speaking import speak_turn

TRAINED = 250


def learner(env, episodes=0, **settings):
    agent = make_agent(agent_settings(settings), env)
    for number in range(episodes):
        play(env, agent, 0, "train", number, True)
    return agent


@pytest.fixture(scope="module")
def trained(env):
    return learner(env, TRAINED)


def scores(env, agent):
    return score(held_out_episodes(env, agent, 80, 0, "validation"))


def copy_of(env, agent, **settings):
    other = learner(env, **settings)
    other.restore(Stored(json.loads(json.dumps(agent.stored().body))))
    return other


def test_it_learns_from_the_reward_alone(env, trained):
    before, after = scores(env, learner(env)), scores(env, trained)
    assert after.reward > before.reward + 80
    assert after.turns < 0.7 * before.turns


def test_a_stored_agent_goes_on_learning_as_the_original_does(env, trained):
    stored = trained.stored()
    scores(env, trained)
    assert trained.stored() == stored  # Acting outside training leaves no trace.
    first = learner(env, 55)
    second = copy_of(env, first)
    for agent in (first, second):
        for number in range(55, 65):
            play(env, agent, 0, "train", number, True)
    assert first.stored() == second.stored() != learner(env).stored()


def test_skipping_forced_decisions_changes_no_dialogue(env, trained):
    seeing_all = copy_of(env, trained)
    seeing_all.skips_forced = False
    for number in range(15):
        one, other = (play(env, a, 0, "validation", number) for a in (trained, seeing_all))
        assert one.log == other.log
        assert one.outcome == pytest.approx(other.outcome)


def test_info_tells_nothing_that_only_the_follower_knows(env):
    documented, keys = NavigateEnv.__doc__, set()
    _, info = env.reset(seed=0)
    while "is_success" not in info:
        *_, info = env.step(with_legal(info)["legal"][-1])
        keys |= info.keys()
    assert {key for key in keys if f"``{key}``" not in documented} == set()
    assert "caused_turn" not in keys


def test_a_removed_setting_is_refused_by_name():
    with pytest.raises(SettingsError, match=r"alpha_decay.*hsmq"):
        agent_settings({"alpha_decay": 0.7})


@pytest.mark.parametrize(
    ("key", "value", "cause"),
    [
        ("numbers", "AAAA", "cannot be read"),
        ("rows", [], "incomplete"),
        ("tries", {"level:low": -1}, "level.tries.level:low: .* greater than or equal to 0"),
    ],
)
def test_a_damaged_table_is_refused(env, trained, key, value, cause):
    body = json.loads(json.dumps(trained.stored().body))
    body["subtasks"]["navigation"]["decisions"]["level"][key] = value
    with pytest.raises(StorageError, match=cause), reporting_damage("policy.json"):
        learner(env).restore(Stored(body))


def test_an_isolated_surface_subtask_is_blind_to_the_follower_and_to_content(env):
    """Prices too must not tell it who the follower is."""
    agent, noticed = learner(env, 80, mode="isolated"), 0
    observation, info = env.reset(seed=3)
    while "is_success" not in info:
        state, info = observation.tolist(), with_legal(info)
        if agent.owner(state).subtask.stage == "surface" and len(info["legal"]) > 1:
            told = agent.explain(state, info)
            noticed += any(told.values)  # A rare subtask may have learnt nothing yet.
            for name in ("familiar", "need", "readings", "detail"):
                state[env.vocabulary.column[name]] = int(not state[env.vocabulary.column[name]])
            assert agent.explain(state, info) == told
        observation, *_, info = env.step(agent.act(observation.tolist(), info))
    assert noticed > 1


def test_an_explanation_has_the_chances_that_are_drawn_from_when_stuck_too(env, trained):
    trained.begin(Random(0), learning=False)
    observation, info = env.reset(seed=1)
    for _ in range(7):
        state, info = observation.tolist(), with_legal(info)
        state[env.vocabulary.column["failures"]] = 2
        told = trained.explain(state, info)
        drawn = Counter(env.vocabulary.actions[trained.act(state, info)] for _ in range(1200))
        shares = [drawn[name] / 1200 for name in told.actions]
        assert shares == pytest.approx(told.probabilities, abs=0.05)
        observation, *_, info = env.step(trained.act(state, info))


def test_the_last_balance_is_that_of_the_words_which_the_reward_counts(env):
    rng, checked = Random(0), 0
    for seed in range(8):
        _, info = env.reset(seed=seed)
        while "is_success" not in info:
            legal = with_legal(info)["legal"]
            action = rng.choice(legal)
            balance = info["balance"][action]
            *_, info = env.step(action)
            said = env.dialogue.log[-1].said if "instruction" in info else None
            if said and said.instruction.wording and len(legal) > 1 and said.repeated is not None:
                plain = said.repair != "repeat" and not said.instruction.preface
                values = said.instruction.values  # A rank gets its word only later.
                if plain and "ordinal" not in values:
                    joined = {"and": 1, "then": 1, "sentence then": 1}.get(said.instruction.join, 0)
                    words = joined + len(
                        speak_turn([said.instruction._replace(join="first")]).split()
                    )
                    assert balance == max(-3, min(round((2 * said.repeated - 1) * words), 3))
                    checked += 1
    assert checked > 10


def test_the_expert_arrives_and_beats_the_plain_script(env):
    expert, plain = (scores(env, kind(env.vocabulary)) for kind in (Expert, ScriptedInstructor))
    assert expert.success > 0.97
    assert expert.reward > plain.reward + 50
    assert expert.turns < plain.turns
