from collections import Counter
from random import Random

import pytest
from drawn import EAST, NORTH, SOUTH, WEST, WORLD, pose
from likelihoods import log_loss

from jointnlg.corpora.records import REACTIONS
from jointnlg.corpora.tables import builtin_tables
from jointnlg.dialogue.settings import EnvSettings
from jointnlg.follower.readings import readings
from jointnlg.follower.simulated import Follower
from jointnlg.language.lenient import understand
from jointnlg.language.parsing import Parser
from jointnlg.world.view import View

# It hears each instruction afresh, so that one follower gives many independent reactions.
PLAIN = {"fresh_hearing": True, "slip_scale": 1.0}


def view(*where):
    return View(WORLD, pose(*where), frozenset({0}))


@pytest.mark.parametrize(
    ("start", "words", "ends"),
    [
        ((0, 0, EAST), "turn right", [(0, 0, SOUTH)]),
        ((0, 0, EAST), "turn left one hundred eighty degrees", [(0, 0, WEST)]),
        ((0, 0, EAST), "face north", [(0, 0, NORTH)]),
        ((0, 0, EAST), "go forward", [(1, 0, EAST), (2, 0, EAST)]),
        ((0, 0, EAST), "go forward nine steps", [(2, 0, EAST)]),
        ((2, 0, EAST), "go back one step", [(1, 0, EAST)]),
        ((0, 0, EAST), "go through the doorway", [(4, 1, EAST), (1, 4, SOUTH)]),
        ((0, 0, EAST), "go through the door on your right", [(1, 4, SOUTH)]),
        ((0, 0, EAST), "go through the doorway on your left", []),
        ((0, 0, EAST), "go to the doorway to the east", [(3, 1, EAST)]),
        ((0, 0, EAST), "go into the corridor", [(1, 4, SOUTH)]),
        ((0, 0, EAST), "go to the chair", [(1, 1, SOUTH), (2, 2, SOUTH)]),
        ((0, 0, EAST), "go to the second chair", [(2, 2, SOUTH)]),
        ((0, 0, EAST), "go to the desk", []),
        ((0, 0, WEST), "go to the chair", []),
        ((0, 0, EAST), "go to the office", [(6, 6, WEST)]),
        ((2, 4, EAST), "follow the corridor", [(8, 4, EAST)]),
        ((2, 4, EAST), "go past the lift on your left", [(4, 4, EAST)]),
        ((2, 4, EAST), "go past the lift on your right", []),
        ((2, 4, EAST), "turn right at the corner", [(8, 4, SOUTH)]),
        ((2, 4, EAST), "go straight until you reach the doorway", [(5, 4, EAST)]),
        ((8, 4, WEST), "go through the second doorway on your right", [(1, 2, NORTH)]),
        ((1, 4, SOUTH), "go back through the doorway", [(1, 2, NORTH)]),
    ],
)
def test_readings_worked_by_hand(parser, start, words, ends):
    (command,) = understand(words, parser)
    found = [WORLD.walk(pose(*start), way) for way in readings(command, view(*start), True)]
    assert sorted(found) == sorted(pose(*end) for end in ends)


def responses(env, words, familiar, count=3000, **settings):
    simulation = env.simulation
    follower = Follower(
        EnvSettings().follower.changed(**PLAIN | settings),
        simulation.reactions,
        simulation.parser,
        familiar,
        Random(0),
    )
    (command,) = understand(words, simulation.parser)
    return [follower.react(command, view(0, 0, EAST)) for _ in range(count)]


def test_only_a_familiar_follower_knows_rooms_by_name(env):
    assert {each.reaction for each in responses(env, "go to the office", False, 50)} == {"help"}
    familiar = Counter(each.reaction for each in responses(env, "go to the office", True, 1000))
    assert familiar["perform"] > 700


def test_what_it_cannot_parse_makes_it_ask_for_help(env):
    assert responses(env, "go and do my taxes", True, 1) == [("help", "", True)]


def test_a_bare_instruction_is_unclear_to_a_stranger_half_of_the_time(env):
    assert not any(each.unclear for each in responses(env, "turn right", True))
    assert not any(each.unclear for each in responses(env, "turn right ninety degrees", False))
    unclear = [each.unclear for each in responses(env, "turn right", False)]
    assert sum(unclear) / len(unclear) == pytest.approx(0.5, abs=0.03)


def test_it_draws_reactions_from_the_model_and_guesses_between_readings(env):
    heard = responses(env, "go through the doorway", True)
    expected = env.simulation.reactions.table["path", "under", "medium", "first"]
    shares = [sum(each.reaction == name for each in heard) / len(heard) for name in REACTIONS]
    assert shares == pytest.approx(expected, abs=0.03)
    performed = {each.moves for each in heard if each.reaction == "perform"}
    assert len(performed) == 2
    assert not performed & {each.moves for each in heard if each.reaction == "undesired"}


def test_the_weakly_measured_reactions_can_be_turned_off(env):
    heard = responses(env, "go through the doorway", True, slip_scale=0)
    assert {each.reaction for each in heard} == {"perform", "help"}


def test_the_reaction_model_is_naive_bayes_worked_by_hand(env):
    tables = builtin_tables("scout")
    counts = tables.pooled(tables.fitting).reactions

    def weight(reaction):
        def count(column=4, value=reaction):
            return sum(
                n for key, n in counts.items() if key[4] == reaction and key[column] == value
            )

        return (
            count()
            * (count(0, "path") + 1)
            / (count() + 6)
            * (count(1, "under") + 1)
            / (count() + 2)
        )

    weights = [weight(reaction) for reaction in REACTIONS]
    row = env.simulation.reactions.table["path", "under", "short", "first"]
    assert row == pytest.approx([each / sum(weights) for each in weights])


def test_its_log_loss_on_unseen_speakers_is_a_tenth_below_the_priors(env):
    tables = builtin_tables("scout")
    model, prior = log_loss(env.simulation.reactions, tables.pooled(tables.held_out))
    assert model <= 0.9 * prior


@pytest.mark.parametrize(
    ("name", "relation"),
    [
        ("hall", "room"),
        ("green room", "room"),
        ("bob's", "room"),
        ("exit", "to"),
        ("kitchen", "to"),
    ],
)
def test_a_worlds_own_name_comes_before_the_words_usual_meaning(grammar, name, relation):
    parser = Parser(grammar, ["exit", "kitchen"], ["hall", "green room", "bob's"])
    (command,) = understand(f"go to the {name}", parser)
    assert (command.until.relation, command.until.noun) == (relation, name)
