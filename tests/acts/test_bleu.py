from random import Random

import pytest
from sacrebleu import BLEU

from jointnlg.acts.bleu import References, bleu, sacre_bleu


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


@pytest.mark.parametrize(
    ("output", "reference", "tokeniser"),
    [
        ("火车九点到站了", "火车十点到站了", "zh"),
        ("でんしゃはくじです", "でんしゃはごじです", "char"),
    ],
)
def test_a_script_without_spaces_is_scored_by_its_characters(output, reference, tokeniser):
    score, signature = sacre_bleu([output], [[reference]])
    by_hand = bleu([References([tuple(reference)]).statistics(tuple(output))])
    assert 0 < score == pytest.approx(by_hand)
    assert f"tok:{tokeniser}" in signature
