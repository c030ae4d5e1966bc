"""The follower without its random reactions, and its score on routes that people typed."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from jointnlg.arguments import checked
from jointnlg.corpora.sail import SailExample, read_examples
from jointnlg.dialogue.engine import read_out
from jointnlg.errors import CorpusError
from jointnlg.follower.careful import CarefulFollower
from jointnlg.game.navigation import Walk
from jointnlg.language.grammar import builtin_grammar
from jointnlg.language.lenient import understand
from jointnlg.language.parsing import Parser
from jointnlg.storage import read_text
from jointnlg.world.grid import Cell, Pose, World, cell_at
from jointnlg.world.reading import read_map_file


@dataclass(frozen=True)
class Following:
    """How much of what people typed the follower can execute.

    Args:
        examples: How many sentences or routes there were.
        accuracy: The share that it ends in the recorded place.
        standing_still: The share that needs no move, which is the floor for ``accuracy``.
    """

    examples: int
    accuracy: float
    standing_still: float


def carry_out(
    text: str, world: World, parser: Parser, cell: Cell, heading: int | None
) -> Pose | None:
    """Return where the words lead a careful follower, or None if they call for no move."""
    starts = [Pose(cell, each) for each in (range(4) if heading is None else [heading])]
    follower, walk = CarefulFollower(parser, world, starts), Walk(world, starts[0])
    read_out(follower, walk, understand(text, parser))
    return walk.pose if follower.acted else None


def follow_all(world: World, parser: Parser, examples: Sequence[SailExample]) -> Following:
    """Score the examples. A route must end in the right cell, and a sentence also face right."""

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


@checked
def follow(world: str | os.PathLike[str], routes: str | os.PathLike[str]) -> Following:
    """Execute people's directions, without the follower's random reactions.

    Args:
        world: A SAIL map or a drawn world.
        routes: Sentences or whole routes in SAIL's XML. Those for other maps are left out.

    Returns:
        The share of them that lead the follower to the recorded place.
    """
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
