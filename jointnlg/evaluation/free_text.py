"""Instruction givers in FreeText: agents, and the loop that plays them."""

from collections.abc import Callable
from random import Random
from typing import NamedTuple

from jointnlg.agents.protocol import Agent
from jointnlg.core.storage import Json
from jointnlg.dialogue.free_text import TextDialogue
from jointnlg.dialogue.live import LiveDialogue
from jointnlg.dialogue.simulation import Simulation, stream
from jointnlg.envs.free_text import FreeTextEnv
from jointnlg.follower.simulated import Follower
from jointnlg.language.speaking import speak_turn
from jointnlg.speaker.draft import Utterance

Giver = Callable[[str, Json], str]  # from the observation and ``info`` to the words


class Transcript(NamedTuple):
    """One dialogue. Each turn has its ``observation``, ``words``, ``reaction`` and ``reward``."""

    success: bool
    reward: float
    turns: list[Json]


class AgentGiver:
    """Lets an agent of Navigate speak in FreeText.

    The agent decides as it does at home, under its own simulation's realiser and settings. Only its
    words reach the follower, and it is told what came of them.
    """

    def __init__(self, env: FreeTextEnv, agent: Agent, home: Simulation | None = None) -> None:
        self._env, self._agent, self._home = env, agent, home or env.simulation
        self._heard: TextDialogue | None = None

    def __call__(self, observation: str, info: Json) -> str:
        heard = self._env.dialogue
        if heard is self._heard:
            self._stage.composer.begin_turn(heard.composer.draft.trouble, self._failed(heard))
        else:
            self._begin(heard)
        self._stage.speak(self._agent.act)
        heard.game.turns -= 1  # The turn opens again when its words are heard.
        return speak_turn([said.instruction for said in self._stage.turn])

    def _begin(self, heard: TextDialogue) -> None:
        home, familiar = self._home, heard.follower.familiar
        unused = Follower(home.settings.follower, home.reactions, home.parser, familiar, Random(0))
        self._heard, self._stage = heard, LiveDialogue(home, heard.game, unused)
        self._stage.suggest, self._stage.product = self._agent.suggest, heard.product
        self._agent.begin(stream(*self._env.episode, "agent"), False)

    def _failed(self, heard: TextDialogue) -> Utterance | None:
        """Return the agent's own form of the instruction that the follower failed at."""
        if (failed := heard.composer.draft.failed) is None:
            return None
        turn = [each.said for each in heard.log if each.turn == heard.game.turns]
        place = next((n for n, said in enumerate(turn) if said is failed), 0)
        return self._stage.turn[min(place, len(self._stage.turn) - 1)]


def converse(
    env: FreeTextEnv, giver: Giver, seed: int, episode: int, most_turns: int | None = None
) -> Transcript:
    """Play one dialogue in a world that no training meets, or only its first turns."""
    observation, info = env.reset(seed=seed, options={"split": "test", "episode": episode})
    turns: list[Json] = []
    while "is_success" not in info and len(turns) != most_turns:
        turn = {"observation": observation, "words": giver(observation, info)}
        observation, reward, _, _, info = env.step(turn["words"])
        turns.append(turn | {"reaction": info["reaction"], "reward": reward})
    return Transcript(info.get("is_success", False), sum(each["reward"] for each in turns), turns)
