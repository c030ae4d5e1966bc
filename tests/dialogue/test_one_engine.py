"""Navigate, FreeText and the browser's game agree on the same turn."""

import json
from copy import deepcopy
from random import Random

import pytest
from drawn import EAST, task
from hypothesis import given, settings
from hypothesis import strategies as st

from jointnlg.dialogue.live import LiveDialogue
from jointnlg.envs.free_text import FreeTextEnv
from jointnlg.envs.navigate import NavigateEnv, with_legal
from jointnlg.language.speaking import speak_turn
from jointnlg.world.grid import HEED


@pytest.fixture(scope="module", params=["navigate", "treasure-hunt"])
def navigate(request):
    return NavigateEnv("bn", request.param)  # whose probabilities depend on the need


def outcome(exchanges):
    return [(each.said.words, each.reaction, each.moves, each.factors) for each in exchanges]


def turns(env, seed):
    """Random turns, each as its actions and its exchanges."""
    rng, (_, info), actions, told = Random(seed), env.reset(seed=seed), [], 0
    while "is_success" not in info and env.dialogue.game.turns < 6:
        info = with_legal(info)
        actions += rng.choices(info["legal"], info["prior"])
        info = env.step(actions[-1])[4]
        if info.get("turn_over"):
            yield actions, env.dialogue.log[told:]
            actions, told = [], len(env.dialogue.log)


@settings(max_examples=40)
@given(st.integers(0, 10**6))
def test_the_same_turn_gets_the_same_moves_and_factors(navigate, seed):
    simulation = navigate.simulation
    free = FreeTextEnv(simulation=simulation)
    free.reset(seed=seed)
    live = LiveDialogue(simulation, *simulation.episode(seed, "train", 0))
    for actions, exchanges in turns(navigate, seed):
        info = free.step(speak_turn([each.said.instruction for each in exchanges]))[4]
        assert outcome(free.dialogue.log[-len(exchanges) :]) == outcome(exchanges)
        heard = [each.factors.probability for each in exchanges if each.reaction != "unheard"]
        assert info["probability"] == pytest.approx(sum(heard) / len(heard))
        # A trail does not show where a wrong move ended and the next instruction began.
        reactions = [each.reaction for each in exchanges if each.reaction != "unheard"]
        if (
            live is None
            or {*reactions[:-1]} - {"perform"}
            or reactions[-1] not in ("perform", "help")
            or any(each.reaction == "help" and each.moves for each in exchanges[:-1])  # a search
        ):
            live = None
            continue
        script, ending = iter(actions), ""
        try:
            live.speak(lambda *_, script=script: next(script))
        except StopIteration:  # the game ended before the turn did
            break
        for move in "".join(each.moves for each in exchanges).replace(HEED, ""):
            ending = live.move(move)
            stored = json.loads(json.dumps(live.to_json()))
        if exchanges[-1].moves:  # as the server does between two requests
            live = LiveDialogue(simulation, deepcopy(live.game), live.follower)
            live.restore(stored)
        ending = ending or ("help" if reactions[-1] == "help" else "done")
        assert outcome(live.finish_turn(ending)) == outcome(exchanges)
        assert live.game.pose == navigate.dialogue.game.pose
        if any(e.reaction == "unheard" and e.said.command.action == "heed" for e in exchanges):
            live = None  # A person reads a warning that the simulated follower no longer hears.


def test_free_text_has_a_high_need_after_silence(navigate):
    free = FreeTextEnv(simulation=navigate.simulation)
    needs = []
    for before in ([], ["hm"]):
        free.reset(seed=0, options={"task": task(0, 0, EAST), "familiar": True})
        for words in (*before, "turn right"):
            free.step(words)
        needs.append(free.dialogue.log[-1].said.need)
    assert needs == ["low", "high"]
