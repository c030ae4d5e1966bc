"""What every reader gives: shapes in degrees with Simple Indoor Tagging, and the limits on them."""

import json
import re
from contextlib import suppress
from typing import Any, NamedTuple

from shapely import Geometry
from shapely.errors import ShapelyError
from shapely.geometry import shape

from jointnlg.core.errors import WorldError

# Far above a campus, so that a city's map is refused at once.
MOST_ELEMENTS = 1_000_000  # features of GeoJSON, or nodes, ways and relations
MOST_TAGGED = 100_000  # of those
MOST_PARTS = 100_000  # spaces, doors, walls and landmarks, counted on each of their levels
MOST_CORNERS = 2_000_000  # of those parts
MOST_LEVELS = 200
MOST_METRES = 5_000  # from the plan's middle

_UNREADABLE = (
    ShapelyError,
    ArithmeticError,
    AttributeError,
    LookupError,
    RecursionError,
    TypeError,
    ValueError,
)


class Feature(NamedTuple):
    shape: Geometry | None  # None if it cannot be read
    tags: dict[str, str]


def check_size(source: object, count: int, most: int, things: str) -> None:
    if count > most:
        raise WorldError(
            f"{source} has more than {most:,} {things}. Cut out one building or campus."
        )


def records_in(text: str | bytes, source: object) -> list[dict[str, Any]] | None:
    """Return the features of a GeoJSON text as they are written, or None if it is other JSON."""
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise WorldError(f"{source} is not valid GeoJSON: {error}. Export it again.") from None
    if not isinstance(document, dict):
        return None
    records = [document] if document.get("type") == "Feature" else document.get("features")
    if not isinstance(records, list):
        return None
    check_size(source, len(records), MOST_ELEMENTS, "features")
    return [record for record in records if isinstance(record, dict)]


def table(value: object) -> dict[str, Any]:
    """Return a JSON object, or an empty one in place of anything else."""
    return value if isinstance(value, dict) else {}


def shape_of(record: dict[str, Any]) -> Geometry | None:
    geometry = table(record.get("geometry"))
    for tidy in (False, True):
        with suppress(*_UNREADABLE):
            return shape(
                geometry | {"coordinates": _flat(geometry["coordinates"])} if tidy else geometry
            )
    return None


def _flat(nested: list[Any]) -> list[Any]:
    """Drop the heights of positions, and any ring of fewer than three."""
    if not isinstance(nested[0], list):
        return nested[:2]
    parts = map(_flat, filter(None, nested))
    return [part for part in parts if len(part) > 2 or not _is_line(part)]


def _is_line(part: list[Any]) -> bool:
    return isinstance(part[0], list) and not isinstance(part[0][0], list)


def tags_of(properties: dict[str, Any]) -> dict[str, str]:
    """Return the properties as text. Some exports keep them under ``tags`` or ``other_tags``."""
    packed = re.findall(r'"([^"]*)"=>"([^"]*)"', _text(properties.get("other_tags")))
    merged = dict(packed) | properties | table(properties.get("tags"))
    tags = {key.strip().lower(): _text(value) for key, value in merged.items()}
    return {key: value for key, value in tags.items() if value}


def _text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, list):
        return ";".join(str(each) for each in value)
    return "" if value is None or isinstance(value, dict) else " ".join(str(value).split())
