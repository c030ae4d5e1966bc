"""The search against brute force, on a random bigram model."""

from collections import Counter
from itertools import product

import numpy as np
import pytest

from jointnlg.acts.models.decoding import Quotas, beam, sample

LONGEST = 4


class Bigrams:
    def __init__(self, seed):
        self.table = np.log(np.random.default_rng(seed).dirichlet([2] * 4, 4))

    def advance(self, parents, tokens):
        return self.table[tokens]

    def log_probability(self, sentence):
        return self.table[[0, *sentence], [*sentence, 0]].sum()


def threes(*bounds):
    """For each act, how often token 3 must and may be said."""
    least, most = np.array(bounds).T[:, :, None]
    return Quotas(np.array([3]), least, most)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("normalise", [0, 0.5])
def test_a_wide_beam_finds_every_allowed_sentence_in_order(seed, normalise):
    model, bounds = Bigrams(seed), [(0, 9), (0, 0), (2, 2)]
    every = [s for n in range(1, LONGEST + 1) for s in product((1, 2, 3), repeat=n)]

    def merit(sentence):
        return model.log_probability(sentence) / (len(sentence) + 1) ** normalise

    found = beam(model, threes(*bounds), 200, LONGEST, normalise)
    for (least, most), sentences in zip(bounds, found, strict=True):
        assert sorted(sentences) == sorted(s for s in every if least <= s.count(3) <= most)
        merits = [*map(merit, sentences)]
        assert merits == pytest.approx(sorted(merits, reverse=True))


def test_samples_are_as_frequent_as_the_model_says():
    model, draws = Bigrams(0), 20_000
    (found,) = sample(model, threes((0, 99)), draws, 60, np.random.default_rng(0))
    not_empty = 1 - np.exp(model.table[0, 0])
    for sentence, count in Counter(found).most_common(8):
        expected = np.exp(model.log_probability(sentence)) / not_empty
        assert count / draws == pytest.approx(expected, abs=0.008)


def test_samples_keep_their_quotas_even_when_room_is_short():
    found = sample(Bigrams(1), threes((3, 3), (0, 0)), 50, LONGEST, np.random.default_rng(0))
    assert [Counter(s.count(3) for s in each) for each in found] == [{3: 50}, {0: 50}]
