"""Finding places by their name, their number or their kind."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from rapidfuzz import process

from jointnlg.core.errors import WorldError
from jointnlg.world.plans.graph import Walkways
from jointnlg.world.plans.tags import plain_words

_MOST_LISTED = 6
_FILLERS = ("the", "nearest", "room", "building", "in", "on")


@dataclass(frozen=True)
class Place:
    """A space, a landmark or an entrance."""

    name: str  # to say: its name, or else its number, or else its kind
    node: int
    space: int
    level: float
    level_name: str
    building: str
    names: tuple[str, ...]  # all that the plan has, its number included
    category: str

    @property
    def full_name(self) -> str:
        """A name that tells it from its namesakes, and that ``find_places`` understands."""
        floor = self.level_name or f"level {self.level:g}"
        return ", ".join(filter(None, (self.name, floor, self.building)))


def all_places(walkways: Walkways) -> list[Place]:
    plan = walkways.plan
    places: dict[tuple[int, str], Place] = {}

    def add(node: int, space_id: int, names: tuple[str, ...], category: str) -> None:
        space = plan.spaces[space_id]
        if name := next(iter(names), category):
            where = space.level, space.level_name, space.building
            places.setdefault((node, name), Place(name, node, space_id, *where, names, category))

    for space in plan.spaces:
        if space.id in walkways.space_nodes:
            names = tuple(filter(None, (*space.names, *space.ref.split(";"))))
            add(walkways.space_nodes[space.id], space.id, names, space.category)
    for mark in plan.landmarks:
        if mark.id in walkways.landmark_nodes:
            add(walkways.landmark_nodes[mark.id], mark.space, mark.names, mark.category)
    for door in plan.doors:
        kinds = {"": "", "main": "main entrance", "emergency": "emergency exit", "exit": "exit"}
        add(door.id, door.spaces[0], door.names, kinds.get(door.entrance, "entrance"))
    return list(places.values())


def find_places(walkways: Walkways, text: str) -> list[Place]:
    """Return all the places that a text can mean, so that a route can take the nearest.

    A whole name or number goes first, then a kind such as "toilet", and then some words of a name.
    A level or a building may be added, as in "105, level 2" or "toilet in Main building".
    """
    places = all_places(walkways)
    if found := _matching(places, text):
        return found
    elsewhere: list[Place] = []
    for cut in re.finditer(r",|\s(?:in|on)\s|\s(?=level|floor)", text[:200], re.IGNORECASE):
        named = _matching(places, text[: cut.start()])
        if found := [place for place in named if _is_at(place, text[cut.end() :])]:
            return found
        elsewhere = named or elsewhere
    if elsewhere:
        raise WorldError(f"{walkways.plan.source} has no {text!r}. It has: {_listed(elsewhere)}.")
    names = sorted({name for place in places for name in (*place.names, place.category) if name})
    close = process.extract(text[:200], names, processor=str.casefold, limit=3, score_cutoff=60)
    if close:
        hint = f"Did you mean {' or '.join(repr(name) for name, _, _ in close)}?"
    else:
        hint = f"Its places include: {', '.join(names[:_MOST_LISTED]) or 'none with a name'}."
    raise WorldError(f"{walkways.plan.source} has no place called {text!r}. {hint}")


def _listed(places: list[Place]) -> str:
    return "; ".join(list(dict.fromkeys(place.full_name for place in places))[:_MOST_LISTED])


def _words(text: str) -> list[str]:
    """Split a name into words and numbers, whatever its case, accents and punctuation."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return re.findall(r"\d+|[^\W\d_]+", "".join(c for c in letters if not unicodedata.combining(c)))


def _spellings(name: str) -> Iterator[list[str]]:
    """Give the words of a name, and of each room that it stands for: H-2.56/57 is also H-2.57."""
    yield _words(name)
    first, *others = name.split("/")
    if others:
        stem = _words(first)
        yield stem
        for words in map(_words, others):
            is_number = bool(words) and words[-1].isdigit()
            yield stem[: -len(words)] + words if is_number else words


def _matching(places: list[Place], text: str) -> list[Place]:
    def has_run(words: list[str]) -> bool:
        """Say whether a name holds the words. Room 12 is not a part of room 12a or 12.1."""
        for at in range(len(words)):
            following = "".join(words[at + len(bare) :][:1])
            goes_on = bare[-1].isdigit() and (following.isdigit() or len(following) == 1)
            if words[at : at + len(bare)] == bare and not goes_on:
                return True
        return False

    def is_kind(place: Place) -> bool:
        have = {word.removesuffix("s") for word in place.category.split()}
        return bool(kind) and kind <= have

    wanted = _words(text)
    bare = [word for word in wanted if word not in _FILLERS]
    kind = {word.removesuffix("s") for word in plain_words(text)} - {"a", *_FILLERS}
    spelt = [(p, [words for name in p.names for words in _spellings(name)]) for p in places]
    of_kind = [place for place in places if is_kind(place)]
    typed = text.strip().casefold()
    for found in (
        [place for place in places if typed in map(str.casefold, place.names)],
        [place for place, names in spelt if wanted and wanted in names],
        [place for place, names in spelt if bare and bare in names],
    ):
        if found:  # A room that is called "Toilet" does not hide the other toilets.
            return found if set(found).isdisjoint(of_kind) else list(dict.fromkeys(found + of_kind))
    if of_kind or not bare:
        return of_kind
    found = [place for place, names in spelt if any(map(has_run, names))]
    if len({place.name for place in found}) > 1:
        raise WorldError(
            f"{text!r} is a part of several names. Choose one, such as: {_listed(found)}."
        )
    return found


def _is_at(place: Place, text: str) -> bool:
    """Say whether the text names the place's level, its building, or both."""
    if floor := re.search(r"(?:level|floor)\s*(-?\d+(?:\.\d+)?)", text, re.IGNORECASE):
        # The number on the signs goes before the file's own, where the two differ.
        shown = re.search(r"-?\d+(?:\.\d+)?", place.level_name)
        if float(floor[1]) != (float(shown[0]) if shown else place.level):
            return False
        text = text.replace(floor[0], "")
    known = {*_words(place.building), *_words(place.level_name), "the", "building", "in", "on"}
    return set(_words(text)) <= known
