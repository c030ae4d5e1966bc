"""Digests of what the released tasks do, taken through the public interface alone.

After a wrong result is corrected, record them again and name the changed ones in the commit:
python tests/digests.py [NAME...]
"""

import csv
import hashlib
import json
import re
import sys
import tempfile
from functools import partial
from pathlib import Path
from random import Random

import gymnasium as gym

import jointnlg

ROOT = Path(__file__).parents[1]
RECORD = ROOT / "tests/stored/digests.json"
SEEDS = 200
NAVIGATE, HUNT = "navigate-v0", "treasure-hunt-v0"
FACTORS = ("satisfaction", "probability", "cas")
SENTENCES = (
    "Go through the doorway.",
    "Turn left and go forward, then go through the nearest doorway.",
    "Follow the corridor. Turn right ninety degrees. Then go to the doorway on your left.",
    "hang a right and walk until you reach the wall",
    "Keep off the alarm. Press the red button.",
    "what a lovely day",
)


def rounded(value):
    """Floats are rounded, so that the last bits of another processor's arithmetic do not count."""
    if isinstance(value, dict):
        return {key: rounded(each) for key, each in sorted(value.items())}
    if isinstance(value, list | tuple):
        return [rounded(each) for each in value]
    if hasattr(value, "tolist"):
        return value.tolist()
    return round(value, 5) + 0.0 if isinstance(value, float) else value


def digest(value):
    return hashlib.sha256(json.dumps(rounded(value)).encode()).hexdigest()[:16]


def decide(rng, observation, info):
    """Mostly draw from the prior, and now and then ignore the mask."""
    if rng.random() < 0.01:
        return rng.randrange(len(info["action_mask"]))
    return rng.choices(info["legal"], info["prior"])[0]


def write(rng, observation, info):
    """Mostly word the route's first stretches, and now and then say something else."""
    if rng.random() < 0.3:
        return rng.choice(SENTENCES)
    stretches = re.sub(r" \(.*?\)|\.", "", re.search(r"Route: (.*)", observation)[1]).split(", ")
    words = [f"go forward {s.split()[0]} steps" if " " in s else f"turn {s}" for s in stretches]
    return rng.choice([" and ", ", then ", ". "]).join(words[: rng.randint(1, 4)])


def dialogues(name, policy, seeds=SEEDS, **arguments):
    env = gym.make(f"jointnlg/{name}", render_mode="ansi", **arguments)
    transcripts, rewards = [], []
    for seed in range(seeds):
        rng, (observation, info) = Random(seed), env.reset(seed=seed)
        seen, paid = [], []
        while "is_success" not in info:
            observation, reward, *ending, info = env.step(policy(rng, observation, info))
            said = {key: info[key] for key in info.keys() - {"action_mask", "prior", *FACTORS}}
            seen.append([observation, ending, said])
            paid.append([reward, *(info.get(factor) for factor in FACTORS)])
        transcripts.append(digest([seen, env.render()]))
        rewards.append(digest(paid))
    return {"transcripts": digest(transcripts), "rewards": digest(rewards)}


def training(realiser, episodes, env=NAVIGATE, **arguments):
    with tempfile.TemporaryDirectory() as folder:
        run = jointnlg.train(realiser, episodes=episodes, env=env, out=folder, **arguments)
        with Path(folder, "progress.csv").open() as file:
            history = [[float(cell) for cell in row] for row in list(csv.reader(file))[1:]]
        policy = json.loads(Path(folder, "policy.json").read_text())
    del policy["version"]
    return {"history": digest(history), "policy": digest(policy), "demo": digest(run.demo())}


def directions():
    run, world = jointnlg.train("hmm", episodes=100, env=NAVIGATE), ROOT / "envs/museum.world"
    found = [run.instruct(world, "gift shop", "mummy", seed=n, familiar=n > 6) for n in range(10)]
    return {"routes": digest([[each.instructions, each.facing, each.map] for each in found])}


PPO = {"kind": "ppo", "hidden": 8, "envs": 2, "steps": 128, "batch": 128, "epochs": 1}
CASES = {
    "Navigate": partial(dialogues, "Navigate-v0", decide),
    "TreasureHunt": partial(dialogues, "TreasureHunt-v0", decide, realiser="hmm"),
    "FreeText": partial(dialogues, "FreeText-v0", write),
    "FreeText in hunts": partial(dialogues, "FreeText-v0", write, 20, settings=HUNT),
    "joint hierarchy": partial(training, "bn", 100),
    "isolated hierarchy": partial(training, "hmm", 60, mode="isolated", policy="argmax"),
    "greedy wording": partial(training, "hmm", 40, policy="greedy"),
    "sampled wording": partial(training, "hmm", 40, policy="sampling"),
    "hierarchy in hunts": partial(training, "hmm", 30, env=HUNT),
    "PPO": partial(training, "hmm", 12, agent=PPO),
    "a user's agent": partial(training, "hmm", 30, agent=ROOT / "agents/own.toml"),
    "instruct": directions,
}

if __name__ == "__main__":
    fresh = {name: CASES[name]() for name in sys.argv[1:] or CASES}
    RECORD.write_text(json.dumps(json.loads(RECORD.read_text()) | fresh, indent=1) + "\n")
