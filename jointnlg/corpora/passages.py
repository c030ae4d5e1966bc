"""People's text as a classifier sees it: counts of pairs of our own words, and nothing else.

A *passage* is one whole direction, or a few commands in a row where a corpus has no directions.
Every word outside the built-in grammar is masked, and the order of a passage's pairs is dropped.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache
from itertools import pairwise
from typing import Self

from pydantic import model_validator

from jointnlg.core.pseudonyms import pseudonym
from jointnlg.core.validation import Shape, expect
from jointnlg.corpora.r2r import pieces
from jointnlg.corpora.records import Corpus
from jointnlg.language.cleaning import MOVEMENT_VERBS, clean
from jointnlg.language.grammar import SLOT, builtin_grammar
from jointnlg.language.numbers import NUMBER, ORDINALS
from jointnlg.language.speaking import FIRST

START, END, MASK, JOIN = "<start>", "<end>", "<other>", "<join>"
_COMMANDS = 4  # in a passage of a corpus without directions. R2R's directions have about as many.
_VALUES = "left right north south east west degrees step steps feet meters metres"


@cache
def own_words() -> tuple[str, ...]:
    """Return every word of the built-in grammar, and the verbs at which directions are cut."""
    grammar = builtin_grammar()
    parts = [part for kind in grammar.types.values() for part in kind.constituents]
    phrases = [SLOT.sub("", name) for part in parts for name in part.variants]
    phrases += [noun for nouns in grammar.nouns.values() for noun in nouns]
    phrases += [*MOVEMENT_VERBS, *ORDINALS, _VALUES]
    return tuple(sorted(set(" ".join(phrases).split())))


def word_pairs(words: Iterable[str]) -> list[str]:
    """Return each pair of neighbours in a clause, whose start and end count as words."""
    return [f"{one} {other}" for one, other in pairwise([START, *words, END])]


def masked_clauses(text: str, vocabulary: Collection[str]) -> Iterator[list[str]]:
    """Yield the join and the masked word pairs of each clause, with or without a verb."""
    for piece, join in pieces(text):
        if words := [_masked(word, vocabulary) for word in clean(piece).split()]:
            yield [f"{JOIN} {'sentence' if join == FIRST else join}", *word_pairs(words)]


def _masked(word: str, vocabulary: Collection[str]) -> str:
    return word if word in vocabulary else "<number>" if re.fullmatch(NUMBER, word) else MASK


class Passages(Shape):
    """The held-out speakers' passages, under their pseudonyms."""

    vocabulary: tuple[str, ...]  # the words that were not masked
    features: tuple[str, ...]  # the word pairs and joins, the commonest first
    speakers: Mapping[str, tuple[str, ...]]  # each passage as its features' sorted numbers
    has_joins: bool  # whether the corpus shows how clauses are joined into sentences

    @classmethod
    def count(cls, texts: Iterable[tuple[str, str]], has_joins: bool) -> "Passages":
        """Count passages, each given as its speaker and its text."""
        known = frozenset(own_words())
        bags = [
            (name, [each for clause in masked_clauses(text, known) for each in clause])
            for name, text in texts
        ]
        totals = Counter(each for _, bag in bags for each in bag)
        features = sorted(totals, key=lambda each: (-totals[each], each))
        numbers = {each: n for n, each in enumerate(features)}
        speakers: dict[str, tuple[str, ...]] = {}
        for name, row in sorted(
            (name, sorted(map(numbers.__getitem__, bag))) for name, bag in bags
        ):
            if row:
                alias = pseudonym(name)
                speakers[alias] = (*speakers.get(alias, ()), " ".join(map(str, row)))
        return cls(
            vocabulary=own_words(), features=tuple(features), speakers=speakers, has_joins=has_joins
        )

    def bags(self, speaker: str) -> list[list[str]]:
        """Return the features of each of a speaker's passages, as often as they occur in it."""
        return [[self.features[int(n)] for n in row.split()] for row in self.speakers[speaker]]

    @model_validator(mode="after")
    def _has_known_features(self) -> Self:
        joins = {str(n) for n, each in enumerate(self.features) if each.startswith(JOIN)}
        numbers = set(map(str, range(len(self.features))))
        for row in (row.split() for rows in self.speakers.values() for row in rows):
            expect(numbers.issuperset(row), "a passage has an unknown feature")
            expect(joins.intersection(row), "a passage has no clause")
        return self


def passages_of(corpus: Corpus, speakers: Collection[str]) -> Passages:
    """Count these speakers' directions, or else their commands in runs of a few."""
    if corpus.directions:
        return Passages.count((each for each in corpus.directions if each[0] in speakers), True)
    said: dict[str, list[str]] = {name: [] for name in speakers}
    for record in corpus.records:
        if record.speaker in said and not record.by_system:
            said[record.speaker].append(record.text)
    runs = (
        (name, "; ".join(texts[n : n + _COMMANDS]))
        for name, texts in said.items()
        for n in range(0, len(texts), _COMMANDS)
    )
    return Passages.count(runs, False)
