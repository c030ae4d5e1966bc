"""What directions mention, and how often they have each fault of wording, beside people's.

python benchmarks/words.py [RUN] [--data FOLDER] [--split test] [--show N]

The texts are 500 dialogues with strangers in unseen worlds, 100 routes through real floor plans,
and R2R's held-out directions. Each figure is the share of texts in which a pattern is found, so it
owes nothing to the grammar. The figures on repairs are shares of the turns that they describe.
"""

import argparse
import os
import re
from itertools import groupby, pairwise
from pathlib import Path
from random import Random
from statistics import fmean

from plans import BUILDINGS, named_rooms, random_pairs
from printing import print_table

import jointnlg
from jointnlg.agents.episodes import play
from jointnlg.corpora.r2r import read_r2r
from jointnlg.language.speaking import speak_turn
from jointnlg.runs.run import agent_of

DIALOGUES, ROUTES = 500, 100
_TURN = (
    r"(?:turn|(?:make|take) (?:a|another)|go|head|bear|veer)(?: to (?:the|your))? (?:left|right)"
)
_NEXT = r"(?:\.|,| and)(?: then)? "
_STOP = "(stop|wait|stand)"
_DOOR = r"the (?:\w+ )?door(?:way)?"
PATTERNS = {
    "Names what is passed or headed for": r"\b(past|pass|towards?)\b",
    "Says where to stop": r"\b(stop|wait|stand)\b",
    "Says up or down": r"\b(up|down)(stairs)?\b",
    "Says exit or leave": r"\b(exit|leave|out of)\b",
    "Two turns, and no word of the walk between": (
        rf"{_TURN}{_NEXT}{_TURN}(?:{_NEXT}|\.| (?:into|through)\b)"
    ),
    '"Go left" or "go right", and no more': r"\b(go|head|walk) (left|right)(\.|$)",
    '"Walk straight", and no end': r"\b(go|walk|head|continue) (straight|forward)( ahead)?\.",
    '"Enter the door", "enter through"': rf"\benter (through )?{_DOOR}",
    '"Take the door"': r"\btake the door",
    '"and … and" in one sentence': r"\band\b[^.]*\band\b",
    "Stairs, and not whether up or down": r"\btake the stairs(?! up| down)",
    "Stops at the stairs just climbed": (
        rf"\b(up|down) the stairs[^.,]*{_NEXT}{_STOP} (\w+|next to|in front of) the stairs"
    ),
    "Speaks of a map": r"\bmap\b",
    "A doubled full stop": r"(?<!\.)\.\.(?!\.)",
}


def turns_of(log):
    return [list(turn) for _, turn in groupby(log, lambda each: each.turn)]


def text_of(turn):
    return speak_turn([each.said.instruction for each in turn])


def mentioned(said):
    return {*said.instruction.values.values(), *said.given} - {"none"}


def repairs(logs):
    """Judge each turn that follows a failure, by its words and the follower's reaction."""
    adds, blames = [], []
    for log in logs:
        for before, turn in pairwise(turns_of(log)):
            failed, said = next((e for e in before if e.reaction != "perform"), None), turn[0].said
            if failed and failed.reaction == "astray":
                blames.append("wrong" in text_of(turn) or "not quite" in text_of(turn))
            elif failed and failed.reaction == "help" and failed.said.start == said.start:
                adds.append(bool(mentioned(said) - mentioned(failed.said)))
    return (
        ("Help that adds nothing", f"{len(adds) - sum(adds)} of {len(adds)}", "", ""),
        ("Blame for a fair reading", f"{sum(blames)} of {len(blames)}", "", ""),
    )


def routes(run, folder):
    for number, (file, building) in enumerate(BUILDINGS):
        world, count = (
            jointnlg.load_world(folder / file),
            len(range(number, ROUTES, len(BUILDINGS))),
        )
        pairs = random_pairs(world, named_rooms(world, building)[0], count)
        for seed, (start, goal, _) in enumerate(pairs):
            found = run.instruct(world, start, goal, seed=seed)
            yield " ".join([found.start, *found.instructions])


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("run", nargs="?", help="a run's folder; the default run is trained if none")
    data = Path(os.environ.get("JOINTNLG_DATA", "."))
    parser.add_argument("--data", type=Path, default=data, help="the folder with r2r and plans")
    parser.add_argument("--split", default="test", help="which names the stream of worlds")
    parser.add_argument("--show", type=int, default=0, help="print so many random texts of each")
    options = parser.parse_args()
    run = jointnlg.load(options.run) if options.run else jointnlg.train()
    env, agent = agent_of(run)
    played = [play(env, agent, 0, options.split, n, familiar=False) for n in range(DIALOGUES)]
    logs, corpus = [each.log for each in played], read_r2r(options.data / "r2r")
    texts = {
        "Dialogues": [" ".join(map(text_of, turns_of(log))) for log in logs],
        "Plans": list(routes(run, options.data / "plans")),
        "People": [text for building, text in corpus.directions if building in corpus.held_out],
    }

    def shares(pattern):
        found = ([bool(re.search(pattern, t.lower())) for t in each] for each in texts.values())
        return [f"{fmean(each):.1%}" for each in found]

    rows = [(name, *shares(pattern)) for name, pattern in PATTERNS.items()]
    success = fmean(each.outcome.success for each in played)
    print_table(f"Strangers arrive in {success:.1%}.", ("", *texts), [*rows, *repairs(logs)])
    for name, each in texts.items() if options.show else ():
        print(name, *Random(0).sample(each, options.show), sep="\n- ")


if __name__ == "__main__":
    main()
