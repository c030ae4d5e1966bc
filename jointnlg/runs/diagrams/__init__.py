"""The 2012 paper's diagrams, drawn from a run's own tables."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from matplotlib.figure import Figure

from jointnlg.agents.hierarchical import HierarchicalAgent
from jointnlg.core.errors import SettingsError, StorageError
from jointnlg.core.outputs import check_output
from jointnlg.core.plotting import FORMATS, image
from jointnlg.core.settings import suggest
from jointnlg.core.storage import write_atomically
from jointnlg.realisers.compiled import CompiledRealiser
from jointnlg.runs.diagrams.hierarchy import draw_hierarchy
from jointnlg.runs.diagrams.realisers import draw_network, draw_trellis
from jointnlg.runs.record import RunParts

_OF_REALISER = {"bn": ("network", draw_network), "hmm": ("trellis", draw_trellis)}


def diagrams(parts: RunParts) -> dict[str, Callable[[], Figure]]:
    """Return a function that draws each of the run's diagrams, under the name of its file."""
    found: dict[str, Callable[[], Figure]] = {}
    agent, realiser, kind = parts.agent, parts.realiser, parts.settings.realiser.kind
    if isinstance(agent, HierarchicalAgent):
        subtasks = [each.subtask for each in agent.learners.values()]
        met = {name: agent.experience(name) for name in agent.learners}
        found["hierarchy"] = partial(draw_hierarchy, subtasks, met)
    if isinstance(realiser, CompiledRealiser) and kind in _OF_REALISER:
        name, draw = _OF_REALISER[kind]
        found |= {f"{name}-{each}": partial(draw, realiser, each) for each in realiser.types}
    if not found:
        raise SettingsError(
            f"there is nothing to draw of the agent {parts.settings.agent.kind} or the realiser "
            f"{kind}. Give a run with --agent hierarchy or hsmq, or with --realiser bn or hmm."
        )
    return found


def write_diagrams(
    parts: RunParts, folder: Path, formats: Sequence[str], replace: bool
) -> list[Path]:
    """Write every diagram in every format, once it is sure that none destroys a user's file."""
    if unknown := [each for each in formats or [""] if each not in FORMATS]:
        raise SettingsError(f"unknown format {unknown[0]!r}. {suggest(unknown[0], FORMATS)}")
    found = diagrams(parts)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise StorageError(
            f"cannot use {folder} as a folder: {error.strerror}. Choose another --out."
        ) from None
    files = {name: [folder / f"{name}.{kind}" for kind in dict.fromkeys(formats)] for name in found}
    written = [path for paths in files.values() for path in paths]
    for path in written:
        check_output(path, "diagram", replace)
    for name, draw in found.items():
        figure = draw()
        for path in files[name]:
            write_atomically(path, image(figure, path.suffix[1:], "diagram"))
    return written
