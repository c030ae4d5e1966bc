"""The policy `matched`, against counts that are known."""

import json
import math
from collections import Counter

import pytest

from jointnlg.agents import matching
from jointnlg.agents.episodes import held_out_episodes, play
from jointnlg.agents.learning import make_agent
from jointnlg.agents.settings import agent_settings
from jointnlg.core.storage import Stored


def trained(env, episodes, **settings):
    agent = make_agent(agent_settings(settings), env)
    for number in range(episodes):
        play(env, agent, 0, "train", number, True, familiar=False)
    return agent


def test_a_bias_moves_by_the_logarithm_of_the_ratio_of_counts_for_strangers_alone(env):
    vocabulary = env.vocabulary
    biases = matching.Matching({("path",): 3, ("stop",): 1}, vocabulary)
    legal = [vocabulary.action_number[f"type:{name}"] for name in ("path", "stop")]

    def state(familiar):
        now = {"decision": "type", "familiar": familiar}
        return [numbers.get(now.get(name), 0) for name, numbers in vocabulary.value_number.items()]

    for action in legal * 250:
        biases.note(state("no"), action, learning=True)
        biases.note(state("yes"), legal[0], learning=True)
    info = {"legal": legal, "prior": (0.5, 0.5)}
    wanted = [0.5 * (people / 250.5) ** 0.8 for people in (375.5, 125.5)]
    assert biases.biased(state("no"), info) == pytest.approx(wanted)
    assert biases.biased(state("yes"), info) == [0.5, 0.5]


def test_it_opens_instructions_more_as_people_do_than_the_default_does(env, monkeypatch):
    monkeypatch.setattr(matching, "ROUND", 100)
    people = Counter()
    for wording, count in env.simulation.wordings.items():
        people[wording[:2]] += count

    def distance(policy):
        agent = trained(env, 200, policy=policy, exploration=0)
        episodes = held_out_episodes(env, agent, 50, 0, "validation", False)
        said = (each.said.instruction for episode in episodes for each in episode.log)
        ours = Counter((each.type, each.wording[0]) for each in said)
        gaps = (ours[k] / ours.total() - people[k] / people.total() for k in {*ours, *people})
        return math.fsum(map(abs, gaps)) / 2

    assert distance("matched") < 0.75 * distance("anchored")


@pytest.mark.parametrize("kind", ["hierarchy", "hsmq"])
def test_a_stored_one_goes_on_as_the_original_does(env, kind, monkeypatch):
    monkeypatch.setattr(matching, "ROUND", 50)
    first, second = (trained(env, n, kind=kind, policy="matched") for n in (6, 0))
    second.restore(Stored(json.loads(json.dumps(first.stored().body))))
    for agent in (first, second):
        for number in range(6, 12):
            play(env, agent, 0, "train", number, True, familiar=False)
    assert first.stored() == second.stored()
    assert first.stored().body["matching"]["biases"]
