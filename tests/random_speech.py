"""What a uniformly random policy says, which is a sample of all that the mask allows."""

from random import Random

from geometry import untrue
from random_worlds import random_world

from jointnlg.tasks.task import Task


def speak(env, seed, task=None, familiar=None, most=40):
    """Play one dialogue, and yield each utterance with the world as it was then."""
    rng, options = Random(seed), {"task": task, "familiar": familiar}
    info = env.reset(seed=seed, options={k: v for k, v in options.items() if v is not None})[1]
    dialogue = env.dialogue
    while "is_success" not in info and len(dialogue.log) < most:
        world = dialogue.game.world
        info = env.step(rng.choice(env.dialogue.composer.legal.actions))[4]
        if "instruction" in info:
            yield world, dialogue.log[-1].said


def scene(seed):
    """Return a world's kind and its task, which is None where the environment generates it.

    Of ten worlds one is a hunt, five are generated and four are drawn, with up to three floors.
    """
    if seed % 10 == 9:
        return "treasure-hunt", None
    if seed % 10 < 5:
        return "navigate", None
    return "navigate", Task.from_map(
        random_world(seed, (1, 1, 2, 3)[seed % 10 - 5])[1], Random(seed)
    )


def judged(envs, seed):
    """Yield each utterance of one world's dialogue, with the world and what is untrue in it."""
    (kind, task), familiar, been = scene(seed), seed // 10 % 3 == 2, set()
    for world, said in speak(envs[kind], seed, task, familiar):
        been.add(said.start.cell)
        yield world, said, untrue(world, said.start, said.end, said.words, familiar, been)
