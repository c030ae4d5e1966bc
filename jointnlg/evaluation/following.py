"""The follower on directions that people typed, and beside people who followed the same ones."""

import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from jointnlg.core import limits
from jointnlg.core.arguments import FilePath, checked, require_between
from jointnlg.core.errors import CorpusError, SettingsError
from jointnlg.core.outputs import check_output, marked_line
from jointnlg.core.storage import Json, write_atomically
from jointnlg.corpora.sail import Point, SailExample, read_examples
from jointnlg.corpora.tables import builtin_tables
from jointnlg.corpora.walks import HumanWalk, read_walks
from jointnlg.dialogue.engine import read_out
from jointnlg.follower.flaws import Weights
from jointnlg.follower.reactions import fit_reactions
from jointnlg.follower.simulated import LIMITS_OFF, Follower, FollowerSettings
from jointnlg.language.grammar import builtin_grammar
from jointnlg.language.parsing import Parser
from jointnlg.tasks.navigation import Walk
from jointnlg.world.grid import Cell, Pose, World, cell_at
from jointnlg.world.reading import read_map_file, world_text

SAMPLES = 50  # simulated people for each example, where they are needed and no number is given
LIKE_PEOPLE, CAREFUL = FollowerSettings(), FollowerSettings(**LIMITS_OFF)


@dataclass(frozen=True)
class Following:
    """How the follower does on what people typed. A figure that was not asked for is None.

    Args:
        examples: How many sentences or routes there were.
        accuracy: The share that the follower, with its limits off, ends in the recorded place.
        standing_still: The share that needs no move, which is the floor for ``accuracy``.
        samples: How many simulated people followed each example.
        simulated: The share of them who arrive. With traces it is taken over the same routes as
            ``people``, and each route counts as often as people walked it.
        people: The share of real people's walks that arrive.
        correlation: Pearson's, between the routes' simulated and human success. It is None if
            either is the same for all routes.
        walks: How many walks by people were used.
        damaged_walks: How many were passed over as damaged, on any map.
        success: For each example in turn, the share of simulated people who arrive.
    """

    examples: int
    accuracy: float
    standing_still: float
    samples: int | None = None
    simulated: float | None = None
    people: float | None = None
    correlation: float | None = None
    walks: int | None = None
    damaged_walks: int | None = None
    success: tuple[float, ...] = field(default=(), repr=False)

    def to_json(self) -> Json:
        """Gather the figures that were asked for.

        Returns:
            Those figures by name, without each example's ``success``.
        """
        names = ["examples", "accuracy", "standing_still"]
        names += ["samples", "simulated"] if self.samples else []
        names += ["people", "correlation", "walks", "damaged_walks"] if self.walks else []
        return {name: getattr(self, name) for name in names}


class Trial:
    """Lets followers with some settings read directions in one world.

    ``weights`` stand in for those that the settings name, to try a fit before it is kept.
    """

    def __init__(
        self,
        world: World,
        parser: Parser,
        settings: FollowerSettings,
        weights: Weights | None = None,
    ) -> None:
        self.world, self.parser, self.settings, self._weights = world, parser, settings, weights
        types = tuple(parser.grammar.types)
        self._model = fit_reactions(builtin_tables(), types, settings.features)

    def follower(self, rng: Random) -> Follower:
        familiar = rng.random() < self.settings.familiar
        follower = Follower(self.settings, self._model, self.parser, familiar, rng)
        follower.weights = self._weights or follower.weights
        return follower

    def end(
        self, text: str, cell: Cell, heading: int | None, rng: Random, to_goal: bool = False
    ) -> Pose | None:
        """Return where the words lead one follower, or None if they call for no move.

        Whoever knows that they lead ``to_goal`` walks on after a last turn.
        """
        start = Pose(cell, rng.randrange(4) if heading is None else heading)
        follower, walk = self.follower(rng), Walk(self.world, start)
        commands = follower.understand(text, self.world)
        if to_goal and commands and commands[-1].action == "turn":
            commands += follower.understand("go straight ahead", self.world)
        responses = read_out(follower, walk, commands, oriented=heading is not None)
        moved = walk.pose.cell != cell if heading is None else walk.pose != start
        acted = (
            command.action in ("turn", "walk") and response.reaction != "help"
            for command, response in zip(commands, responses, strict=True)
        )
        return walk.pose if moved or any(acted) else None

    def success(self, example: SailExample, samples: int, seed: int = 0) -> float:
        """Return the share who arrive. On a route that means its goal, as it did for people."""
        ends = self._ends(example, samples, seed)
        return sum(_is_right(example, end, example.goal) for end in ends) / samples

    def executes(self, example: SailExample) -> bool:
        """Tell whether one follower ends where the recorded path does."""
        return _is_right(example, *self._ends(example, 1, 0))

    def _ends(self, example: SailExample, samples: int, seed: int) -> list[Pose | None]:
        """Other examples have no bearing on the draws."""
        rng, (x, y, heading) = Random(f"{seed} {example.id}"), example.start
        cell, to_goal = cell_at(x, y), example.whole_route
        return [self.end(example.text, cell, heading, rng, to_goal) for _ in range(samples)]


def _is_right(example: SailExample, end: Pose | None, goal: Point | None = None) -> bool:
    """A route must end in the right cell, and a sentence must also face the right way."""
    cell, heading = end or (cell_at(*example.start[:2]), example.start[2])
    any_heading = example.whole_route or example.end[2] is None
    return cell == cell_at(*goal or example.end[:2]) and (any_heading or heading == example.end[2])


def careful_trial(world: World, parser: Parser) -> Trial:
    return Trial(world, parser, CAREFUL.changed(familiar=1.0))


def load_routes(world: FilePath, routes: FilePath) -> tuple[World, Parser, list[SailExample]]:
    """Read a map, and those of the examples that are for it."""
    plan = read_map_file(world_text(Path(world)), str(world))
    plan.require_grid("`follow`")
    every = read_examples(Path(routes))
    name = plan.name or Path(world).stem
    examples = [each for each in every if each.map.lower() in ("", name.lower())]
    if not examples:
        others = ", ".join(sorted({each.map for each in every})) or "none"
        raise CorpusError(f"{routes} has no example for the map {name!r}. Its maps: {others}.")
    for each in examples:
        if cell_at(*each.start[:2]) not in plan.world.area_of:
            raise CorpusError(f"{routes}, example {each.id}: {world} has no cell {each.start[:2]}.")
    return plan.world, Parser(builtin_grammar(), *plan.world.names()), examples


def walks_on(
    examples: Sequence[SailExample], walks: Sequence[HumanWalk]
) -> dict[int, list[HumanWalk]]:
    """Return the walks of each whole route that has any, by its place among the examples."""
    named: dict[str, list[HumanWalk]] = {}
    for walk in walks:
        named.setdefault(walk.text, []).append(walk)
    return {n: named[e.name] for n, e in enumerate(examples) if e.whole_route and e.name in named}


def _beside_people(success: Sequence[float], walked: Mapping[int, Sequence[HumanWalk]]) -> Json:
    ours, counts = [success[n] for n in walked], [len(each) for each in walked.values()]
    theirs = [statistics.fmean(walk.arrived for walk in each) for each in walked.values()]
    varied = len(set(ours)) > 1 and len(set(theirs)) > 1
    return {
        "simulated": statistics.fmean(ours, counts),
        "people": statistics.fmean(theirs, counts),
        "correlation": statistics.correlation(ours, theirs) if varied else None,
        "walks": sum(counts),
    }


@checked
def follow(
    world: FilePath,
    routes: FilePath,
    *,
    samples: int | None = None,
    outputs: FilePath | None = None,
    traces: FilePath | None = None,
    plot: FilePath | None = None,
    seed: int = 0,
    replace: bool = False,
    encoding: str | None = None,
) -> Following:
    """Execute people's directions, and estimate how many people would arrive by each.

    Args:
        world: A SAIL map or a drawn world.
        routes: Sentences or whole routes in SAIL's XML. Those for other maps are left out.
        samples: How many simulated people follow each. ``outputs`` and ``traces`` imply 50.
        outputs: A file to write, with a JSON line of ``id`` and ``success`` for each example.
        traces: A folder of real people's walks on these routes, to compare with.
        plot: A PNG or SVG file to write, of simulated against human success. It needs ``traces``.
        seed: The seed of the simulated people.
        replace: Whether ``outputs`` and ``plot`` may replace files that are not earlier outputs.
        encoding: The encoding of text files that are not Unicode, in place of a guess.

    Returns:
        The figures.
    """
    if samples is None and (outputs or traces):
        samples = SAMPLES
    if samples is not None:
        require_between("samples", samples, 1, limits.SAMPLES)
    if plot and not (traces and Path(plot).suffix.lower() in (".png", ".svg")):
        raise SettingsError(f"{plot}: a plot needs traces, and a name that ends in .png or .svg.")
    inputs = (world, routes, traces)
    check_output(outputs or None, "success", replace, inputs)
    check_output(plot or None, "success-plot", replace, inputs)
    place, parser, examples = load_routes(world, routes)
    walks, damaged = read_walks(Path(traces)) if traces else ([], 0)
    if not (walked := walks_on(examples, walks)) and traces:
        raise CorpusError(
            f"{traces} has no usable walk on a route of {routes} in this map. Give whole routes, "
            "whose <instruction> has the filename that the walks name, as in Paragraph.xml."
        )
    careful = careful_trial(place, parser)
    figures: Json = {
        "examples": len(examples),
        "accuracy": statistics.fmean(careful.executes(each) for each in examples),
        "standing_still": statistics.fmean(_is_right(each, None) for each in examples),
    }
    if samples is None:
        return Following(**figures)
    trial = Trial(place, parser, LIKE_PEOPLE)
    success = tuple(trial.success(each, samples, seed) for each in examples)
    figures |= {"samples": samples, "simulated": statistics.fmean(success), "success": success}
    if traces:
        figures |= _beside_people(success, walked) | {"damaged_walks": damaged}
    if outputs:
        rows = ({"id": e.id, "success": s} for e, s in zip(examples, success, strict=True))
        write_atomically(Path(outputs), "".join(marked_line("success", row) for row in rows))
    if plot:
        from jointnlg.evaluation.following_plot import success_plot

        write_atomically(Path(plot), success_plot(success, walked, Path(plot).suffix[1:].lower()))
    return Following(**figures)
