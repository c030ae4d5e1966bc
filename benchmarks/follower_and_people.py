"""The follower as it is shipped, beside the people who followed SAIL's directions, on one map.

    python benchmarks/follower_and_people.py DATA grid|l

DATA holds the folders sail and sail-followers. Intervals are 95%, from resampling the routes.
"""

import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
from printing import print_table
from scipy import stats

from jointnlg.corpora.sail import SailExample
from jointnlg.corpora.walks import HumanWalk, read_walks
from jointnlg.evaluation.following import (
    LIKE_PEOPLE,
    SAMPLES,
    Trial,
    careful_trial,
    load_routes,
    walks_on,
)

CONTROL_SAMPLES = 5


def interval(statistic: Callable[..., float], *columns: Sequence[float], form: str = ".1%") -> str:
    options = {"paired": True, "vectorized": False, "n_resamples": 1000, "method": "percentile"}
    low, high = stats.bootstrap(columns, statistic, rng=0, **options).confidence_interval
    return f"{statistic(*map(np.array, columns)):{form}} [{low:{form}}, {high:{form}}]"


def pooled(shares: np.ndarray, counts: np.ndarray) -> float:
    return np.average(shares, weights=counts)


def pearson(one: np.ndarray, other: np.ndarray) -> float:
    return np.corrcoef(one, other)[0, 1]


def noise_ceiling(walks: Sequence[Sequence[HumanWalk]], splits: int = 200) -> str:
    """Return how well two halves of the people agree by route, and the ceiling that this sets.

    Spearman and Brown's formula gives the reliability of all the people's mean. Its root is the
    correlation to expect of a model that knows each route's true chance.
    """
    people, rng, agreements = sorted({w.person for each in walks for w in each}), Random(0), []
    for _ in range(splits):
        half = set(rng.sample(people, len(people) // 2))
        parts = (
            [[w.arrived for w in each if (w.person in half) == side] for side in (True, False)]
            for each in walks
        )
        means = [[sum(part) / len(part) for part in pair] for pair in parts if all(pair)]
        agreements.append(pearson(*np.array(means).T))
    agreement = np.mean(agreements)
    return f"{agreement:.2f}; {np.sqrt(2 * agreement / (1 + agreement)):.2f}"


def controls(routes: Sequence[SailExample]) -> dict[str, list[str]]:
    rng = Random(0)
    words = [route.text.split() for route in routes]
    elsewhere = [[r.text for r in routes if r.goal != route.goal] for route in routes]
    return {
        "Shuffled words": [" ".join(rng.sample(each, len(each))) for each in words],
        "The directions of a route to another goal": [rng.choice(each) for each in elsewhere],
        "Silence": [""] * len(routes),
    }


def main(data: Path, name: str) -> None:
    files = data / f"sail/maps/map-{name}.xml", data / "sail/data"
    world, parser, routes = load_routes(files[0], files[1] / "Paragraph.xml")
    sentences = load_routes(files[0], files[1] / "SingleSentence.xml")[2]
    walks, damaged = read_walks(data / "sail-followers")
    walked = walks_on(routes, walks)
    trial, careful = Trial(world, parser, LIKE_PEOPLE), careful_trial(world, parser)
    began = time.process_time()
    simulated = [trial.success(route, SAMPLES) for route in routes]
    print(f"{SAMPLES} samples of {len(routes)} routes took {time.process_time() - began:.0f} s.")
    executed = [careful.executes(route) for route in routes]
    rows = [
        [
            "Sentences",
            len(sentences),
            interval(np.mean, [careful.executes(s) for s in sentences]),
        ],
        ["Routes", len(routes), interval(np.mean, executed)],
    ]
    print_table("With the limits off", ("", "Number", "Executed"), rows)

    routes, ours = [routes[n] for n in walked], np.array([simulated[n] for n in walked])
    theirs = np.array([np.mean([walk.arrived for walk in each]) for each in walked.values()])
    counts = np.array([len(each) for each in walked.values()])
    unaided = Trial(world, parser, LIKE_PEOPLE.changed(patience=0))
    arriving = {
        "People": theirs,
        "Simulated": ours,
        "Simulated less people": ours - theirs,
        "Simulated, without searching or going back": [
            unaided.success(route, CONTROL_SAMPLES) for route in routes
        ],
    }
    for control, texts in controls(routes).items():
        changed = (replace(route, text=text) for route, text in zip(routes, texts, strict=True))
        arriving[control] = [trial.success(each, CONTROL_SAMPLES) for each in changed]
    rows = [[label, interval(pooled, shares, counts)] for label, shares in arriving.items()]
    title = f"{counts.sum()} walks on {len(routes)} routes ({damaged} damaged, on any map)"
    print_table(title, ("", "Arrive"), rows)

    writers = np.array([route.writer for route in routes])
    others = (writers[:, None] == writers) & ~np.eye(len(routes), dtype=bool)
    predictors = {
        "Simulated success": ours,
        "The follower with its limits off": [executed[n] for n in walked],
        "The text's length in words": [len(route.text.split()) for route in routes],
        "The route's length in steps": [len({p[:2] for p in route.path}) - 1 for route in routes],
        "The writer's mean on the other routes": others @ theirs / others.sum(axis=1),
        "The same people's ratings of the text": [
            np.mean([w.rating for w in each if w.rating is not None]) for each in walked.values()
        ],
    }
    rows = [[label, interval(pearson, x, theirs, form=".2f")] for label, x in predictors.items()]
    same = writers[:, None] == writers
    centred = (each - same @ each / same.sum(axis=1) for each in (ours, theirs))
    rows.append(["Simulated success, within writers", interval(pearson, *centred, form=".2f")])
    rows.append(
        ["Half of the people with the others; the ceiling", noise_ceiling([*walked.values()])]
    )
    print_table("Each route's human success", ("Predictor", "Correlation"), rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
