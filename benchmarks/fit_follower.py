"""Cross-validates the follower on SAIL's maps, then fits it to both and writes its fitted.json.

    python benchmarks/fit_follower.py DATA

DATA holds the folders sail and sail-followers. Intervals are 95%, from resampling the routes.

A fit has two steps. First the weights: every way of reading a whole text has a probability in
proportion to exp(-cost), and the weights make the cells where people stopped most likely, whether
those were right or wrong. Then the temperature, by simulating the follower itself: it is the one
at which it arrives most nearly as often as those people.
"""

import json
import math
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from follower_and_people import interval, noise_ceiling, pearson, pooled
from printing import print_table
from scipy import optimize, sparse

from jointnlg.core.storage import write_atomically
from jointnlg.corpora.walks import HumanWalk, read_walks
from jointnlg.evaluation.following import (
    CAREFUL,
    LIKE_PEOPLE,
    SAMPLES,
    Trial,
    load_routes,
    walks_on,
)
from jointnlg.follower import flaws
from jointnlg.follower.interpreter import EVERYTHING, SEARCH, Interpreter, nouns_of
from jointnlg.language.commands import Command
from jointnlg.language.lenient import understand
from jointnlg.world.grid import Pose, cell_at
from jointnlg.world.view import View

NAMES, PRIOR = list(flaws.HAND_SET), np.array(list(flaws.HAND_SET.values()))
SPREAD = 0.15  # the prior's standard deviation, as a share of each hand-set weight
BEAM, WIDTH = 9.0, 30  # poses kept after a command: within this hand-set cost, and at most so many
LEGS = 4  # of a search, for one command
LAPSE = 0.1  # the share of people who stop anywhere
TEMPERATURES = (0.25, 0.4, 0.55, 0.7)
TRIES = 8  # simulated people for each route and temperature

Arc = tuple[int, Pose, flaws.Flaws]  # from a node to a pose


class Maze:
    """A map's routes with people's walks, and all their readings as one graph.

    A node is a pose after some commands of a text. An ending is a text and a cell to stop in.
    """

    def __init__(self, data: Path, name: str, walks: Sequence[HumanWalk]) -> None:
        files = data / f"sail/maps/map-{name.lower()}.xml", data / "sail/data/Paragraph.xml"
        self.name, (self.world, self.parser, examples) = name, load_routes(*files)
        walked = walks_on(examples, walks)
        self.routes, self.walks = [examples[n] for n in walked], list(walked.values())
        self.counts = np.array([len(each) for each in self.walks])
        self.people = np.array([np.mean([walk.arrived for walk in each]) for each in self.walks])
        self._interpreter = Interpreter(self.world, self.parser, flaws.HAND_SET, False)
        self._costs = [0.0]  # each node's least hand-set cost
        self._edges: list[tuple[int, int, int, flaws.Flaws]] = []  # level, source, target
        ends, endings = [], []  # a last node and its ending; a text and how many people end so
        for text, route in enumerate(self.routes):
            start = cell_at(*route.start[:2])
            nodes = self._layer(0, [(0, Pose(start, heading), ()) for heading in range(4)])
            for n, command in enumerate(understand(route.text, self.parser, nouns_of(self.world))):
                nodes = self._follow(command, nodes, n * (LEGS + 1))
            stopped = [cell_at(*walk.stop) for walk in self.walks[text]]
            for cell in sorted({*stopped, *(pose.cell for pose in nodes)}):
                ends += [(node, len(endings)) for pose, node in nodes.items() if pose.cell == cell]
                endings.append((text, stopped.count(cell)))
        self._ends, self._endings = np.array(ends).T, np.array(endings).T
        self._edges.sort(key=lambda edge: edge[0])
        level, self._source, self._target = np.array([edge[:3] for edge in self._edges]).T
        self._levels = np.split(np.arange(len(level)), np.flatnonzero(np.diff(level)) + 1)
        entries = [(a, n, NAMES.index(f)) for n, e in enumerate(self._edges) for f, a in e[3]]
        amounts, *places = zip(*entries, strict=True)
        self._table = sparse.csr_array((amounts, places), (len(level), len(NAMES)), dtype=float)

    def _follow(self, command: Command, nodes: dict[Pose, int], level: int) -> dict[Pose, int]:
        """Add the readings of a command, from these nodes and from where a search may lead."""
        done: list[Arc] = []
        seen, searching = set(nodes), set()
        for leg in range(1, LEGS + 2):
            onward: list[Arc] = []
            for pose, node in nodes.items():
                view = View(self.world, pose, frozenset())
                for each in self._interpreter.options(command, view, EVERYTHING):
                    if each.kind != SEARCH:
                        done.append((node, each.end, each.flaws))
                    elif each.end not in seen:
                        paid = flaws.flaw("search", -each.searching * (pose in searching))
                        onward.append((node, each.end, each.flaws + paid))
            searching |= {pose for _, pose, found in onward if "search" in dict(found)}
            nodes = self._layer(level + leg, onward if leg <= LEGS else done)
            seen |= nodes.keys()
        return nodes

    def _layer(self, level: int, arcs: list[Arc]) -> dict[Pose, int]:
        totals = [self._costs[node] + flaws.cost(found, flaws.HAND_SET) for node, _, found in arcs]
        bound, least = min(totals, default=0) + BEAM, {}
        for (_, pose, _), total in zip(arcs, totals, strict=True):
            least[pose] = min(least.get(pose, math.inf), total)
        kept = [pose for pose in sorted(least, key=least.get)[:WIDTH] if least[pose] < bound]
        nodes = {pose: len(self._costs) + n for n, pose in enumerate(kept)}
        self._costs += [least[pose] for pose in nodes]
        for (source, pose, found), total in zip(arcs, totals, strict=True):
            if pose in nodes and total < bound:
                self._edges.append((level, source, nodes[pose], found))
        return nodes

    def loss(self, weights: np.ndarray) -> tuple[float, np.ndarray]:
        """Return the log loss of where people stopped, and its gradient by forward-backward."""
        (end, ending), (text, people) = self._ends, self._endings
        source, target, factor = self._source, self._target, np.exp(-(self._table @ weights))
        forward, backward = np.zeros((2, len(self._costs)))
        forward[0] = 1
        for at in self._levels:
            np.add.at(forward, target[at], forward[source[at]] * factor[at])
        total = np.bincount(text[ending], forward[end])[text]
        share = np.bincount(ending, forward[end], len(text)) / total
        chance = (1 - LAPSE) * share + LAPSE / len(self.world.area_of)
        slope = people * (1 - LAPSE) / chance
        backward[end] = ((slope - np.bincount(text, slope * share)[text]) / total)[ending]
        for at in reversed(self._levels):
            np.add.at(backward, source[at], backward[target[at]] * factor[at])
        gradient = self._table.T @ (forward[source] * factor * backward[target])
        return -people @ np.log(chance), gradient

    def simulate(self, weights: flaws.Weights, temperature: float, samples: int) -> np.ndarray:
        """Return the share of simulated people who arrive, for each route."""
        settings = LIKE_PEOPLE.changed(temperature=temperature)
        trial = Trial(self.world, self.parser, settings, weights)
        return np.array([trial.success(route, samples) for route in self.routes])


def fit(mazes: Sequence[Maze]) -> tuple[flaws.Weights, float]:
    """Return the weights and the temperature for people's walks in these mazes."""

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        losses, gradients = zip(*(maze.loss(weights) for maze in mazes), strict=True)
        pull = (weights - PRIOR) / (SPREAD * PRIOR)
        return sum(losses) + pull @ pull / 2, sum(gradients) + pull / (SPREAD * PRIOR)

    def sharpened(temperature: float) -> flaws.Weights:
        """A low temperature makes every flaw rarer, but lures must stay as common as they are."""
        weights = dict(zip(NAMES, found, strict=True))
        weights["lured"] *= temperature
        return {name: round(float(weight), 2) for name, weight in weights.items()}

    def surplus(temperature: float) -> float:
        weights = sharpened(temperature)
        return sum(m.counts @ (m.simulate(weights, temperature, TRIES) - m.people) for m in mazes)

    found = optimize.minimize(loss, PRIOR, jac=True, bounds=[(0, None)] * len(NAMES)).x
    temperature = min(TEMPERATURES, key=lambda each: abs(surplus(each)))
    return sharpened(temperature), temperature


def fold(fitting: Maze, tested: Maze) -> dict[str, object]:
    weights, temperature = fit([fitting])
    ours, theirs = tested.simulate(weights, temperature, SAMPLES), tested.people
    careful = Trial(tested.world, tested.parser, CAREFUL, weights)
    return {
        "": f"Fitted on {fitting.name}, tested on {tested.name}",
        "Routes; people's walks": f"{len(theirs)}; {tested.counts.sum():,}",
        "Temperature": temperature,
        "People arrive": interval(pooled, theirs, tested.counts),
        "Simulated people": interval(pooled, ours, tested.counts),
        "Simulated less people": interval(pooled, ours - theirs, tested.counts),
        "Correlation with people, by route": interval(pearson, ours, theirs, form=".2f"),
        "Half of the people with the others; the ceiling": noise_ceiling(tested.walks),
        "Routes executed, limits off": f"{np.mean([*map(careful.executes, tested.routes)]):.1%}",
    }


def main(data: Path) -> None:
    walks = read_walks(data / "sail-followers")[0]
    mazes = [Maze(data, name, walks) for name in ("Grid", "L")]
    one, other = fold(*reversed(mazes)), fold(*mazes)
    header, *rows = ((name, one[name], other[name]) for name in one)
    print_table("Cross-validation", header, rows)
    weights, temperature = fit(mazes)
    path = Path(flaws.__file__).with_name("fitted.json")
    write_atomically(path, json.dumps(weights, indent=1) + "\n")
    print(f"\nFitted on both, and written to {path}. The temperature should be {temperature}.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
