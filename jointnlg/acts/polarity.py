"""Reads from the words round a slot's keyword whether a sentence says yes or no."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

from jointnlg.acts.syntax import NO, YES, Act
from jointnlg.acts.templates import FINAL_MARKS, SLOT, Pairs, Tokens

_BEFORE, _AFTER, _LINK = 6, 3, 2  # words, the last between two keywords of a list
_SURE = 1.0  # log odds, below which an answer is in doubt


class PolarityJudge:
    """A logistic regression.

    Args:
        keywords: The words that mention each yes/no slot, by its key.
        weights: Each feature's log odds of yes. The bias is under "". Without any, none is judged.
    """

    def __init__(self, keywords: Mapping[str, Sequence[str]], weights: Mapping[str, float]) -> None:
        self._keywords, self.weights = keywords, weights
        self._any = {word for words in keywords.values() for word in words}

    @classmethod
    def of(cls, keywords: Mapping[str, Sequence[str]], training: Pairs) -> "PolarityJudge":
        """Fit a judge to acts and their templates, if these have both answers."""
        cases = list(cls(keywords, {})._cases(training))
        if len({answer for *_, answer in cases}) < 2:
            return cls(keywords, {})
        from sklearn.feature_extraction import DictVectorizer
        from sklearn.linear_model import LogisticRegression

        (_, contexts, answers), words = zip(*cases, strict=True), DictVectorizer()
        regression = LogisticRegression(C=3, class_weight="balanced", max_iter=1000)
        regression.fit(words.fit_transform(contexts), [each == YES for each in answers])
        weights = [*regression.intercept_, *regression.coef_[0]]
        named = zip(["", *words.feature_names_], weights, strict=True)
        return cls(keywords, {name: round(float(weight), 6) for name, weight in named})

    def accuracy(self, pairs: Iterable[tuple[Act, Tokens]]) -> float | None:
        """Return the share of the mentioned yes/no slots that read as the act has them."""
        right = [(self._odds(x) > 0) == (answer == YES) for _, x, answer in self._cases(pairs)]
        return sum(right) / len(right) if self.weights and right else None

    def doubts(self, act: Act, template: Tokens) -> set[str]:
        """Return the keys of the slots whose answer the template does not clearly give."""
        return {
            key
            for key, context, answer in self._cases([(act, template)])
            if self.weights and self._odds(context) * (1 if answer == YES else -1) < _SURE
        }

    def _odds(self, context: Iterable[str]) -> float:
        return sum(self.weights.get(name, 0) for name in ("", *context))

    def _cases(
        self, pairs: Iterable[tuple[Act, Tokens]]
    ) -> Iterator[tuple[str, dict[str, int], str]]:
        """Yield the key, the context and the act's answer for each mentioned yes/no slot."""
        for act, template in pairs:
            for key, words in self._keywords.items():
                answers = [slot.closed for slot in act.slots if slot.key == key]
                if answers in ([YES], [NO]):
                    at = next((n for n, word in enumerate(template) if word in words), None)
                    if at is not None:
                        yield key, self._context(template, at), str(answers[0])

    def _context(self, template: Tokens, at: int) -> dict[str, int]:
        """Return the words and word pairs on each side, up to a full stop or another keyword.

        A keyword close before it is passed over, since one "not" may govern a list of them.
        """
        features = {template[at]: 1}
        sides = {"<": (template[:at][::-1], _BEFORE), ">": (template[at + 1 :], _AFTER)}
        for side, (nearby, reach) in sides.items():
            words, gap = [""], 0
            for word in nearby:
                is_listed = word in self._any and side == "<" and gap <= _LINK
                if gap == reach or word in FINAL_MARKS or (word in self._any and not is_listed):
                    break
                gap = 0 if is_listed else gap + 1
                words.append(SLOT if is_listed or word.startswith(SLOT) else word)
            features |= {f"{side} {word}": 1 for word in words[1:]}
            features |= {f"{side} {one} {other}": 1 for one, other in pairwise(words)}
        return features
