"""The dialogue's product, against the formula worked by hand and against the dialogue's log."""

from random import Random

import pytest
from drawn import EAST, task

from jointnlg.dialogue.product import DialogueProduct
from jointnlg.dialogue.settings import EnvSettings
from jointnlg.tasks.navigation import Game

REWARD = EnvSettings().reward


def begin():
    game = Game(task(8, 6, EAST), 3)  # The desk is three cells behind, through a doorway.
    return game, DialogueProduct(game, REWARD)


def test_the_payments_add_up_to_the_product_of_the_whole_dialogue():
    (game, product), paid = begin(), 0.0
    for moves, probability, cas in [("RRFF", 0.2, 0.5), ("F", 0.8, 0.7)]:
        game.turns += 1
        game.move(moves)
        product.note(probability, cas)
        paid += product.pay()
    assert game.arrived
    satisfaction = 1 - 2 / (game.limit + 1)
    assert paid == pytest.approx(100 * product.legs * satisfaction * 0.4 * 0.6)


def test_a_failure_gives_back_half_of_what_was_paid():
    game, product = begin()
    game.move("RRFF")
    product.note(0.2, 0.5)
    paid = product.pay()
    assert paid > 0
    assert product.pay(failed=True) == pytest.approx(-paid / 2)


def test_likely_words_earn_nothing_by_walking_to_and_fro():
    game, product = begin()
    game.move("RRFF")
    product.note(0.2, 0.5)
    assert product.pay() > 0
    for moves in ("RRFF", "RRFF"):
        game.move(moves)
        product.note(1.0, 1.0)
    assert product.pay() == pytest.approx(0)


@pytest.mark.parametrize("seed", range(5))
def test_a_dialogues_return_is_its_product_less_its_decisions(env, seed):
    rng, rewards = Random(seed), []
    info = env.reset(seed=seed)[1]
    while "is_success" not in info:
        _, reward, _, _, info = env.step(rng.choices(range(env.action_space.n), info["prior"])[0])
        rewards.append(reward)
    # A repeat is one action, but also costs a paraphrase's other four decisions and its words.
    repeats = [each.said for each in env.dialogue.log if each.said.repair == "repeat"]
    cost = len(rewards) + sum(4 + len(said.instruction.wording) for said in repeats)
    assert sum(rewards) == pytest.approx(env.dialogue.product.paid - cost)
