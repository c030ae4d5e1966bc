"""P(words) of text outside the grammar, on the scale of the realiser that judges text inside it.

The realiser's P(words) is a geometric mean over constituents. Here a model of text gives the mean
over words. Its logarithm is multiplied by the one constant that makes the two agree on average over
the realiser's own wordings, so that leaving the grammar is neither a cliff nor a gain.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from random import Random

from jointnlg.language.grammar import Grammar, Wording
from jointnlg.language.numbers import NUMBER
from jointnlg.language.parsing import Parser, any_of, normalise
from jointnlg.language.speaking import example
from jointnlg.realisers.lm.automaton import Ask, Question
from jointnlg.realisers.lm.settings import LMSettings
from jointnlg.realisers.lookup import Lookup, keep
from jointnlg.realisers.phrases import CLOSED_CLASSES, END, Phrase
from jointnlg.realisers.protocol import NEEDS

Clause = tuple[Phrase, ...]

_DRAWS = 500  # wordings of each type, on which the trigrams are counted
_EVERY = 20  # one in so many of those serves to set the scale
# The share of unseen words, and the weights of the counts after no word, one word and two words.
# They are the likeliest tenths for the clauses of R2R's fitting buildings.
_UNSEEN, _WEIGHTS = 0.1, (0.1, 0.2, 0.7)
_OTHER_WORDS = 100  # among which the unseen words' share is taken to be divided
_BETWEEN_CLAUSES = re.compile(r",|\b(?:and|then)\b", re.IGNORECASE)


class Trigrams:
    """An interpolated trigram model of words. A value counts as its class, such as any noun."""

    def __init__(self, clauses: Sequence[Clause]) -> None:
        self._counts: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
        for clause in clauses:
            for history, word in _events(clause):
                for n in range(len(history) + 1):
                    self._counts[history[n:]][word] += 1

    def log_probabilities(self, questions: Sequence[Question], progress: bool) -> list[float]:
        """Score whole clauses. A history that was never seen gives its weight to the others."""
        return [
            sum(math.log(self._probability(*event)) for event in _events(clause))
            for _, clause in questions
        ]

    def _probability(self, history: tuple[str, ...], word: str) -> float:
        if word not in self._counts[()]:
            return _UNSEEN / _OTHER_WORDS
        rows = zip(_WEIGHTS, map(self._counts.get, ((), history[1:], history)), strict=True)
        seen = [(weight, row[word] / row.total()) for weight, row in rows if row]
        return (1 - _UNSEEN) * sum(w * p for w, p in seen) / sum(w for w, _ in seen)


def _events(clause: Sequence[Phrase]) -> Iterator[tuple[tuple[str, ...], str]]:
    words = ["", "", *(f"<{each.members[0]}>" if each.members else each.words for each in clause)]
    return (((words[n - 2], words[n - 1]), words[n]) for n in range(2, len(words)))


@lru_cache(maxsize=8)
def _classes(parser: Parser) -> tuple[re.Pattern[str], dict[str, tuple[str, ...]]]:
    """Return a pattern for the next value or word, whose groups name classes, and their members."""
    lists = parser.grammar.nouns
    nouns = {word for kind, words in lists.items() if kind != "adjective" for word in words}
    quality = f"(?:{any_of(lists['adjective'])} ){{0,2}}"
    patterns = {"noun": quality + any_of(nouns - {"steps"} | parser.things | parser.rooms)}
    patterns |= {name: any_of(words) for name, words in CLOSED_CLASSES.items()} | {"number": NUMBER}
    groups = "|".join(f"(?P<{name}>{each})" for name, each in patterns.items())
    return re.compile(rf"(?:{groups}|\S+)(?!\S)"), {"noun": tuple(sorted(nouns)), **CLOSED_CLASSES}


def clauses_of(sentence: str, parser: Parser) -> list[Clause]:
    """Cut a sentence at its commas and conjunctions, and mark the values in each clause."""
    pattern, members = _classes(parser)
    texts = (parser.names.with_articles(normalise(c)) for c in _BETWEEN_CLAUSES.split(sentence))
    return [
        (*(Phrase(m[0], members.get(m.lastgroup or "", ())) for m in pattern.finditer(text)), END)
        for text in texts
        if text
    ]


class TextScorer:
    """Scores any sentence.

    Args:
        lookup: The realiser whose scale the scores are on.
        parser: A parser of its grammar.
        model: The language model that judges, or None for trigrams of the realiser's wordings.
    """

    def __init__(self, lookup: Lookup, parser: Parser, model: LMSettings | None = None) -> None:
        self._lookup, self._parser, self._model = lookup, parser, model
        self._known: dict[Clause, float] = {}
        if model:
            self._judge  # noqa: B018  (a model that cannot be had is reported at once)

    def __getstate__(self) -> dict[str, object]:
        """Leave the model out of a pickle. The copy opens it again."""
        return {name: each for name, each in vars(self).items() if name != "_judge"}

    def __deepcopy__(self, memo: object) -> "TextScorer":
        return self

    def probability(self, sentence: str, parser: Parser) -> float:
        """Return a sentence's probability as a geometric mean, on the realiser's scale."""
        (ask, scale), total = self._judge, 0.0
        clauses = clauses_of(sentence, parser)
        for clause in clauses:
            if clause not in self._known:
                keep(self._known, clause, ask([((), clause)], False)[0])
            total += self._known[clause]
        return math.exp(scale * min(total, 0.0) / max(sum(map(len, clauses)), 1))

    @cached_property
    def _judge(self) -> tuple[Ask, float]:
        """Make the model, and find the constant that puts it on the realiser's scale."""
        drawn = list(_draw(self._lookup, self._parser.grammar))
        texts = [clauses_of(example(wording), self._parser) for wording, _ in drawn]
        model = self._model.load() if self._model else Trigrams([c for t in texts for c in t])
        own = sum(score / len(wording) for wording, score in drawn[::_EVERY])
        clauses = [(clause, sum(map(len, text))) for text in texts[::_EVERY] for clause in text]
        scores = model.log_probabilities([((), clause) for clause, _ in clauses], False)
        theirs = sum(score / words for score, (_, words) in zip(scores, clauses, strict=True))
        return model.log_probabilities, own / theirs


def _draw(lookup: Lookup, grammar: Grammar) -> Iterator[tuple[Wording, float]]:
    """Yield grammatical wordings as the realiser draws them, each with its log probability."""
    rng = Random(0)
    for name, kind in grammar.types.items():
        for _ in range(_DRAWS):
            need, wording = rng.choice(NEEDS), Wording()
            for position in range(len(kind.constituents)):
                choices = tuple(v.name for v in kind.allowed(position, kind.tags(wording), None))
                wording += (*rng.choices(choices, lookup.prior(name, wording, need, choices)),)
            yield wording, math.log(lookup.probability(name, wording, need))
