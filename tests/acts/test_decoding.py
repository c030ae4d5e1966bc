"""The search against brute force, on a random bigram model."""

from collections import Counter
from itertools import product

import numpy as np
import pytest

from jointnlg.acts.models.decoding import Quotas, banked_beam, beam, sample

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


@pytest.mark.parametrize("seed", range(4))
def test_a_wide_banked_beam_finds_the_best_sentences(seed):
    model, quotas = Bigrams(seed), threes((0, 9), (0, 0), (2, 2))
    banked, plain = (find(model, quotas, 200, LONGEST, 0.5) for find in (banked_beam, beam))
    for ours, best in zip(banked, plain, strict=True):
        assert [*map(model.log_probability, ours[:9])] == pytest.approx(
            [*map(model.log_probability, best[:9])]
        )


def test_a_banked_beam_does_not_loop_to_put_an_unlikely_value_off():
    model = Bigrams(0)
    model.table = np.log([[0.1, 0.5, 0.4, 1e-6]] * 3 + [[0.97, 0.01, 0.01, 0.01]])
    plain, banked = (find(model, threes((1, 1)), 4, 20, 0)[0][0] for find in (beam, banked_beam))
    assert len(plain) == 20
    assert banked == (3,)


def test_a_banked_beam_repeats_no_five_words():
    model = Bigrams(0)
    model.table = np.log([[1e-3, 0.997, 1e-3, 1e-3]] * 4)
    assert beam(model, threes((0, 0)), 30, 9, 1)[0][0] == (1,) * 9
    assert banked_beam(model, threes((0, 0)), 30, 9, 1)[0][0] == (1,) * 5


def test_a_value_follows_a_word_that_may_lead_up_to_it():
    quotas = threes((1, 1))._replace(misplaced=np.array([[True], [True], [False], [True]]))
    assert banked_beam(Bigrams(0), threes((1, 1)), 9, LONGEST, 0)[0][0] == (3,)
    assert banked_beam(Bigrams(0), quotas, 9, LONGEST, 0)[0][0] == (2, 3)


def test_a_banked_beam_prefers_a_sentence_with_the_acts_keyword():
    model, quotas = Bigrams(0), threes((0, 0))
    model.table = np.log([[0.01, 0.6, 0.38, 0.01]] + [[0.97, 0.01, 0.01, 0.01]] * 3)
    assert banked_beam(model, quotas, 2, LONGEST, 0)[0][0] == (1,)
    quotas = quotas._replace(answers=np.array([[0, 0, 1, 0]]))
    assert banked_beam(model, quotas, 2, LONGEST, 0)[0][0] == (2,)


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
