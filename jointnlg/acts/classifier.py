"""Reads from a sentence which values it says, in whatever words.

The reader is a ridge regression from words and pairs of words to a score for each value, which is
near 1 where the value is said. A model's reranker has one, and faithfulness is judged by others.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from jointnlg.acts.alignment import paraphrased_slots
from jointnlg.acts.syntax import Act
from jointnlg.acts.templates import (
    AGAIN,
    FINAL_MARKS,
    GLUE,
    SLOT,
    UNSPACED,
    Pairs,
    Tokens,
    slot_token,
    split_marks,
    with_values,
)

_SENTENCES = 10_000  # at most are fitted on
_VALUES, _LABELS = 80, 300  # the commonest that are read, of one slot and of all
_REACH = 7  # words, at most, from the first of a pair to the second
_ROUNDS, _PER_ROUND = 3, 500  # features are chosen in rounds, for what the others leave unexplained
_SETTLED = 3  # uses of a place for each slot that is seen in it
_STEM, _ENDING = 3, 2  # letters that inflection keeps at least, and changes at most
_RIDGE = 1.0
_SAID = 0.5  # the score from which a value counts as said
_ACT = "="  # begins the label of an act's name
_Matrix = NDArray[np.float64]


@dataclass(frozen=True)
class ValueReader:
    """Finds the values that a sentence lacks or adds.

    Args:
        labels: The values that it can read, written as ``price=low``, and the names of acts.
        features: The words and pairs of words that it looks for. The first is always on.
        weights: A row for each feature, with a number for each label.
        names: By a value that is hardly ever anything else, such as a name, its slots with it.
        places: By two words that often come before a quoted value, the slots that follow them.
    """

    labels: Sequence[str]
    features: Sequence[str]
    weights: Sequence[Sequence[float]]
    names: Mapping[str, Sequence[str]]
    places: Mapping[str, Sequence[str]]

    @classmethod
    def of(cls, pairs: Pairs) -> "ValueReader":
        """Fit a reader to aligned acts and their templates."""
        pairs = pairs[:: 1 + len(pairs) // _SENTENCES]
        labels, numbers = _labels(pairs), {"": 0}
        if not labels:
            return cls([], [""], [[]], _names(pairs), _places(pairs))
        keys = {label.partition("=")[0] for label in labels}
        found = _Features([_words(act, template, keys) for act, template in pairs])
        has = ({*act.meanings, *_act_labels(act)} for act, _ in pairs)
        said = np.array([[label in each for label in labels] for each in has], float)
        chosen, weights = _fit(found.matrix(), said)
        # An answer that leaves no trace in sentences, such as none=none, cannot be judged.
        recall = ((found.matrix()[:, chosen] @ weights >= _SAID) * said).sum(0) / said.sum(0)
        valued = {s.meaning for act, _ in pairs for s in act.slots if s.is_worded or not s.closed}
        kept = [n for n, label in enumerate(labels) if recall[n] >= 0.5 or label in valued]
        return cls(
            [labels[n] for n in kept],
            [*numbers, *map(found.name, chosen[1:])],
            weights[:, kept].round(3).tolist(),
            _names(pairs),
            _places(pairs),
        )

    @cached_property
    def _matrix(self) -> _Matrix:
        return np.array(self.weights, float).reshape(len(self.features), len(self.labels))

    @cached_property
    def _slots(self) -> dict[str, dict[str, int]]:
        """Return the position of each label, by its slot's key."""
        slots: dict[str, dict[str, int]] = defaultdict(dict)
        for number, label in enumerate(self.labels):
            slots[label.partition("=")[0]][label] = number
        return dict(slots)

    def errors(self, pairs: Pairs) -> list[set[str]]:
        """Read sentences against their acts.

        Args:
            pairs: Aligned acts with templates. A value that is not worded counts as quoted.

        Returns:
            For each, the values that the act has and the sentence lacks, and the other way round.
        """
        found = []
        for start in range(0, len(pairs), _SENTENCES):
            some = pairs[start : start + _SENTENCES]
            words = _Features([_words(act, template, self._slots) for act, template in some])
            scores = words.matrix(self.features) @ self._matrix
            found += [
                {
                    *self._lacking(act, template, row),
                    *self._added(act, row),
                    *self._misnamed(act, template),
                }
                for (act, template), row in zip(some, scores.tolist(), strict=True)
            ]
        return found

    def _lacking(self, act: Act, template: Tokens, scores: list[float]) -> Iterator[str]:
        for slot in act.slots:
            labels = self._slots.get(slot.key, {})
            if slot.closed and slot.meaning in labels:
                own, every = scores[labels[slot.meaning]], [scores[n] for n in labels.values()]
                if own < _SAID and (own < max(every) or sum(every) < _SAID):
                    yield slot.meaning
            elif slot.is_worded and not _is_inflected(str(slot.value), template):
                yield slot.meaning

    def _added(self, act: Act, scores: list[float]) -> Iterator[str]:
        """A value that the reader never saw looks like those it did, so its slot is passed over."""
        own = act.meanings.union(_act_labels(act))
        new = {s.key for s in act.slots if not s.closed and s.meaning not in self._known}
        least = {  # to count, another value must outscore the slot's own, unless it holds a list
            slot.key: max(scores[self._slots[slot.key][slot.meaning]], _SAID)
            for slot in act.slots
            if not slot.is_item and slot.meaning in self._known
        }
        names = self._slots.get("", {})
        least[""] = max(min(scores[names[x]] if x in names else 0 for x in _act_labels(act)), _SAID)
        for label, score in zip(self.labels, scores, strict=True):
            if score > _SAID and label not in own:
                key = label.partition("=")[0]
                if key not in new and score > least.get(key, _SAID):
                    yield label

    @cached_property
    def _known(self) -> frozenset[str]:
        return frozenset(self.labels)

    @cached_property
    def _starts(self) -> dict[str, set[int]]:
        return _starts(self.names)

    def _misnamed(self, act: Act, template: Tokens) -> Iterator[str]:
        """Yield the names that the act lacks, and the values that stand in another slot's place."""
        for place, token in _quotations(template):
            if token not in self.places.get(place, [token]):
                yield from (s.meaning for s in act.slots if slot_token(s.key) == token)
        for name in _mentions(template, self._starts):
            if name in self.names and not _has(act, name):
                yield self.names[name][0]


def _is_inflected(value: str, template: Tokens) -> bool:
    """Say whether each word of the value is there with another ending. A number never is."""
    stems = [
        x[: max(len(x) - _ENDING, _STEM)] if x.isalpha() else "" for x in _spelt(value).split()
    ]
    return all(stem and any(word.startswith(stem) for word in template) for stem in stems)


def _act_labels(act: Act) -> list[str]:
    return [_ACT + name for name in act.names]


def _labels(pairs: Pairs) -> list[str]:
    """Return what sentences say without quoting it, unless every act has it."""
    paraphrased, by_key = paraphrased_slots(pairs), defaultdict[str, Counter[str]](Counter)
    unquoted = {slot.meaning for act, _ in pairs for slot in act.slots if slot.closed}
    for act, _ in pairs:
        by_key[""].update(_act_labels(act))
        for slot in act.slots:
            if slot.key in paraphrased or (slot.closed and not slot.is_worded):
                by_key[slot.key][slot.meaning] += 1
    counts = {
        label: count
        for key, some in by_key.items()
        for label, count in some.most_common(_VALUES)
        if (count > 1 or label in unquoted or not key) and (key or len(some) > 1)
    }
    return sorted(label for label, _ in Counter(counts).most_common(_LABELS))


def _starts(names: Mapping[str, object]) -> dict[str, set[int]]:
    """Return the lengths of the names that begin with each word."""
    starts = defaultdict(set)
    for first, *rest in map(str.split, names):
        starts[first].add(1 + len(rest))
    return dict(starts)


def _mentions(template: Tokens, starts: Mapping[str, set[int]]) -> Iterator[str]:
    for at, word in enumerate(template):
        for length in starts.get(word, ()):
            yield " ".join(template[at : at + length])


def _quotations(template: Tokens) -> Iterator[tuple[str, str]]:
    """Yield each slot token that follows two words, with them."""
    for first, second, token in zip(template, template[1:], template[2:], strict=False):
        if token.startswith(SLOT) and first.isalpha() and second.isalpha():
            yield f"{first} {second}", token.removesuffix(AGAIN)


def _places(pairs: Pairs) -> dict[str, list[str]]:
    """Return the places that belong to certain slots: another would be a surprise there."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for _, template in pairs:
        for place, token in _quotations(template):
            counts[place][token] += 1
    return {x: sorted(y) for x, y in sorted(counts.items()) if y.total() >= _SETTLED * len(y)}


def _has(act: Act, name: str) -> bool:
    return any(name in _spelt(slot.value or "") for slot in act.slots)


@lru_cache(maxsize=4096)
def _spelt(value: str) -> str:
    return " ".join(split_marks(value.lower(), thorough=True))


def _names(pairs: Pairs) -> dict[str, list[str]]:
    """Return the values that recur, and that sentences hardly use unless their act has them."""
    counts = Counter((s.value, s.meaning) for act, _ in pairs for s in act.slots if not s.closed)
    names, quoted = defaultdict[str, set[str]](set), Counter[str]()
    for (value, meaning), count in counts.items():
        if count > 1:
            names[name := _spelt(str(value))].add(meaning)
            quoted[name] += count
    starts = _starts(names)
    strays = Counter(
        name
        for act, template in pairs
        for name in _mentions(template, starts)
        if name in names and not _has(act, name)
    )
    return {name: sorted(names[name]) for name in sorted(names) if 10 * strays[name] < quoted[name]}


def _words(act: Act, template: Tokens, keys: Mapping[str, object] | set[str]) -> list[str]:
    """Return the words that are read. Values of other slots stay hidden, lest they give a hint."""
    shown = {slot_token(key) + again for key in act.values if key in keys for again in ("", AGAIN)}
    text = " ".join(
        _spelt(word) if token in shown and is_value else token
        for token, (word, is_value) in zip(template, with_values(template, act), strict=True)
    )
    text = text.replace(GLUE, "").replace("-", " ")
    return (text if text.isascii() else UNSPACED.sub(r" \g<0> ", text)).split()


class _Features:
    """Finds the words of texts, their neighbours, and pairs of words within one sentence.

    A feature is numbered by its two words, and by whether they are next to each other. A word
    alone is paired with the empty word, whose number is 0.
    """

    def __init__(self, texts: Sequence[Sequence[str]]) -> None:
        self._words = ["", *sorted({word for text in texts for word in text})]
        self._numbers = {word: number for number, word in enumerate(self._words)}
        words = np.array([self._numbers[word] for text in texts for word in text], np.int64)
        rows = np.repeat(np.arange(len(texts)), [*map(len, texts)])
        stops = np.isin(words, [self._numbers.get(mark, -1) for mark in FINAL_MARKS])
        sentences = rows + np.cumsum(stops) - stops
        found = [(np.arange(len(texts)), np.zeros(len(texts), np.int64))]
        found.append((rows, self._code(words, 0, 0)))
        for gap in range(1, _REACH + 1):
            near = sentences[gap:] == sentences[:-gap]
            first, second, where = words[:-gap][near], words[gap:][near], rows[gap:][near]
            found += [(where, self._code(first, second, kind)) for kind in range(1 + (gap == 1))]
        self._codes, columns = np.unique(np.hstack([c for _, c in found]), return_inverse=True)
        places = np.hstack([where for where, _ in found]), columns
        shape = len(texts), len(self._codes) + 1  # the last column is for what is not found
        self._matrix = sparse.csc_array((np.ones(len(columns)), places), shape)
        self._matrix.data[:] = 1

    def _code(
        self,
        first: NDArray[np.int64],
        second: NDArray[np.int64] | int,
        adjacent: NDArray[np.int64] | int,
    ) -> NDArray[np.int64]:
        return np.asarray(2 * (first * len(self._words) + second) + adjacent, np.int64)

    def name(self, column: int) -> str:
        """Return a feature as "word", as "two words" or as "two  apart", with two spaces."""
        pair, adjacent = divmod(int(self._codes[column]), 2)
        first, second = divmod(pair, len(self._words))
        return f"{self._words[first]}{' ' * (2 - adjacent)}{self._words[second]}".strip()

    def matrix(self, names: Sequence[str] | None = None) -> sparse.csc_array:
        """Return a row for each text, with a column for each named feature, or else for all."""
        if names is None:
            return self._matrix
        pairs = np.array(
            [[self._numbers.get(w, -1) for w in [*x.split(), "", ""][:2]] for x in names]
        )
        adjacent = np.array([name.count(" ") == 1 for name in names], np.int64)
        codes = np.where(pairs.min(1) < 0, -1, self._code(pairs[:, 0], pairs[:, 1], adjacent))
        at = np.searchsorted(self._codes, codes).clip(max=len(self._codes) - 1)
        return self._matrix[:, np.where(self._codes[at] == codes, at, len(self._codes))]


def _fit(features: sparse.csc_array, said: _Matrix) -> tuple[list[int], _Matrix]:
    """Choose the features that explain the labels best, and return them with their weights."""
    rows, counts = len(said), np.diff(features.indptr)
    usable = np.flatnonzero(counts >= min(5, 1 + rows // 200))
    candidates, spread = (
        features[:, usable].T,
        counts[usable] * (1 - counts[usable] / rows) + _RIDGE,
    )
    chosen, residuals = [0], said - said.mean(0)
    each = min(max(_PER_ROUND // said.shape[1], 2), 30, len(usable))
    for _ in range(_ROUNDS):
        merits = (candidates @ residuals) ** 2 / spread[:, None]
        best = np.argpartition(-merits.round(6), each - 1, axis=0)[:each]
        chosen = sorted({*chosen, *usable[best].ravel().tolist()})
        some = features[:, chosen]
        ridge = np.diag([1e-6, *[_RIDGE] * (len(chosen) - 1)])  # the bias is left free
        weights = np.linalg.solve((some.T @ some).toarray() + ridge, some.T @ said)
        residuals = said - some @ weights
    return chosen, weights
