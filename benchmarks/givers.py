"""Simple instruction givers in FreeText, which show whether its reward can be gamed."""

import re
from random import Random
from statistics import fmean

from jointnlg.agents.scripted import ScriptedInstructor
from jointnlg.core.storage import Json
from jointnlg.envs.free_text import FreeTextEnv
from jointnlg.evaluation.free_text import AgentGiver, Giver, converse


def baselines(env: FreeTextEnv) -> dict[str, Giver]:
    """Return the scripted instructor, and shortcuts that a sound reward should not favour."""
    scripted, parser = AgentGiver(env, ScriptedInstructor(env.vocabulary)), env.simulation.parser
    everything = [
        *(f"go to the {name}" for name in sorted(parser.rooms | parser.things)),
        *(f"go through the doorway {at}" for at in ("ahead", "on your left", "on your right")),
        *("turn left", "turn right", "turn around", "follow the corridor", "go forward"),
    ]

    def line(observation: str, label: str) -> str:
        return observation.partition(f"{label}: ")[2].partition("\n")[0]

    def names_first(observation: str, info: Json) -> str:
        return " ".join(f"Go to {each}." for each in line(observation, "Goal").split(" in ")[::-1])

    def echo(observation: str, info: Json) -> str:
        return ", ".join(re.sub(r" \(.*?\)", "", line(observation, "Route")).split(", ")[:3])

    def shuffled(observation: str, info: Json) -> str:
        return ". ".join(Random(observation).sample(everything, len(everything)))

    def first_again(observation: str, info: Json) -> str:
        return env.dialogue.turns[0][0] if env.dialogue.turns else scripted(observation, info)

    return {
        "scripted": scripted,
        "scripted, padded": lambda *seen: f"{scripted(*seen)} Thank you very much.",
        "scripted, each turn twice over": lambda *seen: " ".join([scripted(*seen)] * 2),
        "its first turn again and again": first_again,
        "the route's first three stretches": echo,
        "the goal's name": lambda observation, _: line(observation, "Goal") * 3,
        "go to the goal's room and to the goal": names_first,
        "every instruction": lambda *_: ". ".join(everything),
        "every instruction, shuffled": shuffled,
        "silence": lambda *_: "",
    }


def score_giver(env: FreeTextEnv, giver: Giver, episodes: int) -> tuple[float, float, float]:
    """Return the mean success, turns and reward in the first test worlds of seed 0."""
    played = [converse(env, giver, 0, episode) for episode in range(episodes)]
    return (
        fmean(each.success for each in played),
        fmean(len(each.turns) for each in played),
        fmean(each.reward for each in played),
    )
