"""An agent's words for a given game, whoever is to follow them."""

from collections.abc import Iterator
from copy import copy
from random import Random

from jointnlg.agents.protocol import Agent
from jointnlg.envs.dialogue import Exchange
from jointnlg.envs.follower import LiteralFollower
from jointnlg.envs.game import Game
from jointnlg.envs.navigate import NavigateEnv
from jointnlg.language.speaking import speak_turn


def rehearse(
    agent: Agent, env: NavigateEnv, game: Game, familiar: bool, rng: Random
) -> Iterator[list[Exchange]]:
    """Turn after turn, to a follower that does what is unambiguous. The game itself stays."""
    simulation = env.simulation
    follower = LiteralFollower(
        simulation.settings.follower, simulation.reactions, simulation.parser, familiar, rng
    )
    observation, info = env.begin(copy(game), follower)
    agent.begin(rng, False)
    told = 0
    while "is_success" not in info:
        observation, _, _, _, info = env.step(agent.act(observation, info))
        if info.get("turn_over"):
            yield env.dialogue.log[told:]
            told = len(env.dialogue.log)


def next_turn(agent: Agent, env: NavigateEnv, game: Game, familiar: bool, rng: Random) -> str:
    turn = next(rehearse(agent, env, game, familiar, rng))
    return speak_turn([exchange.said.instruction for exchange in turn])
