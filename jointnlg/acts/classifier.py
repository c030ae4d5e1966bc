"""Reads from a sentence which values it says, in whatever words.

The reader is a ridge regression from words and pairs of words to a score for each value, which is
near 1 where the value is said. A model's reranker has one, and faithfulness is judged by others.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from jointnlg.acts.alignment import paraphrased_slots
from jointnlg.acts.syntax import Act
from jointnlg.acts.templates import (
    AGAIN,
    GLUE,
    SLOT,
    UNSPACED,
    Pairs,
    Tokens,
    sentences,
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
_SAID, _TRACE = 0.5, 0.25  # the scores from which a value counts as said, and as hinted at
_ACT = "="  # begins the label of an act's name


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
        labels = _labels(pairs)
        if not labels:
            return cls([], [""], [[]], _names(pairs), _places(pairs))
        keys = {label.partition("=")[0] for label in labels}
        has = ({*act.meanings, *_act_labels(act)} for act, _ in pairs)
        said = np.array([[label in each for label in labels] for each in has], float)
        features, weights, scores = _fit([_features(*pair, keys) for pair in pairs], said)
        # An answer that leaves no trace in sentences, such as none=none, cannot be judged.
        recall = ((scores >= _SAID) * said).sum(0) / said.sum(0)
        valued = {slot.meaning for act, _ in pairs for slot in act.valued}
        kept = [n for n, label in enumerate(labels) if recall[n] >= 0.5 or label in valued]
        rows = weights[:, kept].round(3).tolist()
        return cls([labels[n] for n in kept], features, rows, _names(pairs), _places(pairs))

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.features)}

    @cached_property
    def _matrix(self) -> NDArray[np.float64]:
        return np.array(self.weights, float).reshape(len(self.features), len(self.labels))

    @cached_property
    def _slots(self) -> dict[str, dict[str, int]]:
        """Return the position of each label, by its slot's key."""
        slots: dict[str, dict[str, int]] = defaultdict(dict)
        for number, label in enumerate(self.labels):
            slots[label.partition("=")[0]][label] = number
        return dict(slots)

    def _scores(self, act: Act, template: Tokens) -> list[float]:
        found = self._rows.keys() & _features(act, template, self._slots)
        return list(self._matrix[[0, *sorted(map(self._rows.__getitem__, found))]].sum(0).tolist())

    def errors(self, act: Act, template: Tokens, is_wary: bool = False) -> set[str]:
        """Return the values that an aligned act has and its template lacks, or the other way round.

        A value that is not worded counts as quoted. A wary reading objects even to a trace of
        another value for one of the act's slots.
        """
        scores = self._scores(act, template)
        lacking = self._lacking(act, template, scores)
        return {*lacking, *self._added(act, scores, is_wary), *self._misnamed(act, template)}

    def has_word_for(self, label: str, template: Tokens) -> bool:
        """Say whether some word or pair of the template's own, and no copy, points to a value."""
        found = self._rows.keys() & _features(Act("", ()), template, ())
        column = self._matrix[:, self.labels.index(label)] if label in self._known else None
        return column is None or any(column[self._rows[x]] > _TRACE for x in found if SLOT not in x)

    def shows_kind(self, act: Act, template: Tokens) -> bool:
        """Say whether the template reads as each of the act's names, as far as they can be read."""
        scores, names = self._scores(act, template), self._slots.get("", {})
        return all(scores[names[x]] > _TRACE for x in _act_labels(act) if x in names)

    def locate(self, act: Act, pieces: Sequence[Tokens], labels: Sequence[str]) -> dict[str, int]:
        """Return the number of the piece that says each label most clearly, if that can be told."""
        if len(pieces) == 1 or not labels:
            return dict.fromkeys(labels, 0)
        best = np.argmax([self._scores(act, piece) for piece in pieces], axis=0)
        return {x: int(best[self.labels.index(x)]) for x in labels if x in self._known}

    def _lacking(self, act: Act, template: Tokens, scores: list[float]) -> Iterator[str]:
        for slot in act.slots:
            labels = self._slots.get(slot.key, {})
            if slot.closed and slot.meaning in labels:
                own, every = scores[labels[slot.meaning]], [scores[n] for n in labels.values()]
                if own < _SAID and (own < max(every) or sum(every) < _SAID):
                    yield slot.meaning
            elif slot.is_worded and not _is_inflected(str(slot.value), template):
                yield slot.meaning

    def _added(self, act: Act, scores: list[float], is_wary: bool) -> Iterator[str]:
        """A value that the reader never saw looks like those it did, so its slot is passed over."""
        own = act.meanings.union(_act_labels(act))
        new = {s.key for s in act.slots if not s.closed and s.meaning not in self._known}
        least = {  # to count, another value must outscore the slot's own, unless it holds a list
            slot.key: _TRACE if is_wary else max(scores[self._slots[slot.key][slot.meaning]], _SAID)
            for slot in act.slots
            if not slot.is_item and slot.meaning in self._known
        }
        names = self._slots.get("", {})
        least[""] = max(min(scores[names[x]] if x in names else 0 for x in _act_labels(act)), _SAID)
        for label, score in zip(self.labels, scores, strict=True):
            if score > _TRACE and label not in own:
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


def _features(act: Act, template: Tokens, keys: Container[str]) -> list[str]:
    """Return each "word", "two words" and, with two spaces, "two  apart" within one sentence.

    The values of slots other than ``keys`` stay hidden, lest they give a hint.
    """
    shown = {slot_token(key) + again for key in act.values if key in keys for again in ("", AGAIN)}
    text = " ".join(
        _spelt(word) if token in shown and is_value else token
        for token, (word, is_value) in zip(template, with_values(template, act), strict=True)
    )
    text = text.replace(GLUE, "").replace("-", " ")
    found = (text if text.isascii() else UNSPACED.sub(r" \g<0> ", text)).split()
    for words in sentences(found):
        found += map(" ".join, pairwise(words))
        for gap in range(1, _REACH + 1):
            found += map("  ".join, zip(words, words[gap:], strict=False))
    return found


def _fit(
    texts: Sequence[list[str]], said: NDArray[np.float64]
) -> tuple[list[str], NDArray[np.float64], NDArray[np.float64]]:
    """Return the features that explain the labels best, their weights, and the texts' scores."""
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.feature_selection import r_regression
    from sklearn.linear_model import Ridge

    least = min(5, 1 + len(texts) // 200)
    vectoriser = CountVectorizer(analyzer=iter, binary=True, min_df=least, dtype=np.float64)
    found = vectoriser.fit_transform([*texts, *[[" "]] * least])[: len(texts)]  # never without any
    each, chosen, scores = min(max(_PER_ROUND // said.shape[1], 2), 30), set[int](), 0 * said
    for _ in range(_ROUNDS):
        for residuals in (said - scores).T:
            with np.errstate(invalid="ignore"):
                merits = abs(r_regression(found, residuals)).round(6)
            chosen.update(np.argsort(-merits, kind="stable")[:each].tolist())
        some = found[:, sorted(chosen)].toarray()
        ridge = Ridge().fit(some, said)
        scores = ridge.predict(some).reshape(said.shape)
    names = vectoriser.get_feature_names_out()[sorted(chosen)]
    weights = np.vstack([ridge.intercept_, ridge.coef_.reshape(said.shape[1], -1).T])
    return ["", *names], weights, scores
