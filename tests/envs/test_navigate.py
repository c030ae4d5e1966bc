from dataclasses import replace
from random import Random

import gymnasium as gym
import numpy as np
import pytest
from drawn import EAST, SOUTH, decide, say, task
from gymnasium.error import InvalidAction, ResetNeeded

from jointnlg.core.errors import SettingsError
from jointnlg.envs.navigate import NavigateEnv
from jointnlg.follower.readings import candidates
from jointnlg.language.lenient import understand
from jointnlg.language.speaking import FIRST, speak_turn
from jointnlg.realisers.protocol import Context
from jointnlg.speaker.variables import VARIABLES
from jointnlg.world.view import View


def wander(env, seed, steps=None, **options):
    """Random allowed actions, to the end of the dialogue."""
    rng, (observation, info) = Random(seed), env.reset(seed=seed, options=options)
    while "is_success" not in info and steps != 0:
        assert env.observation_space.contains(observation)
        now, composer = env.vocabulary.describe(observation), env.dialogue.composer
        assert now == {name: VARIABLES[name].read(composer.offer, composer.draft) for name in now}
        assert np.flatnonzero(info["action_mask"]).tolist() == sorted(composer.legal.actions)
        observation, _, _, _, info = env.step(rng.choice(composer.legal.actions))
        steps = steps and steps - 1
    return env.dialogue


@pytest.fixture(scope="module")
def wandered(env):
    return [wander(env, seed) for seed in range(120)]


def test_the_mask_is_given_in_two_ways():
    env = gym.make("jointnlg/Navigate-v1")
    _, info = env.reset(seed=0)
    assert np.array_equal(env.action_masks(), info["action_mask"])


def test_all_that_can_be_said_is_true_and_parses_back(env, wandered):
    types = set()
    for dialogue in wandered:
        game, parser = dialogue.game, env.simulation.parser
        for said in (exchange.said for exchange in dialogue.log):
            types.add(said.instruction.type)
            assert parser.parse(said.words) == (said.instruction._replace(join=FIRST, preface=""),)
            assert understand(said.words, parser) == (said.command._replace(join=FIRST),)
            if said.end == said.start:
                assert said.instruction.type == "stop"
                assert game.wins_at(said.end), said.words
            else:
                assert game.route(said.end).remaining < game.route(said.start).remaining, said.words
    assert len(types) == 6


def test_a_guess_leads_astray_only_where_the_words_were_unclear(wandered):
    exchanges = [each for dialogue in wandered for each in dialogue.log if each.on_plan]
    astray = [each for each in exchanges if each.reaction == "astray"]
    assert len(astray) > 3
    # A clear distance may still be misjudged.
    judged = [each for each in astray if "metres" in each.said.words]
    assert all(each.caused or each in judged for each in astray)


def test_the_papers_examples_can_be_generated(env):
    def spoken(start, kind, detail, *variants, level="high"):
        env.reset(seed=0, options={"task": task(*start)})
        opening = ["move:navigate", "count:1", f"level:{level}", f"type:{kind}", f"detail:{detail}"]
        no_range = ["none"] * (kind in ("destination", "direction", "path"))
        return decide(env, *opening, *say(*variants, *no_range))[1]["instruction"]

    corridor, end = (2, 4, EAST), ("none", "to", "the", "end of the {corridor}", "none")
    assert [
        spoken(corridor, "destination", "extent", "go", *end, "none"),
        spoken(
            corridor, "destination", "extent", "head", *end, "past the {via} on your {via_side}"
        ),
        spoken(
            corridor, "path", "none", "follow", "none", "none", "this", "{corridor}", "none", "none"
        ),
        spoken(
            corridor,
            "path",
            "landmark",
            "go",
            "none",
            "past",
            "the",
            "{via}",
            "on your {via_side}",
            "none",
        ),
        spoken(
            corridor, "path", "landmark", "pass", "none", "none", "the", "{via}", "none", "none"
        ),
        spoken(
            corridor, "direction", "landmark", "turn", "none", "{side}", "none", "at the {thing}"
        ),
        spoken(
            (2, 4, SOUTH),
            "direction",
            "none",
            "turn",
            "none",
            "{side}",
            "none",
            "none",
            level="low",
        ),
        spoken((2, 4, 3), "orientation", "extent", "turn", "none", "around", "none", level="low"),
        spoken((6, 4, EAST), "straight", "none", "go", "none", "forward", "none", level="low"),
    ] == [
        "go to the end of the corridor",
        "head to the end of the corridor past the lift on your left",
        "follow this corridor",
        "go past the lift on your left",
        "pass the lift",
        "turn right at the corner",
        "turn left",
        "turn around",
        "go forward",
    ]


def test_going_back_to_a_room_can_be_generated(env):
    env.reset(seed=0, options={"task": replace(task(5, 6, EAST), goal=task(4, 6, EAST).start.cell)})
    env.dialogue.game.move("FFF")  # out of the office
    env.dialogue.composer.begin_turn("none", None)
    opening = ["move:navigate", "count:1", "level:high", "type:destination", "detail:name"]
    _, info = decide(env, *opening, *say("go", "back", "to", "the", "{room}", *["none"] * 3))
    assert info["instruction"] == "go back to the office"


def test_a_masked_action_is_penalised_and_stands_for_an_allowed_one(env):
    env.reset(seed=3)
    env.step(env.vocabulary.action_number["move:navigate"])
    legal, masked = env.dialogue.composer.legal.actions, env.vocabulary.action_number["say:go"]
    penalised = env.step(masked)
    env.reset(seed=3)
    env.step(env.vocabulary.action_number["move:navigate"])
    plain = env.step(legal[masked % len(legal)])
    assert np.array_equal(penalised[0], plain[0])
    assert (penalised[1], penalised[4]["masked"], plain[1], plain[4]["masked"]) == (
        -11,
        True,
        -1,
        False,
    )


@pytest.mark.filterwarnings("ignore:.*actions were masked")
def test_ignoring_the_mask_still_ends_the_dialogue(env):
    env.action_space.seed(0)
    for seed in range(10):
        _, info = env.reset(seed=seed)
        while "is_success" not in info:
            _, _, terminated, truncated, info = env.step(env.action_space.sample())
        assert (terminated, truncated) == (True, False)
        assert info["turns"] <= env.dialogue.game.limit


def test_misuse_is_named(env):
    with pytest.raises(ResetNeeded):
        NavigateEnv("hmm").step(0)
    with pytest.raises(SettingsError, match="Did you mean 'familiar'"):
        env.reset(options={"familar": True})
    env.reset(seed=0)
    with pytest.raises(InvalidAction):
        env.step(env.action_space.n)
    wander(env, 0)
    with pytest.raises(ResetNeeded):
        env.step(0)


def test_worlds_depend_on_seed_split_and_episode_alone(env):
    def world(seed, **options):
        env.reset(seed=seed, options=options)
        return env.dialogue.game.task

    wander(env, 5)
    env.reset()
    second = env.dialogue.game.task
    assert second == world(5, episode=1)
    assert second not in [world(5), world(6, episode=1), world(5, episode=1, split="test")]


def test_the_mask_leaves_helpfulness_to_learning_unless_told_otherwise(env):
    strict = NavigateEnv("hmm", {"enforce_detail": True})
    opening = ["move:navigate", "count:1", "level:low", "type:straight", "detail:extent"]
    for each, can_omit in ((env, True), (strict, False)):
        each.reset(seed=0, options={"task": task(6, 4, EAST)})
        _, info = decide(each, *opening, *say("go", "none", "forward"))
        assert (each.vocabulary.action_number["say:none"] in info["legal"]) == can_omit
    assert decide(env, "say:none")[1]["contradiction"]


def test_the_prior_is_the_realisers_over_the_allowed_variants():
    env, priors = NavigateEnv("bn"), []
    for familiar, need in ((True, "low"), (False, "high")):
        env.reset(seed=0, options={"task": task(2, 4, SOUTH), "familiar": familiar})
        _, info = decide(
            env,
            "move:navigate",
            "count:1",
            "level:low",
            "type:direction",
            "detail:none",
        )
        row = env.simulation.lookup.realiser.next_distribution("direction", (), Context(need))
        verbs = ("turn", "take a", "make a")  # no "bear", "rotate" or "go"
        allowed = {f"say:{name}": row[name] for name in verbs}
        names = [env.vocabulary.actions[action] for action in info["legal"]]
        assert dict(zip(names, info["prior"], strict=True)) == pytest.approx(
            {name: share / sum(allowed.values()) for name, share in allowed.items()}
        )
        priors.append(info["prior"])
    assert priors[0] != pytest.approx(priors[1])


def test_rendering_shows_the_words():
    env = NavigateEnv("hmm", render_mode="ansi")
    first = [each.said.instruction for each in wander(env, 0).log if each.turn == 1]
    assert f" 1. {speak_turn(first)}\n" in env.render()


@pytest.mark.parametrize(
    "world", [{"landmarks": {"doorway": 1}}, {"unigram": {"room": 1}}, {"unigram": {"plant": 1}}]
)
def test_a_name_that_means_something_else_is_refused(world):
    with pytest.raises(SettingsError, match=r"already stands for|both called"):
        NavigateEnv("hmm", {"world": world})


def test_a_name_that_two_rooms_share_is_said_only_before_its_door(env):
    drawn = task(0, 0, EAST)
    areas = tuple(area._replace(name=area.name and "lab") for area in drawn.world.areas)
    twins = replace(drawn, world=replace(drawn.world, areas=areas))
    lab, _, _, office = drawn.world.cells_of[:4]
    for each, from_afar in ((drawn, True), (twins, False)):
        said = [e.said for seed in range(30) for e in wander(env, seed, task=each).log]
        named = [one for one in said if "name" in one.given and one.end.cell in office]
        assert named
        assert any(one.start.cell in lab for one in named) == from_afar


def test_an_ordinal_counts_as_a_person_would(env, wandered):
    like_doors = NavigateEnv("hmm", {"world": {"long_corridor": 1}})
    counted = 0
    for dialogue in (*wandered, *(wander(like_doors, seed) for seed in range(60))):
        for said in (e.said for e in dialogue.log if "ordinal" in e.said.instruction.values):
            (command,) = understand(said.words, env.simulation.parser)
            view = View(dialogue.game.world, said.start, frozenset())
            alike = command.until._replace(rank=None, back=False, beyond=None, range=None)
            found = candidates(alike, view)[: command.until.rank]
            if not command.until.back:
                assert len({sight.distance for sight in found}) == command.until.rank
                assert not view.in_room or len({sight.bearing for sight in found}) == 1
                counted += command.until.rank > 1
    assert counted > 5


def test_an_ambiguous_instruction_is_allowed_but_a_false_one_is_not(env):
    def allowed(*variants, y=0):
        env.reset(
            seed=0, options={"task": replace(task(0, y, EAST), goal=task(5, 0, EAST).start.cell)}
        )
        opening = ["move:navigate", "count:1", "level:high", "type:path", "detail:none"]
        _, info = decide(env, *opening, *say("go", "none", *variants))
        return {env.vocabulary.actions[action].removeprefix("say:") for action in info["legal"]}

    endings = allowed("through", "the", "{doorway}")
    assert "none" in endings
    assert not {"straight ahead", "on your {side}", "behind you"} & endings  # It is out of line.
    assert "straight ahead" in allowed("through", "the", "{doorway}", y=1)
    assert "none" not in allowed("into", "the", "{area}")  # "the room" is the one it is in


@pytest.mark.parametrize("cause", ["readings", "unfamiliar", "failure"])
def test_each_cause_of_a_high_need_is_a_setting(cause):
    env = NavigateEnv("hmm", {"high_need": [cause]})
    seen = set()
    for seed in range(20):
        dialogue, failed_turns = wander(env, seed), set()
        for exchange in dialogue.log:
            holds = {
                "readings": exchange.said.readings not in ("one", "out of sight"),
                "unfamiliar": not dialogue.follower.familiar,
                "failure": exchange.turn - 1 in failed_turns
                and exchange.said.instruction.join == FIRST,
            }[cause]
            assert holds or exchange.said.need == "low"
            seen.add(exchange.said.need)
            failed_turns |= {exchange.turn} if exchange.reaction != "perform" else set()
    assert seen == {"low", "high"}
