"""Instruction types, their constituents and variants, and which sequences are allowed."""

import hashlib
import json
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files
from itertools import product, repeat
from typing import NamedTuple

from jointnlg.core.storage import Json

ABSENT = "none"
SLOT = re.compile(r"\{(\w+)\}")

# Tags of the optional detail. An instruction with none of them is *bare*.
DETAILS = frozenset({"extent", "position", "order", "landmark"})

# What content selection can ask for: nothing, one of those details, or a room's name.
CONTENTS = (ABSENT, "extent", "position", "order", "name", "landmark")
# What a reference to a button can hold.
REFERENCES = (ABSENT, "colour", "landmark", "position", "colour landmark", "colour position")
_ATTRIBUTES = ("colour", "landmark", "position")
_DELIVERED = frozenset({*CONTENTS, *_ATTRIBUTES})

Tags = frozenset[str]
Wording = tuple[str, ...]  # one variant's name for each constituent of a type
NO_TAGS: Tags = frozenset()
_SITUATED = 1  # the bit which says that facts are known, so that truth counts as well as grammar


@cache
def contents_of(tags: Tags) -> Tags:
    """Return those of ``CONTENTS`` or ``REFERENCES`` that a wording with these tags delivers."""
    if "colour" in tags:
        return frozenset({" ".join(name for name in _ATTRIBUTES if name in tags)})
    return tags.intersection(CONTENTS) or frozenset({ABSENT})


@dataclass(frozen=True)
class Condition:
    """Alternatives, each with tags that must hold and tags that must not."""

    alternatives: tuple[tuple[Tags, Tags], ...]

    @classmethod
    def read(cls, written: str | Sequence[str]) -> "Condition":
        """Read a condition such as "a !b | c", or a list of them that must all hold."""
        texts = [written] if isinstance(written, str) else written
        alternatives = []
        for parts in product(*(text.split("|") for text in texts)):
            words = " ".join(parts).split()
            needed = frozenset(word for word in words if word[0] != "!")
            alternatives.append((needed, frozenset(word[1:] for word in words if word[0] == "!")))
        return cls(tuple(alternatives))

    @property
    def tested(self) -> Tags:
        return NO_TAGS.union(*(yes | no for yes, no in self.alternatives))


@dataclass(frozen=True, eq=False)
class Variant:
    """One way to word a constituent. Its name is its words, with {slots} for values."""

    name: str
    slots: Tags
    gives: Tags
    after: Condition
    true_if: Condition


@dataclass(frozen=True, eq=False)
class Constituent:
    name: str
    variants: Mapping[str, Variant]


_Ways = tuple[tuple[int, int], ...]  # for each alternative, the bits to be set and all it tests


def _holds(ways: _Ways, state: int) -> bool:
    for needed, tested in ways:  # noqa: SIM110  (a generator takes twice as long)
        if state & tested == needed:
            return True
    return False


class _Rule(NamedTuple):
    """A variant, with its tags and conditions as bits."""

    variant: Variant
    gives: int
    after: _Ways
    true_if: _Ways


@cache
def union(*sets: Tags) -> Tags:
    """Return the union, as one object however often it is asked for."""
    return NO_TAGS.union(*sets)


class InstructionType:
    """A sequence of constituents, with the grammar and truth conditions that bind them.

    Its answers are kept, since training asks the same ones again and again. To keep them small, a
    set of tags and facts is held as a number, with a bit for each name that a condition tests.
    """

    def __init__(self, name: str, constituents: Sequence[Constituent]) -> None:
        self.name = name
        self.constituents = tuple(constituents)
        variants = [list(part.variants.values()) for part in constituents]
        tested = [
            NO_TAGS.union(*(v.slots | v.after.tested | v.true_if.tested for v in each))
            for each in variants
        ]
        # The tags and facts that still matter from each position on.
        self.relevant = [NO_TAGS.union(*tested[n:]) for n in range(len(tested) + 1)]
        names = sorted(self.relevant[0] | _DELIVERED)
        self._bit = {name: 2 << number for number, name in enumerate(names)}
        self._masks = [_SITUATED | self.bits(each) for each in self.relevant]
        self._delivered = self.bits(_DELIVERED)
        self._rules = [[self._rule(variant) for variant in each] for each in variants]
        self._tags = self.bits(NO_TAGS.union(*(v.after.tested for each in variants for v in each)))
        self._grammatical: dict[tuple[int, int], list[_Rule]] = {}
        self._allowed: list[dict[int, tuple[_Rule, ...]]] = [{} for _ in variants]
        self._answers: dict[object, tuple[_Rule, ...]] = {}  # Many states share each of these.
        self._details: list[dict[int, Tags]] = [{} for _ in self.relevant]

    def bits(self, names: Tags) -> int:
        return sum(map(self._bit.get, names, repeat(0)))

    def _rule(self, variant: Variant) -> _Rule:
        def ways(condition: Condition, slots: Tags) -> _Ways:
            possible = (each for each in condition.alternatives if each[1].isdisjoint(each[0]))
            return tuple((self.bits(y | slots), self.bits(y | no | slots)) for y, no in possible)

        unsituated = (0, _SITUATED)  # where there are no facts, only grammar counts
        true_if = (*ways(variant.true_if, variant.slots), unsituated)
        return _Rule(variant, self.bits(variant.gives), ways(variant.after, NO_TAGS), true_if)

    def known(self, facts: Tags | None) -> int:
        """Return the facts as a number, which stands for them in ``choices``."""
        return 0 if facts is None else _SITUATED | self.bits(facts)

    def pertinent(self, position: int, known: int) -> int:
        """Forget the facts that no longer matter from this position on."""
        return known & self._masks[position]

    def allowed(self, position: int, tags: Tags, facts: Tags | None) -> tuple[Variant, ...]:
        """Return the variants at this position after which the instruction can still be finished.

        ``facts`` holds what is so in the situation, and the slots that it has values for. With
        ``None``, only grammar counts.
        """
        rules = self._open(position, self.bits(tags) | self.known(facts))
        return tuple([rule.variant for rule in rules])

    def choices(self, position: int, tags: Tags, known: int, detail: str | None) -> Wording:
        """Name the allowed variants after which the detail can still be given, if one is named."""
        state = self.bits(tags) | known
        return tuple(
            rule.variant.name
            for rule in self._open(position, state)
            if detail is None or detail in self._reached(position + 1, state | rule.gives)
        )

    def details(self, position: int, tags: Tags, facts: Tags) -> Tags:
        """Return those of ``CONTENTS`` that some true ending from this position delivers."""
        return self._reached(position, self.bits(tags) | self.known(facts))

    def _after(self, position: int, tags: int) -> list[_Rule]:
        if (key := (position, tags)) not in self._grammatical:
            self._grammatical[key] = [r for r in self._rules[position] if _holds(r.after, tags)]
        return self._grammatical[key]

    def _open(self, position: int, state: int) -> tuple[_Rule, ...]:
        state &= self._masks[position]
        if (found := self._allowed[position].get(state)) is None:
            is_last = position == len(self.constituents) - 1
            rules = [
                rule
                for rule in self._after(position, state & self._tags)
                if _holds(rule.true_if, state)
                and (is_last or self._open(position + 1, state | rule.gives))
            ]
            key = (position, *[rule.variant.name for rule in rules])
            found = self._allowed[position][state] = self._answers.setdefault(key, tuple(rules))
        return found

    def _reached(self, position: int, state: int) -> Tags:
        state &= self._masks[position] | self._delivered
        if (found := self._details[position].get(state)) is None:
            if position == len(self.constituents):
                found = contents_of(frozenset(n for n in _DELIVERED if state & self._bit[n]))
            else:
                onward = {state | rule.gives for rule in self._open(position, state)}
                found = union(*{self._reached(position + 1, each) for each in onward})
            self._details[position][state] = found
        return found

    def tags(self, wording: Wording) -> Tags:
        """Return the tags of a wording, or of its beginning."""
        pairs = zip(self.constituents, wording, strict=False)
        return NO_TAGS.union(*(part.variants[name].gives for part, name in pairs))

    def is_detailed(self, wording: Wording) -> bool:
        return not DETAILS.isdisjoint(self.tags(wording))

    def wordings(self, facts: Tags | None = None, prefix: Wording = ()) -> Iterator[Wording]:
        """Yield every allowed wording that begins with the prefix."""
        if len(prefix) == len(self.constituents):
            yield prefix
            return
        for variant in self.allowed(len(prefix), self.tags(prefix), facts):
            yield from self.wordings(facts, (*prefix, variant.name))


class Grammar:
    """All that can be said, built from a definition in the form of ``grammar.toml``.

    If a user has added words of their own, the definition has them as typed under ``words``.
    """

    def __init__(self, definition: Json) -> None:
        self.definition = definition
        self.nouns: Mapping[str, list[str]] = definition["nouns"]
        self.assumed: Mapping[str, float] = definition["assumed"]
        self.remarks: Mapping[str, str] = definition["remarks"]
        self.hunt_types = tuple(definition["hunt"])
        self.types = {
            name: InstructionType(name, [self._constituent(*part) for part in parts.items()])
            for name, parts in definition["types"].items()
        }

    def groups(self, listed: Sequence[Json]) -> Iterator[Json]:
        """Yield a constituent's groups of variants, with the shared ones that it uses."""
        for group in listed:
            yield from self.definition["shared"][group["use"]] if "use" in group else [group]

    def _constituent(self, name: str, listed: Sequence[Json]) -> Constituent:
        variants = {}
        for group in self.groups(listed):
            gives = frozenset(group.get("gives", "").split())
            after, true_if = (Condition.read(group.get(key, "")) for key in ("after", "true_if"))
            for words in group["say"]:
                slots = frozenset(SLOT.findall(words))
                variants[words] = Variant(words, slots, gives, after, true_if)
        return Constituent(name, variants)

    @property
    def variants(self) -> dict[str, dict[str, list[str]]]:
        """The names of the variants by type and constituent, which a realiser's tables cover."""
        return {
            name: {part.name: list(part.variants) for part in kind.constituents}
            for name, kind in self.types.items()
        }

    @cached_property
    def for_hunts(self) -> "Grammar":
        """This grammar with the treasure hunt's types added: press, take and warn."""
        return Grammar(
            self.definition | {"types": self.definition["types"] | self.definition["hunt"]}
        )

    @cached_property
    def checksum(self) -> str:
        return hashlib.sha256(json.dumps(self.definition).encode()).hexdigest()

    @cached_property
    def synonyms(self) -> Mapping[str, str]:
        """Each word for a part of a building, with the word that worlds use for it."""
        kinds = ("doorway", "corridor", "stairs", "lift")
        return {word: kind for kind in kinds for word in self.nouns[kind]}


@cache
def builtin_grammar() -> Grammar:
    return Grammar(tomllib.loads(files(__package__).joinpath("grammar.toml").read_text("utf-8")))
