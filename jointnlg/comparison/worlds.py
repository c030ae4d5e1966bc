"""Keeps a seed's worlds in the process, since all of its conditions meet the same ones.

A world remembers what is seen from where, so it is quicker to play the second time. It follows from
the seed and the settings alone, and so a result is the same whether or not it was kept.
"""

from dataclasses import dataclass, field

from jointnlg.dialogue.simulation import Simulation, stream
from jointnlg.tasks.task import Task

_MOST_CELLS = 1_000_000  # which the default comparison's worlds of one seed stay below


@dataclass
class _Kept:
    source: object = None  # the seed and the settings that made them
    tasks: dict[tuple[int, str, int], Task] = field(default_factory=dict)
    cells: int = 0


_kept = _Kept()


def share_worlds(simulation: Simulation, seed: int, split: str, count: int) -> None:
    """Give the simulation the kept worlds, with as many of these as there is room for."""
    settings = simulation.settings
    if simulation.plan:  # A given world is kept already.
        return
    if (source := (seed, settings.kind, settings.world, settings.hunt)) != _kept.source:
        forget_worlds()
        _kept.source = source
    simulation.drawn = _kept.tasks
    for key in ((seed, split, number) for number in range(count)):
        if _kept.cells >= _MOST_CELLS:
            return
        if key not in _kept.tasks:
            task = _kept.tasks[key] = simulation.task(stream(*key, "world"))
            _kept.cells += len(task.world.area_of)


def forget_worlds() -> None:
    _kept.source, _kept.tasks, _kept.cells = None, {}, 0
