"""``plot``: the learning curves of several runs in one figure."""

from collections.abc import Sequence
from pathlib import Path

from jointnlg.agents.episodes import Outcome
from jointnlg.core.arguments import FilePath, checked
from jointnlg.core.errors import SettingsError
from jointnlg.core.outputs import check_output
from jointnlg.core.plotting import FORMATS, image
from jointnlg.core.storage import write_atomically
from jointnlg.runs.figures import draw_curves
from jointnlg.runs.folders import read_begun, read_run


@checked
def plot(runs: Sequence[FilePath], out: FilePath, *, replace: bool = False) -> list[str]:
    """Draw the runs' reward, success and turns over training. No code in their folders is run.

    Args:
        runs: Folders that ``train`` wrote. An unfinished run is drawn up to its checkpoint.
        out: The figure's file, whose name ends in .png, .svg or .pdf.
        replace: Whether the figure may replace a file that is not an earlier output.

    Returns:
        The label of each run's curve, which is its folder's name, or its path if names are alike.
    """
    if not runs:
        raise SettingsError("runs must be a list of one or more folders.")
    if (suffix := Path(out).suffix.lower().removeprefix(".")) not in FORMATS:
        raise SettingsError(f"cannot tell the format of {out}. End its name in .png, .svg or .pdf.")
    check_output(out, "curves", replace, runs)
    folders = list({Path(each).resolve(): Path(each) for each in runs}.values())
    names = [folder.resolve().name for folder in folders]
    labels = names if len({*names}) == len(names) else list(map(str, folders))
    curves = dict(zip(labels, map(_history, folders), strict=True))
    write_atomically(Path(out), image(draw_curves(curves), suffix, "curves"))
    return labels


def _history(folder: Path) -> list[Outcome]:
    record = read_begun(folder) or read_run(folder)  # which says what else the folder is
    if not record.history:
        raise SettingsError(f"{folder} has no training to draw. Leave it out.")
    return record.history
