"""Frequency tables of a corpus: all that fitting and scoring need, and none of its text."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import pairwise
from pathlib import Path
from typing import Literal

from pydantic import Field

from jointnlg.core.pseudonyms import is_held_out, pseudonym
from jointnlg.core.storage import Json, read_json, write_json
from jointnlg.core.validation import Count, Shape, expect, reporting_damage
from jointnlg.corpora.annotation import (
    corpus_parser,
    digest,
    features,
    features_of,
    guess_type,
    shape,
)
from jointnlg.corpora.passages import Passages, passages_of
from jointnlg.corpora.records import Corpus, Record
from jointnlg.language.commands import command
from jointnlg.language.grammar import Grammar
from jointnlg.language.parsing import Parser
from jointnlg.language.speaking import FIRST
from jointnlg.migrations.tables import VERSION, upgrade

BUILTIN = ("r2r", "scout")  # the default first
START, END, UNPARSED = "start", "end", "unparsed"  # in place of a type, in a direction's plan

Key = tuple[str, ...]
_Part = Literal["lines", "wordings", "unparsed", "reactions", "needs", "shapes"]
_StoredCounts = dict[_Part, dict[str, Count]]


@dataclass(frozen=True)
class Counts:
    """Counts what one speaker or a group said. Every key begins with an instruction type."""

    lines: Counter[Key] = field(default_factory=Counter)  # "parsed" or "unparsed"
    wordings: Counter[Key] = field(default_factory=Counter)  # a variant for each constituent
    unparsed: Counter[Key] = field(default_factory=Counter)  # a digest of the pattern
    reactions: Counter[Key] = field(default_factory=Counter)  # the features, then the reaction
    needs: Counter[Key] = field(default_factory=Counter)  # a wording, then its need if marked
    shapes: Counter[Key] = field(default_factory=Counter)  # a verb and a length, for a digest

    def add(self, record: Record, parser: Parser, hashed: bool = True) -> None:
        """Count a record. What does not parse is counted by its digest, or else by its shape."""
        instructions = parser.parse(record.text) or ()
        # People react to where they are told to stop as they do to a destination.
        heard_as = "destination" if record.type == "stop" else record.type
        kind = instructions[0].type if instructions else record.type or guess_type(record.text)
        self.lines[kind, "parsed" if instructions else "unparsed"] += 1
        if record.may_hold_several:
            self.lines.update((each.type, "parsed") for each in instructions[1:])
        if not (instructions or record.by_system):
            if hashed:
                self.unparsed[kind, digest(record.text, parser.grammar)] += 1
            else:
                self.shapes[kind, shape(record.text)] += 1
        for each in () if record.by_system else instructions:
            self.wordings[(each.type, *each.wording)] += 1
            if record.need is not None:
                self.needs[(each.type, *each.wording, record.need)] += 1
        if record.reaction is None:
            return
        under = record.specified == "under"
        if instructions:
            heard = command(instructions[0]._replace(join=record.join), parser)
            found = features(heard, under if record.specified else heard.vague)
        elif heard_as and record.specified:
            found = features_of(heard_as, under, len(record.text.split()), record.join)
        else:
            return
        self.reactions[(*found, record.reaction)] += 1

    def coverage(self, kind: str | None = None) -> tuple[int, float | None]:
        """Return the number of commands, of one type or of all, and the share that parse."""
        lines = [(key[1], n) for key, n in self.lines.items() if kind in (None, key[0])]
        total = sum(n for _, n in lines)
        return total, sum(n for state, n in lines if state == "parsed") / total if total else None

    def update(self, other: "Counts") -> None:
        for part, counter in vars(other).items():
            getattr(self, part).update(counter)

    def to_json(self, numbers: dict[str, int]) -> Json:
        """Return the counts under the numbers of their keys. New keys are added to ``numbers``."""
        return {
            part: {str(numbers.setdefault(key, len(numbers))): n for key, n in _stored(c).items()}
            for part, c in vars(self).items()
            if c
        }

    @classmethod
    def from_json(cls, body: _StoredCounts, keys: Mapping[str, str]) -> "Counts":
        """Read counts that are stored under the numbers of their keys."""
        expect(all(keys.keys() >= each.keys() for each in body.values()), "a key is unknown")
        spelt = {part: {keys[n]: count for n, count in each.items()} for part, each in body.items()}
        for part, table in spelt.items():
            expect(all("|" in key for key in table), f"a key of the {part} is incomplete")
        return cls(**{part: _counter(table) for part, table in spelt.items()})


def _stored(counter: Counter[Key]) -> dict[str, int]:
    return {"|".join(key): n for key, n in sorted(counter.items())}


def _counter(stored: Mapping[str, int]) -> Counter[Key]:
    return Counter({tuple(key.split("|")): n for key, n in stored.items()})


@dataclass(frozen=True)
class Plans:
    """Counts how the fitting speakers put whole directions together from clauses."""

    # A type, and the type that follows it. START, END and UNPARSED also stand for types.
    follows: Counter[Key] = field(default_factory=Counter)
    joins: Counter[Key] = field(default_factory=Counter)  # two types, and the join between them
    sentences: Counter[Key] = field(default_factory=Counter)  # the number of clauses in one

    def add(self, clauses: Sequence[tuple[str, str]]) -> None:
        """Count one direction, given the type and the join of each of its clauses."""
        self.follows.update(pairwise([START, *(kind for kind, _ in clauses), END]))
        self.joins.update((before, *after) for (before, _), after in pairwise(clauses))
        starts = [n for n, (_, join) in enumerate(clauses) if not n or join.startswith("sentence")]
        self.sentences.update((str(b - a),) for a, b in pairwise([*starts, len(clauses)]))


class _StoredTables(Shape):
    corpus: str
    checksum: str
    speakers: dict[str, _StoredCounts] = Field(min_length=1)
    held_out: list[str]
    borrowed: _StoredCounts
    keys: list[str]
    notes: tuple[str, ...] = ()
    plans: dict[Literal["follows", "joins", "sentences"], dict[str, Count]] = {}
    passages: Passages | None = None


@dataclass(frozen=True, eq=False)
class Tables:
    """A corpus's counts. Speakers go by their pseudonyms, so the tables can be shared."""

    corpus: str
    checksum: str
    speakers: Mapping[str, Counts]
    held_out: list[str]
    borrowed: Counts = field(default_factory=Counts)  # from the built-in tables, for fitting alone
    notes: tuple[str, ...] = ()  # of what had to be assumed
    plans: Plans = field(default_factory=Plans)  # empty unless the corpus has whole directions
    passages: Passages | None = None  # of the held-out speakers

    @property
    def fitting(self) -> list[str]:
        held_out = set(self.held_out)
        return [name for name in self.speakers if name not in held_out]

    def pooled(self, speakers: Iterable[str]) -> Counts:
        total = Counts()
        for name in speakers:
            total.update(self.speakers[name])
        return total

    def fitting_counts(self) -> Counts:
        """Return what the models are fitted on. It is kept, and must not be changed."""
        return self._fitting_counts

    @cached_property
    def _fitting_counts(self) -> Counts:
        total = self.pooled(self.fitting)
        total.update(self.borrowed)
        return total

    def to_json(self) -> Json:
        numbers: dict[str, int] = {}
        return {
            "corpus": self.corpus,
            "checksum": self.checksum,
            "speakers": {name: counts.to_json(numbers) for name, counts in self.speakers.items()},
            "held_out": self.held_out,
            "borrowed": self.borrowed.to_json(numbers),
            "keys": list(numbers),
            "notes": list(self.notes),
            "plans": {part: _stored(each) for part, each in vars(self.plans).items() if each},
            "passages": self.passages and self.passages.model_dump(mode="json"),
        }

    @classmethod
    def from_json(cls, body: Json) -> "Tables":
        stored = _StoredTables.model_validate(body)
        keys, held_out = {str(n): key for n, key in enumerate(stored.keys)}, set(stored.held_out)
        return cls(
            stored.corpus,
            stored.checksum,
            {name: Counts.from_json(each, keys) for name, each in stored.speakers.items()},
            [name for name in stored.speakers if name in held_out],
            Counts.from_json(stored.borrowed, keys),
            stored.notes,
            Plans(**{part: _counter(each) for part, each in stored.plans.items()}),
            stored.passages,
        )

    @classmethod
    def load(cls, path: Path) -> "Tables":
        with reporting_damage(path):
            return cls.from_json(read_json(path, "tables", VERSION, upgrade))

    def save(self, path: Path) -> None:
        write_json(path, "tables", VERSION, self.to_json())


def tabulate(corpus: Corpus, grammar: Grammar) -> Tables:
    parser, plans = corpus_parser(grammar), Plans()
    speakers = {name: Counts() for name in sorted({record.speaker for record in corpus.records})}
    is_held = is_held_out if corpus.held_out is None else corpus.held_out.__contains__
    held_out, directions = dict.fromkeys(filter(is_held, speakers)), list[list[tuple[str, str]]]()
    for record in corpus.records:
        speakers[record.speaker].add(record, parser, hashed=not corpus.is_restricted)
        if corpus.directions and record.speaker not in held_out:
            if record.join == FIRST:
                directions.append([])
            found = [(each.type, each.join) for each in parser.parse(record.text) or ()]
            directions[-1] += [(found[0][0] if found else UNPARSED, record.join), *found[1:]]
    for direction in directions:
        plans.add(direction)
    tables = Tables(
        corpus.name,
        corpus.checksum,
        {pseudonym(name): counts for name, counts in speakers.items()},
        [pseudonym(name) for name in held_out],
        plans=plans,
        passages=passages_of(corpus, held_out),
    )
    # Through the stored form, so that a corpus and its saved tables count in the same order.
    return Tables.from_json(tables.to_json()) if speakers else tables


@cache
def builtin_tables(name: str = BUILTIN[0]) -> Tables:
    """Return the tables of one of ``BUILTIN``."""
    return Tables.load(Path(__file__).with_name(f"{name}-tables.json"))
