"""The follower without its random reactions, and its score on routes that people typed."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from jointnlg.corpora.sail import SailExample, read_examples
from jointnlg.errors import CorpusError
from jointnlg.follower.inference import weigh
from jointnlg.language.grammar import builtin_grammar
from jointnlg.language.lenient import understand
from jointnlg.language.parsing import Parser
from jointnlg.storage import read_text
from jointnlg.world.grid import Cell, Pose, World, cell_at
from jointnlg.world.reading import read_map_file
from jointnlg.world.view import View


@dataclass(frozen=True)
class Following:
    examples: int
    accuracy: float
    standing_still: float  # the share that needs no move


def carry_out(
    text: str, world: World, parser: Parser, cell: Cell, heading: int | None
) -> Pose | None:
    """Where the words lead, or None if they call for no move. It passes over what it cannot do.

    Before it leaves a cell it reads on, so that later words can settle which way it faces.
    """
    headings = range(4) if heading is None else [heading]
    ways = {Pose(cell, each): _unlikely(world, Pose(cell, each)) for each in headings}
    acted = False
    for command in understand(text, parser):
        onward: dict[Pose, tuple[float, bool]] = {}
        for pose, before in ways.items():
            found = weigh(command, View(world, pose, frozenset()), parser, knows_names=True)
            for cost, moves in found or [(2.0, "")]:
                end, weighed = world.walk(pose, moves), (before + cost, bool(found))
                onward[end] = min(onward.get(end, weighed), weighed)
        best = min(onward, key=onward.__getitem__)
        acted |= onward[best][1] and (command.action in ("turn", "walk") or best not in ways)
        stayed = best.cell == next(iter(ways)).cell
        ways = {
            p: c for p, (c, _) in onward.items() if p == best or (stayed and p.cell == best.cell)
        }
    return min(ways, key=ways.__getitem__) if acted else None


def _unlikely(world: World, pose: Pose) -> float:
    """Of a heading that was not given: people begin with a way ahead and a wall behind."""
    ahead, behind = (world.step(pose.cell, pose.heading ^ turn) for turn in (0, 2))
    return 0.05 * (ahead is None) + 0.02 * (behind is not None)


def follow_all(world: World, parser: Parser, examples: Sequence[SailExample]) -> Following:
    """A sentence must end in the right cell and heading, and a route in the right cell."""

    def is_right(example: SailExample, end: Pose | None) -> bool:
        cell, heading = end or (cell_at(*example.start[:2]), example.start[2])
        any_heading = example.whole_route or example.end[2] is None
        return cell == cell_at(*example.end[:2]) and (any_heading or heading == example.end[2])

    right = sum(
        is_right(each, carry_out(each.text, world, parser, cell_at(*each.start[:2]), each.start[2]))
        for each in examples
    )
    still = sum(is_right(each, None) for each in examples)
    return Following(len(examples), right / len(examples), still / len(examples))


def follow(world: str | os.PathLike[str], routes: str | os.PathLike[str]) -> Following:
    """Execute the examples in SAIL's XML that are for this map, without random reactions."""
    plan, every = read_map_file(read_text(Path(world)), str(world)), read_examples(Path(routes))
    name = plan.name or Path(world).stem
    examples = [each for each in every if each.map.lower() in ("", name.lower())]
    if not examples:
        others = ", ".join(sorted({each.map for each in every})) or "none"
        raise CorpusError(f"{routes} has no example for the map {name!r}. Its maps: {others}.")
    for each in examples:
        if cell_at(*each.start[:2]) not in plan.world.area_of:
            raise CorpusError(f"{routes}, example {each.id}: {world} has no cell {each.start[:2]}.")
    return follow_all(plan.world, Parser(builtin_grammar(), *plan.world.names()), examples)
