"""Where people on SAIL's Grid go wrong or look at the text again, and whether detail helps.

    python benchmarks/information_need.py DATA

A stretch is a route's sentences up to and including one that takes a step. A person meets it if
they have kept to the recorded path so far. Intervals are 95%, from resampling the routes.
"""

import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
from printing import print_table

from jointnlg.corpora.sail import SailExample, read_examples
from jointnlg.corpora.walks import FORWARD, LOOK, HumanWalk, read_walks
from jointnlg.evaluation.following import LIKE_PEOPLE, Trial, load_routes, walks_on
from jointnlg.follower.interpreter import Interpreter, best_of
from jointnlg.tasks.navigation import Walk
from jointnlg.world.grid import Pose, cell_at

Point = tuple[int, int]


class Stretch(NamedTuple):
    cells: list[Point]  # after each step
    first: bool
    bare: bool  # no turn or walk in it has a count, a side, a rank or a second feature
    several: bool  # some turn or walk in it has no reading, or more than one as good as the best
    count: int  # the steps that its words count, or 0
    writer: str


class Meeting(NamedTuple):
    route: int
    stretch: Stretch
    wrong: bool
    looked: bool


def cells_of(points: Sequence[tuple]) -> list[Point]:
    return [cell for cell, _ in groupby(point[:2] for point in points)]


def stretches(sentences: Sequence[SailExample], trial: Trial) -> Iterator[Stretch]:
    follower, world = trial.follower(Random(0)), trial.world
    interpreter = Interpreter(world, trial.parser, follower.weights, False)
    first, commands, several = True, [], False
    for sentence in sentences:
        x, y, heading = sentence.start
        walk = Walk(world, Pose(cell_at(x, y), heading or 0))
        for command in follower.understand(sentence.text, world):
            best = best_of(interpreter.options(command, walk.view()), trial.settings.temperature)
            if command.action in ("turn", "walk"):
                commands.append(command)
                several |= len({each.end for each in best}) != 1
            walk.move(min(best).moves if best else "")
        if cells := cells_of(sentence.path)[1:]:
            count = max((c.amount or 0 for c in commands if c.action == "walk"), default=0)
            bare = all(command.bare for command in commands)
            yield Stretch(cells, first, bare, several, round(count), sentence.writer)
            first, commands, several = False, [], False


def meetings(route: int, parts: Sequence[Stretch], walk: HumanWalk) -> Iterator[Meeting]:
    """Going straight on past a stretch's end counts against it, and not against the next."""
    walked = cells_of(walk.actions)
    meant = [walked[0], *(cell for part in parts for cell in part.cells)]
    kept = next((n for n, cell in enumerate(meant) if walked[n : n + 1] != [cell]), len(meant))
    overshot = 2 <= kept < len(walked) and all(
        a + c == 2 * b for a, b, c in zip(*walked[kept - 2 : kept + 1], strict=True)
    )
    fault = kept - overshot if kept < len(meant) else len(meant) - (len(walked) > kept)
    names = [action[3] for action in walk.actions]
    looks = {names[:n].count(FORWARD) for n, name in enumerate(names) if name == LOOK}
    done = 0
    for part in parts:
        steps = range(done, done := done + len(part.cells))
        yield Meeting(route, part, fault <= done, not looks.isdisjoint(steps))
        if fault <= done:
            return


def runs_between_looks(walk: HumanWalk) -> Iterator[tuple[int, bool]]:
    """Yield how many moves were made after each reading, and whether a look ended them.

    A move is a turn of any size or a straight walk. The first turn is left out, as people look
    round before they start.
    """
    names = [action[3] for action in walk.actions[:-1]]
    moves = 0
    start = names.index(FORWARD) if FORWARD in names else len(names)
    for kind, _ in groupby(name if name in (FORWARD, LOOK) else "turn" for name in names[start:]):
        if kind == LOOK:
            yield moves, True
        moves = 0 if kind == LOOK else moves + 1
    yield moves, False


def share(met: Sequence[Meeting], test: Callable[[Stretch], bool], field: str) -> np.ndarray:
    """Return the share in the data, and in each of the same 1,000 resamplings of the routes."""
    size = max(each.route for each in met) + 1
    draws = np.random.default_rng(0).multinomial(size, [1 / size] * size, 1000)
    chosen = [each for each in met if test(each.stretch)]
    weights = np.vstack([np.ones(size), draws])[:, [each.route for each in chosen]]
    with np.errstate(invalid="ignore"):  # a resampling may lack such stretches
        return weights @ [getattr(each, field) for each in chosen] / weights.sum(axis=1)


def shown(shares: np.ndarray) -> str:
    low, high = np.nanpercentile(shares[1:], [2.5, 97.5])
    return f"{shares[0]:.0%} [{100 * low:.0f}, {100 * high:.0f}]"


def gap_within_writers(met: Sequence[Meeting]) -> np.ndarray:
    """Return how much more often bare stretches go wrong, by writer and place in the text."""
    gaps, weights = [], []
    for group in sorted({(each.stretch.writer, each.stretch.first) for each in met}):
        tests = [
            lambda s, key=(*group, bare): (s.writer, s.first, s.bare) == key for bare in (1, 0)
        ]
        one, other = (sum(test(each.stretch) for each in met) for test in tests)
        if one and other:
            gaps.append(share(met, tests[0], "wrong") - share(met, tests[1], "wrong"))
            weights.append(one * other / (one + other))  # as Mantel and Haenszel weigh strata
    return np.ma.average(np.ma.masked_invalid(gaps), axis=0, weights=weights).filled(np.nan)


KINDS: dict[str, Callable[[Stretch], bool]] = {
    "The first stretch": lambda s: s.first,
    "Later, several readings or none": lambda s: not s.first and s.several,
    "Later, one reading, bare": lambda s: not (s.first or s.several) and s.bare,
    "Later, one reading, detailed": lambda s: not (s.first or s.several or s.bare),
    "Later, a count of 1 to 3": lambda s: not s.first and 1 <= s.count <= 3,
    "Later, a count of 4 to 7": lambda s: not s.first and 4 <= s.count <= 7,
    "The first, bare": lambda s: s.first and s.bare,
    "The first, detailed": lambda s: s.first and not s.bare,
}


def main(data: Path) -> None:
    sail = data / "sail"
    world, parser, routes = load_routes(sail / "maps/map-grid.xml", sail / "data/Paragraph.xml")
    sentences = read_examples(sail / "data/SingleSentence.xml")
    walked = walks_on(routes, read_walks(data / "sail-followers")[0])
    trial, met = Trial(world, parser, LIKE_PEOPLE), []
    runs: Counter[tuple[int, bool]] = Counter()
    for n, walks in walked.items():
        parts = list(stretches([each for each in sentences if each.name == routes[n].name], trial))
        meant = cells_of(routes[n].path)
        for walk in walks:
            met += meetings(n, parts, walk)
            if cells_of(walk.actions) == meant:
                runs.update(runs_between_looks(walk))
    wrong = {name: share(met, test, "wrong") for name, test in KINDS.items()}
    rows = [
        [
            name,
            sum(test(m.stretch) for m in met),
            shown(wrong[name]),
            shown(share(met, test, "looked")),
        ]
        for name, test in KINDS.items()
    ]
    print_table("Stretches", ("Stretch", "Met", "Went wrong", "Looked again"), rows)
    several, bare, detailed = list(wrong.values())[1:4]
    doubt = (bare - detailed) / (several - detailed)
    print(f"\nBare words act as unclear ones do (doubt): {shown(doubt)}")
    print(f"Bare less detailed, within writers: {shown(gap_within_writers(met))}")
    rows = []
    for moves in range(1, 7):
        looked, more = runs[moves, True], sum(n for (m, _), n in runs.items() if m > moves)
        rows.append([moves, looked + more, f"{more / (looked + more):.0%}"])
    print_table("On walks without error", ("Moves since reading", "Times", "Went on unaided"), rows)
    more = sum(n * (m - 2) for (m, _), n in runs.items() if m > 2)
    looked = sum(n for (m, look), n in runs.items() if m >= 2 and look)
    print(f"\nAfter two moves or more, went on unaided (recall): {more / (more + looked):.0%}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
