"""Whether a sentence says yes or no to a slot, judged from the words round its keyword."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

from jointnlg.acts.checks import Pairs
from jointnlg.acts.syntax import NO, YES, Act
from jointnlg.acts.templates import SLOT, Tokens

_BEFORE, _AFTER = 6, 3  # words


class PolarityJudge:
    """Logistic regression, fitted on human sentences. It sees words alone, not the act."""

    def __init__(self, keywords: Mapping[str, Sequence[str]], training: Pairs) -> None:
        self._keywords, self._model = keywords, None
        self._any = {word for words in keywords.values() for word in words}
        cases = list(self._cases(training))
        if len({answer for _, answer in cases}) == 2:
            from sklearn.feature_extraction import DictVectorizer
            from sklearn.linear_model import LogisticRegression
            from sklearn.pipeline import make_pipeline

            regression = LogisticRegression(C=3, class_weight="balanced", max_iter=1000)
            self._model = make_pipeline(DictVectorizer(), regression).fit(*zip(*cases, strict=True))

    def accuracy(self, pairs: Iterable[tuple[Act, Tokens]]) -> float | None:
        """Of the yes/no slots that are mentioned, the share that read as the act has them."""
        cases = list(self._cases(pairs))
        if self._model is None or not cases:
            return None
        return float(self._model.score(*zip(*cases, strict=True)))

    def _cases(self, pairs: Iterable[tuple[Act, Tokens]]) -> Iterator[tuple[dict[str, int], str]]:
        for act, template in pairs:
            for key, words in self._keywords.items():
                answers = [slot.closed for slot in act.slots if slot.key == key]
                at = next((n for n, word in enumerate(template) if word in words), None)
                if at is not None and answers in ([YES], [NO]):
                    yield self._context(template, at), str(answers[0])

    def _context(self, template: Tokens, at: int) -> dict[str, int]:
        """Words and pairs of words on each side, up to another slot's keyword."""
        features = {template[at]: 1}
        sides = {"<": template[:at][::-1][:_BEFORE], ">": template[at + 1 :][:_AFTER]}
        for side, nearby in sides.items():
            words = [""]
            for word in nearby:
                if word in self._any:
                    break
                words.append(SLOT if word.startswith(SLOT) else word)
            features |= {f"{side} {word}": 1 for word in words[1:]}
            features |= {f"{side} {one} {other}": 1 for one, other in pairwise(words)}
        return features
