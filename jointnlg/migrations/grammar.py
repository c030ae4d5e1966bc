"""The user's own words, recovered from the whole grammar that formats 1 and 2 of a run held.

Those definitions have one layer, or two if they have the table ``v1``. What they add to the
built-in grammar of their time, which ``grammar-0.1.json`` describes, is the user's.
"""

import hashlib
import json
import re
from importlib.resources import files

from jointnlg.core.storage import Json
from jointnlg.core.validation import Number, Shape

_SLOT = re.compile(r"\{\w+\}")


class _Group(Shape):
    say: list[str] = []
    gives: str = ""
    after: str = ""
    true_if: str = ""


class _Layer(Shape):
    nouns: dict[str, list[str]]
    assumed: dict[str, Number]
    shared: dict[str, list[_Group]]
    types: dict[str, dict[str, list[_Group]]]


class _Definition(_Layer):
    v1: _Layer | None = None


def space_of(definition: Json) -> Json:
    """Return what today's ``space.json`` holds: the variants of each constituent, and own words.

    A grammar of one layer gets no variants, since no realiser of its time can be used today.
    """
    old = _Definition.model_validate(definition)
    released = json.loads(files(__package__).joinpath("grammar-0.1.json").read_text("utf-8"))
    layers = [old, old.v1] if old.v1 else [old]
    nouns = {
        kind: own
        for kind, listed in old.nouns.items()
        if (own := listed[len(released["nouns"].get(kind, ())) :])
    }
    assumed = {
        text: share
        for layer, usual in zip(layers, released["assumed"], strict=False)
        for text, share in layer.assumed.items()
        if usual.get(text) != share
    }
    if old.v1:
        variants, likeness = _in_two_layers(old.v1, released["variants"])
    else:
        variants, likeness = {}, _in_one_layer(old, released["first_variants"])
    return {
        "variants": variants,
        "words": {"variants": likeness, "nouns": nouns, "assumed": assumed},
    }


def _in_one_layer(old: _Layer, built_in: list[str]) -> dict[str, str]:
    """An own variant joined every group of the one that it is like."""
    listed = [*old.shared.values(), *(g for parts in old.types.values() for g in parts.values())]
    places: dict[str, set[object]] = {}
    for number, group in enumerate(group for groups in listed for group in groups):
        for name in group.say:
            places.setdefault(name, set()).add(number)
    usual = {name: places.pop(name) for name in list(places) if name in built_in}
    return _likeness(places, usual)


def _in_two_layers(added: _Layer, released: Json) -> tuple[Json, dict[str, str]]:
    """An own variant ended each constituent of the one that it is like, with its conditions."""
    variants: Json = {}
    usual: dict[str, set[object]] = {}
    own: dict[str, set[object]] = {}
    for kind, parts in released.items():
        for part, digests in parts.items():
            names = variants.setdefault(kind, {})[part] = list(digests)
            for name, digest in digests.items():
                usual.setdefault(name, set()).add((kind, part, digest))
            for group in added.types.get(kind, {}).get(part, ()):
                for name in (each for each in group.say if each not in digests):
                    names.append(name)
                    own.setdefault(name, set()).add((kind, part, _digest(group)))
    return variants, _likeness(own, usual)


def _digest(group: _Group) -> str:
    return hashlib.sha256(f"{group.gives}/{group.after}/{group.true_if}".encode()).hexdigest()[:6]


def _likeness(own: dict[str, set[object]], usual: dict[str, set[object]]) -> dict[str, str]:
    """Find the built-in variant that stands in all of each own one's places, and in fewest more."""
    found = {}
    for name, places in own.items():
        slots = sorted(_SLOT.findall(name))
        alike = [
            each
            for each in usual
            if places <= usual[each] and sorted(_SLOT.findall(each)) == slots and each != "none"
        ]
        if alike:
            found[name] = min(alike, key=lambda each: len(usual[each]))
    return found
