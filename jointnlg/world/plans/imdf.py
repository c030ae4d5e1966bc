"""The layers of the Indoor Mapping Data Format, as features with Simple Indoor Tagging."""

from collections.abc import Iterator
from typing import Any

from jointnlg.core.errors import WorldError
from jointnlg.world.plans.features import Feature, shape_of, table, tags_of

Layers = dict[str, list[dict[str, Any]]]
LAYERS = ("amenity", "anchor", "building", "level", "occupant", "opening", "relationship", "unit")

_SOLID = "brick column concrete drywall glass opentobelow structure vegetation wood"
_OPEN = "lobby parking platform terrace unenclosedarea"
_UNITS = {
    **{category: {"indoor": "wall", "area": "yes"} for category in _SOLID.split()},
    **{category: {"indoor": "area", "room": category} for category in _OPEN.split()},
    "walkway": {"indoor": "corridor"},
    "movingwalkway": {"indoor": "corridor"},
    "footbridge": {"indoor": "corridor"},
    "steps": {"indoor": "area", "stairs": "yes"},
    "escalator": {"indoor": "area", "room": "escalator"},
    "ramp": {"indoor": "area", "room": "ramp"},
    "nonpublic": {"indoor": "room", "access": "private"},
}


def imdf_features(layers: Layers, source: object) -> Iterator[Feature]:
    """Translate the layers. One floor needs only ``unit``, and the others add what they have."""
    buildings = _by_id(layers, "building")
    levels = {key: _level(level, buildings) for key, level in _by_id(layers, "level").items()}
    units = _by_id(layers, "unit")
    occupants = _occupants(layers)
    inclines = _inclines(layers, levels)
    floors = {str(table(unit.get("properties")).get("level_id")) for unit in layers["unit"]}
    if len(floors) > 1 and not any(level["level"] for level in levels.values()):
        raise WorldError(
            f"{source} has units on {len(floors)} levels, and no level layer that gives each an "
            "ordinal. Give the whole IMDF archive or folder."
        )

    def level_of(properties: dict[str, Any]) -> dict[str, str]:
        key = properties.get("level_id")
        return levels.get(str(key), {"level": f"level_id {key}"} if levels and key else {})

    for record in layers["unit"]:
        unit, key = table(record.get("properties")), _id(record)
        category = str(unit.get("category")).lower()
        tags = level_of(unit) | _UNITS.get(category, {"indoor": "room", "room": category})
        sources = [unit, *occupants.get(key, [])]
        tags["name"] = ";".join(name for each in sources for name in _names(each))
        if len(sources) > 1 and tags["indoor"] == "room":
            tags["amenity"] = str(sources[1].get("category") or "")
        if unit.get("restriction"):
            tags["access"] = "private"
        tags["incline"] = inclines.get(key, "")
        yield Feature(shape_of(record), tags_of(tags))

    for record in layers.get("opening", []):
        opening = table(record.get("properties"))
        category = str(opening.get("category"))
        has_leaf = table(opening.get("door")).get("type") != "open" and opening.get("door")
        is_private = opening.get("access_control") or category in ("emergencyexit", "service")
        tags = level_of(opening) | {
            "door": "yes" if has_leaf else "no",
            "name": ";".join(_names(opening)),
            "access": "private" if is_private else "",
            "entrance": "main" if category == "pedestrian.principal" else "",
        }
        yield Feature(shape_of(record), tags_of(tags))

    for record in layers.get("amenity", []):
        amenity = table(record.get("properties"))
        tags = {"name": ";".join(_names(amenity)), "amenity": str(amenity.get("category") or "")}
        for key in _list(amenity.get("unit_ids")):
            if str(key) in units:
                yield Feature(shape_of(record), tags_of(level_of(units[str(key)]) | tags))


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _id(record: dict[str, Any]) -> str:
    """A GIS program may have moved the id among the properties."""
    own, moved = record.get("id"), table(record.get("properties")).get("id")
    return str(own if isinstance(own, str) or moved is None else moved)


def _by_id(layers: Layers, layer: str) -> dict[str, dict[str, Any]]:
    return {_id(each): table(each.get("properties")) for each in layers.get(layer, [])}


def _names(properties: dict[str, Any]) -> list[str]:
    """List the names in every language, the English ones first."""
    names = []
    for key in ("name", "alt_name", "short_name", "shortName"):
        value = properties.get(key)
        labels = value if isinstance(value, dict) else {"en": value}
        for language in sorted(labels, key=lambda language: not language.startswith("en")):
            if labels[language]:
                names.append(str(labels[language]))
    return names


def _level(level: dict[str, Any], buildings: dict[str, dict[str, Any]]) -> dict[str, str]:
    building = buildings.get(str(next(iter(_list(level.get("building_ids"))), "")), {})
    return {
        "level": "" if level.get("ordinal") is None else str(level["ordinal"]),
        "level:name": next(iter(_names(level)), ""),
        "building:name": next(iter(_names(building)), ""),
    }


def _occupants(layers: Layers) -> dict[str, list[dict[str, Any]]]:
    """Find each unit's occupants, by way of their anchors."""
    anchors = _by_id(layers, "anchor")
    found: dict[str, list[dict[str, Any]]] = {}
    for occupant in _by_id(layers, "occupant").values():
        if anchor := anchors.get(str(occupant.get("anchor_id"))):
            found.setdefault(str(anchor.get("unit_id")), []).append(occupant)
    return found


def _inclines(layers: Layers, levels: dict[str, dict[str, str]]) -> dict[str, str]:
    """Say "up" or "down" for each unit of an escalator whose direction a relationship gives."""
    parts = _by_id(layers, "unit") | _by_id(layers, "opening")
    inclines: dict[str, str] = {}
    for relationship in _by_id(layers, "relationship").values():
        if relationship.get("direction") != "directed":
            continue
        steps = [relationship.get(key) for key in ("origin", "intermediary", "destination")]
        keys = [str(table(each).get("id")) for step in steps for each in _list(step)]
        try:
            ends = [levels[str(parts[key]["level_id"])] for key in (keys[0], keys[-1])]
            start, end = (float(level["level"]) for level in ends)
        except (KeyError, ValueError):
            continue
        if start != end:
            inclines |= dict.fromkeys(keys, "up" if end > start else "down")
    return inclines
