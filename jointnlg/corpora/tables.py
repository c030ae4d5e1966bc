"""Frequency tables of a corpus: all that fitting and scoring need, and none of its text."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from jointnlg.corpora.annotation import digest, features, features_of, guess_type
from jointnlg.corpora.records import Corpus, Record
from jointnlg.errors import CorpusError
from jointnlg.language.commands import command
from jointnlg.language.grammar import Grammar
from jointnlg.language.parsing import Parser
from jointnlg.storage import Json, read_json, write_json

VERSION = 1
BUILTIN = Path(__file__).with_name("scout-tables.json")

Key = tuple[str, ...]


@dataclass(frozen=True)
class Counts:
    """Counts what one speaker or a group said. Every key begins with an instruction type."""

    lines: Counter[Key] = field(default_factory=Counter)  # "parsed" or "unparsed"
    wordings: Counter[Key] = field(default_factory=Counter)  # a variant for each constituent
    unparsed: Counter[Key] = field(default_factory=Counter)  # a digest of the pattern
    reactions: Counter[Key] = field(default_factory=Counter)  # the features, then the reaction
    needs: Counter[Key] = field(default_factory=Counter)  # a wording, then its need if marked

    def add(self, record: Record, parser: Parser) -> None:
        instructions = parser.parse(record.text) or ()
        kind = instructions[0].type if instructions else record.type or guess_type(record.text)
        self.lines[kind, "parsed" if instructions else "unparsed"] += 1
        if not (instructions or record.by_system):
            self.unparsed[kind, digest(record.text, parser.grammar)] += 1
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
        elif record.type and record.specified:
            found = features_of(record.type, under, len(record.text.split()), record.join)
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

    def to_json(self) -> Json:
        parts = ((part, sorted(counter.items())) for part, counter in vars(self).items() if counter)
        return {part: {"|".join(key): n for key, n in items} for part, items in parts}

    @classmethod
    def from_json(cls, body: Json) -> "Counts":
        def counter(stored: Mapping[str, int]) -> Counter[Key]:
            return Counter({tuple(key.split("|")): int(n) for key, n in stored.items()})

        return cls(**{part: counter(stored) for part, stored in body.items()})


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

    @property
    def fitting(self) -> list[str]:
        return [name for name in self.speakers if not is_held_out(name)]

    @property
    def held_out(self) -> list[str]:
        return [name for name in self.speakers if is_held_out(name)]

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
        return {
            "corpus": self.corpus,
            "checksum": self.checksum,
            "speakers": {name: counts.to_json() for name, counts in self.speakers.items()},
            "borrowed": self.borrowed.to_json(),
            "notes": list(self.notes),
        }

    @classmethod
    def from_json(cls, body: Json) -> "Tables":
        speakers = {name: Counts.from_json(stored) for name, stored in body["speakers"].items()}
        borrowed, notes = Counts.from_json(body.get("borrowed", {})), tuple(body.get("notes", ()))
        return cls(body["corpus"], body["checksum"], speakers, borrowed, notes)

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
    parser = Parser(grammar)
    speakers = {name: Counts() for name in sorted({record.speaker for record in corpus.records})}
    for record in corpus.records:
        speakers[record.speaker].add(record, parser)
    # Through the stored form, so that a corpus and its saved tables count in the same order.
    return Tables.from_json(Tables(corpus.name, corpus.checksum, speakers).to_json())


@cache
def builtin_tables() -> Tables:
    return Tables.load(BUILTIN)
