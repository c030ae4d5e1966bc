"""OpenStreetMap's own files, as features."""

from collections.abc import Iterable, Iterator
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

import shapely
from defusedxml import DefusedXmlException
from defusedxml.ElementTree import ParseError, iterparse

from jointnlg.core.errors import WorldError
from jointnlg.core.extras import require
from jointnlg.core.storage import read_bytes
from jointnlg.world.plans.features import MOST_ELEMENTS, MOST_TAGGED, Feature, check_size, tags_of
from jointnlg.world.plans.model import XY

_MOST_PBF_BYTES = 20 * 2**20  # A larger file holds more than MOST_ELEMENTS.


class _Element(NamedTuple):
    kind: str
    id: int
    tags: dict[str, str]
    body: Any  # a node's longitude and latitude, a way's nodes, or a relation's ways


def read_osm(path: Path, is_pbf: bool) -> list[Feature]:
    data = read_bytes(path)
    try:
        return _features(_from_pbf(data, path) if is_pbf else _from_xml(data), path)
    except DefusedXmlException:
        raise WorldError(
            f"{path} has a DOCTYPE, which no OpenStreetMap file has. Export it again."
        ) from None
    except (ParseError, LookupError, RuntimeError, ValueError) as error:
        raise WorldError(
            f"{path} is not a valid OpenStreetMap file: {error}. Export it again."
        ) from None


def _from_xml(data: bytes) -> Iterator[_Element]:
    for _, element in iterparse(BytesIO(data), forbid_dtd=True):
        body: Any
        if element.get("action") == "delete" or element.get("visible") == "false":
            continue
        if element.tag == "node" and "lon" in element.attrib:
            body = float(element.attrib["lon"]), float(element.attrib["lat"])
        elif element.tag == "way":
            body = [int(node.attrib["ref"]) for node in element.iter("nd")]
        elif element.tag == "relation":
            body = [int(way.attrib["ref"]) for way in element.iterfind("member[@type='way']")]
        else:
            continue
        tags = {tag.get("k", ""): tag.get("v", "") for tag in element.iter("tag")}
        yield _Element(element.tag, int(element.attrib["id"]), tags, body)
        element.clear()


def _from_pbf(data: bytes, path: Path) -> Iterator[_Element]:
    require("plans", f"Reading {path}", "osmium")
    import osmium

    check_size(path, len(data), _MOST_PBF_BYTES, "bytes")
    for each in osmium.FileProcessor(osmium.io.FileBuffer(data, "pbf")):
        if each.is_node() and each.location.valid():
            yield _Element("node", each.id, dict(each.tags), (each.lon, each.lat))
        elif each.is_way():
            yield _Element("way", each.id, dict(each.tags), [node.ref for node in each.nodes])
        elif each.is_relation():
            ways = [member.ref for member in each.members if member.type == "w"]
            yield _Element("relation", each.id, dict(each.tags), ways)


def _features(elements: Iterable[_Element], path: Path) -> list[Feature]:
    nodes: dict[int, XY] = {}
    ways: dict[int, list[int]] = {}
    tagged = []
    for count, element in enumerate(elements, 1):
        check_size(path, count, MOST_ELEMENTS, "nodes, ways and relations")
        if element.kind == "node":
            nodes[element.id] = element.body
        elif element.kind == "way":
            ways[element.id] = element.body
        if element.tags:
            tagged.append(element)
            check_size(path, len(tagged), MOST_TAGGED, "features with tags")

    def line(way: int) -> shapely.Geometry | None:
        points = [nodes.get(node) for node in ways.get(way, [])]
        return None if len(points) < 2 or None in points else shapely.LineString(points)

    features = []
    for kind, number, tags, body in tagged:
        if kind == "node":
            features.append(Feature(shapely.Point(body), tags_of(tags)))
        elif kind == "way":
            features.append(Feature(line(number), tags_of(tags)))
        elif tags.get("type") == "multipolygon":
            rings = shapely.GeometryCollection([line(way) for way in body])
            features.append(Feature(shapely.build_area(rings), tags_of(tags)))
    return features
