"""Reads a world from its text, which is a drawing, SAIL's XML or a floor plan."""

import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from jointnlg.core.arguments import FilePath, checked
from jointnlg.core.errors import WorldError
from jointnlg.core.storage import read_text
from jointnlg.corpora.sail import SailMap, read_map
from jointnlg.language.parsing import as_spoken, name_fault
from jointnlg.world.drawn import read_drawn
from jointnlg.world.grid import DELTAS, NOWHERE, Hall, Landmark, World, cell_at, position
from jointnlg.world.map_file import MapFile

# The origin of a world that settings hold, as a stored run's do. Its user has accepted how it is
# read, so no question is asked about it.
SETTING = "the setting `map`"
_PLAN = '{"format": "jointnlg.plan"'
_PLAN_SUFFIXES = {".geojson": "json", ".json": "json", ".osm": "osm", ".pbf": "pbf", ".zip": "zip"}
_PLAN_BEGINNINGS = {"zip": rb"PK\x03\x04", "osm": rb"(?s).*<osm[\s>]", "json": rb'\W*\{\s*"'}
_OTHER_FORMATS = "7z bz2 dwg dxf gml gpkg gz ifc jpeg jpg kml kmz pdf png rar rvt shp svg tif tiff"


def plan_format(path: Path) -> str | None:
    """Name a floor plan's format by its suffix or its first bytes. Anything else has none."""
    if path.is_dir():
        return "folder"
    if not path.is_file():
        return None
    if known := _PLAN_SUFFIXES.get(path.suffix.lower()):
        return known
    with suppress(OSError), path.open("rb") as file:
        start = file.read(300)
        return next(
            (name for name, each in _PLAN_BEGINNINGS.items() if re.match(each, start)), None
        )
    return None


def world_text(path: Path) -> str:
    """Return a world file or a floor plan as the text that the setting ``map`` holds."""
    if path.suffix[1:].lower() in _OTHER_FORMATS.split() and not path.is_dir():
        raise WorldError(
            f"{path} is not a floor plan in a format that can be read. Unpack or convert it to "
            "GeoJSON, .osm or .osm.pbf with Simple Indoor Tagging, or to IMDF."
        )
    if not (form := plan_format(path)):
        return read_text(path)
    from jointnlg.world.plans.reading import plan_text  # whose libraries are slow to import

    return plan_text(path, form)


@lru_cache(maxsize=2)
def _read_plan(text: str) -> MapFile:
    from jointnlg.world.plans.reading import plan_from_text
    from jointnlg.world.plans.site import PlanMap

    return PlanMap.of(plan_from_text(text, SETTING))


@checked
def load_world(path: FilePath, *, encoding: str | None = None) -> MapFile:
    """Read a world once, to serve as ``world`` in many calls of ``instruct`` and ``guide``.

    Args:
        path: A floor plan, a drawn world or a SAIL map.
        encoding: The encoding of text files that are not Unicode, in place of a guess.

    Returns:
        The world. Its ``summary()`` gives what ``jointnlg world`` prints.
    """
    return read_map_file(world_text(Path(path)), str(path))


def is_world(text: str) -> bool:
    """Tell whether a file is meant as a world, and not as settings."""
    heading = r"^[ \t]*(?:map\b[^:\n]*|legend[ \t]*):[ \t]*(?://.*|#.*|\r)?$"
    return text.startswith(_PLAN) or bool(
        re.search(rf"\A\s*<|{heading}", text, re.IGNORECASE | re.MULTILINE)
    )


@lru_cache(maxsize=8)
def read_map_file(text: str, origin: str) -> MapFile:
    if text.startswith(_PLAN):
        return _read_plan(text)
    if text.lstrip().startswith("<"):
        sail = read_map(text, origin)
        return MapFile(maze(sail, origin), name=sail.name)
    return read_drawn(text, origin, asks=origin != SETTING)


def maze(sail: SailMap, origin: str) -> World:
    """A node is a cell. There are no rooms, and a wall stands wherever there is no edge."""
    cells = dict.fromkeys(sorted(cell_at(*point) for point in sail.items), NOWHERE)
    halls = {(cell_at(*a), cell_at(*b)): Hall(*looks) for (a, b), looks in sail.edges.items()}
    beside = {(c, c + delta) for c in cells for delta in DELTAS[1:3] if c + delta in cells}
    landmarks = {cell_at(*xy): Landmark(as_spoken(item)) for xy, item in sail.items.items() if item}
    world = World(cells, landmarks=landmarks, walls=frozenset(beside - halls.keys()), halls=halls)
    for cell, landmark in landmarks.items():
        if fault := name_fault(landmark.name):
            raise WorldError(f"{origin}, node {position(cell)}: {fault}")
    for cell in sorted(cells.keys() - world.distances([min(cells)])):
        raise WorldError(
            f"{origin}: no edges lead from {position(min(cells))} to {position(cell)}."
        )
    return world
