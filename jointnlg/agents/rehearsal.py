"""An agent's words for a given game, tried out before anyone follows them."""

from collections.abc import Iterator
from copy import copy
from random import Random

from jointnlg.agents.protocol import Agent
from jointnlg.agents.scripted import ScriptedInstructor
from jointnlg.dialogue.decisions import DecisionDialogue
from jointnlg.dialogue.engine import Exchange
from jointnlg.envs.navigate import NavigateEnv
from jointnlg.follower.interpreter import best_readings
from jointnlg.follower.simulated import Follower, Response
from jointnlg.language.commands import Command
from jointnlg.tasks.navigation import Game
from jointnlg.world.grid import Pose
from jointnlg.world.view import View


class _Proofreader(Follower):
    """Does what has one reading and leads on, and asks about anything else."""

    game: Game

    def react(self, command: Command, view: View) -> Response:
        ways = best_readings(command, view, self.parser, self.familiar)
        if len(ways) == 1:
            end = view.world.walk(view.pose, ways[0])
            if command.action == "heed" or self._is_progress(view.pose, end):
                return Response("perform", ways[0], False)
        return Response("help", "", True)

    def _is_progress(self, start: Pose, end: Pose) -> bool:
        if end.cell not in self.game.distances:
            return False
        before, after = self.game.route(start), self.game.route(end)
        return after.remaining < before.remaining or (start == end and not before.legs)


def rehearse(
    agent: Agent, env: NavigateEnv, game: Game, familiar: bool, rng: Random
) -> Iterator[list[Exchange]]:
    """Yield turn after turn, as said to a proofreader in a copy of the game.

    Once half of the turns are gone, what the agent fails to get across is said step by step.
    """
    simulation = env.simulation
    follower = _Proofreader(
        simulation.settings.follower, simulation.reactions, simulation.parser, familiar, rng
    )
    follower.game = copy(game)
    env.dialogue = dialogue = DecisionDialogue(simulation, follower.game, follower)
    dialogue.suggest, told, giver = agent.suggest, 0, agent
    agent.begin(rng, False)
    state, info = dialogue.observe()
    while not dialogue.ended:
        state, _, info = dialogue.step(giver.act(state, info))
        if info.get("turn_over"):
            yield dialogue.log[told:]
            told, late = len(dialogue.log), 2 * dialogue.game.turns >= game.limit
            stuck = late and dialogue.composer.draft.failed
            giver = ScriptedInstructor(env.vocabulary, step_by_step=True) if stuck else agent
            dialogue.suggest = giver.suggest
