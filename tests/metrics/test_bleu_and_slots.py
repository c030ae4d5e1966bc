from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu import BLEU

from jointnlg.acts.slot_errors import SlotCheck
from jointnlg.acts.syntax import parse_act
from jointnlg.metrics.bleu import References, bleu

CHECK = SlotCheck(["a", "b", "c"], {"pets": ["dog", "dogs"]}, ["choose"], strict=True)
ACT = parse_act("f(a=1;a=2;b=3;pets=no;uncounted=4)")
RIGHT = ["SLOT_A", "SLOT_B", "SLOT_A", "dogs"]


@pytest.mark.parametrize("seed", range(5))
def test_bleu_agrees_with_sacrebleu(seed):
    rng = Random(seed)

    def sentence(longest):
        return tuple(rng.choices("abc", k=rng.randint(1, longest)))

    outputs = [sentence(8 + seed) for _ in range(40)]
    # Of two equally close references sacreBLEU takes the shorter, and the benchmark the first.
    references = [sorted((sentence(12) for _ in range(3)), key=len) for _ in outputs]
    ours = bleu([References(r).statistics(o) for r, o in zip(references, outputs, strict=True)])
    theirs = BLEU(tokenize="none", smooth_method="none").corpus_score(
        [*map(" ".join, outputs)],
        [[*map(" ".join, each)] for each in zip(*references, strict=True)],
    )
    assert 0 < ours == pytest.approx(theirs.score / 100)


def test_bleu_is_zero_without_a_matching_four_gram():
    assert bleu([References([tuple("abcd")]).statistics(each) for each in (tuple("abc"), ())]) == 0


@given(st.permutations(RIGHT), st.integers(0, 3))
def test_dropping_or_doubling_one_slot_is_exactly_one_error(words, at):
    assert CHECK.count(("well", *words), ACT) == (0, 4)
    assert CHECK.count((*words[:at], *words[at + 1 :]), ACT) == (1, 4)
    assert CHECK.count((*words, words[at]), ACT) == (1, 4)


def test_a_slot_that_the_act_lacks_is_an_error_and_a_skipped_act_has_none():
    assert CHECK.count((*RIGHT, "SLOT_C"), ACT) == (1, 4)
    assert CHECK.count(("SLOT_C",), parse_act("choose(a=1)")) == (0, 0)


@pytest.mark.parametrize("written", ["f(pets)", "f(pets=yes;pets=no)"])
def test_only_the_benchmark_minds_one_keyword_in_a_question(written):
    assert CHECK.count(("dogs",), parse_act(written))[0] == 1
    assert SlotCheck([], CHECK.keywords).count(("dogs",), parse_act(written))[0] == 0
