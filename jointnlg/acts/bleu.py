"""Corpus-level BLEU-4 (Papineni et al., 2002), with any number of references for each sentence.

``sacre_bleu`` is for ordinary text. The rest is for RNNLG's protocol, which scores its own tokens,
has no smoothing, and breaks ties between references' lengths in another way.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import zip_longest

import numpy as np
from numpy.typing import NDArray

ORDER = 4
Sentence = tuple[str, ...]
_CHINESE = re.compile("[\u3400-\u9fff]")
_OTHER_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff]")  # Thai, Lao and Japanese kana


def sacre_bleu(outputs: Sequence[str], references: Sequence[Sequence[str]]) -> tuple[float, str]:
    """Score ordinary text with sacreBLEU, lower-cased.

    Its default tokeniser is used, unless the references are in a script without spaces.

    Args:
        outputs: One sentence for each segment.
        references: One or more for each segment.

    Returns:
        BLEU from 0 to 1, and sacreBLEU's signature.
    """
    from sacrebleu.metrics.bleu import BLEU

    text = "".join(some[0] for some in references)
    chinese, other = (
        len(each.findall(text)) / (len(text) or 1) for each in (_CHINESE, _OTHER_UNSPACED)
    )
    tokeniser = "char" if other > 0.1 else "zh" if chinese > 0.1 else "13a"
    metric = BLEU(lowercase=True, force=True, tokenize=tokeniser)
    score = metric.corpus_score(outputs, [*zip_longest(*references)]).score
    return min(score / 100, 1.0), str(metric.get_signature())


def ngrams(sentence: Sentence, n: int) -> Counter[Sentence]:
    return Counter(sentence[start : start + n] for start in range(len(sentence) - n + 1))


class References:
    def __init__(self, sentences: Iterable[Sentence]) -> None:
        self._lengths: list[int] = []
        self._most: dict[Sentence, int] = {}
        for sentence in dict.fromkeys(sentences):
            self._lengths.append(len(sentence))
            for n in range(1, ORDER + 1):
                for gram, count in ngrams(sentence, n).items():
                    if count > self._most.get(gram, 0):
                        self._most[gram] = count

    def statistics(self, output: Sentence) -> list[int]:
        """Clipped matches and totals for each order, the output's length and the closest one.

        Of two references that are equally close, the first counts, as in the benchmark.
        """
        counts = [ngrams(output, n) for n in range(1, ORDER + 1)]
        return [
            *(sum(min(k, self._most.get(gram, 0)) for gram, k in each.items()) for each in counts),
            *(each.total() for each in counts),
            len(output),
            min(self._lengths, key=lambda length: abs(length - len(output))),
        ]


def bleu(statistics: Sequence[Sequence[int]] | NDArray[np.int64]) -> float:
    """Compute BLEU from the statistics of every output, without smoothing."""
    *counts, length, closest = np.reshape(statistics, (-1, 2 * ORDER + 2)).sum(axis=0).tolist()
    if not all(counts):
        return 0.0
    precision = sum(math.log(counts[n] / counts[ORDER + n]) for n in range(ORDER)) / ORDER
    return math.exp(precision + min(0.0, 1 - closest / length))
