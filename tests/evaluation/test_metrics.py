import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jointnlg.evaluation.kl import symmetric_kl
from jointnlg.evaluation.statistics import band, estimate, holm, paired_test
from jointnlg.speaker.alignment import cas, repeated_share

COUNTS = st.lists(st.tuples(st.integers(0, 50), st.integers(1, 50)), min_size=1, max_size=20)


def test_kl_worked_by_hand():
    # Add-1 gives (3/4, 1/4) and (1/2, 1/2). An item that neither sample has does not count.
    forward = 0.75 * math.log2(1.5) + 0.25 * math.log2(0.5)
    backward = 0.5 * math.log2(2 / 3) + 0.5 * math.log2(2)
    assert symmetric_kl([2, 0, 0], [1, 1, 0], smoothing=1) == pytest.approx(
        (forward + backward) / 2
    )
    assert symmetric_kl([1, 0], [0, 1]) == pytest.approx((1.1 - 0.1) / 1.2 * math.log2(11))


@given(COUNTS)
def test_kl_is_symmetric_finite_and_zero_for_equal_samples(pairs):
    one, other = zip(*pairs, strict=True)
    assert -1e-12 <= symmetric_kl(one, other) == symmetric_kl(other, one) < math.inf
    assert symmetric_kl(other, other) == 0


def test_cas_peaks_where_half_of_the_words_are_repeated():
    assert repeated_share(["go", "to", "the", "door"], {"the", "go", "left"}) == 0.5
    assert [cas(share, 0.5, 0.2) for share in (0.3, 0.5, 0.7)] == pytest.approx(
        [0.60653, 1, 0.60653], abs=1e-5
    )


def test_the_paired_test_gives_students_published_figures():
    # The sleep data of Student (1908): t = 4.0621 with 9 degrees of freedom.
    first = [0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0]
    second = [1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4]
    difference, p, r = paired_test(second, first)
    assert difference == pytest.approx((1.58, 0.70011, 2.45989), abs=1e-5)
    assert p == pytest.approx(0.002833, abs=1e-6)
    assert r == pytest.approx(math.sqrt(4.0621**2 / (4.0621**2 + 9)), abs=1e-5)


def test_equal_values_and_single_seeds_give_no_nan():
    assert paired_test([1, 1], [1, 1]) == ((0, 0, 0), 1, 0)
    assert paired_test([2, 2], [1, 1])[1:] == (0, 1)
    assert paired_test([2], [1]) == ((1, None, None), None, None)
    assert estimate([3]) == (3, None, None)


def test_holm_worked_by_hand():
    assert holm([0.04, 0.01, 0.03, 0.5]) == pytest.approx([0.09, 0.04, 0.09, 0.5])


@pytest.mark.parametrize("seeds", [2, 3, 10])
def test_a_curves_band_covers_the_true_mean_95_times_in_100(seeds):
    """Each of 4,000 points is an experiment of its own. The rate has an error of 0.0035."""
    low, high = band(np.random.default_rng(seeds).normal(-20, 8, (seeds, 4000)))
    assert ((low <= -20) & (high >= -20)).mean() == pytest.approx(0.95, abs=0.012)
