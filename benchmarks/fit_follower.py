"""Fits the follower to people's walks on SAIL's Grid, and writes jointnlg/follower/fitted.json.

    python benchmarks/fit_follower.py DATA

DATA holds the folders sail and sail-followers. No other map is used.

First the weights. Every way of reading a whole text has a probability in proportion to
exp(-cost), and the weights make the cells where people stopped most likely, whether those were
right or wrong. Then the settings in GRID, by simulating the follower itself. Of those with which it
arrives within two points as often as people, it takes the ones that best predict whether each walk
arrived.
"""

import json
import math
import sys
from collections.abc import Sequence
from itertools import product
from pathlib import Path

import numpy as np
from printing import print_table
from scipy import optimize, sparse

from jointnlg.core.storage import write_atomically
from jointnlg.corpora.sail import SailExample
from jointnlg.corpora.walks import HumanWalk, read_walks
from jointnlg.evaluation.following import LIKE_PEOPLE, Trial, load_routes, walks_on
from jointnlg.follower import flaws
from jointnlg.follower.interpreter import EVERYTHING, SEARCH, Interpreter, nouns_of, start_flaws
from jointnlg.language.lenient import understand
from jointnlg.language.parsing import Parser
from jointnlg.world.grid import Pose, World, cell_at
from jointnlg.world.view import View

SCALE = 3.0  # the prior's mean is the hand-set weights times this
PRIOR = 1.0  # its standard deviation
LEAST_WAY = 2.5  # so that to go the wrong way costs more than the turn to the way that was named
BEAM, WIDTH = 3.0, 30  # poses kept after a command: within this hand-set cost, and at most so many
SEARCHES = 2  # halls walked in search, for one command
LAPSE = 0.1  # the share of people who stop anywhere
SAMPLES, NEAR = 12, 0.02
GRID = {
    "temperature": (0.25, 0.35, 0.5),
    "tolerance": (0.5, 1.25),
    "patience": (60, 120),
    "slip_scale": (0.5, 1.0),
}
NAMES = list(flaws.HAND_SET)


class Lattice:
    """Every text's readings as one graph. A node is a pose after some commands of a text."""

    def __init__(self, interpreter: Interpreter) -> None:
        self.interpreter, self.costs = interpreter, [0.0]  # each node's least hand-set cost
        self.edges: list[tuple[int, int, int, flaws.Flaws]] = []  # level, source, target
        self.ends: list[tuple[int, int, int]] = []  # node, text, and the number of its stop
        self.stops: list[tuple[int, int]] = []  # the text, and how many people stopped there

    def _layer(self, level: int, arcs: list[tuple[int, Pose, flaws.Flaws, float]]) -> dict:
        least: dict[Pose, float] = {}
        for source, pose, _, cost in arcs:
            least[pose] = min(least.get(pose, math.inf), self.costs[source] + cost)
        kept = sorted(least, key=least.__getitem__)[:WIDTH]
        bound = least[kept[0]] + BEAM if kept else 0
        nodes = {pose: len(self.costs) + n for n, pose in enumerate(kept) if least[pose] < bound}
        self.costs += [least[pose] for pose in nodes]
        for source, pose, found, cost in arcs:
            if pose in nodes and self.costs[source] + cost < bound:
                self.edges.append((level, source, nodes[pose], found))
        return nodes

    def add(self, text: int, example: SailExample, commands: Sequence, walks: list[HumanWalk]):
        world, level = self.interpreter.world, 0
        starts = [Pose(cell_at(*example.start[:2]), heading) for heading in range(4)]
        nodes = self._layer(level, [(0, pose, start_flaws(world, pose), 0.0) for pose in starts])
        for command in commands:
            arcs, seen = [], set(nodes)
            for searched in range(SEARCHES + 1):
                onward = []
                for pose, node in nodes.items():
                    view = View(world, pose, frozenset())
                    for each in self.interpreter.options(command, view, EVERYTHING):
                        if each.kind != SEARCH:
                            arcs.append((node, each.end, each.flaws, each.cost))
                        elif each.end not in seen:
                            onward.append((node, each.end, each.flaws, each.cost))
                level += 1
                nodes = self._layer(level, onward if searched < SEARCHES else arcs)
                seen |= nodes.keys()
        stopped = [cell_at(*walk.stop) for walk in walks]
        for cell in sorted({*stopped, *(pose.cell for pose in nodes)}):
            self.ends += [(n, text, len(self.stops)) for p, n in nodes.items() if p.cell == cell]
            self.stops.append((text, stopped.count(cell)))


def fit_weights(lattice: Lattice, cells: int) -> dict[str, float]:
    """Maximise the posterior. The forward and backward sums give its gradient."""
    edges = sorted(lattice.edges, key=lambda edge: edge[0])
    level, source, target = np.array([edge[:3] for edge in edges]).T
    column = {name: n for n, name in enumerate(NAMES)}
    entries = [(amount, n, column[name]) for n, e in enumerate(edges) for name, amount in e[3]]
    amounts, rows, columns = np.array(entries, dtype=float).T
    table = sparse.csr_array(
        (amounts, (rows.astype(int), columns.astype(int))), (len(edges), len(NAMES))
    )
    levels = np.split(np.arange(len(edges)), np.flatnonzero(np.diff(level)) + 1)
    end, end_text, end_stop = np.array(lattice.ends).T
    text, people = np.array(lattice.stops).T
    prior = SCALE * np.array([flaws.HAND_SET[name] for name in NAMES])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        factor = np.exp(-(table @ weights))
        forward, backward = np.zeros((2, len(lattice.costs)))
        forward[0] = 1
        for at in levels:
            np.add.at(forward, target[at], forward[source[at]] * factor[at])
        total = np.bincount(end_text, forward[end])
        share = np.bincount(end_stop, forward[end], len(text)) / total[text]
        chance = (1 - LAPSE) * share + LAPSE / cells
        slope = people * (1 - LAPSE) / chance
        backward[end] = (slope[end_stop] - np.bincount(text, slope * share)[end_text]) / total[
            end_text
        ]
        for at in reversed(levels):
            np.add.at(backward, source[at], backward[target[at]] * factor[at])
        gradient = table.T @ (forward[source] * factor * backward[target])
        pull = (weights - prior) / PRIOR
        return -people @ np.log(chance) + pull @ pull / 2, gradient + pull / PRIOR

    bounds = [(LEAST_WAY if name.startswith("way_") else 0, None) for name in NAMES]
    found = optimize.minimize(loss, prior, jac=True, bounds=bounds)
    before, after = np.array([loss(prior)[0], found.fun]) / people.sum()
    print(f"Loss per walk: {before:.3f} by hand, {after:.3f} fitted")
    return {name: round(float(each), 2) for name, each in zip(NAMES, found.x, strict=True)}


def fit_settings(
    world: World, parser: Parser, routes: Sequence[tuple[SailExample, list[HumanWalk]]]
) -> dict[str, float]:
    theirs = np.array([walk.arrived for _, walks in routes for walk in walks])
    rows = []
    for values in product(*GRID.values()):
        trial = Trial(world, parser, LIKE_PEOPLE.changed(**dict(zip(GRID, values, strict=True))))
        success = [trial.success(route, SAMPLES) for route, _ in routes]
        ours = np.repeat(success, [len(walks) for _, walks in routes])
        # The second term takes out what the few samples add to the squared error.
        brier = np.mean((ours - theirs) ** 2 - ours * (1 - ours) / (SAMPLES - 1))
        rows.append((max(abs(ours.mean() - theirs.mean()) - NEAR, 0), brier, ours.mean(), *values))
    header = ("Brier score", "Arrive", *GRID)
    print_table("The best settings", header, [np.round(row[1:], 3) for row in sorted(rows)[:8]])
    return dict(zip(GRID, min(rows)[3:], strict=True))


def main(data: Path) -> None:
    sail = data / "sail"
    world, parser, examples = load_routes(sail / "maps/map-grid.xml", sail / "data/Paragraph.xml")
    walked = walks_on(examples, read_walks(data / "sail-followers")[0])
    routes = [(examples[n], walks) for n, walks in walked.items()]
    lattice = Lattice(Interpreter(world, parser, flaws.HAND_SET, False))
    for text, (route, walks) in enumerate(routes):
        lattice.add(text, route, understand(route.text, parser, nouns_of(world)), walks)
    weights = fit_weights(lattice, len(world.area_of))
    path = Path(flaws.__file__).with_name("fitted.json")
    write_atomically(path, json.dumps(weights, indent=1) + "\n")
    flaws.fitted.cache_clear()
    print("The defaults of FollowerSettings should be", fit_settings(world, parser, routes))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
