"""The share of followers who arrive from written directions alone, with nobody to repair them."""

from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from random import Random
from statistics import fmean

from jointnlg.agents.episodes import FollowerScores, Scores
from jointnlg.agents.protocol import Agent
from jointnlg.dialogue.decisions import DecisionDialogue
from jointnlg.dialogue.engine import read_out
from jointnlg.dialogue.simulation import stream
from jointnlg.envs.navigate import NavigateEnv
from jointnlg.follower.interpreter import best_readings
from jointnlg.follower.simulated import Follower, Response
from jointnlg.language.commands import Command
from jointnlg.speaker.draft import Utterance
from jointnlg.tasks.navigation import Game

_TURNS_PER_LEG = 20  # Written directions have no turns, so the limit only bounds their length.


class _AsMeant(DecisionDialogue):
    """A dialogue in which every instruction is taken as it was meant, however unclear it is."""

    def _react(self, said: Utterance) -> Response:
        game = self.game
        ways = best_readings(said.command, game.view(), self.follower.parser, True)
        moves = next((way for way in ways if game.world.walk(game.pose, way) == said.end), "")
        game.move(moves)
        return Response("perform", moves, False)


def written_directions(
    env: NavigateEnv, agent: Agent, game: Game, follower: Follower, rng: Random
) -> list[Command]:
    """Return all that the agent says if nothing goes wrong. No word of it is checked or dropped."""
    game = copy(game)
    game.limit = game.limit // game.turns_per_leg * _TURNS_PER_LEG
    env.dialogue = dialogue = _AsMeant(env.simulation, game, follower)
    dialogue.suggest, dialogue.skips_forced = agent.suggest, agent.skips_forced
    agent.begin(rng, False)
    state, info = dialogue.observe()
    while not dialogue.ended:
        state, _, info = dialogue.step(agent.act(state, info))
    return [exchange.said.command for exchange in dialogue.log]


def _arrivals(
    env: NavigateEnv, agent: Agent, episodes: int, seed: int, split: str
) -> Iterator[tuple[bool, bool]]:
    """Yield for each world whether its follower is familiar, and whether it ends at the goal."""
    for episode in range(episodes):
        game, follower = env.simulation.episode(seed, split, episode)
        rng = stream(seed, split, episode, "writer")
        read_out(follower, game, written_directions(env, agent, game, follower, rng))
        yield follower.familiar, game.arrived


def unaided(env: NavigateEnv, agent: Agent, episodes: int, seed: int, split: str = "test") -> float:
    """Write directions for each world, and count the followers who end at the goal by them."""
    return fmean(arrived for _, arrived in _arrivals(env, agent, episodes, seed, split))


def with_unaided(scores: Scores, env: NavigateEnv, agent: Agent, seed: int) -> Scores:
    """Add to the scores of this seed's test worlds the shares who arrive unaided in them."""
    found = list(_arrivals(env, agent, scores.episodes, seed, "test"))

    def of(part: FollowerScores | None, familiar: bool) -> FollowerScores | None:
        return part and replace(part, unaided=fmean(x for kind, x in found if kind == familiar))

    return replace(
        scores,
        unaided=fmean(arrived for _, arrived in found),
        strangers=of(scores.strangers, False),
        familiar=of(scores.familiar, True),
    )
