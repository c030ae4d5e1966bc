"""An agent's words for a given game, whoever is to follow them."""

import math
from collections.abc import Iterator
from copy import copy
from random import Random

from jointnlg.agents.protocol import Agent
from jointnlg.dialogue.engine import Exchange
from jointnlg.envs.navigate import NavigateEnv
from jointnlg.follower.simulated import Follower, Response
from jointnlg.game.navigation import Game
from jointnlg.language.commands import Command
from jointnlg.language.speaking import speak_turn
from jointnlg.world.view import View


class _Proofreader(Follower):
    """It does what has one reading and takes no needless step, and asks about anything else."""

    game: Game

    def _draw(self, command: Command, view: View, ways: list[str]) -> Response:
        moves, left = ways[0], self.game.distances
        gained = left[view.pose.cell] - left.get(view.world.walk(view.pose, moves).cell, math.inf)
        if len(ways) == 1 and (gained == moves.count("F") + moves.count("B")):
            return Response("perform", moves, False)
        return Response("help", "", True)


def rehearse(
    agent: Agent, env: NavigateEnv, game: Game, familiar: bool, rng: Random
) -> Iterator[list[Exchange]]:
    """Turn after turn, to a follower that checks the words. The game itself stays."""
    simulation = env.simulation
    follower = _Proofreader(
        simulation.settings.follower, simulation.reactions, simulation.parser, familiar, rng
    )
    follower.game = copy(game)
    observation, info = env.begin(follower.game, follower)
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
