"""Frequency tables of a corpus: all that fitting and scoring need, and none of its text."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import pairwise
from pathlib import Path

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
from jointnlg.errors import CorpusError
from jointnlg.language.commands import command
from jointnlg.language.grammar import Grammar
from jointnlg.language.parsing import Parser
from jointnlg.language.speaking import FIRST
from jointnlg.storage import Json, read_json, write_json

VERSION = 2
BUILTIN = ("scout", "r2r")  # the default corpus of each version of the grammar
START, END, UNPARSED = "start", "end", "unparsed"  # in place of a type, in a direction's plan

Key = tuple[str, ...]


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
        kind = record.type if record.type in parser.grammar.types else heard_as
        if instructions or not kind:
            version = parser.grammar.version
            kind = instructions[0].type if instructions else guess_type(record.text, version)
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
    def from_json(cls, body: Json, keys: Mapping[str, str] | None) -> "Counts":
        """Read stored counts. Format version 1 spells each key out, and has no ``keys``."""
        return cls(**{part: _counter(stored, keys) for part, stored in body.items()})


def _stored(counter: Counter[Key]) -> dict[str, int]:
    return {"|".join(key): n for key, n in sorted(counter.items())}


def _counter(stored: Mapping[str, int], keys: Mapping[str, str] | None = None) -> Counter[Key]:
    return Counter(
        {
            tuple((key if keys is None else keys[key]).split("|")): int(n)
            for key, n in stored.items()
        }
    )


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


def is_held_out(speaker: str) -> bool:
    """Hold out a third of the speakers, by name alone, so that a larger corpus moves nobody."""
    return int(hashlib.sha256(speaker.encode()).hexdigest(), 16) % 3 == 0


@dataclass(frozen=True, eq=False)
class Tables:
    corpus: str
    checksum: str
    speakers: Mapping[str, Counts]
    borrowed: Counts = field(default_factory=Counts)  # from the built-in tables, for fitting alone
    notes: tuple[str, ...] = ()  # of what had to be assumed
    version: int = 0  # of the grammar that they were counted with
    split: tuple[str, ...] | None = None  # the held-out speakers, if the corpus names them
    plans: Plans = field(default_factory=Plans)  # empty unless the corpus has whole directions
    earlier: "Tables | None" = None  # the same corpus as version 0's grammar counts it
    passages: Passages | None = None  # of the held-out speakers. Version 0's tables have none.

    @property
    def fitting(self) -> list[str]:
        held_out = set(self.held_out)
        return [name for name in self.speakers if name not in held_out]

    @property
    def held_out(self) -> list[str]:
        is_held = is_held_out if self.split is None else self.split.__contains__
        return list(filter(is_held, self.speakers))

    def under(self, version: int) -> "Tables":
        """Return the tables that serve this version of the grammar."""
        if version >= self.version:
            return replace(self, earlier=None) if self.earlier else self
        if self.earlier is None:
            raise CorpusError(
                f"these tables of {self.corpus} serve the -v1 tasks alone. "
                "Make them again with `jointnlg corpus tables`."
            )
        return self.earlier

    def pooled(self, speakers: Iterable[str]) -> Counts:
        total = Counts()
        for name in speakers:
            total.update(self.speakers[name])
        return total

    def fitting_counts(self) -> Counts:
        total = self.pooled(self.fitting)
        total.update(self.borrowed)
        return total

    def to_json(self) -> Json:
        numbers: dict[str, int] = {}
        body = {
            "corpus": self.corpus,
            "checksum": self.checksum,
            "grammar": self.version,
            "speakers": {name: counts.to_json(numbers) for name, counts in self.speakers.items()},
            "borrowed": self.borrowed.to_json(numbers),
            "keys": list(numbers),
            "notes": list(self.notes),
        }
        optional = {
            "plans": {part: _stored(each) for part, each in vars(self.plans).items() if each},
            "earlier": self.earlier and self.earlier.to_json(),
            "passages": self.passages and self.passages.to_json(),
        }
        split = {} if self.split is None else {"held_out": list(self.split)}
        return body | split | {name: value for name, value in optional.items() if value}

    @classmethod
    def from_json(cls, body: Json) -> "Tables":
        keys = {str(n): key for n, key in enumerate(body["keys"])} if "keys" in body else None
        return cls(
            body["corpus"],
            body["checksum"],
            {name: Counts.from_json(stored, keys) for name, stored in body["speakers"].items()},
            Counts.from_json(body.get("borrowed", {}), keys),
            tuple(body.get("notes", ())),
            range(len(BUILTIN)).index(body.get("grammar", 0)),
            tuple(body["held_out"]) if "held_out" in body else None,
            Plans(**{part: _counter(stored) for part, stored in body.get("plans", {}).items()}),
            cls.from_json(body["earlier"]) if "earlier" in body else None,
            Passages.from_json(body["passages"]) if "passages" in body else None,
        )

    @classmethod
    def load(cls, path: Path) -> "Tables":
        try:
            return cls.from_json(read_json(path, "tables", VERSION))
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise CorpusError(
                f"{path} is damaged ({error!r}). Make it again with `jointnlg corpus tables`."
            ) from None

    def save(self, path: Path) -> None:
        write_json(path, "tables", VERSION, self.to_json())


def tabulate(corpus: Corpus, grammar: Grammar) -> Tables:
    parser = corpus_parser(grammar)
    speakers = {name: Counts() for name in sorted({record.speaker for record in corpus.records})}
    tables = Tables(
        corpus.name, corpus.checksum, speakers, version=grammar.version, split=corpus.held_out
    )
    fitting, directions = set(tables.fitting), list[list[tuple[str, str]]]()
    for record in corpus.records:
        speakers[record.speaker].add(record, parser, hashed=not corpus.is_restricted)
        if corpus.directions and record.speaker in fitting:
            if record.join == FIRST:
                directions.append([])
            found = [(each.type, each.join) for each in parser.parse(record.text) or ()]
            directions[-1] += [(found[0][0] if found else UNPARSED, record.join), *found[1:]]
    for direction in directions:
        tables.plans.add(direction)
    if grammar.version:
        tables = replace(tables, passages=passages_of(corpus, tables.held_out))
    # Through the stored form, so that a corpus and its saved tables count in the same order.
    return Tables.from_json(tables.to_json())


@cache
def builtin_tables(name: str = "scout", version: int = 0) -> Tables:
    """Return the tables of one of ``BUILTIN``, as this version of the grammar counts them."""
    return Tables.load(Path(__file__).with_name(f"{name}-tables.json")).under(version)
