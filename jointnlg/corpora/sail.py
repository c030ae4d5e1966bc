"""SAIL's XML files (MacMahon et al., 2006; segmented by Chen and Mooney, 2011): maps and routes."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from jointnlg.core.errors import CorpusError
from jointnlg.core.storage import read_text

Point = tuple[int, int]
Stance = tuple[int, int, int | None]  # x, y, and quarter turns from smaller y if they are known

_POINT = re.compile(r"\s*(\d{1,3})\s*,\s*(\d{1,3})\s*")
_STANCE = re.compile(r"\(\s*(\d{1,3})\s*,\s*(\d{1,3})\s*,\s*(-1|0|90|180|270)\s*\)")


@dataclass(frozen=True)
class SailMap:
    name: str
    items: Mapping[Point, str]  # every node, with its object or ""
    edges: Mapping[tuple[Point, Point], tuple[str, str]]  # the floor, and the picture on the walls


@dataclass(frozen=True)
class SailExample:
    """A sentence or a whole route, with the path that was recorded for it."""

    id: str
    map: str
    text: str
    writer: str
    goal: Point | None  # of a whole route. If its words mislead, the recorded path ends elsewhere.
    path: tuple[Stance, ...]
    name: str  # of the whole text, by which people's walks refer to it

    @property
    def whole_route(self) -> bool:
        return self.goal is not None

    @property
    def start(self) -> Stance:
        return self.path[0]

    @property
    def end(self) -> Stance:
        return self.path[-1]


@cache
def sail_nouns() -> str:
    """Return what people call the floors, pictures and furniture, as tables for the lexicon."""
    return files(__package__).joinpath("sail-nouns.toml").read_text("utf-8")


def _root(text: str, origin: object, tag: str) -> Element:
    try:
        root: Element = fromstring(text.lstrip(), forbid_dtd=True)
    except ParseError as error:
        raise CorpusError(f"{origin} is not well-formed XML: {error}.") from None
    except (DefusedXmlException, ValueError, LookupError):
        raise CorpusError(f"{origin} declares entities or a DOCTYPE. Remove them.") from None
    if root.tag != tag:
        raise CorpusError(f"{origin} holds <{root.tag}>, and here SAIL's <{tag}> is needed.")
    return root


def read_map(text: str, origin: object) -> SailMap:
    def point(written: str, element: Element) -> Point:
        if not (found := _POINT.fullmatch(written)):
            raise CorpusError(
                f"{origin}: a {element.tag} is at {written!r}. Give two whole numbers."
            )
        return int(found[1]), int(found[2])

    root = _root(text, origin, "map")
    items = {
        point(f"{node.get('x', '')},{node.get('y', '')}", node): node.get("item", "").strip()
        for node in root.iter("node")
    }
    edges = {}
    for edge in root.iter("edge"):
        one, other = sorted(point(edge.get(end, ""), edge) for end in ("node1", "node2"))
        if not {one, other} <= items.keys() or abs(one[0] - other[0]) + abs(one[1] - other[1]) != 1:
            raise CorpusError(f"{origin}: the edge from {one} to {other} must join two neighbours.")
        edges[one, other] = edge.get("floor", "").lower(), edge.get("wall", "").lower()
    if not edges:
        raise CorpusError(f"{origin} has no edge.")
    return SailMap(root.get("name", ""), items, edges)


def read_examples(path: Path) -> list[SailExample]:
    examples = []
    for number, each in enumerate(_root(read_text(path), path, "examples").iter("example"), 1):
        name, instruction = each.get("id", str(number)), each.find("instruction")
        walked = each.findtext("path", "")
        stances = _STANCE.findall(walked)
        if instruction is None or not stances or len(stances) != walked.count("("):
            raise CorpusError(
                f"{path}, example {name}: it needs an <instruction>, and a <path> of "
                "(x, y, heading) with headings of 0, 90, 180, 270 or -1."
            )
        route = tuple(
            (int(x), int(y), None if heading == "-1" else int(heading) // 90)
            for x, y, heading in stances
        )
        source = instruction.get("filename", "").removeprefix("Cleaned-").removesuffix(".txt")
        writer = source.partition("_")[0]
        text = " ".join("".join(instruction.itertext()).split())
        goal = None
        if "end" in each.attrib:
            given = _POINT.search(each.attrib["end"])
            goal = (int(given[1]), int(given[2])) if given else route[-1][:2]
        examples.append(SailExample(name, each.get("map", ""), text, writer, goal, route, source))
    return examples
