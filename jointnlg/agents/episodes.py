"""The loop that runs an agent in an environment, and the scores of its episodes."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

import numpy as np

from jointnlg.agents.protocol import Agent
from jointnlg.core import limits
from jointnlg.core.arguments import require_between
from jointnlg.core.errors import SettingsError
from jointnlg.core.storage import Json
from jointnlg.dialogue.decisions import DecisionDialogue
from jointnlg.dialogue.engine import Exchange
from jointnlg.dialogue.simulation import stream
from jointnlg.envs.navigate import NavigateEnv

CURVE_MEASURES = ("reward", "success", "turns")
_POINTS = 30  # on a learning curve


class Outcome(NamedTuple):
    """The figures of one dialogue."""

    reward: float
    success: int  # 1 or 0
    turns: int
    satisfaction: float
    instructions: int
    words: int
    decisions: int


class Episode(NamedTuple):
    outcome: Outcome
    familiar: bool
    log: Sequence[Exchange]


@dataclass(frozen=True)
class FollowerScores:
    """The means over the dialogues with one kind of follower. ``Scores`` explains each."""

    episodes: int
    success: float
    turns: float
    satisfaction: float
    reward: float
    unaided: float | None = None


@dataclass(frozen=True)
class Scores:
    """A policy's means over dialogues.

    Args:
        episodes: How many dialogues there were.
        success: The share in which the follower arrived.
        turns: The turns in a dialogue.
        satisfaction: The satisfaction with a whole dialogue, from 0 to 1.
        reward: The return, which is comparable only under one realiser.
        words_per_instruction: The length of an instruction.
        unaided: The share who arrive from the written directions alone, with no repair.
        strangers: The means for followers who do not know the building, if there were any.
        familiar: The means for those who know its rooms by name, if there were any.
    """

    episodes: int
    success: float
    turns: float
    satisfaction: float
    reward: float
    words_per_instruction: float
    unaided: float | None = None
    strangers: FollowerScores | None = None
    familiar: FollowerScores | None = None


def play(
    env: NavigateEnv,
    agent: Agent,
    seed: int,
    split: str,
    episode: int,
    learning: bool = False,
    familiar: bool | None = None,
) -> Episode:
    """Run one dialogue. The agent speaks to the engine itself, without Gymnasium's arrays."""
    players = env.simulation.episode(seed, split, episode, familiar)
    env.dialogue = dialogue = DecisionDialogue(env.simulation, *players)
    dialogue.suggest, dialogue.skips_forced = agent.suggest, agent.skips_forced
    agent.begin(stream(seed, split, episode, "agent"), learning)
    (state, info), total = dialogue.observe(), 0.0
    while not dialogue.ended:
        state, reward, info = dialogue.step(agent.act(state, info))
        if learning:
            agent.learn(reward, state, info)
        total += reward
    return Episode(outcome_of(env, total, info), dialogue.follower.familiar, dialogue.log)


def outcome_of(env: NavigateEnv, reward: float, info: Json) -> Outcome:
    """Sum up the dialogue that has just ended with this ``info``."""
    log, success = env.dialogue.log, int(info["is_success"])
    words = sum([exchange.said.command.length for exchange in log])
    turns, satisfaction = info["turns"], info["dialogue_satisfaction"]
    return Outcome(reward, success, turns, satisfaction, len(log), words, env.dialogue.decisions)


def held_out_episodes(
    env: NavigateEnv,
    agent: Agent,
    episodes: int,
    seed: int,
    split: str = "test",
    familiar: bool | None = None,
) -> Iterator[Episode]:
    """Yield dialogues without learning, in worlds that no training run meets."""
    require_between("episodes", episodes, 1, limits.TEST_EPISODES)
    if seed < 0:
        raise SettingsError(f"the seed must be at least 0, not {seed}.")
    return (play(env, agent, seed, split, n, familiar=familiar) for n in range(episodes))


def score(episodes: Iterable[Episode]) -> Scores:
    played = [(episode.familiar, episode.outcome) for episode in episodes]
    outcomes = [outcome for _, outcome in played]
    strangers, familiar = ([x for knows, x in played if knows == kind] for kind in (False, True))
    return Scores(
        *_means(outcomes),
        sum(each.words for each in outcomes) / sum(each.instructions for each in outcomes),
        strangers=FollowerScores(*_means(strangers)) if strangers else None,
        familiar=FollowerScores(*_means(familiar)) if familiar else None,
    )


def _means(outcomes: Sequence[Outcome]) -> tuple[int, float, float, float, float]:
    return (
        len(outcomes),
        fmean(each.success for each in outcomes),
        fmean(each.turns for each in outcomes),
        fmean(each.satisfaction for each in outcomes),
        fmean(each.reward for each in outcomes),
    )


def summarise(history: Sequence[Outcome]) -> list[list[float]]:
    """Cut training into stretches, and return each one's middle episode and its means."""
    rows = [
        [n, *(getattr(each, name) for name in CURVE_MEASURES)] for n, each in enumerate(history, 1)
    ]
    stretches = np.array_split(np.array(rows), min(_POINTS, len(rows))) if rows else []
    return [stretch.mean(axis=0).tolist() for stretch in stretches]
