import pytest
from hypothesis import given
from hypothesis import strategies as st

from jointnlg.acts.slot_errors import SlotCheck
from jointnlg.acts.syntax import parse_act

CHECK = SlotCheck(["a", "b", "c"], {"pets": ["dog", "dogs"]}, ["choose"], strict=True)
ACT = parse_act("f(a=1;a=2;b=3;pets=no;uncounted=4)")
RIGHT = ["SLOT_A", "SLOT_B", "SLOT_A", "dogs"]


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
