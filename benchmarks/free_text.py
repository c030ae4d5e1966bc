"""Whether FreeText-v1 is fair: shortcuts, a run's first turns, and people's own wording.

python benchmarks/free_text.py RUN [R2R]
"""

import re
import sys
from pathlib import Path
from random import Random
from statistics import fmean

from givers import baselines, score_giver
from printing import print_table

import jointnlg
from jointnlg.agents.episodes import play
from jointnlg.corpora.r2r import read_r2r
from jointnlg.envs.free_text import FreeTextEnv
from jointnlg.evaluation.free_text import AgentGiver, converse
from jointnlg.runs.run import agent_of

WORLDS = 300
LISTING = 30  # worlds for the givers that list every instruction, whose turns are slow to read


def shortcuts(env: FreeTextEnv) -> None:
    givers, rows = baselines(env), []
    scripted = givers["scripted"]
    givers["scripted, with stroll for walk"] = lambda *seen: re.sub(
        r"\b[Ww]alk\b", "stroll", scripted(*seen)
    )
    for name, giver in givers.items():
        worlds = LISTING if name.startswith("every") else WORLDS
        success, turns, reward = score_giver(env, giver, worlds)
        rows.append([name, worlds, f"{success:.0%}", f"{turns:.1f}", f"{reward:.0f}"])
    print_table("Whole dialogues", ("Giver", "Worlds", "Success", "Turns", "Reward"), rows)


def trained(folder: str) -> None:
    home, agent = agent_of(jointnlg.load(folder), None)
    env, better, same = FreeTextEnv(simulation=home.simulation), 0, 0
    giver = AgentGiver(env, agent)
    for n in range(WORLDS):
        silence = converse(env, lambda *_: "", 0, n, 1).reward
        better += converse(env, giver, 0, n).turns[0]["reward"] > silence
        log = play(home, agent, 0, "test", n).log
        same += [each.earned for each in log] == [each.earned for each in env.dialogue.log]
    print(f"\nThe run's first turn earns more than silence in {better / WORLDS:.1%} of worlds.")
    print(f"Its words earn the same product as in Navigate in {same} of {WORLDS} dialogues.")


def people(env: FreeTextEnv, path: Path) -> None:
    corpus, parser, rng = read_r2r(path), env.simulation.parser, Random(0)
    texts = [each.text for each in corpus.records if each.speaker in corpus.held_out]
    outside = [text for text in texts if not parser.parse(text)]
    groups = {
        "within the grammar": [text for text in texts if parser.parse(text)],
        "outside it": outside,
        "the same, shuffled": [" ".join(rng.sample(w, len(w))) for w in map(str.split, outside)],
    }
    rows = [
        [name, len(group), f"{fmean(env.scorer.probability(t, parser) for t in group):.2f}"]
        for name, group in groups.items()
    ]
    print_table("The trigrams on R2R's held-out clauses", ("Text", "Clauses", "P(words)"), rows)


def main(run: str, r2r: str = "") -> None:
    env = FreeTextEnv()
    shortcuts(env)
    trained(run)
    if r2r:
        people(env, Path(r2r))


if __name__ == "__main__":
    main(*sys.argv[1:])
