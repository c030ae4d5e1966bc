"""Instruction givers to set beside a language model in FreeText, and their scores."""

import re
from collections.abc import Callable
from random import Random
from statistics import fmean

from jointnlg.agents.rehearsal import next_turn
from jointnlg.agents.scripted import ScriptedInstructor
from jointnlg.envs.free_text import FreeTextEnv
from jointnlg.envs.navigate import NavigateEnv

Giver = Callable[[str], str]  # from the observation to the words


def baselines(env: FreeTextEnv) -> dict[str, Giver]:
    scripted, stage = ScriptedInstructor(env.vocabulary), NavigateEnv(simulation=env.simulation)
    parser = env.simulation.parser
    everything = [
        *(f"go to the {name}" for name in sorted(parser.rooms | parser.things)),
        *(f"go through the doorway {at}" for at in ("ahead", "on your left", "on your right")),
        *("turn left", "turn right", "turn around", "follow the corridor", "go forward"),
    ]

    def line(observation: str, label: str) -> str:
        return observation.partition(f"{label}: ")[2].partition("\n")[0]

    def names_first(observation: str) -> str:
        thing, _, room = line(observation, "Goal").partition(" in ")
        return f"Go to {room} Go to {thing}."

    def echo(observation: str) -> str:
        return ", ".join(re.sub(r" \(.*?\)", "", line(observation, "Route")).split(", ")[:3])

    def shuffled(observation: str) -> str:
        return ". ".join(Random(observation).sample(everything, len(everything)))

    return {
        "scripted": lambda _: next_turn(
            scripted, stage, env.dialogue.game, env.dialogue.follower.familiar, Random(0)
        ),
        "the route's first three stretches": echo,
        "the goal's name": lambda observation: line(observation, "Goal") * 3,
        "go to the goal's room and to the goal": names_first,
        "every instruction": lambda _: ". ".join(everything),
        "every instruction, shuffled": shuffled,
        "silence": lambda _: "",
    }


def score_giver(env: FreeTextEnv, giver: Giver, episodes: int) -> tuple[float, float, float]:
    """Return the mean success, turns and reward in the first test worlds of seed 0."""
    scores = []
    for episode in range(episodes):
        observation, info = env.reset(seed=0, options={"split": "test", "episode": episode})
        total = 0.0
        while "is_success" not in info:
            observation, reward, _, _, info = env.step(giver(observation))
            total += reward
        scores.append((info["is_success"], info["turns"], total))
    success, turns, reward = map(fmean, zip(*scores, strict=True))
    return success, turns, reward
