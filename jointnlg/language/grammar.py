"""Instruction types, their constituents and variants, and which sequences are allowed."""

import hashlib
import json
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files
from itertools import product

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

    def holds(self, tags: Tags) -> bool:
        for yes, no in self.alternatives:  # noqa: SIM110  (a generator takes twice as long)
            if yes <= tags and no.isdisjoint(tags):
                return True
        return False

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


class InstructionType:
    """A sequence of constituents, with the grammar and truth conditions that bind them."""

    def __init__(self, name: str, constituents: Sequence[Constituent]) -> None:
        self.name = name
        self.constituents = tuple(constituents)
        tested = [
            NO_TAGS.union(
                *(v.slots | v.after.tested | v.true_if.tested for v in part.variants.values())
            )
            for part in constituents
        ]
        # The tags and facts that still matter from each position on. Answers are kept by these.
        self.relevant = [NO_TAGS.union(*tested[n:]) for n in range(len(tested) + 1)]
        self._allowed: dict[tuple[int, Tags, Tags | None], tuple[Variant, ...]] = {}
        self._details: dict[tuple[int, Tags, Tags], Tags] = {}

    def allowed(self, position: int, tags: Tags, facts: Tags | None) -> tuple[Variant, ...]:
        """Return the variants at this position after which the instruction can still be finished.

        ``facts`` holds what is so in the situation, and the slots that it has values for. With
        ``None``, only grammar counts.
        """
        relevant = self.relevant[position]
        key = (position, tags & relevant, facts and facts & relevant)
        found = self._allowed.get(key)
        if found is None:
            last = position == len(self.constituents) - 1
            found = self._allowed[key] = tuple(
                variant
                for variant in self.constituents[position].variants.values()
                if variant.after.holds(tags)
                and (
                    facts is None
                    or (variant.slots <= facts and variant.true_if.holds(tags | facts))
                )
                and (last or self.allowed(position + 1, tags | variant.gives, facts))
            )
        return found

    def details(self, position: int, tags: Tags, facts: Tags) -> Tags:
        """Return those of ``CONTENTS`` that some true ending from this position delivers."""
        if position == len(self.constituents):
            return contents_of(tags)
        relevant = self.relevant[position]
        key = (position, (tags & relevant) | (tags & _DELIVERED), facts & relevant)
        if key not in self._details:
            onward = {tags | variant.gives for variant in self.allowed(position, tags, facts)}
            self._details[key] = NO_TAGS.union(
                *(self.details(position + 1, t, facts) for t in onward)
            )
        return self._details[key]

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
